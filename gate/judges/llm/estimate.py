"""Estimates what requests would spend, from their sizes alone."""

import json
import math
from collections.abc import Iterable

from gate.judges.llm.options import LlmOptions
from gate.judges.llm.prompts import write_prompt
from gate.llm.embeddings import BATCH_CALLERS
from gate.llm.options import LOCAL_EMBEDDINGS
from gate.llm.prices import Prices, Tokens
from gate.metrics.requests import ChatRequest, JudgeRequest
from gate.metrics.requests.requests import count_tokens
from gate.records.findings import Usage


def estimate(requests: Iterable[JudgeRequest], options: LlmOptions, prices: Prices) -> Usage:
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
