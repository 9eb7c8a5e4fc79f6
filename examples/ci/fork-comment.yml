# A GitHub workflow that posts the report of a fork's pull request. It must be on the default branch.
name: RAG quality comment
on: # zizmor: ignore[dangerous-triggers] it checks out nothing and runs nothing of the pull request's
  workflow_run:
    workflows: [RAG quality]
    types: [completed]
permissions: {}
jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    permissions:
      actions: read # downloads the artifact
      pull-requests: write # posts the comment
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: ragate
          path: saved
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: owner.invalid/ragate@v0
        with:
          mode: comment
          results: saved
