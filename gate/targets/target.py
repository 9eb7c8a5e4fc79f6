"""What every kind of target shares: its interface, what it is told of a case, and the limits on its calls."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Protocol

from gate.answers.replies import ReplyError
from gate.errors import CaseError, RagateError
from gate.reading import well_formed
from gate.records.cases import Answer, Case, ChatMessage, JsonMapping
from gate.targets.options import fields_in
from gate.targets.worker.protocol import HISTORY_NAMES, Conversation

LogLine = Callable[[str], None]
"""Takes each line that the app prints."""

MAX_REPLY_BYTES = 16 * 2**20
TOO_LARGE = f"the reply is over the limit of {MAX_REPLY_BYTES // 2**20} MB; return only the answer and its contexts"
USUAL_CONCURRENCY = 8
_LONGEST_ERROR = 1000
_MOST_STALLS = 10


class Target(Protocol):
    async def answer(self, case: Case, conversation: Conversation) -> Answer:
        """Asks the app, and gives `Answer(error=...)` if it fails. Many tasks may call this at once.

        The earlier turns are those of `conversation`. An app that cannot take them raises `RagateError`.
        """
        ...


class LiveTarget(Target, Protocol):
    parameters: Collection[str] | None = None
    """The names under which the running app takes a case's inputs, if it says."""
    concurrency: int
    """How many cases the running app gets at once."""
    may_allow_more: bool = False
    """It gets one case at a time only because the spec does not say that its calls may overlap."""

    def running(self) -> AbstractAsyncContextManager[None]:
        """Keeps the app running inside the block, and leaves none of its processes after it."""
        ...


def failed_answer(error: CaseError, redact: Callable[[str], str] = str) -> Answer:
    """Makes the answer of a case that failed, with a message that is short enough to store."""
    message = well_formed(redact(str(error)))
    done = error.done if isinstance(error, ReplyError) else Answer()
    return done.replace(error=message if len(message) <= _LONGEST_ERROR else message[:_LONGEST_ERROR] + "…")


def new_conversation(history: Sequence[ChatMessage], *, in_use: bool) -> Conversation:
    """Starts a conversation that the app knows nothing of yet."""
    return Conversation(str(uuid.uuid4()), [turn.model_dump() for turn in history], len(history), in_use)


def app_inputs(case: Case, conversation: Conversation, question_key: str = "question") -> JsonMapping:
    """Returns all that the app is told. Where a dataset has conversations, every case has the same keys for them."""
    inputs = case.replace(history=()).app_inputs(question_key)
    told: JsonMapping = {"history": [{**turn} for turn in conversation.history], "conversation_id": conversation.id}
    return {**told, **inputs} if conversation.in_use else inputs


def template_fields(case: Case, conversation: Conversation) -> JsonMapping:
    """Returns what a placeholder may name. A case's own inputs go first."""
    inputs = app_inputs(case, conversation._replace(in_use=True))
    return {"messages": [{**turn} for turn in conversation.messages(case.question)], **inputs}


def is_carried_by(template: object, conversation: Conversation, case: Case) -> bool:
    """Tells whether filling in the template gives the app what it needs to follow the conversation."""
    named = fields_in(template)
    takes_history = bool(named & {"history", "messages", *(case.inputs.keys() & HISTORY_NAMES)})
    return conversation.is_followed(takes_history=takes_history, takes_id="conversation_id" in named)


def not_followed(case: Case, problem: str, *, key: str, fix: str) -> RagateError:
    """Makes the error that stops the run, since a follow-up asked on its own would be scored as the app's failure."""
    alone = "" if case.conversation else "; to ask the question on its own, set `dataset.columns.history` to null"
    return RagateError(f'the case "{case.id}" has earlier turns (a history), but {problem}', key=key, fix=fix + alone)


class CallLimiter:
    """Admits calls in order, `limit()` at a time.

    It stops admitting them when the app hangs or dies many times in a row, so that a run does not wait out every
    timeout.
    """

    def __init__(self, limit: Callable[[], int]) -> None:
        self._limit = limit
        self._queue = asyncio.Lock()
        self._call_ended = asyncio.Event()
        self._running = 0
        self._exclusive = False
        self._stalls: list[str] = []

    @asynccontextmanager
    async def admit(self, *, alone: bool = False) -> AsyncIterator[bool]:
        """Waits until the call may start, and yields whether it is sure to have the app to itself."""
        async with self._queue:
            while self._exclusive or self._running >= (1 if alone else self._limit()):
                self._call_ended.clear()
                await self._call_ended.wait()
            if len(self._stalls) >= _MOST_STALLS:
                raise CaseError(f"not tried, since {_MOST_STALLS} cases in a row failed like this: {self._stalls[-1]}")
            self._running += 1
            self._exclusive = alone or self._limit() == 1
        try:
            yield self._exclusive
        except StallError as stall:
            self._stalls.append(str(stall))
            raise
        else:
            self._stalls.clear()
        finally:
            self._running -= 1
            self._exclusive = False
            self._call_ended.set()


class StallError(CaseError):
    """The app hung, died or could not be reached, as opposed to replying with an error."""


def too_slow(timeout: float) -> str:
    return f"timed out: no answer within {timeout:g} s; if the app needs longer, raise `target.timeout`"


async def wait_for_first(*futures: asyncio.Future[Any], timeout: float) -> bool:
    """Waits for any of `futures`, and returns whether one was done in time."""
    # The second look reads a reply that came in time while something else held up our own event loop.
    for seconds in (timeout, 0.02):
        done, _ = await asyncio.wait(futures, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if done:
            return True
    return False
