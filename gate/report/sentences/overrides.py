"""The sentences about overrides."""

from gate.records.facts.overrides import OverrideAdded, OverridesLapsed
from gate.records.runs import Override
from gate.report.sentences.phrases import closed, listed, quoted, threshold, words
from gate.report.wording import score

_WHOSE = {
    "change": "this change's answer to",
    "main": "main's answer to",
    "both": "the unchanged answer to",
}


@words.register
def _override_added(fact: OverrideAdded) -> str:
    was = "" if fact.judged in (None, fact.value) else f", where the judge gave {fact.judged:.2f}"
    answer = f"{_WHOSE[fact.side]} {fact.case}" if fact.side else f"an answer to {fact.case} that neither side gives"
    told = f"An override sets {fact.metric} to {threshold(fact.value)} for {answer}{was}"
    return closed(f"{told}: {quoted(fact.why)}" if fact.why else f"{told}. The file of overrides says why")


@words.register
def _overrides_lapsed(fact: OverridesLapsed) -> str:
    return f"An override has lapsed for {listed(fact.cases)}, because the answer or what it is judged by has changed."


def applied_override(one: Override, whose: str, judged: float | None, *, with_reason: bool) -> str:
    """Says what an override does to the case beside which it is shown."""
    told = f"{one.metric} is {score(one.value)} for {whose}, where the judge gave {score(judged)}"
    return f"{told}: {one.why}" if with_reason else f"{told}."
