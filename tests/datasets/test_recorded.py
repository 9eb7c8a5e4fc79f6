import json

import pytest

from gate.datasets import load_recorded
from gate.errors import RagateError
from gate.records.cases import Case

CASES = [Case(id="a", question="Why?"), Case(id="b", question="Why?"), Case(id="c", question="How?")]


@pytest.fixture
def recorded(tmp_path):
    def recorded(text):
        (tmp_path / "answers.csv").write_text(text)
        return {name: answer.text for name, answer in load_recorded(tmp_path / "answers.csv", CASES)[0].items()}

    return recorded


def test_by_id_with_no_question(recorded):
    assert recorded("id,answer\nc,1\na,2\nz,3") == {"c": "1", "a": "2"}


def test_by_question_in_order(recorded):
    assert recorded("question,response\nHow?,1\nWhy?,2\n Why? ,3") == {"c": "1", "a": "2", "b": "3"}


def test_an_id_goes_before_a_question(recorded):
    assert recorded("id,question,answer\nother,Why?,1\na,Why?,2") == {"b": "1", "a": "2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,answer\na,1\na,2", 'row 3: the id "a" is also on row 2'),
        ("id,question,answer\na,How?,1", "row 2: .*the question of another case"),
        ("id,answer\nz,1", "no row matches"),
        ("id,said\na,1", r"holds no answers \(the columns are .id., .said.\)"),
        ("", "holds no answers"),
    ],
)
def test_errors(recorded, text, message):
    with pytest.raises(RagateError, match=message):
        recorded(text)


def test_jmespath_points_at_the_answer_and_the_contexts(tmp_path):
    path = tmp_path / "answers.jsonl"
    path.write_text('{"id": "c", "answer": "draft", "out": {"said": 1.10, "hits": [{"key": 7, "body": "C"}]}}')
    paths = {"answer": "out.said", "contexts": "out.hits[*].{id: key, text: body}"}
    answer = load_recorded(path, CASES, paths=paths)[0]["c"]
    assert (answer.text, [(context.id, context.text) for context in answer.contexts]) == ("1.10", [("7", "C")])
    for wrong, message in {"out.sid": "finds nothing", "abs(out)": "does not fit"}.items():
        with pytest.raises(RagateError, match=message):
            load_recorded(path, CASES, paths={"answer": wrong})


def test_a_follow_up_goes_to_the_case_with_its_earlier_turns(tmp_path):
    def after(question):
        return [{"role": "user", "content": question}, {"role": "assistant", "content": "So."}]

    cases = [
        Case(id="kettle", question="Why?", history=after("Kettle?")),
        Case(id="lamp", question="Why?", history=after("Lamp?")[:1], conversation="played"),
    ]
    rows = [{"question": "Why?", "history": after(f"{it}?"), "answer": it} for it in ("Sofa", "Lamp", "Kettle")]
    (tmp_path / "answers.json").write_text(json.dumps(rows))
    answers = load_recorded(tmp_path / "answers.json", cases).answers
    assert {name: answer.text for name, answer in answers.items()} == {"kettle": "Kettle", "lamp": "Lamp"}
