name: preview
# Never pull_request_target: that gives the pull request's code your secrets.
on:
  pull_request:
    types: [opened, edited, synchronize, reopened]
permissions: {}
jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install -e . -r docs/requirements.txt
      - run: >-
          pip install
          git+https://example.org/sphinx-copyfrom.git@cb77aa94bb135d24128d2569572f911dbbe2aeb6
      # The text goes through a variable, so no shell ever reads it.
      - env:
          BODY: ${{ github.event.pull_request.body }}
          NAME: pr-${{ github.event.number }}
        run: |
          printenv BODY > "$RUNNER_TEMP/body.txt" || true
          copyfrom preview docs --name "$NAME" --base "$GITHUB_BASE_REF" --out sites \
            --pr-body "$RUNNER_TEMP/body.txt" --url https://previews.example.org
          cat "sites/$NAME/comment.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: preview
          path: sites
