"""The part that runs in the library's interpreter: Python 3.9+, standard library only.

A *job* is a JSON object. A *lane* takes jobs one at a time, gives each a process and a folder,
and answers with the *events* that the job wrote to its journal. A *host* is a job that imports
a package and then forks lanes, whose jobs therefore start with that package loaded.
"""
