"""This step of a workflow: its inputs, its event, and the work that they ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

from gate.action.log import Log
from gate.errors import RagateError
from gate.github import Api, Event, read_event, read_trigger
from gate.pipeline.outputs import out_folder
from gate.pipeline.shards import parse_shard

MODES = ("auto", "check", "update-baseline", "merge", "comment")

_EVENTS_WITH_SECRETS = ("pull_request_target", "workflow_run")


@dataclass(frozen=True)
class Inputs:
    """The inputs of action.yml as text. They are checked later, so that a wrong one can be reported in the comment."""

    spec: str = "ragate.yml"
    github_token: str = field(default="", repr=False)
    mode: str = "auto"
    requirements: str = ""
    shard: str = ""
    out: str = ""
    results: str = ""
    fail_on_skip: str = "false"
    accept: str = "false"


def read_inputs(env: Mapping[str, str]) -> Inputs:
    """Reads the inputs in both spellings: the runner sets INPUT_GITHUB-TOKEN, and a shell only INPUT_GITHUB_TOKEN."""
    given = {name.replace("-", "_"): value.strip() for name, value in env.items() if value.strip()}
    names = {each.name: f"INPUT_{each.name.upper()}" for each in fields(Inputs)}
    return Inputs(**{name: given[variable] for name, variable in names.items() if variable in given})


@dataclass(frozen=True)
class Step:
    """The environment, inputs and event of this step, with its API client and its log."""

    env: Mapping[str, str] = field(repr=False)
    inputs: Inputs
    event: Event
    workspace: Path
    api: Api
    log: Log

    @property
    def spec_path(self) -> Path:
        return self.workspace / self.inputs.spec

    @property
    def out(self) -> Path:
        return reports_folder(self.env)

    @property
    def results(self) -> Path:
        """The folder where an earlier step put the artifacts of other jobs."""
        return self.workspace / self.inputs.results if self.inputs.results else self.out

    def relative(self, text: str | Path) -> str:
        """Makes the paths in a text relative to the workspace, whose own path differs outside the container."""
        return str(text).replace(f"{self.workspace}/", "")

    def clean(self, message: str) -> str:
        """Prepares an error's message for posting: its paths become relative, and its secrets are masked."""
        return self.log.redact(self.relative(message))


def read_step(env: Mapping[str, str], log: Log) -> Step:
    """Reads the inputs and the event, and builds the one API client that the step uses."""
    inputs, event = read_inputs(env), read_event(env)
    url, graphql_url = env.get("GITHUB_API_URL", ""), env.get("GITHUB_GRAPHQL_URL")
    api = Api(url, event.repository, inputs.github_token, graphql_url=graphql_url)
    return Step(env, inputs, event, _workspace(env), api, log)


def reports_folder(env: Mapping[str, str]) -> Path:
    """Returns the step's `out` folder. This works even if the event cannot be read."""
    inputs, workspace = read_inputs(env), _workspace(env)
    return out_folder(workspace / inputs.spec, workspace / inputs.out if inputs.out else None)


def _workspace(env: Mapping[str, str]) -> Path:
    return Path(env.get("GITHUB_WORKSPACE", "")).resolve()


@dataclass(frozen=True)
class Task:
    """What the workflow asks of this step."""

    work: Literal["evaluate", "merge", "relay", "nothing"]
    """Run the app, join the runs of shards, post what a pull request's own job saved, or do nothing."""
    shard: tuple[int, int] | None = None
    record: bool = False
    """The gate may record a baseline. It does so only on main."""
    fail_on_skip: bool = False
    accept: bool = False
    """A failure is intended. This stands in for the label where there is no pull request."""


def choose_task(event: Event, inputs: Inputs) -> Task:
    """Returns the task that the inputs ask for. Raises an error if they make no sense for the event."""
    mode = _read_mode(event, inputs.mode)
    shard = parse_shard(inputs.shard, "input shard") if inputs.shard else None
    if shard and mode in ("merge", "comment"):
        raise RagateError(f"has no meaning with mode: {mode}", place="input shard", fix="set it on the matrix job only")
    if mode == "comment":
        return Task("relay")
    if event.is_label_change and event.pull and event.pull.state == "closed":
        return Task("nothing")
    _refuse_forks_with_secrets(event)
    if mode == "update-baseline" and not read_trigger(event).on_main:
        raise RagateError(
            f"a baseline is recorded only on the default branch, and this is a {event.name} event on {event.ref}",
            place="input mode",
            fix="use mode: auto, which checks everywhere else",
        )
    return Task(
        work="merge" if mode == "merge" else "evaluate",
        shard=shard,
        record=mode != "check",
        fail_on_skip=_read_flag(inputs.fail_on_skip, "input fail-on-skip"),
        accept=_read_flag(inputs.accept, "input accept") and not (event.pull or event.payload.merge_group),
    )


def _read_mode(event: Event, given: str) -> str:
    mode = given.lower()
    if mode not in MODES:
        raise RagateError(f'"{given}" is not a mode', place="input mode", fix=f"write one of {', '.join(MODES)}")
    if mode == "comment" and event.name != "workflow_run":
        raise RagateError(
            f"comment posts another workflow's result, and this is a {event.name} event",
            place="input mode",
            fix="use it in a workflow that runs `on: workflow_run`",
        )
    return "comment" if mode == "auto" and event.name == "workflow_run" else mode


def _refuse_forks_with_secrets(event: Event) -> None:
    if event.name in _EVENTS_WITH_SECRETS and event.from_fork:
        raise RagateError(
            f"ragate will not run a fork's code under {event.name}, which would hand it this repository's secrets",
            fix="evaluate under pull_request, and post the result from a workflow_run job with mode: comment",
        )


def _read_flag(text: str, place: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise RagateError(f'"{text}" is neither true nor false', place=place, fix="write one of them")
    return text.lower() == "true"
