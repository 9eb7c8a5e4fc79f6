"""Gets a job's answers from the app, from recorded rows, or from a stored run."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from gate.answers.access import after_breach, can_check_again
from gate.answers.text import without_reasoning
from gate.datasets import load_recorded, name_column
from gate.errors import RagateError, private_errors
from gate.llm.options import ModelOptions
from gate.llm.prices import Prices, Tokens
from gate.metrics.catalog import needs_answer
from gate.pipeline.job import Job
from gate.pipeline.plan import Plan, whole_conversations
from gate.pipeline.rerun import Round
from gate.pipeline.screening import Leaks, Screen
from gate.pipeline.unused import unsent_columns
from gate.records.cases import WITHHELD_TEXT, Answer, AppUsage, Case, ChatMessage
from gate.records.digests import same_question
from gate.records.runs import CaseRun, Run
from gate.secrets import MASK
from gate.targets import USUAL_CONCURRENCY, Conversation, RecordedTarget, Target, new_conversation, open_target

_Ask = Callable[[Case, Round], Awaitable[Answer]]

_MOST_LINES_HELD = 10_000
_SECONDS_WORTH_SAVING = 20
_AskInConversation = Callable[[Case, Conversation], Awaitable[Answer]]


@dataclass(frozen=True)
class Answering:
    ask: _Ask
    leaks: Leaks
    """The passages that have breached an access rule so far."""
    input_notes: Sequence[str] = ()
    """What was assumed in order to read a file of recorded answers, or which columns the app does not get."""
    has_more: Callable[[CaseRun], bool] = lambda entry: True
    """Tells whether asking the case again gets a new answer, and not a copy of one that it has had."""
    concurrency: int = 1
    serial_seconds: list[float] = field(default_factory=list)
    """The latencies so far of an app that gets one case at a time only because the spec does not say otherwise."""

    @property
    def notes(self) -> tuple[str, ...]:
        spent = sum(self.serial_seconds)
        overlapped = max([spent / USUAL_CONCURRENCY, *self.serial_seconds])
        if spent - overlapped < _SECONDS_WORTH_SAVING:
            return tuple(self.input_notes)
        advice = (
            f"The app answered one case at a time, which took {spent:.0f} s. If its calls may overlap, set "
            f"`target.concurrency: {USUAL_CONCURRENCY}` to take about {overlapped:.0f} s; if not, set it to 1."
        )
        return (advice, *self.input_notes)


@asynccontextmanager
async def open_answering(job: Job, plan: Plan, baseline: Run | None = None) -> AsyncIterator[Answering]:
    """Starts the app if one is needed, and yields the function that answers a case.

    An answer that breaches an access rule is withheld. The rules of `baseline` count too.
    """
    options, screen = job.spec.target, Screen(plan.dataset.cases, baseline, job.base_cases)
    if job.answers:
        ask = _from_run(job.answers, plan, screen)
        made = {entry.case.id: len(entry.reruns) for entry in job.answers.cases}
        yield Answering(ask, screen.leaks, has_more=lambda entry: len(entry.reruns) < made[entry.case.id])
    elif options is None or options.recorded:
        answers, notes = _recorded(job, plan)
        ask = _from_target(RecordedTarget(answers), job, plan, screen, [])
        yield Answering(ask, screen.leaks, notes, has_more=lambda entry: False)
    else:
        held: deque[str] = deque(maxlen=_MOST_LINES_HELD)
        app = open_target(
            options,
            job.spec.folder,
            job.env,
            log=held.append if screen.is_needed else job.log_app_output,
            remark=job.log_remark,
            keep_outputs=job.spec.has_evaluators,
            is_private=screen.is_needed,
        )
        try:
            async with app as target:
                latencies: list[float] = []
                yield Answering(
                    _from_target(target, job, plan, screen, latencies),
                    screen.leaks,
                    tuple(unsent_columns(plan.dataset.cases, target.parameters)),
                    concurrency=target.concurrency,
                    serial_seconds=latencies if target.may_allow_more else [],
                )
        finally:
            _show_output(held, job, may_leak=screen.leaks.found)


def _show_output(lines: Sequence[str], job: Job, *, may_leak: bool) -> None:
    """Shows what an app with access rules printed, once it is known that this cannot quote a forbidden passage."""
    if lines and may_leak:
        job.log_remark("What the app printed is not shown, since it may quote a passage that was withheld.")
        return
    for line in lines:
        job.log_app_output(line)


def _recorded(job: Job, plan: Plan) -> tuple[Mapping[str, Answer], Sequence[str]]:
    spec = job.spec
    if spec.target and spec.target.recorded:
        path = spec.folder / spec.target.recorded
        with private_errors("cannot be read as recorded answers"):
            recording = load_recorded(
                path,
                plan.dataset.cases,
                paths=spec.target.paths,
                keep_outputs=spec.has_evaluators,
                needs_answers=any(map(needs_answer, plan.metrics.values())),
            )
        (job.remark or job.log)(job.redact(recording.reading))
        return recording.answers, recording.notes
    if not plan.dataset.answers:
        fix = "name your app, as in `target: {python: app:answer}`, or give each row `answer` and `contexts`"
        if (column := plan.dataset.suggested.get("answer")) and spec.dataset:
            fix += f'. If "{column}" holds its answers, {name_column("answer", column, spec.dataset.columns)}'
        raise RagateError(
            "there is no `target`, and the dataset holds no answers", place=spec.where("dataset"), fix=fix
        )
    return plan.dataset.answers, ()


def _from_target(target: Target, job: Job, plan: Plan, screen: Screen, latencies: list[float]) -> _Ask:
    prices = Prices(job.spec.judge.prices if isinstance(job.spec.judge, ModelOptions) else {}, url="")

    async def ask(case: Case, conversation: Conversation) -> Answer:
        answer = await target.answer(screen.with_mains_rules(case), conversation)
        latencies.append(answer.latency or 0)
        return screen(case, answer.replace(usage=_priced(answer.usage, prices)) if answer.usage else answer)

    return Conversations(plan.dataset.cases, ask).answer


def _priced(responses: Iterable[AppUsage], prices: Prices) -> tuple[AppUsage, ...]:
    """Adds up the responses of each model. They are priced one by one, since a long prompt may have a higher rate."""
    by_model: dict[str | None, list[AppUsage]] = defaultdict(list)
    for used in responses:
        cost = used.cost_usd
        if cost is None and used.model and used.input_tokens is not None:
            cost = prices.cost(used.model, Tokens(used.input_tokens, used.output_tokens or 0, used.cached_tokens or 0))
        by_model[used.model].append(used.replace(cost_usd=cost))
    return tuple(map(_added_up, by_model.values()))


def _added_up(responses: list[AppUsage]) -> AppUsage:
    """A figure that any of the responses lacks stays unknown."""
    figures = {name: [getattr(used, name) for used in responses] for name in AppUsage.model_fields if name != "model"}
    return responses[0].replace(**{name: None if None in each else sum(each) for name, each in figures.items()})


def _from_run(run: Run, plan: Plan, screen: Screen) -> _Ask:
    if not run.store_text:
        raise RagateError("that run holds no answers (store_text: false)", place="--answers", fix="run the app instead")
    stored = {entry.case.id: entry for entry in run.cases}
    earlier = {
        case.id: [turn for turn in turns[:position] if turn.id in stored]
        for turns in whole_conversations(plan.dataset.cases, lambda case: case)
        for position, case in enumerate(turns)
    }
    for case in plan.cases:
        if case.id not in stored or not same_question(stored[case.id].case, plan.masked[case.id]):
            fix = "choose its cases with --only, or run the app instead"
            raise RagateError(f'that run did not answer the case "{case.id}"', place="--answers", fix=fix)
        _require_whole_answers(stored[case.id])
        for turn in (*earlier[case.id], case):
            entry = stored[turn.id]
            if not all(can_check_again(turn, entry.case, trial.answer) for trial in entry.trials):
                problem = f'that run was made before the access rule of "{turn.id}", and lacks what it is checked by'
                raise RagateError(problem, place="--answers", fix="run the app instead")

    def screened(case: Case, round_: Round) -> Answer:
        entry = stored[case.id]
        trials = (entry.reruns if round_.rerun else ()) or entry.trials
        return screen(case, trials[round_.index % len(trials)].answer)

    async def ask(case: Case, round_: Round) -> Answer:
        for turn in earlier[case.id]:  # the answer's history would quote what that turn leaked
            if (answer := screened(turn, round_)).breaches:
                return after_breach(turn.id, answer)
        return screened(case, round_)

    return ask


def _require_whole_answers(entry: CaseRun) -> None:
    censored = (trial.answer for trial in entry.every_trial if trial.answer.censored and not trial.answer.breaches)
    if any(answer.text == WITHHELD_TEXT or MASK in answer.text for answer in censored):
        problem = f'that run withheld or masked its answer to "{entry.case.id}", which cannot be scored again'
        raise RagateError(problem, place="--answers", fix="choose other cases with --only, or run the app instead")


class Conversations:
    """Asks any case of a dataset in its conversation.

    A turn is always asked after the turns before it, so a rerun or `--only` plays those too, without scoring them.
    """

    def __init__(self, cases: Sequence[Case], ask: _AskInConversation) -> None:
        self._ask = ask
        self._in_use = any(case.history or case.conversation for case in cases)
        self._turns: dict[str, list[Case]] = defaultdict(list)
        for case in cases:
            if case.conversation:
                self._turns[case.conversation].append(case)
        self._plays: dict[tuple[str, Hashable, int], _Play] = {}

    async def answer(self, case: Case, round_: Hashable) -> Answer:
        """Answers the case. Turns that are asked in the same round share one fresh conversation."""
        if not case.conversation:
            return await self._ask(case, new_conversation(case.history, in_use=self._in_use))
        # A turn that fails leaves the later ones unasked. They get a second playing, so one slip is one error.
        for attempt in (1, 2):
            if (key := (case.conversation, round_, attempt)) not in self._plays:
                self._plays[key] = _Play(self._turns[case.conversation], self._ask)
            answer = await self._plays[key].answer(case)
            if not answer.error or self._plays[key].failed in (None, case.id):
                break
        return answer


class _Play:
    """One playing of one conversation."""

    def __init__(self, turns: Sequence[Case], ask: _AskInConversation) -> None:
        self._turns, self._ask = iter(turns), ask
        self._history = turns[0].history
        self._conversation = new_conversation(self._history, in_use=True)
        self._answers: dict[str, Answer] = {}
        self.failed: str | None = None
        self._withheld: Answer | None = None
        self._speaking = asyncio.Lock()

    async def answer(self, case: Case) -> Answer:
        async with self._speaking:
            while case.id not in self._answers:
                turn = next(self._turns)
                self._answers[turn.id] = await self._take(turn)
        return self._answers[case.id]

    async def _take(self, turn: Case) -> Answer:
        if self._withheld:
            return self._withheld
        if self.failed:
            return Answer(error=f'not asked, because the earlier turn "{self.failed}" got no answer')
        told = self._conversation._replace(history=[message.model_dump() for message in self._history])
        answer = (await self._ask(turn, told)).replace(history=self._history)
        self.failed = turn.id if answer.error else None
        self._withheld = after_breach(turn.id, answer) if answer.breaches else None
        said = ChatMessage(role="assistant", content=without_reasoning(answer.text))
        self._history += (ChatMessage(role="user", content=turn.question), said)
        return answer
