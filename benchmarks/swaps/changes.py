"""Turns answers that people labelled into pull requests, each known to be harmless or to make answers worse."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.swaps.rewordings import REWORDINGS, Fields, sentences

_FEWEST_CASES, _FEWEST_BROKEN = 30, 10
_BROKEN_PART = 5  # one answer in five goes wrong
_OTHER_SOURCES = {"MTRAG": "groundedness-mtrag.jsonl", "EVOUNA": "correctness-evouna.jsonl"}
_MOST_QUESTIONS = 100


class Labelled(NamedTuple):
    text: str
    good: bool


@dataclass(frozen=True)
class Question:
    fields: Fields
    """The case as a row of a dataset, without its answer."""
    answers: Mapping[str, Labelled]
    """By the model that gave them."""

    def having(self, *, good: bool) -> list[str]:
        return [answer.text for answer in self.answers.values() if answer.good == good]


class Edit(NamedTuple):
    """One case of a pull request, with main's answer and the new one."""

    fields: Fields
    before: str
    after: str


@dataclass(frozen=True)
class Change:
    group: str
    """The row of the summary that counts it."""
    label: str
    harmless: bool
    edits: Sequence[Edit]


def model_swaps(data: Path) -> Iterator[Change]:
    """Yields the swaps between each ordered pair of models, and for each model a fifth of its answers gone wrong."""
    for path in sorted((data / "swaps").glob("*.jsonl")):
        questions = [
            Question(_fields(row), {model: Labelled(a["answer"], a["good"]) for model, a in row["answers"].items()})
            for row in _rows(path)
        ]
        models = sorted({model for one in questions for model in one.answers})
        for old, new in permutations(models, 2):
            yield from _swaps(path.stem, questions, old, new)
        for model in models:
            own = [(one, one.answers[model]) for one in questions if model in one.answers]
            if edits := _with_a_fifth_wrong(own):
                yield Change(f"{path.stem}, one model", f"{model}, a fifth wrong", False, edits)


def _swaps(source: str, questions: Sequence[Question], old: str, new: str) -> Iterator[Change]:
    """Yields a harmless swap, on the questions where people gave both answers the same label, and a harmful one.

    That adds questions on which only the new model is wrong, until they are a fifth.
    """
    both = [(one.fields, one.answers[old], one.answers[new]) for one in questions if {old, new} <= one.answers.keys()]
    same = [Edit(case, was.text, now.text) for case, was, now in both if was.good == now.good]
    if len(same) >= _FEWEST_CASES:
        yield Change(f"{source}, another model", f"{old} to {new}", True, same)
    broken = [Edit(case, was.text, now.text) for case, was, now in both if was.good > now.good]
    count = min(len(broken), len(same) // (_BROKEN_PART - 1))
    if count >= _FEWEST_BROKEN:
        edits = same[: (_BROKEN_PART - 1) * count] + broken[:count]
        yield Change(f"{source}, another model", f"{old} to {new}, a fifth wrong", False, edits)


def other_changes(data: Path) -> Iterator[Change]:
    """Yields changes to the answers of other sources, on questions that the model swaps do not have."""
    taken = {row["question"] for path in (data / "swaps").glob("*.jsonl") for row in _rows(path)}
    for source, name in _OTHER_SOURCES.items():
        questions = _by_question([row for row in _rows(data / "labelled" / name) if row["question"] not in taken])
        yield from _between_real_answers(f"Other models' answers, {source}", questions)
        # Questions that also have a bad answer come first, so that a fifth of the answers can go wrong.
        right = sorted((one for one in questions if one.having(good=True)), key=lambda one: not one.having(good=False))
        yield from _reworded(f"Rewordings, {source}", right[:_MOST_QUESTIONS])


def _between_real_answers(group: str, questions: Sequence[Question]) -> Iterator[Change]:
    """Goes from the shorter to the longer of two answers with the same label, and back."""
    alike = ((one.fields, sorted(one.having(good=good), key=len)) for one in questions for good in (True, False))
    edits = [Edit(case, texts[0], texts[-1]) for case, texts in alike if len(texts) > 1]
    yield from _both_ways(group, "longer", edits)


def _reworded(group: str, questions: Sequence[Question]) -> Iterator[Change]:
    """Rewords every good answer. A harmful change does so too, so that its faults must be found among the noise."""
    own = [(one, Labelled(one.having(good=True)[0], True)) for one in questions]
    kept = [Edit(one.fields, answer.text, answer.text) for one, answer in own]
    has_references = all("reference" in edit.fields for edit in kept)
    faults = {"off the topic": _with_a_fifth_mixed_up(kept, lambda _, other: other)}
    if has_references:
        faults["wrong"] = _with_a_fifth_wrong(own[: _BROKEN_PART * sum(bool(q.having(good=False)) for q in questions)])
    else:
        faults["with an invention"] = _with_a_fifth_mixed_up(kept, lambda text, other: f"{text} {sentences(other)[0]}")
    for label, reword in REWORDINGS.items():
        harmless = [edit._replace(after=reword(edit.after, edit.fields)) for edit in kept]
        yield from _both_ways(group, label, harmless)
        for fault, edits in faults.items():
            mixed = [new if edit.after == edit.before else edit for edit, new in zip(edits, harmless, strict=False)]
            yield Change(group, f"{label}, a fifth {fault}", False, mixed)
    if has_references:
        yield from _without_references(f"{group}, without references", kept, faults["off the topic"])


def _with_a_fifth_mixed_up(edits: Sequence[Edit], mix: Callable[[str, str], str]) -> list[Edit]:
    """Mixes every fifth answer with the answer to a question that lies far from it in the list."""
    return [
        edit if n % _BROKEN_PART else edit._replace(after=mix(edit.after, edits[n - len(edits) // 2].after))
        for n, edit in enumerate(edits)
    ]


def _without_references(group: str, kept: Sequence[Edit], astray: Sequence[Edit]) -> Iterator[Change]:
    """Leaves the gate nothing but the question, by which to tell a brief answer from one that is off the topic."""

    def bare(edit: Edit) -> Edit:
        return edit._replace(fields={key: value for key, value in edit.fields.items() if key != "reference"})

    for label, reword in REWORDINGS.items():
        yield from _both_ways(group, label, [bare(e._replace(after=reword(e.after, e.fields))) for e in kept])
    yield Change(group, "a fifth off the topic", False, [*map(bare, astray)])


def _both_ways(group: str, label: str, edits: Sequence[Edit]) -> Iterator[Change]:
    yield Change(group, label, True, edits)
    yield Change(group, f"{label}, undone", True, [Edit(case, after, before) for case, before, after in edits])


def _with_a_fifth_wrong(answers: Sequence[tuple[Question, Labelled]]) -> list[Edit]:
    """Replaces the first good answers by other models' bad ones. It gives no edits if there are too few of those."""
    bad = [(n, texts[0]) for n, (one, own) in enumerate(answers) if own.good and (texts := one.having(good=False))]
    if len(bad) < (count := len(answers) // _BROKEN_PART):
        return []
    swapped = dict(bad[:count])
    return [Edit(one.fields, own.text, swapped.get(n, own.text)) for n, (one, own) in enumerate(answers)]


def _by_question(rows: Sequence[Mapping[str, Any]]) -> list[Question]:
    alike = defaultdict(list)
    for row in rows:
        alike[row["meta"]["group"], row["question"], *row.get("contexts", ())].append(row)
    return [
        Question(_fields(own[0]), {row["id"]: Labelled(row["answer"], all(row["labels"].values())) for row in own})
        for own in alike.values()
    ]


def _fields(row: Mapping[str, Any]) -> Fields:
    return {key: row[key] for key in ("id", "question", "reference", "contexts") if key in row}


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
