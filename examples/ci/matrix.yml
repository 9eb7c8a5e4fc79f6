# A GitHub workflow that spreads the cases over four runners. Require the job `ragate`.
name: RAG quality
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]
permissions: {}
concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.event.pull_request.head.sha || github.sha }}
jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read # reads the commit's verdict when a label changes
      contents: read
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: owner.invalid/ragate@v0
        with:
          requirements: requirements.txt
          shard: ${{ matrix.index }}/${{ strategy.job-total }}
          out: shard
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.index }}
          path: shard
          overwrite: true
  ragate:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read # reads the commit's verdict when a label changes
      contents: write # records the baseline on main
      pull-requests: write # posts the comment
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - uses: owner.invalid/ragate@v0
        with:
          mode: merge
          results: shards
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ragate
          path: .ragate/out
          include-hidden-files: true
