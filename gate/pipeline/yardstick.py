"""Scores the run's answers as main would, where the change edits what they are measured with. Rule 7 reads the result.

A baseline with texts holds main's cases itself. For one with hashes they are read from the base commit.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from gate.datasets import dataset_files, load_dataset, mark_unanswerable
from gate.errors import RagateError
from gate.metrics import Evidence, definition_of, is_defined, score_answer
from gate.metrics.catalog import edited_fields, is_affected, reads_no_text, sees_no_change
from gate.metrics.overriding import with_overrides
from gate.pipeline.align import Alignment, with_question_of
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


class Yardstick:
    """Main's cases, metrics and phrases, ready to score the run's answers."""

    def __init__(self, alignment: Alignment, base_cases: Callable[[], Sequence[Case]] = tuple) -> None:
        self._alignment, self._baseline, self._base_cases = alignment, alignment.baseline, base_cases
        self._stored = {entry.case.id: entry for entry in alignment.baseline.cases}
        self._compared = {entry.case.id: entry for entry in alignment.compared.cases}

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
        pairs = await gather(self._score(run, new, new.case, metrics, metrics, self._baseline.rules) for new in shared)
        return self._sides(run, pairs, run.metrics)

    async def _by_mains_definitions(self, run: Run) -> Sides | None:
        mains = {name: metric for name, metric in self._baseline.metrics.items() if is_defined(metric)}
        kept = {name for name in defined_alike(self._baseline, run) if not self._is_retuned(run.metrics[name], run)}
        others = [metric for name, metric in mains.items() if name not in kept and name != ACCESS]
        able = [metric for metric in mains.values() if self._can_score(metric, run)]
        jobs = []
        for new in (entry for entry in run.cases if entry.case.id in self._compared):
            old = self._stored[new.case.id].case
            if (edits := scored_edits(old, new, run) - _LABELS) or others:
                affected = [
                    mains[name] for name in sorted(kept & mains.keys() - {ACCESS}) if is_affected(mains[name], edits)
                ]
                jobs.append(
                    self._score(run, new, self._mains_case(old, new.case, run), others + affected, able, run.rules)
                )
        return self._sides(run, await gather(jobs), mains) if jobs else None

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

    def _mains_case(self, stored: Case, own: Case, run: Run) -> Case | None:
        """Returns main's version of a case with its texts, if they can be had."""
        if self._alignment.readable:
            return stored
        if not self._has_texts(run):
            return None
        if not edited_fields(stored, own) - _LABELS:
            return own
        found = self._at_base.get(case_digest(stored), ())
        return next((case for case in found if not edited_fields(stored, case) - _LABELS), None)

    @cached_property
    def _at_base(self) -> dict[str, list[Case]]:
        by_digest: dict[str, list[Case]] = {}
        for case in self._base_cases():
            by_digest.setdefault(case_digest(case), []).append(case)
        return by_digest

    async def _score(
        self, run: Run, new: CaseRun, case: Case | None, metrics: Sequence[Metric], able: Sequence[Metric], rules: Rules
    ) -> tuple[CaseRun, CaseRun]:
        """Returns the run's entry and main's with other scores on `metrics`. Only the `able` ones can be scored.

        An answer that is main's own gets main's recorded score. A score that cannot be had is left out.
        """
        stored, compared = self._stored[new.case.id], self._compared[new.case.id]
        recorded, was = stored.trials[0].scores, hide(stored.trials[0].answer)

        async def fresh(trial: Trial, asked: Case, wanted: Sequence[Metric], round_: Round) -> Trial:
            wanted = [metric for metric in wanted if metric in able]
            if not (case and wanted) or _is_withheld(trial.answer):
                scores = score_answer(
                    Evidence(hide(stored.case), hide(trial.answer), {}), filter(reads_no_text, wanted)
                )
                return Trial(answer=trial.answer, scores=scores)
            scorer = self._alignment.scorer.under(wanted, rules)
            made = await scorer.score(with_question_of(case, asked), trial.answer, round_.attempt)
            return made.replace(scores={n: s for n, s in made.scores.items() if trial.answer.error or not s.error})

        def changed_in(answer: Answer) -> list[Metric]:
            hidden = hide(answer)
            return [one for one in metrics if one.name not in recorded or not sees_no_change(one, was, hidden)]

        async def own_side(trial: Trial, round_: Round) -> Trial:
            changed = changed_in(trial.answer)
            same = {metric.name: recorded[metric.name] for metric in metrics if metric not in changed}
            return _with_scores(trial, metrics, same, await fresh(trial, new.case, changed, round_))

        async def mains_side(index: int) -> Trial:
            trial, changed = stored.trials[index], changed_in(new.trials[0].answer) if self._alignment.readable else ()
            own = {metric.name: trial.scores[metric.name] for metric in metrics if metric.name in trial.scores}
            made = await fresh(trial, stored.case, changed, Round(index))
            return _with_scores(
                compared.trials[index], metrics, own, made.replace(findings=trial.findings | made.findings)
            )

        shown = with_question_of(case or stored.case, new.case).replace(**{n: getattr(new.case, n) for n in _LABELS})
        after = new.replace(
            case=shown,
            trials=tuple([await own_side(trial, Round(index)) for index, trial in enumerate(new.trials)]),
            reruns=tuple([await own_side(trial, Round(index, rerun=True)) for index, trial in enumerate(new.reruns)]),
        )
        before = compared.replace(
            case=shown,
            trials=tuple([await mains_side(index) for index in range(len(stored.trials))]),
            repeats=stored.repeats if judge_digest(run.judge) == judge_digest(self._baseline.judge) else {},
        )
        return after, before

    def _sides(self, run: Run, pairs: Sequence[tuple[CaseRun, CaseRun]], metrics: Mapping[str, Metric]) -> Sides:
        findings = {**self._alignment.compared.findings, **run.findings, **self._alignment.scorer.findings}

        def side(whole: Run, entries: Mapping[str, CaseRun]) -> Run:
            cases = tuple(entries.get(entry.case.id, entry) for entry in whole.cases)
            return with_overrides(whole.replace(cases=cases, metrics=dict(metrics), findings=findings), run.overrides)

        after, before = ({pair[index].case.id: pair[index] for pair in pairs} for index in (0, 1))
        return Sides(side(run, after), side(self._alignment.compared, before))


def _is_withheld(answer: Answer) -> bool:
    return bool(answer.breaches or answer.censored)


def _with_scores(trial: Trial, replaced: Sequence[Metric], recorded: Mapping[str, Score], made: Trial) -> Trial:
    names = {metric.name for metric in replaced}
    kept = {name: score for name, score in trial.scores.items() if name not in names}
    return trial.replace(scores={**kept, **recorded, **made.scores}, findings=trial.findings | made.findings)
