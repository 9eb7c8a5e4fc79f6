"""A live evaluation: answer each case, judge the answer, score the baseline in the same way, and decide."""

import secrets
from collections.abc import Sequence
from functools import partial

from gate.llm import BudgetError
from gate.metrics import Evidence, define, definition_of, score_answer
from gate.metrics.agents import nothing_spent, reported_by
from gate.metrics.catalog import WHEN_REPORTED
from gate.metrics.overriding import with_overrides
from gate.pipeline.align import align
from gate.pipeline.answer import Answering, open_answering
from gate.pipeline.fixed_text import FixedTextFinder
from gate.pipeline.job import Job, Tally, gather
from gate.pipeline.plan import Expectations, Plan, expectations, make_plan
from gate.pipeline.rerun import Round, play_trials
from gate.pipeline.review import Review, remember
from gate.pipeline.score import Judging, open_judging, warming_up
from gate.reading import well_formed
from gate.records.cases import Answer, Case
from gate.records.outcomes import Baseline, Outcome
from gate.records.privacy import hide, hide_finding
from gate.records.rules import MetricOptions
from gate.records.runs import CaseRun, FallbackScores, Run, Trial
from gate.verdict import Comparison, cases_to_rerun

_OUT_OF_BUDGET = "budget_usd ran out during the reruns, so there were fewer of them. Raise it for a surer verdict."


async def evaluate(job: Job, baseline: Baseline | None) -> Outcome:
    """Evaluates the job, decides, and adds the run to the local history."""
    plan = make_plan(job)
    # A run that is to be recorded is not held to the old baseline's access rules, or its answers would be lost.
    mains = baseline.run if baseline and not job.all_trials else None
    async with (
        open_judging(job, plan.metrics.values()) as judging,
        warming_up(judging, job, baseline.run if baseline else None),
        open_answering(job, plan, mains) as answering,
    ):
        source = _LiveTrials(job, plan, judging, answering, baseline)
        # A shard cannot know whether the whole run would stop early, so it plays every trial.
        may_stop = not (job.all_trials or job.shard)
        comparison = await play_trials(source, plan.cases, job.spec.gate.full_trials, may_stop=may_stop)
    outcome = source.review.conclude(comparison, accept=job.accept)
    return remember(outcome.replace(run=await source.with_fallback_scores(comparison.as_given)), job)


def new_run_id() -> str:
    """Makes a random id, short enough to type."""
    return secrets.token_hex(6)


class _LiveTrials:
    """Makes trials by asking the app and the judge."""

    def __init__(self, job: Job, plan: Plan, judging: Judging, answering: Answering, baseline: Baseline | None) -> None:
        self._job, self._plan, self._judging, self._answering = job, plan, judging, answering
        self._main = main = baseline.run if baseline else None
        self._id, self._started = new_run_id(), job.clock()
        stored = main.findings if main else {}
        # Findings stored without their texts would leave this run's reports without reasons.
        reusable = job.use_cache and main and (main.store_text or not job.store_text)
        self._scorer = judging.scorer(stored if reusable else None)
        # Without the cache, the baseline is scored afresh too, or the two sides might be scored by different rules.
        self._baseline_scorer = judging.scorer(stored if job.use_cache else None, fresh=self._scorer.findings)
        self._expected = expectations(job.spec, plan, main, recording=job.all_trials)
        self._fixed_text = FixedTextFinder(self._scorer, job.spec.rules, main)
        self.review = Review(None, None, private=not job.store_text, leaks=answering.leaks)
        self._unaligned = baseline
        self._played: tuple[CaseRun, ...] = ()
        self._rescored: dict[str, Trial] = {}
        self._out_of_budget = False

    async def play(self, round_: Round, cases: Sequence[Case]) -> dict[str, Trial]:
        """Puts each case to the app once, and scores each answer as soon as it arrives.

        An answer that lacks what the metrics need waits for the others: if they all lack it, no judging is paid for.
        So does one that may hold new fixed text, which only all the answers together can show.
        """
        # Only the first round can find that the app returns no contexts at all.
        expected = self._expected if round_ == Round(0) else Expectations(retrieving=self._expected.retrieving)
        tally = Tally(self._job.progress, round_.phase, len(cases))
        answers: dict[str, Answer] = {}
        trials: dict[str, Trial] = {}

        async def score(case: Case) -> None:
            trial = await self._scorer.score(case, expected.settle(case, answers[case.id]), round_.attempt)
            if case.id not in trials:
                tally.add()
            trials[case.id] = trial

        async def answer_and_score(case: Case) -> None:
            answers[case.id] = await self._answering.ask(case, round_)
            if not (self._fixed_text.must_wait(answers[case.id]) or expected.doubts(answers[case.id])):
                await score(case)

        try:
            await gather(map(answer_and_score, cases))
            expected.check([trials[id_].answer if id_ in trials else answers[id_] for id_ in answers])
            stale = await self._fixed_text.find(cases, answers)
            await gather(score(case) for case in cases if case.id not in trials or case.id in stale)
        except BudgetError:
            if not round_.rerun:
                raise
            self._out_of_budget = True  # the scores are all there, and a break that has no rerun stands
        return trials

    async def compare(self, played: tuple[CaseRun, ...]) -> Comparison:
        """Aligns the baseline once, after the first round, when many of the findings that it needs are at hand."""
        self._played = played
        if baseline := self._unaligned:
            job, scorer, self._unaligned = self._job, self._baseline_scorer, None
            alignment = await align(baseline.run, self._run(played), scorer, job.progress, afresh=not job.use_cache)
            private, leaks, self._rescored = not job.store_text, self._answering.leaks, alignment.rescored
            self.review = Review(baseline, alignment, private=private, leaks=leaks, base_cases=job.base_cases)
        return await self.review.compare(lambda: self._run(played))

    def cases_to_rerun(self, comparison: Comparison) -> set[str]:
        if self._out_of_budget:
            return set()
        return cases_to_rerun(comparison, recording=self._job.all_trials, can_vary=self._answering.has_more)

    async def with_fallback_scores(self, run: Run) -> Run:
        """Has the fallback judge score main's answers while they have texts, so that a fork is compared fairly."""
        judged = [metric for metric in run.metrics.values() if metric.judged]
        if not (self._job.records_hashes and self._job.spec.judge.stand_in and judged):
            return run
        async with open_judging(self._job, judged, as_fallback=True) as judging:
            scorer = judging.scorer(self._main.findings if self._main else None)
            scorer.fixed_text = self._scorer.fixed_text

            async def score(given: CaseRun, stored: CaseRun) -> CaseRun:
                made = [await scorer.score(given.case, trial.answer) for trial in given.trials]
                seconds = (hide(FallbackScores(scores=one.scores, findings=one.findings)) for one in made)
                pairs = zip(stored.trials, seconds, strict=True)
                return stored.replace(trials=tuple(trial.replace(fallback=second) for trial, second in pairs))

            cases = await gather(map(score, self._played, run.cases))
        findings = {key: hide_finding(finding) for key, finding in scorer.findings.items()}
        return run.replace(cases=tuple(cases), findings=findings | run.findings, fallback_judge=judging.judge.identity)

    def _storable(self, text: str) -> str:
        return well_formed(self._job.redact(text))

    def _as_stored(self, entry: CaseRun) -> CaseRun:
        """Masks the secrets in a case, whose answers can then not be scored again."""
        if (masked := self._plan.masked[entry.case.id]) is not entry.case:
            entry = entry.with_trials(lambda one: one.replace(answer=one.answer.replace(censored=True)))
            entry = entry.replace(case=masked)
        return entry

    @property
    def _ran_app(self) -> bool | None:
        job = self._job
        if job.answers:
            return job.answers.ran_app
        return None if job.dataset else bool(job.spec.target and not job.spec.target.recorded)

    def _run(self, played: tuple[CaseRun, ...]) -> Run:
        job, plan, judge = self._job, self._plan, self._judging.judge
        stored = self._main.findings if self._main else {}
        # The run keeps what was paid for judging the baseline again, so `compare` and `merge` need no judge.
        rejudged = {key: found for key, found in self._baseline_scorer.findings.items() if stored.get(key) != found}
        notes = (*plan.notes, *self._answering.notes, *self._judging.notes, *[_OUT_OF_BUDGET] * self._out_of_budget)
        handed_on = {key: hide(one) for key, one in self._rescored.items()} if plan.shard and not job.store_text else {}
        run = Run(
            id=self._id,
            name=job.spec.name,
            created_at=self._started,
            seconds=round((job.clock() - self._started).total_seconds(), 3),
            commit=job.answers.commit if job.answers else job.commit,  # that of the app which gave the answers
            label=job.label and self._storable(job.label),
            meta={self._storable(key): self._storable(value) for key, value in job.meta.items()},
            judge=judge.identity,
            evaluators=dict(self._judging.graders.evaluators),
            metrics=plan.metrics,
            rules=job.spec.rules,
            usage=judge.usage.replace(saved_requests=self._scorer.saved_requests),
            notes=tuple(map(self._storable, notes)),
            subset=plan.subset,
            shard=plan.shard and plan.shard.replace(rescored=handed_on),
            corpus=plan.corpus,
            observations=self._fixed_text.observations,
            ran_app=self._ran_app,
            cases=tuple(map(self._as_stored, played)),
            findings={**rejudged, **self._scorer.findings},
        )
        return with_overrides(with_reported_metrics(run, self._main), plan.overrides)


def with_reported_metrics(run: Run, baseline: Run | None) -> Run:
    """Scores what the run's answers or main's report. A shard sees too few to tell, and leaves this to the merge.

    An app may leave out `tool_calls` when it made none, and `usage` when it asked no model. So once any answer has
    them, the others count as having none.
    """
    if run.shard:
        return run
    own, mains = run.answers(), baseline.answers() if baseline else []
    reported = {name for answer in (*own, *mains) for name in reported_by(answer)} - run.metrics.keys()
    added = {name: define(name, MetricOptions()) for name in WHEN_REPORTED if name in reported}
    seen = [*own, *(mains if run.subset else ())]
    reports_calls, unspent = any(answer.tool_calls is not None for answer in seen), nothing_spent(seen)
    if not (added or reports_calls or unspent):
        return run
    of_calls = [metric for metric in run.metrics.values() if definition_of(metric).measures == "tool_calls"]
    of_usage = [metric for metric in run.metrics.values() if definition_of(metric).measures == "usage"]

    def completed(case: Case, trial: Trial) -> Trial:
        answer, metrics = trial.answer, [*added.values()]
        if reports_calls and answer.tool_calls is None and answer.error is None:
            answer, metrics = answer.replace(tool_calls=()), [*metrics, *of_calls]
        if unspent and not answer.usage and answer.error is None:
            answer, metrics = answer.replace(usage=unspent), [*metrics, *of_usage]
        return trial.replace(answer=answer, scores=trial.scores | score_answer(Evidence(case, answer, {}), metrics))

    cases = tuple(entry.with_trials(partial(completed, entry.case)) for entry in run.cases)
    return run.replace(metrics=run.metrics | added, cases=cases)
