"""Shorthand for the verdict's tests."""

from gate.records.decisions import Decision, Fact, Reason
from gate.report import sentence
from gate.verdict import Comparison, cases_to_rerun


def ones(count: int, *, wrong: int = 0) -> list[float]:
    """Scores of `count` cases, of which the first `wrong` are 0."""
    return [0.0] * wrong + [1.0] * (count - wrong)


def codes(decision: Decision) -> list[str]:
    """The reasons' codes. Each reason must also make a sentence."""
    assert all(map(sentence, decision.reasons))
    return [reason.code for reason in decision.reasons]


def said(decision: Decision, code: str) -> str:
    """The text of the one reason with this code."""
    (text,) = [sentence(reason) for reason in decision.reasons if reason.code == code]
    return text


def loosened(decision: Decision) -> tuple[str, ...]:
    return tuple(map(sentence, decision.loosened))


def reason(decision: Decision, code: str) -> Reason:
    """The one reason with this code."""
    (found,) = [one for one in decision.reasons if one.code == code]
    assert sentence(found)
    return found


def rerun(run, compared, baseline=None) -> set[str]:
    return cases_to_rerun(Comparison(run, compared, baseline))


def told(fact: Fact) -> tuple:
    """A fact's code, then its details that are set, with a nested fault told likewise."""
    details = {**fact.data, "fault": fact.fault and told(fact.fault)}
    return fact.code, *(value for value in details.values() if value not in (None, [], ""))
