"""Notes on columns that look as if they set an expectation or told the app something, and that do neither."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from gate.answers.shapes import ANSWER_KEYS, CONTEXT_KEYS
from gate.datasets import role_of
from gate.metrics.required import FACT_RECALL
from gate.reading import fold
from gate.records.cases import Case, Dataset

_SET_IN_THE_SPEC = {
    "(?:grading)?rubrics?": "A rubric is set for all cases, under `metrics` in the spec.",
    "max(?:answer|context)?words|(?:answer|context)words": "Cap `answer_words` or `context_words` under `limits`.",
}
_AN_EXPECTATION = re.compile("(?:expect|must|should|required|forbid|banned|disallowed|prohibited).+|checks|guidelines")
_WHO_ASKS = re.compile(r"(?:tenant|org|organi[sz]ation|workspace)(?:id|name)?|user(?:id|roles?|groups?)?|roles?|groups")
_OF_A_REPLY = {*map(fold, (*ANSWER_KEYS, *CONTEXT_KEYS))}


def unused_rules(dataset: Dataset, metrics: Collection[str], *, has_evaluators: bool = False) -> Iterator[str]:
    """Yields a note for each column that is named like an expectation, unless the reader suggests a role for it."""
    if FACT_RECALL not in metrics and not dataset.retrieval_only and any(case.facts for case in dataset.cases):
        yield f"The cases' `facts` are not checked. Add {FACT_RECALL} to `metrics`."
    unchecked, named = [], {name for role, name in dataset.suggested.items() if role != "reference"}
    for column in (name for name in dataset.unused if name not in named and not role_of(name)):
        name = fold(column.removeprefix("outputs."))
        if advice := next((text for like, text in _SET_IN_THE_SPEC.items() if re.fullmatch(like, name)), None):
            yield f'The column "{column}" is only metadata. {advice}'
        elif _AN_EXPECTATION.fullmatch(name) and not has_evaluators:
            unchecked.append(f'"{column}"')
    if unchecked:
        yield f"Nothing checks {', '.join(unchecked)}. A Python evaluator under `metrics` can read such a column."


def unsent_columns(cases: Sequence[Case], parameters: Collection[str] | None) -> Iterator[str]:
    """Yields a note for each column that the app seems to want, and does not get.

    `parameters` is `None` for an app that does not say what it takes. A column then counts if it names who is asking,
    in a case that has access rules and no inputs.
    """
    wanted = {fold(name): name for name in parameters or () if fold(name) not in _OF_A_REPLY}
    for key, holders in _filled(cases, "metadata").items():
        name = wanted.get(fold(key), key)
        unsent = [case for case in holders if name not in case.inputs]
        if parameters is None:
            is_wanted = _WHO_ASKS.fullmatch(fold(key)) and any(c.has_access_rules and not c.inputs for c in unsent)
        else:
            is_wanted = fold(key) in wanted and bool(unsent)
        if is_wanted and not role_of(key):
            why = "does not reach the app" if parameters is None else f"does not reach the app's parameter `{name}`"
            yield f'The column "{key}" is only metadata, and {why}. Put it under `inputs`, or name it "inputs.{name}".'


def _filled(cases: Sequence[Case], place: str) -> Mapping[str, list[Case]]:
    """Gives, for each key of one of a case's mappings, the cases that have a value under it."""
    holders: dict[str, list[Case]] = {}
    for case in cases:
        for key, value in getattr(case, place).items():
            if value not in (None, "", [], {}) and value is not False:
                holders.setdefault(key, []).append(case)
    return holders
