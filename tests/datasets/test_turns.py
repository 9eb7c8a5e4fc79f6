"""Conversations in a dataset: ragate's own `turns`, and other tools' layouts as they save them."""

import csv
import io
import json

import pytest
import yaml

from gate.datasets import parse_dataset
from gate.errors import RagateError
from gate.records.digests import question_digest


def load(*rows, live=True):
    return parse_dataset("".join(json.dumps(row) + "\n" for row in rows).encode(), "cases.jsonl", live=live)


def said(case):
    return [(turn.role, turn.content) for turn in case.history]


KETTLE = {
    "id": "kettle",
    "tags": ["shop"],
    "not_contains": "refund",
    "reference": "Two years.",
    "turns": [
        {"question": "Which kettle is quietest?", "reference": "The Wren.", "tags": ["advice"]},
        {"id": "price", "question": "How much is it?"},
        "And its warranty?",
    ],
}


def as_csv(row):
    text = io.StringIO()
    cells = [json.dumps(cell) if isinstance(cell, list) else cell for cell in row.values()]
    csv.writer(text).writerows([list(row), cells])
    return text.getvalue()


FILES = {"a.jsonl": json.dumps(KETTLE), "a.json": json.dumps([KETTLE]), "a.yml": yaml.dump([KETTLE])}


@pytest.mark.parametrize(("name", "text"), [*FILES.items(), ("a.csv", as_csv(KETTLE))])
def test_turns_become_cases_of_one_conversation_and_group(name, text):
    dataset = parse_dataset(text.encode(), name, live=True)
    first, second, third = dataset.cases
    assert [case.id for case in dataset.cases] == ["kettle-1", "price", "kettle-3"]
    assert {(case.conversation, case.group, case.checks.not_contains) for case in dataset.cases} == {
        ("kettle", "kettle", ("refund",))
    }
    assert [case.reference for case in dataset.cases] == [("The Wren.",), (), ("Two years.",)]
    assert (first.tags, second.tags, first.metadata, dataset.notes) == (("shop", "advice"), ("shop",), {}, ())
    assert said(third) == [("user", "Which kettle is quietest?"), ("user", "How much is it?")]


def test_an_earlier_question_is_part_of_what_a_turn_asks():
    cases = load({"turns": ["Which kettle?", "How much?"]}, {"turns": ["Which pan?", "How much?"]}).cases
    assert len({case.id for case in cases}) == len(set(map(question_digest, cases))) == 4


def test_conversations_that_open_alike_stay_apart_and_may_stand_among_single_cases():
    cases = load({"turns": ["Hello", "A?"]}, {"question": "B?"}, {"turns": ["Hello", "C?"]}).cases
    first, _, single, other, _ = (case.conversation for case in cases)
    assert single is None
    assert first != other
    assert len({case.id for case in cases}) == 5


def test_a_column_that_numbers_the_turn_is_not_taken_for_a_slip():
    assert not any("Did you mean" in note for note in load([{"question": "A?", "turn": "7"}]).notes)


def test_a_conversation_may_start_from_a_history():
    opening = [{"role": "assistant", "content": "Welcome."}]
    cases = load({"history": opening, "turns": ["A?", "B?"]}).cases
    assert list(map(said, cases)) == [[("assistant", "Welcome.")], [("assistant", "Welcome."), ("user", "A?")]]


@pytest.mark.parametrize("cell", [3, ["Hello"]])
def test_turns_beside_a_question_stay_metadata_with_a_note(cell):
    dataset = load({"question": "A?", "turns": cell})
    assert [(case.metadata, case.conversation) for case in dataset.cases] == [({"turns": cell}, None)]
    assert "only metadata" in dataset.notes[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"turns": "Hello"}, "line 1.*holds no question"),
        ({"turns": ["A?", {"reference": "B."}]}, "line 1, turn 2.*is empty"),
        ({"turns": ["A?", {"question": "B?", "history": []}]}, "turn 2.*earlier turns of its own"),
        ({"scenario": "A return", "turns": None}, "does not simulate a user"),
    ],
)
def test_bad_turns_are_refused_with_their_place(row, message):
    with pytest.raises(RagateError, match=message):
        load(row)


ASKED, TOLD, FOLLOWS, RIGHT = "Which kettle?", "The Wren.", "How much is it?", "40 euros."
OPENAI = [{"role": "user", "content": ASKED}, {"role": "assistant", "content": TOLD}]
LAYOUTS = {
    "OpenAI": {
        "messages": [{"role": "system", "content": "Be brief."}, *OPENAI, {"role": "user", "content": FOLLOWS}],
        "ideal": RIGHT,
    },
    "Giskard": {
        "id": "7",
        "question": FOLLOWS,
        "reference_answer": RIGHT,
        "reference_context": "Document 3: The Wren costs 40 euros.",
        "conversation_history": OPENAI,
        "metadata": {"question_type": "conversational"},
    },
    "ragas": {
        "user_input": [
            {"content": ASKED, "metadata": None, "type": "human"},
            {"content": "", "type": "ai", "tool_calls": [{"name": "search", "args": {}}]},
            {"content": "Wren: quiet", "type": "tool"},
            {"content": TOLD, "type": "ai", "tool_calls": None},
            {"content": FOLLOWS, "type": "human"},
        ],
        "reference": RIGHT,
    },
    "MTRAG": {
        "conversation_id": "c",
        "task_id": "c<::>2",
        "input": [
            {"speaker": speaker, "text": text}
            for speaker, text in (("user", ASKED), ("agent", TOLD), ("user", FOLLOWS))
        ],
        "targets": [{"speaker": "agent", "text": RIGHT}],
        "contexts": [{"document_id": "wren-0", "text": "The Wren costs 40 euros."}],
        "answerability": ["ANSWERABLE"],
    },
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_other_tools_conversations_load_as_they_are(name):
    (case,) = load(LAYOUTS[name]).cases
    assert (said(case), case.question, case.reference) == ([("user", ASKED), ("assistant", TOLD)], FOLLOWS, (RIGHT,))


def test_mtrags_passages_are_the_relevant_ones_unless_an_app_retrieved_them():
    row = LAYOUTS["MTRAG"]
    known, unknown = load(row, row | {"task_id": "c<::>3", "answerability": ["UNANSWERABLE"], "contexts": []}).cases
    assert (known.id, known.group, known.relevant_ids) == ("c<::>2", "c", ("wren-0",))
    assert (known.unanswerable, unknown.unanswerable) == (False, True)
    recorded = load(row | {"predictions": [{"text": "Forty."}]}, live=False)
    answer = recorded.answers["c<::>2"]
    assert (recorded.cases[0].relevant_ids, answer.text, answer.contexts[0].id) == ((), "Forty.", "wren-0")


DEEPEVAL = {
    "scenario": "Buying a kettle",
    "expected_outcome": "They learn the price.",
    "context": None,
    "turns": [
        {"role": "user", "content": ASKED, "retrieval_context": None},
        {"role": "assistant", "content": TOLD, "retrieval_context": ["The Wren is quiet."]},
        {"role": "user", "content": FOLLOWS, "retrieval_context": None},
        {"role": "assistant", "content": RIGHT, "retrieval_context": ["The Wren costs 40 euros."]},
    ],
}


def test_deepevals_replies_are_recorded_answers_and_never_references():
    assert [(case.question, case.reference) for case in load(DEEPEVAL).cases] == [(ASKED, ()), (FOLLOWS, ())]
    answers = load(DEEPEVAL, live=False).answers.values()
    assert [(one.text, one.contexts[0].text) for one in answers] == [
        (TOLD, "The Wren is quiet."),
        (RIGHT, "The Wren costs 40 euros."),
    ]
