"""Compares addresses, paths, calls and settings letter for letter. With one part changed, each is another thing."""

import re
from functools import lru_cache

_LITERAL = re.compile(
    r"""(?<![\w./@:~-])(?:
      (?P<address>[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)
    | https?://(?P<host>[\w.-]+)(?::\d+)?/[\w./-]*\w
    | (?P<path>(?:~|\.{1,2})?(?:/[\w.-]*\w){2,})
    | (?P<owner>[a-z_]\w*)\.\w+(?=\()
    | (?P<setting>[a-z_][\w.-]{0,64})\ ?[=:]\ ?(?:true|false)\b
    )""",
    re.I | re.X,
)


def other_literal(text: str, source: str, given: str) -> tuple[str, str] | None:
    """Returns a literal of the text that the source and `given` lack, and one of its sort that the source has."""
    for sort, literal in _literals(text):
        rivals = [other for its_sort, other in _literals(source) if its_sort == sort]
        known = (_bare(other) for other in (*rivals, *(other for _, other in _literals(given))))
        if rivals and not any(_is_within(_bare(literal), other) for other in known):
            return literal, rivals[0]
    return None


@lru_cache(maxsize=256)
def _literals(text: str) -> list[tuple[str, str]]:
    """Returns each literal after its sort. Links are of a sort by their host, and calls by their object."""
    return [
        (f"{found.lastgroup} {found['host'] or found['owner'] or found['setting'] or ''}".casefold(), found[0])
        for found in _LITERAL.finditer(text)
    ]


def _bare(literal: str) -> str:
    return re.sub(r"^https?|[ =:]", "", literal.casefold())


def _is_within(one: str, other: str) -> bool:
    """Tells whether two literals are the same, or one is the folder of the other."""
    return f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/")
