"""Small runs to record, and a team's repository to record them in."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from gate.metrics import summarize
from gate.records.cases import Answer, Case
from gate.records.findings import JudgeIdentity
from gate.records.rules import Metric
from gate.records.runs import CaseRun, Commit, Run, Score, Trial
from gate.storage.git import Remote
from gate.storage.repository import Repository
from gate.storage.stores import BranchStore
from tests.support.git import ENV, Clone, Server

BRANCH = "ragate-baselines"


def run_of(sha: str | None, minute: int = 0, *, name: str = "default", answer: str = "At noon.", **changes) -> Run:
    """A one-case run of a commit on main. `minute` orders runs in time and tells them apart."""
    trial = Trial(answer=Answer(text=answer), scores={"exact_match": Score(value=1.0)})
    return Run(
        id=f"{minute:04x}{(sha or 'f' * 8)[:8]}",
        name=name,
        created_at=datetime(2026, 1, 5, tzinfo=UTC) + timedelta(minutes=minute),
        commit=Commit(sha=sha, branch="main") if sha else None,
        judge=JudgeIdentity(kind="local", label="keyless", fingerprints={}, deterministic=True),
        metrics={"exact_match": Metric(name="exact_match", binary=True)},
        cases=(CaseRun(case=Case(id="q1", question="When does the ferry leave?"), trials=(trial,)),),
    ).replace(**changes)


@dataclass
class Team:
    """A server whose main has one commit, and a developer's clone of it."""

    folder: Path
    server: Server
    clone: Clone
    first: str
    _names: count = field(default_factory=count)

    @classmethod
    def create(cls, folder: Path, *, filters: bool = True) -> "Team":
        server = Server.create(folder / "server.git", filters=filters)
        clone = server.clone(folder / "clone")
        clone.git("symbolic-ref", "HEAD", "refs/heads/main")
        return cls(folder, server, clone, clone.push({"app/main.py": "TOP_K = 4\n"}))

    @property
    def remote(self) -> Remote:
        return Remote(self.server.url)

    def checkout(self, ref: str = "main") -> Clone:
        return self.server.checkout(self.folder / f"runner-{next(self._names)}", ref)

    def advance(self, commits: int) -> list[str]:
        """Push that many empty commits to main, quickly."""
        commit = "commit refs/heads/main\ncommitter T <t@example.invalid> now\ndata 0\n"
        script = f"{commit}from {self.clone.sha()}\n{commit * (commits - 1)}"
        self.clone.git("fast-import", "--quiet", "--date-format=now", stdin=script)
        self.clone.git("push", "--quiet", "origin", "main")
        return self.clone.git("rev-list", "--reverse", f"--max-count={commits}", "main").split()


def branch_store(repository: Repository, name: str = "default", branch: str = BRANCH) -> BranchStore:
    return BranchStore(repository, name, f"branch {branch}", branch)


def record(remote: Remote, run: Run, env=ENV, branch: str = BRANCH) -> str:
    with Repository(None, remote, env) as repository:
        return branch_store(repository, run.name, branch).record(run, summarize(run, "pass"))


def find(remote: Remote, base: str | None, name: str = "default", env=ENV):
    with Repository(None, remote, env) as repository:
        return branch_store(repository, name).find(base)
