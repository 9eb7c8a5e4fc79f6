"""Chooses what to say of a decision: each event once, and the advice that follows from its cause."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from gate.metrics.asking import history_of
from gate.records.base import Record
from gate.records.decisions import CaseChange, Decision, Fact, Level, Reason
from gate.records.outcomes import Outcome
from gate.records.rules import Stage
from gate.report import sentences
from gate.report.sentences import (
    advice_text,
    clause,
    closed,
    is_leak,
    moved,
    questions,
    quoted,
    remedy,
    row_of,
    subject,
    what_happened,
    words,
)
from gate.report.wording import listed
from gate.verdict.rules import FELL

_CASES_GOT_WORSE = (*FELL, "confirmed_breaks")
_LIMITS = ("floor", "ceiling", "max_broken", "max_rise")
_ONE_FOR_EACH_METRIC = ("drift", "slice", "floor_in_noise", "unchecked_limit")
_MOST_LIMITS = 6
_ALL_ALIKE = {
    frozenset({"declines"}): "that main answered went unanswered",
    frozenset({"guesses", "answers_unanswerable"}): "that main declined got a wrong answer",
}
"""What to say in place of "got worse", when the fault of every worse case is among these."""

_EXAMPLES = 3
_STAGES: dict[str, tuple[Stage, ...]] = {
    "retrieval": ("retrieval",),
    "generation": ("generation",),
    "both": ("retrieval", "generation"),
}


@dataclass(frozen=True)
class Statement:
    """What is said of one or more reasons. Its level, code and metric are those of the gravest."""

    level: Level
    code: str
    metric: str | None
    text: str
    """What happened."""
    gist: str
    """The opening words of `text`, where they say what happened to how many cases. It is otherwise empty."""
    todo: str
    """What to do. It is empty where the advice on the cause says that, or nothing need be done."""
    reason: Reason

    @property
    def rest(self) -> str:
        return self.text.removeprefix(self.gist)


def statements(decision: Decision) -> list[Statement]:
    """Returns the statements in the order of their gravest reasons, so the first is the headline."""
    groups: dict[Hashable, list[Reason]] = {}
    named: set[str] = set()
    for position, reason in enumerate(decision.reasons):
        # Breaks that a limit has just named are no news, unless they add a failure or an emptied tag.
        is_told = reason.code == "confirmed_breaks" and not (reason["why"] or reason["emptied"])
        if not (is_told and named.issuperset(reason.cases) and _CASES_GOT_WORSE not in groups):
            groups.setdefault(_event(reason) or position, []).append(reason)
        if reason.code in ("critical", "max_broken", "must_pass"):
            named.update(reason.cases)
    return [_statement(group, decision) for group in groups.values()]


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


def _statement(group: Sequence[Reason], decision: Decision) -> Statement:
    first, event, row = group[0], _event(group[0]), row_of(group[0])
    gist, todo = words(row.gist, first), words(row.todo, first)
    if event == _CASES_GOT_WORSE and (worse := _worse(decision)):
        gist, text = _cases_got_worse(group, worse, decision)
    elif event == _LIMITS:
        text = _limits_crossed(group, decision)
    else:
        _, *others = dict.fromkeys([_about(first), *filter(None, map(_about, group))])
        text = what_happened(first) + (f" {closed(f'the same goes for {listed(others)}')}" if others else "")
    if first.accepted:
        gist, text, todo = "", sentences.accepted(text), ""
    return Statement(first.level, first.code, first.metric, text, gist, todo, first)


def _limits_crossed(group: Sequence[Reason], decision: Decision) -> str:
    """Joins the limits in one sentence. Broken cases are not named again after a failure that names them."""
    is_named = any(reason.code in _CASES_GOT_WORSE and reason.level == "fail" for reason in decision.reasons)
    parts = [
        sentences.max_broken(one, naming=not is_named) if one.code == "max_broken" else clause(one) for one in group
    ]
    if len(parts) == 1:
        return closed(parts[0])
    more = f"; and {len(parts) - _MOST_LIMITS:,} more" if len(parts) > _MOST_LIMITS else ""
    return f"{len(parts):,} limits are crossed: {'; '.join(parts[:_MOST_LIMITS])}{more}."


def _about(reason: Reason) -> str:
    own = reason.inner
    return f"the tag {quoted(own['tag'])}" if own.code == "slice" else subject(own.metric, own["tag"])


def _worse(decision: Decision) -> list[CaseChange]:
    """Lists the cases that got worse, in the order in which a report shows them."""
    critical = {case for reason in decision.reasons if reason.code == "critical" for case in reason.cases}
    worse = (change for change in decision.changes if change.direction == "worse")
    return sorted(worse, key=lambda change: change.id not in critical)


def _cases_got_worse(group: Sequence[Reason], worse: Sequence[CaseChange], decision: Decision) -> tuple[str, str]:
    """Says what happened to which cases, and how much that weighs. Returns the opening words, and all of it."""
    first, breaks = group[0], next((reason for reason in group if reason.code == "confirmed_breaks"), None)
    better = sum(change.direction == "better" for change in decision.changes)
    if first is breaks:  # only the breaks count, and lesser moves would blur them
        broken = set(first.cases)
        worse, better = [change for change in worse if change.id in broken], first["fixed"]
    faults = {fault.code if (fault := one.explanation and one.explanation.fault) else "" for one in worse}
    what = next((said for kinds, said in _ALL_ALIKE.items() if faults <= kinds), "got worse than on main")
    gist = f"{questions(len(worse))} {what}"
    text = f"{gist} ({listed([change.id for change in worse])})" + (f", and {better:,} got better" if better else "")
    if first is not breaks and sentences.is_visible(first["movement"]):
        text += f", so {moved(first['movement'])}"
    return gist, f"{text}.{sentences.emptied(breaks) if breaks else ''} {sentences.weight(first)}"


class Advice(Record):
    """What usually helps, and the cases that it is for."""

    group: str
    """A failure group, or `retrieval`, `generation`, `corpus`, `access` or `errors` for advice on a cause."""
    metric: str | None
    cases: int
    examples: tuple[str, ...]
    text: str


def advice_on_cause(outcome: Outcome) -> list[Advice]:
    """Returns what to look at for a leak, and for each stage that is at fault."""
    decision = outcome.decision
    leaks = [
        Advice(
            group="access",
            metric=one.metric,
            cases=len(one.cases),
            examples=one.cases[:_EXAMPLES],
            text=remedy(Fact.of("leak")),
        )
        for one in decision.reasons
        if is_leak(one)
    ]
    worse = [change for change in decision.changes if change.direction == "worse"]
    if overrun := next((reason for reason in decision.reasons if reason.code == "errors"), None):
        text = remedy(Fact.of("app_failed" if overrun["of_app"] else "judge_failed"))
        return [*leaks, Advice(group="errors", metric=overrun.metric, cases=overrun["errors"], examples=(), text=text)]
    if _mostly_errors(decision):
        blamed = {"errors": [change for change in worse if change.new_error]}
    elif decision.cause is None:
        blind = [change for change in worse if change.explanation and change.explanation["passages"] == "unknown"]
        blamed = {"generation": blind} if decision.cause_evidence else {}
    else:
        stages = _STAGES.get(decision.cause, (decision.cause,))
        blamed = {stage: [change for change in worse if change.cause in (stage, "both")] for stage in stages}
    return [*leaks, *(one for group, changes in blamed.items() for one in _commonest(outcome, group, changes))]


def advice_on_groups(outcome: Outcome) -> list[Advice]:
    """Returns the advice for the failure groups, less that which points away from the cause."""
    decision, metrics = outcome.decision, outcome.run.metrics if outcome.run else {}
    if _mostly_errors(decision) or any(reason.code == "errors" for reason in decision.reasons):
        return []
    return [
        Advice(group=one.group, metric=one.metric, cases=one.cases, examples=one.examples, text=advice_text(one))
        for one in outcome.diagnosis.advice
        if not decision.cause
        or one.metric not in metrics
        or metrics[one.metric].stage in _STAGES.get(decision.cause, ())
    ]


def _mostly_errors(decision: Decision) -> bool:
    return decision.cause_evidence is not None and decision.cause_evidence.code == "mostly_errors"


def _commonest(outcome: Outcome, group: str, changes: Sequence[CaseChange]) -> Iterator[Advice]:
    """Yields the remedy that fits most of the cases. A case that broke weighs as much as three that slipped."""
    entries = {entry.case.id: entry for entry in outcome.run.cases} if outcome.run else {}
    follow_ups = {id_ for id_, entry in entries.items() if history_of(entry.case, entry.trials[0].answer)}
    texts, weights = {}, Counter[str]()
    for change in changes:
        fact = change.explanation
        text = remedy(fact.fault if fact and group == "generation" and fact.fault else fact)
        if text:
            texts[change.id] = text
            weights[text] += 3 if change.broke else 1
    if not texts:
        return
    text = weights.most_common(1)[0][0]
    ids = [id_ for id_ in texts if texts[id_] == text]
    if group == "retrieval" and len(texts) > 1 and texts.keys() <= follow_ups < entries.keys():
        text, ids = remedy(Fact.of("follow_ups")), [*texts]
    metric = outcome.decision.reasons[0].metric
    yield Advice(group=group, metric=metric, cases=len(ids), examples=tuple(ids[:_EXAMPLES]), text=text)
