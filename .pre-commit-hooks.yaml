- id: copyfrom
  name: copyfrom
  description: Check that pages are true to the library, and that their examples work.
  entry: copyfrom check
  language: python
  # With no stages, it would also run for each commit message and checkout.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  # A change to the library can break any page, and the cache makes checking them all cheap.
  pass_filenames: false
  # pre-commit matches no pattern against deleted files, and an example may read any file.
  always_run: true
