"""This step of a workflow: its log and outputs, its inputs and event, and the work that they ask for."""

import io
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from traceback import format_exception, format_tb
from typing import Literal

from gate.errors import RagateError
from gate.github import Api, Event, read_event, read_trigger
from gate.pipeline.outputs import out_folder
from gate.pipeline.shards import parse_shard
from gate.records.outcomes import Outcome
from gate.report import as_log_text
from gate.secrets import Redactor

_PROGRESS_LINES = 4

AnnotationLevel = Literal["error", "warning", "notice"]

_MAX_MESSAGE_LENGTH = 4000
_MAX_SUMMARY_BYTES = 1_000_000  # the runner drops a summary of over 1 MiB whole
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})

MODES = ("auto", "check", "update-baseline", "merge", "comment")

_EVENTS_WITH_SECRETS = ("pull_request_target", "workflow_run")


class Log:
    """Prints with secrets masked, and escapes users' text so that the runner takes none of it for a command."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.redact = Redactor(env)
        """Replaced once the spec has named its own secrets."""
        self._last_progress: tuple[str, int] | None = None

    def text(self, text: str) -> None:
        print(self._clean(text), flush=True)

    def annotate(self, level: AnnotationLevel, message: str, file: str | None = None, line: int | None = None) -> None:
        command = annotation(level, self._clean(message), title="ragate", file=file and self._clean(file), line=line)
        print(command, flush=True)

    def warn(self, message: str) -> None:
        self.annotate("warning", message)

    def traceback(self, error: Exception, *, with_message: bool) -> None:
        """Prints the traceback of a bug in ragate, whose message may quote a text. Bad input has none."""
        if not isinstance(error, RagateError):
            bare = ["Traceback (most recent call last):\n", *format_tb(error.__traceback__), type(error).__name__]
            self.text("".join(format_exception(error) if with_message else bare))

    def progress(self, phase: str, done: int, total: int) -> None:
        """Prints a few lines for each phase, because a log cannot redraw a bar."""
        step = (phase, done * _PROGRESS_LINES // max(total, 1))
        if step != self._last_progress:
            self._last_progress = step
            self.text(f"{phase}: {done} of {total}")

    def masked(self, outcome: Outcome) -> Outcome:
        """Masks the secrets in an outcome. The names of the spec and of its metrics are public, so they stay."""
        return self.redact.without_words.sparing(" ".join([outcome.name, *outcome.decision.metrics])).mask(outcome)

    def outcome(self, outcome: Outcome) -> None:
        from rich.console import Console

        from gate.report.terminal import summary

        page = io.StringIO()
        Console(file=page, width=120, color_system=None).print(summary(outcome))
        self.text("\n".join(line.rstrip() for line in page.getvalue().splitlines()))

    def _clean(self, text: str) -> str:
        return as_log_text(self.redact(text))


def annotation(
    level: AnnotationLevel, message: str, *, title: str, file: str | None = None, line: int | None = None
) -> str:
    """Returns the workflow command that shows `message` on the run's page, and in the diff if it has a file."""
    properties = {"title": title, "file": file, "line": line}
    listed = ",".join(f"{key}={str(value).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items() if value)
    return f"::{level} {listed}::{message[:_MAX_MESSAGE_LENGTH].translate(_MESSAGE_ESCAPES)}"


def set_outputs(env: Mapping[str, str], outputs: Mapping[str, str]) -> None:
    _append(env, "GITHUB_OUTPUT", "".join(_output(name, value) for name, value in outputs.items()))


def _output(name: str, value: str) -> str:
    if "\n" not in value and "\r" not in value:
        return f"{name}={value}\n"
    delimiter = secrets.token_hex(16)
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"


def add_summary(env: Mapping[str, str], markdown: str) -> None:
    fitting = markdown.encode("utf-8", "replace")[:_MAX_SUMMARY_BYTES].decode("utf-8", "ignore")
    _append(env, "GITHUB_STEP_SUMMARY", f"{fitting}\n")


def _append(env: Mapping[str, str], variable: str, text: str) -> None:
    if not env.get(variable):
        return
    try:
        with Path(env[variable]).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise RagateError(f"cannot be written ({error.strerror})", place=variable) from error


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
