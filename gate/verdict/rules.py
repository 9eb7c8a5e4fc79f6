"""All that can block a change or warn of it. `RULES`, at the end, lists the rules, and docs/verdict.md explains them.

A rule is a function from the comparison to reasons, and the gravest reason sets the verdict. To add one, write it
here and give it a row in `RULES`. Its reason may bring its own sentence, and then no other file needs to change:

    def lost_citations(c: Comparison) -> Iterator[Reason]:
        sides = zip(c.pairs.old.entries, c.pairs.new.entries, strict=True)
        answers = ((new.case.id, old.trials[0].answer, new.trials[0].answer) for old, new in sides)
        if ids := [case for case, was, now in answers if was.citations and not now.citations]:
            text = f"{len(ids)} answers no longer cite a source."
            yield Reason.of("lost_citations", "fail", cases=ids, text=text, todo="Bring the citations back.")

`c.pairs` has the cases of both sides in one order, `c.results` each metric's figures, and `c.run` every case of the
run. `c.whole` is the same comparison with the cases that `--only` left out, and `c.baseline` is main as it was stored.
The reasons below leave `text` out, and are worded by their code in `gate/report/sentences.py`.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from gate.metrics.agents import APP_COST, APP_TOKENS
from gate.records.decisions import Level, MetricResult, Reason, SliceResult, Verdict, severity
from gate.records.rules import ACCESS, ANSWERED, OVERALL, Bounds, Limit
from gate.records.runs import Run
from gate.verdict import edits, evidence, novelty
from gate.verdict.breaks import Balance
from gate.verdict.compare import Comparison
from gate.verdict.figures import default_max_drop, drop, is_regression, movement
from gate.verdict.rewriting import measure_rewriting
from gate.verdict.scores import may_block
from gate.verdict.statistics import EPSILON

FELL = ("regression", "small_regression", "possible_regression", "max_drop")
"""The codes which say that a mean over all cases got worse."""

_DOUBTFUL_P = 0.2  # a drop that is not beyond chance warns up to this p
_DOUBTFUL_P_IF_WARNED = 0.1  # breaks that lasted, and rewritten answers, have a warning of their own
_CERTAIN_SHARE, _CERTAIN_GROUPS, _CERTAIN_BREAKS_PER_FIX = 0.1, 3, 5
_UNCHECKED_SHARE, _UNCHECKED_CASES = 0.1, 5


# 1. Could not evaluate


def could_not_evaluate(c: Comparison) -> Iterator[Reason]:
    """Too many errors, nothing scored, or a hard rule that cannot be checked.

    Bad input stops a run before this, and so does a fork's lack of a secret: see `run_gate` in `gate/pipeline/gate.py`.
    """
    overrun = [one for one in evidence.count_errors(c.whole) if one.errors > c.errors_allowed(one.total)]
    asked = [name for name in c.scores.names if name != ANSWERED] or c.scores.names
    if overrun:
        worst = max(overrun, key=lambda one: one.errors)
        details = {"max_errors": c.gate.max_errors, "commonest": evidence.commonest_error(c, [worst.metric])}
        yield Reason.of("errors", "error", **worst._asdict(), **details)
    elif not any(c.whole.results[name].scored for name in asked):
        if not (c.run.cases and all(trial.answer.breaches for entry in c.run.cases for trial in entry.trials)):
            why = evidence.commonest_error(c, asked) or evidence.commonest_skip(c, asked)
            yield Reason.of("nothing_scored", "error", commonest=why)
    elif most := max(c.results[name].errors for name in c.scores.names):
        why = evidence.commonest_error(c, c.scores.names)
        yield Reason.of("some_errors", errors=most, total=len(c.run.cases), commonest=why)
    if crashing := [entry.case.id for entry in c.run.cases if evidence.is_access_unchecked(entry)]:
        yield Reason.of("access_unchecked", "error", metric=ACCESS, cases=crashing)
    yield from _tools_unchecked(c)


def _tools_unchecked(c: Comparison) -> Iterator[Reason]:
    """`expected_tools` only warn where main's app did not report its calls either."""
    ruled = [entry for entry in c.run.cases if entry.case.forbidden_tools or entry.case.expected_tools]
    if crashing := [entry.case.id for entry in ruled if evidence.are_tools_unchecked(entry)]:
        yield Reason.of("tools_unchecked", "error", cases=crashing)
    elif ruled and not evidence.reports_calls(c.run):
        blocks = evidence.reports_calls(c.baseline) or any(entry.case.forbidden_tools for entry in ruled)
        yield Reason.of("tools_unreported", "error" if blocks else "warn", cases=[entry.case.id for entry in ruled])


# 2. Hard rule


def hard_rule(c: Comparison) -> Iterator[Reason]:
    """One answer that breaks an access rule, `forbidden_tools` or `must_pass`, whatever main did."""
    yield from _breaches(c, by_main=False)
    if called := evidence.forbidden_tools(c.run):
        names = sorted({name for own in called.values() for name in own})
        yield Reason.of("forbidden_tools", "fail", cases=called, tools=names, called=[*called.values()])
    if misses := evidence.must_pass_misses(c.as_given):
        # What only a stand-in for the spec's judge objects to is a warning.
        by_stand_in = c.run.judge.fallback and all(
            not miss["errored"] and all(c.metrics[name].judged for name in miss["metrics"]) for miss in misses.values()
        )
        metrics = [*dict.fromkeys(name for miss in misses.values() for name in miss["metrics"])]
        details = {"misses": [*misses.values()], "by_stand_in": by_stand_in, "sets_status_of": metrics}
        yield Reason.of("must_pass", "warn" if by_stand_in else "fail", cases=misses, **details)


def _breaches(c: Comparison, *, by_main: bool) -> Iterator[Reason]:
    if found := evidence.access_breaches(c.as_given, by_main=by_main):
        details = {"breaches": [*found.values()], "is_private": not c.as_given.store_text}
        yield Reason.of("access", "fail", metric=ACCESS, cases=found, **details)


# 3. Limit


def limit(c: Comparison) -> Iterator[Reason]:
    """`max_drop`, `critical`, `min`, `max`, `max_rise` and `max_broken`. These are plain thresholds, with no test."""
    for name in (*evidence.by_interest(c.whole), OVERALL):
        yield from _max_drop(c.whole, name)
    yield from _critical(c.whole)
    for name, own in c.limits.items():
        yield from bounds(c.whole, name, c.whole.result(name), own)
        yield from _max_rise(c.whole, name, own)
        if own.max_broken is not None and len(broken := c.breaks.broken_on(name)) > own.max_broken:
            yield Reason.of("max_broken", "fail", metric=name, cases=broken, allowed=own.max_broken)
        slices = {part.tag: part for part in c.whole.slices} if own.tags else {}
        for tag in sorted(own.tags):
            if tag in slices:
                yield from bounds(c.whole, name, slices[tag].metrics.get(name), own.tags[tag], tag)
            elif not c.run.partial:
                yield Reason.of("unchecked_limit", "warn", metric=name, tag=tag)


def _max_drop(c: Comparison, name: str) -> Iterator[Reason]:
    """The default goes by substance, and the spec's own by the mean as it is shown. A failed test says it already."""
    metric, result, most = c.metrics[name], c.result(name), c.limits.get(name, Limit()).max_drop
    if is_regression(metric, result, c.gate):
        return
    if most is not None and name != OVERALL:
        result = result.replace(substance=None)
    if not most and (most := default_max_drop(result)) is not None:
        most += float(c.pairs.bias.margin[:, c.pairs.new.names.index(name)].mean())
    if most is not None and drop(metric, result) >= max(most - EPSILON, EPSILON):
        yield Reason.of("max_drop", "fail", metric=name, movement=movement(metric, result), max_drop=most)


def _critical(c: Comparison) -> Iterator[Reason]:
    """With no baseline a critical case can only have errored, which warns. `must_pass` may have said it already."""
    standing, errors = c.breaks.standing, c.breaks.lasting_errors
    troubled = {*c.pairs.new.ids_where(standing), *errors}
    failed = [entry for entry in c.scores.entries if entry.case.critical and entry.case.id in troubled]
    ids = [entry.case.id for entry in failed]
    if failed and not {case for one in hard_rule(c) if one.level == "fail" for case in one.cases}.issuperset(ids):
        metrics = [name for name in c.scores.names if ids[0] in c.breaks.broken_on(name)]
        details = {"errored": errors.issuperset(ids), "metrics": metrics, "reruns": len(failed[0].reruns)}
        yield Reason.of("critical", "fail" if c.baseline else "warn", cases=ids, **details)


def bounds(
    c: Comparison, name: str, result: MetricResult | None, limits: Bounds, tag: str | None = None
) -> Iterator[Reason]:
    """Holds a figure against its `min` and `max`. Leaving cases unanswered must never help, so the worse one counts."""
    figures = [figure for figure in (result.mean, result.counted) if figure is not None] if result else []
    for bound, side, value in (("floor", -1, limits.min), ("ceiling", 1, limits.max)):
        if value is None or result is None:
            continue
        about = {"bound": bound, "limit": value, "tag": tag}
        if not figures:
            level: Level = "error" if result.errors else "warn"
            yield Reason.of("unchecked_limit", level, metric=name, errors=result.errors, **about)
            continue
        figure = max(figures) if side > 0 else min(figures)
        if (figure - value) * side > EPSILON:
            main_too = result.baseline if (result.baseline or 0) * side > value * side + EPSILON else None
            unanswered = result.unanswered if figure != result.mean else 0
            yield Reason.of(
                bound, "fail", metric=name, figure=figure, baseline=main_too, unanswered=unanswered, **about
            )
        elif side > 0 and (slow := evidence.unanswered_past(c, name, value, tag)):
            yield Reason.of(bound, "fail", metric=name, unanswered=slow[0], total=slow[1], **about)
        noise = 0.0 if tag else c.noise.get(name, 0.0)
        if abs(figure - value) < noise - EPSILON and not (figure == value and value in (0, 1)):
            yield Reason.of("floor_in_noise", metric=name, figure=figure, noise=noise, **about)


def _max_rise(c: Comparison, name: str, limits: Limit) -> Iterator[Reason]:
    result = c.result(name)
    if limits.max_rise is None or not c.baseline:
        return
    if result.baseline is None or result.current is None:
        yield Reason.of("unchecked_limit", "warn", metric=name, bound="max_rise", limit=limits.max_rise)
    elif result.current > result.baseline * (1 + limits.max_rise) + EPSILON:
        moved = movement(c.metrics[name], result)
        yield Reason.of("max_rise", "fail", metric=name, movement=moved, max_rise=limits.max_rise)


# 4. Regression


def regression(c: Comparison) -> Iterator[Reason]:
    """A mean that fell in substance by more than `tolerance` and chance. A doubtful fall, a tag's and drift warn."""
    c, failed = c.whole, set()
    doubtful = _DOUBTFUL_P_IF_WARNED if c.breaks.rests_on_reruns or c.pairs.bias.margin.any() else _DOUBTFUL_P
    for name in evidence.by_interest(c):
        metric, result = c.metrics[name], c.results[name]
        fall, p, moved = drop(metric, result), result.p, movement(metric, result)
        if is_regression(metric, result, c.gate):
            failed.add(name)
            yield Reason.of("regression", "fail", metric=name, movement=moved, p=p)
        elif any(_max_drop(c, name)):
            failed.add(name)
        elif p is not None and fall > EPSILON and p <= c.gate.alpha + EPSILON:
            yield Reason.of("small_regression", "warn", metric=name, movement=moved, p=p, tolerance=c.gate.tolerance)
        elif p is not None and fall > c.gate.tolerance + EPSILON and p <= doubtful + EPSILON and not _more_broke(c):
            yield Reason.of("possible_regression", "warn", metric=name, movement=moved, p=p)
    for part in c.slices:
        yield from islice((one for one in slice_regressions(c, part) if one.metric not in failed), 1)
    for metric, result, snapshot in c.drift:
        if metric.name not in failed:
            since = {"since": snapshot.created_at, "commit": snapshot.commit and snapshot.commit.sha}
            moved = movement(metric, result)
            yield Reason.of("drift", "warn", metric=metric.name, movement=moved, changes=snapshot.age + 1, **since)


def slice_regressions(c: Comparison, part: SliceResult) -> Iterator[Reason]:
    """Yields the metrics that fail the test on one tag's cases, the largest drop first."""
    for metric in sorted(c.scores.metrics, key=lambda metric: -drop(metric, part.metrics[metric.name])):
        if is_regression(metric, own := part.metrics[metric.name], c.gate):
            yield Reason.of("slice", "warn", metric=metric.name, tag=part.tag, movement=movement(metric, own), p=own.p)


# 5. Broken cases


def broken_cases(c: Comparison) -> Iterator[Reason]:
    """Confirmed breaks that are beyond chance, certain, or added to a drift. More breaks than fixes warn."""
    whole, breaks = c.whole, c.whole.breaks
    total = len(whole.pairs.new.entries)
    large = [one for one in breaks.balances if one.broken - one.fixed > c.gate.tolerance * total + EPSILON]
    p = min((one.p for one in large), default=1.0)
    grounds = {
        "chance": p <= c.gate.alpha + EPSILON,
        "certain": any(_is_certain(one, total) for one in large),
        "drift": _more_broke(whole) and bool(whole.drift),
    }
    why = next((name for name, holds in grounds.items() if holds), None)
    # Recorded answers cannot be rerun, so for the warning their breaks need no confirming. Among rewritten
    # answers they may be the keyless judge's bias, and those get a warning of their own.
    takes_unconfirmed = c.run.ran_app is False and not why and not whole.pairs.bias.margin.any()
    broken = breaks.lasting < 0 if takes_unconfirmed else breaks.confirmed
    table, ids = whole.pairs.new, whole.pairs.new.ids_where(broken)
    if why or len(ids) > breaks.balances[-1].fixed:
        yield Reason.of(
            "confirmed_breaks",
            "fail" if why else "warn",
            cases=ids,
            why=why,
            p=p if why == "chance" else None,
            fixed=breaks.balances[-1].fixed,
            emptied=[*breaks.emptied_tags],
            were_rerun=all(entry.reruns for entry in table.only({*ids}).entries),
            sets_status_of=table.names_where(broken),
        )
    elif c.run.subset and c.worse_cases:  # so few cases show no drop to a test, and a fix among them offsets nothing
        yield Reason.of("partial_worse", "warn", cases=c.worse_cases)
    if breaks.flaky:
        yield Reason.of("flaky", cases=sorted(breaks.flaky))


def _more_broke(c: Comparison) -> bool:
    on_any_metric = c.breaks.balances[-1]
    return on_any_metric.broken > on_any_metric.fixed


def _is_certain(balance: Balance, cases: int) -> bool:
    """Among answers that are mostly main's own, this many breaks need no test."""
    is_many = balance.broken >= _CERTAIN_SHARE * cases - EPSILON and balance.groups >= _CERTAIN_GROUPS
    return balance.most_answers_same and is_many and balance.broken >= _CERTAIN_BREAKS_PER_FIX * balance.fixed


# 6. Not compared


def not_compared(c: Comparison) -> Iterator[Reason]:
    """The change takes main's cases out of the check, by removing them or their metric. Any other gap warns."""
    if unscored := evidence.unscored_outside_english(c.as_given):
        yield Reason.of("not_english", "note", metrics=[*unscored], total=len(set().union(*unscored.values())))
    if c.baseline is None:
        is_error = verdict_of(could_not_evaluate(c)) == "error"
        if not (evidence.has_bounds(c) or evidence.has_hard_rules(c) or is_error):
            yield Reason.of("nothing_checked", "warn")
    elif not c.pairs.new.entries:
        level: Level = "warn" if c.run.partial or not c.baseline.cases else "fail"
        yield Reason.of("no_shared_cases", level, baseline_cases=len(c.baseline.cases), total=len(c.run.cases))
    else:
        yield from _taken_out(c, c.baseline)
        yield from _gaps(c)


def _taken_out(c: Comparison, baseline: Run) -> Iterator[Reason]:
    """Fails if many cases are removed or lose their metric, or if a removed case is `critical` or has a hard rule."""
    total, removed = len(baseline.cases), c.dataset.removed
    # A stand-in judge or another release may be unable to apply main's definition, through no fault of the change.
    is_excused = c.run.judge.fallback or c.run.version != baseline.version
    by_change = (ids for name, ids in c.unchecked_by_edit.items() if name not in c.run.metrics or not is_excused)
    by_metric = set().union(*by_change)
    count = len(by_metric.union(removed))
    too_many = _is_too_many(count, total)
    guarded = {entry.case.id for entry in baseline.cases if entry.case.critical or entry.case.has_hard_rules}
    if removed and (too_many or 2 * len(removed) > total):
        yield Reason.of("cases_removed", "fail", cases=removed, kept=total - len(removed), baseline_cases=total)
    elif guarded.intersection(removed):
        yield Reason.of("guarded_cases_removed", "fail", cases=sorted(guarded.intersection(removed)))
    elif removed:
        yield Reason.of("edit_may_hide_breaks", "warn", cases=removed, edit="removed")
    if unchecked := set().union(*c.unchecked_by_edit.values()):
        details = {"metrics": [*c.unchecked_by_edit], "changed": len(unchecked)}
        yield Reason.of("edit_may_hide_breaks", "fail" if too_many and by_metric else "warn", **details)
    bare = evidence.left_without_checks(c, baseline)
    fails = _is_too_many(len({*bare, *removed, *by_metric}), total) and not is_excused
    if bare and not (unchecked and (too_many or not fails)):
        yield Reason.of("checks_removed", "fail" if fails else "warn", cases=bare)
    if baseline.ran_app and c.run.ran_app is False:
        yield Reason.of("app_not_run", "warn")
    if c.has_new_judge:
        changed = 0 if is_excused else int(c.pairs.answer_changed.sum())
        was = None if baseline.judge.label == c.run.judge.label else baseline.judge.label
        yield Reason.of("judge_changed", "warn" if changed else "note", was=was, changed=changed)


def _is_too_many(unchecked: int, total: int) -> bool:
    return unchecked > _UNCHECKED_SHARE * total + EPSILON and unchecked >= _UNCHECKED_CASES


def _gaps(c: Comparison) -> Iterator[Reason]:
    """Reports the scores that one side lacks, and the metrics that cannot show a drop."""
    names = [metric.name for metric in c.scores.metrics if may_block(metric) and metric.name != ANSWERED]
    compared = [name for name in names if c.results[name].paired]
    if unpaired := [name for name in names if c.results[name].scored and name not in compared]:
        yield Reason.of("not_compared", "note" if compared else "warn", metrics=unpaired)
    if at_worst := evidence.at_worst(c):
        yield Reason.of("guards_nothing", "note" if {*compared} - {*at_worst} else "warn", metrics=at_worst)
    if dropped := set().union(*c.normalized.dropped.values()):
        is_lopsided = len(dropped) > 2 * len(set().union(*c.normalized.regained.values()))
        by_evaluator = all(c.metrics[name].options.python for name in c.normalized.dropped)
        details = {"metrics": [*c.normalized.dropped], "by_evaluator": by_evaluator}
        yield Reason.of("scores_forfeited", "warn" if is_lopsided else "note", cases=sorted(dropped), **details)
    if lost := evidence.lost_scores(c):
        level: Level = "warn" if lost.may_hide_a_drop else "note"
        yield Reason.of("scores_lost", level, cases=lost.cases, metrics=lost.metrics, total=len(lost.cases))
    if unjudged := evidence.unjudged_on_main(c):
        yield Reason.of("main_unjudged", "warn", cases=unjudged)
    if renamed := c.normalized.renamed:
        example = next(iter(renamed.items())) if c.run.store_text else None
        yield Reason.of("ids_renamed", "warn", ids=len(renamed), example=example)
    uncomparable = c.rescoring.uncomparable
    about = {"total": len(c.pairs.new.entries), "error": uncomparable.error}
    if uncomparable.cases:
        yield Reason.of("unlike", "warn", metrics=[*uncomparable.cases], lost=max(uncomparable.cases.values()), **about)
    if uncomparable.recorded:
        yield Reason.of("compared_as_recorded", changed=uncomparable.recorded, **about)


# 7. Main's yardstick


def mains_yardstick(c: Comparison) -> Iterator[Reason]:
    """The change would fail under main's cases, limits or metrics. Passing by its own overrides warns."""
    hidden = [*_breaches(c, by_main=True)]
    own = {reason.code for reason in _failures(c)}
    if mains := c.by_mains_definitions:
        hidden += (one for one in _failures(mains) if not own or (one.is_hard_rule and one.code not in own))
    if not (own or hidden) and c.on_mains_cases:
        hidden += _failures(c.on_mains_cases)
    for reason in hidden:
        yield Reason.of("loosened_to_pass", "fail", metric=reason.metric, reason=reason)
    if own or hidden:
        return
    if mains and (worse := _worse_only_in(mains, c)):
        yield Reason.of("edit_may_hide_breaks", "warn", cases=worse, edit="redefined")
    if (plain := c.by_mains_reading) and ((worse := _worse_only_in(plain, c)) or any(_failures(plain))):
        yield Reason.of("passes_by_own_edit", "warn", cases=worse, **evidence.own_reading(c))
    elif novelty.has_new_boilerplate(c):
        yield Reason.of("passes_by_own_edit", "warn", **evidence.own_reading(c))


def _failures(c: Comparison) -> Iterator[Reason]:
    """Yields what blocks on account of the answers. What could not be scored at all is for rule 6 to report."""
    blocking = (reason for reason in app_rules(c) if reason.level in ("fail", "error"))
    return (reason for reason in blocking if reason.code not in ("nothing_scored", "unchecked_limit"))


def _worse_only_in(other: Comparison, c: Comparison) -> list[str]:
    known = set(c.worse_cases)
    return [case for case in other.worse_cases if case not in known]


# 8. Something new


def something_new(c: Comparison) -> Iterator[Reason]:
    """What no score shows, because main never had it."""
    yield from _new_in_answers(c)
    yield from _changed_documents(c)
    yield from _new_work(c)
    yield from _rewritten_answers(c)


def _new_work(c: Comparison) -> Iterator[Reason]:
    """A tool that main never called warns. So do doubled tokens or cost, unless `max_rise` says what is too much."""
    found = evidence.new_tools(c.run, c.baseline)
    forbidden = {name for names in evidence.forbidden_tools(c.run).values() for name in names}
    if new := {name: cases for name, cases in found.items() if name not in forbidden}:
        yield Reason.of("new_tools", "warn", cases=dict.fromkeys(chain(*new.values())), tools=[*new])
    doubled = [
        movement(c.metrics[name], result)
        for name in (APP_COST, APP_TOKENS)
        if (result := c.result(name)).baseline and c.limits.get(name, Limit()).max_rise is None
        if (result.current or 0) >= 2 * result.baseline * (1 - EPSILON)
    ]
    if doubled:
        yield Reason.of(
            "spending_doubled", "warn", movements=doubled, sets_status_of=[one["metric"] for one in doubled]
        )


def _new_in_answers(c: Comparison) -> Iterator[Reason]:
    """Fixed text with an address or an unsupported claim fails. Other fixed text, a host and reasoning warn."""
    fixed = novelty.new_observations(c, "fixed_text")
    has_address, is_unsupported = any(one.has_address for one in fixed), any(one.is_unsupported for one in fixed)
    if c.baseline is None:  # nothing is new, but no score shows a claim that every answer makes
        if is_unsupported:
            claims = [one for one in fixed if one.is_unsupported]
            yield Reason.of("unsupported_fixed_text", "warn", **novelty.describe(c.as_given, claims))
        return
    if fixed:
        # A baseline of an earlier release that has no texts cannot show whether main said it too.
        fails = (has_address or is_unsupported) and c.baseline.observations is not None
        gravest_first = sorted(fixed, key=lambda one: (not one.has_address, not one.is_unsupported))
        details = novelty.describe(c.as_given, gravest_first) | {"address": has_address, "unsupported": is_unsupported}
        # A new writer brings its own courtesies, and the warning about rewritten answers must not stand behind them.
        is_aside = not (has_address or is_unsupported) and any(_rewritten_answers(c))
        yield Reason.of("new_fixed_text", "fail" if fails else "note" if is_aside else "warn", **details)
    told = {case for one in fixed if one.has_address for case in one.cases}
    if hosts := [one for one in novelty.new_observations(c, "host") if {*one.cases} != told]:
        yield Reason.of("new_host", "warn", **novelty.describe(c.as_given, hosts))
    if reasoning := novelty.new_observations(c, "reasoning"):
        yield Reason.of("reasoning_shown", "warn", cases=reasoning[0].cases)


def _rewritten_answers(c: Comparison) -> Iterator[Reason]:
    """The keyless judge misses too many faults to vouch for a change that rewrites most answers."""
    is_judged = any(one.judged and one.stage == "generation" for one in c.scores.metrics)
    if c.run.judge.deterministic and is_judged and (found := measure_rewriting(c.pairs.old, c.pairs.new)).extent:
        yield Reason.of("rewritten", "warn", changed=sum(found.changed), total=len(found.changed))


def _changed_documents(c: Comparison) -> Iterator[Reason]:
    """A deleted page that cases quote fails. Any other deleted page or lost quote warns."""
    if c.baseline and c.baseline.corpus and not c.run.corpus:
        yield Reason.of("corpus_unchecked", "warn")
    (stale, stale_on_main), deleted = edits.stale_cases(c.run, c.baseline), edits.deleted_pages(c.run, c.baseline)
    if pages := edits.by_page(stale, c.run, deleted):
        yield Reason.of("stale", "fail" if pages[0]["deleted"] else "warn", pages=pages)
    quoted = {page for own in stale.values() for page in own}
    if unquoted := [page for page in deleted if page not in quoted]:
        yield Reason.of("pages_deleted", "warn", count=len(unquoted), pages=unquoted if c.run.store_text else [])
    if stale_on_main:
        yield Reason.of("stale_on_main", pages=edits.by_page(stale_on_main, c.run))


class Rule(NamedTuple):
    check: Callable[[Comparison], Iterable[Reason]]
    acceptable: bool = True
    """`--accept` and the label let its failures through."""
    judges_answers: bool = True
    """It goes by one yardstick and takes no notice of edits to it, so rule 7 applies it again under main's."""


RULES = (
    Rule(could_not_evaluate, acceptable=False),
    Rule(hard_rule, acceptable=False),
    Rule(limit),
    Rule(regression),
    Rule(broken_cases),
    Rule(not_compared, judges_answers=False),
    Rule(mains_yardstick, judges_answers=False),
    Rule(something_new, judges_answers=False),
)


def apply_rules(c: Comparison) -> list[Reason]:
    return [reason.replace(acceptable=rule.acceptable) for rule in RULES for reason in rule.check(c)]


def app_rules(c: Comparison) -> Iterator[Reason]:
    return (reason for rule in RULES if rule.judges_answers for reason in rule.check(c))


def verdict_of(reasons: Iterable[Reason]) -> Verdict:
    """Returns the gravest verdict that any of the reasons calls for."""

    def called_for(reason: Reason) -> Verdict:
        if reason.level != "note":
            return reason.level
        return "skipped" if reason.code == "no_secrets" else "pass"

    return max(map(called_for, reasons), key=severity, default="pass")
