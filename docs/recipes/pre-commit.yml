repos:
  - repo: https://example.org/sphinx-copyfrom.git  # or the path of your clone
    rev: 613ef45c2494d49305db4ff775840e01ab31ac39
    hooks:
      - id: copyfrom
        args: [--python, .venv/bin/python]
