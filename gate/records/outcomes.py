"""What reports show: the outcome of a gate, and the standings of several runs."""

from typing import Literal

from pydantic import Field

from gate.records.base import Record
from gate.records.decisions import Decision, MetricResult
from gate.records.runs import Run, RunSummary


class Baseline(Record):
    """A recorded run, and how it was found."""

    run: Run
    source: str
    """Where it was read, for people: "branch ragate-baselines", "default.baseline.json"."""
    relation: Literal["base", "ancestor", "latest", "given"] = "given"
    """It is the base commit's own, that of its nearest recorded ancestor, the newest there is, or a named file."""
    distance: int | None = None
    """For an ancestor: how many commits it lies behind the base."""
    name: str | None = None
    """What `--baseline` takes to find it again, where a person chose it."""


class Advice(Record):
    """A failure group that is large enough to act on."""

    group: str
    metric: str
    cases: int
    """How many cases scored under 0.5."""
    scored: int
    mean: float
    examples: tuple[str, ...]


class Diagnosis(Record):
    failures: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """For each failure group, the ids of its cases."""
    advice: tuple[Advice, ...] = ()


class Outcome(Record):
    name: str
    decision: Decision
    spec: str | None = None
    """The spec's path from the root of its repository."""
    run: Run | None = None
    """`None` when nothing was evaluated."""
    baseline: Baseline | None = None
    compared: Run | None = None
    """The baseline's comparable cases, scored as the run's were."""
    diagnosis: Diagnosis = Diagnosis()
    trend: tuple[RunSummary, ...] = ()
    """Main's baselines, oldest first; without a baseline, the earlier local runs."""
    own_point: RunSummary | None = None
    """The run as the history has it, when the decision here is a later comparison and not the run's own."""
    is_recorded: bool = False
    """The run has just been recorded as the baseline."""


class Lead(Record):
    """One run is ahead of another on these metrics, by more than chance and the tolerance. Runs are positions."""

    ahead: int
    behind: int
    metrics: tuple[str, ...]


class DifferingCase(Record):
    id: str
    scores: dict[str, tuple[float | None, ...]]
    """Each run's score on the metrics where they differ, the most telling metric first."""


class Standings(Record):
    runs: tuple[Run, ...]
    """The runs as they were named, cut to the cases that all have, and all scored as the last one was."""
    sizes: tuple[int, ...]
    """How many cases each run had."""
    results: tuple[dict[str, MetricResult], ...]
    """Each run's figures against the first's, with `overall` last. The first is held against itself."""
    best: int | None
    contenders: tuple[int, ...]
    """The runs that no other one clearly beats."""
    leads: tuple[Lead, ...]
    differing: tuple[DifferingCase, ...]
    unlike: tuple[str, ...] = ()
    """The metrics on which some run could not be scored as the last one was."""
    barred: tuple[int, ...] = ()
    """The runs that break a hard rule or crash under one, and so neither win nor stand in another's way."""
    unjudged: tuple[int, ...] = ()
    """The runs that have too many errors to be ranked."""
