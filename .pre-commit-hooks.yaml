- id: copyfrom
  name: copyfrom
  description: Check that pages are true to the library, and that their examples work.
  entry: copyfrom check
  language: python
  # A change to the library can break any page, and the cache makes checking them all cheap.
  pass_filenames: false
  files: \.(rst|md|txt|py|toml)$
