"""Scalars that keep the text they were typed as, and the matching of names that people type."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Self

from gate.errors import RagateError

MAX_DEPTH = 50
MAX_ROWS = 100_000

_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,17})")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "false": False}
_NOT_A_LETTER = re.compile(r"[\W_]+")


class Plain(str):
    """An unquoted scalar: `1.10` is that text as a reference, and a number as a limit."""

    __slots__ = ()

    @property
    def value(self) -> str | int | float | bool:
        """Reads the text as JSON would. `No`, `007`, `12:30` and dates stay text."""
        if _INTEGER.fullmatch(self):
            return int(self)
        if _DECIMAL.fullmatch(self) and math.isfinite(number := float(self)):
            return number
        return _BOOLEANS.get(self.lower(), str(self))


class Doubtful(str):
    """A value that may not be what its author meant. That is an error only if a case depends on it."""

    problem: str
    fix: str

    @classmethod
    def of(cls, text: str, problem: str, fix: str) -> Self:
        value = cls(text)
        value.problem, value.fix = problem, fix
        return value


def check_rows(count: int, place: str) -> None:
    if count > MAX_ROWS:
        raise RagateError(f"has more than the limit of {MAX_ROWS:,} rows", place=place, fix="split it")


def well_formed(text: str) -> str:
    """Joins the halves of each surrogate pair, and replaces a lone half with U+FFFD.

    JSON escapes, split streams and file names can all hold such halves, and no file, database or request can.
    """
    return str(text) if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def clean(text: str) -> str:
    """Makes a file's text well formed and replaces each NUL, so that JSON, SQLite and XML can hold it."""
    return well_formed(text).replace("\x00", "\ufffd")


def typed(value: Any, depth: int = 0) -> Any:
    """Converts parsed data to ordinary JSON data. Raises ValueError when it is nested too deeply."""
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, Plain):
        value = value.value
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {clean(key): typed(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item, depth + 1) for item in value]
    return value


@lru_cache(maxsize=4096)  # each row of a file repeats the same names
def fold(name: str) -> str:
    """Reduces a name to its letters, so that `Expected Answer` and `expectedAnswer` compare equal."""
    spelled = unicodedata.normalize("NFKC", name).casefold().replace("#", "number")  # "Question #" is no question
    return _NOT_A_LETTER.sub("", spelled) or name.strip()


def nearest(name: str, known: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    """Finds the known name that `name` is most likely a misspelling of."""
    by_fold = {fold(each): each for each in known}
    matches = difflib.get_close_matches(fold(name[:100]), by_fold, n=1, cutoff=cutoff)
    return by_fold[matches[0]] if matches else None
