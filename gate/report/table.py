"""The view of the metrics: a row of figures for each, over the whole run and over each tag."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Literal

from gate.metrics import definition_of
from gate.records.decisions import MetricResult, RealChange, SliceResult, Verdict, severity
from gate.records.rules import ACCESS, OVERALL, Metric
from gate.report import wording

_LARGE_DROP = 0.1
_LARGE_GROWTH = 0.25  # as a share of the baseline's amount
_MACHINE_NOISE = 1.0  # in seconds
_GROUPS = {"seconds": "Speed", "calls": "Usage", "tokens": "Usage", "dollars": "Usage"}

Mark = Verdict | Literal["slipped", ""]


@dataclass(frozen=True)
class MetricRow:
    """One metric's figures as text. docs/reports.md promises some of these names to users' templates."""

    name: str
    result: MetricResult
    metric: Metric | None
    """It is `None` for `overall`."""
    own_baseline: float | None = None
    """The figure in the baseline's own report."""
    has_worse_cases: bool = True
    """Without any, a lower figure is only the app's own variation."""
    sums_up_a_failure: bool = False
    """It is `overall`, in a run that did not pass."""

    @property
    def value(self) -> float | None:
        """Returns the run's one figure: the mean of all its cases, with an unanswered one at the worst score."""
        return self.result.mean if self.result.counted is None else self.result.counted

    @property
    def status(self) -> Verdict:
        return "skipped" if self.value is None and self.result.status == "pass" else self.result.status

    @property
    def mark(self) -> Mark:
        """Returns the sign beside the name. A pass earns its tick only if the metric could have failed."""
        if self.status != "pass":
            return self.status
        if self._drop(self.result) >= _LARGE_DROP:
            return "slipped" if self.has_worse_cases and not self.by_wording else ""
        return "pass" if (self._is_tested or self.result.limit) and not self.at_worst else ""

    @property
    def group(self) -> str:
        if self.metric is None:
            return "All"
        return _GROUPS.get(self.unit, self.metric.stage.capitalize())

    @property
    def unit(self) -> str:
        return wording.unit(self.name)

    @property
    def before(self) -> str:
        return wording.score(self.result.baseline, self.name, self.result.limit)

    @property
    def after(self) -> str:
        return wording.score(self.value, self.name, self.result.limit)

    @property
    def change(self) -> str:
        return wording.difference(self.result.baseline, self.result.current, self.name)

    @property
    def interval(self) -> str:
        return "" if self.unit or self.name == ACCESS else wording.interval(self.result)

    @property
    def limit(self) -> str:
        return wording.limit(self.result.limit, self.name)

    @property
    def grade(self) -> wording.Rating | None:
        return wording.grade(self.value, self.metric)

    @property
    def rating(self) -> wording.Rating | None:
        """Returns the grade to show. A figure is never called good or fair beside a failure that it would belie."""
        return None if (self.status == "fail" or self.sums_up_a_failure) and self.grade != "poor" else self.grade

    @property
    def echoes(self) -> str | None:
        """Names the metric that the same cases moved, where this one adds nothing to it."""
        return self.result.echoes

    @property
    def compared(self) -> bool:
        return self.result.delta is not None

    @property
    def improved(self) -> bool:
        """Tells whether it really rose. A gain that only an edit of the cases brought about has failed instead."""
        return self.result.improved and self.status == "pass"

    @property
    def moved(self) -> bool:
        return bool(round(self.result.delta or 0.0, 4))

    @property
    def held(self) -> bool:
        """Tells whether it was compared, and there is nothing to say of it."""
        is_news = self.mark == "slipped" or self.improved or self.resized or self.at_worst
        return self.compared and self.status == "pass" and not is_news

    @property
    def change_scope(self) -> str:
        """Says what the change is over, where that is less than the figure beside it is."""
        if not self.compared or wording.score(self.result.current, self.name, self.result.limit) == self.after:
            return ""
        return (
            f"on the {wording.count(self.result.paired, 'case')} that both have" if self.metric else "on what both have"
        )

    @property
    def recorded(self) -> str:
        """Returns the baseline's figure in its own report, where this comparison gives it another."""
        own = self.result.recorded if self.own_baseline is None else self.own_baseline
        text = wording.score(own, self.name, self.result.limit)
        return text if own is not None and self.compared and text != self.before else ""

    @property
    def at_worst(self) -> bool:
        """Tells whether the baseline has the worst possible figure already, so that no change can fail on it."""
        return self.result.at_worst

    @property
    def by_wording(self) -> bool:
        """Tells whether it fell far, but only because the answers are worded differently."""
        real = self.result.substance or self.result
        return self.status == "pass" and self._drop(self.result) >= _LARGE_DROP > self._drop(real)

    @property
    def resized(self) -> bool:
        """Tells whether a size, a time or a cost, which no test covers, changed by a quarter or more."""
        least = max(_LARGE_GROWTH * (self.result.baseline or 0.0), _MACHINE_NOISE * (self.unit == "seconds"))
        return (
            self.compared and bool(self.unit) and self.before != self.after and abs(self.result.delta or 0.0) >= least
        )

    @property
    def _is_lower_better(self) -> bool:
        return self.metric is not None and self.metric.direction == "lower"

    @property
    def _is_tested(self) -> bool:
        return self.compared and self.metric is not None and definition_of(self.metric).may_block

    def _drop(self, change: MetricResult | RealChange) -> float:
        delta = change.delta or 0.0
        return round(delta if self._is_lower_better else -delta, 9) * self._is_tested


@dataclass(frozen=True)
class TagRow:
    """The metrics over the cases of one tag."""

    tag: str
    cases: int
    rows: dict[str, MetricRow]

    @classmethod
    def of(cls, part: SliceResult, metrics: Mapping[str, Metric], with_worse_cases: Set[str]) -> "TagRow":
        rows = {
            name: MetricRow(name, result, metrics.get(name), None, name in with_worse_cases)
            for name, result in part.metrics.items()
        }
        return cls(part.tag, part.cases, {name: row for name, row in rows.items() if row.value is not None})

    @property
    def strength(self) -> float:
        """Returns the tag's overall score, or its lowest score where it has none."""
        rows = [self.rows[OVERALL]] if OVERALL in self.rows else self.rows.values()
        return min((row.value or 0.0 for row in rows if row.grade), default=1.0)

    @property
    def weakest(self) -> MetricRow:
        """Returns the row that failed, or else fell furthest, or else is lowest."""

        def badness(row: MetricRow) -> tuple[int, bool, float, float]:
            return severity(row.status), bool(row.grade), -min(row.result.delta or 0.0, 0.0), -(row.value or 0.0)

        return max(self.rows.values(), key=badness)
