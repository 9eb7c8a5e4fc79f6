"""Scores the run's answers as main would, where the change edits what they are measured with. Rule 7 reads the result.

A baseline with texts holds main's cases itself. For one with hashes they are read from the base commit.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gate.datasets import dataset_files, load_dataset, mark_unanswerable
from gate.errors import RagateError
from gate.llm import BudgetError
from gate.metrics import Evidence, definition_of, is_defined, score_answer
from gate.metrics.catalog import edited_fields, is_affected, reads_no_text, sees_no_change
from gate.metrics.overriding import with_overrides
from gate.pipeline.align import Alignment, rescoring_key, with_question_of
from gate.pipeline.job import gather
from gate.pipeline.rerun import Round
from gate.records.cases import Answer, Case
from gate.records.digests import case_digest, defined_alike, judge_digest
from gate.records.privacy import hide
from gate.records.rules import ACCESS, ANSWERED, Metric, Rules
from gate.records.runs import CaseRun, Run, Score, Trial
from gate.storage.baselines import Baselines
from gate.verdict import Rescoring, Sides
from gate.verdict.edits import scored_edits

_LABELS = {name for name, use in Case.uses.items() if not (use.sent or use.shapes)} - {"metadata"}
"""The fields of a case that move no score."""
_TUNING = ("cutoffs", "guidance")
"""The judge's details by which a spec changes what a judged metric means."""


def cases_at_base(baselines: Baselines) -> Sequence[Case]:
    """Loads the dataset as the base commit has it, by that commit's spec. It is empty if that cannot be done."""
    spec, base = baselines.spec_at_base, baselines.origin.base
    if not (spec and spec.dataset and base):
        return ()
    paths = [spec.folder / path for path in spec.dataset.paths]
    with suppress(RagateError):  # a pattern's files are known only by those that the change still has
        paths += dataset_files(spec.dataset, spec.folder)
    with TemporaryDirectory() as root, suppress(RagateError):
        files = baselines.repository.tree(base).read({*filter(None, map(baselines.locate, paths))})
        for name, content in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_bytes(content)
        (folder := Path(root, baselines.locate(spec.folder) or "")).mkdir(parents=True, exist_ok=True)
        dataset = load_dataset(spec.dataset, folder, live=spec.target is not None)
        return mark_unanswerable(dataset, spec.refusals).cases
    return ()


class _Task(NamedTuple):
    """A case of which both sides get other scores on some metrics."""

    purpose: str
    new: CaseRun
    case: Case | None
    """The version of the case to score by, if its texts can be had."""
    metrics: Sequence[Metric]
    at_hand: Sequence[Metric]
    """The metrics on which an answer can be scored anew."""
    rules: Rules

    def with_scores(self, trial: Trial, recorded: Mapping[str, Score], made: Trial) -> Trial:
        names = {metric.name for metric in self.metrics}
        scores = {name: score for name, score in trial.scores.items() if name not in names}
        scores |= {name: score for name, score in recorded.items() if name in names}
        return trial.replace(scores=scores | made.scores, findings=trial.findings | made.findings)


class Yardstick:
    """Main's cases, metrics and phrases, ready to score the run's answers."""

    def __init__(self, alignment: Alignment, base_cases: Callable[[], Sequence[Case]] = tuple) -> None:
        self._alignment, self._baseline, self._base_cases = alignment, alignment.baseline, base_cases
        self._stored = {entry.case.id: entry for entry in alignment.baseline.cases}
        self._compared = {entry.case.id: entry for entry in alignment.compared.cases}
        self._edits: dict[str, set[str]] = {}
        self._has_own_metrics = any(one.options.python or one.options.rubric for one in self._baseline.metrics.values())

    async def rescore(self, run: Run) -> Rescoring:
        """Scores the answers so far. It costs nothing where the change edits nothing, or its answer is main's."""
        uncomparable, by_phrases = self._alignment.uncomparable, None
        if run.rules.reading != self._baseline.rules.reading:
            if run.store_text or self._alignment.rescored:
                by_phrases = await self._by_mains_phrases(run)
            else:
                uncomparable = replace(uncomparable, cases={ANSWERED: len(self._compared), **uncomparable.cases})
        return Rescoring(uncomparable, await self._by_mains_definitions(run), by_phrases)

    async def _by_mains_phrases(self, run: Run) -> Sides:
        metrics = [metric for name, metric in run.metrics.items() if name != ACCESS]
        shared = (new for new in run.cases if new.case.id in self._compared)
        tasks = [
            _Task("phrases", new, new.case if run.store_text else None, metrics, metrics, self._baseline.rules)
            for new in shared
        ]
        return await self._sides(run, tasks, run.metrics)

    async def _by_mains_definitions(self, run: Run) -> Sides | None:
        """Main's access rules are left out, since they were applied when the answers arrived."""
        mains = {name: metric for name, metric in self._baseline.metrics.items() if is_defined(metric)}
        kept = {name for name in defined_alike(self._baseline, run) if not self._is_retuned(run.metrics[name], run)}
        scored = [metric for name, metric in mains.items() if name != ACCESS]
        at_hand = [metric for metric in scored if self._can_score(metric, run)]
        redefines = any(metric.name not in kept for metric in scored)
        tasks = []
        for new in (entry for entry in run.cases if entry.case.id in self._compared):
            if (edits := self._edits_of(new, run)) or redefines:
                metrics = [metric for metric in scored if metric.name not in kept or is_affected(metric, edits)]
                tasks.append(_Task("definitions", new, self._mains_case(new, run), metrics, at_hand, run.rules))
        return await self._sides(run, tasks, mains) if tasks else None

    def _edits_of(self, new: CaseRun, run: Run) -> set[str]:
        if new.case.id not in self._edits:  # each round of reruns asks again, and hashing a case is slow
            old = self._stored[new.case.id].case
            # A first reference demands no less, unless a metric of the user's own reads it.
            harmless = _LABELS if old.reference or self._has_own_metrics else {*_LABELS, "reference"}
            self._edits[new.case.id] = scored_edits(old, new, run) - harmless
        return self._edits[new.case.id]

    def _is_retuned(self, metric: Metric, run: Run) -> bool:
        old, new = self._baseline.judge, run.judge
        return metric.judged and old.kind == new.kind and any(old.details.get(n) != new.details.get(n) for n in _TUNING)

    def _can_score(self, metric: Metric, run: Run) -> bool:
        """Tells whether main's version of the metric is at hand, and gives scores that compare with main's."""
        if function := metric.options.python:
            return self._baseline.evaluators.get(function) == run.evaluators.get(function)
        if not metric.judged:
            return True
        is_taken = all(request.kind in run.judge.fingerprints for request in definition_of(metric).requests)
        # A stand-in's scores compare only with its own, which it makes from main's texts or recorded on main.
        has_own_scores = self._baseline.store_text or judge_digest(run.judge) == judge_digest(self._baseline.judge)
        return is_taken and not self._is_retuned(metric, run) and (has_own_scores or not run.judge.fallback)

    def _mains_case(self, new: CaseRun, run: Run) -> Case | None:
        """Returns main's version of a case with its texts, if they can be had."""
        stored = self._stored[new.case.id].case
        if not run.store_text:
            return None
        if self._baseline.store_text:
            return stored
        if not self._edits_of(new, run):
            return new.case
        found = self._at_base.get(case_digest(stored), ())
        return next((case for case in found if not edited_fields(stored, case) - _LABELS), None)

    @cached_property
    def _at_base(self) -> dict[str, list[Case]]:
        by_digest: dict[str, list[Case]] = {}
        for case in self._base_cases():
            by_digest.setdefault(case_digest(case), []).append(case)
        return by_digest

    async def _sides(self, run: Run, tasks: Sequence[_Task], metrics: Mapping[str, Metric]) -> Sides:
        after = await gather(map(self._new_side, tasks))
        same_judge = judge_digest(run.judge) == judge_digest(self._baseline.judge)
        before = await gather(self._mains_side(task, same_judge=same_judge) for task in tasks)
        findings = {**self._alignment.compared.findings, **run.findings, **self._alignment.scorer.findings}

        def side(whole: Run, rescored: Sequence[CaseRun]) -> Run:
            by_id = {entry.case.id: entry for entry in rescored}
            cases = tuple(by_id.get(entry.case.id, entry) for entry in whole.cases)
            return with_overrides(whole.replace(cases=cases, metrics=dict(metrics), findings=findings), run.overrides)

        return Sides(side(run, after), side(self._alignment.compared, before))

    async def _new_side(self, task: _Task) -> CaseRun:
        """Scores the run's answers. One that is main's own gets main's recorded score."""
        new, mains = task.new, self._stored[task.new.case.id].trials[0]

        async def rescored(trial: Trial, round_: Round) -> Trial:
            changed = _changed_on(task.metrics, mains, trial.answer)
            recorded = {name: score for name, score in mains.scores.items() if name not in changed}
            made = await self._score(task, "run", trial.answer, changed, round_)
            return task.with_scores(trial, recorded, made)

        trials = [await rescored(trial, Round(index)) for index, trial in enumerate(new.trials)]
        reruns = [await rescored(trial, Round(index, rerun=True)) for index, trial in enumerate(new.reruns)]
        return new.replace(case=self._shown_case(task), trials=tuple(trials), reruns=tuple(reruns))

    async def _mains_side(self, task: _Task, *, same_judge: bool) -> CaseRun:
        """Where the run's answer was scored anew, main's is too if it can be, since the judge may have changed."""
        stored, compared, trials = self._stored[task.new.case.id], self._compared[task.new.case.id], []
        changed = _changed_on(task.metrics, stored.trials[0], task.new.trials[0].answer)
        for index, (recorded, aligned) in enumerate(zip(stored.trials, compared.trials, strict=True)):
            again = changed if self._baseline.store_text else ()
            made = await self._score(task, "main", recorded.answer, again, Round(index))
            aligned = aligned.replace(findings=aligned.findings | recorded.findings)
            trials.append(task.with_scores(aligned, recorded.scores, made))
        repeats = stored.repeats if same_judge else {}
        return compared.replace(case=self._shown_case(task), trials=tuple(trials), repeats=repeats)

    def _shown_case(self, task: _Task) -> Case:
        """Keeps the run's question and labels. The verdict itself puts main's labels back."""
        new = task.new.case
        mains = task.case or self._stored[new.id].case
        return with_question_of(mains, new).replace(**{name: getattr(new, name) for name in _LABELS})

    async def _score(self, task: _Task, side: str, answer: Answer, names: Collection[str], round_: Round) -> Trial:
        """Scores the answer of "main" or of the "run" on these metrics, and leaves out a score that cannot be had."""
        metrics, stored = [metric for metric in task.at_hand if metric.name in names], self._stored[task.new.case.id]
        key = rescoring_key(self._baseline, f"{task.purpose} of {side}", stored.case.id, round_)
        if task.case and metrics and not (answer.breaches or answer.censored):
            case = with_question_of(task.case, stored.case if side == "main" else task.new.case)
            with suppress(BudgetError):
                scorer = self._alignment.scorer.under(metrics, task.rules)
                self._alignment.rescored[key] = await scorer.score(case, answer, round_.attempt)
        if made := self._alignment.rescored.get(key):
            usable = {n: one for n, one in made.scores.items() if n in names and (answer.error or not one.error)}
            return made.replace(scores=usable)
        evidence = Evidence(hide(stored.case), hide(answer), {})
        return Trial(answer=answer, scores=score_answer(evidence, filter(reads_no_text, metrics)))


def _changed_on(metrics: Sequence[Metric], mains: Trial, answer: Answer) -> set[str]:
    """Names the metrics that can tell the answer from main's."""
    was, now = hide(mains.answer), hide(answer)
    return {one.name for one in metrics if one.name not in mains.scores or not sees_no_change(one, was, now)}
