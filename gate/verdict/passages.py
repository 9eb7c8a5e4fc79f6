"""Recognises a passage in two runs: the same text under another id, or the same passage with another text."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from gate.records.cases import Context
from gate.records.decisions import Fact
from gate.records.runs import Run

_FEWEST_STEADY_IDS = 5
_ALIKE_UNDER_ONE_ID = 0.5
_ALIKE_WITHOUT_IDS = 0.75
_WORDS_AROUND = 6
_FEWEST_WORDS_OF_A_PART = 5


def plain(text: str) -> str:
    """Drops the differences of spacing and letter case, which make no other passage of a text."""
    return " ".join(text.split()).casefold()


@dataclass(frozen=True)
class Passages:
    """All the passages that one run retrieved, over all its cases."""

    run: Run

    @cached_property
    def ids_of(self) -> dict[str, set[str | None]]:
        """Gives the ids under which each text came."""
        entries = self.run.cases
        found = {c for entry in entries for trial in entry.trials for c in _ids_and_texts(trial.answer.contexts)}
        ids: dict[str, set[str | None]] = defaultdict(set)
        for passage_id, text in found:
            if text.strip():
                ids[plain(text)].add(passage_id)
        return dict(ids)

    @cached_property
    def texts_of(self) -> dict[str, set[str]]:
        """Gives the texts that came under each id. An id that names a whole document has several."""
        texts: dict[str, set[str]] = defaultdict(set)
        for text, ids in self.ids_of.items():
            for passage_id in filter(None, ids):
                texts[passage_id].add(text)
        return dict(texts)

    def id_in(self, other: "Passages", context: Context, wanted: tuple[str, ...]) -> str | None:
        """Returns the id that one of this run's contexts has in the other run, or its own if it has no other.

        A chunk stands for a `wanted` passage that this run has cut in other places, if the two are mostly one text.
        """
        text = plain(context.text)
        own, theirs = self.ids_of.get(text, set()), other.ids_of.get(text, set())
        if own & theirs:
            return context.id
        if theirs:
            return min(filter(None, theirs), key=lambda name: (name not in wanted, name), default=context.id)
        if context.id in wanted:
            return context.id
        gone = ((name, old) for name in wanted for old in other.texts_of.get(name, ()) if old not in self.ids_of)
        return next((name for name, old in gone if _is_recut(old, text)), context.id)


@dataclass(frozen=True)
class Revisions:
    """Tells a passage whose own text was edited from another passage, and from the same text cut in other places."""

    old: Passages
    new: Passages

    @cached_property
    def _ids_name_passages(self) -> bool:
        """Whether each id stands for one passage, and most have kept their text. Other text is then an edit."""
        old, new = self.old.texts_of, self.new.texts_of
        shared = old.keys() & new.keys()
        steady = sum(old[name] == new[name] for name in shared)
        is_one_each = all(len(texts) == 1 for texts in (*old.values(), *new.values()))
        return is_one_each and steady >= _FEWEST_STEADY_IDS and 2 * steady > len(shared)

    def edit(self, before: Context, after: Context) -> Fact | None:
        """Returns the change, if `after` is an edited `before`. Neither text may turn up in the other run."""
        old, new = plain(before.text), plain(after.text)
        if before.id != after.id or not new or old in self.new.ids_of or new in self.old.ids_of:
            return None
        is_named = before.id is not None and self._ids_name_passages
        if not (self.old.run.store_text and self.new.run.store_text):
            return Fact.of("passage_edited") if is_named else None
        was, now = before.text.split(), after.text.split()
        matcher = SequenceMatcher(None, was, now, autojunk=False)
        least = _ALIKE_WITHOUT_IDS if before.id is None else _ALIKE_UNDER_ONE_ID
        edits = [step[1:] for step in matcher.get_opcodes() if step[0] != "equal"]
        if not is_named:
            edits = [span for span in edits if matcher.ratio() >= least and not _is_cut(was, now, *span)]
        if not edits:
            return None
        (old_start, _, new_start, _), (_, old_end, _, new_end) = edits[0], edits[-1]
        old, new = _excerpt(was, old_start, old_end), _excerpt(now, new_start, new_end)
        return Fact.of("passage_edited", id=before.id, before=old, after=new)


def _ids_and_texts(contexts: tuple[Context, ...] | None) -> list[tuple[str | None, str]]:
    return [(context.id, context.text) for context in contexts or ()]


def _is_recut(old: str, new: str) -> bool:
    """Tells whether one text holds the other, or one ends as the other begins, over half of the shorter or more."""
    shorter, longer = sorted((old, new), key=len)
    if old in new or len(shorter.split()) < _FEWEST_WORDS_OF_A_PART:
        return old in new
    head, tail = shorter[: len(shorter) // 2], shorter[len(shorter) // 2 :]
    runs_on = head in longer and shorter.startswith(longer[longer.rindex(head) :])
    leads_in = tail in longer and shorter.endswith(longer[: longer.index(tail) + len(tail)])
    return shorter in longer or runs_on or leads_in


def _is_cut(was: list[str], now: list[str], old_start: int, old_end: int, new_start: int, new_end: int) -> bool:
    """Tells whether a difference only moves the place where the chunk starts or ends, perhaps within a word."""
    shorter, longer = sorted((" ".join(was[old_start:old_end]), " ".join(now[new_start:new_end])), key=len)
    if old_start == new_start == 0 and longer.endswith(shorter):
        return True
    return (old_end, new_end) == (len(was), len(now)) and longer.startswith(shorter)


def _excerpt(words: list[str], start: int, end: int) -> str:
    first, last = max(start - _WORDS_AROUND, 0), end + _WORDS_AROUND
    return f"{'…' if first else ''}{' '.join(words[first:last])}{'…' if last < len(words) else ''}"
