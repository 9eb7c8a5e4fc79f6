"""Matching the names that people type for keys and columns."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_NOT_A_LETTER = re.compile(r"[\W_]+")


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
