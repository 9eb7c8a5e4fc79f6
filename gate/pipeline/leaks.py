"""Withholds a passage that breached an access rule from every case of every run that is shown with it.

Another case may be allowed to retrieve that passage, so its answer is scored as usual. Only its text is withheld.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from gate.answers.access import passage_digest, withheld, without_message
from gate.records.cases import WITHHELD_TEXT, Answer, Context
from gate.records.privacy import hide_finding
from gate.records.runs import CaseRun, Run, Trial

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

    def add_runs(self, runs: Iterable[Run]) -> None:
        for answer in (trial.answer for run in runs for entry in run.cases for trial in _trials(entry)):
            breaches = [breach for breach in answer.breaches if breach.kind != "unknown"]
            if breaches:
                self.found = True
                at_fault = [context for context in answer.contexts or () if context.text == WITHHELD_TEXT]
                self.digests.update(context.digest for context in at_fault if context.digest)
                # Where only the metadata was wrong, the id may be a rank or a file that other passages share.
                self.ids.update(context.id for context in at_fault if context.id and not context.digest)
                self.ids.update(breach.context for breach in breaches if breach.context and breach.kind == "forbidden")

    def withhold(self, run: Run) -> Run:
        """Returns the run without these passages, the answers that rest on them, and the judge's words on those."""
        if not (self.found and run.store_text):
            return run
        stopped: set[str | None] = set()
        cases = []
        for entry in run.cases:
            # The app has seen its earlier turns, and could repeat them.
            whole = entry.case.conversation is not None and entry.case.conversation in stopped
            trials = tuple(self._from_trial(trial, whole=whole) for trial in entry.trials)
            reruns = tuple(self._from_trial(trial, whole=whole) for trial in entry.reruns)
            if any(trial.answer.text == WITHHELD_TEXT for trial in (*trials, *reruns)):
                stopped.add(entry.case.conversation)
            cases.append(entry.replace(trials=trials, reruns=reruns))
        run = run.replace(cases=tuple(cases))
        shown = _finding_keys(run, is_withheld=False) - _finding_keys(run, is_withheld=True)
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


def _trials(entry: CaseRun) -> tuple[Trial, ...]:
    return (*entry.trials, *entry.reruns)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold().replace("\\n", "")))


def _finding_keys(run: Run, *, is_withheld: bool) -> set[str]:
    trials = (trial for entry in run.cases for trial in _trials(entry))
    return {
        key
        for trial in trials
        if (trial.answer.text == WITHHELD_TEXT) == is_withheld
        for key in trial.findings.values()
    }


def withheld_findings(run: Run) -> set[str]:
    """Returns the keys of the findings on withheld answers, which the cache must forget."""
    return _finding_keys(run, is_withheld=True)
