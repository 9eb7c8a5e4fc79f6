"""Naming the shards of a run, and merging them into the outcome of the whole."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from gate.answers.observing import merge_observations
from gate.errors import RagateError
from gate.pipeline.evaluation import new_run_id, with_reported_metrics
from gate.pipeline.job import Job
from gate.pipeline.plan import whole_conversations
from gate.pipeline.rerun import Round, play_trials
from gate.pipeline.review import Review, align_stored, remember
from gate.records.cases import Case
from gate.records.digests import dataset_digest
from gate.records.findings import Usage
from gate.records.outcomes import Baseline, Outcome
from gate.records.rules import AUTO
from gate.records.runs import CaseRun, Run, Shard, Trial
from gate.verdict import Comparison, cases_to_rerun
from gate.verdict.evidence import forbidden_tools

_AGAIN = "give merge the run.json of each shard of one run, once"


def parse_shard(text: str, place: str) -> tuple[int, int]:
    """Reads "2/8" as the second of eight shards."""
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise RagateError(f'"{text}" is not a shard', place=place, fix="write I/N with I from 1 to N, such as 2/8")
    return int(match[1]), int(match[2])


async def merge(job: Job, shards: Sequence[Run], baseline: Baseline | None) -> Outcome:
    """Gives the outcome that one unsharded run would have had, and adds it to the local history."""
    run = with_reported_metrics(_join(shards), baseline.run if baseline else None)
    rescored = {key: trial for one in shards for key, trial in _shard(one).rescored.items()}
    alignment = await align_stored(baseline.run, run, job, rescored) if baseline else None
    source = _StoredTrials(job, run, Review.of_stored(run, baseline, alignment, job))
    cases = [entry.case for entry in run.cases]
    comparison = await play_trials(source, cases, run.rules.gate.full_trials, may_stop=not job.all_trials)
    return remember(source.review.conclude(comparison, accept=job.accept), job)


@dataclass(frozen=True)
class _StoredTrials:
    """Hands out the trials that the shards made, as the trial rule asks for them."""

    job: Job
    run: Run
    review: Review

    async def play(self, round_: Round, cases: Sequence[Case]) -> dict[str, Trial]:
        made = {entry.case.id: entry.reruns if round_.rerun else entry.trials for entry in self.run.cases}
        return {case.id: made[case.id][round_.index] for case in cases if round_.index < len(made[case.id])}

    async def compare(self, played: tuple[CaseRun, ...]) -> Comparison:
        return await self.review.compare(lambda: self.run.replace(cases=played))

    def cases_to_rerun(self, comparison: Comparison) -> set[str]:
        """Adds the reruns that a whole run would not have made, if they breach a rule or give repeat scores."""
        keeps_all = self.job.all_trials and self.run.rules.gate.trials == AUTO
        pairs = zip(comparison.run.cases, self.run.cases, strict=True)
        unplayed = ((entry.case.id, trial) for entry, made in pairs for trial in made.reruns[len(entry.reruns) :])
        broken = forbidden_tools(self.run).keys() - forbidden_tools(comparison.run).keys()
        wanted = {case for case, trial in unplayed if keeps_all or trial.answer.breaches or case in broken}
        return cases_to_rerun(comparison) | wanted


def _join(runs: Sequence[Run]) -> Run:
    if not runs:
        raise RagateError("there is no shard to merge", fix=_AGAIN)
    runs = sorted(runs, key=lambda run: _shard(run).index)
    _check_one_run(runs)
    _check_complete([_shard(run) for run in runs])
    # Cases and conversations were dealt to the shards in turn, so taking one from each in turn restores their order.
    dealt = (whole_conversations(run.cases, lambda entry: entry.case) for run in runs)
    cases = tuple(entry for row in zip_longest(*dealt) for turns in row for entry in turns or ())
    if dataset_digest((entry.case for entry in cases), as_listed=True) != _shard(runs[0]).dataset:
        raise RagateError("the shards' cases do not add up to their dataset", fix="run the shards again, and edit none")
    answers = {entry.case.id: (entry.case, entry.trials[0].answer) for entry in cases}
    return runs[0].replace(
        id=new_run_id(),
        created_at=min(run.created_at for run in runs),
        seconds=max(run.seconds for run in runs),
        usage=_total([run.usage for run in runs]),
        notes=tuple(dict.fromkeys(note for run in runs for note in run.notes)),
        shard=None,
        observations=tuple(merge_observations((one for run in runs for one in run.observations or ()), answers)),
        cases=cases,
        findings={key: finding for run in runs for key, finding in run.findings.items()},
    )


def _shard(run: Run) -> Shard:
    if run.shard is None:
        raise RagateError("is a whole run, not a shard", place=f"run {run.id}", fix=_AGAIN)
    return run.shard


def _traits(run: Run) -> dict[str, object]:
    return {
        "spec name": run.name,
        "number of shards": _shard(run).count,
        "dataset": _shard(run).dataset,
        "commit": run.commit and run.commit.sha,
        "judge": (run.judge.fingerprints, run.evaluators),
        "list of metrics": run.metrics,
        "file of overrides": run.overrides,
        "spec": (run.rules, run.store_text),
    }


def _check_one_run(runs: Sequence[Run]) -> None:
    first = _traits(runs[0])
    for run in runs[1:]:
        for trait, value in _traits(run).items():
            if value != first[trait]:
                problem = f"has another {trait} than shard {_shard(runs[0]).index}"
                raise RagateError(problem, place=f"shard {_shard(run).index}", fix=_AGAIN)


def _check_complete(shards: Sequence[Shard]) -> None:
    count, seen = shards[0].count, Counter(shard.index for shard in shards)
    for index in range(1, count + 1):
        if seen[index] != 1:
            problem = f"is given {seen[index]} times" if seen[index] else "is missing"
            raise RagateError(problem, place=f"shard {index} of {count}", fix=_AGAIN)


def _total(usages: Sequence[Usage]) -> Usage:
    columns = {name: [getattr(usage, name) for usage in usages] for name in Usage.model_fields}
    return Usage.model_validate({name: None if None in values else sum(values) for name, values in columns.items()})
