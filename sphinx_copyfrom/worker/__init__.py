"""The part that runs in the library's interpreter: Python 3.9 or newer, standard library only.

Start with `protocol`, which defines all that is sent to the worker and all that it answers.
"""

import os

FOLDER = os.path.dirname(__file__) + os.sep
BOOT_SCRIPT = FOLDER + "boot.py"
