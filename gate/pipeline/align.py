"""Scores the baseline's answers with the run's references, metrics and judge, so that like is compared with like.

The baseline is always scored again. What did not change is found by its key and costs nothing, so no change of
judge, prompt, reference or metric has to be detected, and none can be missed. A baseline without texts cannot be
scored again. There, an answer with the same hash is unchanged, and any other is compared with the recorded score.
"""

from collections import defaultdict
from dataclasses import dataclass

from gate.metrics import Evidence, score_answer
from gate.metrics.catalog import edited_fields, is_affected, reads_no_text, sees_no_change
from gate.metrics.overriding import with_overrides, without_stale_repeats
from gate.metrics.requests.custom import CustomFinding
from gate.pipeline.job import Progress, Tally, gather
from gate.pipeline.rerun import Round
from gate.pipeline.score import Scorer
from gate.pipeline.screening import screen_baseline
from gate.records.digests import defined_alike, measured_alike, question_digest
from gate.records.privacy import hide, hide_run
from gate.records.rules import ACCESS, Metric
from gate.records.runs import CaseRun, Run, Score, Trial
from gate.verdict import FORFEIT, ByMain, Unlike, follow_ids

_UNLIKE = Score(skipped="the baseline was not scored in the same way")
_NO_OUTPUTS = "they were stored without the outputs or metadata that the evaluator reads"


@dataclass(frozen=True)
class Alignment:
    """The baseline's cases that the run shares, scored as the run's were, and what could not be scored so."""

    baseline: Run
    """The stored baseline, with each case under the id that it has in the run."""
    compared: Run
    unlike: Unlike
    by_main: dict[str, ByMain]
    """The cases whose edits move a score, scored as main defines them."""

    def runs(self, run: Run) -> tuple[Run, Run, Run]:
        """Returns the run, the compared cases and the baseline, all hashed if one is, so that their texts compare."""
        if run.store_text and self.baseline.store_text:
            return run, self.compared, self.baseline
        return hide_run(run), hide_run(self.compared), hide_run(self.baseline)


async def align(
    baseline: Run, run: Run, scorer: Scorer, progress: Progress = lambda *_: None, *, private: bool = False
) -> Alignment:
    """Pairs the cases that have the same question, and scores the baseline's answers to them again.

    `private` says that the run will be stored without its texts. They are then not used here either, so that a merge
    of its shards, which never sees them, comes to the same verdict.
    """
    stored, overrides = follow_ids(screen_baseline(baseline, run), [entry.case for entry in run.cases]), run.overrides
    baseline, run = with_overrides(stored, ()), with_overrides(run, ())
    before = {entry.case.id: entry for entry in baseline.cases}
    pairs = [
        (old, new)
        for new in run.cases
        if (old := before.get(new.case.id)) and question_digest(old.case) == question_digest(new.case)
    ]
    aligner = _Aligner(baseline, run, scorer, readable=baseline.store_text and run.store_text and not private)
    tally = Tally(progress, "Scoring the baseline", len(pairs))
    by_main: dict[str, ByMain] = {}

    async def rescore(old: CaseRun, new: CaseRun) -> CaseRun:
        trials = [await aligner.rescore(old, new, index) for index in range(len(old.trials))]
        if scores := await aligner.by_main(old, new, trials[0]):
            by_main[new.case.id] = scores
        tally.add()
        case = new.case if baseline.store_text else hide(new.case)
        return old.replace(case=case, trials=tuple(trials), reruns=(), repeats=aligner.valid_repeats(old, new))

    cases = await gather(rescore(old, new) for old, new in pairs)
    compared = baseline.replace(
        cases=tuple(cases),
        findings={**baseline.findings, **run.findings, **scorer.findings},
        judge=run.judge,
        evaluators=run.evaluators,
        metrics=run.metrics,
    )
    compared = without_stale_repeats(with_overrides(compared, overrides), stored.overrides)
    return Alignment(stored, compared, aligner.unlike(), by_main)


class _Aligner:
    """Finds the best score that can be had for each of the baseline's answers, and counts where that falls short."""

    def __init__(self, baseline: Run, run: Run, scorer: Scorer, *, readable: bool) -> None:
        self._run, self._scorer, self._readable = run, scorer, readable
        self._lacks_outputs = not baseline.evaluators
        self._alike = measured_alike(baseline, run)
        # A stand-in judges so differently from the spec's judge that their scores cannot be set side by side.
        self._comparable = self._alike if run.judge.fallback else defined_alike(baseline, run)
        self._left_out: dict[str, set[str]] = defaultdict(set)
        self._recorded: set[str] = set()
        self._errors: list[str] = []

    def unlike(self) -> Unlike:
        counts = {name: len(self._left_out[name]) for name in self._run.metrics if name in self._left_out}
        return Unlike(counts, min(self._errors, default=None), recorded=len(self._recorded))

    def valid_repeats(self, old: CaseRun, new: CaseRun) -> dict[str, tuple[float, ...]]:
        """Keeps the repeat scores that were made as the run's are. They have no texts to score again."""
        edits = self._edits(old, new) if old.repeats else set()
        return {
            name: scores
            for name, scores in old.repeats.items()
            if name in self._alike and not is_affected(self._run.metrics[name], edits)
        }

    async def rescore(self, old: CaseRun, new: CaseRun, index: int) -> Trial:
        stored = old.trials[index]
        if stored.answer.breaches or stored.answer.censored:
            return self._as_recorded(old, new, stored)
        if self._readable:
            trial = await self._scorer.score(new.case, stored.answer, Round(index).attempt)
            failed = {} if stored.answer.error else {n: s.error for n, s in trial.scores.items() if s.error}
            failed = await self._reading_outputs(new) | failed
        else:
            trial, failed = self._from_hashes(old, new, stored), {}
        scores = {
            name: self._fall_back(name, old, new, stored, failed.get(name))
            if name in failed or name not in trial.scores
            else trial.scores[name]
            for name in self._run.metrics
        }
        return trial.replace(scores=scores)

    def _as_recorded(self, old: CaseRun, new: CaseRun, stored: Trial) -> Trial:
        """Keeps the scores of an answer that was withheld or masked, and so cannot be scored again."""
        return stored.replace(
            scores={name: self._fall_back(name, old, new, stored, None) for name in self._run.metrics}
        )

    async def by_main(self, old: CaseRun, new: CaseRun, aligned: Trial) -> ByMain | None:
        """Scores both answers to an edited case by main's version of it, on the metrics that the edit can affect.

        A changed answer that cannot be scored so is presumed to be broken.
        """
        stored, first, edits = old.trials[0], new.trials[0], self._edits(old, new)
        recorded = {
            name: score
            for name, score in stored.scores.items()
            if name in self._run.metrics and score.value is not None and is_affected(self._run.metrics[name], edits)
        }
        recorded.pop(ACCESS, None)  # main's access rules were applied when the answer arrived
        if not recorded or stored.answer.breaches or first.answer.breaches:
            return None
        was, now = hide(stored.answer), hide(first.answer)
        metrics = [self._run.metrics[name] for name in recorded]
        changed = [metric for metric in metrics if not sees_no_change(metric, was, now)]
        before, after = dict(recorded), recorded | {metric.name: FORFEIT for metric in changed}
        if changed and self._readable:
            for scores, trial in ((before, stored), (after, first)):
                fresh = await self._scorer.score(old.case, trial.answer, Round(0).attempt)
                scores |= {metric.name: fresh.scores[metric.name] for metric in changed}
        else:
            after |= score_answer(Evidence(hide(old.case), now, {}), filter(reads_no_text, changed))
        is_idle = before.items() <= aligned.scores.items() and after.items() <= first.scores.items()
        return None if is_idle else ByMain(before, after)

    def _edits(self, old: CaseRun, new: CaseRun) -> set[str]:
        """Names the edited fields of a case. Its metadata counts only if an evaluator was handed it."""
        edits = edited_fields(old.case, new.case)
        findings = (self._run.finding(new.trials[0], slot) for slot in new.trials[0].findings)
        if edits and not any(isinstance(found, CustomFinding) and found.took_metadata for found in findings):
            edits.discard("metadata")
        return edits

    async def _reading_outputs(self, new: CaseRun) -> dict[str, str]:
        """Finds the evaluators that read what a baseline keeps only under a spec that has evaluators.

        They show by scoring the run's answer otherwise without it, and would misjudge the baseline's answer.
        """
        if not (self._lacks_outputs and self._run.evaluators):
            return {}
        first = new.trials[0]
        contexts = first.answer.contexts and tuple(context.replace(metadata={}) for context in first.answer.contexts)
        bare = await self._scorer.score(new.case, first.answer.replace(outputs={}, contexts=contexts), Round(0).attempt)
        own = (name for name, metric in self._run.metrics.items() if metric.options.python)
        return {name: _NO_OUTPUTS for name in own if bare.scores[name] != first.scores[name]}

    def _from_hashes(self, old: CaseRun, new: CaseRun, stored: Trial) -> Trial:
        """Gives the scores that need no text: those of ids, and the run's own where the answer is the same.

        Only the run's first trial is looked at, because a live run has no other yet.
        """
        first, edits = new.trials[0], self._edits(old, new)
        was, now = hide(stored.answer), hide(first.answer)
        textless = [metric for metric in self._run.metrics.values() if reads_no_text(metric)]
        scores = {
            name: first.scores[name]
            for name, metric in self._run.metrics.items()
            if name in first.scores
            and first.scores[name].error is None
            and sees_no_change(metric, was, now)
            and not self._is_steady_evaluator(metric, edits)
        }
        scores |= score_answer(Evidence(hide(new.case), was, {}), textless)
        is_same = was.replace(latency=None) == now.replace(latency=None)
        return stored.replace(scores=scores, findings=first.findings if is_same else stored.findings)

    def _is_steady_evaluator(self, metric: Metric, edits: set[str]) -> bool:
        """Tells whether an evaluator's recorded score still holds. It may have read outputs that no hash covers."""
        return bool(metric.options.python) and metric.name in self._alike and not is_affected(metric, edits)

    def _fall_back(self, name: str, old: CaseRun, new: CaseRun, stored: Trial, error: str | None) -> Score:
        """Takes the recorded score if it answers the same question as the run's, and else leaves the case out."""
        if name == ACCESS:  # it holds with or without a baseline, so nothing is left out
            return stored.scores.get(name, _UNLIKE)
        is_edited = is_affected(self._run.metrics[name], self._edits(old, new))
        self._errors += [error] if error and (is_edited or name not in self._alike) else []
        if is_edited or name not in self._comparable or name not in stored.scores:
            self._left_out[name].add(new.case.id)
            return _UNLIKE
        if name not in self._alike:
            self._recorded.add(new.case.id)
        return stored.scores[name]
