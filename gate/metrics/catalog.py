"""Finds a metric's definition by its name, says what its score depends on, and scores an answer."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from gate.answers.preparation import prepare
from gate.errors import CaseError, OptionError
from gate.metrics import agents, citations, judged, plain, required
from gate.metrics import definition as guards
from gate.metrics.asking import JudgeRequest, Request
from gate.metrics.definition import WITHHELD, Definition, Evidence, needs_contexts
from gate.records.cases import Answer, Case
from gate.records.privacy import hide
from gate.records.rules import ACCESS, OVERALL, Metric, MetricOptions, Rubric
from gate.records.runs import Score

BUILT_IN: Mapping[str, Definition] = (
    judged.DEFINITIONS | required.DEFINITIONS | citations.DEFINITIONS | plain.DEFINITIONS | agents.DEFINITIONS
)
ON_BY_DEFAULT = tuple(name for name, definition in BUILT_IN.items() if definition.on == "by default")
ON_WITH_FIELD = tuple(name for name, definition in BUILT_IN.items() if definition.on == "with its field")
ALWAYS_ON = tuple(name for name, definition in BUILT_IN.items() if definition.on == "always")
WHEN_REPORTED = tuple(name for name, definition in BUILT_IN.items() if definition.on == "when reported")

_DECIMALS = 12  # drops float dust, so that a perfect score is exactly 1.0


def is_defined(metric: Metric) -> bool:
    """Whether this release can score the metric. A run that a later release stored may have others."""
    return _find(metric.name, metric.options) is not None


def definition_of(metric: Metric) -> Definition:
    """Returns the metric's definition. One that is not defined gets a stand-in, so that its scores can be shown."""
    return _find(metric.name, metric.options) or Definition(
        description="A metric of a later release.",
        formula=lambda evidence, metric: Score(error="this ragate does not know the metric"),
        guards=(),
        may_block=metric.percentile is None,
    )


def define(name: str, options: MetricOptions) -> Metric:
    """Makes the metric that a spec's entry stands for, or raises `OptionError`."""
    is_own = bool(options.rubric or options.python)
    _check_name(name, is_own)
    definition = _find(name, options)
    assert definition is not None
    if options.rubric and options.python:
        raise OptionError(f'"{name}" has both `rubric` and `python`', "keep one")
    if options.k is not None and not definition.takes_k:
        ranked = ", ".join(other for other, entry in BUILT_IN.items() if entry.takes_k)
        raise OptionError(f'"{name}" takes no `k`', f"only {ranked} do")
    if options.direction != "higher" and not is_own:
        raise OptionError(f'"{name}" has a fixed direction', "remove `direction`")
    return Metric(
        name=name,
        options=options.replace(rubric=_as_stored(options.full_rubric)),
        direction=options.direction if is_own else definition.direction,
        binary=definition.binary,
        stage=definition.stage,
        judged=any(issubclass(request, JudgeRequest) for request in definition.requests),
        percentile=definition.percentile,
    )


def _as_stored(rubric: Rubric) -> str | Rubric | None:
    """Leaves out where the text was kept, so that moving it to a file does not count as another rubric."""
    return Rubric(text=rubric.text, scale=dict(rubric.levels)) if rubric.levels else rubric.text or rubric.file


def _find(name: str, options: MetricOptions) -> Definition | None:
    if options.rubric:
        return plain.GRADED_RUBRIC if options.full_rubric.levels else plain.RUBRIC
    return plain.FUNCTION if options.python else BUILT_IN.get(name)


def _check_name(name: str, is_own: bool) -> None:
    if name == OVERALL and is_own:
        raise OptionError(f'"{OVERALL}" is the weighted mean of the others', "give your metric another name")
    if name == OVERALL:
        raise OptionError(f'"{OVERALL}" is computed from the other metrics', "name it under `limits` only")
    if is_own and name in BUILT_IN:
        raise OptionError(f'"{name}" is a built-in metric', f'give yours another name, such as "my_{name}"')
    if not is_own and name not in BUILT_IN:
        nearest = get_close_matches(name.lower(), BUILT_IN, n=1)
        fix = f'did you mean "{nearest[0]}"?' if nearest else f"use one of {', '.join(BUILT_IN)}, or give it a `rubric`"
        raise OptionError(f'there is no metric "{name}"', fix)


def edited_fields(old: Case, new: Case) -> set[str]:
    """Names the fields in which two versions of a case differ. Either may be hidden."""
    if old == new:
        return set()
    was, now = hide(old), hide(new)
    edited = {name for name in Case.uses if getattr(was, name) != getattr(now, name)}
    # A hidden case of version 1 has no trace of its metadata, so there an edit cannot be told.
    return edited - {"metadata"} if old == was and not old.metadata else edited


def is_affected(metric: Metric, fields: set[str]) -> bool:
    """Tells whether an edit to these fields of a case can move the metric's score."""
    if metric.options.python:  # it is handed the metadata, but neither the relevant ids nor the checks
        return "metadata" in fields or _shapes({"function"}, fields - {"relevant_ids", "checks"})
    return _shapes({metric.name, *(request.kind for request in definition_of(metric).requests)}, fields)


def _shapes(readers: set[str], fields: set[str]) -> bool:
    shapes = (Case.uses[name].shapes for name in fields)
    return any(shaped == "everything" or readers.intersection(shaped) for shaped in shapes)


def sees_no_change(metric: Metric, old: Answer, new: Answer) -> bool:
    """Tells whether two answers are the same in all that the metric reads. Both must be hidden, or neither."""
    definition = definition_of(metric)
    if definition.measures:
        return bool(getattr(old, definition.measures) == getattr(new, definition.measures))
    if metric.stage == "retrieval":
        return (old.contexts, old.error is None) == (new.contexts, new.error is None)
    unread: dict[str, object] = {"latency": None, "usage": (), "tool_calls": None}
    if not reads_contexts(metric):
        unread["contexts"] = None
    if not definition.reads_citations:
        unread |= {"citations": (), "source_names": ()}
    return old.replace(**unread) == new.replace(**unread)


def reads_contexts(metric: Metric) -> bool:
    return bool(guards.needs_contexts in definition_of(metric).guards or metric.options.python or metric.options.rubric)


def reads_no_text(metric: Metric) -> bool:
    """Tells whether the metric only compares ids or counts, so that it can score a hidden answer."""
    definition = definition_of(metric)
    counts = bool(definition.measures and definition.unit)
    return counts or (not definition.requests and guards.needs_relevant_ids in definition.guards)


def needs_answer(metric: Metric) -> bool:
    """Tells whether the metric has nothing to score where only retrieval was recorded."""
    return metric.stage != "retrieval" and not metric.options.python and not definition_of(metric).measures


def plan_requests(case: Case, answer: Answer, metrics: Iterable[Metric]) -> dict[str, Request]:
    """Returns the requests that these metrics need, by slot. A metric that a guard settles needs none.

    A request that extends another takes its slot, and serves the metrics of both.
    """
    requests: dict[str, Request] = {}
    answer = prepare(answer, case=case)
    for metric in metrics:
        if _settled(metric, case, answer) is not None:
            continue
        for kind in definition_of(metric).requests:
            slot = kind.slot(metric)
            asks_more = slot not in requests or not isinstance(requests[slot], kind)
            if asks_more and (request := kind.about(case, answer, metric)) is not None:
                requests[slot] = request
    return requests


def score_answer(evidence: Evidence, metrics: Iterable[Metric]) -> dict[str, Score]:
    return {metric.name: _score(metric, evidence) for metric in metrics}


def lacks_contexts(metric: Metric, case: Case, answer: Answer) -> bool:
    """Tells whether the metric skips this answer for no other reason than that the app returned no contexts."""
    return next((guard for guard in definition_of(metric).guards if guard(case, answer)), None) is needs_contexts


def _score(metric: Metric, evidence: Evidence) -> Score:
    if settled := _settled(metric, evidence.case, evidence.answer):
        return settled
    try:
        value = definition_of(metric).formula(evidence, metric)
    except CaseError as error:
        return Score(error=str(error))
    if isinstance(value, Score):
        return value
    return Score(value=round(value, _DECIMALS))


def _settled(metric: Metric, case: Case, answer: Answer) -> Score | None:
    if answer.breaches and metric.name != ACCESS:
        return WITHHELD
    for guard in definition_of(metric).guards:
        if score := guard(case, answer):
            return score
    return None
