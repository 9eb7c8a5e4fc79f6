"""Reads the event that started the workflow, and the fields of GitHub's objects that ragate uses."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from gate.errors import RagateError
from gate.github.api import ApiError
from gate.records.base import Record

_DEPENDABOT = "dependabot[bot]"
_NOT_A_RUNNER = "the action needs a runner's environment; elsewhere, use `ragate run`"


class Resource(Record):
    """An object that the API returns."""

    @classmethod
    def from_api(cls, content: Any) -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise ApiError(f"the API's answer is not a {cls.__name__}") from error


class User(Resource):
    login: str


class Label(Record):
    name: str


class GitHubRepository(Record):
    full_name: str | None = None
    default_branch: str | None = None


class Branch(Record):
    sha: str
    ref: str | None = None
    repo: GitHubRepository | None = None
    """The repository that holds the branch, or None once a fork is deleted."""


class PullRequest(Resource):
    number: int
    head: Branch
    base: Branch
    user: User | None = None
    labels: tuple[Label, ...] = ()
    state: str = "open"
    merged_at: str | None = None

    def has_label(self, name: str) -> bool:
        return any(label.name.casefold() == name.casefold() for label in self.labels)


class Comment(Resource):
    id: int
    body: str = ""
    user: User | None = None


class GitObject(Record):
    sha: str


class Reference(Resource):
    ref: str
    object: GitObject


class MergeGroup(Record):
    head_ref: str
    base_sha: str


class WorkflowRun(Resource):
    id: int = 0
    workflow_id: int = 0
    run_attempt: int = 1
    event: str
    status: str | None = None
    head_sha: str
    head_branch: str | None = None
    head_repository: GitHubRepository | None = None
    run_started_at: str | None = None
    """When its latest attempt started."""


class Artifact(Resource):
    id: int
    name: str
    size_in_bytes: int
    expired: bool
    created_at: str | None = None


class PushedCommit(Record):
    id: str


class Payload(Record):
    """The content of the event file. Which fields it has depends on the kind of event."""

    action: str | None = None
    repository: GitHubRepository = GitHubRepository()
    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None
    before: str | None = None
    forced: bool = False
    commits: tuple[PushedCommit, ...] | None = None
    """The commits of a push, oldest first."""


class Event(Record):
    """What started the workflow."""

    name: str
    repository: str
    server_url: str
    sha: str
    ref: str = ""
    actor: str = ""
    run_id: int = 0
    attempt: int = 1
    payload: Payload = Payload()

    @property
    def pull(self) -> PullRequest | None:
        return self.payload.pull_request

    @property
    def is_label_change(self) -> bool:
        """Whether a label was put on a pull request or taken off, which changes no code."""
        return self.pull is not None and self.payload.action in ("labeled", "unlabeled")

    @property
    def branch(self) -> str | None:
        """The branch under test. A tag has none."""
        if self.pull:
            return self.pull.head.ref
        return self.ref.removeprefix("refs/heads/") if self.ref.startswith("refs/heads/") else None

    @property
    def default_branch(self) -> str | None:
        # A schedule's payload may lack the repository, but it only ever runs on the default branch.
        return self.payload.repository.default_branch or (self.branch if self.name == "schedule" else None)

    @property
    def from_fork(self) -> bool:
        """Whether the change comes from another repository. The `fork` flag cannot say, as ours may be a fork too."""
        if self.pull:
            source = self.pull.head.repo
        elif self.payload.workflow_run:
            source = self.payload.workflow_run.head_repository
        else:
            return False
        return source is None or (source.full_name or "").casefold() != self.repository.casefold()

    @property
    def from_dependabot(self) -> bool:
        author = self.pull.user.login if self.pull and self.pull.user else None
        return _DEPENDABOT in (self.actor, author)

    @property
    def repository_url(self) -> str:
        return f"{self.server_url.rstrip('/')}/{self.repository}"

    def run_url(self, run_id: int) -> str | None:
        """Returns the page of a workflow run, which lists its artifacts."""
        return f"{self.repository_url}/actions/runs/{run_id}" if run_id else None


def read_event(env: Mapping[str, str]) -> Event:
    return Event(
        name=_required(env, "GITHUB_EVENT_NAME"),
        repository=_required(env, "GITHUB_REPOSITORY"),
        server_url=_required(env, "GITHUB_SERVER_URL"),
        sha=_required(env, "GITHUB_SHA"),
        ref=env.get("GITHUB_REF", ""),
        actor=env.get("GITHUB_ACTOR", ""),
        run_id=_number(env.get("GITHUB_RUN_ID", ""), 0),
        attempt=_number(env.get("GITHUB_RUN_ATTEMPT", ""), 1),
        payload=_read_payload(Path(_required(env, "GITHUB_EVENT_PATH"))),
    )


def _required(env: Mapping[str, str], name: str) -> str:
    if not env.get(name):
        raise RagateError(f"{name} is not set", fix=_NOT_A_RUNNER)
    return env[name]


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() else default


def _read_payload(path: Path) -> Payload:
    try:
        return Payload.model_validate_json(path.read_bytes())
    except OSError as error:
        raise RagateError(f"cannot be read ({error.strerror})", place=str(path), fix=_NOT_A_RUNNER) from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its start"
        raise RagateError(f"is not an event, at {where}: {first['msg']}", place=str(path), fix=_NOT_A_RUNNER) from error
