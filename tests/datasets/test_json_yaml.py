import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.datasets import ROLES, parse_dataset
from gate.errors import RagateError


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"question": "A?"}\n\n// later\n{"question": "B?"},\n'),
        ("a.jsonl", '[{"question": "A?"}, {"question": "B?"}]'),
        ("a.json", '{\n "question": "A?"\n}\n{\n "question": "B?"\n}'),
        ("a.json", '{"name": "set", "cases": [{"question": "A?",}, // first\n {"question": "B?"},]}'),
        ("a.json", '{"prompt": "v2", "my_cases": [{"question": "A?"}, {"question": "B?"}]}'),
        ("a.json", '{"one": {"question": "A?"}, "two": {"question": "B?"}}'),
        ("a.json", '{"questions": ["A?", "B?"]}'),
        ("a.json", '{"v": 1, "suite": {"name": "x", "items": [{"ask": "A?"}, {"ask": "B?"}]}, "runs": [{"n": 1}]}'),
        ("a.json", '{"v": 1, "cases": {"one": {"question": "A?"}, "two": {"question": "B?"}}}'),
        ("a.json", '{"model": "m", "predictions": [{"question": "A?"}, {"question": "B?"}]}'),
        ("a.txt", '{"question": "A?"}\n{"question": "B?"}'),
        ("a.YML", "- A?\n- question: B? # a comment"),
        ("a.yaml", "question: A?\n---\nquestion: B?\n"),
    ],
)
def test_where_the_rows_may_be(load, name, text):
    assert [case.question for case in load(name, text).cases] == ["A?", "B?"]


@pytest.mark.parametrize(
    "group",
    [
        lambda cases: {"questions": cases},
        lambda cases: {"pairs": cases, "id": "locks"},
        lambda cases: {"set": {"of": cases}},
        lambda cases: {"parts": [{"items": cases[:1]}, {"items": cases[1:]}]},
    ],
)
def test_rows_that_each_list_cases_give_all_of_them_their_own_cells(load, group):
    cases = [{"question": "A?", "expected": "a"}, {"question": "B?", "expected": "b"}]
    read = load("a.json", {"name": "x", "areas": [{"category": "locks", **group(cases)}, {"category": "none"}]}).cases
    assert [(case.question, case.reference, case.tags) for case in read] == [
        ("A?", ("a",), ("locks",)),
        ("B?", ("b",), ("locks",)),
    ]


def test_a_line_separator_inside_a_text_does_not_end_the_line(load):
    assert load("a.jsonl", '{"question": "A\u2028B\x85C?"}\n{"question": "D?"}').cases[0].question == "A\u2028B\x85C?"


def test_tidying_leaves_texts_alone(load):
    assert load("a.json", '[{"question": "Is [a,] at http://b?",}]').cases[0].question == "Is [a,] at http://b?"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"question": "A?"}\n{"question": "B?\n{"question": "C?"}', "a.jsonl line 2: .*ends too early"),
        ("a.jsonl", "{\"question\": \"A?\"}\n{'question': 'B?'}", "line 2, column 2: .*double quotes"),
        ("a.json", '[\n{"question": "A?"}\n{"question": "B?"}]', "line 3, column 1: is not valid JSON"),
        (
            "a.jsonl",
            '{"question": "A?"}\n{"question": "B?", "question": "C?"}',
            'line 2: the key "question" is given twice',
        ),
        ("a.jsonl", '{"question": "A?"}\n[1]', "line 2: is not a case"),
        ("a.json", '{"train": [{"question": "A?"}], "dev": [{"question": "B?"}]}', r"several lists .*train.*dev"),
        ("a.json", '{"cases": []}', "holds no cases"),
        ("a.json", '{"cases": [\n{"question": A?}]}', "line 2, column 14"),
        ("a.json", "42", "holds no list of cases"),
        ("a.parquet", b"PAR1\x15\x04", "is not a whole Parquet file"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1", "old or password-protected Excel"),
    ],
)
def test_errors_name_the_line(load, name, content, message):
    with pytest.raises(RagateError, match=message):
        load(name, content)


keys = st.sampled_from(
    [
        *ROLES,
        "inputs",
        "outputs",
        "vars",
        "assert",
        "type",
        "value",
        "text",
        "data",
        "columns",
        "checks",
        "__expected",
    ]
)
values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["", "a", "[", "['a']", "{'a': 1}", "{{a}}", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)
rows = st.dictionaries(keys, values, max_size=3).map(lambda row: {"question": "Why?", **row})


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(values | st.lists(rows, max_size=2), st.sampled_from(["a.json", "a.yaml"]), st.booleans())
def test_any_document_is_read_or_refused(document, name, live):
    try:
        written = parse_dataset(json.dumps(document).encode(), name, live=live).model_dump_json()
    except RagateError as error:
        written = str(error)
    assert written.encode()
