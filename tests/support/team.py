"""A team's repository on real git, with the fake GitHub in front of it. Each act returns the event that it causes."""

import html
from dataclasses import replace
from pathlib import Path

from gate.records.runs import RunSummary
from gate.spec import default_spec
from gate.storage.baselines import Baselines
from gate.storage.change import Origin
from gate.storage.git import Remote
from tests.support.git import ENV, Clone, Server
from tests.support.github import REPOSITORY, TOKEN, FakeGitHub
from tests.support.workflow import Runner, Trigger


class Team:
    def __init__(self, folder: Path, github: FakeGitHub) -> None:
        self.github = github
        self.server, self.clone = Server(folder / "server" / REPOSITORY), Clone(folder / "clone")
        self.clone.git("config", "remote.origin.url", self.server.url)
        runner = Runner(folder, (folder / "server").as_uri(), github.url, TOKEN, self.server.url)
        self.run, self.prepare = runner.run, runner.prepare

    @classmethod
    def create(cls, folder: Path, github: FakeGitHub) -> "Team":
        Server.create(folder / "server" / REPOSITORY)
        Clone.create(folder / "clone")
        return cls(folder, github)

    def push(self, files: dict | None = None) -> Trigger:
        before = self.clone.git("for-each-ref", "--format=%(objectname)", "refs/heads/main") or "0" * 40
        return Trigger("push", "refs/heads/main", self.clone.push(files), {"before": before})

    def pull(self, files: dict, number: int = 1, *, event: str = "pull_request", **details) -> Trigger:
        """Opens a pull request on main, or replaces its commit."""
        if number in self.github.pulls:
            self.server.git("update-ref", "-d", f"refs/heads/change-{number}")
        opened = self.clone.open_pull_request(number, files)
        pull = self.github.add_pull(number, **{"head": opened.head, "base": opened.base, **details})
        return Trigger(event, f"refs/pull/{number}/merge", opened.merge, {"pull_request": pull})

    def relabel(self, opened: Trigger, *labels: str) -> Trigger:
        """Leaves the pull request with these labels."""
        pull = {**opened.payload["pull_request"], "labels": [{"name": name} for name in labels]}
        self.github.pulls[pull["number"]] = pull
        return replace(opened, payload={"action": "labeled" if labels else "unlabeled", "pull_request": pull})

    def on_main(self, event: str, **payload) -> Trigger:
        return Trigger(event, "refs/heads/main", self.server.sha("main"), payload)

    def baselines(self, name: str = "default") -> list[RunSummary]:
        spec = default_spec(self.clone.path).replace(name=name)
        with Baselines(spec, Origin(Remote(self.server.url), None, "main", self.clone.path), ENV) as baselines:
            return baselines.history()

    @property
    def comment(self) -> str:
        """The only comment of the first pull request, with its escapes undone."""
        (body,) = self.github.bodies()
        return html.unescape(body.replace("\\", ""))
