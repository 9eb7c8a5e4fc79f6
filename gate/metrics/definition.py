"""What a metric is: its definition, the evidence that it may read, and the guards that settle edge cases."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from gate.answers.citations import Citations, find_citations
from gate.answers.preparation import prepare
from gate.answers.refusals import without_declines
from gate.errors import CaseError
from gate.metrics.asking import Request
from gate.metrics.requests import GroundingFinding, ReferenceFinding
from gate.records.cases import Answer, Case
from gate.records.findings import Finding, Judgement
from gate.records.rules import Direction, Metric, Stage
from gate.records.runs import Score

F = TypeVar("F", bound=Finding)

Guard = Callable[[Case, Answer], Score | None]

ZERO = Score(value=0.0)
NO_CONTEXTS = Score(skipped="the app returned no contexts; return `contexts` beside `answer`")
NO_CONTEXT_IDS = Score(skipped="the contexts have no ids; return each as {id, text}")
WITHHELD = Score(skipped="the answer is withheld, because of an access rule")
NO_SCORE = Score(skipped="the evaluator gave no score")

SHARE = (0.0, 1.0)


class Evidence:
    def __init__(self, case: Case, answer: Answer, findings: Mapping[str, Finding | CaseError]) -> None:
        """`findings` holds what came of each request that was made, by its slot."""
        self.case = case
        self.answer = prepare(answer, case=case)
        self.findings = findings

    def finding(self, kind: type[F], slot: str | None = None) -> F:
        """Returns the finding of this kind, or raises its request's error, which makes the score an error.

        A slot is needed only where the request's is not the finding's `kind`.
        """
        name: str = slot or kind.model_fields["kind"].default
        found = self.findings[name]
        if isinstance(found, CaseError):
            raise CaseError(str(found))
        if not isinstance(found, kind):
            raise CaseError(f"the stored {name} finding is of another kind; run with --no-cache")
        return found

    @cached_property
    def citations(self) -> Citations:
        return find_citations(self.answer)

    @cached_property
    def refused(self) -> bool:
        """Whether the answer declines, and asserts nothing else.

        What preparing it has left open, the judge decides if it was asked, and else the wording. A judge is not
        believed when it also found a claim that the contexts lack, or that the references do.
        """
        if not self.answer.is_open:
            return self.answer.is_refusal
        if "grounding" in self.findings:
            grounding = self.finding(GroundingFinding)
            return grounding.refusal and not _asserts(claim.text for claim in grounding.claims if not claim.holds)
        if "reference" in self.findings:
            reference = self.finding(ReferenceFinding)
            own = (claim for overlap in reference.overlaps for claim in overlap.answer_only)
            return reference.refusal and not _asserts(own)
        return self.answer.wording is not None


def _asserts(claims: Iterable[str]) -> bool:
    """Passes over claims that only decline, which some models list though they are told not to."""
    return any(map(without_declines, claims))


def retrieved_nothing(answer: Answer) -> bool:
    return not any(context.text.strip() for context in answer.contexts or ())


def needs_reference(case: Case, answer: Answer) -> Score | None:
    """Skips a case without a reference, unless it is unanswerable: there the right answer is a refusal."""
    return None if case.reference or case.unanswerable else Score(skipped="the case has no reference")


def needs_field(field: str, called: str = "") -> Guard:
    """Makes a guard that skips a case whose field is empty."""
    skipped = Score(skipped=f"the case has no {called or field}")
    return lambda case, answer: None if getattr(case, field) else skipped


needs_relevant_ids = needs_field("relevant_ids")
needs_evidence = needs_field("evidence")
needs_facts = needs_field("facts")
needs_expected_tools = needs_field("expected_tools")
needs_checks = needs_field("checks", "text checks")
needs_access_rules = needs_field("has_access_rules", "forbidden_ids or contexts_must")


def needs_real_question(case: Case, answer: Answer) -> Score | None:
    """Skips a question that repeats the document's words, since what is relevant to it tells only of the chunking."""
    return Score(skipped="the question was made by rule") if case.by_rule else None


def needs_answerable(case: Case, answer: Answer) -> Score | None:
    return Score(skipped="the case is unanswerable, so there is nothing to retrieve") if case.unanswerable else None


def needs_reply(case: Case, answer: Answer) -> Score | None:
    return None if answer.error is None else Score(error=f"the app failed: {answer.error}")


def needs_contexts(case: Case, answer: Answer) -> Score | None:
    return NO_CONTEXTS if answer.contexts is None else None


def needs_context_ids(case: Case, answer: Answer) -> Score | None:
    if any(context.id is not None for context in answer.contexts or ()):
        return None
    return ZERO if retrieved_nothing(answer) else NO_CONTEXT_IDS


def needs_text(case: Case, answer: Answer) -> Score | None:
    return None if answer.text.strip() else Score(skipped="the answer is empty, so it makes no claims")


def zero_if_empty(case: Case, answer: Answer) -> Score | None:
    return None if answer.text.strip() or answer.refused else ZERO


def zero_if_failed(case: Case, answer: Answer) -> Score | None:
    return None if answer.error is None else ZERO


def zero_if_nothing_retrieved(case: Case, answer: Answer) -> Score | None:
    return ZERO if retrieved_nothing(answer) else None


# The usual sequences of guards, named for what the metric looks at.
ANSWER = (needs_reply, zero_if_empty)
ANSWER_AND_REFERENCE = (needs_reference, *ANSWER)
ANSWER_AND_CONTEXTS = (needs_reply, needs_contexts, needs_text)
CONTEXTS = (needs_answerable, needs_reply, needs_contexts, zero_if_nothing_retrieved)
CONTEXT_IDS = (needs_relevant_ids, needs_answerable, needs_reply, needs_contexts, needs_context_ids)


Formula = Callable[[Evidence, Metric], float | Score]


@dataclass(frozen=True, kw_only=True)
class Labelling:
    """How `ragate calibrate` holds a metric against people's yes-or-no labels."""

    judgements: Callable[[Evidence], Iterable[Judgement]] = lambda evidence: ()
    """Picks the judgements that the score rests on. The weakest explains a disagreement."""
    cutoff: str | None = None
    """The keyless judge's cut-off that decides those judgements, which `--fit` may move."""
    needs_question: bool = False
    """A row without a question cannot be scored."""
    by_cosine: bool = False
    """A full score needs a cosine of 1. Nobody can label that, so only the order of the scores is telling."""


@dataclass(frozen=True, kw_only=True)
class MovedByWording:
    """Declares that a metric moves with length or phrasing when no fact has changed.

    Unless the spec names or limits it, it then counts only in cases whose substance changed too, or on a collapse.
    """

    collapse: float
    """The share of its mean that wording cannot take away. A move of that size counts in full."""
    keyless_only: bool = False
    """Only a judge that goes by rules is moved by wording here. An LLM's verdict is one of substance."""


@dataclass(frozen=True, kw_only=True)
class Definition:
    description: str
    """One sentence for users, which editors show for the metric's name in a spec."""
    formula: Formula
    guards: tuple[Guard, ...]
    """They are tried in order before any request is made, and the first that returns a score settles it."""
    requests: tuple[type[Request], ...] = ()
    """Those whose findings the formula reads."""
    on: Literal["when named", "by default", "with its field", "always", "when reported"] = "when named"
    """The second and third are for specs without `metrics`. All but the first apply only where there is data."""
    measures: Literal["latency", "tool_calls", "usage"] | None = None
    """The one field of the answer that it reads, if it is about the app's work and not about what the app said."""
    stage: Stage = "generation"
    direction: Direction = "higher"
    range: tuple[float, float] = SHARE
    """The lowest and the highest score there can be. A limit outside them is refused."""
    unit: str = ""
    """What the score counts, as a plural such as "seconds". A share has none."""
    binary: bool = False
    """Each score is 0 or 1."""
    percentile: int | None = None
    """Cases are summed up by this percentile instead of the mean."""
    may_block: bool = True
    """Getting worse than the baseline can fail the gate. Otherwise only a `min` or a `max` can."""
    wording: MovedByWording | None = None
    """It is `None` for a metric of substance."""
    rests_on: Callable[[Any], Sequence[Judgement]] | None = None
    """Picks, from the finding of its first request, the judgements that must all hold for a full score.

    The verdict counts a change of score only when their doubt clearly changed too. Without it, every change counts.
    """
    shows_right: bool = False
    """A full score shows that the answer is right, and so on its topic, whatever a metric of wording says."""
    needs_claims: bool = False
    """It skips a refusal or an empty answer. The verdict counts that as the worst score, so refusing never pays."""
    rewards_refusal: bool = False
    """On an unanswerable case only a refusal scores, so a fall there means that the app began to answer."""
    reads_citations: bool = False
    """It looks at the answer's citations, which every other metric leaves aside."""
    takes_k: bool = False
    diluted: bool = False
    """Further passages can lower it though the top ones are the same, so it is compared at equal depth."""
    labelling: Labelling | None = None
    """It is `None` for a metric that people's labels can say nothing about."""
    known_elsewhere_as: tuple[str, ...] = ()
    """Other tools' names for it. A spec that uses one is told this metric's name."""


def amount(unit: str, description: str, formula: Formula, *guards: Guard, **further: Any) -> Definition:
    """Defines a time, a count or a cost. Less is better, and only a limit on it can fail the gate."""
    return Definition(
        description=description,
        formula=formula,
        guards=(needs_reply, *guards),
        direction="lower",
        range=(0.0, math.inf),
        unit=unit,
        may_block=False,
        **further,
    )
