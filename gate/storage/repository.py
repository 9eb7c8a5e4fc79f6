"""Reads commits from the checkout or, through a temporary bare repository, from its remote."""

import io
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from posixpath import dirname, join
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gate.errors import RagateError
from gate.storage.git import Checkout, Git, GitError, Remote, environment

Fetch = Callable[[Collection[str]], None]
"""Makes objects present. A call may cost a round trip, which is why `Tree` takes many paths at once."""


class Node(NamedTuple):
    """One name in a folder of a commit."""

    kind: str
    """Git's word: "tree" for a folder, "blob" for a file, "commit" for a submodule."""
    oid: str


class Tree:
    """The files of a commit, or of one folder in it. Each folder is listed once."""

    def __init__(self, git: Git, oid: str, fetch: Fetch) -> None:
        self._git = git
        self._fetch = fetch
        self._root = Node("tree", oid)
        self._folders: dict[str, dict[str, Node]] = {}

    @classmethod
    def of(cls, git: Git, sha: str, fetch: Fetch = lambda oids: None) -> "Tree":
        """Returns the files of a commit that the repository has."""
        return cls(git, git.text("cat-file", "commit", sha).split(maxsplit=2)[1], fetch)

    def under(self, folder: str) -> "Tree | None":
        node = self.nodes([dirname(folder)]).get(folder)
        return Tree(self._git, node.oid, self._fetch) if node and node.kind == "tree" else None

    def nodes(self, folders: Iterable[str]) -> dict[str, Node]:
        """Returns what the folders hold, by path. The root is "", and a missing folder holds nothing."""
        folders = set(folders)
        if unread := folders - self._folders.keys():
            known = {"": self._root, **self.nodes(dirname(folder) for folder in unread if folder)}
            oids = {path: known[path].oid for path in unread if path in known and known[path].kind == "tree"}
            self._fetch(oids.values())
            self._folders |= {path: self._list(path, oids[path]) if path in oids else {} for path in unread}
        return {path: node for folder in folders for path, node in self._folders[folder].items()}

    def paths(self, folders: Iterable[str]) -> list[str]:
        return sorted(self.nodes(folders))

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """Returns the contents of those paths that are files."""
        known = self.nodes(map(dirname, paths))
        oids = {path: known[path].oid for path in paths if path in known and known[path].kind == "blob"}
        self._fetch(oids.values())
        output = io.BytesIO(self._git.run("cat-file", "--batch", stdin="\n".join(oids.values()).encode()))
        return {path: _next_object(output) for path in oids}

    def file(self, path: str) -> bytes | None:
        """Returns one file's content, or `None` if the commit has no such file."""
        return self.read([path]).get(path)

    def differences(self, other: "Tree") -> dict[str, str]:
        """Returns the files and submodules that differ, each with its kind. Equal folders are never opened."""
        changed: dict[str, str] = {}
        folders = {""}
        while folders:
            unlike = self.nodes(folders).items() ^ other.nodes(folders).items()
            changed |= {path: node.kind for path, node in unlike if node.kind != "tree"}
            folders = {path for path, node in unlike if node.kind == "tree"}
        return changed

    def _list(self, folder: str, oid: str) -> dict[str, Node]:
        lines = (line.partition("\t") for line in self._git.fields("ls-tree", "--full-tree", "-z", oid))
        return {join(folder, name): Node(*head.split()[1:]) for head, _, name in lines}


def _next_object(output: io.BytesIO) -> bytes:
    size = int(output.readline().split()[2])
    return output.read(size + 1)[:size]


WHOLE_HISTORY = 2**31 - 1
"""The depth that git takes for "no limit"."""

_TIP_TIMEOUT = 20.0
_AUTHOR = "ragate <ragate@users.noreply.invalid>"
_DRAFT = "refs/heads/draft"
_FILTERS = (
    "--filter=tree:0",
    "--filter=blob:none",
    "--no-filter",
)  # commits alone, with their folders, with everything
# The user's own configuration still applies, for its proxies and credentials. These overrule the rest of it.
_SETTINGS = (
    ("core.hooksPath", os.devnull),
    ("fetch.negotiationAlgorithm", "noop"),  # to say that we have a commit is to say that we have its files
    ("gc.auto", "0"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "60"),
    ("maintenance.auto", "false"),
    ("pack.useSparse", "true"),
    ("protocol.version", "2"),
    ("push.gpgSign", "false"),
    ("push.negotiate", "false"),
)


class FetchError(RagateError):
    """The remote could not be read. It may well hold a baseline."""


class Mirror:
    """A bare repository in `folder` that fetches from the remote only the objects that are asked for."""

    def __init__(self, remote: Remote, folder: Path, env: Mapping[str, str]) -> None:
        self.address = remote.address
        self.git = _connected(remote, folder, env)
        self._pusher = _connected(remote.for_pushing(), folder, env)
        self._has_token = remote.token is not None
        self._present: set[str] = set()
        try:
            self.git.run("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
        except GitError as error:
            raise FetchError(f"could not fetch the baseline: {error}", fix="install git 2.31 or later") from error

    def tip(self, branch: str, timeout: float = _TIP_TIMEOUT) -> str | None:
        """Asks the remote where the branch stands. `None` means that it answered, and has no such branch."""
        ref = f"refs/heads/{branch}"
        try:
            lines = self.git.run("ls-remote", "--heads", "origin", ref, timeout=timeout).splitlines()
        except GitError as error:
            raise self._unreachable(error) from error
        return next((sha.decode() for sha, name in map(bytes.split, lines) if name == os.fsencode(ref)), None)

    def tree(self, sha: str) -> Tree:
        self._fetch_missing([sha], "--depth=1")
        return Tree.of(self.git, sha, self._fetch_missing)

    def deepen(self, sha: str, depth: int) -> set[str]:
        """Fetches the commit's ancestors without their files, and returns the commits whose parents were left out."""
        self._fetch([sha], _FILTERS, f"--depth={depth}")
        shallow = self.git.folder / "shallow"
        return set(shallow.read_text().split()) if shallow.exists() else set()

    def commit(self, parent: str | None, files: Mapping[str, bytes], message: str) -> str:
        """Makes a commit that adds `files` to `parent`, and returns its hash.

        It uses fast-import, which needs only the folders on the way to those files, and to which no identity, signing
        key, hook or line-ending rule applies.
        """
        if parent:
            self.tree(parent).nodes(map(dirname, files))  # fetches those folders
        script = [f"commit {_DRAFT}\ncommitter {_AUTHOR} now\n".encode(), _data(message.encode())]
        script += [f"from {parent}\n".encode()] if parent else []
        for path, content in files.items():
            script += [b"M 100644 inline " + _quoted(path) + b"\n", _data(content)]
        self.git.run("fast-import", "--quiet", "--force", "--date-format=now", stdin=b"".join(script))
        return self.git.text("rev-parse", _DRAFT)

    def push(self, sha: str, branch: str) -> None:
        """Pushes the commit to the branch. It is never forced, so it fails if the branch has moved."""
        # A thin pack would need files that were not fetched.
        options = ("--quiet", "--no-thin", "--no-follow-tags", "--recurse-submodules=no")
        self._pusher.run("push", *options, "origin", f"{sha}:refs/heads/{branch}")

    def _fetch_missing(self, oids: Collection[str], *options: str) -> None:
        """Brings all the folders below a commit or a folder at once, since each fetch is a round trip."""
        if not self._present.issuperset(oids):
            listed = self.git.text("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
            self._present.update(listed.split())
        if missing := set(oids) - self._present:
            self._fetch(missing, _FILTERS[1:], *options)
            self._present |= missing

    def _fetch(self, oids: Collection[str], filters: Sequence[str], *options: str) -> None:
        """Fetches with the first of the filters that the server allows."""
        quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")
        try:
            self.git.run("fetch", *quiet, *options, filters[0], "--stdin", "origin", stdin="\n".join(oids).encode())
        except GitError as error:
            if len(filters) == 1 or not re.search(r"filter '.*' not supported", error.stderr):
                raise self._unreachable(error) from error
            self._fetch(oids, filters[1:], *options)

    def _unreachable(self, error: GitError) -> FetchError:
        with_token = "check that the token has `contents: read`, and run the job again"
        on_laptop = "check that `git fetch` works without a prompt, or name a run with --baseline"
        # Git reports a 401 as a failure to ask for a name.
        cause = "the server refused the login" if "terminal prompts disabled" in error.stderr else error.problem
        return FetchError(
            f"could not fetch the baseline ({cause})",
            place=self.address,
            fix=with_token if self._has_token else on_laptop,
        )


def _connected(remote: Remote, folder: Path, env: Mapping[str, str]) -> Git:
    return Git(folder, ("--git-dir=.",), environment(env, (*remote.connection(), *_SETTINGS)), remote.secrets)


def _data(content: bytes) -> bytes:
    """Frames content for fast-import."""
    return b"data %d\n%b\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    """Quotes a path for fast-import. Every byte is written in octal, so no name needs special care."""
    return b'"%b"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))


_DEPTHS = (16, 256, WHOLE_HISTORY)


class Repository(ExitStack):
    """The commits and files of a repository. Closing it, or leaving its `with` block, deletes what was fetched."""

    def __init__(self, checkout: Checkout | None, remote: Remote | None, env: Mapping[str, str]) -> None:
        super().__init__()
        self.checkout = checkout
        self._remote = remote
        self._env = env

    @cached_property
    def mirror(self) -> Mirror:
        if self._remote is None:
            raise FetchError("the baseline needs a git remote, and there is none", fix="add one with `git remote add`")
        folder = self.enter_context(TemporaryDirectory(prefix="ragate-", ignore_cleanup_errors=True))
        return Mirror(self._remote, Path(folder), self._env)

    def tree(self, sha: str) -> Tree:
        if self.checkout and not self.checkout.partial and self.checkout.resolve(sha):
            return Tree.of(self.checkout.git, sha)
        return self.mirror.tree(sha)

    def ancestry(self, sha: str) -> Iterator[list[str]]:
        """Yields the commit and then its ancestors, never a parent before its child, in ever larger batches.

        A batch is fetched only when it is asked for.
        """
        yield [sha]
        seen = {sha}
        for depth in _DEPTHS:
            commits, is_all = self._newest_commits(sha, depth)
            yield [commit for commit in commits if commit not in seen]
            if is_all:
                return
            seen.update(commits)

    def _newest_commits(self, sha: str, depth: int) -> tuple[list[str], bool]:
        """Returns about `depth` commits, from `sha` back, and whether they are its whole history."""
        if self.checkout and (self._remote is None or not self.checkout.shallow) and self.checkout.resolve(sha):
            commits = self.checkout.git.text("rev-list", "--date-order", f"--max-count={depth}", sha, "--").split()
            return commits, len(commits) < depth
        cut = self.mirror.deepen(sha, depth)
        lines = map(str.split, self.mirror.git.text("rev-list", "--date-order", "--timestamp", sha, "--").splitlines())
        dates = {commit: int(date) for date, commit in lines}
        # A commit no later than one whose parents were left out may lie beyond a nearer one that was not fetched.
        horizon = max((dates[commit] for commit in cut & dates.keys()), default=-1)
        return list(takewhile(lambda commit: dates[commit] > horizon, dates)), horizon < 0
