repos:
  - repo: https://example.org/sphinx-copyfrom.git  # or the path of your clone
    rev: REV
    hooks:
      - id: copyfrom
        args: [--python, .venv/bin/python]
