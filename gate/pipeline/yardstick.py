"""Scores the run's answers as main would, where the change edits what they are measured with. Rule 7 reads the result.

A baseline with texts holds main's cases itself. For one with hashes they are read from the base commit.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from gate.datasets import dataset_files, load_dataset, mark_unanswerable
from gate.errors import RagateError
from gate.llm import BudgetError
from gate.metrics import Evidence, definition_of, is_defined, score_answer
from gate.metrics.catalog import edited_fields, is_affected, reads_no_text, sees_no_change
from gate.metrics.overriding import with_overrides
from gate.pipeline.align import Alignment, with_question_of
from gate.pipeline.job import gather
from gate.pipeline.rerun import Round
from gate.pipeline.score import Scorer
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


class Yardstick:
    """Main's cases, metrics and phrases, ready to score the run's answers."""

    def __init__(self, alignment: Alignment, base_cases: Callable[[], Sequence[Case]] = tuple) -> None:
        self._alignment, self._baseline, self._base_cases = alignment, alignment.baseline, base_cases
        self._stored = {entry.case.id: entry for entry in alignment.baseline.cases}
        self._compared = {entry.case.id: entry for entry in alignment.compared.cases}
        self._edits: dict[str, set[str]] = {}

    async def rescore(self, run: Run) -> Rescoring:
        """Scores the answers so far. It costs nothing where the change edits nothing, or its answer is main's."""
        uncomparable, by_phrases = self._alignment.uncomparable, None
        if run.rules.reading != self._baseline.rules.reading:
            if self._has_texts(run):
                by_phrases = await self._by_mains_phrases(run)
            else:
                uncomparable = replace(uncomparable, cases={ANSWERED: len(self._compared), **uncomparable.cases})
        return Rescoring(uncomparable, await self._by_mains_definitions(run), by_phrases)

    def _has_texts(self, run: Run) -> bool:
        return self._alignment.readable or (run.store_text and not self._baseline.store_text)

    async def _by_mains_phrases(self, run: Run) -> Sides:
        metrics = [metric for name, metric in run.metrics.items() if name != ACCESS]
        shared = (new for new in run.cases if new.case.id in self._compared)
        tasks = [self._task(new, new.case, metrics, metrics, self._baseline.rules) for new in shared]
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
                tasks.append(self._task(new, self._mains_case(new, run), metrics, at_hand, run.rules))
        return await self._sides(run, tasks, mains) if tasks else None

    def _edits_of(self, new: CaseRun, run: Run) -> set[str]:
        if new.case.id not in self._edits:  # each round of reruns asks again, and hashing a case is slow
            self._edits[new.case.id] = scored_edits(self._stored[new.case.id].case, new, run) - _LABELS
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
        return is_taken and not self._is_retuned(metric, run) and (self._alignment.readable or not run.judge.fallback)

    def _mains_case(self, new: CaseRun, run: Run) -> Case | None:
        """Returns main's version of a case with its texts, if they can be had."""
        stored = self._stored[new.case.id].case
        if self._alignment.readable:
            return stored
        if not self._has_texts(run):
            return None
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

    def _task(
        self, new: CaseRun, case: Case | None, metrics: Sequence[Metric], at_hand: Sequence[Metric], rules: Rules
    ) -> "_CaseTask":
        sides = new, self._stored[new.case.id], self._compared[new.case.id]
        return _CaseTask(*sides, case, metrics, at_hand, rules, self._alignment.scorer)

    async def _sides(self, run: Run, tasks: Sequence["_CaseTask"], metrics: Mapping[str, Metric]) -> Sides:
        same_judge = judge_digest(run.judge) == judge_digest(self._baseline.judge)
        after = await gather(task.new_side() for task in tasks)
        before = await gather(
            task.mains_side(readable=self._alignment.readable, same_judge=same_judge) for task in tasks
        )
        findings = {**self._alignment.compared.findings, **run.findings, **self._alignment.scorer.findings}

        def side(whole: Run, rescored: Sequence[CaseRun]) -> Run:
            by_id = {entry.case.id: entry for entry in rescored}
            cases = tuple(by_id.get(entry.case.id, entry) for entry in whole.cases)
            return with_overrides(whole.replace(cases=cases, metrics=dict(metrics), findings=findings), run.overrides)

        return Sides(side(run, after), side(self._alignment.compared, before))


@dataclass(frozen=True)
class _CaseTask:
    """Gives both sides of one case other scores on some metrics.

    An answer that is main's own gets main's recorded score, and a score that cannot be had is left out.
    """

    new: CaseRun
    stored: CaseRun
    compared: CaseRun
    case: Case | None
    """The version of the case to score by, if its texts can be had."""
    metrics: Sequence[Metric]
    at_hand: Sequence[Metric]
    """The metrics on which an answer can be scored anew."""
    rules: Rules
    scorer: Scorer

    async def new_side(self) -> CaseRun:
        async def rescored(trial: Trial, round_: Round) -> Trial:
            changed = self._changed_in(trial.answer)
            recorded = self._recorded(self.stored.trials[0], [one for one in self.metrics if one not in changed])
            return self._with_scores(trial, recorded, await self._score(trial, self.new.case, changed, round_))

        trials = [await rescored(trial, Round(index)) for index, trial in enumerate(self.new.trials)]
        reruns = [await rescored(trial, Round(index, rerun=True)) for index, trial in enumerate(self.new.reruns)]
        return self.new.replace(case=self._shown_case, trials=tuple(trials), reruns=tuple(reruns))

    async def mains_side(self, *, readable: bool, same_judge: bool) -> CaseRun:
        """Where the run's answer was scored anew, main's is too if it can be, since the judge may have changed."""
        changed, trials = self._changed_in(self.new.trials[0].answer) if readable else [], []
        for index, (stored, compared) in enumerate(zip(self.stored.trials, self.compared.trials, strict=True)):
            made = await self._score(stored, self.stored.case, changed, Round(index))
            as_recorded = compared.replace(findings=compared.findings | stored.findings)
            trials.append(self._with_scores(as_recorded, self._recorded(stored, self.metrics), made))
        repeats = self.stored.repeats if same_judge else {}
        return self.compared.replace(case=self._shown_case, trials=tuple(trials), repeats=repeats)

    @cached_property
    def _shown_case(self) -> Case:
        """Keeps the run's question and labels. The verdict itself puts main's labels back."""
        labels = {name: getattr(self.new.case, name) for name in _LABELS}
        return with_question_of(self.case or self.stored.case, self.new.case).replace(**labels)

    def _changed_in(self, answer: Answer) -> list[Metric]:
        mains = self.stored.trials[0]
        was, now = hide(mains.answer), hide(answer)
        return [one for one in self.metrics if one.name not in mains.scores or not sees_no_change(one, was, now)]

    def _recorded(self, trial: Trial, metrics: Sequence[Metric]) -> dict[str, Score]:
        return {metric.name: trial.scores[metric.name] for metric in metrics if metric.name in trial.scores}

    async def _score(self, trial: Trial, asked: Case, metrics: Sequence[Metric], round_: Round) -> Trial:
        answer, metrics = trial.answer, [metric for metric in metrics if metric in self.at_hand]
        if self.case and metrics and not (answer.breaches or answer.censored):
            with suppress(BudgetError):
                scorer = self.scorer.under(metrics, self.rules)
                made = await scorer.score(with_question_of(self.case, asked), answer, round_.attempt)
                return made.replace(
                    scores={name: one for name, one in made.scores.items() if answer.error or not one.error}
                )
        textless = [*filter(reads_no_text, metrics)]
        scores = score_answer(Evidence(hide(self.stored.case), hide(answer), {}), textless) if textless else {}
        return Trial(answer=answer, scores=scores)

    def _with_scores(self, trial: Trial, recorded: Mapping[str, Score], made: Trial) -> Trial:
        replaced = {metric.name for metric in self.metrics}
        kept = {name: score for name, score in trial.scores.items() if name not in replaced}
        return trial.replace(scores={**kept, **recorded, **made.scores}, findings=trial.findings | made.findings)
