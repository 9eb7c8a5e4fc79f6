"""Builds result.json, which is the view of an outcome for programs."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from pydantic_core import to_jsonable_python

from gate.metrics.asking import history_of
from gate.metrics.required import missing_facts
from gate.records.decisions import EXIT_CODES
from gate.records.findings import Usage
from gate.records.outcomes import Outcome
from gate.records.runs import Run
from gate.report.cases import CaseView
from gate.report.view import View

RESULT_FORMAT = 1

_RUN_FIELDS = {"id", "created_at", "seconds", "commit", "label", "meta", "store_text", "notes"}
_BATCH = 200  # items of a list


def result_data(outcome: Outcome | View) -> dict[str, Any]:
    """Returns plain JSON values. Every key is always there, and is null or empty where nothing was evaluated."""
    view = View.of(outcome)
    run, baseline, overall = view.run, view.baseline, view.overall and view.overall.value
    fields = to_jsonable_python(view.decision_fields())
    return {
        "format": RESULT_FORMAT,
        "name": view.name,
        "exit_code": EXIT_CODES[view.decision.verdict],
        **fields,
        "overall": overall,
        "verdict_overall": overall,
        "overall_detail": fields["overall"],
        "metrics": {name: {**own, "reason": view.unscored.get(name)} for name, own in fields["metrics"].items()},
        "failure_analysis": {group: list(ids) for group, ids in view.outcome.diagnosis.failures.items()},
        "advice": to_jsonable_python([*view.remedies, *view.group_advice]),
        "usage": (run.usage if run else Usage()).model_dump(mode="json"),
        "run": run and _run(run),
        "baseline": baseline and {**_run(baseline.run), **baseline.model_dump(mode="json", exclude={"run", "name"})},
        "cases": [*map(_case, view.cases.values())],
    }


def _run(run: Run) -> dict[str, Any]:
    judge = run.judge.model_dump(mode="json", exclude={"fingerprints"})
    return {**run.model_dump(mode="json", include=_RUN_FIELDS), "partial": run.partial, "judge": judge}


def _case(view: CaseView) -> dict[str, Any]:
    run, entry, case = view.now.run, view.now.entry, view.case
    answer, scores = entry.trials[0].answer, {name: entry.score(name) for name in run.metrics}
    contexts = None if answer.contexts is None else [{"id": one.id, "text": one.text} for one in answer.contexts]
    texts = {"question": case.question, "reference": list(case.reference), "answer": answer.text, "contexts": contexts}
    texts["tool_calls"] = to_jsonable_python(answer.tool_calls)
    if history := history_of(case, answer):
        texts["history"] = [turn.model_dump() for turn in history]
    change = view.change and view.change.model_dump(mode="json", exclude={"id", "explanation"})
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
        "change": change and {**change, "explanation": view.explanation},
    }


def json_chunks(value: Any, *, compact: bool = False) -> Iterator[str]:
    """Yields pieces that join to what `json.dumps` gives, since a large run's JSON as one text takes much memory.

    The keys of every mapping must be strings. An iterator is written as a list.
    """
    comma, colon = (",", ":") if compact else (", ", ": ")
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(comma, colon)).encode
    if isinstance(value, Mapping) and value:
        for position, (key, inner) in enumerate(value.items()):
            yield f"{comma if position else '{'}{encode(key)}{colon}"
            yield from json_chunks(inner, compact=compact)
        yield "}"
    elif isinstance(value, list | Iterator):
        items, opening = iter(value), "["
        while batch := [*islice(items, _BATCH)]:
            yield opening + encode(batch)[1:-1]
            opening = comma
        yield "[]" if opening == "[" else "]"
    else:
        yield encode(value)
