# A GitHub workflow in which the app has the job's own Python, programs and localhost.
name: RAG quality
on: pull_request
permissions: {}
jobs:
  ragate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # posts the comment
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install --requirement requirements.txt
      - uses: owner.invalid/ragate/host@v0
