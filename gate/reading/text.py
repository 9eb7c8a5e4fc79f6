"""Reading a file, and turning its bytes into text."""

import re
import stat
from pathlib import Path
from typing import NamedTuple

import chardet

from gate.errors import NoSuchFileError, RagateError
from gate.reading.values import nearest

MAX_FILE_BYTES = 200_000_000

_IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
"""With the old Mac and DOS code pages too, short Windows-1252 files are often taken for those."""
_FENCE = re.compile(r"\s*```\w* *\n")


class Decoded(NamedTuple):
    text: str
    notes: tuple[str, ...]
    """What was assumed in order to read the file. The caller must show these to the user."""


def read_text(path: Path, place: str, *, limit: int = MAX_FILE_BYTES) -> Decoded:
    """Reads and decodes a file. `place` is its name in messages."""
    return decode(read_bytes(path, place, limit=limit), place)


def read_bytes(path: Path, place: str, *, limit: int = MAX_FILE_BYTES) -> bytes:
    """Reads a regular file of at most `limit` bytes. A pipe is refused, because reading one may never end."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
            raise RagateError(f"is {kind}", place=place, fix="name a file")
        check_size(status.st_size, place, limit=limit)
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise _no_such_file(path, place) from None
    except OSError as error:
        raise RagateError(f"cannot be read ({error.strerror})", place=place, fix="check its permissions") from error
    if data.startswith(b"version https://git-lfs."):
        fix = "run `git lfs pull`, or give the checkout step `lfs: true`"
        raise RagateError("is a Git LFS pointer, not the file itself", place=place, fix=fix)
    return data


def check_size(size: int, place: str, *, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise RagateError(f"is larger than the limit of {limit // 10**6} MB", place=place, fix="split it")


def decode(data: bytes, place: str) -> Decoded:
    """Decodes a file, and ends every line in `\\n`. One in a legacy code page gets a note that names the page."""
    text, encoding = decode_verbatim(data, place)
    note = f"{place} is not Unicode, so it was read as {encoding}. If letters look wrong, save it as UTF-8."
    return Decoded(_tidied(text), () if encoding.lower().startswith("utf") else (note,))


def decode_verbatim(data: bytes, place: str) -> tuple[str, str]:
    """Returns the text with nothing tidied, and the encoding in which to write it back."""
    encoding = chardet.detect(data, encoding_era=_IN_USE, max_bytes=len(data) or 1)["encoding"]
    try:
        return data.decode(encoding or ""), "utf-8" if encoding == "ascii" else str(encoding)
    except (LookupError, UnicodeDecodeError):
        raise RagateError("is not text in a known encoding", place=place, fix="save it as UTF-8") from None


def _tidied(text: str) -> str:
    """Removes what saving, joining or pasting a file adds to its text, and keeps the line numbers."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with `cat` have a byte-order mark at each seam, and DOS ends a file with Ctrl-Z.
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
    # A file pasted from a chat may still be inside its Markdown fence.
    opening = _FENCE.match(text)
    if opening is None or not text.rstrip().endswith("\n```"):
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")


def _no_such_file(path: Path, place: str) -> NoSuchFileError:
    try:
        similar = nearest(path.name, (each.name for each in path.parent.iterdir()), cutoff=0.75)
    except (OSError, ValueError):
        similar = None
    fix = f"did you mean {similar}?" if similar else "check the path (paths in a spec are relative to the spec)"
    error = NoSuchFileError("no such file", place=place, fix=fix)
    error.similar = similar
    return error
