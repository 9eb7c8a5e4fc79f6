"""The view of past runs: the rows of the history, their trend, and the exports for a spreadsheet or a program."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from gate.metrics import BUILT_IN
from gate.records.rules import ANSWERED, OVERALL
from gate.records.runs import RunSummary
from gate.report import wording
from gate.report.text import render_sheet

POSTED = "(posted)"
"""The name of the runs that the server made of uploads and posted rows."""
SAMPLE = "(sample)"
SCORED = "scored"
"""Stands for the verdict of an upload that was held against nothing, and so passed nothing."""

_COLUMNS = (
    *("id", "name", "created_at", "label", "commit", "branch", "dirty", "verdict", "cases", "partial"),
    *("local", "recorded", "judge", "changed", "overall"),
)

BREAK = "┊"
_BARS = "▁▂▃▄▅▆▇█"
_SMALLEST_SPAN = 0.1  # stretching a smaller range over the full height would make noise look like news

ESTIMATE = "~ marks a mean of the scored cases. The verdict's figure was not kept, and may have been worse."


@dataclass(frozen=True)
class PastRun:
    summary: RunSummary
    local: bool
    """It is in this machine's database."""
    recorded: bool
    """It was recorded as a baseline."""
    changed: str = ""
    """What `what_changed` says of it and the previous whole run of the same spec."""

    @property
    def utc(self) -> datetime:
        return self.summary.created_at.astimezone(UTC)

    @property
    def commit(self) -> str:
        """Gives the short hash, with a star if some files were not committed."""
        commit = self.summary.commit
        return commit.sha[:7] + "*" * commit.dirty if commit else ""

    @property
    def verdict(self) -> str | None:
        return SCORED if self.summary.name == POSTED and not self.summary.checked else self.summary.verdict

    def figure(self, name: str) -> str:
        """Writes the verdict's figure for a metric or `overall`. Where that is lost, it writes the mean with a mark."""
        figures = self.summary.figures
        value = (self.summary.scored_means if figures is None else figures).get(name)
        is_unaffected = name == ANSWERED or (name in BUILT_IN and not BUILT_IN[name].may_block)
        return "~" * (figures is None and value is not None and not is_unaffected) + wording.score(value, name)

    @property
    def marks(self) -> list[str]:
        marks = {"baseline": self.recorded, "partial": self.summary.partial, f"{self.changed} changed": self.changed}
        return [mark for mark, applies in marks.items() if applies]


def what_changed(earlier: RunSummary, later: RunSummary) -> str:
    """Names what changed besides the app, since that makes a step in the scores which is not the app's."""
    is_whole = earlier.belongs_in_trend and later.belongs_in_trend
    differs = {
        "judge": earlier.judge_digest != later.judge_digest,
        "dataset": earlier.dataset_digest != later.dataset_digest,
        "metrics": is_whole and _graded(earlier) != _graded(later),
    }
    return wording.listed([name for name, changed in differs.items() if changed])


def _graded(summary: RunSummary) -> set[str]:
    """Names the metrics that `overall` may be a mean of."""
    names = {*summary.means, *(summary.counted or ())} - {OVERALL}
    return {name for name in names if name not in BUILT_IN or BUILT_IN[name].may_block}


@dataclass(frozen=True)
class Series:
    """One metric over the runs of a trend."""

    name: str
    values: list[float | None]

    @property
    def texts(self) -> list[str]:
        return [wording.score(value, self.name) for value in self.values]

    @property
    def ends(self) -> tuple[str, str]:
        """Writes its oldest figure and its newest."""
        known = [wording.score(value, self.name) for value in self.values if value is not None]
        return known[0], known[-1]


class Trend:
    """The figures of whole runs, oldest first. It is false if no metric has two of them."""

    def __init__(self, runs: Sequence[RunSummary]) -> None:
        self.runs = [run for run in runs if run.belongs_in_trend]
        self.changes = ["", *(what_changed(*pair) for pair in pairwise(self.runs))]
        """For each run, what changed since the one before. The line breaks there."""
        figures = [run.figures or {} for run in self.runs]
        names = dict.fromkeys((OVERALL, *(name for each in reversed(figures) for name in each)))
        lines = (Series(name, [each.get(name) for each in figures]) for name in names)
        self.series = [line for line in lines if sum(value is not None for value in line.values) > 1]

    def __bool__(self) -> bool:
        return bool(self.series)

    def sparkline(self, series: Series) -> str:
        known = [value for value in series.values if value is not None]
        span, middle = max(max(known) - min(known), _SMALLEST_SPAN), min(known) / 2 + max(known) / 2
        bars = (
            "·" if value is None else _BARS[round(((value - middle) / span + 0.5) * (len(_BARS) - 1))]
            for value in series.values
        )
        return "".join(BREAK * bool(changed) + bar for changed, bar in zip(self.changes, bars, strict=True))


def metric_names(runs: Sequence[PastRun]) -> list[str]:
    names = (name for run in runs for name in (*run.summary.means, *(run.summary.counted or ())))
    return [name for name in dict.fromkeys(names) if name != OVERALL]


def history_json(runs: Sequence[PastRun]) -> str:
    rows = []
    for run in runs:
        fields, figures = _fields(run), run.summary.figures
        metrics = figures and {name: value for name, value in figures.items() if name != OVERALL}
        aliases = {"verdict_overall": fields["overall"], "verdict_metrics": metrics}
        rows.append({**fields, "metrics": metrics or {}, "meta": run.summary.meta, **aliases})
    return json.dumps(rows, indent=2) + "\n"


def history_csv(runs: Sequence[PastRun]) -> str:
    """Writes a row for each run: its fields, its figures, its metadata, and the figures under their other names."""
    metrics = metric_names(runs)
    keys = list(dict.fromkeys(key for run in runs for key in run.summary.meta))
    aliases = ["verdict_overall", *(f"verdict_metrics.{name}" for name in metrics)]
    titles = (f"metrics.{name}" if name in (*_COLUMNS, *aliases) else name for name in metrics)
    rows = []
    for run in runs:
        fields, figures = _fields(run), [*map((run.summary.figures or {}).get, metrics)]
        rows.append([*fields.values(), *figures, *map(run.summary.meta.get, keys), fields["overall"], *figures])
    return render_sheet([*_COLUMNS, *titles, *(f"meta.{key}" for key in keys), *aliases], rows)


def _fields(run: PastRun) -> dict[str, Any]:
    summary, commit = run.summary, run.summary.commit
    fields = {
        **dict(summary),
        "created_at": run.utc.isoformat(timespec="seconds"),
        "commit": commit and commit.sha,
        "branch": commit and commit.branch,
        "dirty": commit and commit.dirty,
        "verdict": run.verdict,
        "overall": (summary.figures or {}).get(OVERALL),
        "local": run.local,
        "recorded": run.recorded,
        "changed": run.changed or None,
    }
    return {column: fields[column] for column in _COLUMNS}
