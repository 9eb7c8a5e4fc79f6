"""A runner for tests: it checks out one commit, sets the variables that GitHub's runner sets, and calls the action."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import yaml

from gate.action.main import run_action
from tests.support.git import ENV, Clone
from tests.support.github import REPOSITORY

COMMAND = (sys.executable, "-I", "-m", "gate.action")
CASES = 12

# What an installer or the model hub needs to reach its server from this machine.
NETWORK = {
    name: value
    for name, value in os.environ.items()
    if re.fullmatch(r"SSL_CERT_\w+|\w+_CA_BUNDLE|PIP_CERT|HF_HUB_\w*(TIMEOUT|XET)|HF_ENDPOINT|(?i:\w+_proxy)", name)
}


def spec(**keys) -> str:
    """A spec that needs neither an app nor a judge. A key set to `None` is left out."""
    content = {"dataset": "cases.jsonl", "target": {"recorded": "answers.jsonl"}, "metrics": ["exact_match"], **keys}
    return yaml.safe_dump({key: value for key, value in content.items() if value is not None}, sort_keys=False)


def cases() -> str:
    rows = ({"id": f"q{n}", "question": f"Where is crate {n}?", "reference": _truth(n)} for n in range(CASES))
    return "".join(json.dumps(row) + "\n" for row in rows)


def answers(wrong: int = 0, text: str = "Penguins juggle bright lanterns.") -> str:
    rows = ({"id": f"q{n}", "answer": text if n < wrong else _truth(n), "contexts": [_truth(n)]} for n in range(CASES))
    return "".join(json.dumps(row) + "\n" for row in rows)


def app(before: str = "") -> str:
    """A Python target that is always right. It runs `before` when it is imported."""
    return f'{before}\ndef answer(question):\n    n = question.split()[-1][:-1]\n    return f"{_truth("{n}")}"\n'


def project(**keys) -> dict[str, str]:
    return {"ragate.yml": spec(**keys), "cases.jsonl": cases(), "answers.jsonl": answers()}


def wheel(folder: Path, name: str, version: str) -> Path:
    """A package of one module, which holds its `VERSION`."""
    folder.mkdir(parents=True, exist_ok=True)
    path, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{name}.py", f"VERSION = {version!r}\n")
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
    return path


def _truth(n) -> str:
    return f"Crate {n} is stored on shelf {n} of the warehouse."


@dataclass(frozen=True)
class Trigger:
    name: str
    ref: str
    sha: str
    payload: dict = field(default_factory=dict)
    checkout: str | None = ""
    """What the job checks out, if not `sha`. `None`: nothing."""


@dataclass
class Step:
    """A step that is ready to run, and afterwards what it left."""

    workspace: Path
    env: dict[str, str]
    code: int | None = None
    log: str = ""

    def run(self) -> "Step":
        with redirect_stdout(io.StringIO()) as log:
            self.code = run_action(self.env)
        self.log = log.getvalue()
        return self

    def start(self) -> subprocess.Popen:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(COMMAND, cwd=self.workspace, env=self.env, text=True, **streams)

    @property
    def run_id(self) -> int:
        return int(self.env["GITHUB_RUN_ID"])

    @property
    def outputs(self) -> dict[str, str]:
        return dict(line.split("=", 1) for line in Path(self.env["GITHUB_OUTPUT"]).read_text().splitlines())

    @property
    def status(self) -> tuple[int | None, str]:
        return self.code, self.outputs["verdict"]

    @property
    def summary(self) -> str:
        return Path(self.env["GITHUB_STEP_SUMMARY"]).read_text("utf-8")

    @property
    def result(self) -> dict:
        return json.loads((self.workspace / self.outputs["result"]).read_bytes())

    @property
    def out(self) -> Path:
        return (self.workspace / self.outputs["report"]).parent

    @property
    def commands(self) -> list[str]:
        """The lines of the log that a runner would act on."""
        return [line for line in self.log.splitlines() if line.lstrip().startswith("::") or "##[" in line]


class Runner:
    def __init__(self, folder: Path, server_url: str, api_url: str, token: str, clone_url: str) -> None:
        self._folder, self._server_url, self._api_url = folder, server_url, api_url
        self._token, self._clone_url = token, clone_url
        self._runs = count(1)

    def run(self, trigger: Trigger, env: dict[str, str] | None = None, **inputs: str) -> Step:
        return self.prepare(trigger, env, **inputs).run()

    def prepare(self, trigger: Trigger, env: dict[str, str] | None = None, **inputs: str) -> Step:
        number = next(self._runs)
        job = self._folder / f"job-{number}"
        for name in ("workspace", "home", "workflow", "file_commands", "runner_temp"):
            (job / name).mkdir(parents=True)
        if trigger.checkout is not None:
            checkout = Clone.create(job / "workspace")
            checkout.git("fetch", "--quiet", "--depth=1", self._clone_url, trigger.checkout or trigger.sha)
            checkout.git("switch", "--quiet", "--detach", "FETCH_HEAD")
        repository = {"repository": {"full_name": REPOSITORY, "default_branch": "main", "private": True}}
        payload = trigger.payload if trigger.name == "schedule" else repository | trigger.payload
        (job / "workflow/event.json").write_text(json.dumps(payload))
        files = {name: job / "file_commands" / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV")}
        for path in files.values():
            path.touch()
        inputs = {"github_token": self._token, **inputs}
        variables = {
            "CI": "true",
            "HOME": job / "home",
            "RUNNER_TEMP": job / "runner_temp",
            "ACTIONS_RUNTIME_TOKEN": "runtime-token-0123456789",
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTOR": "dev",
            "GITHUB_API_URL": self._api_url,
            "GITHUB_EVENT_NAME": trigger.name,
            "GITHUB_EVENT_PATH": job / "workflow/event.json",
            "GITHUB_REF": trigger.ref,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": number,
            "GITHUB_SERVER_URL": self._server_url,
            "GITHUB_SHA": trigger.sha,
            "GITHUB_WORKSPACE": job / "workspace",
            **files,
            **{f"INPUT_{name.upper().replace('_', '-')}": value for name, value in inputs.items()},
        }
        return Step(
            job / "workspace", {**ENV, **{name: str(value) for name, value in variables.items()}, **(env or {})}
        )
