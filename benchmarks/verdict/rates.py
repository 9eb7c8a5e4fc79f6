"""The main tables: how often a pull request is blocked or warned, and what it costs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from benchmarks.verdict.gating import Trials, first_baseline, gate
from benchmarks.verdict.noise import App, make_cases
from gate.records.rules import AUTO
from gate.verdict.statistics import EPSILON

GROUP_SIZE = 5
HARMLESS = "harmless"
REDRAWN = "harmless, with a fifth of the cases drawn anew"
TENTH = "a tenth of the cases broken"
FIFTH = "a fifth of the cases broken"
ERRATIC = "every answer wrong one time in five"

CHANGES: dict[str, Callable[[App, np.random.Generator], App]] = {
    HARMLESS: lambda app, rng: app,
    REDRAWN: lambda app, rng: app.redrawn(rng, 0.2),
    TENTH: lambda app, rng: app.broken(rng, 0.1),
    FIFTH: lambda app, rng: app.broken(rng, 0.2),
    ERRATIC: lambda app, rng: app.erratic(0.2),
}
_PLAIN_DROP = 0.05


@dataclass(frozen=True)
class Scenario:
    cases: int
    change: str
    trials: Trials = AUTO
    group_size: int = 1
    declared: bool = True
    """The dataset names its groups."""


@dataclass(frozen=True)
class Rates:
    blocked: float
    warned: float
    lists_worse: float
    """How often the report lists any case as worse."""
    calls: float
    """The answers that were asked for and judged, for each case."""
    plain: float
    """How often a plain threshold on the drop of any mean would have blocked."""


def simulate(scenario: Scenario, runs: int, seed: int) -> Rates:
    """Gates `runs` pull requests, each to a new random app that has just recorded its first baseline."""
    rng = np.random.default_rng([seed, scenario.cases, [*CHANGES].index(scenario.change), scenario.group_size])
    cases = make_cases(scenario.cases, scenario.group_size if scenario.declared else 1)
    rows = []
    for _ in range(runs):
        app = App.random(rng, scenario.cases, scenario.group_size)
        baseline = first_baseline(app, cases, rng, scenario.trials)
        gated = gate(CHANGES[scenario.change](app, rng), cases, baseline, rng, scenario.trials)
        verdict, fall = gated.decision.verdict, -min(row.delta or 0.0 for row in gated.decision.metrics.values())
        lists_worse = any(change.direction == "worse" for change in gated.decision.changes)
        rows.append((verdict == "fail", verdict == "warn", lists_worse, gated.calls, fall >= _PLAIN_DROP - EPSILON))
    return Rates(*map(fmean, zip(*rows, strict=True)))


def headline(runs: int, seed: int) -> Iterator[str]:
    yield "| Change, at 100 cases | Blocked | Warned | Lists worse cases | Calls a case | A mean falls by 0.05 | Runs |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for change, cost in {HARMLESS: 1, REDRAWN: 2, TENTH: 4, FIFTH: 10, ERRATIC: 4}.items():
        times = max(1, runs // cost)
        rates = simulate(Scenario(100, change), times, seed)
        shares = " | ".join(f"{share:.1%}" for share in (rates.blocked, rates.warned, rates.lists_worse))
        yield f"| {change} | {shares} | {rates.calls:.2f} | {rates.plain:.0%} | {times:,} |"


def by_size(runs: int, seed: int) -> Iterator[str]:
    shares = {HARMLESS: 1, REDRAWN: 1, TENTH: 8, FIFTH: 8, ERRATIC: 8}
    yield f"| Cases | {' | '.join(shares)} |"
    yield "|--:|" + "--:|" * len(shares)
    for size, cost in {20: 2, 40: 2}.items():
        times = {change: max(1, runs // cost // share) for change, share in shares.items()}
        blocked = {change: simulate(Scenario(size, change), times[change], seed).blocked for change in shares}
        yield f"| {size} | {' | '.join(f'{blocked[change]:.1%} of {times[change]}' for change in shares)} |"


def by_trials(runs: int, seed: int) -> Iterator[str]:
    yield "| `trials`, at 100 cases | Harmless: blocked | warned | calls a case | A tenth broken: blocked |"
    yield "|--:|--:|--:|--:|--:|"
    for trials in (1, 3):
        harmless = simulate(Scenario(100, HARMLESS, trials), max(1, runs // 4), seed)
        broken = simulate(Scenario(100, TENTH, trials), max(1, runs // 8), seed)
        figures = f"{harmless.blocked:.1%} | {harmless.warned:.1%} | {harmless.calls:.2f} | {broken.blocked:.1%}"
        yield f"| {trials} | {figures} |"


def by_grouping(runs: int, seed: int) -> Iterator[str]:
    yield "| Cases, five to a group | Harmless blocked, `group` left out | With `group` | A fifth broken, with it |"
    yield "|--:|--:|--:|--:|"
    for size in (40, 100):
        cells = (
            simulate(Scenario(size, HARMLESS, group_size=GROUP_SIZE, declared=False), max(1, runs // 10), seed),
            simulate(Scenario(size, HARMLESS, group_size=GROUP_SIZE), max(1, runs // 10), seed),
            simulate(Scenario(size, FIFTH, group_size=GROUP_SIZE), max(1, runs // 20), seed),
        )
        yield f"| {size} | {' | '.join(f'{rates.blocked:.1%}' for rates in cells)} |"
