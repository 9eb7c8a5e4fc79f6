"""Replies and streams as the providers' own libraries give them, read from Python and from the wire."""

import json
from pathlib import Path

import anthropic
import httpx2
import openai
import pytest
from ag_ui import core as ag_ui
from ag_ui.encoder import EventEncoder

from gate.answers.replies import ReplyError, ReplyReader
from gate.answers.shapes import STREAM
from gate.targets.transport import read_events
from tests.support.frameworks import ask
from tests.support.targets import calls, contexts, tokens

PASSAGE = "The ferry leaves at nine."
SEARCH = ("search", {"query": "ferry"})


def from_wire(text):
    return ReplyReader().read({STREAM: read_events([text.encode()])})


def wire(events):
    return "".join(f"event: {event.get('type', '')}\ndata: {json.dumps(event)}\n\n" for event in events)


def client(kind, body):
    """A real client whose every request gets this JSON, or this event stream."""
    content = (
        {"text": body, "headers": {"Content-Type": "text/event-stream"}} if isinstance(body, str) else {"json": body}
    )
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, **content))
    return kind(api_key="unused", base_url="http://127.0.0.1", http_client=httpx2.Client(transport=transport))


def ai_sdk(name):
    return from_wire((Path(__file__).with_name("ai_sdk") / f"{name}.sse").read_text())


def test_the_ai_sdk_with_a_search_tool_whose_texts_have_a_name_of_its_own():
    answer = ai_sdk("answered")
    assert (answer.text, contexts(answer)) == ("At nine.", [(None, PASSAGE), (None, "Bicycles travel free.")])
    assert (calls(answer), tokens(answer)) == ([SEARCH], 90)


@pytest.mark.parametrize(
    ("name", "why"), [("one-step", "at a tool call"), ("aborted", "aborted"), ("approval", "paused")]
)
def test_an_ai_sdk_stream_that_stops_short(name, why):
    with pytest.raises(ReplyError, match=why):
        ai_sdk(name)


def anthropic_events(stop_reason="end_turn"):
    blocks = [
        ({"type": "thinking", "thinking": "", "signature": ""}, [{"type": "thinking_delta", "thinking": "Hm."}]),
        ({"type": "text", "text": ""}, [{"type": "text_delta", "text": "I'll search."}]),
        (
            {"type": "mcp_tool_use", "id": "m1", "name": "search", "server_name": "docs", "input": {}},
            [{"type": "input_json_delta", "partial_json": piece} for piece in ("", '{"query"', ': "ferry"}')],
        ),
        (
            {
                "type": "mcp_tool_result",
                "tool_use_id": "m1",
                "is_error": False,
                "content": [{"type": "text", "text": PASSAGE}],
            },
            [],
        ),
        ({"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in ("At ", "nine.")]),
    ]
    usage = {"input_tokens": 30, "cache_read_input_tokens": 70, "output_tokens": 1}
    message = {"id": "msg", "type": "message", "role": "assistant", "model": "claude-x", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 9}}
    yield {"type": "message_stop"}


def anthropic_ways(text):
    messages, request = client(anthropic.Anthropic, text).beta.messages, {"model": "x", "max_tokens": 9, "messages": []}

    def helper(question):
        with messages.stream(**request) as stream:
            yield from stream

    def whole(question):
        with messages.stream(**request) as stream:
            return stream.get_final_message()

    apps = (lambda question: messages.create(**request, stream=True), helper, whole)
    return [lambda: from_wire(text), *(lambda app=app: ask(app) for app in apps)]


@pytest.mark.parametrize("way", range(4))
def test_anthropics_messages(way):
    answer = anthropic_ways(wire(anthropic_events()))[way]()
    assert (answer.text, contexts(answer), calls(answer)) == ("At nine.", [(None, PASSAGE)], [SEARCH])
    [used] = answer.usage
    assert (used.model, used.input_tokens, used.cached_tokens, used.output_tokens) == ("claude-x", 100, 70, 9)
    with pytest.raises(ReplyError, match="cut off"):
        anthropic_ways(wire(anthropic_events("max_tokens")))[way]()


def said(text):
    return {"type": "message", "id": text, "role": "assistant", "content": [{"type": "output_text", "text": text}]}


FILE_SEARCH = {"type": "file_search_call", "id": "f", "status": "completed", "queries": ["ferry"]}
HITS = [{"file_id": "file-1", "filename": "ferry.md", "text": PASSAGE, "score": 0.9}]


def response(*output, status="completed"):
    usage = {"input_tokens": 50, "input_tokens_details": {"cached_tokens": 20}, "output_tokens": 5, "total_tokens": 55}
    return {"id": "r", "object": "response", "model": "gpt-5.5", "status": status, "output": output, "usage": usage}


def openai_ways(body):
    events = []
    for item in body["output"]:
        events += [{"type": "response.output_text.delta", "delta": part["text"]} for part in item.get("content", ())]
        events.append({"type": "response.output_item.done", "item": item})
    text = wire([*events, {"type": f"response.{body['status']}", "response": body}])
    return [
        lambda: ask(lambda question: client(openai.OpenAI, body).responses.create(model="x", input=question)),
        lambda: ask(
            lambda question: client(openai.OpenAI, text).responses.create(model="x", input=question, stream=True)
        ),
        lambda: ReplyReader().read(json.loads(json.dumps(body))),
        lambda: from_wire(text),
    ]


@pytest.mark.parametrize("way", range(4))
def test_openais_responses(way):
    answer = openai_ways(response(said("Let me look."), {**FILE_SEARCH, "results": HITS}, said("At nine.")))[way]()
    assert (answer.text, contexts(answer)) == ("At nine.", [("ferry.md", PASSAGE)])
    assert calls(answer) == [("file_search", {"input": ["ferry"]})]
    assert [(used.model, used.cached_tokens, used.total_tokens) for used in answer.usage] == [("gpt-5.5", 20, 55)]

    without_results = openai_ways(response({**FILE_SEARCH, "results": None}, said("At nine.")))[way]()
    assert without_results.contexts is None
    with pytest.raises(ReplyError, match="cut off"):
        openai_ways(response(said("At"), status="incomplete"))[way]()
    call = {"type": "function_call", "call_id": "c", "name": "search", "arguments": "{}", "status": "completed"}
    with pytest.raises(ReplyError, match="at a tool call"):
        openai_ways(response(said("Let me look."), call))[way]()


def test_openais_chat_chunks_over_two_requests():
    def chunks(name, *deltas, finish):
        choices = [
            *({"index": 0, "delta": delta} for delta in deltas),
            {"index": 0, "delta": {}, "finish_reason": finish},
        ]
        usage = {"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 1}}
        events = [
            {"id": name, "model": "gpt-5.5", **body} for body in (*({"choices": [one]} for one in choices), usage)
        ]
        return client(openai.OpenAI, wire(events)).chat.completions.create(model="x", messages=[], stream=True)

    def app(question):
        pieces = [
            {"index": 0, "id": "a", "function": {"name": "search", "arguments": '{"query":'}},
            {"index": 1, "id": "b", "function": {"name": "clock", "arguments": ""}},
            {"index": 0, "function": {"arguments": '"ferry"}'}},
        ]
        yield from chunks(
            "1", {"content": "Let me look."}, *({"tool_calls": [one]} for one in pieces), finish="tool_calls"
        )
        yield from chunks("2", {"content": "At "}, {"content": "nine."}, finish="stop")

    answer = ask(app)
    assert (answer.text, calls(answer), tokens(answer)) == ("At nine.", [SEARCH, ("clock", {})], 22)


def test_ag_uis_calls_usage_and_interrupt():
    def run(**ending):
        events = [
            ag_ui.ToolCallStartEvent(tool_call_id="c", tool_call_name="search"),
            *(ag_ui.ToolCallArgsEvent(tool_call_id="c", delta=piece) for piece in ('{"query":', '"ferry"}')),
            ag_ui.ToolCallEndEvent(tool_call_id="c"),
            ag_ui.ToolCallResultEvent(message_id="m", tool_call_id="c", content=PASSAGE),
            ag_ui.TextMessageContentEvent(message_id="n", delta="At nine."),
            ag_ui.RunFinishedEvent(thread_id="t", run_id="r", **ending),
        ]
        return from_wire("".join(map(EventEncoder().encode, events)))

    answer = run(usage=[ag_ui.TokenUsage(model=name, input_tokens=8, output_tokens=2) for name in ("small", "large")])
    assert (answer.text, contexts(answer), calls(answer)) == ("At nine.", [(None, PASSAGE)], [SEARCH])
    assert [(used.model, used.total_tokens) for used in answer.usage] == [("small", 10), ("large", 10)]
    with pytest.raises(ReplyError, match="paused"):
        run(outcome=ag_ui.RunFinishedInterruptOutcome(interrupts=[ag_ui.Interrupt(id="i", reason="approval")]))
