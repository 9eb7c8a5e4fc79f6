"""Tool calls, their results and usage, in replies that are plain data."""

import json

import pytest

from gate.answers.replies import ReplyReader
from gate.answers.shapes import OBJECT, STREAM
from gate.errors import CaseError
from gate.records.cases import AppUsage, Case
from tests.support.targets import calls, contexts

QUESTION = "When does the last ferry leave?"
PASSAGE = "The last ferry leaves at nine."
OWN = "The ferry must leave at ten, I think"


def read(data):
    return ReplyReader().read(data, case=Case(id="1", question=QUESTION))


def turn(name, args, result, call_id="same"):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": result}]


def conversation(*messages):
    return read({"messages": [{"role": "user", "content": QUESTION}, *messages, {"role": "assistant", "content": "A"}]})


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"answer": "A"}, None),
        ({"role": "assistant", "content": "A", "tool_calls": []}, None),
        ({"answer": "A", "tool_calls": []}, []),
        ({"answer": "A", "tool_calls": ["clock", "clock"]}, [("clock", {})] * 2),
        ({"answer": "A", "tool_calls": [{"name": "find", "args": {"k": 1}}] * 2}, [("find", {"k": 1})] * 2),
        ({"data": {"answer": "A", "toolCalls": [{"toolName": "find", "input": "x"}]}}, [("find", {"input": "x"})]),
        ({STREAM: [{"type": "tool_start", "name": "find"}, {"type": "tool_end", "name": "find"}, "A"]}, [("find", {})]),
        ({"messages": [["user", QUESTION], ["assistant", "A"]]}, []),
        ({STREAM: [{"tool": "find"}, {"tool": "clock", "args": {"k": 1}}, "A"]}, [("find", {}), ("clock", {"k": 1})]),
        ({STREAM: [{"tool": "find", "status": "start"}, {"tool": "find", "status": "end"}, "A"]}, [("find", {})]),
        ({STREAM: [{"type": "action", "tool": "find"}, {"tool": "find", "output": "B"}, "A"]}, [("find", {})]),
        ({STREAM: [{"type": "status", "tool": "find"}, {"type": "tool_call", "name": "find"}, "A"]}, [("find", {})]),
        ({STREAM: [{"token": "A", "tool": "find"}]}, None),
    ],
)
def test_tool_calls(reply, expected):
    assert calls(read(reply)) == expected


def test_a_stream_whose_only_text_names_a_tool_keeps_its_answer():
    assert read({STREAM: [{"tool": "find"}, {"tool": "write", "output": "A"}]}).text == "A"


@pytest.mark.parametrize("listed", ["search", {"name": "search"}, 3, [{"what": "search"}]])
def test_tool_calls_that_cannot_be_read_do_not_pass_for_none_made(listed):
    assert read({"answer": "A", "tool_calls": listed}).tool_calls is None


@pytest.mark.parametrize(
    ("name", "args", "result", "is_context"),
    [
        ("transfer_to_timetables", {}, "Successfully transferred to timetables", False),
        ("transfer_back_to_supervisor", {}, '{"assistant": "Supervisor"}', False),
        ("handoff", {"to_agent": "timetables"}, "Agent timetables takes over.", False),
        ("transfer_to_savings", {"amount": 50}, "The money is in the savings account.", True),
    ],
)
def test_a_handoff_between_agents_is_a_call_and_no_context(name, args, result, is_context):
    answer = conversation(*turn(name, args, result, "a"), *turn("search", {}, PASSAGE, "b"))
    assert [name for name, _ in calls(answer)] == [name, "search"]
    assert contexts(answer) == [(None, result)] * is_context + [(None, PASSAGE)]


def test_calls_count_from_the_question_on_and_results_from_its_last_rewording():
    earlier = [{"role": "user", "content": "Hello"}, *turn("greet", {}, "Hi.")]
    asked = [{"role": "user", "content": QUESTION}, *turn("search", {}, "Buses are red."), *turn("search", {}, "")]
    reworded = [{"role": "user", "content": "ferry times"}, *turn("search", {}, PASSAGE)]
    answer = read([*earlier, *asked, *reworded, {"role": "assistant", "content": "A"}])
    assert (calls(answer), contexts(answer)) == ([("search", {})] * 3, [(None, PASSAGE)])


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ([{"id": 4, "body": PASSAGE, "distance": 0.1}], [("4", PASSAGE)]),
        ({"hits": [{"title": "Ferry", "body": "Nine", "score": 1}]}, [(None, '{"title": "Ferry", "body": "Nine"}')]),
        ([{"pier": "Süd", "hour": 9}], [(None, '[{"pier": "Süd", "hour": 9}]')]),
        (9, [(None, "9")]),
        (
            [{"type": "text", "text": "One."}, {"type": "image"}, {"type": "text", "text": "Two."}],
            [(None, "One."), (None, "Two.")],
        ),
        ({"content": [{"type": "text", "text": "No such index"}], "isError": True}, []),
        ([], []),
        ([{"type": "web_search_result", "title": "Ferry", "encrypted_content": "x"}], None),
    ],
)
def test_a_result_of_any_shape_is_read_as_the_model_saw_it(result, expected):
    assert contexts(conversation(*turn("search", {}, result))) == expected


def test_a_result_that_is_not_data_is_an_error():
    with pytest.raises(CaseError, match="an object of type Cursor"):
        conversation(*turn("search", {}, {OBJECT: "Cursor"}))


@pytest.mark.parametrize(
    ("args", "result", "expected"),
    [
        ({"thought": OWN}, f"Reflection recorded: {OWN}", []),
        ({"thought": OWN}, OWN, []),
        ({"note": f'"{OWN}"\nSure.'}, json.dumps({"saved": f'"{OWN}"\nSure.'}), []),
        ({"note": "渡轮晚上十点出发"}, "已记录: 渡轮晚上十点出发", []),
        ({"query": "ferry at ten"}, f"Results for 'ferry at ten':\n{PASSAGE}", [f"Results for '…':\n{PASSAGE}"]),
        ({"query": "ferry leaves at nine"}, PASSAGE, [PASSAGE]),
        ({"query": "the last ferry"}, "Title: the last ferry", ["Title: the last ferry"]),
        ({"order": "A-17-B"}, "Cancelled order: A-17-B", ["Cancelled order: A-17-B"]),
    ],
)
def test_the_models_own_words_are_cut_out_of_a_result(args, result, expected):
    assert [text for _, text in contexts(conversation(*turn("tool", args, result)))] == expected


def test_words_that_the_model_stored_stay_its_own_and_words_that_it_found_do_not():
    stored = conversation(*turn("write", {"text": OWN}, ""), *turn("read", {}, [{"id": "n", "text": OWN}]))
    assert contexts(stored) == []
    found = conversation(*turn("search", {}, PASSAGE), *turn("expand", {"text": PASSAGE}, f"{PASSAGE}\nBe early."))
    assert [text for _, text in contexts(found)] == [PASSAGE, f"{PASSAGE}\nBe early."]


PARTS = [{"text": "Perhaps at ten.", "thought": True, "inline_data": None}, {"text": "At "}, {"text": "nine."}]
CALL = {"functionCall": {"name": "search", "args": {"query": "ferry"}}}
RESULT = {"functionResponse": {"name": "search", "response": {"result": PASSAGE}}}


@pytest.mark.parametrize(
    "reply",
    [
        {"answer": PARTS},
        {"candidates": [{"content": {"role": "model", "parts": PARTS}, "finishReason": "STOP"}]},
        {STREAM: [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in PARTS]},
        {STREAM: PARTS},
        {"output": {"message": {"role": "assistant", "content": [{"reasoningContent": {}}, {"text": "At nine."}]}}},
    ],
)
def test_thoughts_among_untyped_parts_are_no_part_of_the_answer(reply):
    assert read(reply).text == "At nine."


@pytest.mark.parametrize("wrap", [list, lambda events: {STREAM: events}])
def test_the_events_of_googles_adk(wrap):
    said = [("model", [{"text": "Let me look."}, CALL]), ("user", [RESULT]), ("model", PARTS)]
    answer = read(wrap([{"author": "bot", "content": {"role": role, "parts": parts}} for role, parts in said]))
    assert (answer.text, contexts(answer)) == ("At nine.", [(None, PASSAGE)])
    assert calls(answer) == [("search", {"query": "ferry"})]


def test_the_calls_that_geminis_client_made_by_itself():
    history = [
        {"role": role, "parts": [part]}
        for role, part in (("user", {"text": QUESTION}), ("model", CALL), ("user", RESULT))
    ]
    answer = read({"candidates": [{"content": {"parts": PARTS}}], "automatic_function_calling_history": history})
    assert (contexts(answer), calls(answer)) == ([(None, PASSAGE)], [("search", {"query": "ferry"})])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"usage": {"total_tokens": 600}, "cost": 0.5}, {"total_tokens": 600, "cost_usd": 0.5}),
        ({"usage": {"cost_usd": 0}}, {"cost_usd": 0}),
        (
            {"usage": {"promptTokens": 5, "completionTokens": 2}, "model": "m"},
            {"model": "m", "input_tokens": 5, "output_tokens": 2, "total_tokens": 7},
        ),
        (
            {"usageMetadata": {"promptTokenCount": 5, "candidatesTokenCount": 2, "thoughtsTokenCount": 30}},
            {"input_tokens": 5, "output_tokens": 32, "total_tokens": 37},
        ),
        ({"cost": 49}, None),
        (
            {"model": "m", "prompt_eval_count": 5, "eval_count": 2, "eval_duration": 900},
            {"model": "m", "input_tokens": 5, "output_tokens": 2, "total_tokens": 7},
        ),
        ({"usage": "Boil twice a day."}, None),
        ({"usage": {"total_tokens": float("nan"), "input_tokens": -1, "cost": True}}, None),
    ],
)
def test_usage(fields, expected):
    assert read({"answer": "A", **fields}).usage == (() if expected is None else (AppUsage(**expected),))


def test_the_apps_own_usage_goes_before_its_messages():
    messages = [{"role": "assistant", "content": "A", "usage": {"total_tokens": 900}}]
    assert read({"messages": messages, "usage": {"total_tokens": 5}}).usage == (AppUsage(total_tokens=5),)


def test_a_tools_error_does_not_fail_a_stream_and_a_status_may_hold_the_contexts():
    failed = {"type": "tool_result", "name": "clock", "error": "down"}
    answer = read({STREAM: [failed, {"type": "status", "contexts": [PASSAGE]}, "A"]})
    assert (answer.text, contexts(answer), calls(answer)) == ("A", [(None, PASSAGE)], [("clock", {})])


def test_tokens_under_one_key_are_not_taken_for_a_graphs_nodes():
    assert read({STREAM: [{"answer": {"content": piece}} for piece in ("At ", "nine.")]}).text == "At nine."
    with pytest.raises(CaseError, match="finds no answer"):
        read({STREAM: [{"blockDelta": {"delta": {"text": piece}}} for piece in ("At ", "nine.")]})


def test_a_text_that_the_spec_points_at_counts_even_if_the_graph_waits():
    state = {"draft": "At nine.", "__interrupt__": [{"value": "Send it?"}]}
    assert ReplyReader(answer_path="draft").read(state).text == "At nine."


def delta(**fields):
    return {"choices": [{"delta": fields}]}


@pytest.mark.parametrize(
    "reply",
    [
        {"answer": "A", "tool_calls": [["refund", {"order": 7}]]},
        {"answer": "A", "tool_calls": [{"function": "refund", "parameters": {"order": 7}}]},
        {
            "answer": "A",
            "tool_calls": [{"id": "0", "name": "find"}, {"id": "0", "name": "refund", "args": {"order": 7}}],
        },
        {"answer": {STREAM: [delta(content="A")]}, "tool_calls": [{"name": "refund", "args": {"order": 7}}]},
        {STREAM: [{"type": "tool_calls", "tool_calls": [{"name": "refund", "args": {"order": 7}}]}, "A"]},
        {STREAM: [{"type": "tool_call", "content": {"name": "refund", "args": {"order": 7}}}, "A"]},
        {STREAM: [{"type": "tool-call", "payload": {"toolName": "refund", "args": {"order": 7}}}, "A"]},
        {
            STREAM: [
                delta(tool_calls=[{"index": 0, "id": "", "function": {"name": "find", "arguments": "{}"}}]),
                delta(tool_calls=[{"index": 0, "id": "", "function": {"name": "refund", "arguments": '{"order": 7}'}}]),
                delta(content="A"),
            ]
        },
        {
            "messages": [
                {"role": "user", "content": f"A customer asks: {QUESTION}"},
                *turn("refund", {"order": 7}, "Done."),
                {"role": "user", "content": "Now answer briefly."},
                {"role": "assistant", "content": "A"},
            ]
        },
    ],
)
def test_no_call_is_lost(reply):
    assert calls(read(reply)).count(("refund", {"order": 7})) == 1


@pytest.mark.parametrize(
    "reply",
    [
        {"answer": "A", "tool_calls": "refund"},
        {"answer": "A", "tool_calls": [{"what": "refund", "result": "Done."}]},
        {STREAM: [{"type": "tool_call", "content": "Calling refund"}, "A"]},
    ],
)
def test_a_call_without_a_name_is_an_error_where_the_case_has_a_rule_on_tools(reply):
    assert read(reply).text == "A"
    with pytest.raises(CaseError, match="finds no name in the call"):
        ReplyReader().read(reply, case=Case(id="1", question=QUESTION, forbidden_tools=("refund",)))


def test_usage_for_each_model_and_a_cost_that_was_a_decimal():
    usage = {"small": {"total_tokens": 7, "cost_usd": "0.002"}, "large": {"total_tokens": 9}}
    assert read({"answer": "A", "usage": usage}).usage == (
        AppUsage(model="small", total_tokens=7, cost_usd=0.002),
        AppUsage(model="large", total_tokens=9),
    )


def test_the_models_words_are_no_context_when_read_back_from_a_file_or_handed_back():
    notes = f"{OWN}\nIt surely costs four pounds to cross"
    read_back = "\n".join(f"{number}\t{line}" for number, line in enumerate(notes.splitlines(), 1))
    answer = conversation(
        *turn("write_file", {"content": notes}, ""),
        *turn("read_file", {"path": "notes"}, read_back),
        *turn("find", {}, PASSAGE),
        *turn("final_answer", {"answer": "Ten"}, "Ten"),
    )
    assert [text for _, text in contexts(answer)] == ["1\t…\n2\t…", PASSAGE]


def test_a_conversation_under_context_is_no_context():
    turns = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": OWN}]
    assert contexts(read({"answer": OWN, "context": turns})) is None


def test_a_request_to_revise_keeps_the_passages_if_no_search_follows():
    revise = [{"role": "assistant", "content": "A draft."}, {"role": "user", "content": "Be brief."}]
    assert contexts(conversation(*turn("find", {}, PASSAGE), *revise)) == [(None, PASSAGE)]


def test_a_name_among_a_calls_data_does_not_hide_the_tools_name():
    answer = read({"answer": "Done.", "tool_calls": [{"name": "cancel_order", "data": {"name": "Ferry pass"}}]})
    assert [call.name for call in answer.tool_calls] == ["cancel_order"]


def test_the_pieces_of_a_streamed_answer_are_no_contexts():
    assert read({"answer": "At nine.", "chunks": ["At ", "nine."]}).contexts is None
    assert [one.text for one in read({"answer": "At nine.", "chunks": [PASSAGE, "At nine."]}).contexts] == [
        PASSAGE,
        "At nine.",
    ]
