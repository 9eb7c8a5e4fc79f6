"""Scores answers with the judge and the user's evaluators. A finding is asked for only when it is new."""

import asyncio
import copy
import functools
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from gate.answers.observing import sketch_words
from gate.answers.preparation import prepare
from gate.errors import CaseError, RagateError
from gate.judges import Judge, open_judge
from gate.judges.table import open_fallback
from gate.metrics import BUILT_IN, ON_BY_DEFAULT, Evidence, definition_of, plan_requests, score_answer
from gate.metrics.asking import ChatRequest, JudgeRequest, Request
from gate.metrics.plain import RUBRIC
from gate.metrics.requests import CustomFinding, FunctionRequest
from gate.pipeline.job import Job, gather
from gate.records.base import digest
from gate.records.cases import Answer, Case
from gate.records.findings import Finding, JudgeIdentity
from gate.records.privacy import hide_finding
from gate.records.rules import Metric, Rules
from gate.records.runs import Run, Trial
from gate.secrets import Redactor
from gate.spec import Spec
from gate.storage.cache import Cache
from gate.storage.database import has_database, load_library, open_database
from gate.targets import open_evaluators

_CASES_PER_SLOT = 4  # cases in hand for each request in flight: enough to keep the judge busy and to fill batches


@dataclass(frozen=True)
class Graders:
    """Those who make findings: the judge and the user's evaluators. Without them, only stored findings can be had."""

    identity: JudgeIdentity
    judge: Callable[[JudgeRequest], Awaitable[Finding]] | None = None
    concurrency: int = 16
    evaluators: Mapping[str, str] = field(default_factory=dict)
    """Each function's fingerprint."""
    evaluate: Callable[[FunctionRequest], Awaitable[CustomFinding]] | None = None
    redact: Redactor = field(default_factory=lambda: Redactor({}))
    notice: Callable[[JudgeRequest], None] = lambda request: None
    """Shows the judge a request, whether or not it has to be asked."""

    def key(self, request: Request, suffix: str) -> str | None:
        """Returns the finding's key, or `None` if no grader takes the request.

        The suffix enters the key only where asking again could give another finding.
        """
        if isinstance(request, FunctionRequest):
            fingerprint, varies = self.evaluators.get(request.function), True
        else:
            fingerprint = self.identity.fingerprints.get(request.kind)
            varies = isinstance(request, ChatRequest) and not self.identity.deterministic
        return None if fingerprint is None else request.key(fingerprint, suffix if varies else "")

    async def ask(self, request: Request) -> Finding:
        if isinstance(request, FunctionRequest) and self.evaluate:
            return self.redact.mask(await self.evaluate(request))
        if isinstance(request, JudgeRequest) and self.judge:
            # A remote judge gets no key or token. A secret that is a plain word stays, as it may bear on the score.
            sent = request if self.identity.free else self.redact.without_words.mask(request)
            return self.redact.mask(await self.judge(sent))
        raise CaseError("the run's judge is not at hand; give its spec with --spec, and set its key")


class Scorer:
    def __init__(
        self,
        metrics: Iterable[Metric],
        graders: Graders,
        *,
        rules: Rules | None = None,
        known: Mapping[str, Finding] | None = None,
        fresh: Mapping[str, Finding] | None = None,
        cache: Cache | None = None,
    ) -> None:
        """A finding is sought among the run's `fresh` ones, then a baseline's `known` ones, and then in the cache."""
        self._fresh = {} if fresh is None else fresh
        self._metrics = tuple(metrics)
        self._graders = graders
        self._rules = rules or Rules()
        self._known = known or {}
        self._cache = cache
        self._slots = asyncio.Semaphore(graders.concurrency * _CASES_PER_SLOT)
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.findings: dict[str, Finding] = {}
        """Every finding that a score rests on, by key."""
        self.saved_requests = 0
        self.fixed_text: frozenset[str] = frozenset()
        """The keys of the sentences that are the app's fixed text, and so no case's claims."""

    def under(self, metrics: Iterable[Metric], rules: Rules) -> "Scorer":
        """Returns a scorer of other metrics and rules, which shares this one's findings."""
        other = copy.copy(self)
        other._metrics, other._rules = tuple(metrics), rules
        return other

    async def score(self, case: Case, answer: Answer, key_suffix: str = "") -> Trial:
        """Scores one answer. Each trial and rerun has its own `key_suffix`, so a judge that varies is asked afresh."""
        async with self._slots:
            is_llm = not self._graders.identity.deterministic
            prepared = prepare(answer, self._rules, case=case, fixed=self.fixed_text, llm_decides=is_llm)
            requests = plan_requests(case, prepared, self._metrics)
            for request in requests.values():
                if isinstance(request, JudgeRequest):
                    self._graders.notice(request)
            keys = {slot: key for slot, request in requests.items() if (key := self._graders.key(request, key_suffix))}
            new = [slot for slot, key in keys.items() if not self._recall(key, requests[slot])]
            errors = await gather(self._ask(keys[slot], requests[slot]) for slot in new)
        failed = {slot: error for slot, error in zip(new, errors, strict=True) if error}
        found = {slot: key for slot, key in keys.items() if slot not in failed}
        # The keyless judge, standing in for an LLM, passes over a rubric.
        passed_over = {slot: CustomFinding(value=None) for slot in requests if slot not in keys}
        findings: dict[str, Finding | CaseError] = {**passed_over, **failed}
        findings |= {slot: self.findings[key] for slot, key in found.items()}
        scores = score_answer(Evidence(case, prepared, findings), self._metrics)
        masked = self._graders.redact.mask(answer)  # only now, so that masking cannot move a score
        stored = answer if masked is answer else masked.replace(censored=True)
        sketch = sketch_words(prepared.claimed, case.question) if any(one.judged for one in self._metrics) else None
        return Trial(answer=stored, scores=scores, findings=found, sketch=sketch)

    async def ask_aside(self, request: JudgeRequest) -> Finding | None:
        """Gets a finding that no score rests on, without its texts. A run with no judged metric gets none."""
        if not (any(metric.judged for metric in self._metrics) and (key := self._graders.key(request, ""))):
            return None
        key = digest("aside", key)  # since a score's finding needs its texts
        if not (finding := self._cache and self._cache.get(key)):
            try:
                finding = hide_finding(await self._graders.ask(request))
            except CaseError:
                return None
            if self._cache:
                self._cache.put(key, finding)
        return finding

    def _recall(self, key: str, request: Request) -> bool:
        """An evaluator that is at hand runs again in every run, since it may read files that its key does not cover."""
        if key not in self.findings:
            finding = self._fresh.get(key)
            if finding is None and not (isinstance(request, FunctionRequest) and self._graders.evaluate):
                finding = self._known.get(key) or (self._cache.get(key) if self._cache else None)
            if finding is None:
                return False
            self.findings[key] = finding
            self.saved_requests += isinstance(request, ChatRequest)
        return True

    async def _ask(self, key: str, request: Request) -> CaseError | None:
        async with self._asking.setdefault(key, asyncio.Lock()):  # a second case with this request waits for the first
            if key not in self.findings:
                try:
                    finding = self.findings[key] = await self._graders.ask(request)
                except CaseError as error:
                    return CaseError(self._graders.redact(str(error)))
                if self._cache and not isinstance(request, FunctionRequest):
                    self._cache.put(key, finding)
        return None


@dataclass(frozen=True)
class Judging:
    metrics: tuple[Metric, ...]
    judge: Judge
    graders: Graders
    open_cache: Callable[[], Cache]
    rules: Rules

    @property
    def cache(self) -> Cache:
        """The cache of findings. It is opened on first use, so that the app can start before that."""
        return self.open_cache()

    def scorer(self, known: Mapping[str, Finding] | None = None, fresh: Mapping[str, Finding] | None = None) -> Scorer:
        return Scorer(self.metrics, self.graders, rules=self.rules, known=known, fresh=fresh, cache=self.cache)

    @property
    def notes(self) -> tuple[str, ...]:
        unfollowed = (
            f'"{metric.name}" was not scored: the keyless judge cannot follow a rubric.'
            for metric in _unscorable(self.metrics, self.judge)
        )
        return (*self.judge.notes, *unfollowed)


@asynccontextmanager
async def open_judging(job: Job, metrics: Iterable[Metric], *, as_fallback: bool = False) -> AsyncIterator[Judging]:
    spec, metrics = job.spec, tuple(metrics)
    async with AsyncExitStack() as stack:
        stack.enter_context(job.spec.naming_lines())
        judge = (
            open_fallback(spec.judge, job.env)
            if as_fallback
            else open_judge(spec.judge, job.env, allow_fallback=job.allow_fallback, budget_usd=spec.budget_usd)
        )
        stack.push_async_callback(judge.close)
        judge.identity = _without_unused_kinds(judge.identity, metrics)
        if (unscorable := _unscorable(metrics, judge)) and not judge.identity.fallback:
            raise _cannot_score(unscorable[0], judge, spec)

        @functools.cache
        def open_cache() -> Cache:
            db = stack.enter_context(open_database(spec.folder))
            return Cache(db, now=int(job.clock().timestamp()), store_text=job.store_text, refresh=not job.use_cache)

        graders = Graders(judge.identity, judge.judge, judge.concurrency, redact=job.redact, notice=judge.notice)
        if functions := sorted({metric.options.python for metric in metrics if metric.options.python}):
            evaluators = await stack.enter_async_context(
                open_evaluators(
                    functions, spec.target, spec.folder, job.env, log=job.log_app_output, remark=job.log_remark
                )
            )
            graders = replace(graders, evaluators=evaluators.fingerprints, evaluate=evaluators.evaluate)
        yield Judging(metrics, judge, graders, open_cache, spec.rules)
        open_cache().trim(spec.cache_mb * 1_000_000)


@asynccontextmanager
async def warming_up(judging: Judging, job: Job, baseline: Run | None) -> AsyncIterator[None]:
    """Loads libraries while the block waits for the app to start.

    The judge's are among them only if it is sure to be asked, since a run whose findings are all stored needs none.
    """
    judge = judging.judge
    same_judge = baseline is not None and baseline.judge.fingerprints.items() & judge.identity.fingerprints.items()
    stored = same_judge or has_database(job.spec.folder)
    will_ask = any(metric.judged for metric in judging.metrics) and not (stored and job.use_cache)

    async def load() -> None:
        await asyncio.to_thread(load_library)
        if will_ask:
            await judge.warm_up()

    loading = asyncio.create_task(load())
    try:
        yield
    finally:
        loading.cancel()


def _without_unused_kinds(identity: JudgeIdentity, metrics: Iterable[Metric]) -> JudgeIdentity:
    """Drops the fingerprints of requests that only metrics which are off would make.

    Otherwise a release that adds such a metric would count as a change of judge for everyone, and restart their trends.
    """
    definitions = (*(BUILT_IN[name] for name in ON_BY_DEFAULT), RUBRIC, *map(definition_of, metrics))
    kinds = {request.kind for definition in definitions for request in definition.requests}
    return identity.replace(fingerprints={kind: own for kind, own in identity.fingerprints.items() if kind in kinds})


def _unscorable(metrics: Iterable[Metric], judge: Judge) -> list[Metric]:
    """Returns the judged metrics that need a kind of request which the judge does not take."""
    taken = judge.identity.fingerprints
    return [
        metric
        for metric in metrics
        if metric.judged and any(request.kind not in taken for request in definition_of(metric).requests)
    ]


def _cannot_score(metric: Metric, judge: Judge, spec: Spec) -> RagateError:
    place = spec.where("metrics", metric.name)
    if metric.options.rubric:
        problem = f'"{metric.name}" has a rubric, which only an LLM judge can follow'
        return RagateError(problem, place=place, fix="add `judge: {model: ...}`, or remove the metric")
    problem = f'the {judge.identity.label} judge cannot score "{metric.name}"'
    return RagateError(problem, place=place, fix="choose another judge, or list the other metrics under `metrics`")
