"""Applies the access rules where a run meets its baseline, and withholds a passage that breached one.

Main's rules apply to the run, and the run's to main's answers. A passage that breached a rule is withheld from every
case of every run that is shown with it. Another case may be allowed to retrieve it, so that answer is scored as usual.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import permutations

from gate.answers.access import (
    after_breach,
    breaches_of,
    dropped_rules,
    passage_digest,
    screen,
    withheld,
    without_message,
)
from gate.metrics.definition import WITHHELD
from gate.records.cases import WITHHELD_TEXT, Answer, Breach, Case, Context
from gate.records.digests import case_digest, question_digest
from gate.records.privacy import hide, hide_finding, hide_run
from gate.records.rules import ACCESS
from gate.records.runs import CaseRun, Run, Score, Trial
from gate.verdict import follow_ids

_UNKNOWN = Score(skipped="the baseline was stored without what the rule is checked by")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_FEWEST_LETTERS = 16  # a shorter sentence, such as a heading, may be anybody's


@dataclass
class Leaks:
    """The passages that breached a rule. A stored run knows them by id and digest, a live one by their words too."""

    ids: set[str] = field(default_factory=set)
    digests: set[str] = field(default_factory=set)
    sentences: set[str] = field(default_factory=set)
    found: bool = False
    """An answer breached a rule, or crashed under one. Any error message may then quote a forbidden passage."""

    def add_text(self, passage: str) -> None:
        sentences = map(_letters, _SENTENCE_END.split(passage))
        self.sentences.update(sentence for sentence in sentences if len(sentence) >= _FEWEST_LETTERS)

    def add_runs(self, runs: Sequence[Run]) -> None:
        """Learns the passages from the runs' breaches, and their words from any other answer that retrieved them."""
        for answer in (answer for run in runs for answer in run.answers()):
            breaches = [breach for breach in answer.breaches if breach.kind != "unknown"]
            if breaches:
                self.found = True
                at_fault = [context for context in answer.contexts or () if context.text == WITHHELD_TEXT]
                self.digests.update(context.digest for context in at_fault if context.digest)
                # Where only the metadata was wrong, the id may be a rank or a file that other passages share.
                self.ids.update(context.id for context in at_fault if context.id and not context.digest)
                self.ids.update(breach.context for breach in breaches if breach.context and breach.kind == "forbidden")
        answers = (answer for run in runs if self.found and run.store_text for answer in run.answers())
        for context in (context for answer in answers for context in answer.contexts or ()):
            if passage_digest(context.text) in self.digests:
                self.add_text(context.text)

    def withhold(self, run: Run) -> Run:
        """Returns the run without these passages, the answers that rest on them, and the judge's words on those."""
        if not (self.found and run.store_text):
            return run
        stopped: set[str | None] = set()
        cases = []
        for entry in run.cases:
            # The app has seen its earlier turns, and could repeat them.
            whole = entry.case.conversation is not None and entry.case.conversation in stopped
            entry = entry.with_trials(partial(self._from_trial, whole=whole))
            if is_withheld := any(trial.answer.text == WITHHELD_TEXT for trial in entry.every_trial):
                stopped.add(entry.case.conversation)
            is_logged = is_withheld and run.ran_app is False  # a log's other columns may quote its answer or passages
            if is_logged or self._is_quoted(entry.case.model_dump_json(include={"metadata"})):
                entry = entry.replace(case=entry.case.replace(metadata={}))
            cases.append(entry)
        run = run.replace(cases=tuple(cases))
        shown = _finding_keys(cases, is_withheld=False) - withheld_findings(run)
        return run.replace(
            findings={key: one if key in shown else hide_finding(one) for key, one in run.findings.items()}
        )

    def _from_trial(self, trial: Trial, *, whole: bool) -> Trial:
        answer = trial.answer
        if answer.error is not None:
            answer = without_message(answer)
        elif whole or self._is_in(answer):
            contexts = answer.contexts and tuple(
                Context(id=context.id, text=WITHHELD_TEXT) if self._is_one(context) else context
                for context in answer.contexts
            )
            answer = withheld(answer.replace(contexts=contexts), answer.breaches)
        else:
            return trial
        error = answer.error or WITHHELD_TEXT
        scores = {name: score.replace(error=error) if score.error else score for name, score in trial.scores.items()}
        return trial.replace(answer=answer, scores=scores)

    def _is_in(self, answer: Answer) -> bool:
        if any(map(self._is_one, answer.contexts or ())):
            return True
        return bool(self.sentences) and self._is_quoted(answer.model_dump_json(exclude={"contexts"}))

    def _is_one(self, context: Context) -> bool:
        if context.text == WITHHELD_TEXT:
            return False
        is_named = not self.ids.isdisjoint((context.id, *context.names))
        return is_named or passage_digest(context.text) in self.digests or self._is_quoted(context.text)

    def _is_quoted(self, text: str) -> bool:
        letters = _letters(text) if self.sentences else ""
        return any(sentence in letters for sentence in self.sentences)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold().replace("\\n", "")))


def _finding_keys(cases: Iterable[CaseRun], *, is_withheld: bool | None = None) -> set[str]:
    """Returns the keys of the findings on all answers, or on those that are or are not withheld."""
    trials = (trial for entry in cases for trial in entry.every_trial)
    chosen = (trial for trial in trials if is_withheld in (None, trial.answer.text == WITHHELD_TEXT))
    return {key for trial in chosen for key in trial.findings.values()}


def withheld_findings(run: Run) -> set[str]:
    """Returns the keys of the findings on withheld answers, which the cache must forget."""
    return _finding_keys(run.cases, is_withheld=True)


class Screen:
    """Screens a run's answers by their cases' rules, and by those of main's rules that the change removes."""

    def __init__(
        self, cases: Sequence[Case], baseline: Run | None, base_cases: Callable[[], Sequence[Case]] = tuple
    ) -> None:
        """`base_cases` gives main's cases as its commit has them, for a baseline that holds only hashes."""
        self._dropped: dict[str, CaseRun] = {}
        self._hashed: set[str] = set()
        at_base = cache(lambda: {case_digest(case): case for case in base_cases()})
        if baseline and any(entry.case.has_access_rules for entry in baseline.cases):
            now = {case.id: case for case in cases}
            for entry in (entry for entry in follow_ids(baseline, cases).cases if entry.case.id in now):
                case = now[entry.case.id]
                rules = dropped_rules(entry.case, case if baseline.store_text else hide(case))
                if rules.has_access_rules and not baseline.store_text:
                    if readable := at_base().get(case_digest(entry.case)):
                        rules = dropped_rules(readable, case)
                    else:
                        self._hashed.add(case.id)
                if rules.has_access_rules:
                    self._dropped[case.id] = entry.replace(case=rules.replace(id=case.id))
        self.is_needed = bool(self._dropped) or any(case.has_access_rules for case in cases)
        self.leaks = Leaks()

    def with_mains_rules(self, case: Case) -> Case:
        """Returns the case as the reader of its answer must see it, to keep what either side's rules need."""
        if (mains := self._dropped.get(case.id)) is None:
            return case
        return case.replace(
            forbidden_ids=(*case.forbidden_ids, *mains.case.forbidden_ids),
            contexts_must=(*case.contexts_must, *mains.case.contexts_must),
        )

    def __call__(self, case: Case, answer: Answer) -> Answer:
        if not self.is_needed:
            return answer
        mains = self._dropped.get(case.id)
        kept = self.with_mains_rules(case)
        screened = screen(case, answer, lambda context: self._by_main(mains, context) if mains else (), kept)
        self.leaks.found |= bool(screened.breaches or (screened.error and kept.has_access_rules))
        for whole, stored in zip(answer.contexts or (), screened.contexts or (), strict=False):
            if whole.text != stored.text:
                self.leaks.add_text(whole.text)
        return screened

    def _by_main(self, mains: CaseRun, context: Context) -> Iterator[Breach]:
        """Checks a context by main's rules. Where that cannot be done, it must be one that main retrieved too."""
        stored = [hide(seen).text for trial in mains.trials for seen in trial.answer.contexts or ()]
        is_new = hide(context).text not in stored
        is_hashed = mains.case.id in self._hashed
        found = [Breach(kind="unknown", context=context.id)] if is_hashed else breaches_of(mains.case, context)
        for breach in found:
            if is_new or breach.kind in ("forbidden", "other_value"):
                yield breach.replace(by_main=True)


def screen_together(runs: Sequence[Run]) -> list[Run]:
    """Holds each of several stored runs to the access rules of all, and withholds from each what any of them leaked."""
    screened = list(runs)
    for position, other in permutations(range(len(runs)), 2):
        by_rules = screen_stored if other < position else screen_baseline
        screened[position] = by_rules(screened[position], runs[other])
    leaks = Leaks()
    leaks.add_runs(screened)
    return [*map(leaks.withhold, screened)]


def screen_stored(run: Run, baseline: Run) -> Run:
    """Holds a stored run to the rules that it removes from a baseline, which it may not have met when it was made."""
    if not any(entry.case.has_access_rules for entry in baseline.cases):
        return run
    mains = Screen([entry.case for entry in run.cases], baseline if run.store_text else hide_run(baseline))

    def screened(case: Case, trial: Trial) -> Trial:
        answer = mains(case.replace(forbidden_ids=(), contexts_must=()), trial.answer)
        if trial.answer.breaches or not answer.breaches:
            return trial
        scores = {name: score if name == ACCESS else WITHHELD for name, score in trial.scores.items()}
        return Trial(answer=answer, scores=scores)

    cases = tuple(entry.with_trials(partial(screened, entry.case)) for entry in run.cases)
    unused = _finding_keys(run.cases) - _finding_keys(cases)  # they quote the answers that were withheld
    return run.replace(cases=cases, findings={key: one for key, one in run.findings.items() if key not in unused})


def screen_baseline(baseline: Run, run: Run) -> Run:
    """Withholds each of main's answers that a rule which is new in the run forbids, or may. Its scores are kept.

    The change that adds a rule often mends the very leak, and its reports would otherwise quote that as "before".
    """
    guarded = [entry for entry in run.cases if entry.case.has_access_rules]
    if not (guarded and baseline.store_text and run.store_text):
        return baseline
    ids = {entry.case.id: entry.case for entry in guarded}
    asked = {(entry.case.id, question_digest(entry.case)) for entry in run.cases}
    questions = {question_digest(entry.case): entry.case for entry in guarded}
    allowed: dict[object, set[str]] = defaultdict(set)
    for entry in guarded:
        allowed[_rules(entry.case)].update(context.text for context in entry.trials[0].answer.contexts or ())
    stopped: dict[str, Answer] = {}

    def screened(entry: CaseRun) -> CaseRun:
        old, question = entry.case, question_digest(entry.case)
        new = ids.get(old.id) if (old.id, question) in asked else questions.get(question) or ids.get(old.id)
        if old.conversation in stopped:
            answers = [stopped[old.conversation]] * len(entry.trials)
        elif new and (added := dropped_rules(new, old)).has_access_rules:
            answers = [_screened(added, trial.answer, allowed[_rules(new)]) for trial in entry.trials]
        else:
            return entry
        if (breached := next((answer for answer in answers if answer.breaches), None)) is None:
            return entry
        if old.conversation:
            stopped[old.conversation] = after_breach(old.id, breached)
        return entry.replace(trials=tuple(map(_with_answer, entry.trials, answers)), reruns=())

    cases = tuple(map(screened, baseline.cases))
    if all(new is old for new, old in zip(cases, baseline.cases, strict=True)):
        return baseline
    used = _finding_keys(cases)  # the others may be on these answers too, as an earlier baseline had them
    return baseline.replace(cases=cases, findings={key: one for key, one in baseline.findings.items() if key in used})


def _rules(case: Case) -> object:
    return case.forbidden_ids, case.contexts_must


def _screened(rules: Case, answer: Answer, allowed: set[str]) -> Answer:
    """Screens an answer that was stored without its contexts' sources and metadata.

    A passage is cleared only by the run having retrieved the same text under the same rules.
    """

    def check(context: Context) -> list[Breach]:
        certain = [breach for breach in breaches_of(rules, context) if breach.kind in ("forbidden", "other_value")]
        return certain or ([] if context.text in allowed else [Breach(kind="unknown", context=context.id)])

    return screen(rules.replace(forbidden_ids=(), contexts_must=()), answer, check)


def _with_answer(trial: Trial, answer: Answer) -> Trial:
    if not answer.breaches:
        return trial
    is_certain = any(breach.kind != "unknown" and not breach.turn for breach in answer.breaches)
    return Trial(answer=answer, scores=trial.scores | {ACCESS: Score(value=0.0) if is_certain else _UNKNOWN})
