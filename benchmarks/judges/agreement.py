"""Agreement with people's labels, always on rows that were not fitted to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from benchmarks.judges.baselines import Scorer
from benchmarks.judges.data import Row, is_sealed
from benchmarks.judges.fitting import fit_examples, read_example
from benchmarks.judges.moved_marks import citing
from gate.calibration.statistics import Confusion, Interval, accuracy_interval, assign_folds, auc, best_cutoff
from gate.judges.keyless.examiner import Examiner
from gate.judges.keyless.grounding import examine_grounding
from gate.judges.keyless.reference import examine_reference
from gate.judges.keyless.retrieval import examine_retrieval
from gate.metrics.requests.grounding import GroundingRequest
from gate.metrics.requests.reference import ReferenceRequest
from gate.metrics.requests.retrieval import RetrievalRequest
from gate.records.findings import Judgement

FOLDS = 5
REPEATS = 3


class Verdict(NamedTuple):
    holds: bool
    score: float


class Figures(NamedTuple):
    """Means over the repeats."""

    accuracy: float
    interval: Interval
    kappa: float
    auc: float
    sealed: float


Trained = Callable[[Row], Verdict]
Learner = Callable[[Sequence[Row]], Trained]


def judge_row(metric: str, row: Row, examiner: Examiner) -> Verdict:
    """By the product's own requests and findings."""
    judgements: Sequence[Judgement]
    if row.answer and not row.claimed:  # a refusal is neither right nor relevant, and invents nothing
        return Verdict(metric == "groundedness", float(metric == "groundedness"))
    if metric == "correctness":
        request = ReferenceRequest(question=row.question, references=row.references, answer=row.claimed)
        judgements = [examine_reference(request, examiner).correct]
    elif metric == "citation_support":
        judgements = examine_grounding(citing(row, range(1, len(row.contexts) + 1)), examiner).citations
    elif metric in ("groundedness", "relevance"):
        found = examine_grounding(
            GroundingRequest(question=row.question, contexts=row.contexts, answer=row.claimed), examiner
        )
        judgements = [found.grounded if metric == "groundedness" else found.relevant]
    else:
        seen = examine_retrieval(
            RetrievalRequest(question=row.question, contexts=row.contexts, references=row.references), examiner
        )
        judgements = seen.statements[0] if metric == "context_recall" else [seen.relevant]
    return Verdict(all(j.holds for j in judgements), min((j.confidence or 0 for j in judgements), default=1.0))


def logistic_name(metric: str, examiner: Examiner) -> str:
    return f"nli_{metric}" if examiner.entails else metric


def judge_learner(metric: str, rows: Sequence[Row], examiner: Examiner, others: Sequence[Row] = ()) -> Learner:
    """`others` are the rows of other sources, which every fold is fitted to as well."""
    examples = {row: read_example(metric, row, examiner) for row in (*rows, *others)}

    def learn(training: Sequence[Row]) -> Trained:
        logistic = fit_examples(logistic_name(metric, examiner), [examples[row] for row in (*training, *others)])
        fitted = replace(examiner, weights=examiner.weights.replace(**{logistic_name(metric, examiner): logistic}))
        return lambda row: judge_row(metric, row, fitted)

    return learn


def cutoff_learner(scorer: Scorer, rows: Sequence[Row]) -> Learner:
    scores = {row: scorer(row) for row in rows}

    def learn(training: Sequence[Row]) -> Trained:
        seen = [scores[row] for row in training]
        cutoff = best_cutoff([row.label for row in training], seen, sorted(set(seen)))
        return lambda row: Verdict(scores[row] >= cutoff, scores[row])

    return learn


def cross_validate(learn: Learner, rows: Sequence[Row], repeats: int = REPEATS) -> Figures:
    rounds = []
    for seed in range(repeats):
        folds = assign_folds([row.group for row in rows], FOLDS, seed)
        trained = [learn([row for row, own in zip(rows, folds, strict=True) if own != fold]) for fold in range(FOLDS)]
        rounds.append([trained[fold](row) for row, fold in zip(rows, folds, strict=True)])
    return summarise(rows, rounds)


def summarise(rows: Sequence[Row], rounds: Sequence[Sequence[Verdict]]) -> Figures:
    labels, groups = [row.label for row in rows], [row.group for row in rows]
    holds = [[verdict.holds for verdict in verdicts] for verdicts in rounds]
    tables = [Confusion.count(labels, one) for one in holds]
    intervals = [interval for one in holds if (interval := accuracy_interval(labels, one, groups))]
    sealed = [position for position, group in enumerate(groups) if is_sealed(group)]
    sealed_tables = [Confusion.count([labels[i] for i in sealed], [one[i] for i in sealed]) for one in holds]
    return Figures(
        accuracy=fmean(table.balanced_accuracy or 0 for table in tables),
        interval=Interval(fmean(one.low for one in intervals), fmean(one.high for one in intervals)),
        kappa=fmean(table.kappa or 0 for table in tables),
        auc=fmean(auc(labels, [verdict.score for verdict in verdicts]) or 0 for verdicts in rounds),
        sealed=fmean(table.balanced_accuracy or 0 for table in sealed_tables),
    )
