"""The cases as the page's script reads them.

Texts, scores, remarks and findings repeat from case to case and from side to side, so each is stored once and
named by its position. Comparing the two sides is left to the browser, which does it for the one case that is open.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from gate.metrics.agents import forbidden_calls
from gate.metrics.citations import miscitations
from gate.records.runs import Trial
from gate.report import wording
from gate.report.cases import CaseView, ShownScore, Side, is_forbidden
from gate.report.html.page import shown
from gate.report.remarks import Remark, remarks
from gate.report.view import View

K = TypeVar("K", bound=Hashable)


class _Pool(Generic[K]):
    """Stores each distinct key once, as what `make` makes of it, and returns its position in `values`."""

    def __init__(self, make: Callable[[K], object]) -> None:
        self.values: list[object] = []
        self._make = make
        self._positions: dict[K, int] = {}

    def __call__(self, key: K) -> int:
        position = self._positions.get(key)
        if position is None:
            position = self._positions[key] = len(self.values)
            self.values.append(self._make(key))
        return position


def case_data(view: View) -> dict[str, Any]:
    """Returns the data of the table of cases: the worst first, then the errored, the failing, the better, the rest."""
    assert view.run is not None
    writer, compared = _Writer(view), view.outcome.compared
    cases = {id_: writer.case(case) for id_, case in view.cases.items()}
    gravest = [cases.pop(case.id) for case in (*view.cases.breaking_rules, *view.cases.worse) if case.id in cases]
    rest = sorted(cases.values(), key=lambda case: [f not in case["flags"] for f in ("errored", "failing", "better")])
    return {
        "metrics": [{"name": shown(name), "direction": metric.direction} for name, metric in view.run.metrics.items()],
        "hidden": [compared is not None and not compared.store_text, not view.run.store_text],
        "cases": gravest + rest,
        "texts": writer.text.values,
        "scores": writer.score.values,
        "remarks": writer.remark.values,
        "findings": writer.finding.values,
    }


class _Writer:
    def __init__(self, view: View) -> None:
        self._view = view
        self._groups = defaultdict(list)
        for group, ids in view.failure_groups.items():
            for id_ in ids:
                self._groups[id_].append(group)
        self.text: _Pool[str] = _Pool(shown)
        self.score: _Pool[ShownScore] = _Pool(lambda one: [*one[:3], *[shown(one.why)] * bool(one.why)])
        self.remark: _Pool[Remark] = _Pool(lambda one: [one.topic, one.holds, *map(self.text, one[2:])])
        self.finding: _Pool[tuple[Remark, ...]] = _Pool(lambda own: [*map(self.remark, own)])

    def case(self, view: CaseView) -> dict[str, Any]:
        case, text, (was, now) = view.case, self.text, self._view.cases.scores(view)
        data: dict[str, Any] = {
            "id": text(case.id),
            "question": text(case.question),
            "about": [[text(label), text(value)] for label, value in (*view.expectations, *_metadata(view))],
            "relevant": [*map(text, case.relevant_ids)],
            "tags": [*map(text, case.tags)],
            "groups": [*map(text, self._groups.get(case.id, ()))],
            "flags": self._flags(view, now),
            "now": self._side(view.now, now),
        }
        if view.main and was:
            data["was"] = self._side(view.main, was)
            data["changes"] = [self._change(view, name, was[name].value, now[name].value) for name in now]
        if overrides := view.overrides:
            data["overrides"] = [*map(text, overrides)]
        if (view.change or view.broken_rule) and (explanation := view.explanation):
            data["explanation"] = text(explanation)
        commands = {"rerun": self._view.rerun_command([case.id]), "override": self._view.override_command(view)}
        return data | {name: text(command) for name, command in commands.items() if command}

    def _flags(self, view: CaseView, scores: dict[str, ShownScore]) -> list[str]:
        change = view.change
        flags = {
            "rule": view.broken_rule,
            change.direction if change else "": change,
            "errored": view.id in self._view.errored,
            "failing": view.id in self._view.failing,
            "critical": view.case.critical,
            "flaky": view.status == "flaky",
            "unanswerable": view.case.unanswerable,
            "overridden": any(score.text.endswith("✎") for score in scores.values()),
            view.edit: view.edit,
        }
        return [flag for flag, applies in flags.items() if flag and applies]

    def _side(self, side: Side, scores: dict[str, ShownScore]) -> dict[str, Any]:
        """Describes one side of a case. `telling` is the trial that the explanation speaks of."""
        trials, reruns = side.entry.trials, side.entry.reruns
        return {
            "scores": [*map(self.score, scores.values())],
            "trials": [self._trial(side, trial) for trial in trials],
            "reruns": [self._trial(side, trial) for trial in reruns],
            "telling": next(index for index, trial in enumerate((*trials, *reruns)) if trial is side.trial),
        }

    def _trial(self, side: Side, trial: Trial) -> dict[str, Any]:
        run, answer, text, own = side.run, trial.answer, self.text, Side(side.run, side.entry, trial)
        findings = ((slot, run.finding(trial, slot)) for slot in trial.findings)
        data: dict[str, Any] = {
            "answer": text(answer.text),
            "contexts": answer.contexts and [[text(one.id or ""), text(one.text)] for one in answer.contexts],
            "findings": [self.finding(tuple(remarks(slot, finding))) for slot, finding in findings if finding],
        }
        extras = {
            "forbidden": [rank for rank, one in enumerate(answer.contexts or ()) if is_forbidden(one)],
            "unknown": [*map(text, miscitations(run, side.entry.case, trial).unknown)],
            "history": [[turn.role, text(turn.content)] for turn in own.turns],
        }
        if (steps := own.steps) is not None:
            banned = forbidden_calls(side.entry.case.forbidden_tools, answer)
            calls = zip(steps, answer.tool_calls or (), strict=True)
            data["steps"] = [[text(step), call.name in banned] for step, call in calls]
        data |= {name: items for name, items in extras.items() if items}
        return data if answer.error is None else {**data, "error": text(answer.error)}

    def _change(self, view: CaseView, name: str, was: float | None, now: float | None) -> int | None:
        if was is None or now is None or not round(now - was, 9):
            return None
        return self.text(wording.difference(was, now, view.now.run.metrics[name]))


def _metadata(view: CaseView) -> list[tuple[str, str]]:
    """Lists the user's own columns. One that was also read as a field of the case is shown as that field."""
    case, shown_as_field = view.case, view.case.model_dump(exclude_defaults=True).keys() if view.case.metadata else ()
    return [
        (key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for key, value in case.metadata.items()
        if view.now.run.store_text and key not in shown_as_field and not (case.history and "history" in key.lower())
    ]
