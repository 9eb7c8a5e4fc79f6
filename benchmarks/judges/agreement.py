"""Measures agreement with people's labels, always on rows that the weights were not fitted to."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from benchmarks.judges.data import Row
from benchmarks.judges.fitting import Example, fit_metric
from benchmarks.judges.moved_marks import citing
from gate.calibration.statistics import Confusion, accuracy_interval, assign_folds, auc, best_cutoff
from gate.judges.keyless import rules
from gate.judges.keyless.examiner import Examiner, confidence
from gate.judges.keyless.words import FUNCTION_WORDS
from gate.metrics.requests import GroundingRequest, ReferenceRequest, RetrievalRequest
from gate.records.findings import Judgement

COLUMNS = (
    "Source",
    "Rows",
    "Fitted to",
    "Balanced accuracy",
    "95% interval",
    "Good passed",
    "Bad caught",
    "AUC",
    "Overlap",
)
_FOLDS = 5


def held_out(
    metric: str, source: str, rows: Sequence[Row], examples: Mapping[str, Sequence[Example]], examiner: Examiner
) -> tuple[str, list[Examiner]]:
    """Returns an examiner for each row: fitted to the metric's other sources or, if it has none, to the other folds."""

    def fitted(training: Sequence[Example]) -> Examiner:
        logistic = fit_metric(metric, list(examiner.weights.metrics[metric].weights), training)
        return replace(
            examiner, weights=examiner.weights.replace(metrics=examiner.weights.metrics | {metric: logistic})
        )

    if others := list(chain(*(own for name, own in examples.items() if name != source))):
        return "the other sources", [fitted(others)] * len(rows)
    folds = assign_folds([row.group for row in rows], _FOLDS, seed=0)
    placed = list(zip(examples[source], folds, strict=True))
    by_fold = [fitted([example for example, own in placed if own != fold]) for fold in range(_FOLDS)]
    return "the other folds", [by_fold[fold] for fold in folds]


def figures(metric: str, rows: Sequence[Row], examiners: Sequence[Examiner]) -> Iterator[str]:
    """Yields the cells from the balanced accuracy on."""
    scores = [judge_row(metric, row, examiner) for row, examiner in zip(rows, examiners, strict=True)]
    labels, holds = [row.label for row in rows], [score >= 0.5 for score in scores]
    table, interval = Confusion.count(labels, holds), accuracy_interval(labels, holds, [row.group for row in rows])
    yield f"{table.balanced_accuracy:.3f}"
    yield f"{interval.low:.2f} to {interval.high:.2f}" if interval else ""
    yield from (f"{table.true_positive / table.good:.0%}", f"{table.true_negative / table.bad:.0%}")
    yield f"{auc(labels, scores):.2f}"
    shares = [_overlap(metric, row) for row in rows]
    cutoff = best_cutoff(labels, shares, sorted(set(shares)))
    yield f"{Confusion.count(labels, [share >= cutoff for share in shares]).balanced_accuracy:.2f}"


def judge_row(metric: str, row: Row, examiner: Examiner) -> float:
    """Returns the confidence of the weakest judgement behind the metric, by the product's own requests and rules."""
    judgements: Sequence[Judgement]
    answer = row.claimed
    if row.answer and not answer:  # a refusal is neither right nor relevant, and invents nothing
        return float(metric == "groundedness")
    if metric == "correctness":
        request = ReferenceRequest(question=row.question, references=row.references, answer=answer)
        judgements = [rules.examine_reference(request, examiner).correct]
    elif metric == "citation_support":
        judgements = rules.examine_grounding(citing(row, range(1, len(row.contexts) + 1)), examiner).citations
    elif metric in ("groundedness", "relevance"):
        grounding = GroundingRequest(question=row.question, contexts=row.contexts, answer=answer)
        found = rules.examine_grounding(grounding, examiner)
        judgements = [found.grounded if metric == "groundedness" else found.relevant]
    else:
        retrieval = RetrievalRequest(question=row.question, contexts=row.contexts, references=row.references)
        seen = rules.examine_retrieval(retrieval, examiner)
        judgements = seen.statements[0] if metric == "context_recall" else [seen.relevant]
    return min(map(confidence, judgements), default=1.0)


def _overlap(metric: str, row: Row) -> float:
    """The simple scorer that the judge has to beat: the share of one text's content words that the other has."""
    texts = row.references or [row.question if metric.endswith("relevance") else row.answer]
    source = row.answer if metric in ("correctness", "relevance") else " ".join(row.contexts)
    known, *wanted = (set(re.findall(r"\w+", text.lower())) - FUNCTION_WORDS for text in (source, *texts))
    return max(len(words & known) / (len(words) or 1) for words in wanted)
