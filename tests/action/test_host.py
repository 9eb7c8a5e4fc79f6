"""The composite action and the docs' workflows, run by act directly on this machine."""

import json
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.specifiers import SpecifierSet

from tests.support.git import ENV
from tests.support.github import REPOSITORY, TOKEN
from tests.support.tools import ROOT, copy_project, program
from tests.support.workflow import NETWORK, spec, wheel

pytestmark = pytest.mark.real

WORKFLOW = """
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: |
          {python} -m venv "$RUNNER_TEMP/app"
          "$RUNNER_TEMP/app/bin/pip" install --quiet --no-index {package}
          echo "$RUNNER_TEMP/app/bin" >> "$GITHUB_PATH"
      - id: ragate
        uses: ./vendor/ragate/host
        with:
          out: reports
      - if: always()
        run: echo "is ${{{{ steps.ragate.outputs.verdict }}}}, in $(ls "${{{{ steps.ragate.outputs.result }}}}")"
"""
APP = "import crates\ndef answer(question):\n    return f'Ask version {crates.VERSION}.'\n"
# With these, act starts no server, asks no Docker daemon and downloads no action.
OFFLINE = (
    *("--platform", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"),
    *("--container-daemon-socket", "-", "--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"),
)


def test_the_app_has_the_jobs_own_packages(team, tmp_path):
    act = program("act")
    workflow = WORKFLOW.format(python=sys.executable, package=wheel(tmp_path, "crates", "7.1"))
    files = {".github/workflows/gate.yml": workflow, "ragate.yml": spec(target={"python": "app:answer"}), "app.py": APP}
    step = team.prepare(team.pull(files))
    copy_project(step.workspace / "vendor/ragate")
    variables = {name: step.env[name] for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL")} | {
        "GITHUB_REPOSITORY": REPOSITORY,
        "GITHUB_GRAPHQL_URL": team.github.graphql_url,
        "UV_PYTHON_DOWNLOADS": "never",
    }
    done = subprocess.run(
        [
            *(act, "pull_request", *OFFLINE, "--eventpath", step.env["GITHUB_EVENT_PATH"]),
            *(f"--secret=GITHUB_TOKEN={TOKEN}", *(f"--env={name}={value}" for name, value in variables.items())),
        ],
        cwd=step.workspace,
        env={**NETWORK, "PATH": step.env["PATH"], "HOME": step.env["HOME"], "ACT_DISABLE_VERSION_CHECK": "1"},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert "is fail, in reports/result.json" in done.stdout, done.stdout
    assert done.returncode == 1
    assert "Ask version 7.1" in team.comment


def test_the_pins_have_wheels_for_the_newest_python_that_the_action_would_use(tmp_path):
    supported = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])
    *_, newest = supported.filter(f"3.{minor}" for minor in range(30))
    install = [program("uv"), "pip", "install", "--dry-run", "--target", tmp_path, "--only-binary", ":all:"]
    pins = ["--python", sys.executable, "--python-version", newest, "--requirements", ROOT / "action-requirements.txt"]
    subprocess.run([*install, *pins], check=True)


@pytest.mark.parametrize(("conclusion", "posts"), [("failure", True), ("action_required", False)])
def test_the_comment_workflow_runs_only_after_a_run_that_can_have_an_artifact(tmp_path, conclusion, posts):
    text = (ROOT / "examples/ci/fork-comment.yml").read_text()
    job = yaml.safe_load(text)["jobs"]["comment"] | {"steps": [{"run": f"touch {tmp_path / 'posted'}"}]}
    (tmp_path / "comment.yml").write_text(yaml.safe_dump({"on": "workflow_run", "jobs": {"comment": job}}))
    event = {"workflow_run": {"event": "pull_request", "conclusion": conclusion}}
    (tmp_path / "event.json").write_text(json.dumps(event))
    command = [program("act"), "workflow_run", *OFFLINE, "--workflows", "comment.yml", "--eventpath", "event.json"]
    env = {"PATH": ENV["PATH"], "HOME": str(tmp_path), "ACT_DISABLE_VERSION_CHECK": "1"}
    subprocess.run(command, cwd=tmp_path, env=env, check=True)
    assert (tmp_path / "posted").exists() == posts
