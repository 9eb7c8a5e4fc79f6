"""The first spec, workflow and adapter, rendered from the user's choices."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import yaml

from gate.cli.init.apps import ADAPTER_TARGET, App
from gate.cli.init.environment import JudgeChoice, Variables, is_secret_name
from gate.errors import RagateError
from gate.rendering import environment
from gate.spec.model import safe_name
from gate.storage.git import find_checkout

ADAPTER = App("an adapter for you to fill in", {"python": ADAPTER_TARGET})
RECORDED = App("the answers in the dataset", {})

PLACEHOLDER = "owner.invalid/ragate@v0"
"""No account on GitHub can have a dot in its name, so nobody can publish an action under this one."""

_NAME = re.compile(r"[\w-]+(?:/[\w.-]+)+@\w[\w./+-]*", re.ASCII)
_ON_GITHUB = re.compile(
    r"(?:\w+://)?(?:[^/@]+@)?github\.com[:/](?P<repository>[\w-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/archive/(?:refs/(?:tags|heads)/)?(?P<ref>.+?)\.(?:zip|tar\.gz))?/?"
)


@dataclass
class Starter:
    """All that `init` has settled about a project."""

    spec_path: Path
    root: Path
    """The repository's top folder, or the spec's folder outside a repository."""
    app: App = ADAPTER
    passed_over: Sequence[str] = ()
    """The candidates that cannot be called as they stand, each with the reason."""
    branch: str = "main"
    action: str = PLACEHOLDER
    concurrent: bool = False
    dataset: str | None = None
    dataset_options: dict[str, Any] = field(default_factory=dict)
    corpus: str | None = None
    store_text: bool = False
    """The app answers from documents that are in the repository, so a baseline gives nothing away."""
    requirements: Path | None = None
    python_version: str | None = None
    interpreter: str | None = None
    variables: Variables = field(default_factory=dict)
    required_variables: Sequence[str] = ()
    preparation: list[str] = field(default_factory=list)
    """The shell commands that the workflow runs before ragate."""
    on_runner: bool = False
    """The app calls servers on `localhost`, which the container action cannot reach."""
    judge: JudgeChoice | None = None
    budget: int | None = None

    @property
    def name(self) -> str | None:
        """Names a spec after its path, so that it has its own baseline. The repository's main spec needs no name."""
        path = self.spec_path.relative_to(self.root).with_suffix("").as_posix()
        return None if path == "ragate" else safe_name(path.replace("ragate", ""))

    @property
    def secrets(self) -> list[str]:
        return [name for name in self.variables if is_secret_name(name)]

    @property
    def job(self) -> str:
        """The job's name, by which a branch's rules require it."""
        return f"ragate-{self.name}" if self.name else "ragate"

    @property
    def workflow_path(self) -> Path:
        return self.root / ".github" / "workflows" / f"{self.job}.yml"

    @property
    def has_adapter(self) -> bool:
        return self.app is ADAPTER or self.app.adapter is not None

    @property
    def adapter_path(self) -> Path:
        return self.spec_path.with_name("ragate_adapter.py")

    def spec_text(self) -> str:
        return self._render("spec.yml")

    def adapter_text(self) -> str:
        return self._render("adapter.py")

    def workflow_text(self) -> str:
        spec = self.spec_path.relative_to(self.root)
        inputs = {"spec": spec.as_posix()} if spec != Path("ragate.yml") else {}
        # The cache is saved once for each key, so the key covers every file that names packages or models.
        hashed = [spec.as_posix()]
        if self.requirements:
            inputs["requirements"] = self.requirements.relative_to(self.root).as_posix()
            hashed += [inputs["requirements"], *["**/*.lock", "**/pylock.toml"] * (self.requirements.suffix != ".txt")]
        files_hash = _expression(f"hashFiles({', '.join(map(_literal, hashed))})")
        env = {"UV_PYTHON": self.python_version} if self.python_version else {}
        env |= {
            name: _expression(f"secrets.{name}" + (f" || {_literal(example)}" if example else ""))
            for name, example in self.variables.items()
        }
        return self._render(
            "workflow.yml",
            action=self.action.replace("@", "/host@", 1) if self.on_runner else self.action,
            is_placeholder=self.action == PLACEHOLDER,
            cache_key=f"{self.job}-{_expression('runner.arch')}-{files_hash}",
            inputs=inputs,
            env=env,
            out=(spec.parent / ".ragate" / "out").as_posix(),
        )

    def _render(self, template: str, **values: object) -> str:
        # Workflows use {{ }} themselves.
        templates = environment(variable_start_string="<<", variable_end_string=">>")
        templates.filters["yaml"] = _as_yaml
        return templates.get_template(f"init/{template}.j2").render(starter=self, **values)


def _as_yaml(value: object) -> str:
    """Writes a mapping as a block, and anything else on one line."""
    style = False if isinstance(value, dict) else None
    text = yaml.safe_dump(value, default_flow_style=style, sort_keys=False, allow_unicode=True, width=float("inf"))
    return re.sub(r"\n(?:\.\.\.\n)?\Z", "", text)


def _expression(text: str) -> str:
    return "${{ " + text + " }}"


def _literal(text: str) -> str:
    """Quotes a string for a workflow's expression."""
    return "'" + text.replace("'", "''") + "'"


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
