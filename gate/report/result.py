"""Builds result.json, which is the outcome for programs."""

from typing import Any

from pydantic_core import to_jsonable_python

from gate.metrics.requests.conversation import history_of
from gate.metrics.required import missing_facts
from gate.records.decisions import EXIT_CODES, CaseChange, MetricResult
from gate.records.findings import Usage
from gate.records.outcomes import Baseline, Outcome
from gate.records.runs import CaseRun, Run
from gate.report.advice import advice
from gate.report.gaps import why_unscored
from gate.report.worded import change_fields, decision_fields

RESULT_FORMAT = 1

_RUN_FIELDS = {"id", "created_at", "seconds", "commit", "label", "meta", "store_text", "notes"}


def result_data(outcome: Outcome) -> dict[str, Any]:
    """Returns plain JSON values. Every key is always there, and is null or empty where nothing was evaluated."""
    run = outcome.run
    decision = _plain(decision_fields(outcome.decision), without="metrics")
    changes = {change.id: change for change in outcome.decision.changes}
    overall = decision.pop("overall")
    return {
        "format": RESULT_FORMAT,
        "name": outcome.name,
        "verdict": decision.pop("verdict"),
        "exit_code": EXIT_CODES[outcome.decision.verdict],
        "overall": overall and overall["mean"],
        "verdict_overall": overall and overall["counted"],
        "overall_detail": overall,
        **decision,
        "metrics": {name: _metric(name, result, run) for name, result in outcome.decision.metrics.items()},
        "failure_analysis": {group: list(ids) for group, ids in outcome.diagnosis.failures.items()},
        "advice": [one.model_dump(mode="json") for one in advice(outcome)],
        "usage": (run.usage if run else Usage()).model_dump(mode="json"),
        "run": run and _run(run),
        "baseline": outcome.baseline and _baseline(outcome.baseline),
        "cases": [_case(entry, changes.get(entry.case.id), run) for entry in run.cases] if run else [],
    }


def _plain(fields: dict[str, Any], without: str = "") -> dict[str, Any]:
    return {key: to_jsonable_python(value) for key, value in fields.items() if key != without}


def _metric(name: str, result: MetricResult, run: Run | None) -> dict[str, Any]:
    reason = why_unscored(run, name) if run and result.mean is None else None
    return {**result.model_dump(mode="json"), "reason": reason}


def _run(run: Run) -> dict[str, Any]:
    judge = run.judge.model_dump(mode="json", exclude={"fingerprints"})
    return {**run.model_dump(mode="json", include=_RUN_FIELDS), "partial": run.partial, "judge": judge}


def _baseline(baseline: Baseline) -> dict[str, Any]:
    return {**_run(baseline.run), **baseline.model_dump(mode="json", exclude={"run"})}


def _case(entry: CaseRun, change: CaseChange | None, run: Run) -> dict[str, Any]:
    case, answer = entry.case, entry.trials[0].answer
    scores = {name: entry.score(name) for name in run.metrics}
    contexts = None if answer.contexts is None else [{"id": one.id, "text": one.text} for one in answer.contexts]
    texts = {"question": case.question, "reference": list(case.reference), "answer": answer.text, "contexts": contexts}
    if history := history_of(case, answer):
        texts["history"] = [turn.model_dump() for turn in history]
    return {
        "id": case.id,
        **(texts if run.store_text else dict.fromkeys(texts)),
        "missing_facts": list(missing_facts(run, case.facts, entry.trials[0])),
        "tags": list(case.tags),
        "error": answer.error,
        "latency": answer.latency,
        "scores": {name: score.value for name, score in scores.items()},
        "skipped": {name: score.skipped for name, score in scores.items() if score.skipped is not None},
        "errors": {name: score.error for name, score in scores.items() if score.error is not None},
        "overridden": {name: score.overridden for name, score in scores.items() if score.overridden is not None},
        "change": change and _plain(change_fields(change), without="id"),
    }
