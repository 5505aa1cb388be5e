name: docs
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0  # the history tells which names were renamed
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install -e . pytest  # and whatever else your docs and examples need
      - run: >-
          pip install
          git+https://example.org/sphinx-copyfrom.git@cb77aa94bb135d24128d2569572f911dbbe2aeb6
      - uses: actions/cache/restore@v5
        with:
          path: .copyfrom_cache
          key: copyfrom-${{ github.run_id }}
          restore-keys: copyfrom-
      - run: >-
          copyfrom check --cache-dir .copyfrom_cache
          --format github --format "markdown=$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: .copyfrom_cache
          key: copyfrom-${{ github.run_id }}
