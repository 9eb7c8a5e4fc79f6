"""Agents' streams, event by event as each protocol defines them. LangGraph's own are in targets/test_frameworks.py."""

import json

import pytest
from openai.types import responses

from gate.answers.replies import ReplyReader
from gate.answers.shapes import STREAM
from gate.errors import CaseError
from gate.targets.transport import read_coded_lines, read_events
from tests.support.targets import contexts

HIT = {"id": "ferry.md", "text": "The ferry leaves at nine."}
FOUND = [("ferry.md", "The ferry leaves at nine.")]


def read(*events):
    """Reads events sent over the wire. A pair is an event's name and its data."""
    named = [event if isinstance(event, tuple) else ("", event) for event in events]
    wire = "".join((f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n" for name, data in named)
    return ReplyReader().read({STREAM: read_events([wire.encode()])})


def test_the_ai_sdks_message_stream():
    answer = read(
        {"type": "start", "messageId": "m"},
        {"type": "reasoning-delta", "id": "r", "delta": "They want a time."},
        {"type": "text-delta", "id": "1", "delta": "Let me look."},
        {"type": "tool-input-delta", "toolCallId": "t", "inputTextDelta": '{"q":'},
        {"type": "tool-output-available", "toolCallId": "t", "output": {"hits": [HIT]}},
        {"type": "source-url", "sourceId": "s", "url": "https://example.org/ferry"},
        {"type": "text-delta", "id": "2", "delta": "At "},
        {"type": "text-delta", "id": "2", "delta": "nine."},
        {"type": "finish"},
    )
    assert (answer.text, contexts(answer)) == ("At nine.", FOUND)


def test_the_ai_sdks_older_lines():
    result = json.dumps({"toolCallId": "t", "result": [HIT]})
    pieces = read_coded_lines(f'f:{{"messageId":"m"}}\ng:"Hm."\na:{result}\n0:"At "\n0:"nine."\nd:{{"usage":{{}}}}\n')
    answer = ReplyReader().read({STREAM: pieces})
    assert (answer.text, contexts(answer)) == ("At nine.", FOUND)
    assert read_coded_lines('a:"quoted" is how the list begins') is None


def test_openais_responses_with_every_kind_of_delta_that_its_client_knows():
    events = [value for name, value in vars(responses).items() if name.endswith("DeltaEvent")]
    kinds = {event.model_fields["type"].annotation.__args__[0] for event in events}
    assert "response.reasoning_summary_text.delta" in kinds
    asides = kinds - {"response.output_text.delta", "response.refusal.delta"}
    search = {"type": "file_search_call", "results": [{"filename": "ferry.md", "text": HIT["text"], "score": 0.9}]}
    answer = read(
        *((kind, {"type": kind, "delta": "no"}) for kind in sorted(asides)),
        {"type": "response.output_item.done", "item": search},
        {"type": "response.output_text.delta", "delta": "At nine."},
        {"type": "response.output_text.done", "text": "At nine."},
    )
    assert (answer.text, contexts(answer)) == ("At nine.", FOUND)


def test_ag_ui():
    answer = read(
        {"type": "RUN_STARTED", "threadId": "t", "runId": "r"},
        {"type": "THINKING_TEXT_MESSAGE_CONTENT", "delta": "Hm."},
        {"type": "REASONING_MESSAGE_CONTENT", "messageId": "0", "delta": "Hm."},
        {"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": '{"q": "ferry"}'},
        {"type": "TOOL_CALL_RESULT", "toolCallId": "c", "role": "tool", "content": json.dumps([HIT])},
        {"type": "TEXT_MESSAGE_CONTENT", "messageId": "1", "delta": "At "},
        {"type": "TEXT_MESSAGE_CHUNK", "messageId": "1", "delta": "nine."},
        {"type": "RUN_FINISHED", "threadId": "t", "runId": "r"},
    )
    assert (answer.text, contexts(answer)) == ("At nine.", FOUND)


def test_anthropics_messages():
    deltas = [
        {"type": "thinking_delta", "thinking": "Hm."},
        {"type": "input_json_delta", "partial_json": "{}"},
        {"type": "text_delta", "text": "At nine."},
    ]
    assert read(*({"type": "content_block_delta", "delta": delta} for delta in deltas)).text == "At nine."


ASKED = {"type": "human", "content": "When?", "id": "1"}
CALLED = {"type": "ai", "content": "Let me look.", "id": "2", "tool_calls": [{"name": "search"}]}
RETURNED = {"type": "tool", "content": json.dumps([HIT]), "id": "3"}
SAID = {"type": "ai", "content": "At nine.", "id": "4"}
NODE = {"langgraph_node": "agent"}
SERVER = {
    "values": [("values", {"messages": [ASKED, CALLED, RETURNED, SAID][:count]}) for count in (1, 2, 3, 4)],
    "updates": [("updates", {"node": {"messages": [message]}}) for message in (CALLED, RETURNED, SAID)],
    "messages": [
        ("messages/complete", [RETURNED]),
        *(("messages/partial", [{**SAID, "content": text}]) for text in ("At", "At nine.")),
    ],
    "messages-tuple": [
        *(("messages", [message, NODE]) for message in (CALLED, RETURNED)),
        *(("messages", [{"type": "AIMessageChunk", "id": "4", "content": text}, NODE]) for text in ("At ", "nine.")),
    ],
}


@pytest.mark.parametrize("modes", [*((mode,) for mode in SERVER), tuple(SERVER)])
def test_a_langgraph_server(modes):
    answer = read(("metadata", {"run_id": "r"}), *(event for mode in modes for event in SERVER[mode]))
    assert (answer.text, contexts(answer)) == ("At nine.", FOUND)


@pytest.mark.parametrize("name", ["reasoning_delta", "agentThought", "tool.call", "FUNCTION_ARGUMENTS"])
@pytest.mark.parametrize("key", ["type", "event"])
def test_an_apps_own_names_for_reasoning_and_tools(key, name):
    assert read({key: name, "delta": "Hm."}, {key: "piece", "delta": "At nine."}).text == "At nine."


def test_a_stream_of_reasoning_alone_is_an_empty_answer():
    assert read({"type": "start"}, {"type": "reasoning-delta", "delta": "It is at nine."}).text == ""


@pytest.mark.parametrize(
    "event",
    [
        {"type": "error", "errorText": "out of tokens"},
        {"type": "RUN_ERROR", "message": "out of tokens"},
        {"type": "response.failed", "response": {"error": {"message": "out of tokens"}}},
    ],
)
def test_each_protocols_error_voids_the_text_before_it(event):
    with pytest.raises(CaseError, match="out of tokens"):
        read({"type": "text-delta", "delta": "At"}, event)
