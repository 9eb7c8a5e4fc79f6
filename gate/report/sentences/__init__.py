"""The sentences for what the verdict found. `table.py` has one row for each code, and `statements.py` joins them."""

from gate.metrics.summary import FAILING
from gate.records.decisions import CaseChange, Decision, Fact, Reason
from gate.records.outcomes import Advice
from gate.report.sentences import clauses
from gate.report.sentences.clauses import is_leak
from gate.report.sentences.phrases import closed
from gate.report.sentences.statements import Statement, accepted, headline, statements
from gate.report.sentences.table import SENTENCES, row_of, what_happened, words
from gate.report.wording import listed

__all__ = [
    "Statement",
    "advice_text",
    "broken_rules",
    "explanation",
    "headline",
    "is_leak",
    "remedy",
    "sentence",
    "statements",
]


def sentence(fact: Fact | None) -> str:
    """Says what happened and, for a reason, what to do. It is empty where there is no fact."""
    if not isinstance(fact, Reason):
        return what_happened(fact) if fact else ""
    return accepted(what_happened(fact)) if fact.accepted else f"{what_happened(fact)} {remedy(fact)}".rstrip()


def remedy(fact: Fact | None) -> str:
    """Says what to do about a fact. It is empty if the table has nothing to add."""
    return words(row_of(fact).todo, fact) if fact else ""


def explanation(change: CaseChange) -> str:
    """Says why the case got worse, and that it is flaky if it is. A better case gets an empty text."""
    why = change.explanation
    return f"{sentence(why)} It is flaky." if why and change.flaky and not why.text else sentence(why)


def advice_text(advice: Advice) -> str:
    row = SENTENCES[advice.group]
    return f"{row.what} ({advice.cases} of {advice.scored} cases under {FAILING} on {advice.metric}). {row.todo}"


def broken_rules(decision: Decision) -> dict[str, str]:
    """Returns a sentence for each case that breaks a hard rule, by its id and with the gravest first."""
    said: dict[str, str] = {}
    for rule in (reason.inner for reason in decision.reasons):
        parts = [f"It {clauses.breach(one, is_private=rule['is_private'])}" for one in rule["breaches"] or ()]
        parts += [f"It must pass, but {clauses.miss(one)}" for one in rule["misses"] or ()]
        parts += [f"It calls {listed(names)}, which its forbidden_tools rule out" for names in rule["called"] or ()]
        said |= {case: closed(part) for case, part in zip(rule.cases, parts, strict=False) if case not in said}
    return said
