"""The LLM judge. It lends each request its chat and embedding models, with which the request makes its finding."""

import asyncio
import json
import math
from collections.abc import Iterable, Mapping, Sequence

from gate.errors import CaseError
from gate.judges.base import Judge
from gate.judges.language import has_foreign
from gate.judges.llm.options import LlmOptions
from gate.judges.llm.prompts import prompt_digest, write_prompt
from gate.llm import BudgetError, Llm, Message, Prices, Tokens
from gate.llm.embeddings import BATCH_CALLERS
from gate.llm.options import LOCAL_EMBEDDINGS
from gate.metrics.asking import ChatRequest, JudgeRequest, Reply, count_tokens
from gate.metrics.requests import JUDGE_REQUESTS
from gate.records.base import digest
from gate.records.findings import Finding, JudgeIdentity, Usage

_FEWEST_CALLS = 4  # however few requests may be in flight, embeddings need several cases in hand to fill a batch
_NOT_ENGLISH = (
    "Some of the text is not English, and the local embedding model reads only English, so `answer_relevancy` and "
    "`answer_correctness` say little there. Set `judge.embeddings` to a multilingual model."
)


class LlmJudge(Judge):
    def __init__(
        self, options: LlmOptions, env: Mapping[str, str], *, budget_usd: float | None = None, backoff: float = 0.5
    ) -> None:
        """`backoff` is the seconds before a failed request's second try."""
        self._options = options
        self._llm = Llm(options, env, budget_usd=budget_usd, backoff=backoff)
        self.identity = _identify(options, self._llm)
        self.concurrency = max(options.concurrency, _FEWEST_CALLS)
        self._embeds_foreign = False
        self._working = 0
        self._idle = asyncio.Event()
        self._out_of_budget: BudgetError | None = None

    @property
    def usage(self) -> Usage:
        return self._llm.usage

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self._llm.notes, *([_NOT_ENGLISH] if self._embeds_foreign else []))

    async def warm_up(self) -> None:
        await self._llm.warm_up()

    def notice(self, request: JudgeRequest) -> None:
        if request.embeds and self._options.embeddings == LOCAL_EMBEDDINGS:
            self._embeds_foreign = self._embeds_foreign or has_foreign(request)

    async def judge(self, request: JudgeRequest) -> Finding:
        if self._out_of_budget is None:
            try:
                return await self._work_on(request)
            except BudgetError as error:
                self._out_of_budget = self._out_of_budget or error
        # The first error ends the run, so it waits until every finding that was paid for has been handed over.
        await self._idle.wait()
        raise self._out_of_budget

    def estimate(self, requests: Iterable[JudgeRequest]) -> Usage:
        return _estimate(requests, self._options, self._llm.prices)

    async def close(self) -> None:
        await self._llm.close()

    async def reply(self, request: ChatRequest) -> Reply:
        """Sends the request's prompt, and returns a reply that has the keys and types that it asks for."""
        prompt = write_prompt(request, self._options.guidance_for(request.kind))
        messages = [Message("system", prompt.instructions), Message("user", prompt.data)]
        reply = await self._llm.ask(messages, prompt.reply, name=request.kind, reply_tokens=request.reply_tokens())
        return reply.model_dump()

    async def cosines(self, text: str, others: Sequence[str]) -> tuple[float, ...]:
        """Returns the cosine of `text` with each of `others`. A blank text, which endpoints reject, gives 0."""
        said = [each for each in dict.fromkeys([text, *others]) if each.strip()] if text.strip() else []
        vectors = dict(zip(said, await self._llm.embed(said), strict=True))
        if len({len(vector) for vector in vectors.values()}) > 1:
            raise CaseError("the judge's endpoint sent embeddings of different sizes")
        return tuple(round(float(vectors[text] @ vectors[other]), 6) if other in vectors else 0.0 for other in others)

    async def _work_on(self, request: JudgeRequest) -> Finding:
        self._working += 1
        self._idle.clear()
        try:
            return await request.find(self)
        finally:
            self._working -= 1
            if not self._working:
                self._idle.set()


def _identify(options: LlmOptions, llm: Llm) -> JudgeIdentity:
    """A fingerprint covers all that shapes a finding, and nothing that only shapes traffic."""
    endpoint = llm.endpoint
    # One name can be two models on two servers, as Azure's deployments and llama.cpp's aliases are.
    model = digest(endpoint.public_url, options.model, options.parameters)
    embedding_name, embeddings = llm.embedding_model

    def fingerprint(request: type[JudgeRequest]) -> str:
        if not issubclass(request, ChatRequest):
            return embeddings
        chat = digest(model, prompt_digest(request.kind, options.guidance_for(request.kind)))
        return digest(chat, embeddings) if request.embeds else chat

    chats = [request for request in JUDGE_REQUESTS.values() if issubclass(request, ChatRequest)]
    guidance = [options.guidance_for(request.kind) for request in chats]
    details = {
        "endpoint": endpoint.redact(endpoint.host),
        "embeddings": embedding_name,
        "parameters": endpoint.redact(json.dumps(options.parameters, sort_keys=True)) if options.parameters else "",
        "prompts": digest([prompt_digest(request.kind, "") for request in chats])[:8],
        "guidance": digest(guidance)[:8] if any(guidance) else "",
    }
    return JudgeIdentity(
        kind=options.kind,
        label=options.model,
        fingerprints={kind: fingerprint(request) for kind, request in JUDGE_REQUESTS.items()},
        free=False,
        deterministic=False,
        details={name: value for name, value in details.items() if value},
    )


def _estimate(requests: Iterable[JudgeRequest], options: LlmOptions, prices: Prices) -> Usage:
    """Adds up the requests' sizes and prices. A model's hidden reasoning cannot be foreseen, and is left out."""
    chats: list[Tokens] = []
    embedded: list[int] = []
    for request in requests:
        if isinstance(request, ChatRequest):
            prompt = write_prompt(request, options.guidance_for(request.kind))
            sent = count_tokens(prompt.instructions, prompt.data, json.dumps(prompt.schema))
            chats.append(Tokens(sent, request.reply_tokens()))
        if request.embeds and options.embeddings != LOCAL_EMBEDDINGS:
            embedded.append(request.embedded_tokens())

    # Priced one by one: a sum of tokens would reach the dearer tier of long prompts.
    costs = [prices.cost(options.model, tokens) for tokens in chats or [Tokens()]]
    costs += [prices.cost(options.embeddings, Tokens(size)) for size in embedded]
    batches = math.ceil(len(embedded) / BATCH_CALLERS)
    return Usage(
        requests=len(chats) + batches,
        embedding_requests=batches,
        input_tokens=sum(tokens.input for tokens in chats) + sum(embedded),
        output_tokens=sum(tokens.output for tokens in chats),
        cost_usd=None if None in costs else sum(filter(None, costs)),
    )
