"""Writing files so that a reader, or a kill, never meets half of one."""

import glob
import os
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from gate.errors import RagateError

STATE_FOLDER = ".ragate"

_OPEN_FILES = Path("/proc/self/fd")
_ABANDONED_SECONDS = 60


def write_atomically(path: Path, content: str | bytes | Iterable[str] | Iterable[bytes]) -> None:
    """Replaces `path` in one step, creating its folder. A symbolic link is written through."""
    chunks = [content] if isinstance(content, str | bytes) else content
    real = Path(os.path.realpath(path))  # unlike resolve(), it does not raise on a loop of links
    draft = real.with_name(f".{real.name}.{secrets.token_hex(4)}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        _sweep_drafts(real)
        try:
            with _drafting(draft) as file:
                for chunk in chunks:
                    file.write(chunk.encode("utf-8", "replace") if isinstance(chunk, str) else chunk)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def _drafting(draft: Path) -> Iterator[BinaryIO]:
    """Opens the draft. Where the system can, it has no name until it is whole, so that a kill leaves nothing."""
    nameless = None
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):  # not every file system has such files
            nameless = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    with draft.open("wb") if nameless is None else os.fdopen(nameless, "wb") as file:
        yield file
        if nameless is not None:
            own = _OPEN_FILES / str(nameless)
            try:
                os.link(own, draft, src_dir_fd=nameless)  # only with a descriptor does Python follow the link in /proc
            except OSError:  # the file system has no hard links
                shutil.copyfile(own, draft)


def _sweep_drafts(path: Path) -> None:
    """Removes the drafts that killed writes of this file left. A recent one may belong to a write still going on."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


@contextmanager
def editing(path: Path) -> Iterator[None]:
    """Makes other ragate processes wait to edit `path` until the block ends. Read the file inside the block."""
    from filelock import FileLock

    real = Path(os.path.realpath(path))
    try:
        held = FileLock(state_folder(real.parent) / f"{real.name}.lock").acquire()
    except OSError as error:
        raise _unwritable(path, error) from error
    with held:
        yield


def discard(path: Path) -> None:
    """Removes a file if it is there, or empties it if its folder is read-only. A symbolic link is followed."""
    real = Path(os.path.realpath(path))
    with suppress(OSError):  # what cannot be changed at all is reported by the write that follows
        if real.is_file():
            try:
                real.unlink()
            except PermissionError:
                os.truncate(real, 0)


def check_writable(folder: Path) -> None:
    """Creates the folder and tries to write in it, so that a run is not paid for and then lost."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(folder, error) from error


def _unwritable(path: Path, error: OSError) -> RagateError:
    fix = "check the folder's permissions and free space, or choose another path"
    return RagateError(f"cannot be written ({error.strerror})", place=str(path), fix=fix)


def state_folder(folder: Path) -> Path:
    """Returns `.ragate/` beside a spec. It is made on first use, with a file that keeps it out of git."""
    state = folder / STATE_FOLDER
    if not (state / ".gitignore").exists():
        write_atomically(state / ".gitignore", "*\n")
    return state
