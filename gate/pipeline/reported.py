"""Adds to a run the metrics that are on whenever the app reports them: its tool calls, tokens and cost."""

from collections.abc import Iterator

from gate.metrics import Evidence, define, definition_of, score_answer
from gate.metrics.agents import reported_by
from gate.metrics.catalog import WHEN_REPORTED
from gate.records.cases import Answer, Case
from gate.records.rules import MetricOptions
from gate.records.runs import CaseRun, Run, Trial


def with_reported_metrics(run: Run, baseline: Run | None) -> Run:
    """Scores what the run's answers or main's report. A shard sees too few to tell, and leaves this to the merge.

    An app may leave `tool_calls` out when it made none, so once any answer has them, the others count as having none.
    """
    if run.shard:
        return run
    own, mains = list(_answers(run)), list(_answers(baseline))
    reported = {name for answer in (*own, *mains) for name in reported_by(answer)} - run.metrics.keys()
    added = {name: define(name, MetricOptions()) for name in WHEN_REPORTED if name in reported}
    reports_calls = any(answer.tool_calls is not None for answer in (*own, *(mains if run.subset else ())))
    if not (added or reports_calls):
        return run
    of_calls = [metric for metric in run.metrics.values() if definition_of(metric).measures == "tool_calls"]

    def completed(case: Case, trial: Trial) -> Trial:
        answer, metrics = trial.answer, [*added.values()]
        if reports_calls and answer.tool_calls is None and answer.error is None:
            answer, metrics = answer.replace(tool_calls=()), [*metrics, *of_calls]
        return trial.replace(answer=answer, scores=trial.scores | score_answer(Evidence(case, answer, {}), metrics))

    def with_scores(entry: CaseRun) -> CaseRun:
        trials, reruns = (tuple(completed(entry.case, one) for one in made) for made in (entry.trials, entry.reruns))
        return entry.replace(trials=trials, reruns=reruns)

    return run.replace(metrics=run.metrics | added, cases=tuple(map(with_scores, run.cases)))


def _answers(run: Run | None) -> Iterator[Answer]:
    return (trial.answer for entry in (run.cases if run else ()) for trial in (*entry.trials, *entry.reruns))
