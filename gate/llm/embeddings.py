"""The two sources of embeddings: the endpoint, which is asked in batches, and MiniLM on this machine."""

import asyncio
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gate.llm.endpoint import Endpoint
from gate.llm.failures import FailureKind, RequestFailure, case_error
from gate.llm.meter import PlannedRequest
from gate.llm.minilm import Embedder
from gate.llm.prices import Tokens
from gate.llm.sender import Prepared, Sender

if TYPE_CHECKING:
    from gate.llm.client import Client, EmbeddingsReply

Vector = NDArray[np.float32]

BATCH_CALLERS = 24
"""A batch leaves once this many calls wait for it. With more, too few tasks would be left to keep the chat going."""

_BATCH_TEXTS = 96  # Gemini takes 100
_BATCH_BYTES = 250_000  # OpenAI takes 300,000 tokens
_SHORTEST_LINGER, _LONGEST_LINGER = 0.02, 2.0
_REMEMBERED_BYTES = 48 * 2**20
_ABOUT_ONE_TEXT = (FailureKind.REJECTED, FailureKind.TOO_LONG, FailureKind.FILTERED)


class LocalEmbeddings:
    """Runs MiniLM on threads, so that the event loop stays free."""

    def __init__(self) -> None:
        self._embedder = Embedder()
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), "ragate-embed")

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        stop = threading.Event()
        try:
            return list(await asyncio.wrap_future(self._threads.submit(self._embedder.embed, texts, stop)))
        finally:
            stop.set()

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class EndpointEmbeddings:
    """Gathers the texts of many cases into one request, and asks for each text once.

    A batch leaves when it is full, or when no chat request is under way and nothing has joined it for a while.
    """

    def __init__(
        self, model: str, endpoint: Endpoint, sender: Sender, client: "Client", busy: Callable[[], bool]
    ) -> None:
        self._model, self._endpoint, self._sender, self._client, self._busy = model, endpoint, sender, client, busy
        self._known: OrderedDict[str, Vector] = OrderedDict()
        self._wanted: dict[str, asyncio.Future[Vector | Exception]] = {}
        self._batch: list[str] = []
        self._bytes = self._callers = 0
        self._linger = _SHORTEST_LINGER
        self._timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._waiting = 0

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        promised = [self._promise(text) for text in texts]
        if self._batch:
            self._callers += 1
            self._restart_timer()
            if self._callers >= BATCH_CALLERS:
                self._flush()
        self._waiting += 1
        try:
            if pending := [promise for promise in promised if not promise.done()]:
                await asyncio.wait(pending)  # unlike gather, it leaves them to other callers if this one is cancelled
        finally:
            self._waiting -= 1
            if not self._waiting and not all(promise.done() for promise in promised):
                self._abandon()
        return [_vector_or_raise(promise.result()) for promise in promised]

    async def close(self) -> None:
        self._abandon()
        self._known.clear()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _promise(self, text: str) -> asyncio.Future[Vector | Exception]:
        if text in self._wanted:
            return self._wanted[text]
        promise = asyncio.get_running_loop().create_future()
        if text in self._known:
            self._known.move_to_end(text)
            promise.set_result(self._known[text])
            return promise
        size = len(text.encode())
        if len(self._batch) >= _BATCH_TEXTS or (self._batch and self._bytes + size > _BATCH_BYTES):
            self._flush()
        self._batch.append(text)
        self._bytes += size
        self._wanted[text] = promise
        return promise

    def _restart_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._linger, self._flush_if_idle)

    def _flush_if_idle(self) -> None:
        if self._busy():
            self._restart_timer()
            return
        # If this is not the run's last batch, the app is slower than the judge: wait longer for the next.
        # A lone caller may be asking one thing at a time, and then waiting brings nothing.
        self._linger = min(8 * self._linger, _LONGEST_LINGER) if self._callers > 1 else _SHORTEST_LINGER
        self._flush()

    def _flush(self) -> None:
        task = asyncio.create_task(self._deliver(self._take_batch()))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _take_batch(self) -> list[str]:
        if self._timer:
            self._timer.cancel()
        batch, self._batch, self._bytes, self._callers = self._batch, [], 0, 0
        return batch

    def _abandon(self) -> None:
        """Drops the batch and cancels the requests in flight, so that nothing is paid for that nobody waits for."""
        self._take_batch()
        self._wanted.clear()
        for task in self._tasks:
            task.cancel()

    async def _deliver(self, texts: list[str]) -> None:
        try:
            embedded = await self._sender.send(partial(self._prepare, texts), first=True)
        except RequestFailure as failure:
            if len(texts) > 1 and failure.kind in _ABOUT_ONE_TEXT:  # halving finds the text, or a size that passes
                await self._deliver(texts[: len(texts) // 2])
                await self._deliver(texts[len(texts) // 2 :])
            else:
                self._fail(texts, case_error(failure, self._endpoint))
        except Exception as error:  # it belongs to the callers, who would otherwise wait for ever
            self._fail(texts, error)
        else:
            for text, values in zip(texts, embedded.vectors, strict=True):
                vector = np.array(values, np.float32)
                self._remember(text, vector / (np.linalg.norm(vector) or np.float32(1)))

    def _prepare(self, texts: list[str]) -> Prepared["EmbeddingsReply"]:
        most = Tokens(sum(len(text.encode()) + 2 for text in texts))
        return PlannedRequest(self._model, most, embedding=True), partial(self._client.embed, texts)

    def _remember(self, text: str, vector: Vector) -> None:
        self._wanted.pop(text).set_result(vector)
        self._known[text] = vector
        while len(self._known) * vector.nbytes > _REMEMBERED_BYTES:
            self._known.popitem(last=False)

    def _fail(self, texts: list[str], error: Exception) -> None:
        for text in texts:
            self._wanted.pop(text).set_result(error)


def _vector_or_raise(outcome: Vector | Exception) -> Vector:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
