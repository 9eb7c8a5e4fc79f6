"""The change that is gated and where it stands in its repository, for any forge and for a laptop."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from gate.records.runs import Commit
from gate.storage.git import Checkout, Remote

Warn = Callable[[str], None]
"""Shows a warning to the user."""

Visibility = Literal["local", "private", "public"]


def visibility(env: Mapping[str, str]) -> Visibility:
    """Tells who can read this process's log and files. A forge's job is public unless the forge says that it is not."""
    if env.get("GITLAB_CI"):
        return "private" if env.get("CI_PROJECT_VISIBILITY") == "private" else "public"
    if not (env.get("GITHUB_ACTIONS") or env.get("GITHUB_EVENT_PATH")):
        return "local"
    try:
        is_private = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes())["repository"]["private"]
    except (OSError, ValueError, LookupError, TypeError):
        return "public"
    return "private" if is_private is True else "public"


@dataclass(frozen=True)
class Origin:
    """The repository that a run belongs to, and the commit that its change builds on."""

    remote: Remote | None = None
    base: str | None = None
    """The commit that the change builds on."""
    default_branch: str | None = None
    workspace: Path | None = None
    """The job's folder. It is set only in CI, where the work tree is not trusted to hold its own baseline."""

    @classmethod
    def of(cls, checkout: Checkout | None) -> Self:
        """Reads a laptop's origin from its checkout alone. The base is where HEAD left the default branch."""
        if checkout is None:
            return cls()
        branch = checkout.default_branch()
        base = (branch and checkout.merge_base(branch)) or checkout.resolve("HEAD")
        return cls(checkout.remote(), base, branch)

    @property
    def in_ci(self) -> bool:
        return self.workspace is not None


@dataclass(frozen=True)
class Trigger:
    """What started a job in CI."""

    sha: str
    """The commit that the forge named. A workflow may check out another."""
    new_code: bool = False
    """Someone pushed or proposed commits. It is false when the clock or a person asked for the run."""
    reviewed: bool = False
    """It is a pull request, so a reviewer reads the report."""
    on_main: bool = False
    """The commit is on the default branch."""
    outsider: Literal["fork", "dependabot"] | None = None
    """Who sent the change, if the forge withholds the secrets from them."""


@dataclass(frozen=True)
class Change:
    """The code under test, and what it builds on."""

    commit: Commit | None
    origin: Origin | None = None
    """`None` on a laptop, where the checkout tells it."""
    trigger: Trigger | None = None
    """`None` when a person or a program started ragate directly."""
    has_label: Callable[[str], bool] = lambda _: False
    """Asks whether a pull request that this change holds has the label. It may cost requests."""
