"""Turns a judge's findings into lists of remarks, so that a report shows every kind of finding in one way."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from gate.metrics.requests import (
    CustomFinding,
    FactsFinding,
    GroundingFinding,
    ReferenceFinding,
    RetrievalFinding,
    ReverseFinding,
)
from gate.records.findings import Claim, Finding, Judgement

Topic = Literal["verdicts", "claims", "citations", "statements", "useful", "facts", "missing", "extra", "questions"]


class Remark(NamedTuple):
    topic: Topic
    holds: bool | None
    text: str
    reason: str = ""
    quote: str = ""


def remarks(slot: str, finding: Finding) -> Iterator[Remark]:
    """Yields a finding's remarks. Of several references, it shows the best, because that one was scored."""
    match finding:
        case RetrievalFinding(relevant=relevant):
            yield _verdict("The passages are", "relevant", relevant)
            ranked = enumerate(finding.useful, 1)
            yield from (_verdict(f"Passage #{rank} is", "useful", one, "useful") for rank, one in ranked)
            yield from _claims("statements", max(finding.statements, key=_supported, default=()))
        case GroundingFinding(refusal=True):
            yield Remark("verdicts", None, "The answer is a refusal")
        case GroundingFinding(grounded=grounded, relevant=relevant):
            yield _verdict("The answer is", "grounded", grounded)
            yield _verdict("The answer is", "relevant", relevant)
            yield from _claims("claims", finding.claims)
            yield from _claims("citations", finding.citations)
        case ReferenceFinding(correct=correct):
            yield _verdict("The answer is", "correct", correct)
            if overlap := max(finding.overlaps, key=lambda one: len(one.both), default=None):
                yield from (Remark("missing", None, text) for text in overlap.reference_only if text)
                yield from (Remark("extra", None, text) for text in overlap.answer_only if text)
        case FactsFinding():
            yield from _claims("facts", finding.facts)
        case ReverseFinding():
            yield from (Remark("questions", None, text) for text in finding.questions if text)
        case CustomFinding():
            if finding.reason:
                yield Remark("verdicts", None, slot.removeprefix("custom:"), finding.reason)
        case _:
            yield from _by_field(finding)


def _by_field(finding: Finding) -> Iterator[Remark]:
    """Shows a kind of finding that has no wording of its own: each judgement under its field's name, or its claim."""
    for name, value in finding:
        for one in value if isinstance(value, tuple) else (value,):
            if isinstance(one, Judgement):
                text = one.text if isinstance(one, Claim) else name.replace("_", " ").capitalize()
                yield Remark("verdicts", one.holds, text, one.reason)


def _verdict(subject: str, quality: str, judgement: Judgement, topic: Topic = "verdicts") -> Remark:
    said = f"{subject} {quality}" if judgement.holds else f"{subject} not {quality}"
    return Remark(topic, judgement.holds, said, judgement.reason)


def _claims(topic: Topic, claims: Iterable[Claim]) -> Iterator[Remark]:
    return (Remark(topic, claim.holds, claim.text, claim.reason, claim.quote) for claim in claims)


def _supported(claims: tuple[Claim, ...]) -> float:
    return sum(claim.holds for claim in claims) / len(claims) if claims else -1
