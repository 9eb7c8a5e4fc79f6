name: ragate on the runner
description: ragate without a container, so the app has the job's own Python, packages and localhost.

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
    value: ${{ steps.gate.outputs.verdict }}
  overall:
    description: The overall score from 0 to 1, as the comment shows it. Empty when there is none.
    value: ${{ steps.gate.outputs.overall }}
  verdict-overall:
    description: The same as `overall`.
    value: ${{ steps.gate.outputs.verdict-overall }}
  report:
    description: The path of report.md in the workspace.
    value: ${{ steps.gate.outputs.report }}
  result:
    description: The path of result.json in the workspace.
    value: ${{ steps.gate.outputs.result }}

runs:
  using: composite
  steps:
    - name: Install ragate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh" "$RUNNER_TEMP/ragate"
    - name: Run ragate
      id: gate
      shell: bash
      env:
        INPUT_SPEC: ${{ inputs.spec }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_REQUIREMENTS: ${{ inputs.requirements }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_FAIL_ON_SKIP: ${{ inputs.fail-on-skip }}
        INPUT_ACCEPT: ${{ inputs.accept }}
      run: |
        RAGATE_PYTHON="${RAGATE_PYTHON:-$(command -v python || command -v python3)}"
        export RAGATE_PYTHON
        exec "$RUNNER_TEMP/ragate/environment/bin/python" -I -m gate.action
