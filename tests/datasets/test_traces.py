import json

import pandas as pd
import pytest

from gate.datasets import read_traces
from gate.errors import RagateError

FIRST, SAID, NEXT = "Do you ship to Oslo?", "Yes, on Mondays.", "What does it cost?"
TURNS = [{"role": "user", "content": FIRST}, {"role": "assistant", "content": SAID}]
CHAT = [{"role": "system", "content": "Be brief."}, *TURNS, {"role": "user", "content": NEXT}]
FOLLOW_UP = (NEXT, [("user", FIRST), ("assistant", SAID)])
NUMBERED = {f"{index}.message.{key}": text for index, message in enumerate(CHAT) for key, text in message.items()}
SENT = {f"llm.input_messages.{name}": text for name, text in NUMBERED.items()}


def otlp(*spans):
    listed = [
        {"traceId": trace, "spanId": name, "parentSpanId": parent, "startTimeUnixNano": start}
        | {"attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]}
        for trace, name, parent, start, attributes in spans
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]}


def message(kind, text):
    return {"lc": 1, "type": "constructor", "id": ["langchain", "schema", kind], "kwargs": {"content": text}}


@pytest.fixture
def asked(tmp_path):
    def asked(records, name="t.jsonl"):
        text = records if isinstance(records, str) else "".join(json.dumps(record) + "\n" for record in records)
        (tmp_path / name).write_text(text)
        cases = read_traces(tmp_path / name).cases
        assert not any(case.reference for case in cases)
        return [(case.question, [(turn.role, turn.content) for turn in case.history]) for case in cases]

    return asked


ONE_TRACE = {
    "OpenInference, a line a span": [
        otlp(("t", "c", "b", "3", SENT)),
        otlp(("t", "b", "a", "2", {"input.value": json.dumps({"query": NEXT})}), ("t", "a", "", "1", {})),
    ],
    "GenAI": [
        otlp(("t", "a", "", "1", {"gen_ai.input.messages": json.dumps(
            [{"role": each["role"], "parts": [{"type": "text", "content": each["content"]}]} for each in CHAT]
        )}))
    ],
    "OpenLLMetry": [
        otlp(("t", "a", "", "1", {f"gen_ai.prompt.{name.replace('message.', '')}": t for name, t in NUMBERED.items()}))
    ],
    "Phoenix": [
        {"context.trace_id": "t", "context.span_id": "a", "parent_id": None, "attributes.input.value": NEXT},
        {
            "context.trace_id": "t",
            "parent_id": "a",
            "attributes.llm.input_messages": [{f"message.{key}": text for key, text in m.items()} for m in CHAT],
        },
    ],
    "nested attributes": [{"context": {"trace_id": "t"}, "attributes": {"input": {"value": json.dumps(CHAT)}}}],
    "Langfuse, downloaded": [
        {
            "trace": {"id": "t", "projectId": "p", "input": json.dumps(json.dumps(NEXT))},
            "observations": [{"id": "a", "traceId": "t", "startTime": "1", "input": json.dumps({"messages": CHAT})}],
        }
    ],
    "Langfuse, a decorated function": [
        {"data": [{"id": "t", "sessionId": None, "input": {"args": [NEXT], "kwargs": {"chat_history": TURNS}}}]}
    ],
    "LangSmith": [
        {"id": "b", "trace_id": "a", "parent_run_id": "a", "run_type": "llm", "inputs": {"prompts": ["Rewrite this."]}},
        {
            "id": "a",
            "trace_id": "a",
            "run_type": "chain",
            "inputs": {"input": NEXT, "chat_history": [message("HumanMessage", FIRST), message("AIMessage", SAID)]},
        },
    ],
    "a log of requests": [{"level": "info", "message": "started"}, {"level": "info", "request": {"messages": CHAT}}],
    "a log with pairs": [{"question": NEXT, "history": [[FIRST, SAID]], "answer": "Nothing."}],
}  # fmt: skip


@pytest.mark.parametrize("name", ONE_TRACE)
def test_a_trace_gives_the_users_question_with_the_turns_before_it(asked, name):
    assert asked(ONE_TRACE[name]) == [FOLLOW_UP]


def session(make):
    return [make("2", "s", NEXT, "Nothing."), make("1", "s", FIRST, SAID), make("3", "other", "Hello?", "Hi.")]


SESSIONS = {
    "OTLP": lambda n, s, q, a: otlp((n, n, "", n, {"session.id": s, "input.value": q, "output.value": a})),
    "Langfuse": lambda n, s, q, a: {
        "id": n,
        "timestamp": n,
        "sessionId": s,
        "input": {"q": q},
        "output": {"answer": a},
    },
    "LangSmith": lambda n, s, q, a: {
        "id": n,
        "run_type": "chain",
        "start_time": n,
        "session_id": "the project",
        "extra": {"metadata": {"thread_id": s}},
        "inputs": {"question": q},
        "outputs": {"output": a},
    },
    "Langfuse's spans": lambda n, s, q, a: otlp(
        (
            n,
            n,
            "",
            n,
            {
                "session.id": s,
                "langfuse.observation.input": json.dumps({"question": q}),
                "langfuse.observation.output": a,
            },
        )
    ),
    "MLflow": lambda n, s, q, a: {
        "info": {"trace_id": f"tr-{n}", "trace_metadata": {"mlflow.trace.session": s}},
        "data": {
            "spans": [
                {
                    "trace_id": n,
                    "span_id": n,
                    "parent_span_id": None,
                    "start_time_unix_nano": int(n),
                    "attributes": {
                        "mlflow.spanInputs": json.dumps({"question": q}),
                        "mlflow.spanOutputs": json.dumps(a),
                    },
                }
            ]
        },
    },
    "a log": lambda n, s, q, a: {"ts": n, "conversation_id": s, "user_query": q, "response": a},
}


@pytest.mark.parametrize("name", SESSIONS)
def test_earlier_traces_of_a_session_are_the_history(asked, name):
    assert asked(session(SESSIONS[name])) == [(FIRST, []), FOLLOW_UP, ("Hello?", [])]


def test_a_sheet_with_json_in_its_cells(asked):
    rows = [row | {key: json.dumps(row[key]) for key in ("input", "output")} for row in session(SESSIONS["Langfuse"])]
    assert asked(pd.DataFrame(rows).to_csv(index=False), "t.csv") == [(FIRST, []), FOLLOW_UP, ("Hello?", [])]


def test_a_log_with_no_questions_is_refused(asked):
    with pytest.raises(RagateError, match=r'holds no question.*"level", "message"'):
        asked([{"level": "info", "message": "started"}])


@pytest.mark.parametrize("name", ["t.jsonl", "t.log"])
@pytest.mark.parametrize("litter", [b'{"question": "Caf\xc3', b'{"ts": 17', b'Traceback:\n  File "app.py"\n'])
def test_a_live_log_gives_its_whole_records_and_names_the_rest(tmp_path, name, litter):
    whole = '{"question": "Caf\u00e9?"}\n12:00 INFO {"question": "Tea?"}\n'.encode()
    (tmp_path / name).write_bytes(whole + litter)
    traced = read_traces(tmp_path / name)

    assert [case.question for case in traced.cases] == ["Caf\u00e9?", "Tea?"]
    assert "line 3 holds no whole JSON object" in traced.notes[0]


def test_an_export_that_is_cut_short_is_not_read_in_part(asked):
    with pytest.raises(RagateError, match="not valid JSON"):
        asked('[{"input": [\n  {"role": "user", "content": "Why?"}\n', "t.json")


@pytest.mark.parametrize("by_request", [False, True])
def test_in_a_log_of_single_messages_only_the_users_are_questions(asked, by_request):
    lines = [{"conversation_id": "c", **message} for message in CHAT]
    if by_request:
        lines = [line | {"request_id": name} for line, name in zip(lines, "aaab", strict=True)]

    assert asked(lines) == [(FIRST, []), FOLLOW_UP]


PROMPT = f"Answer from this text:\nWe ship on Mondays.\n\nQuestion: {FIRST}"


def chat_span(text):
    sent = [{"role": "user", "parts": [{"type": "text", "content": text}]}]
    return ("t", "c", "a", "3", {"gen_ai.operation.name": "chat", "gen_ai.input.messages": json.dumps(sent)})


@pytest.mark.parametrize(
    ("sent", "query"), [(PROMPT, FIRST), (f"Mondays. Q: {FIRST}", FIRST), (FIRST, "oslo shipping")]
)
def test_the_question_is_neither_the_filled_prompt_nor_a_reworded_query(asked, sent, query):
    retrieval = ("t", "b", "a", "2", {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.query.text": query})
    assert asked([otlp(("t", "a", "", "1", {}), retrieval, chat_span(sent))]) == [(FIRST, [])]


def test_a_prompt_that_is_all_there_is_gets_a_note(tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(otlp(chat_span(PROMPT))))
    assert "1 of the traces hold only what the model was sent" in read_traces(tmp_path / "t.json").notes[0]


def test_structured_otlp_values(asked):
    def typed(value):
        if isinstance(value, dict):
            return {"kvlistValue": {"values": [{"key": key, "value": typed(item)} for key, item in value.items()]}}
        return {"arrayValue": {"values": [*map(typed, value)]}} if isinstance(value, list) else {"stringValue": value}

    messages = [{"role": each["role"], "parts": [{"type": "text", "content": each["content"]}]} for each in CHAT]
    span = {"traceId": "t", "attributes": [{"key": "gen_ai.input.messages", "value": typed(messages)}]}
    assert asked([{"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}]) == [FOLLOW_UP]
