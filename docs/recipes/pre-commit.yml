repos:
  - repo: https://example.org/sphinx-copyfrom.git  # or the path of your clone
    rev: cb77aa94bb135d24128d2569572f911dbbe2aeb6
    hooks:
      - id: copyfrom
        args: [--python, .venv/bin/python]
