name: ragate
description: Tells a pull request whether it made the RAG application worse, where, and how sure that is.
branding:
  icon: check-circle
  color: green

inputs:
  spec:
    description: The spec, by its path in the workspace.
    default: ragate.yml
  github-token:
    description: Reads and records the baseline, and posts the comment. The app does not get it.
    default: ${{ github.token }}
  mode:
    description: >-
      `auto` checks a change, and on the default branch also records the baseline.
      The others are `check`, `update-baseline`, `merge` and `comment`.
    default: auto
  requirements:
    description: A requirements file, pyproject.toml or Pipfile with the app's packages, to be installed with uv.
    default: ""
  shard:
    description: "Evaluate one share of the cases, such as `2/8`. A later job with `mode: merge` gives the verdict."
    default: ""
  out:
    description: The folder for the reports. The default is `.ragate/out` beside the spec.
    default: ""
  results:
    description: For the modes `merge` and `comment`, the folder with the downloaded artifacts. The default is `out`.
    default: ""
  fail-on-skip:
    description: Fail when a fork's or Dependabot's change cannot be evaluated for want of a secret.
    default: "false"
  accept:
    description: Let an intended drop through on a run that has no pull request, as the label `ragate:accept` does on one.
    default: "false"

outputs:
  verdict:
    description: "`pass`, `warn`, `fail`, `error` or `skipped`."
  overall:
    description: The overall score from 0 to 1, as the comment shows it. Empty when there is none.
  verdict-overall:
    description: The same as `overall`.
  report:
    description: The path of report.md in the workspace.
  result:
    description: The path of result.json in the workspace.

runs:
  using: docker
  image: Dockerfile
