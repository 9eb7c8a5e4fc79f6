"""Sends requests through langchain-openai. Importing this takes over a second, so it waits for the first request."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import Context
from dataclasses import dataclass
from typing import Any

import httpx2
import openai
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, FiniteFloat

from gate.errors import RagateError
from gate.llm.endpoint import Endpoint
from gate.llm.failures import FailureKind, RequestFailure, failure_of
from gate.llm.options import ModelOptions
from gate.llm.prices import Tokens
from gate.llm.prompts import Message

_CONNECT_SECONDS = 4.0
# OpenAI's library reads the last one back from the request.
_TRANSPORT_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "user-agent",
    "x-stainless-raw-response",
}

# Its advice, to use another structured-output method, is for programmers. `Dialect` falls back by itself.
warnings.filterwarnings("ignore", message=".*OpenAI's structured output feature", module="langchain_openai")


@dataclass(frozen=True)
class Completion:
    text: str
    reasoning: str
    finish_reason: str
    refusal: str
    tokens: Tokens | None
    model: str
    system_fingerprint: str


@dataclass(frozen=True)
class EmbeddingsReply:
    vectors: list[list[float]]
    tokens: Tokens | None
    model: str


class _EmbeddingRow(BaseModel):
    embedding: list[FiniteFloat]
    index: int | None = None  # Gemini leaves out a 0


class _EmbeddingsBody(BaseModel):
    data: list[_EmbeddingRow] = []
    usage: dict[str, Any] | None = None
    model: str | None = None
    error: Any = None


class _ChatModel(ChatOpenAI):
    """Reads two kinds of reply that other servers send, and that LangChain would trip over or drop."""

    def _create_chat_result(
        self, response: dict[str, Any] | openai.BaseModel, generation_info: dict[str, Any] | None = None
    ) -> ChatResult:
        body = response if isinstance(response, dict) else response.model_dump(warnings=False)
        for choice in body.get("choices") or ():
            if choice.get("finish_reason"):  # Gemini leaves out a message that its filter blocked
                choice["message"] = choice.get("message") or {"role": "assistant"}
        result = super()._create_chat_result(body, generation_info)
        said = body["choices"][0]["message"]
        result.generations[0].message.additional_kwargs["reasoning"] = said.get("reasoning_content") or said.get(
            "reasoning"
        )
        return result


class Client:
    """Sends each request once, and turns whatever goes wrong into a `RequestFailure`.

    LangChain is given no credential, because it writes its parameters into traces. `_sign` adds them on the way out.
    """

    def __init__(self, options: ModelOptions, endpoint: Endpoint) -> None:
        self._endpoint, self._embedding_model = endpoint, options.embeddings
        # In a caller's context, a LangSmith gateway would replace the address, and so receive the key.
        self._chat = Context().run(
            _ChatModel,
            model=options.model,
            base_url=endpoint.url_for(options.model),
            api_key=_placeholder_key,
            http_async_client=self._http_client(options.concurrency),
            openai_proxy=None,  # the HTTP client follows HTTPS_PROXY, and LangChain refuses to be given both
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            max_retries=0,
            temperature=None,
            use_responses_api=False,
            disable_streaming=True,
            cache=False,
        )
        # OpenAIEmbeddings drops the token counts that the budget needs, and ignores each row's index.
        self._sdk: openai.AsyncOpenAI = self._chat.root_async_client.with_options(
            base_url=endpoint.url_for(options.embeddings)
        )

    async def complete(self, name: str, messages: Sequence[Message], fields: Mapping[str, Any]) -> Completion:
        """Sends a chat request. `fields` go as `extra_body`, since LangChain rewrites others by the model's name."""
        with _as_failure():
            message = await self._chat.ainvoke(messages, {"run_name": name, "tags": ["ragate"]}, extra_body=fields)
            completion = _completion(message)
        if completion.finish_reason == "error":  # a gateway whose upstream broke off after the status was sent
            raise RequestFailure(FailureKind.DROPPED, "the endpoint failed in mid-reply")
        return completion

    async def embed(self, texts: Sequence[str]) -> EmbeddingsReply:
        """Returns the texts' vectors, in the order of the texts."""
        with _as_failure():
            response = await self._sdk.embeddings.with_raw_response.create(
                model=self._embedding_model, input=list(texts), encoding_format="float"
            )
            rows = _EmbeddingsBody.model_validate_json(response.content)
        if rows.error:
            raise failure_of(200, rows.error, {})
        vectors = [row.embedding for row in sorted(rows.data, key=lambda row: row.index or 0)]
        if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1 or not vectors[0]:
            raise RequestFailure(FailureKind.GARBLED, f"it does not hold {len(texts)} embeddings of one size")
        counted = (rows.usage or {}).get("prompt_tokens")
        return EmbeddingsReply(
            vectors, Tokens(counted) if isinstance(counted, int) and counted else None, rows.model or ""
        )

    async def close(self) -> None:
        await self._sdk.close()

    def _http_client(self, concurrency: int) -> httpx2.AsyncClient:
        try:
            return openai.DefaultAsyncHttpxClient(
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=concurrency),
                follow_redirects=False,  # a redirect would carry the key to whichever host it names
                event_hooks={"request": [self._sign]},
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            raise RagateError(
                f"its HTTP client cannot be set up ({self._endpoint.redact(str(error))})",
                key="judge",
                fix="check SSL_CERT_FILE and the proxy variables, such as HTTPS_PROXY",
            ) from None

    async def _sign(self, request: httpx2.Request) -> None:
        """Replaces the headers that the libraries took from the environment by the endpoint's own."""
        for name in request.headers.keys() - _TRANSPORT_HEADERS:
            del request.headers[name]
        request.headers.update(self._endpoint.headers)
        if self._endpoint.query:
            request.url = request.url.copy_merge_params(self._endpoint.query)


async def _placeholder_key() -> str:
    """Stands in for a key, without which LangChain would read OPENAI_API_KEY and send it to this endpoint.

    Given a coroutine function, LangChain also builds no blocking client.
    """
    return "placeholder"


def _completion(message: AIMessage) -> Completion:
    about = message.response_metadata
    return Completion(
        text=str(message.text),
        reasoning=str(message.additional_kwargs["reasoning"] or ""),
        finish_reason=str(about.get("finish_reason") or "").lower(),
        refusal=str(message.additional_kwargs.get("refusal") or ""),
        tokens=_tokens(about.get("token_usage") or {}),
        model=str(about.get("model_name") or ""),
        system_fingerprint=str(about.get("system_fingerprint") or ""),
    )


def _tokens(usage: Mapping[str, Any]) -> Tokens | None:
    if not (sent := int(usage.get("prompt_tokens") or 0)):
        return None
    # Gemini counts thinking in the total alone, and bills it as output.
    written = max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - sent)
    details = usage.get("prompt_tokens_details") or {}
    read = min(int(details.get("cached_tokens") or 0), sent)
    return Tokens(sent, written, read, min(int(details.get("cache_write_tokens") or 0), sent - read))


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        raise failure_of(error.status_code, error.body, error.response.headers) from None
    except openai.APIConnectionError as error:
        raise _connection_failure(error) from None
    except (openai.OpenAIError, ValueError, LookupError, TypeError, AttributeError) as error:
        # langchain raises the `error` of a reply with HTTP 200 as a plain ValueError, and trips over other bodies.
        if type(error) is ValueError:
            raise failure_of(200, error.args[0], {}) from None
        raise RequestFailure(FailureKind.GARBLED, "the body is not what OpenAI's API sends", status=200) from error


def _connection_failure(error: BaseException) -> RequestFailure:
    chain = [error]
    while cause := chain[-1].__cause__:
        chain.append(cause)
    unreachable = any(
        isinstance(link, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError) for link in chain
    )
    said = next(filter(None, map(str, reversed(chain))), "no reason given")
    return RequestFailure(FailureKind.UNREACHABLE if unreachable else FailureKind.DROPPED, said)
