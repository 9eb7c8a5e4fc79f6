"""Writes numbers and short phrases for every report, as plain text."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

from gate.metrics import BUILT_IN
from gate.records.decisions import MetricResult, Sensitivity
from gate.records.outcomes import Outcome
from gate.records.rules import ACCESS, Limit, Metric
from gate.records.runs import Run

Rating = Literal["good", "fair", "poor"]

GOOD = 0.8
FAIR = 0.6
LARGE = 100  # a figure that needs no decimals
MISSING = "–"
UNANSWERED = "A case that the app crashed on or declined counts as the worst score."

_WHOLE = ("words", "tokens")
_SYMBOLS = {"seconds": " s"}
_DIGEST = re.compile("digest:[0-9a-f]{32}")
_RELATIONS = {
    "base": "recorded for the base of this change",
    "ancestor": "the nearest recorded ancestor of the base",
    "latest": "the newest one recorded",
}


def unit(name: str) -> str:
    """Names what a metric counts, such as "seconds". It is empty for a score."""
    return BUILT_IN[name].unit if name in BUILT_IN else ""


def grade(value: float | None, metric: Metric | None = None) -> Rating | None:
    """Rates a score, or returns `None` for a figure that does not run from 0 to 1 with 1 the best, like a latency."""
    if value is None or not 0 <= value <= 1 or (metric and (metric.direction == "lower" or unit(metric.name))):
        return None
    rounded = round(value, 9)
    if metric and metric.name == ACCESS and rounded < 1:  # one breach is too many
        return "poor"
    return "good" if rounded >= GOOD else "fair" if rounded >= FAIR else "poor"


def score(value: float | None, name: str = "", limit: Limit | None = None) -> str:
    """Writes a metric's figure, with more than two decimals where it would look like 0, 1 or a limit that it is not."""
    if value is None:
        return MISSING
    if unit(name) == "dollars":
        return dollars(value)
    if unit(name) in _WHOLE:
        return f"{value:,.0f}"
    value = round(value, 9) or 0.0
    marks = {0, 1, *((limit.min, limit.max) if limit else ())} - {value}
    places = next((places for places in (2, 3) if round(value, places) not in marks), 4)
    return (f"{value:.3g}" if abs(value) >= 1e6 else f"{value:.{places}f}") + _SYMBOLS.get(unit(name), "")


def change(value: float | None, name: str = "") -> str:
    size = value and round(abs(value), 9)
    return ("" if not (value and size) else "+" if value > 0 else "-") + score(size, name)


def difference(before: float | None, after: float | None, name: str = "") -> str:
    """Writes the change between two figures. That of whole numbers agrees with the numbers as they are written."""
    if before is None or after is None:
        return MISSING
    return change(round(after) - round(before) if unit(name) in _WHOLE else after - before, name)


def interval(result: MetricResult) -> str:
    """Writes the 95% interval of a change. It is empty when there is none, or when no case moved."""
    if result.interval is None or not any(result.interval):
        return ""
    return " to ".join(f"{bound:+.2f}" if round(bound, 2) else "0.00" for bound in result.interval)


def limit(value: Limit | None, name: str = "") -> str:
    """Writes a limit in the spec's own words, as in "min 0.85, max_broken 3"."""
    if value is None:
        return ""
    bounds = {"min": value.min, "max": value.max, "max_drop": value.max_drop}
    parts = [
        f"{key} {threshold(bound)}{_SYMBOLS.get(unit(name), '')}" for key, bound in bounds.items() if bound is not None
    ]
    others = {"max_rise": value.max_rise, "max_broken": value.max_broken}
    parts += [f"{key} {bound:g}" for key, bound in others.items() if bound is not None]
    return ", ".join(parts + ["by tag"] * bool(value.tags))


def threshold(value: float) -> str:
    """Writes a number from the spec as the user did, but a small one with the two decimals that scores have."""
    value = round(value, 6)
    return f"{value:.2f}" if round(value, 2) == value < LARGE else f"{value:,.10g}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """Names the first few and counts the rest, as in "a, b, c and 4 more"."""
    shown = [*names] if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def age(span: timedelta) -> str:
    for noun, seconds in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if span.total_seconds() >= seconds:
            return f"{count(int(span.total_seconds() // seconds), noun)} old"
    return "under a minute old"


def cost(run: Run) -> str:
    """Returns what the run's judge cost, or "free" for a judge that charges nothing."""
    usd = run.usage.cost_usd
    if run.judge.free and not usd:
        return "free"
    return dollars(usd)


def dollars(usd: float | None) -> str:
    """Writes a cost so that a tiny one never rounds to nothing. That of a model with no price is "unknown"."""
    if usd is None:
        return "unknown"
    if usd == 0:
        return "$0"
    return f"${usd:,.2f}" if usd >= 0.1 else f"${usd:.4f}" if usd >= 0.0001 else "under $0.0001"


def usage(run: Run) -> str:
    """Sums up the requests, the tokens, and the requests that the baseline and the cache spared."""
    used = run.usage
    tokens = f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out"
    return f"{count(used.requests, 'request')} sent, {used.saved_requests:,} saved; {tokens}"


def size(run: Run, trials: int) -> str:
    return count(len(run.cases), "case") + (f", {trials} trials each" if trials > 1 else "")


def sensitivity(value: Sensitivity) -> str:
    text = f"With these questions, {value.metric} could fall by up to {score(value.drop)} out of 1 and still pass."
    ways = {"question": value.cases_to_halve, "trial": value.trials_to_halve}
    halving = " or ".join(count(number, noun) for noun, number in ways.items() if number)
    return f"{text} About {halving} in all would halve that margin." if halving else text


def baseline_origin(outcome: Outcome) -> str:
    """Says how the baseline was chosen, how old it is, and where it was read."""
    baseline = outcome.baseline
    if baseline is None:
        return ""
    recorded = baseline.run.created_at
    is_older = outcome.run is not None and outcome.run.created_at >= recorded
    parts = [
        _RELATIONS.get(baseline.relation),
        baseline.distance and f"{count(baseline.distance, 'commit')} behind it",
        age(outcome.run.created_at - recorded) if outcome.run and is_older else f"made on {recorded:%Y-%m-%d}",
        f"from {baseline.source}",
    ]
    return ", ".join(part for part in parts if part)


def commit(run: Run) -> str:
    """Returns the short hash, or an empty text for a run made outside git."""
    return run.commit.sha[:7] if run.commit else ""


def without_digests(text: str) -> str:
    """Replaces the hashes that stand for texts under `store_text: false`, since they tell a reader nothing."""
    return _DIGEST.sub("(not stored)", text)
