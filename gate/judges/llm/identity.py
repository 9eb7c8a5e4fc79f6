"""Identifies the LLM judge. A fingerprint covers all that shapes a finding, and nothing that only shapes traffic."""

import json

from gate.judges.llm.options import LlmOptions
from gate.judges.llm.prompts import prompt_digest
from gate.llm import Llm
from gate.metrics.requests import JUDGE_REQUESTS, ChatRequest, JudgeRequest
from gate.records.base import digest
from gate.records.findings import JudgeIdentity


def identify(options: LlmOptions, llm: Llm) -> JudgeIdentity:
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
