"""The view of the cases: each one's answer beside the baseline's, what became of it, and what the judge said."""

import json
import textwrap
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from gate.metrics.agents import forbidden_calls
from gate.metrics.asking import history_of
from gate.metrics.citations import miscitations
from gate.metrics.overriding import holds_for, written_for
from gate.metrics.requests import (
    CustomFinding,
    FactsFinding,
    GroundingFinding,
    ReferenceFinding,
    RetrievalFinding,
    ReverseFinding,
)
from gate.metrics.required import MUST_PASS_ON, missing_facts
from gate.metrics.summary import FAILING
from gate.records.cases import WITHHELD_TEXT, Answer, Case, ChatMessage, Context, ToolCall
from gate.records.decisions import CaseChange
from gate.records.findings import Claim, Finding, Judgement
from gate.records.outcomes import Outcome
from gate.records.privacy import hide
from gate.records.rules import ACCESS, Limit
from gate.records.runs import CaseRun, Run, Score, Trial
from gate.report import wording
from gate.report.sentences import broken_rules, explanation, sentence
from gate.verdict import Counted, CountedScores, counted_scores

Topic = Literal["verdicts", "claims", "citations", "statements", "useful", "facts", "missing", "extra", "questions"]
Status = Literal["breaks a hard rule", "broke", "got worse", "flaky", "got better", "no answer", "held", ""]

_LONGEST_TURN = 120
_WITHHELD_ANSWER = "(withheld by ragate, since it may quote a document that the asker must not see)"
_WITHHELD = {WITHHELD_TEXT, hide(Context(text=WITHHELD_TEXT)).text}


class Remark(NamedTuple):
    topic: Topic
    holds: bool | None
    text: str
    reason: str = ""
    quote: str = ""


def remarks_of(slot: str, finding: Finding) -> Iterator[Remark]:
    """Yields a finding's remarks. Of several references, it shows the best, because that one was scored."""
    match finding:
        case RetrievalFinding(relevant=relevant):
            yield _verdict("The passages are", "relevant", relevant)
            ranked = enumerate(finding.useful, 1)
            yield from (_verdict(f"Passage #{rank} is", "useful", one, "useful") for rank, one in ranked)
            yield from _claims("statements", max(finding.statements, key=_supported, default=()))
        case GroundingFinding(refusal=True):
            yield Remark("verdicts", None, "The answer is a refusal")
        case GroundingFinding(grounded=grounded, relevant=relevant):
            yield _verdict("The answer is", "grounded", grounded)
            yield _verdict("The answer is", "relevant", relevant)
            yield from _claims("claims", finding.claims)
            yield from _claims("citations", finding.citations)
        case ReferenceFinding(correct=correct):
            yield _verdict("The answer is", "correct", correct)
            if overlap := max(finding.overlaps, key=lambda one: len(one.both), default=None):
                yield from (Remark("missing", None, text) for text in overlap.reference_only if text)
                yield from (Remark("extra", None, text) for text in overlap.answer_only if text)
        case FactsFinding():
            yield from _claims("facts", finding.facts)
        case ReverseFinding():
            yield from (Remark("questions", None, text) for text in finding.questions if text)
        case CustomFinding():
            if finding.reason:
                yield Remark("verdicts", None, slot.removeprefix("custom:"), finding.reason)
        case _:
            yield from _by_field(finding)


def _by_field(finding: Finding) -> Iterator[Remark]:
    """Shows a kind of finding that has no wording of its own: each judgement under its field's name, or its claim."""
    for name, value in finding:
        for one in value if isinstance(value, tuple) else (value,):
            if isinstance(one, Judgement):
                text = one.text if isinstance(one, Claim) else name.replace("_", " ").capitalize()
                yield Remark("verdicts", one.holds, text, one.reason)


def _verdict(subject: str, quality: str, judgement: Judgement, topic: Topic = "verdicts") -> Remark:
    said = f"{subject} {quality}" if judgement.holds else f"{subject} not {quality}"
    return Remark(topic, judgement.holds, said, judgement.reason)


def _claims(topic: Topic, claims: Iterable[Claim]) -> Iterator[Remark]:
    return (Remark(topic, claim.holds, claim.text, claim.reason, claim.quote) for claim in claims)


def _supported(claims: tuple[Claim, ...]) -> float:
    return sum(claim.holds for claim in claims) / len(claims) if claims else -1


@dataclass(frozen=True)
class Side:
    """One run's part in a case, with the answer that the reports speak of."""

    run: Run
    entry: CaseRun
    trial: Trial

    @property
    def said(self) -> str | None:
        """Returns the answer or why there is none, or `None` where the run's texts are hidden."""
        answer = self.trial.answer
        if not self.run.store_text:
            return None
        if answer.error is not None:
            return f"(no answer: {answer.error})"
        return _WITHHELD_ANSWER if answer.breaches else answer.text.strip() or "(an empty answer)"

    @property
    def turns(self) -> Sequence[ChatMessage]:
        """Returns the conversation before the question. Where it is played, each side has its own replies in it."""
        return history_of(self.entry.case, self.trial.answer) if self.run.store_text else ()

    @property
    def steps(self) -> list[str] | None:
        """Lists the app's tool calls in order, if it reports them. Their arguments are hidden with the other texts."""
        calls = self.trial.answer.tool_calls
        return None if calls is None else [_call(call, self.run.store_text) for call in calls]

    @property
    def citation_faults(self) -> list[str]:
        return [*map(sentence, miscitations(self.run, self.entry.case, self.trial).faults())]

    @property
    def findings(self) -> list[tuple[str, Finding]]:
        """Lists the judge's findings, each after its slot."""
        findings = ((slot, self.run.finding(self.trial, slot)) for slot in self.trial.findings)
        return [(slot, finding) for slot, finding in findings if finding]

    @property
    def remarks(self) -> list[Remark]:
        return [remark for slot, finding in self.findings for remark in remarks_of(slot, finding)]


def _call(call: ToolCall, with_arguments: bool) -> str:
    arguments = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.args.items())
    return f"{call.name}({', '.join(arguments)})" if with_arguments else call.name


@dataclass(frozen=True)
class PassageChange:
    """A passage that either side retrieved. Ranks count from 1."""

    old: Context | None = None
    new: Context | None = None
    old_rank: int | None = None
    rank: int | None = None
    edited: bool = False
    """Both sides have its id, with other texts."""

    @property
    def fate(self) -> Literal["lost", "gained", "edited", "kept"]:
        return "lost" if self.new is None else "gained" if self.old is None else "edited" if self.edited else "kept"


def passage_changes(old: Sequence[Context], new: Sequence[Context], *, readable: bool) -> list[PassageChange]:
    """Lists the lost passages, and then the new side's in its order. The same text under another id is kept.

    Unless both sides are `readable`, they are matched by their hashes.
    """

    def text(context: Context) -> str:
        if context.text in _WITHHELD:
            return ""
        return " ".join(context.text.split()) if readable else hide(context).text

    def name(context: Context) -> str | None:
        return (context if readable else hide(context)).id

    keys: tuple[Callable[[Context], Hashable], ...] = (lambda context: (name(context), text(context)), text, name)
    waiting, ranks = dict(enumerate(old, 1)), {}
    for key in keys:
        for rank, context in enumerate(new, 1):
            own = None if rank in ranks else key(context)
            if own and (found := next((was for was, other in waiting.items() if key(other) == own), None)):
                ranks[rank] = found, waiting.pop(found)
    passages = [PassageChange(old=context, old_rank=rank) for rank, context in waiting.items()]
    for rank, context in enumerate(new, 1):
        old_rank, before = ranks.get(rank, (None, None))
        passages.append(
            PassageChange(before, context, old_rank, rank, before is not None and text(before) != text(context))
        )
    return passages


def forbidden_ranks(answer: Answer) -> list[int]:
    """Ranks the passages that break this case's rule. Others may be withheld too, for breaking another case's."""
    withheld = {rank: one for rank, one in enumerate(answer.contexts or (), 1) if one.text in _WITHHELD}
    named = {breach.context for breach in answer.breaches}
    at_fault = [rank for rank, one in withheld.items() if one.digest or (one.id and one.id in named)]
    return (at_fault or [*withheld]) if answer.breaches else []


@dataclass(frozen=True)
class CaseView:
    """One case beside the baseline's. docs/reports.md promises some of these names to users' templates."""

    now: Side
    main: Side | None
    change: CaseChange | None
    broken_rule: str = ""
    edit: Literal["added", "edited", ""] = ""
    former_reference: str | None = None
    """The baseline's reference, where the change gives the case another."""

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def case(self) -> Case:
        return self.now.entry.case

    @property
    def question(self) -> str | None:
        return self.case.question if self.now.run.store_text else None

    @property
    def reference(self) -> str | None:
        return self.case.reference[0] if self.now.run.store_text and self.case.reference else None

    @property
    def earlier(self) -> str | None:
        """Returns the last two turns before the question, which say what a follow-up is about."""
        turns = (textwrap.shorten(turn.content, _LONGEST_TURN, placeholder=" …") for turn in self.now.turns[-2:])
        return " → ".join(turns) or None

    @property
    def before(self) -> str | None:
        return self.main.said if self.main else None

    @property
    def after(self) -> str | None:
        return self.now.said

    @property
    def readable(self) -> bool:
        return self.now.run.store_text and (self.main is None or self.main.run.store_text)

    @property
    def has_same_answer(self) -> bool:
        """Tells whether the baseline gave this answer too. Where one side holds only hashes, it compares those."""
        if self.main is None:
            return False
        old, new = (side.trial.answer if self.readable else hide(side.trial.answer) for side in (self.main, self.now))
        return (old.text, old.error is None) == (new.text, new.error is None) and new.text not in _WITHHELD

    @property
    def is_unjudged(self) -> bool:
        """Tells whether all that is worse about the case is that its answer could not be scored."""
        why = self.change.explanation if self.change else None
        return why is not None and why.code == "judge_failed"

    @property
    def has_other_answer(self) -> bool:
        return self.main is not None and not self.has_same_answer

    @property
    def tools(self) -> tuple[str, str] | None:
        """Sums up the baseline's tool calls and the run's by name and number, if they differ."""
        if self.main is None or self.main.steps is None or self.now.steps is None:
            return None
        counts = (Counter(call.name for call in side.trial.answer.tool_calls or ()) for side in (self.main, self.now))
        was, now = (", ".join(name + f" ×{n}" * (n > 1) for name, n in own.items()) or "none" for own in counts)
        return None if was == now else (was, now)

    @property
    def status(self) -> Status:
        change = self.change
        if self.broken_rule:
            return "breaks a hard rule"
        if change is None:
            return "no answer" if self.now.trial.answer.error is not None else "held" if self.main else ""
        if change.direction == "better":
            return "got better"
        return "flaky" if change.flaky else "broke" if change.broke or change.new_error else "got worse"

    @property
    def explanation(self) -> str:
        """Says what is wrong with the case, if anything is known to be."""
        if self.broken_rule:
            return self.broken_rule
        if self.change:
            return explanation(self.change)
        lacking = missing_facts(self.now.run, self.case.facts, self.now.trial)
        faults = [f'The answer does not say "{fact}".' for fact in lacking]
        return next(iter([*self.now.citation_faults, *faults]), "")

    @property
    def unsupported(self) -> tuple[str, ...]:
        """Lists the claims of the answer that its passages do not support."""
        if not self.now.run.store_text:
            return ()
        if self.change:
            return self.change.unsupported
        return tuple(one.text for one in self.now.remarks if one.topic == "claims" and not one.holds)

    @property
    def scores(self) -> list[str]:
        """Words the scores that moved, the furthest first, as in "faithfulness 1.00 → 0.50"; else the failing ones."""
        metrics = self.now.run.metrics
        if self.change is None:
            values = {name: self.now.entry.score(name).value for name in metrics}
            return [f"{name} {wording.score(value)}" for name, value in values.items() if self.fails(name, value)]
        moves = sorted(self.change.scores.items(), key=lambda item: -abs((item[1][0] or 0) - (item[1][1] or 0)))
        return [f"{name} {' → '.join(wording.score(v, name) for v in pair)}" for name, pair in moves]

    def fails(self, metric: str, value: float | None) -> bool:
        return value is not None and value < FAILING and wording.grade(value, self.now.run.metrics[metric]) is not None

    @property
    def expectations(self) -> list[tuple[str, str]]:
        """Lists what the case demands of an answer and its passages, each under a label."""
        case = self.case
        if not self.now.run.store_text:
            return []
        checks = {"contains": "must contain", "not_contains": "must not contain", "regex": "must match"}
        return [
            *(("reference", text) for text in case.reference),
            *(("evidence", quote.text) for quote in case.evidence),
            *(("must state", fact) for fact in case.facts),
            *((checks[kind], text) for kind, texts in case.checks or () for text in texts),
            *(("must call", _call(call, bool(call.args))) for call in case.expected_tools),
            *(("must not call", name) for name in case.forbidden_tools),
            *(("must not retrieve", name) for name in case.forbidden_ids),
            *(("passages need", f"{rule.key}: {' or '.join(rule.values)}") for rule in case.contexts_must),
        ]

    @property
    def overrides(self) -> list[str]:
        """Says what each override of this question does here, or that it was written for another answer."""
        run, told = self.now.run, []
        for one in written_for(self.case, run.overrides):
            sides = {"this answer": self.now, "main's answer": self.main}
            held = {
                whose: side.trial.scores[one.metric].judged
                for whose, side in sides.items()
                if side and holds_for(one, run.metrics.get(one.metric), side.entry.case, side.trial.answer)
            }
            value, judged = wording.score(one.value), wording.score(next(iter(held.values()), None))
            effect = f"is {value} for {' and '.join(held)}, where the judge gave {judged}"
            lapse = f"{value} does not apply, since it was written for another answer"
            told.append(f"{one.metric} {effect if held else lapse}" + (f": {one.why}" if run.store_text else "."))
        return told


class ShownScore(NamedTuple):
    """One case's score as the verdict counted it."""

    value: float | None
    text: str
    """It ends in † if it stands in for a missing answer, and in ✎ if an override set it."""
    mark: Literal["poor", "error", "skipped"] | None
    why: str
    """Why there is no score, or why it is the worst."""


Scores = dict[str, ShownScore]


class Cases(Mapping[str, CaseView]):
    """Every case of an outcome by its id, and the lists that the reports make of them."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._shown: dict[tuple[object, ...], ShownScore] = {}
        self._scores: dict[str, tuple[Scores | None, Scores]] = {}
        self._rules = broken_rules(outcome.decision)
        self._views = {view.id: view for view in self._gather(outcome.run)} if outcome.run else {}

    def __getitem__(self, id_: str) -> CaseView:
        return self._views[id_]

    def __iter__(self) -> Iterator[str]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)

    @cached_property
    def breaking_rules(self) -> list[CaseView]:
        return [self[id_] for id_ in self._rules if id_ in self]

    @cached_property
    def worse(self) -> list[CaseView]:
        """Lists the cases that got worse, the gravest first. Repeats of one error come last, or they would fill it."""
        ids = dict.fromkeys([*self._rules, *(change.id for change in self._outcome.decision.changes)])
        moved = [(self[id_], change) for id_ in ids if id_ in self and (change := self[id_].change)]
        first_with = {change.new_error: view.id for view, change in reversed(moved)}

        def rank(pair: tuple[CaseView, CaseChange]) -> tuple[bool, ...]:
            view, change = pair
            is_repeat = bool(change.new_error) and first_with[change.new_error] != view.id
            return not view.broken_rule, change.flaky, not view.case.critical, is_repeat

        return [view for view, change in sorted(moved, key=rank) if change.direction == "worse"]

    @cached_property
    def better(self) -> list[CaseView]:
        views = (self[change.id] for change in reversed(self._outcome.decision.changes) if change.id in self)
        return [view for view in views if view.status == "got better"]

    @cached_property
    def past_limit(self) -> list[CaseView]:
        """Lists the cases that pull a failing mean past its `min` or `max`, the furthest first."""
        results = self._outcome.decision.metrics
        limits = {name: result.limit for name, result in results.items() if result.status == "fail" and result.limit}
        excess = {
            id_: max((_excess(view.now.entry.score(name).value, limit) for name, limit in limits.items()), default=0)
            for id_, view in self.items()
        }
        return [self[id_] for id_ in sorted(excess, key=lambda id_: -excess[id_]) if excess[id_] > 0]

    @cached_property
    def worst(self) -> list[CaseView]:
        return [view for views in self.listings.values() for view in views]

    @cached_property
    def listings(self) -> dict[str, list[CaseView]]:
        """Gives the cases to look at, each once, under the words that say why. The gravest come first."""
        worse = [view for view in self.worse if not (view.broken_rule or view.is_unjudged)]
        past_limit = [] if worse else [view for view in self.past_limit if not view.broken_rule]
        lists = {"broke a hard rule": self.breaking_rules, "got worse": worse, "past a limit": past_limit}
        return {what: views for what, views in lists.items() if views}

    def scores(self, view: CaseView) -> tuple[Scores | None, Scores]:
        """Returns the baseline's scores of a case and the run's, each over the same number of trials."""
        if view.id not in self._scores:
            was, now = self._counted
            trials = min(len(view.now.entry.trials), len(view.main.entry.trials)) if view.main else None
            before = self._side(view, view.main, trials, was) | self._uncompared if view.main else None
            self._scores[view.id] = before, self._side(view, view.now, trials, now)
        return self._scores[view.id]

    def _side(self, view: CaseView, side: Side, trials: int | None, counted: CountedScores) -> Scores:
        own = counted.of(view.id)
        return {
            name: self._show(view, name, _as_counted(side.entry.score(name, trials), own.get(name)))
            for name in view.now.run.metrics
        }

    @cached_property
    def _uncompared(self) -> Scores:
        """Blanks the baseline's scores on the metrics that the verdict did not compare."""
        results = self._outcome.decision.metrics
        names = (name for name, result in results.items() if result.baseline is None and result.counted is not None)
        return dict.fromkeys(names, ShownScore(None, wording.MISSING, "skipped", "not compared"))

    @cached_property
    def _counted(self) -> tuple[CountedScores, CountedScores]:
        outcome = self._outcome
        assert outcome.run is not None
        return counted_scores(outcome.run, outcome.compared, outcome.baseline.run if outcome.baseline else None)

    def _show(self, view: CaseView, name: str, score: Score) -> ShownScore:
        """Words a score. Few scores are distinct, so each is worded once."""
        key = name, score.value, score.error, score.skipped, score.overridden
        if (shown := self._shown.get(key)) is None:
            why = score.error or score.skipped or ""
            if score.value is None:
                shown = ShownScore(None, *(("error", "error") if score.error else (wording.MISSING, "skipped")), why)
            else:
                signs = "†" * bool(why) + "✎" * (score.overridden is not None)
                text = wording.score(score.value, name) + signs
                shown = ShownScore(score.value, text, "poor" if view.fails(name, score.value) else None, why)
            self._shown[key] = shown
        return shown

    def _gather(self, run: Run) -> Iterator[CaseView]:
        decision, compared = self._outcome.decision, self._outcome.compared
        before = {entry.case.id: entry for entry in compared.cases} if compared else {}
        # An answer that fails by main's version of its case did not get better, whatever the edited case says.
        excused = {id_ for one in decision.reasons if one.code == "loosened_to_pass" for id_ in one.inner.cases}
        changes = {one.id: one for one in decision.changes if one.direction == "worse" or one.id not in excused}
        former = _former_references(self._outcome)
        added, edited = set(decision.dataset.added), set(decision.dataset.edited)
        for entry in run.cases:
            id_ = entry.case.id
            old, change = before.get(id_), changes.get(id_)
            trial = breaking_trial(entry) if id_ in self._rules else entry.trials[change.trial if change else 0]
            main = Side(compared, old, old.trials[change.baseline_trial if change else 0]) if compared and old else None
            if id_ in self._rules and main:
                change = _change_by_rule(entry.case, change, main.trial, trial)
            edit: Literal["added", "edited", ""] = "added" if id_ in added else "edited" if id_ in edited else ""
            yield CaseView(Side(run, entry, trial), main, change, self._rules.get(id_, ""), edit, former.get(id_))


def _former_references(outcome: Outcome) -> dict[str, str]:
    recorded, rejudged = outcome.baseline and outcome.baseline.run, set(outcome.decision.dataset.rejudged)
    if not (recorded and recorded.store_text and outcome.run and outcome.run.store_text):
        return {}
    cases = (entry.case for entry in recorded.cases if entry.case.id in rejudged)
    return {case.id: case.reference[0] for case in cases if case.reference}


def _short_scores(trial: Trial) -> list[str]:
    """Names the scores that a hard rule needs to be full, and that are not."""
    values = {name: trial.scores[name].value for name in (ACCESS, *MUST_PASS_ON) if name in trial.scores}
    return [name for name, value in values.items() if value is not None and value < 1]


def breaking_trial(entry: CaseRun) -> Trial:
    """Picks the answer that shows why a case breaks a hard rule."""
    breaching = (
        trial
        for trial in (*entry.trials, *entry.reruns)
        if trial.answer.breaches or forbidden_calls(entry.case.forbidden_tools, trial.answer)
    )
    wrong = (trial for trial in entry.trials if _short_scores(trial) or trial.answer.error)
    return next(breaching, None) or next(wrong, entry.trials[0])


def _change_by_rule(case: Case, change: CaseChange | None, was: Trial, now: Trial) -> CaseChange | None:
    """Returns the change of a case that breaks a hard rule: worse if the baseline kept the rule, and never better."""
    if change and change.direction == "worse":
        return change.replace(flaky=False)
    broke = tuple(name for name in _short_scores(now) if name not in _short_scores(was))
    scores = {name: (was.scores.get(name, Score()).value, now.scores[name].value) for name in broke}
    called, called_before = ({*forbidden_calls(case.forbidden_tools, trial.answer)} for trial in (now, was))
    is_worse = broke or called - called_before
    return CaseChange(id=case.id, direction="worse", scores=scores, broke=broke) if is_worse else None


def _as_counted(score: Score, counted: Counted | None) -> Score:
    """Gives a score the value that the verdict counted. One that stands in for a missing answer keeps its reason."""
    if counted is None:
        return score
    if counted.as_worst:
        return Score(value=counted.value, skipped=score.error or score.skipped or "a trial got no answer")
    return score if counted.value == score.value else Score(value=counted.value, overridden=score.overridden)


def _excess(value: float | None, limit: Limit) -> float:
    if value is None:
        return 0
    return max(0 if limit.min is None else limit.min - value, 0 if limit.max is None else value - limit.max)
