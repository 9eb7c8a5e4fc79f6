"""Runs git without prompts, hangs or visible secrets, and reads the checkout without ever writing to it."""

import os
import re
import signal
import subprocess
from base64 import b64encode
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from gate.errors import RagateError
from gate.reading import well_formed
from gate.records.runs import Commit
from gate.secrets import Redactor
from gate.signals import signals_deferred

Settings = tuple[tuple[str, str], ...]
"""Git's configuration as pairs of key and value. A key may occur more than once."""

_TIMEOUT = 300.0
_LONGEST_MESSAGE = 600
_URL_LOGIN = re.compile(r"://[^/\s]*@")
_BOILERPLATE = re.compile(r"^(?:hint:|To |error: failed to push some refs).*|^(?:(?:remote|fatal|error): *)+", re.M)
# Git exports these to hooks, where they would point our commands at the user's index and objects.
_INHERITED_REPOSITORY = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
}
_UNATTENDED = {
    "GCM_INTERACTIVE": "never",
    "GIT_ASKPASS": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    "SSH_ASKPASS_REQUIRE": "never",
}


class GitError(RagateError):
    """A git command failed."""

    def __init__(self, problem: str, *, stderr: str = "") -> None:
        """`stderr` is what git and the server said, on one line and without secrets. Only it tells failures apart."""
        super().__init__(problem)
        self.stderr = stderr


def environment(env: Mapping[str, str], settings: Settings = ()) -> dict[str, str]:
    """Prepares `env` for git. The settings go in variables, so that no command line or file holds a token."""
    kept = {key: value for key, value in env.items() if key not in _INHERITED_REPOSITORY and "GIT_TRACE" not in key}
    count = kept.get("GIT_CONFIG_COUNT", "")
    first = int(count) if count.isdecimal() else 0
    for index, (key, value) in enumerate(settings, first):
        kept |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return kept | _UNATTENDED | {"GIT_CONFIG_COUNT": str(first + len(settings))}


@dataclass(frozen=True, repr=False)
class Git:
    """The git command, bound to one repository."""

    folder: Path
    options: tuple[str, ...]
    env: Mapping[str, str] | None
    secrets: tuple[str, ...] = ()

    def run(self, *arguments: str, stdin: bytes = b"", timeout: float = _TIMEOUT) -> bytes:
        """Returns the command's output, and raises `GitError` if it fails. However this call ends, git has ended."""
        with ExitStack() as stack:
            with signals_deferred():
                process = stack.enter_context(self._start(arguments))
                stack.callback(_kill_if_running, process)
            try:
                output, errors = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                raise GitError(f"no answer within {timeout:g} s") from None
        if process.returncode:
            stderr = self._tidy(errors)
            problem = stderr[:_LONGEST_MESSAGE] or f"git {arguments[0]} ended with status {process.returncode}"
            raise GitError(problem, stderr=stderr)
        return output

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).strip()

    def ask(self, *arguments: str) -> str | None:
        """Returns the command's output as text, or `None` if it fails or prints nothing."""
        try:
            return self.text(*arguments) or None
        except GitError:
            return None

    def fields(self, *arguments: str) -> list[str]:
        """Splits the output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]

    def _start(self, arguments: Iterable[str]) -> subprocess.Popen[bytes]:
        try:
            # In a session of its own, ssh has no terminal on which to ask for a passphrase.
            return subprocess.Popen(
                ["git", *self.options, *arguments],
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise GitError(f"git cannot be started ({error.strerror})") from error

    def _tidy(self, errors: bytes) -> str:
        """Puts git's error output on one line, without its hints and prefixes and without any login."""
        redact = Redactor({}).also(*self.secrets)
        text = redact(_URL_LOGIN.sub("://", errors.decode(errors="replace")))
        return " ".join(_BOILERPLATE.sub("", text).split())


def _kill_if_running(process: subprocess.Popen[bytes]) -> None:
    """Ends git after a timeout or an interrupt, along with the ssh or https helper that it waits for."""
    if process.returncode is None:
        with suppress(OSError):
            if os.name == "posix":
                os.killpg(process.pid, signal.SIGKILL)
            else:
                process.kill()


_LOGIN = re.compile(r"(?P<scheme>https?://)(?P<login>[^/]*)@", re.I)


@dataclass(frozen=True)
class Remote:
    """A remote's URL and credentials. Any field may hold a secret, so none shows in its `repr`."""

    url: str = field(repr=False)
    token: str | None = field(default=None, repr=False)
    settings: Settings = field(default=(), repr=False)
    """What the user's checkout needs to connect: credential helpers, a proxy, an ssh command."""
    push_url: str | None = field(default=None, repr=False)

    def for_pushing(self) -> "Remote":
        """Returns the remote to push to. A push URL has its own login, which the fetch URL's header would overrule."""
        return Remote(self.push_url, self.token, self.settings) if self.push_url else self

    @property
    def address(self) -> str:
        """The URL without a login, fit for a message."""
        return _LOGIN.sub(r"\g<scheme>", self.url, count=1)

    @property
    def secrets(self) -> tuple[str, ...]:
        """The forms of the login that a server might repeat in an error."""
        login = self._login()
        return tuple(filter(None, (_encode(login), login.partition(":")[2]))) if login else ()

    def connection(self) -> Settings:
        """Returns the git settings that make this the remote `origin`."""
        login = self._login()
        if login is None:
            return (*self.settings, ("remote.origin.url", self.url))
        # Git hands the URL to its https helper as an argument, so the login goes in a header instead. The most
        # specific `http.URL` wins, and an empty value drops the header that actions/checkout may have left.
        header = f"http.{self.address}.extraheader"
        authorization = ((header, ""), (header, f"Authorization: Basic {_encode(login)}"))
        in_use = authorization if self.address.lower().startswith("http") else ()
        return (*self.settings, ("remote.origin.url", self.address), ("credential.helper", ""), *in_use)

    def _login(self) -> str | None:
        if self.token:
            return f"x-access-token:{self.token.strip()}"
        found = _LOGIN.match(self.url)
        return unquote(found["login"]) if found and ":" in found["login"] else None


def _encode(login: str) -> str:
    return b64encode(login.encode()).decode()


_CONNECTION = re.compile(r"(?:credential|http|ssh|url)\..*|protocol\.(?:.*\.)?allow|core\.(?:sshcommand|gitproxy)")
_USUAL_BRANCHES = ("main", "master", "trunk")


@dataclass(frozen=True)
class Checkout:
    """A work tree and its repository."""

    root: Path
    git: Git

    def head(self) -> Commit | None:
        """Returns the current commit, or `None` before the first. Untracked files do not make it dirty."""
        sha = self.resolve("HEAD")
        if sha is None:
            return None
        branch = self.git.ask("symbolic-ref", "--quiet", "HEAD")
        try:
            dirty = bool(self.uncommitted(untracked=False))
        except GitError:
            dirty = True
        return Commit(sha=sha, branch=branch and well_formed(branch.removeprefix("refs/heads/")), dirty=dirty)

    def resolve(self, ref: str) -> str | None:
        """Returns the commit that `ref` names, if the checkout has it."""
        # Unlike rev-parse, this never makes a partial clone download what it lacks.
        return self.git.ask("rev-list", "--missing=allow-any", "--max-count=1", "--end-of-options", ref, "--")

    def uncommitted(self, *, untracked: bool = True) -> set[str]:
        shown = "--untracked-files=" + ("all" if untracked else "no")
        return {line[3:] for line in self.git.fields("status", "--porcelain", "-z", "--no-renames", shown)}

    def tracked(self) -> set[str]:
        return set(self.git.fields("ls-files", "-z"))

    @cached_property
    def shallow(self) -> bool:
        return self.git.ask("rev-parse", "--is-shallow-repository") == "true"

    @property
    def partial(self) -> bool:
        """Whether this is a partial clone, which may have a commit without its files."""
        return any(key.endswith((".promisor", ".partialclone")) for key, _ in self._settings)

    @cached_property
    def remote_name(self) -> str | None:
        """The remote that has the baselines: a fork's `upstream`, else `origin`, else the first."""
        names = (self.git.ask("remote") or "").split()
        return next((name for name in ("upstream", "origin", *names) if name in names), None)

    def remote(self) -> Remote | None:
        """Returns that remote with the settings that this checkout needs to reach it."""
        values = dict(self._settings)
        url = values.get(f"remote.{self.remote_name}.url")
        if not url:
            return None
        settings = [(key, value) for key, value in self._settings if _CONNECTION.fullmatch(key)]
        # These two are lists. An empty value clears one, so that what is set globally does not count twice.
        cleared = [(key, "") for key, _ in settings if key.endswith((".helper", ".extraheader"))]
        push_url = values.get(f"remote.{self.remote_name}.pushurl")
        return Remote(self._absolute(url), None, (*cleared, *settings), push_url and self._absolute(push_url))

    def fetched(self, branch: str) -> str | None:
        """Returns where the remote's branch stood at the user's last fetch."""
        return self.resolve(f"refs/remotes/{self.remote_name}/{branch}")

    def default_branch(self) -> str | None:
        """Returns the remote's default branch, as far as the checkout knows it."""
        prefix = f"refs/remotes/{self.remote_name}/"
        head = self.git.ask("symbolic-ref", "--quiet", f"{prefix}HEAD")
        names = (head.removeprefix(prefix), *_USUAL_BRANCHES) if head else _USUAL_BRANCHES
        return next((name for name in names if self.fetched(name)), None)

    def merge_base(self, branch: str) -> str | None:
        """Returns the commit where HEAD left `branch`, whose unpushed commits count too unless the clone is shallow."""
        tips = (self.fetched(branch), None if self.shallow else self.resolve(f"refs/heads/{branch}"))
        return self.git.ask("merge-base", "HEAD", *filter(None, tips))

    @cached_property
    def _settings(self) -> Settings:
        try:
            entries = [entry.partition("\n") for entry in self.git.fields("config", "--list", "-z")]
        except GitError:
            return ()
        return tuple((key, value if has_value else "true") for key, has_value, value in entries)

    def _absolute(self, url: str) -> str:
        return url if ":" in url or url.startswith("~") else str(self.root / url)


def find_checkout(folder: Path, env: Mapping[str, str] | None = None) -> Checkout | None:
    """Returns the checkout that holds `folder`. Without `env`, git inherits this process's environment.

    Git's "dubious ownership" test fails in a container, and naming the repository skips it. That is done only if the
    repository belongs to the owner of `folder`, whose code a run executes anyway.
    """
    folder = folder.resolve()
    root = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
    if root is None or not folder.is_dir():
        return None
    named = (f"--git-dir={root / '.git'}", f"--work-tree={root}")
    same_owner = (root / ".git").stat().st_uid == folder.stat().st_uid
    options = (*(named if same_owner else ()), "--no-optional-locks", "-c", "core.fsmonitor=")
    git = Git(root, options, None if env is None else environment(env))
    return Checkout(root, git) if git.ask("rev-parse", "--git-dir") else None


def current_commit(folder: Path) -> Commit | None:
    """Returns the commit that `folder` is checked out at, or `None` without git, a repository or a commit."""
    checkout = find_checkout(folder)
    return checkout.head() if checkout else None


def parents(folder: Path, sha: str) -> list[str]:
    """Reads the parents from the commit itself, which names them even at depth 1. A missing commit has none."""
    checkout = find_checkout(folder)
    found = checkout and checkout.resolve(sha) and checkout.git.ask("cat-file", "commit", sha)
    header = (found or "").partition("\n\n")[0]
    return [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]
