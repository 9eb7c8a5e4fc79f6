"""Scores the baseline's answers with the run's references, metrics and judge, so that like is compared with like.

It happens once in a run. An answer keeps its recorded scores while nothing that they rest on has changed. A baseline
without texts cannot be scored again: there an answer with the same hash is unchanged, and any other is compared with
its recorded score.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from gate.answers.observing import fixed_keys, with_observations
from gate.metrics import Evidence, score_answer
from gate.metrics.catalog import WHEN_REPORTED, is_affected, reads_no_text, sees_no_change
from gate.metrics.overriding import with_overrides, without_stale_repeats
from gate.metrics.requests import custom_slot
from gate.pipeline.job import Progress, Tally, gather
from gate.pipeline.rerun import Round
from gate.pipeline.score import Scorer
from gate.pipeline.screening import screen_baseline
from gate.records.base import digest
from gate.records.cases import Case
from gate.records.digests import defined_alike, measured_alike
from gate.records.privacy import hide
from gate.records.rules import ACCESS, Metric
from gate.records.runs import CaseRun, Run, Score, Trial
from gate.verdict import UncomparableScores, follow_ids
from gate.verdict.edits import is_replaced, scored_edits
from gate.verdict.statistics import sign_flip_test

_MOVED_P = 0.005  # in each direction; an evaluator that asks a model varies by itself
_UNCOMPARABLE = Score(skipped="the baseline was not scored in the same way")
_NO_OUTPUTS = "they were stored without the outputs or metadata that the evaluator reads"


@dataclass(frozen=True)
class Alignment:
    baseline: Run
    """The stored baseline, with each case under the id that it has in the run."""
    compared: Run
    """The cases that the run shares with it, scored as the run's were."""
    uncomparable: UncomparableScores
    scorer: Scorer
    rescored: dict[str, Trial]
    """Each answer that was scored again from its text, by `rescoring_key`. Shards without texts hand these on."""


def rescoring_key(baseline: Run, purpose: str, case_id: str, round_: Round) -> str:
    return digest(baseline.id, purpose, case_id, round_.attempt)


async def align(
    baseline: Run,
    run: Run,
    scorer: Scorer,
    progress: Progress = lambda *_: None,
    *,
    rescored: Mapping[str, Trial] | None = None,
    afresh: bool = False,
) -> Alignment:
    """Pairs the cases, and gives the baseline's answers the scores that the run's judge and references would.

    With `afresh`, no recorded score is taken on trust. `rescored` holds what the run's shards scored again.
    """
    baseline = _as_judged_by_fallback(baseline) if run.judge.fallback else baseline
    if run.observations is not None:
        baseline = with_observations(baseline)
        scorer.fixed_text = fixed_keys(run.observations) | fixed_keys(baseline.observations)
    stored, overrides = follow_ids(screen_baseline(baseline, run), [entry.case for entry in run.cases]), run.overrides
    baseline, run = with_overrides(stored, ()), with_overrides(run, ())
    before = {entry.case.id: entry for entry in baseline.cases}
    pairs = [
        (old, new) for new in run.cases if (old := before.get(new.case.id)) and not is_replaced(old.case, new.case)
    ]
    aligner = _Aligner(baseline, run, scorer, dict(rescored or {}))
    stale = [(old, new) for old, new in pairs if afresh or not aligner.still_holds(old, new)]
    tally = Tally(progress, "Scoring the baseline", len(stale)) if stale else None

    async def rescore(old: CaseRun, new: CaseRun) -> CaseRun:
        trials = [await aligner.rescore(old, new, index) for index in range(len(old.trials))]
        if tally:
            tally.add()
        case = new.case if baseline.store_text else hide(new.case)
        return old.replace(case=case, trials=tuple(trials), reruns=(), repeats=aligner.valid_repeats(old, new))

    by_id = {entry.case.id: entry for entry in await gather(rescore(old, new) for old, new in stale)}
    compared = baseline.replace(
        cases=tuple(by_id.get(old.case.id) or (old.replace(reruns=()) if old.reruns else old) for old, _ in pairs),
        findings={**baseline.findings, **run.findings, **scorer.findings},
        judge=run.judge,
        evaluators=run.evaluators,
        metrics=run.metrics,
    )
    stored = stored.replace(evaluators=stored.evaluators | dict.fromkeys(aligner.moved_evaluators(), "unknown"))
    compared = without_stale_repeats(with_overrides(compared, overrides), stored.overrides)
    return Alignment(stored, compared, aligner.uncomparable(), scorer, aligner.rescored)


def _as_judged_by_fallback(baseline: Run) -> Run:
    """Returns the baseline as if the fallback judge had scored it, if it holds those scores."""
    if baseline.fallback_judge is None or baseline.store_text:
        return baseline

    def swapped(trial: Trial) -> Trial:
        second = trial.fallback
        return trial.replace(scores=trial.scores | second.scores, findings=second.findings) if second else trial

    cases = (entry.replace(trials=tuple(map(swapped, entry.trials)), reruns=(), repeats={}) for entry in baseline.cases)
    return with_overrides(baseline.replace(judge=baseline.fallback_judge, cases=tuple(cases)), baseline.overrides)


def with_question_of(case: Case, asked: Case) -> Case:
    """Returns the case with all that the app was told of another, so that an answer meets the question that it got."""
    return case.replace(**{name: getattr(asked, name) for name, use in Case.uses.items() if use.sent})


class _Aligner:
    """Finds the best score that can be had for each of the baseline's answers, and counts where that falls short."""

    def __init__(self, baseline: Run, run: Run, scorer: Scorer, rescored: dict[str, Trial]) -> None:
        self._baseline, self._run, self._scorer, self.rescored = baseline, run, scorer, rescored
        self._readable = baseline.store_text and run.store_text
        self._lacks_outputs = not baseline.evaluators
        self._alike = measured_alike(baseline, run)
        # A stand-in judges so differently from the spec's judge that their scores cannot be set side by side.
        self._comparable = self._alike if run.judge.fallback else defined_alike(baseline, run)
        # An evaluator may read files that no fingerprint covers, so its scores are never taken on trust.
        self._same_scoring = (
            self._readable
            and self._alike == run.metrics.keys() == baseline.metrics.keys()
            and (baseline.version, baseline.rules.reading) == (run.version, run.rules.reading)
            and fixed_keys(run.observations) <= fixed_keys(baseline.observations)
            and not run.evaluators
        )
        self._left_out: dict[str, set[str]] = defaultdict(set)
        self._recorded: set[str] = set()
        self._errors: list[str] = []
        self._moves: dict[str, list[float]] = defaultdict(list)

    def uncomparable(self) -> UncomparableScores:
        counts = {name: len(self._left_out[name]) for name in self._run.metrics if name in self._left_out}
        return UncomparableScores(counts, min(self._errors, default=None), recorded=len(self._recorded))

    def moved_evaluators(self) -> Iterator[str]:
        """Yields the evaluators that score main's own answers otherwise than on main, beyond chance.

        Their source is the same, so the change has edited a file that they read.
        """
        for function, moves in self._moves.items():
            p = sign_flip_test(np.array(moves)[:, None])
            if min(p.worse[0], p.better[0]) <= _MOVED_P and abs(np.mean(moves)) > self._run.rules.gate.tolerance:
                yield function

    def still_holds(self, old: CaseRun, new: CaseRun) -> bool:
        """Tells whether scoring the baseline's answers to this case again could only give the recorded scores."""
        has_errors = any(score.error for trial in old.trials for score in trial.scores.values())
        return self._same_scoring and old.case == new.case and not has_errors

    def valid_repeats(self, old: CaseRun, new: CaseRun) -> dict[str, tuple[float, ...]]:
        """Keeps the repeat scores that were made as the run's are. They have no texts to score again."""
        edits = scored_edits(old.case, new, self._run) if old.repeats else set()
        return {
            name: scores
            for name, scores in old.repeats.items()
            if name in self._alike and not is_affected(self._run.metrics[name], edits)
        }

    async def rescore(self, old: CaseRun, new: CaseRun, index: int) -> Trial:
        stored, key = old.trials[index], rescoring_key(self._baseline, "baseline", new.case.id, Round(index))
        if stored.answer.breaches or stored.answer.censored:  # withheld or masked, so it cannot be scored again
            trial = stored.replace(scores={})
        elif self._readable:
            trial = await self._scorer.score(with_question_of(new.case, old.case), stored.answer, Round(index).attempt)
            trial = self.rescored[key] = trial.replace(scores=trial.scores | await self._reading_outputs(new))
        else:
            trial = self.rescored.get(key) or self._from_hashes(old, new, stored)
        if self._run.evaluators and not index and not scored_edits(old.case, new, self._run):
            self._note_moves(stored, trial)
        failed = {} if stored.answer.error else {name: one.error for name, one in trial.scores.items() if one.error}
        scores = {
            name: self._fall_back(name, old, new, stored, failed.get(name))
            if name in failed or name not in trial.scores
            else trial.scores[name]
            for name in self._run.metrics
        }
        return trial.replace(scores=scores)

    def _note_moves(self, stored: Trial, rescored: Trial) -> None:
        for name in self._alike:
            was, now = stored.scores[name].value, rescored.scores.get(name, _UNCOMPARABLE).value
            if (function := self._run.metrics[name].options.python) and was is not None and now is not None:
                self._moves[function].append(round(now - was, 6))

    async def _reading_outputs(self, new: CaseRun) -> dict[str, Score]:
        """Finds the evaluators that read what a baseline keeps only under a spec that has evaluators.

        They show by scoring the run's answer otherwise without it, and would misjudge the baseline's answer.
        """
        if not (self._lacks_outputs and self._run.evaluators):
            return {}
        first = new.trials[0]
        contexts = first.answer.contexts and tuple(context.replace(metadata={}) for context in first.answer.contexts)
        bare = await self._scorer.score(new.case, first.answer.replace(outputs={}, contexts=contexts), Round(0).attempt)
        own = (name for name, metric in self._run.metrics.items() if metric.options.python)
        return {name: Score(error=_NO_OUTPUTS) for name in own if bare.scores[name] != first.scores[name]}

    def _from_hashes(self, old: CaseRun, new: CaseRun, stored: Trial) -> Trial:
        """Gives the scores that need no text: those of ids and counts, and the run's own where the answer is the same.

        Only the run's first trial is looked at, because a live run has no other yet.
        """
        first, edits = new.trials[0], scored_edits(old.case, new, self._run)
        was, now = hide(stored.answer), hide(first.answer)

        def is_unchanged(metric: Metric) -> bool:
            if metric.options.python and metric.name in self._alike and not is_affected(metric, edits):
                # An evaluator may have read outputs that no hash covers, but the key of its finding does.
                return stored.findings.get(slot := custom_slot(metric)) == first.findings.get(slot)
            return sees_no_change(metric, was, now)

        scores = {
            name: score
            for name, metric in self._run.metrics.items()
            if (score := first.scores.get(name)) and score.error is None and is_unchanged(metric)
        }
        scores |= score_answer(Evidence(hide(new.case), was, {}), filter(reads_no_text, self._run.metrics.values()))
        is_same = was.replace(latency=now.latency, usage=now.usage, tool_calls=now.tool_calls) == now
        return stored.replace(scores=scores, findings=first.findings if is_same else stored.findings)

    def _fall_back(self, name: str, old: CaseRun, new: CaseRun, stored: Trial, error: str | None) -> Score:
        """Takes the recorded score if it answers the same question as the run's, and else leaves the case out."""
        if name == ACCESS:  # it holds with or without a baseline, so nothing is left out
            return stored.scores.get(name, _UNCOMPARABLE)
        if name in WHEN_REPORTED:  # the scorer may not know of it, and it needs no text
            return score_answer(Evidence(old.case, stored.answer, {}), [self._run.metrics[name]])[name]
        is_edited = is_affected(self._run.metrics[name], scored_edits(old.case, new, self._run))
        self._errors += [error] if error and (is_edited or name not in self._alike) else []
        if is_edited or name not in self._comparable or name not in stored.scores:
            self._left_out[name].add(new.case.id)
            return _UNCOMPARABLE
        if name not in self._alike:
            self._recorded.add(new.case.id)
        return stored.scores[name]
