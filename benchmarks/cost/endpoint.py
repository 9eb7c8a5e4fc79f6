"""The loopback endpoint that both tools talk to, and what it saw of a run."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.llm_server import Call, LlmServer, Reply

LATENCY = 0.2
IN_FLIGHT = 16
TOKENS_A_SECOND = 100
_DIMENSIONS = 1536  # as text-embedding-3-small has

_STATEMENTS = [f"The passage states fact number {number}." for number in range(3)]
_REASONED = [{"statement": text, "reason": "The context says so."} for text in _STATEMENTS]
# By the title of the schema that ragas puts in its prompt.
_RAGAS_REPLIES = {
    "StatementGeneratorOutput": {"statements": _STATEMENTS},
    "NLIStatementOutput": {"statements": [entry | {"verdict": 1} for entry in _REASONED]},
    "AnswerRelevanceOutput": {"question": "What does the passage state?", "noncommittal": 0},
    "ContextPrecisionOutput": {"reason": "The context says so.", "verdict": 1},
    "ContextRecallOutput": {"classifications": [entry | {"attributed": 1} for entry in _REASONED]},
    "ClassificationWithReason": {"TP": _REASONED[:2], "FP": _REASONED[2:], "FN": []},
}


@dataclass
class Traffic:
    """Of the requests that the endpoint took on."""

    kinds: Counter[str] = field(default_factory=Counter)
    characters: int = 0
    output_tokens: int = 0
    """At four bytes a token."""
    limits: int = 0
    """The sum of the token limits that the requests set."""

    @property
    def requests(self) -> int:
        return self.kinds.total()

    @property
    def chats(self) -> int:
        return self.requests - self.kinds["embeddings"]


def endpoint(*, latency: float = LATENCY, capacity: int | None = None) -> LlmServer:
    return LlmServer(delay=latency, capacity=capacity, dimensions=_DIMENSIONS)


@contextmanager
def watching(server: LlmServer, reply: Callable[[Call], Reply | None] = lambda call: None) -> Iterator[Traffic]:
    traffic = Traffic()

    def count(call: Call) -> Reply | None:
        traffic.kinds[call.kind] += 1
        traffic.characters += call.characters
        server.calls.clear()  # 40,000 of them would fill the memory
        traffic.limits += call.body.get("max_completion_tokens") or call.body.get("max_tokens") or 0
        given = reply(call) or Reply(content=call.content() if call.is_chat else None)
        traffic.output_tokens += len((given.content or "").encode()) // 4
        return given

    server.script = count
    yield traffic


def reply_to_ragas(call: Call) -> Reply | None:
    for title, reply in _RAGAS_REPLIES.items():
        if f'"title": "{title}"' in call.prompt:
            return Reply(content=json.dumps(reply))
    return None
