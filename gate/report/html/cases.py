"""The cases as the page's script reads them.

Texts, scores, remarks and findings repeat from case to case and from side to side, so each is stored once and
named by its position. Comparing the two sides is left to the browser, which does it for the one case that is open.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from gate.metrics.citations import miscitations
from gate.metrics.overriding import holds_for, written_for
from gate.metrics.requests.conversation import history_of
from gate.metrics.summary import FAILING
from gate.records.cases import Case
from gate.records.decisions import CaseChange
from gate.records.outcomes import Outcome
from gate.records.runs import CaseRun, Run, Score, Trial
from gate.report import wording
from gate.report.hard_rules import breaking_trial, broken_rules
from gate.report.html.page import shown
from gate.report.remarks import Remark, remarks
from gate.report.sentences import explanation
from gate.report.sentences.overrides import applied_override
from gate.verdict import Counted, counted_scores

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


def case_data(outcome: Outcome) -> dict[str, Any]:
    """Returns the data of the table of cases.

    Those that break a hard rule come first, and the worse ones in the verdict's order; then the errored, the failing,
    the better and the rest.
    """
    run, compared = outcome.run, outcome.compared
    assert run is not None
    writer = _Writer(outcome, run)
    before = {entry.case.id: entry for entry in compared.cases} if compared else {}
    changes = {change.id: change for change in outcome.decision.changes}
    cases = {one.case.id: writer.case(one, before.get(one.case.id), changes.get(one.case.id)) for one in run.cases}
    broken = [cases.pop(id_) for id_ in writer.broken_rules if id_ in cases]
    worse = [cases.pop(id_) for id_, change in changes.items() if change.direction == "worse" and id_ in cases]
    worse.sort(key=lambda case: "critical" not in case["flags"])
    rest = sorted(cases.values(), key=lambda case: [f not in case["flags"] for f in ("errored", "failing", "better")])
    return {
        "metrics": [{"name": shown(name), "direction": metric.direction} for name, metric in run.metrics.items()],
        "hidden": [compared is not None and not compared.store_text, not run.store_text],
        "cases": broken + worse + rest,
        "texts": writer.text.values,
        "scores": writer.score.values,
        "remarks": writer.remark.values,
        "findings": writer.finding.values,
    }


class _Writer:
    def __init__(self, outcome: Outcome, run: Run) -> None:
        self._run, self._compared = run, outcome.compared
        self.broken_rules = broken_rules(outcome.decision)
        self._groups = defaultdict(list)
        for group, ids in outcome.diagnosis.failures.items():
            for id_ in ids:
                self._groups[id_].append(group)
        self._was, self._now = counted_scores(run, outcome.compared, outcome.baseline.run if outcome.baseline else None)
        dataset = outcome.decision.dataset
        self._edits = dict.fromkeys(dataset.added, "added") | dict.fromkeys(dataset.edited, "edited")
        self.text: _Pool[str] = _Pool(shown)
        self.score: _Pool[tuple[str, float | None, str | None, bool]] = _Pool(self._describe_score)
        self.remark: _Pool[Remark] = _Pool(lambda one: [one.topic, one.holds, *map(self.text, one[2:])])
        self.finding: _Pool[tuple[str, str, bool]] = _Pool(self._describe_finding)

    def case(self, entry: CaseRun, before: CaseRun | None, change: CaseChange | None) -> dict[str, Any]:
        case = entry.case
        # As in the verdict, both sides are averaged over the same number of trials.
        trials = min(len(entry.trials), len(before.trials)) if before else None
        now = self._scores(entry, trials, self._now[case.id])
        telling = change.trial if change else 0
        if case.id in self.broken_rules:
            telling = (*entry.trials, *entry.reruns).index(breaking_trial(entry))
        data: dict[str, Any] = {
            "id": self.text(case.id),
            "question": self.text(case.question),
            "references": [*map(self.text, case.reference)],
            "relevant": [*map(self.text, case.relevant_ids)],
            "tags": [*map(self.text, case.tags)],
            "groups": [*map(self.text, self._groups.get(case.id, ()))],
            "flags": self._flags(entry, now, change),
            "now": self._side(entry, now, telling, is_baseline=False),
        }
        # The history stays in the metadata too, and the page shows it as turns.
        metadata = {
            key: value for key, value in case.metadata.items() if not (case.history and "history" in key.lower())
        }
        if metadata and self._run.store_text:
            data["metadata"] = self.text(json.dumps(metadata, ensure_ascii=False))
        if before:
            was = self._scores(before, trials, self._was.get(case.id, {}))
            data["was"] = self._side(before, was, change.baseline_trial if change else 0, is_baseline=True)
            data["changes"] = [self._change_text(name, was[name].value, now[name].value) for name in now]
        if overrides := [*self._overrides(entry, "this run's answer"), *self._overrides(before, "main's answer")]:
            data["overrides"] = [*map(self.text, overrides)]
            data["flags"].append("overridden")
        if case.id in self.broken_rules:
            data["explanation"] = self.text(self.broken_rules[case.id])
        elif change and change.explanation:
            cause = f"{wording.cause(change.cause).capitalize()}: " if change.cause else ""
            data["explanation"] = self.text(cause + explanation(change))
        return data

    def _overrides(self, entry: CaseRun | None, whose: str) -> Iterator[str]:
        """Says which of one side's scores an override set, and why."""
        if entry is None:
            return
        for one in written_for(entry.case, self._run.overrides):
            metric = self._run.metrics.get(one.metric)
            held = [trial for trial in entry.trials if holds_for(one, metric, entry.case, trial.answer)]
            if held and (judged := held[0].scores[one.metric].overridden) is not None:
                yield applied_override(one, whose, judged, with_reason=self._run.store_text)

    def _scores(self, entry: CaseRun, trials: int | None, counted: Mapping[str, Counted]) -> dict[str, Score]:
        """Returns the scores that the verdict counted. One that stands in for a missing answer keeps its reason."""
        scores = {name: entry.score(name, trials) for name in self._run.metrics}
        for name, (value, is_forfeit) in counted.items():
            own = scores[name]
            if is_forfeit:
                scores[name] = Score(value=value, skipped=own.error or own.skipped or "a trial got no answer")
            elif value != own.value:
                scores[name] = Score(value=value)
        return scores

    def _flags(self, entry: CaseRun, scores: dict[str, Score], change: CaseChange | None) -> list[str]:
        errors = (one.answer.error or any(score.error for score in one.scores.values()) for one in entry.trials)
        flags = {
            change.direction if change else "": change is not None,
            "errored": any(errors),
            "failing": any(self._is_failing(name, score.value) for name, score in scores.items()),
            "critical": entry.case.critical,
            "flaky": change is not None and change.flaky,
            "unanswerable": entry.case.unanswerable,
            self._edits.get(entry.case.id, ""): entry.case.id in self._edits,
        }
        return [flag for flag, applies in flags.items() if applies]

    def _is_failing(self, name: str, value: float | None) -> bool:
        return value is not None and value < FAILING and wording.grade(value, self._run.metrics[name]) is not None

    def _side(self, entry: CaseRun, scores: dict[str, Score], telling: int, *, is_baseline: bool) -> dict[str, Any]:
        """Describes one side of a case. `telling` is the trial that the explanation speaks of."""
        return {
            "scores": [
                self.score((name, score.value, score.error or score.skipped, score.error is not None))
                for name, score in scores.items()
            ],
            "trials": [self._trial(entry.case, trial, is_baseline) for trial in entry.trials],
            "reruns": [self._trial(entry.case, trial, is_baseline) for trial in entry.reruns],
            "telling": telling,
        }

    def _trial(self, case: Case, trial: Trial, is_baseline: bool) -> dict[str, Any]:
        answer, text = trial.answer, self.text
        data: dict[str, Any] = {
            "answer": text(answer.text),
            "contexts": answer.contexts and [[text(one.id or ""), text(one.text)] for one in answer.contexts],
            "findings": [self._finding_of(slot, key, is_baseline) for slot, key in trial.findings.items()],
        }
        if unknown := miscitations(
            self._compared if is_baseline and self._compared else self._run, case, trial
        ).unknown:
            data["unknown"] = [*map(text, unknown)]
        if history := history_of(case, answer):
            data["history"] = [[turn.role, text(turn.content)] for turn in history]
        return data if answer.error is None else {**data, "error": text(answer.error)}

    def _finding_of(self, slot: str, key: str, is_baseline: bool) -> int:
        return self.finding((slot, key, is_baseline and key not in self._run.findings))

    def _describe_finding(self, named: tuple[str, str, bool]) -> list[int]:
        slot, key, only_in_baseline = named
        holder = self._compared if only_in_baseline and self._compared else self._run
        finding = holder.findings.get(key)
        return [*map(self.remark, remarks(slot, finding))] if finding else []

    def _describe_score(self, score: tuple[str, float | None, str | None, bool]) -> list[object]:
        """Returns a score's value, its text, its mark and the reason why it is missing or counted as the worst."""
        name, value, why, is_error = score
        if value is None:
            return [
                None,
                "error" if is_error else wording.MISSING,
                "error" if is_error else "skipped",
                shown(why or ""),
            ]
        written, mark = wording.score(value, self._run.metrics[name]), "poor" if self._is_failing(name, value) else None
        return [value, f"{written}†", mark, shown(why)] if why else [value, written, mark]

    def _change_text(self, name: str, was: float | None, now: float | None) -> int | None:
        if was is None or now is None or not round(now - was, 9):
            return None
        return self.text(wording.change(now - was, self._run.metrics[name]))
