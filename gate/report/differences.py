"""Sets two answers side by side for a terminal: the words that differ, and the passages gained and lost."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import compress
from typing import Literal, NamedTuple

from rich.text import Text

from gate.records.cases import Context
from gate.records.privacy import hide

_ALIKE = 0.5
_MOST_WORDS = 2000  # matching is quadratic at worst
_WORDS_AROUND = 3


class Stretch(NamedTuple):
    """Some words of the old text, and those that stand in their place in the new. Either may be none."""

    old: list[str]
    new: list[str]


def word_changes(old: str, new: str) -> list[Stretch] | None:
    """Cuts both texts into stretches that are the same or differ. It is `None` where marking words would not help."""
    was, now = old.split(), new.split()
    matcher = SequenceMatcher(None, was, now, autojunk=max(len(was), len(now)) > _MOST_WORDS)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    if not shared or shared < _ALIKE * min(len(was), len(now)):
        return None
    return [Stretch(was[a:b], now[c:d]) for _, a, b, c, d in matcher.get_opcodes()]


def with_changes_marked(text: Text, stretches: Sequence[Stretch], side: int, style: str) -> Text:
    """Gives the style to those of the text's words that the other side lacks."""
    differs = (one.old != one.new for one in stretches for _ in one[side])
    for word in compress(re.finditer(r"\S+", text.plain), differs):
        text.stylize(style, *word.span())
    return text


def word_diff(stretches: Sequence[Stretch]) -> Text:
    """Writes the changes as `git diff --word-diff` does, which needs no colour, with a few words around each."""
    if all(old == new for old, new in stretches):
        return Text("only in spacing", "dim")
    pieces = []
    for position, (old, new) in enumerate(stretches):
        if old != new:
            pieces += [Text(f"[-{' '.join(old)}-]", "red")] * bool(old)
            pieces += [Text(f"{{+{' '.join(new)}+}}", "green")] * bool(new)
            continue
        head = old[:_WORDS_AROUND] if position else []
        tail = old[-_WORDS_AROUND:] if position < len(stretches) - 1 else []
        pieces.append(Text(" ".join(old if len(old) <= len(head) + len(tail) + 1 else [*head, "…", *tail]), "dim"))
    return Text(" ").join(pieces)


@dataclass(frozen=True)
class PassageChange:
    """A passage that either side retrieved. Ranks count from 1."""

    old: Context | None = None
    new: Context | None = None
    old_rank: int | None = None
    rank: int | None = None
    edited: bool = False
    """Both sides have its id, with other texts."""

    @property
    def fate(self) -> Literal["lost", "gained", "edited", "kept"]:
        return "lost" if self.new is None else "gained" if self.old is None else "edited" if self.edited else "kept"


def passage_changes(old: Sequence[Context], new: Sequence[Context], *, readable: bool) -> list[PassageChange]:
    """Lists the lost passages, and then the new side's in its order. The same text under another id is kept.

    Unless both sides are `readable`, they are matched by their hashes.
    """

    def text(context: Context) -> str:
        return " ".join(context.text.split()) if readable else hide(context).text

    def name(context: Context) -> str | None:
        return (context if readable else hide(context)).id

    keys: tuple[Callable[[Context], Hashable], ...] = (lambda context: (name(context), text(context)), text, name)
    waiting, ranks = dict(enumerate(old, 1)), {}
    for key in keys:
        for rank, context in enumerate(new, 1):
            own = None if rank in ranks else key(context)
            if own and (found := next((was for was, other in waiting.items() if key(other) == own), None)):
                ranks[rank] = found, waiting.pop(found)
    passages = [PassageChange(old=context, old_rank=rank) for rank, context in waiting.items()]
    for rank, context in enumerate(new, 1):
        old_rank, before = ranks.get(rank, (None, None))
        passages.append(
            PassageChange(before, context, old_rank, rank, before is not None and text(before) != text(context))
        )
    return passages
