"""Says each event once. The verdict has a reason for each metric, and those about one event become one statement."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from gate.records.decisions import CaseChange, Decision, Level, Reason
from gate.report.sentences import clauses
from gate.report.sentences.phrases import closed, continued, moved, questions, quoted, subject
from gate.report.sentences.table import clause, row_of, what_happened, words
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


def accepted(text: str) -> str:
    return f"Accepted as intended: {continued(text)}"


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
        gist, text, todo = "", accepted(text), ""
    return Statement(first.level, first.code, first.metric, text, gist, todo, first)


def _limits_crossed(group: Sequence[Reason], decision: Decision) -> str:
    """Joins the limits in one sentence. Broken cases are not named again after a failure that names them."""
    is_named = any(reason.code in _CASES_GOT_WORSE and reason.level == "fail" for reason in decision.reasons)
    parts = [clauses.max_broken(one, naming=not is_named) if one.code == "max_broken" else clause(one) for one in group]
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
    if first is not breaks and clauses.is_visible(first["movement"]):
        text += f", so {moved(first['movement'])}"
    return gist, f"{text}.{clauses.emptied(breaks) if breaks else ''} {clauses.weight(first)}"
