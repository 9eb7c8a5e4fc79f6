"""Names the copy of the action that a workflow is to use. ragate has no one home, so the name is never guessed."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from gate.errors import RagateError
from gate.storage.git import find_checkout

PLACEHOLDER = "owner.invalid/ragate@v0"
"""No account on GitHub can have a dot in its name, so nobody can publish an action under this one."""

_NAME = re.compile(r"[\w-]+(?:/[\w.-]+)+@\w[\w./+-]*", re.ASCII)
_ON_GITHUB = re.compile(
    r"(?:\w+://)?(?:[^/@]+@)?github\.com[:/](?P<repository>[\w-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/archive/(?:refs/(?:tags|heads)/)?(?P<ref>.+?)\.(?:zip|tar\.gz))?/?"
)


def choose_action(given: str | None, env: Mapping[str, str]) -> str:
    """Returns the name that the user gave, else that of the repository which ragate came from, else the placeholder."""
    if given is None:
        return _installed_from(env) or PLACEHOLDER
    if not _NAME.fullmatch(given) or given.startswith("OWNER/"):
        fix = "name the GitHub repository that holds your copy of ragate, then @ and a tag or a commit"
        raise RagateError(f'"{given}" is not the name of an action', place="--action", fix=fix)
    return given


def _installed_from(env: Mapping[str, str]) -> str | None:
    """Reads the record that installers keep of a package that came from a URL or a folder (PEP 610)."""
    record = {}
    with suppress(metadata.PackageNotFoundError, ValueError):
        record = json.loads(metadata.distribution("ragate").read_text("direct_url.json") or "{}")
    if "subdirectory" in record:
        return None
    url, vcs = record.get("url", ""), record.get("vcs_info", {})
    if "dir_info" in record:
        return _of_clone(Path(url2pathname(urlsplit(url).path)), env)
    return _name(url, vcs.get("requested_revision") or vcs.get("commit_id"))


def _of_clone(folder: Path, env: Mapping[str, str]) -> str | None:
    checkout = find_checkout(folder, env)
    if checkout is None or checkout.root != folder.resolve():
        return None  # a copy inside another project's repository
    # A commit that was never pushed would not resolve.
    pushed = checkout.git.ask("for-each-ref", "--contains=HEAD", "refs/remotes/origin")
    ref = checkout.git.ask("describe", "--tags", "--exact-match") or (pushed and checkout.resolve("HEAD"))
    return _name(checkout.git.ask("config", "remote.origin.url") or "", ref)


def _name(url: str, ref: str | None) -> str | None:
    found = _ON_GITHUB.fullmatch(url)
    name = f"{found['repository']}@{found['ref'] or ref or ''}" if found else ""
    return name if _NAME.fullmatch(name) else None
