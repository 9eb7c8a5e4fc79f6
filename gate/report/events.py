"""Chooses what to say of a decision: each event once, and the advice that follows from its cause."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from gate.metrics.asking import history_of
from gate.metrics.summary import FAILING
from gate.records.base import Record
from gate.records.decisions import CaseChange, Decision, Fact, Level, Reason
from gate.records.outcomes import Outcome
from gate.report import sentences
from gate.report.sentences import Said, closed, fill, remedy, say
from gate.report.wording import listed
from gate.verdict.rules import FELL

_CASES_GOT_WORSE = (*FELL, "confirmed_breaks")
_LIMITS = ("floor", "ceiling", "max_broken", "max_rise")
_ONE_FOR_EACH_METRIC = ("drift", "slice", "floor_in_noise", "unchecked_limit")
_MOST_LIMITS = 6
_EXAMPLES = 3
_ALL_ALIKE = {
    frozenset({"declines"}): "The app now declines to answer {} that main answered",
    frozenset({"guesses", "answers_unanswerable"}): "The app now makes up answers to {} that main declined to answer",
}
"""What to say in place of "got worse", when the fault of every worse case is among these."""


class Statement(NamedTuple):
    """What is said of one event. It has a reason for each metric that it moves, and `reason` is the gravest."""

    reason: Reason
    said: Said

    @property
    def level(self) -> Level:
        return self.reason.level

    @property
    def text(self) -> str:
        return self.said.text

    @property
    def todo(self) -> str:
        return self.said.todo


class Advice(Record):
    """What usually helps, and the cases that it is for."""

    group: str
    """A failure group, or `retrieval`, `generation`, `corpus`, `access` or `errors` for advice on a cause."""
    metric: str | None
    cases: int
    examples: tuple[str, ...]
    text: str


def statements(decision: Decision) -> list[Statement]:
    """Returns the statements in the order of their gravest reasons, so the first is the headline."""
    events: dict[Hashable, list[Reason]] = {}
    named: set[str] = set()
    for position, reason in enumerate(decision.reasons):
        # Breaks that a limit has just named are no news, unless they add a failure or an emptied tag.
        is_told = reason.code == "confirmed_breaks" and not (reason["why"] or reason["emptied"])
        if not (is_told and named.issuperset(reason.cases) and _CASES_GOT_WORSE not in events):
            events.setdefault(_event(reason) or position, []).append(reason)
        if reason.code in ("critical", "max_broken", "must_pass"):
            named.update(reason.cases)
    told = ((reasons[0], _say_once(event, reasons, decision)) for event, reasons in events.items())
    return [Statement(first, said.as_accepted() if first.accepted else said) for first, said in told]


def headline(decision: Decision) -> str:
    return statements(decision)[0].text


def _event(reason: Reason) -> Hashable:
    """Returns what the reasons about one event have in common, or `None` for a reason that stands alone."""
    if reason.text:
        return None
    if reason.code == "loosened_to_pass":
        return reason.code if _event(reason.inner) else None
    if reason.code in _ONE_FOR_EACH_METRIC:
        return reason.code, reason.level
    return next((codes for codes in (_CASES_GOT_WORSE, _LIMITS) if reason.code in codes), None)


def _say_once(event: Hashable, reasons: Sequence[Reason], decision: Decision) -> Said:
    said = say(reasons[0])
    if event == _CASES_GOT_WORSE and any(change.direction == "worse" for change in decision.changes):
        emptied = "".join(fill(sentences.EMPTIED, one) for one in reasons[1:])
        return said._replace(what=_cases_got_worse(reasons[0], decision), more=emptied + said.more)
    if event == _LIMITS:
        return said._replace(what=_limits_crossed(reasons, decision))
    about = (_about(one) for one in reasons if one.inner.code not in _CASES_GOT_WORSE)
    _, *others = dict.fromkeys([_about(reasons[0]), *filter(None, about)])
    return said._replace(more=f"{said.more} The same goes for {listed(others)}.".lstrip()) if others else said


def _about(reason: Reason) -> str:
    own = reason.inner
    return fill("the tag {tag:quoted}" if own.code == "slice" else "{subject}", own)


def _limits_crossed(reasons: Sequence[Reason], decision: Decision) -> str:
    """Joins the limits in one sentence. Broken cases are not named again after a failure that names them."""
    is_named = any(reason.code in _CASES_GOT_WORSE and reason.level == "fail" for reason in decision.reasons)
    parts = [
        fill(sentences.TOO_MANY_BROKE, one) if is_named and one.code == "max_broken" else sentences.clause(one)
        for one in reasons
    ]
    more = f"; and {len(parts) - _MOST_LIMITS:,} more" if len(parts) > _MOST_LIMITS else ""
    return (
        f"{len(parts):,} limits are crossed: {'; '.join(parts[:_MOST_LIMITS])}{more}." if parts[1:] else closed(*parts)
    )


def _cases_got_worse(first: Reason, decision: Decision) -> str:
    """Says what happened to which cases, the critical ones first."""
    critical = {case for reason in decision.reasons if reason.code == "critical" for case in reason.cases}
    worse = sorted(
        (one for one in decision.changes if one.direction == "worse"), key=lambda one: one.id not in critical
    )
    better, effect = len(decision.changes) - len(worse), ""
    if first.code == "confirmed_breaks":  # only the breaks count, and lesser moves would blur them
        broken = set(first.cases)
        worse, better = [change for change in worse if change.id in broken], first["fixed"]
    elif sentences.is_visible(first["movement"]):
        effect = fill(", so {movement:moved}", first)
    faults = (one.explanation and one.explanation.fault for one in worse)
    codes = {fault.code if fault and not fault["empty"] else "" for fault in faults}
    what = next((said for kinds, said in _ALL_ALIKE.items() if codes <= kinds), "{} got worse than on main")
    others = f", and {better:,} got better" if better else ""
    return f"{what.format(sentences.questions(len(worse)))} ({listed([one.id for one in worse])}){others}{effect}."


def advice_on_cause(outcome: Outcome) -> list[Advice]:
    """Returns what to look at for a leak, and for the errors or else each stage that is at fault."""
    decision = outcome.decision
    leaks = filter(sentences.is_leak, decision.reasons)
    advice = [_advice("access", one.metric, one.cases, remedy(Fact.of("leak"))) for one in leaks]
    if overrun := next((reason for reason in decision.reasons if reason.code == "errors"), None):
        text = remedy(Fact.of("app_failed" if overrun["of_app"] else "judge_failed"))
        return [*advice, _advice("errors", overrun.metric, (), text).replace(cases=overrun["errors"])]
    worse = [change for change in decision.changes if change.direction == "worse"]
    if _is_mostly_errors(decision):
        blamed = {"errors": [change for change in worse if change.new_error]}
    elif decision.cause is None:
        blind = [change for change in worse if change.explanation and change.explanation["passages"] == "unknown"]
        blamed = {"generation": blind} if decision.cause_evidence else {}
    else:
        blamed = {stage: [one for one in worse if one.cause in (stage, "both")] for stage in _stages(decision.cause)}
    return [*advice, *(one for group, changes in blamed.items() for one in _commonest(outcome, group, changes))]


def advice_on_groups(outcome: Outcome) -> Iterator[Advice]:
    """Yields the advice for the failure groups, less that which points away from the cause."""
    decision, metrics = outcome.decision, outcome.run.metrics if outcome.run else {}
    if _is_mostly_errors(decision) or any(reason.code == "errors" for reason in decision.reasons):
        return
    for one in outcome.diagnosis.advice:
        if not decision.cause or one.metric not in metrics or metrics[one.metric].stage in _stages(decision.cause):
            group, share = Fact.of(one.group), f"{one.cases} of {one.scored} cases under {FAILING} on {one.metric}"
            text = f"{sentences.clause(group)} ({share}). {remedy(group)}"
            yield _advice(one.group, one.metric, one.examples, text).replace(cases=one.cases)


def _advice(group: str, metric: str | None, ids: Sequence[str], text: str) -> Advice:
    return Advice(group=group, metric=metric, cases=len(ids), examples=tuple(ids[:_EXAMPLES]), text=text)


def _stages(cause: str) -> tuple[str, ...]:
    return ("retrieval", "generation") if cause == "both" else (cause,)


def _is_mostly_errors(decision: Decision) -> bool:
    return decision.cause_evidence is not None and decision.cause_evidence.code == "mostly_errors"


def _commonest(outcome: Outcome, group: str, changes: Sequence[CaseChange]) -> Iterator[Advice]:
    """Yields the remedy that fits most of the cases. A case that broke weighs as much as three that slipped."""
    texts, weights = {}, Counter[str]()
    for change in changes:
        fact = change.explanation
        if text := remedy(fact.fault if fact and group == "generation" and fact.fault else fact):
            texts[change.id] = text
            weights[text] += 3 if change.broke else 1
    if not (texts and outcome.run):
        return
    text = weights.most_common(1)[0][0]
    ids = [id_ for id_ in texts if texts[id_] == text]
    if group == "retrieval" and len(texts) > 1:
        follow_ups = {entry.case.id for entry in outcome.run.cases if history_of(entry.case, entry.trials[0].answer)}
        if texts.keys() <= follow_ups and len(follow_ups) < len(outcome.run.cases):
            text, ids = remedy(Fact.of("follow_ups")), [*texts]
    yield _advice(group, outcome.decision.reasons[0].metric, ids, text)
