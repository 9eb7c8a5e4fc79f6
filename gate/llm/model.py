"""The language model as the rest of ragate uses it: `ask` and `embed`."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gate.errors import RagateError
from gate.llm.endpoint import Endpoint
from gate.llm.meter import Meter
from gate.llm.options import LOCAL_EMBEDDINGS, ModelOptions
from gate.llm.prices import Prices
from gate.llm.prompts import Message, Prompt, ReplyT
from gate.reading import well_formed
from gate.records.base import digest
from gate.records.findings import Usage

if TYPE_CHECKING:
    from gate.llm.chat import Chat
    from gate.llm.client import Client
    from gate.llm.embeddings import EndpointEmbeddings, LocalEmbeddings, Vector
    from gate.llm.sender import Sender


@dataclass(frozen=True)
class _Connection:
    """The parts that are slow to import, and so are made only for the first request."""

    client: "Client"
    sender: "Sender"
    chat: "Chat"
    embeddings: "EndpointEmbeddings | LocalEmbeddings"


class Llm:
    """A chat model and its embedding model, which share one limiter and one budget.

    Many tasks of one event loop may call it at once. A `CaseError` fails one call. A `RagateError` means that further
    calls would fail too, as when the key is wrong or the budget is spent (`BudgetError`).
    """

    def __init__(
        self, options: ModelOptions, env: Mapping[str, str], *, budget_usd: float | None = None, backoff: float = 0.5
    ) -> None:
        """Checks the options and sends nothing. `backoff` is the seconds before a failed request's second try."""
        self._options, self._backoff = options, backoff
        self.endpoint = Endpoint(options, env)
        self.prices = Prices(options.prices, self.endpoint.public_url)
        models = {options.model: "judge.model"}
        if options.embeddings != LOCAL_EMBEDDINGS:
            models[options.embeddings] = "judge.embeddings"
        self._meter = Meter(self.prices, models, budget_usd)
        self._connection: _Connection | None = None
        self._connecting = asyncio.Lock()

    @property
    def usage(self) -> Usage:
        """The requests, tokens and dollars spent so far."""
        return self._meter.usage

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about the endpoint, such as a parameter that it rejected."""
        learned = (*self._connection.chat.notes, *self._connection.sender.notes) if self._connection else ()
        return (*learned, *self._meter.notes)

    @property
    def embedding_model(self) -> tuple[str, str]:
        """The embedding model's name, and a fingerprint that changes whenever its vectors may."""
        if (name := self._options.embeddings) != LOCAL_EMBEDDINGS:
            return name, digest(self.endpoint.public_url, name)
        from gate.llm.minilm import MODEL, Embedder

        return MODEL, Embedder.fingerprint

    async def ask(
        self,
        messages: Sequence[Message],
        schema: type[ReplyT],
        *,
        name: str | None = None,
        reply_tokens: int | None = None,
    ) -> ReplyT:
        """Sends the messages and returns the model's reply as an instance of `schema`.

        `name` labels the schema in the request and the call in a trace. It defaults to the name of the class.
        `reply_tokens` is the reply's likely length, to which the first try's token limit is sized.
        """
        sendable = tuple(Message(role, well_formed(text)) for role, text in messages)
        connection = await self._connect()
        return await connection.chat.ask(Prompt(name or schema.__name__, sendable, schema, reply_tokens))

    async def embed(self, texts: Sequence[str]) -> "list[Vector]":
        """Returns a unit vector for each text. No text may be blank, because endpoints reject those."""
        connection = await self._connect()
        return await connection.embeddings.embed([well_formed(text) for text in texts])

    async def warm_up(self) -> None:
        """Loads the client ahead of the first request, which meets any fault in its settings again and reports it."""
        with suppress(RagateError):
            await self._connect()

    async def close(self) -> None:
        if self._connection:
            await self._connection.embeddings.close()
            await self._connection.client.close()

    async def _connect(self) -> _Connection:
        if self._connection is None:
            async with self._connecting:
                # A second of imports on the event loop would count toward the app's latency and deadlines.
                self._connection = self._connection or await asyncio.to_thread(self._load)
        return self._connection

    def _load(self) -> _Connection:
        from gate.llm.chat import Chat
        from gate.llm.client import Client
        from gate.llm.embeddings import EndpointEmbeddings, LocalEmbeddings
        from gate.llm.sender import Sender

        options, endpoint = self._options, self.endpoint
        client = Client(options, endpoint)
        sender = Sender(options, endpoint, self._meter, self._backoff)
        chat = Chat(options, endpoint, sender, client)
        if options.embeddings == LOCAL_EMBEDDINGS:
            return _Connection(client, sender, chat, LocalEmbeddings())
        embeddings = EndpointEmbeddings(options.embeddings, endpoint, sender, client, lambda: chat.is_busy)
        return _Connection(client, sender, chat, embeddings)
