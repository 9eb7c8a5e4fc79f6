"""How a change edits what it is measured with: the cases, the spec, the overrides and the documents."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from gate.answers.access import dropped_rules
from gate.metrics import overall
from gate.metrics.agents import is_forbidden_tool
from gate.metrics.catalog import WHEN_REPORTED, edited_fields
from gate.metrics.overriding import is_same, overridden_trials, written_for
from gate.metrics.requests import CustomFinding
from gate.records.cases import Case
from gate.records.decisions import DatasetChange, Fact
from gate.records.digests import case_digest, question_digest, same_question
from gate.records.privacy import hide
from gate.records.rules import AUTO, OVERALL, Bounds, GateOptions, Limit, Metric
from gate.records.runs import CaseRun, Override, Run
from gate.verdict.figures import Results, default_max_drop
from gate.verdict.scores import is_informational
from gate.verdict.statistics import EPSILON

_SUREST_FIRST: tuple[Callable[[Case], Hashable], ...] = (
    lambda case: (case.id, case_digest(case)),
    case_digest,
    lambda case: (case.id, question_digest(case)),
    question_digest,
)
_LAXER_WHEN_LOWER = {"min", "alpha", "trials"}
_HARD_RULES = ("forbidden_ids", "contexts_must", "forbidden_tools", "must_pass")
_LABELS = ("group", "tags", "critical", "forbidden_tools", "must_pass")


def follow_ids(baseline: Run, cases: Sequence[Case]) -> Run:
    """Gives each of the baseline's cases the id that its question has among `cases`.

    Ids that are row numbers all shift when one row is inserted, and the cases would otherwise seem reworded.
    """
    baseline = _with_histories(baseline, cases)
    matched = _match([entry.case for entry in baseline.cases], cases)
    if all(old == new for old, new in matched.items()):
        return baseline
    taken = set(matched.values())

    def follow(case_id: str) -> str:
        return matched.get(case_id, f"{case_id} (on main)" if case_id in taken else case_id)

    return baseline.replace(
        cases=tuple(entry.replace(case=entry.case.replace(id=follow(entry.case.id))) for entry in baseline.cases),
        snapshots=tuple(
            snapshot.replace(cases={follow(case_id): digest for case_id, digest in snapshot.cases.items()})
            for snapshot in baseline.snapshots
        ),
    )


def _with_histories(baseline: Run, cases: Sequence[Case]) -> Run:
    """Gives a baseline of format 1 the earlier turns that it could not hold, so that no follow-up seems reworded."""
    if baseline.format > 1 or not any(case.history for case in cases):
        return baseline
    asked = [case for case in cases if not case.conversation]
    matched = _match([entry.case for entry in baseline.cases], [case.replace(history=()) for case in asked])
    by_id = {case.id: case if baseline.store_text else hide(case) for case in asked}
    histories = {old: by_id[new].history for old, new in matched.items()}
    return baseline.replace(
        cases=tuple(
            entry.replace(case=entry.case.replace(history=histories.get(entry.case.id, ()))) for entry in baseline.cases
        )
    )


def _match(old: Sequence[Case], new: Sequence[Case]) -> dict[str, str]:
    """Maps old ids to new ones. Cases that are alike in every way are matched in their order."""
    same = {case.id: case for case in new}
    matched = {case.id: case.id for case in old if same.get(case.id) == case}
    for key in _SUREST_FIRST:
        taken = set(matched.values())
        waiting: dict[Hashable, deque[str]] = defaultdict(deque)
        for case in new:
            if case.id not in taken:
                waiting[key(case)].append(case.id)
        for case in old if waiting else ():
            if case.id not in matched and (candidates := waiting.get(key(case))):
                matched[case.id] = candidates.popleft()
    return matched


def is_replaced(old: Case, new: Case) -> bool:
    """Tells another case under an old id from a reworded one: it keeps neither the question nor any reference."""
    if same_question(old, new):
        return False
    was, now = hide(old).reference, hide(new).reference
    return bool(was and now) and not {*was} & {*now}


def dataset_change(run: Run, baseline: Run) -> DatasetChange:
    new, old = _cases(run), _cases(baseline)
    differing = [case for case in new if case in old and new[case] != old[case]]
    replaced = {case for case in differing if is_replaced(old[case], new[case])}
    edited = {case for case in differing if not same_question(old[case], new[case])}
    return DatasetChange(
        added=tuple(case for case in new if case not in old or case in replaced),
        removed=tuple(case for case in old if case in replaced or not (case in new or run.partial)),
        edited=tuple(sorted(edited - replaced)),
        rejudged=tuple(c for c in differing if c not in edited and case_digest(new[c]) != case_digest(old[c])),
    )


def _cases(run: Run) -> dict[str, Case]:
    return dict(sorted(((entry.case.id, entry.case) for entry in run.cases), key=lambda item: item[0]))


def scored_edits(old: Case, new: CaseRun, run: Run) -> set[str]:
    """Names the edited fields by which an answer is scored. The metadata counts only if an evaluator was handed it."""
    edits = {name for name in edited_fields(old, new.case) if not Case.uses[name].sent}
    findings = (run.finding(new.trials[0], slot) for slot in new.trials[0].findings)
    if edits and not any(isinstance(found, CustomFinding) and found.took_metadata for found in findings):
        edits.discard("metadata")
    return edits


def with_mains_labels(run: Run, baseline: Run) -> Run:
    """Gives the cases main's groups, tags and flags, and the metrics main's directions. None of these moves a score.

    It returns the run itself if that has them all.
    """
    mains, labels_of = {entry.case.id: entry.case for entry in baseline.cases}, attrgetter(*_LABELS)

    def relabelled(entry: CaseRun) -> CaseRun:
        old = mains.get(entry.case.id, entry.case)
        if labels_of(old) == labels_of(entry.case):
            return entry
        return entry.replace(case=entry.case.replace(**dict(zip(_LABELS, labels_of(old), strict=True))))

    cases = tuple(map(relabelled, run.cases))
    metrics = {name: _with_direction(metric, baseline.metrics.get(name)) for name, metric in run.metrics.items()}
    is_unedited = metrics == run.metrics and all(one is other for one, other in zip(cases, run.cases, strict=True))
    return run if is_unedited else run.replace(cases=cases, metrics=metrics)


def _with_direction(metric: Metric, mains: Metric | None) -> Metric:
    """Gives the metric main's direction, unless it has become another metric under the same name."""
    if mains is None or mains.options != metric.options.replace(direction=mains.options.direction):
        return metric
    return metric.replace(direction=mains.direction, options=mains.options)


def loosenings(run: Run, baseline: Run, change: DatasetChange, results: Results) -> Iterator[Fact]:
    """Yields each way in which the spec and the dataset demand less than main's. A reviewer is shown them all."""
    yield from _dropped_hard_rules(run, baseline)
    for name in sorted({*run.metrics, OVERALL}):
        default = default_max_drop(results[name]) if name in results else None
        yield from _limit(name, baseline.rules.limits.get(name, Limit()), run.rules.limits.get(name, Limit()), default)
    named = (run.metrics[name] for name in baseline.rules.named if name in run.metrics)
    if unnamed := [metric.name for metric in named if is_informational(metric, run)]:
        yield Fact.of("no_longer_named", metrics=unnamed)
    yield from _weights(baseline.rules.weights, run.rules.weights, results)
    yield from _edited_metrics(run, baseline)
    yield from _gate(baseline.rules.gate, run.rules.gate)
    yield from _edited_cases(run, baseline, change)


def _dropped_hard_rules(run: Run, baseline: Run) -> Iterator[Fact]:
    now = {entry.case.id: entry.case for entry in run.cases}
    lost = [
        _dropped(old, now[old.id]) if old.id in now else old
        for old in (entry.case for entry in baseline.cases)
        if old.has_hard_rules and (old.id in now or not run.partial)
    ]
    for rule in _HARD_RULES:
        if cases := [case.id for case in lost if getattr(case, rule)]:
            yield Fact.of("hard_rule_dropped", rule=rule, cases=cases)


def _dropped(old: Case, new: Case) -> Case:
    """Returns the old case with only the hard rules that the new one does not keep."""
    tools = tuple(name for name in old.forbidden_tools if not is_forbidden_tool(name, new.forbidden_tools))
    return dropped_rules(old, new).replace(must_pass=old.must_pass and not new.must_pass, forbidden_tools=tools)


def _edited_metrics(run: Run, baseline: Run) -> Iterator[Fact]:
    for name, metric in sorted(baseline.metrics.items()):
        if name not in run.metrics:
            if (had_limit := name in baseline.rules.limits) or name not in WHEN_REPORTED:
                yield Fact.of("metric_removed", metric=name, had_limit=had_limit)
        elif run.metrics[name].options != metric.options:
            options = [key for key, value in metric.options if getattr(run.metrics[name].options, key) != value]
            yield Fact.of("metric_redefined", metric=name, options=options)
        elif (function := metric.options.python) and baseline.evaluators.get(function) != run.evaluators.get(function):
            yield Fact.of("evaluator_edited", metric=name, function=function)


def _edited_cases(run: Run, baseline: Run, change: DatasetChange) -> Iterator[Fact]:
    old = {entry.case.id: entry.case for entry in baseline.cases}
    limited = {tag for limit in baseline.rules.limits.values() for tag in limit.tags}
    edited = (new for new in run.cases if new.case != old.get(new.case.id, new.case))
    pairs = [(old[new.case.id], new) for new in sorted(edited, key=lambda entry: entry.case.id)]
    if demoted := [was.id for was, now in pairs if was.critical and not now.case.critical]:
        yield Fact.of("no_longer_critical", cases=demoted)
    rejudged = {*change.rejudged}
    edits: dict[str, Sequence[str]] = {
        "removed": change.removed,
        "critical_removed": [case for case in change.removed if old[case].critical],
        "reworded": change.edited,
        "rejudged": [was.id for was, now in pairs if was.id in rejudged and _may_demand_less(was, now.case)],
        "regrouped": [was.id for was, now in pairs if now.case.group not in (None, was.group)],
        "untagged": [was.id for was, now in pairs if limited & {*was.tags} - {*now.case.tags}],
        "metadata": [was.id for was, now in pairs if scored_edits(was, now, run) == {"metadata"}],
    }
    yield from (Fact.of("cases_edited", edit=edit, cases=cases) for edit, cases in edits.items() if cases)


def _may_demand_less(old: Case, new: Case) -> bool:
    """Ignores the hard rules, which have facts of their own, and a case's first `facts`, `evidence` or tools."""
    gained = {name for name in ("facts", "evidence", "expected_tools") if not getattr(old, name)}
    return bool(edited_fields(old, new) - {*_HARD_RULES, "metadata"} - gained)


def _limit(name: str, old: Limit, new: Limit, default_drop: float | None) -> Iterator[Fact]:
    scopes = [(None, old, new), *((tag, old.tags[tag], new.tags.get(tag, Bounds())) for tag in sorted(old.tags))]
    for tag, before, after in scopes:
        yield from _relaxed("min", before.min, after.min, metric=name, tag=tag)
        yield from _relaxed("max", before.max, after.max, metric=name, tag=tag)
    yield from _relaxed("max_drop", old.max_drop or default_drop, new.max_drop or default_drop, metric=name)
    yield from _relaxed("max_rise", old.max_rise, new.max_rise, metric=name)
    yield from _relaxed("max_broken", old.max_broken, new.max_broken, metric=name)


def _gate(old: GateOptions, new: GateOptions) -> Iterator[Fact]:
    """`trials: auto` catches more than a few trials do, so going over to it loosens nothing."""
    for setting in ("alpha", "tolerance", "max_errors"):
        yield from _relaxed(setting, getattr(old, setting), getattr(new, setting))
    if old.trials == AUTO and new.trials == 1:
        yield Fact.of("reruns_turned_off")
    elif new.trials != AUTO:
        yield from _relaxed("trials", old.full_trials, new.trials)


def _relaxed(setting: str, old: float | None, new: float | None, **where: str | None) -> Iterator[Fact]:
    """Yields a fact if the setting was removed, or was moved the way that demands less."""
    if old is not None and (new is None or (new < old if setting in _LAXER_WHEN_LOWER else new > old)):
        yield Fact.of("setting_relaxed", setting=setting, before=old, after=new, **where)


def _weights(old: Mapping[str, float], new: Mapping[str, float], results: Results) -> Iterator[Fact]:
    figures = {name: result.counted for name, result in results.items() if result.counted is not None}
    deltas = {name: result.delta for name, result in results.items() if result.delta is not None}
    before, after = overall(figures, old), overall(figures, new)
    if before is not None and after is None:
        yield Fact.of("weights_empty_overall")
    elif before is not None and after is not None and after > before + EPSILON:
        yield Fact.of("weights_lift_overall", before=before, after=after)
    elif (fall := overall(deltas, old) or 0.0) < min(overall(deltas, new) or 0.0, 0.0) - EPSILON:
        yield Fact.of("weights_hide_drop", drop=-fall)


def override_edits(run: Run, compared: Run | None, baseline: Run | None) -> Iterator[Fact]:
    """Yields each override that the change adds or removes.

    With no baseline, every override that holds is listed, since nothing shows that it has been reviewed.
    """
    reviewed = baseline.overrides if baseline else ()
    cases, now, before = _written_for(run), _held(run, run), _held(compared, run)
    for one in run.overrides:
        is_new = (baseline or one in now) and not any(is_same(one, old) for old in reviewed)
        if is_new and (one in cases or not run.partial):
            case, judged = now.get(one) or before.get(one) or (cases.get(one, one.id), None)
            side = {(True, True): "both", (True, False): "change", (False, True): "main"}.get(
                (one in now, one in before)
            )
            said = {"judged": judged, "side": side, "why": one.why if run.store_text else None}
            yield Fact.of("override_added", case=case, metric=one.metric, value=one.value, **said)
    kept = {one.subject for one in run.overrides}
    for one in reviewed:
        if one.subject not in kept:
            yield Fact.of("override_removed", case=one.id, metric=one.metric, value=one.value)


def lapsed_overrides(run: Run, baseline: Run | None) -> list[str]:
    """Lists the cases that have a reviewed override, and no longer the answer that it was written for."""
    cases, held = _written_for(run), _held(run, run)
    lapsed = (
        cases.get(one, one.id)
        for one in run.overrides
        if one not in held and (one in cases or not run.partial)
        if not baseline or any(is_same(one, old) for old in baseline.overrides)
    )
    return [*dict.fromkeys(lapsed)]


def _written_for(run: Run) -> dict[Override, str]:
    return {one: entry.case.id for entry in run.cases for one in written_for(entry.case, run.overrides)}


def _held(side: Run | None, run: Run) -> dict[Override, tuple[str, float | None]]:
    """Gives the case and the judge's score for each of the run's overrides that holds on this side."""
    found = overridden_trials(side, run.overrides) if side else ()
    return {one: (case.id, trial.scores[one.metric].judged) for one, case, trial in reversed([*found])}


Pages = tuple[str | None, ...]


def lost_quotes(case: str, run: Run, baseline: Run) -> Pages:
    """Gives the pages from which the case's quotes have gone since the baseline. A page may be unknown."""
    now = run.corpus.quotes.get(case, ()) if run.corpus else ()
    before = baseline.corpus.quotes.get(case, ()) if baseline.corpus else ()
    if len(before) != len(now):
        return tuple(dict.fromkeys(place.page for place in now if not place.found))
    return tuple(dict.fromkeys(old.page for old, new in zip(before, now, strict=True) if old.found and not new.found))


def stale_cases(run: Run, baseline: Run | None) -> tuple[dict[str, Pages], dict[str, Pages]]:
    """Gives the cases whose quotes no document holds, with their pages: those that are new, and those of main too."""
    missing = run.corpus.stale if run.corpus else {}
    stale = {entry.case.id: missing[entry.case.id] for entry in run.cases if entry.case.id in missing}
    new = {case: lost for case in stale if (lost := lost_quotes(case, run, baseline))} if baseline else stale
    return new, {case: pages for case, pages in stale.items() if case not in new}


def deleted_pages(run: Run, baseline: Run | None) -> list[str]:
    """Lists the baseline's pages that are gone. A page whose words stand under another name was only moved."""
    if not (run.corpus and baseline and baseline.corpus):
        return []
    names, contents = {page.name for page in run.corpus.pages}, {page.content for page in run.corpus.pages}
    return [page.name for page in baseline.corpus.pages if page.name not in names and page.content not in contents]


def by_page(stale: Mapping[str, Pages], run: Run, deleted: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Groups stale cases by page. Deleted pages come first, and then those with the most cases."""
    cases: dict[str | None, list[str]] = {}
    for case, pages in stale.items():
        for page in pages:
            cases.setdefault(page, []).append(case)
    order = sorted(cases, key=lambda page: (page not in deleted, -len(cases[page]), page or ""))
    return [
        {"page": page if run.store_text else None, "deleted": page in deleted, "cases": cases[page]} for page in order
    ]
