"""Notes on columns that look as if they set an expectation or told the app something, and that do neither."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from gate.answers.shapes import ANSWER_KEYS, CONTEXT_KEYS
from gate.datasets import role_of
from gate.metrics.required import FACT_RECALL
from gate.reading import fold
from gate.records.cases import Case, Dataset

_BARRED = "(?:forbid(?:den)?|denied|deny|blocked|banned|excluded?|restricted|disallowed|prohibited|unauthori[sz]ed)"
_MUST_NOT = "(?:must|should|do)(?:not|never)"
_NEEDED = "(?:required|expected|key|gold|reference|atomic|essential|mandatory|answer)"
_PASSAGES = "(?:(?:doc|document|source|chunk|context|passage|file|url|path)(?:id)?s?|ids?|list)"
_WORDS = "(?:answer)?(?:(?:key)?words?|(?:key)?phrases|terms|(?:sub)?strings?|contains)"
_LOOKALIKES = {
    "forbidden_ids": f"forbidden|{_BARRED}{_PASSAGES}|{_MUST_NOT}(?:retrieve|see){_PASSAGES}?",
    "forbidden_tools": f"{_BARRED}tool(?:call)?s?|{_MUST_NOT}call(?:tools?)?",
    "contexts_must": f"{_PASSAGES}(?:must|should)(?:have|match|be)?|(?:required|allowed)(?:metadata|tenants?)|acl",
    "must_pass": "(?:must|should|has|needs?|required|always)(?:to)?(?:pass|be(?:right|correct))|blocking|blocker",
    "facts": f"{_NEEDED}?(?:facts?|nuggets)|{_NEEDED}(?:points|claims|statements)|must(?:mention|state|say)",
    "contains": f"{_NEEDED}{_WORDS}",
    "not_contains": f"{_BARRED}{_WORDS}|{_MUST_NOT}(?:say|mention|state|include)",
    "unanswerable": "(?:must|should|expect(?:ed|s)?)(?:refus|abstain|abstent|declin).*",
}
"""For each field, the names that people give it and that ragate does not read, since they may mean something else."""
_SET_IN_THE_SPEC = {
    "(?:grading)?rubrics?": "A rubric is set for all cases, under `metrics` in the spec.",
    "max(?:answer|context)?words|(?:answer|context)words": "Cap `answer_words` or `context_words` under `limits`.",
}
_AN_EXPECTATION = re.compile(f"(?:expect|must|should|required|{_BARRED}).+|checks|guidelines")
_WHO_ASKS = re.compile(r"(?:tenant|org|organi[sz]ation|workspace)(?:id|name)?|user(?:id|roles?|groups?)?|roles?|groups")
_OF_A_REPLY = {*map(fold, (*ANSWER_KEYS, *CONTEXT_KEYS))}


def unused_rules(dataset: Dataset, metrics: Collection[str], *, has_evaluators: bool = False) -> Iterator[str]:
    """Yields a note for each key that is named like an expectation, and that nothing checks."""
    if FACT_RECALL not in metrics and not dataset.retrieval_only and any(case.facts for case in dataset.cases):
        yield f"The cases' `facts` are not checked. Add {FACT_RECALL} to `metrics`."
    unchecked = []
    for key in _unread_keys(dataset):
        name, is_suggested = fold(key), key == dataset.suggested.get("relevant_ids")
        field = next((f for f, like in _LOOKALIKES.items() if role_of(key) == f or re.fullmatch(like, name)), None)
        if field:
            how = "move it to the top level of the case" if role_of(key) == field else f'name its column "{field}"'
            yield f'"{key}" looks like `{field}`, but nothing checks it. To have it checked, {how}.'
        elif advice := next((text for like, text in _SET_IN_THE_SPEC.items() if re.fullmatch(like, name)), None):
            yield f'The column "{key}" is only metadata. {advice}'
        elif _AN_EXPECTATION.fullmatch(name) and not (has_evaluators or is_suggested):
            unchecked.append(f'"{key}"')
    if unchecked:
        yield f"Nothing checks {', '.join(unchecked)}. A Python evaluator under `metrics` can read such a column."


def _unread_keys(dataset: Dataset) -> Iterator[str]:
    """Yields the keys of the cases' metadata, inputs and outputs that no field was read from."""
    read = " ".join(dataset.columns.values())
    for place, prefix in (("metadata", ""), ("inputs", "inputs."), ("reference_outputs", "outputs.")):
        for key, holders in _filled(dataset.cases, place).items():
            field = role_of(key)
            is_read = re.search(rf"(?<![\w.]){re.escape(prefix + key)}(?!\w)", read) is not None
            is_read |= bool(field and all(getattr(case, field, None) for case in holders))
            # The reader has its own note on a column that has a field's name and another shape.
            if not is_read and not (field and not prefix and key in dataset.unused):
                yield key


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
