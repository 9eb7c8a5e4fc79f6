"""Looks up in a comparison what the rules need to know. It decides nothing: the levels are all in `rules.py`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np

from gate.metrics import aggregate, definition_of
from gate.metrics.agents import APP_COST, APP_TOKENS, forbidden_calls
from gate.metrics.judged import NOT_ENGLISH
from gate.metrics.plain import failed_check
from gate.metrics.required import MUST_PASS_ON, missing_facts
from gate.metrics.summary import ABSENT
from gate.records.cases import Breach
from gate.records.rules import ANSWERED, PHRASE_SETTINGS
from gate.records.runs import LARGEST_SCORE, CaseRun, Run, Trial
from gate.verdict.compare import Comparison
from gate.verdict.edits import override_edits
from gate.verdict.figures import drop
from gate.verdict.grades import PASS_MARK
from gate.verdict.scores import may_block
from gate.verdict.statistics import EPSILON, present

BEST_KNOWN = "correctness"
_MOST_OF_A_DROP = 0.75
_GRAVEST_BREACH_FIRST = get_args(Breach.model_fields["kind"].annotation)


class Errors(NamedTuple):
    metric: str
    errors: int
    total: int
    """The cases of which the errors are a share."""
    of_app: bool


def count_errors(c: Comparison) -> Iterator[Errors]:
    """Yields each metric's errors among all cases, and the judge's own among those that the metric applies to."""
    crashed = int((c.scores.crashed.sum(axis=1) == c.scores.trials).sum())
    for name in c.scores.names:
        result = c.results[name]
        of_app = 0 < result.errors <= crashed
        yield Errors(name, result.errors - crashed, result.scored + result.errors, of_app=False)
        yield Errors(name, crashed if of_app else result.errors, len(c.run.cases), of_app)


def commonest_error(c: Comparison, metrics: Sequence[str]) -> str:
    """Returns the app's own error where that is why a case has no score, and otherwise the error in scoring it."""
    entries = c.scores.only(c.breaks.errored).entries
    scores = ((trial, trial.scores.get(name)) for entry in entries for trial in entry.trials for name in metrics)
    return _commonest(trial.answer.error or score.error for trial, score in scores if score and score.error)


def commonest_skip(c: Comparison, metrics: Sequence[str]) -> str:
    return _commonest(entry.score(name).skipped for entry in c.run.cases for name in metrics)


def _commonest(texts: Iterable[str | None]) -> str:
    counts = Counter(filter(None, texts))
    return min(counts, key=lambda text: (-counts[text], text), default="")


def unscored_outside_english(run: Run) -> dict[str, set[str]]:
    """Returns, by metric, the cases that the keyless judge left unscored for their language."""
    unscored: dict[str, set[str]] = {}
    for entry in run.cases if any(finding.not_english for finding in run.findings.values()) else ():
        for name, score in entry.trials[0].scores.items():
            if score == NOT_ENGLISH:
                unscored.setdefault(name, set()).add(entry.case.id)
    return unscored


def has_bounds(c: Comparison) -> bool:
    return any(limit.min is not None or limit.max is not None or limit.tags for limit in c.limits.values())


def has_hard_rules(c: Comparison) -> bool:
    return any(entry.case.has_hard_rules for entry in c.run.cases)


def access_breaches(run: Run, *, by_main: bool) -> dict[str, Breach]:
    """Gives each case's gravest breach, the gravest first. A rerun counts, and so does an earlier turn, by its id."""
    answers = ((entry.case.id, trial.answer) for entry in run.cases for trial in entry.every_trial)
    found = [(one.turn or case, one) for case, answer in answers for one in answer.breaches if one.by_main == by_main]
    gravest: dict[str, Breach] = {}
    for case, breach in sorted(found, key=lambda pair: _GRAVEST_BREACH_FIRST.index(pair[1].kind)):
        gravest.setdefault(case, breach)
    return gravest


def must_pass_misses(run: Run) -> dict[str, dict[str, Any]]:
    """Describes, for each `must_pass` case that does not pass, its first failing trial. Reruns are ignored."""
    return {entry.case.id: miss for entry in run.cases if entry.case.must_pass and (miss := _miss(run, entry))}


def _miss(run: Run, entry: CaseRun) -> dict[str, Any] | None:
    for index, trial in enumerate(entry.trials):
        scores = {name: trial.scores[name] for name in MUST_PASS_ON if name in trial.scores}
        if wrong := [name for name, score in scores.items() if score.value is not None and score.value < 1]:
            facts, check = missing_facts(run, entry.case.facts, trial), failed_check(run, entry.case, trial)
            return {"trial": index, "metrics": wrong, "errored": False, "missing_facts": facts, "failed_check": check}
        if (errored := [name for name, score in scores.items() if score.error]) or trial.answer.error:
            return {"trial": index, "metrics": errored, "errored": True}
    return None


def unanswered_past(c: Comparison, name: str, ceiling: float, tag: str | None) -> tuple[int, int] | None:
    """Counts the unanswered cases and all cases, if a ceiling on time holds only because those have no time.

    They count as slower than any ceiling, since timing out must not do better than being slow.
    """
    if definition_of(metric := c.metrics[name]).unit != "seconds":
        return None
    rows, column = [tag is None or tag in entry.case.tags for entry in c.scores.entries], c.scores.names.index(name)
    times, missing = c.scores.scored[rows, column], c.scores.errored[rows, :, column].any(axis=1)
    counted = aggregate(metric, present(np.where(missing, LARGEST_SCORE, times)).tolist())
    return (int(missing.sum()), len(times)) if (counted or 0) > ceiling + EPSILON else None


def by_interest(c: Comparison) -> list[str]:
    """Orders the metrics by their drop, after correctness. `answered` leads when it explains most of the drop.

    A metric that wording moved too comes last, since it says less than the one that it fell with.
    """
    drops = {metric.name: drop(metric, c.results[metric.name]) for metric in filter(may_block, c.scores.metrics)}
    refusals_lead = drops.get(ANSWERED, 0.0) >= _MOST_OF_A_DROP * max(drops.values(), default=0.0)

    def rank(name: str) -> tuple[bool, bool, bool, float]:
        is_reworded = bool(definition_of(c.metrics[name]).wording and c.results[name].substance)
        return not (name == ANSWERED and refusals_lead), name != BEST_KNOWN, is_reworded, -drops.get(name, 0.0)

    return sorted(c.scores.names, key=rank)


def at_worst(c: Comparison) -> list[str]:
    """Lists the tested metrics on which every case has the worst score, on main as in the run."""
    results = ((metric, c.whole.results[metric.name]) for metric in c.scores.metrics)
    return [
        metric.name
        for metric, result in results
        if result.p is not None and result.baseline == result.current == float(metric.direction == "lower")
    ]


class LostScores(NamedTuple):
    cases: list[str]
    metrics: list[str]
    may_hide_a_drop: bool


def lost_scores(c: Comparison) -> LostScores | None:
    """Finds the scores that only main has, but for a refusal, or a judge's error that left nothing unchecked.

    They may hide a drop where an error or a loss of all scores leaves a changed answer unchecked, where an evaluator
    or a check failed, and where more are lost than `max_errors` allows.
    """
    old, new, changed = c.pairs.old, c.pairs.new, c.pairs.answer_changed[:, None]
    is_exempt = [one.case.unanswerable or any(map(_gives_no_answer, one.trials)) for one in new.entries]
    watched = {*c.limits, *([APP_COST] if c.result(APP_TOKENS).scored else [])}  # a new model may have no price
    is_watched = [name != ANSWERED and (may_block(c.metrics[name]) or name in watched) for name in new.names]
    was_cleared = np.array([case in c.breaks.flaky for case in new.ids], dtype=bool)[:, None]
    by_chance = new.failed & [metric.judged for metric in new.metrics] & (~changed | was_cleared)
    counts = (~np.array(is_exempt, dtype=bool)[:, None] | new.failed) & is_watched & ~by_chance
    had, has = (~np.isnan(side.counted) & counts for side in (old, new))
    if not (lost := had & ~has).any():
        return None
    net = lost.sum(axis=0) - (has & ~had).sum(axis=0)
    is_many = (net > np.maximum(c.gate.max_errors * had.sum(axis=0), 1)) | (2 * net > had.sum(axis=0))
    is_unchecked = lost & (new.failed | (changed & ~has.any(axis=1, keepdims=True)))
    return LostScores(new.ids_where(lost), new.names_where(lost), bool(is_many.any() or is_unchecked.any()))


def _gives_no_answer(trial: Trial) -> bool:
    return bool(trial.answer.breaches) or trial.scores.get(ANSWERED, ABSENT).value == 0


def poor_new_cases(c: Comparison) -> list[str]:
    """Lists the cases that main lacks, and whose answer is wrong on some metric of substance."""
    added = c.scores.only({*c.dataset.added})
    of_answers = np.array([metric.stage != "retrieval" for metric in added.metrics], dtype=bool)
    counts = of_answers & added.blocking & ~added.informational
    return added.ids_where(((added.counted - PASS_MARK) * added.signs < 0) & counts)


def unjudged_on_main(c: Comparison) -> list[str]:
    """Lists the changed answers that may be worse, and whose answer on main could not be scored."""
    old, new = c.pairs.old, c.pairs.new
    is_best = new.counted == (new.signs > 0)
    return new.ids_where(old.failed & np.isnan(old.counted) & new.blocking & ~is_best & c.pairs.answer_changed[:, None])


def left_without_checks(c: Comparison, baseline: Run) -> list[str]:
    """Lists the cases that main scored, and of which the change leaves only whether they get an answer."""
    new, names = c.pairs.new, [name for name, one in baseline.metrics.items() if may_block(one) and name != ANSWERED]
    is_scored = (~np.isnan(new.counted) | new.failed) & new.blocking & [name != ANSWERED for name in new.names]
    bare = {*new.ids_where(~np.asarray(is_scored.any(axis=1, keepdims=True)))}
    bare -= {entry.case.id for entry in new.entries if any(trial.answer.breaches for trial in entry.trials)}
    return [
        entry.case.id
        for entry in baseline.cases
        if entry.case.id in bare
        if (scored := {name for name in names if entry.score(name).value is not None})
        if entry.case.id in c.dataset.rejudged or scored.isdisjoint(c.run.metrics)
    ]


def own_reading(c: Comparison) -> dict[str, Any]:
    """Collects the overrides and the phrases that the change adds or removes, for a reviewer to read."""
    rules = [side.rules for side in (c.as_given, c.baseline) if side]
    phrases = {name: sorted({*getattr(rules[0], name)} ^ {*getattr(rules[-1], name)}) for name in PHRASE_SETTINGS}
    phrases["citation_pattern"] = sorted({rules[0].citation_pattern or ""} - {"", rules[-1].citation_pattern})
    return {
        "overrides": [*override_edits(c.run, c.compared, c.baseline)],
        "phrases": {name: own for name, own in phrases.items() if own},
    }


def reports_calls(run: Run | None) -> bool:
    return run is not None and any(answer.tool_calls is not None for answer in run.answers())


def forbidden_tools(run: Run) -> dict[str, list[str]]:
    """Gives, by case, the forbidden tools that any of its answers called."""
    found = {
        entry.case.id: {name for one in entry.every_trial for name in forbidden_calls(rule, one.answer)}
        for entry in run.cases
        if (rule := entry.case.forbidden_tools)
    }
    return {case: sorted(names) for case, names in found.items() if names}


def is_access_unchecked(entry: CaseRun) -> bool:
    """Tells whether a case has an access rule and only crashes, which may have come after a forbidden retrieval."""
    return entry.case.has_access_rules and all(trial.answer.error for trial in entry.every_trial)


def are_tools_unchecked(entry: CaseRun) -> bool:
    """Tells whether a case has `forbidden_tools`, and only crashes without showing what it had called."""
    answers = (trial.answer for trial in entry.every_trial)
    return bool(entry.case.forbidden_tools) and all(one.error and one.tool_calls is None for one in answers)


def new_tools(run: Run, baseline: Run | None) -> dict[str, list[str]]:
    """Gives each tool that main never called, with the cases that call it. Main must have reported its calls."""
    if not (baseline and reports_calls(baseline)):
        return {}
    known = {call.name for answer in baseline.answers() for call in answer.tool_calls or ()}
    found: dict[str, list[str]] = {}
    for entry in run.cases:
        for name in sorted({call.name for one in entry.every_trial for call in one.answer.tool_calls or ()} - known):
            found.setdefault(name, []).append(entry.case.id)
    return found
