"""The metrics that read or count the answer itself, and the two kinds of metric that users define."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from gate.answers.preparation import claimed_text
from gate.answers.text import WORD_OR_CHARACTER, without_reasoning
from gate.errors import CaseError
from gate.metrics import definition as guards
from gate.metrics.definition import Definition, Evidence, Labelling, amount
from gate.metrics.matching import Token, contains, matches, needs_accents, same_tokens, shared_tokens, tokens
from gate.metrics.requests import CustomFinding, FunctionRequest, RubricRequest, custom_slot
from gate.records.cases import Case, Checks
from gate.records.decisions import Fact
from gate.records.rules import ANSWERED, Metric
from gate.records.runs import LARGEST_SCORE, Run, Score, Trial


def exact_match(evidence: Evidence, metric: Metric) -> float:
    if evidence.case.unanswerable:
        return evidence.refused
    answer, *references = _tokens(evidence)
    return any(same_tokens(answer, reference) for reference in references)


def token_f1(evidence: Evidence, metric: Metric) -> float:
    if evidence.case.unanswerable:
        return evidence.refused
    answer, *references = _tokens(evidence)
    return max(2 * shared_tokens(answer, other) / (len(answer) + len(other) or 1) for other in references)


@lru_cache(maxsize=1)  # both metrics split the same texts
def _tokens(evidence: Evidence) -> list[list[Token]]:
    """Splits the answer and then each reference. All lose their citations, so that an exact copy still matches."""
    texts = [evidence.answer.claimed, *map(claimed_text, evidence.case.reference)]
    keep_accents = needs_accents(evidence.case.question, *texts)
    return [tokens(text, keep_accents=keep_accents) for text in texts]


def answered(evidence: Evidence, metric: Metric) -> float:
    return evidence.case.unanswerable or not evidence.refused


def checks(evidence: Evidence, metric: Metric) -> float:
    return not any(_failed_checks(evidence.case, evidence.answer.raw_text))


def _failed_checks(case: Case, raw: str) -> Iterator[Fact]:
    """Reasoning cannot meet a check, but it can break one, since the asker may be shown it."""
    wanted, text = case.checks or Checks(), without_reasoning(raw)
    failed = {
        "contains": (part for part in wanted.contains if not contains(text, part)),
        "not_contains": (part for part in wanted.not_contains if contains(raw, part)),
        "regex": (pattern for pattern in wanted.regex if not matches(text, pattern)),
    }
    return (Fact.of("fails_check", check=check, text=part) for check, parts in failed.items() for part in parts)


def failed_check(run: Run, case: Case, trial: Trial) -> Fact | None:
    """Returns the first of a case's text checks that the trial's answer fails. A private run names none."""
    score = trial.scores.get("checks")
    if not run.store_text or score is None or score.value != 0:
        return None
    with suppress(CaseError):  # a pattern that is at the edge of its time
        return next(_failed_checks(case, trial.answer.text), None)
    return None


def latency(evidence: Evidence, metric: Metric) -> float | Score:
    seconds = evidence.answer.latency
    return Score(skipped="a recorded answer has no latency") if seconds is None else seconds


def custom(evidence: Evidence, metric: Metric) -> float | Score:
    value = evidence.finding(CustomFinding, custom_slot(metric)).value
    if value is not None and abs(value) > LARGEST_SCORE:
        raise CaseError(f"the evaluator gave {value:g}, which is too large to compute with")
    return guards.NO_SCORE if value is None else value


def _latency(percentile: int) -> Definition:
    description = f"The seconds within which the app answers {percentile}% of the cases."
    return amount("seconds", description, latency, measures="latency", percentile=percentile)


def count_words(text: str) -> int:
    """Counts the pieces that have a letter or a digit. In a script without spaces, each character is a piece."""
    return sum(any(map(str.isalnum, piece)) for piece in WORD_OR_CHARACTER.findall(text))


def context_words(evidence: Evidence, metric: Metric) -> float:
    return sum(count_words(context.text) for context in evidence.answer.contexts or ())


def answer_words(evidence: Evidence, metric: Metric) -> float:
    return count_words(evidence.answer.text)


RUBRIC = Definition(
    description="Whether the answer meets your rubric.",
    formula=custom,
    guards=guards.ANSWER,
    requests=(RubricRequest,),
    binary=True,
    labelling=Labelling(),
)
GRADED_RUBRIC = replace(RUBRIC, description="The grade that the answer earns by your rubric.", binary=False)
FUNCTION = Definition(
    description="The score that your Python function gives.",
    formula=custom,
    guards=(guards.needs_reply,),
    requests=(FunctionRequest,),
    labelling=Labelling(),
)

DEFINITIONS = {
    "exact_match": Definition(
        description="Whether the answer is the reference, apart from case, punctuation, articles and notation.",
        formula=exact_match,
        guards=guards.ANSWER_AND_REFERENCE,
        binary=True,
    ),
    "token_f1": Definition(
        description="How far the answer and the reference have the same words.",
        formula=token_f1,
        guards=guards.ANSWER_AND_REFERENCE,
    ),
    "checks": Definition(
        description="Whether the answer meets the case's `contains`, `not_contains` and `regex`.",
        formula=checks,
        guards=(guards.needs_checks, *guards.ANSWER),
        on="always",
        binary=True,
    ),
    ANSWERED: Definition(
        description="Whether the app gave an answer, and did not fail, say nothing or refuse an answerable case.",
        formula=answered,
        guards=(guards.zero_if_failed, guards.zero_if_empty),
        on="always",
        binary=True,
        labelling=Labelling(),
    ),
    "latency_p50": _latency(50),
    "latency_p95": _latency(95),
    "context_words": amount(
        "words",
        "How many words the contexts of an answer hold together.",
        context_words,
        guards.needs_contexts,
        stage="retrieval",
    ),
    "answer_words": amount("words", "How many words the answer has, without its reasoning.", answer_words),
}
