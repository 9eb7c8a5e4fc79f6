"""Looks up what the rules need to know of an agent's tool calls. Tools' names are never hidden."""

from collections.abc import Iterator

from gate.metrics.agents import forbidden_calls
from gate.records.cases import Answer
from gate.records.runs import CaseRun, Run


def _answers(entry: CaseRun) -> Iterator[Answer]:
    return (trial.answer for trial in (*entry.trials, *entry.reruns))


def reports_calls(run: Run | None) -> bool:
    return any(answer.tool_calls is not None for entry in (run.cases if run else ()) for answer in _answers(entry))


def forbidden(run: Run) -> dict[str, list[str]]:
    """Gives, by case, the forbidden tools that any of its answers called."""
    ruled = (entry for entry in run.cases if entry.case.forbidden_tools)
    found = {
        entry.case.id: {name for one in _answers(entry) for name in forbidden_calls(entry.case.forbidden_tools, one)}
        for entry in ruled
    }
    return {case: sorted(names) for case, names in found.items() if names}


def dies_unchecked(entry: CaseRun) -> bool:
    """Tells whether a case has `forbidden_tools`, and always failed without showing what it had called."""
    return bool(entry.case.forbidden_tools) and all(one.error and one.tool_calls is None for one in _answers(entry))


def new_tools(run: Run, baseline: Run) -> dict[str, list[str]]:
    """Gives each tool that main never called, with the cases that call it. Main must have reported its calls."""
    if not reports_calls(baseline):
        return {}
    known = {name for entry in baseline.cases for name in _names(entry)}
    found: dict[str, list[str]] = {}
    for entry in run.cases:
        for name in sorted(_names(entry) - known):
            found.setdefault(name, []).append(entry.case.id)
    return found


def _names(entry: CaseRun) -> set[str]:
    return {call.name for answer in _answers(entry) for call in answer.tool_calls or ()}
