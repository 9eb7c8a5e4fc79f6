"""Keeps a fork's keyless verdict fair against a baseline without texts, which the fallback judge cannot read later.

Main has the fallback judge score its answers while it still has them, and stores those scores beside its own.
"""

from collections.abc import Sequence

from gate.metrics.overriding import with_overrides
from gate.pipeline.job import Job, gather
from gate.pipeline.score import open_judging
from gate.records.cases import Case
from gate.records.privacy import hide, hide_finding
from gate.records.runs import CaseRun, FallbackScores, Run, Trial


async def with_fallback_scores(
    run: Run, played: Sequence[CaseRun], job: Job, previous: Run | None, fixed_text: frozenset[str]
) -> Run:
    """Adds the fallback judge's scores to the run, whose answers `played` has with their texts."""
    judged = [metric for metric in run.metrics.values() if metric.judged]
    if not (job.records_hashes and job.spec.judge.stand_in and judged):
        return run
    async with open_judging(job, judged, as_fallback=True) as judging:
        scorer = judging.scorer(previous.findings if previous else None)
        scorer.fixed_text = fixed_text

        async def score(case: Case, given: Trial, stored: Trial) -> Trial:
            second = await scorer.score(case, given.answer)
            return stored.replace(fallback=hide(FallbackScores(scores=second.scores, findings=second.findings)))

        async def score_case(given: CaseRun, stored: CaseRun) -> CaseRun:
            trials = [await score(given.case, *pair) for pair in zip(given.trials, stored.trials, strict=True)]
            return stored.replace(trials=tuple(trials))

        cases = await gather(score_case(*pair) for pair in zip(played, run.cases, strict=True))
    findings = {key: hide_finding(finding) for key, finding in scorer.findings.items()}
    return run.replace(cases=tuple(cases), findings=findings | run.findings, fallback_judge=judging.judge.identity)


def as_judged_by_fallback(baseline: Run) -> Run:
    """Returns the baseline as if the fallback judge had scored it, if it holds those scores."""
    if baseline.fallback_judge is None or baseline.store_text:
        return baseline

    def swapped(trial: Trial) -> Trial:
        second = trial.fallback
        return trial.replace(scores=trial.scores | second.scores, findings=second.findings) if second else trial

    cases = (entry.replace(trials=tuple(map(swapped, entry.trials)), reruns=(), repeats={}) for entry in baseline.cases)
    return with_overrides(baseline.replace(judge=baseline.fallback_judge, cases=tuple(cases)), baseline.overrides)
