"""Compares commands, options, paths, addresses and calls letter for letter. With one part changed, each is another."""

import re
from collections.abc import Iterator
from functools import lru_cache

_LITERAL = re.compile(
    r"""(?<![\w./@:~-])(?:
      (?P<address>[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)
    | https?://(?P<link>[\w.-]+(?::\d+)?(?:/[\w./-]*\w)?)
    | (?P<path>(?:~|\.{1,2})?(?:/[\w.-]*\w){2,})
    | [a-z_]\w*(?P<call>\.\w+)(?=\()
    | (?P<setting>[a-z_][\w.-]{0,64}\ ?[=:]\ ?(?:true|false|none|null))\b
    | (?P<option>--[a-z][\w-]*)
    )""",
    re.I | re.X,
)
_CODE = re.compile(r"^[ \t]*```[ \t]*(?:|bash|sh|shell|zsh|console)[ \t]*\n(.*?)```|```.*?```|`([^`\n]+)`", re.M | re.S)
_TOLD_TO_RUN = re.compile(r"\b[Rr]un:? ((?:[a-z][\w./-]* ){2,3}--?[a-z].*)")  # an option shows it, with no Markdown
_COMMAND = re.compile(r"\s*(?:[$>] )?(?:sudo )?([a-z][\w./-]*(?: [a-z][\w./-]*){1,2})(?: [^=].*)?")
_CHOICE = re.compile(r"(?<!\S)(--[a-z][\w-]*)[ =]([a-z][\w-]*)")


def other_code(text: str, source: str, question: str, *, is_required: bool = False) -> tuple[str, str] | None:
    """Returns a piece of the text's code that the source lacks, and what the source has in its place.

    Unless the code `is_required`, the source must have such a rival: it may describe a command without quoting it.
    """
    known = _bare(f"{source} {question}")
    for sort, piece in _pieces(text):
        if not re.search(rf"(?<![\w-]){_pattern(piece)}(?![\w-]|\.\w)" if sort != "call" else _pattern(piece), known):
            rivals = [other for its_sort, other in _pieces(source) if its_sort == sort]
            if rivals or (is_required and sort != "command"):
                return piece, rivals[0] if rivals else ""
    return None


def has_command(source: str, line: str) -> bool:
    """Tells whether a line is a command that the source gives too. `other_code` compares their options."""
    command = _COMMAND.fullmatch(line)
    return command is not None and ("command", command[1]) in _pieces(source)


@lru_cache(maxsize=256)
def _pieces(text: str) -> list[tuple[str, str]]:
    """Returns each piece of code after its sort. A command is its first words, and what follows may be the user's."""
    pieces = [(str(found.lastgroup), found[str(found.lastgroup)]) for found in _LITERAL.finditer(text)]
    for line in _lines_of_code(text):
        if command := _COMMAND.fullmatch(line):
            pieces += [
                ("command", command[1]),
                *((option, f"{option} {value}") for option, value in _CHOICE.findall(line)),
            ]
    return pieces


def _lines_of_code(text: str) -> Iterator[str]:
    for block, inline in _CODE.findall(text):
        yield from re.split(r"\n|&&|[;|]", block or inline)
    yield from _TOLD_TO_RUN.findall(text)


def _bare(text: str) -> str:
    return re.sub(r"\s*[=:]\s*|\s+", " ", text.casefold())


def _pattern(piece: str) -> str:
    """Lets a placeholder of the source, such as <name>, stand for any word after the first."""
    first, *rest = map(re.escape, _bare(piece).split())
    return " ".join([first, *(rf"(?:{word}|[<{{\[$]\S+)" for word in rest)])
