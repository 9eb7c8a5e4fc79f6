"""The view of three or more runs side by side, for the terminal and compare.html."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median, quantiles
from typing import Literal

from gate.metrics.plain import count_words
from gate.records.cases import Answer
from gate.records.decisions import UNCHECKED_RULES, MetricResult
from gate.records.digests import judge_digest
from gate.records.outcomes import Lead, Standings
from gate.records.runs import Run
from gate.report import wording
from gate.report.cases import Side, breaking_trial
from gate.report.sentences import broken_rules
from gate.report.table import MetricRow
from gate.report.text import one_line
from gate.report.wording import count, listed
from gate.verdict import decide

_LONGEST_NAME = 40
CRASHED = "The app failed, so the rule went unchecked."


@dataclass(frozen=True)
class Figure:
    """One cell of the table. The change and its interval are against the first run."""

    value: str
    change: str = ""
    interval: str = ""
    tone: Literal["better", "worse", ""] = ""


@dataclass(frozen=True)
class ComparedCase:
    """A case on which the runs differ. Each list has an item for each run."""

    id: str
    sides: list[Side]
    broken_rules: list[str]
    scores: Mapping[str, Sequence[float | None]]


class StandingsView:
    """All that a report says of some ranked runs. `typed` is how the user named them."""

    def __init__(self, standings: Standings, typed: Sequence[str]) -> None:
        self._standings, self.runs, self.best = standings, standings.runs, standings.best
        self.barred = standings.barred
        names = [one_line(run.label or own, _LONGEST_NAME) for run, own in zip(self.runs, typed, strict=True)]
        counts = Counter(names)
        self.names = [f"{name} ({position})" if counts[name] > 1 else name for position, name in enumerate(names, 1)]

    @property
    def scores(self) -> dict[str, list[Figure]]:
        """Gives a row for each metric that some run has a figure for, and one for `overall`."""
        names = dict.fromkeys(name for results in self._standings.results for name in results)
        rows = {name: [self._figure(position, name) for position in range(len(self.runs))] for name in names}
        return {name: figures for name, figures in rows.items() if any(one.value != wording.MISSING for one in figures)}

    def _figure(self, position: int, name: str) -> Figure:
        result = self._standings.results[position].get(name, MetricResult(mean=None))
        row = MetricRow(name, result, self.runs[0].metrics.get(name))
        if not position or not (row.moved or row.interval):
            return Figure(row.after)
        ahead = {(lead.ahead, lead.behind) for lead in self._standings.leads if name in lead.metrics}
        if (position, 0) in ahead or (0, position) in ahead:
            return Figure(row.after, row.change, row.interval, "better" if (position, 0) in ahead else "worse")
        return Figure(row.after, row.change, row.interval)

    @property
    def expenses(self) -> dict[str, list[Figure]]:
        """Gives the rows for what each run took: money, time and context."""
        measures: dict[str, Callable[[Run], str]] = {
            "judge's cost": wording.cost,
            "median latency": lambda run: _seconds(run, median),
            "p95 latency": lambda run: _seconds(run, lambda own: quantiles([*own, *own], n=20, method="inclusive")[-1]),
            "passages a case": _passages,
        }
        if "context_words" not in self.scores:
            measures["context words"] = _words
        return {name: [Figure(of(run)) for run in self.runs] for name, of in measures.items()}

    @cached_property
    def _broken_rules(self) -> list[dict[str, str]]:
        return [_rules_not_kept(run) if i in self.barred else {} for i, run in enumerate(self.runs)]

    def fault(self, run: int) -> str:
        """Says why a run is barred."""
        only_crashes = {*self._broken_rules[run].values()} == {CRASHED}
        return "crashes under a hard rule" if only_crashes else "breaks a hard rule"

    @cached_property
    def differing(self) -> list[ComparedCase]:
        """Lists the cases on which a run breaks a hard rule, and then those that score differently, widest first."""
        scores = {case.id: case.scores for case in self._standings.differing}
        entries = [{entry.case.id: entry for entry in run.cases} for run in self.runs]
        cases = []
        for id_ in dict.fromkeys([*(id_ for rules in self._broken_rules for id_ in rules), *scores]):
            broken = [rules.get(id_, "") for rules in self._broken_rules]
            sides = [
                Side(run, own[id_], breaking_trial(own[id_]) if rule else own[id_].trials[0])
                for run, own, rule in zip(self.runs, entries, broken, strict=True)
            ]
            cases.append(ComparedCase(id_, sides, broken, scores.get(id_, {})))
        return cases

    @property
    def conclusion(self) -> list[str]:
        """Says which runs break a hard rule and which of the others is best, and then what that rests on."""
        barred = [
            f"{self._quoted([run])} {self.fault(run)} on {count(len(rules), 'case')}, so it cannot win."
            for run, rules in enumerate(self._broken_rules)
            if rules
        ]
        kept = [run for run in range(len(self.runs)) if run not in self.barred]
        if len(kept) < 2:
            only = f"{self._quoted(kept)} is the only run that keeps the hard rules."
            return [only if kept else "No run keeps the hard rules.", *barred]
        first, *details = self._ranking()
        return [" ".join([*barred, first]), *details]

    def _ranking(self) -> list[str]:
        standings, size = self._standings, count(len(self.runs[0].cases), "case")
        contenders, leads = standings.contenders, standings.leads

        def told(lead: Lead) -> str:
            return f"{self._quoted([lead.ahead])} is ahead of {self._quoted([lead.behind])} on {listed(lead.metrics)}."

        if self.best is not None:
            own = [lead for lead in leads if lead.ahead == self.best]
            return [f"{self._quoted([self.best])} is best, by more than chance on these {size}.", *map(told, own)]
        pairs = {(lead.ahead, lead.behind) for lead in leads}
        trades = [one for one in leads if (one.behind, one.ahead) in pairs and {one.ahead, one.behind} <= {*contenders}]
        which = self._quoted(contenders) if len(contenders) < len(self.runs) else "the runs"
        if standings.unlike:
            first = "The data cannot tell which run is best, because they could not all be scored alike."
        elif {*standings.unjudged} & {*contenders}:
            first = "The data cannot tell which run is best, because too many cases ended in an error."
        elif len(contenders) == 1:
            first = f"The data cannot tell which run is best: {which} leads, but is not clearly ahead of every other."
        elif trades:
            first = f"No run is best: among {which}, a gain on one metric comes with a loss on another."
        elif not standings.differing:
            first = f"The data cannot tell which run is best: {which} score alike on all {size}."
        else:
            verb = "does" if len(self.runs[0].cases) == 1 else "do"
            first = f"The data cannot tell which run is best: {size} {verb} not separate {which}."
        beaten = [run for run in range(len(self.runs)) if run not in (*contenders, *standings.barred)]
        one_way = [lead for lead in leads if (lead.behind, lead.ahead) not in pairs]
        behind = [
            max((one for one in one_way if one.behind == run), key=lambda one: len(one.metrics)) for run in beaten
        ]
        return [first, *map(told, trades), *map(told, behind)]

    @property
    def caveats(self) -> list[str]:
        """Says what was not compared, and what the figures count."""
        standings, shared, told = self._standings, len(self.runs[0].cases), []
        if larger := [f"{self._quoted([run])} has {n:,}" for run, n in enumerate(standings.sizes) if n > shared]:
            told.append(f"The figures are over the {count(shared, 'case')} that all runs have; {listed(larger)}.")
        if standings.unlike:
            fix = "That takes the answers' texts, the last run's spec (--spec) and its judge's key."
            told.append(f"Not every run could be scored as the last was on {listed(standings.unlike)}. {fix}")
        elif len({judge_digest(run.judge) for run in self.runs}) > 1:
            label = self.runs[-1].judge.label
            told.append(f"The runs had different judges, so they are scored by the last one's ({label}).")
        if standings.unjudged:
            unjudged = self._quoted(standings.unjudged)
            told.append(f"The app or the judge failed on too many cases of {unjudged}, which therefore cannot win.")
        if any(result.unanswered for results in standings.results for result in results.values()):
            told.append(wording.UNANSWERED)
        return told

    def _quoted(self, runs: Sequence[int]) -> str:
        return listed([f'"{self.names[run]}"' for run in runs])


def _rules_not_kept(run: Run) -> dict[str, str]:
    decision = decide(run)
    crashed = (case for reason in decision.reasons if reason.code in UNCHECKED_RULES for case in reason.cases)
    return dict.fromkeys(crashed, CRASHED) | broken_rules(decision)


def _answers(run: Run) -> list[Answer]:
    answers = (trial.answer for entry in run.cases for trial in entry.trials)
    return [answer for answer in answers if answer.error is None and not answer.breaches]


def _seconds(run: Run, summed_up: Callable[[list[float]], float]) -> str:
    latencies = [answer.latency for answer in _answers(run) if answer.latency is not None]
    if not latencies:
        return wording.MISSING
    seconds = summed_up(latencies)
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "under 1 ms"


def _passages(run: Run) -> str:
    return _mean([len(answer.contexts) for answer in _answers(run) if answer.contexts is not None], 1)


def _words(run: Run) -> str:
    retrieved = [answer.contexts for answer in _answers(run) if answer.contexts is not None and run.store_text]
    return _mean([sum(count_words(context.text) for context in contexts) for contexts in retrieved], 0)


def _mean(values: Sequence[float], decimals: int) -> str:
    return f"{fmean(values):,.{decimals}f}" if values else wording.MISSING
