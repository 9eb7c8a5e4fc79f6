import json

import pytest

from gate.datasets import parse_dataset
from gate.errors import RagateError
from gate.records.cases import ToolCall


def from_sheet(column, cell):
    quoted = cell.replace('"', '""')
    return parse_dataset(f'question,{column}\nWho?,"{quoted}"\n'.encode(), "cases.csv", live=True)


def from_json(**cells):
    return parse_dataset(json.dumps({"question": "Who?", **cells}).encode(), "cases.jsonl", live=True)


def required(dataset):
    return {one.key: list(one.values) for one in dataset.cases[0].contexts_must}


@pytest.mark.parametrize(
    "cell", ["a, hr/*", "a;hr/*", "a\nhr/*", '["a", "hr/*"]', "['a', 'hr/*']", "[a, hr/*]", "“a”, “hr/*”"]
)
def test_forbidden_ids_in_a_sheet(cell):
    assert from_sheet("Forbidden IDs", cell).cases[0].forbidden_ids == ("a", "hr/*")


def test_ids_with_commas_in_one_json_text_are_each_forbidden():
    assert {"a", "b"} <= set(from_json(forbidden_ids="a, b").cases[0].forbidden_ids)
    assert from_json(forbidden_ids=[7, "Doe, J."]).cases[0].forbidden_ids == ("7", "Doe, J.")


@pytest.mark.parametrize(
    "cell",
    [
        '{"tenant": ["acme", "all"], "live": true}',
        "{'tenant': ['acme', 'all'], 'live': True}",
        "{tenant: [acme, all], live: true}",
        "tenant=[acme, all]; live=TRUE",
        "tenant: [acme, all]\nlive: true",
        "{“tenant”: [“acme”, “all”], “live”: true}",
    ],
)
def test_required_metadata_in_a_sheet(cell):
    assert required(from_sheet("contexts_must", cell)) == {"live": ["true"], "tenant": ["acme", "all"]}


def test_required_metadata_may_be_nested_or_a_number():
    assert required(from_json(contexts_must={"acl": {"org": 7}})) == {"acl.org": ["7"]}


@pytest.mark.parametrize(
    "cell",
    [
        "Free, always\nOpen at 9",
        "Free, always | Open at 9",
        "- Free, always\r\n- Open at 9\n",
        '["Free, always", "Open at 9"]',
    ],
)
def test_facts_in_a_sheet(cell):
    assert from_sheet("facts", cell).cases[0].facts == ("Free, always", "Open at 9")


def test_the_columns_stay_in_the_metadata():
    cells = {"facts": ["It is free"], "forbidden_ids": ["a"], "contexts_must": {"tenant": "acme"}, "must_pass": True}
    dataset = from_json(**cells)
    assert dataset.cases[0].metadata == cells
    assert dataset.cases[0].must_pass
    assert dataset.notes == ()


@pytest.mark.parametrize(
    ("field", "cell"),
    [("facts", {"born": 1815}), ("facts", [{"id": 1}]), ("expected_tools", 2), ("history", "Founded in 1815.")],
)
def test_a_column_with_a_common_name_and_another_shape_is_only_metadata_and_gets_a_note(field, cell):
    dataset = from_json(**{field: cell})
    assert not getattr(dataset.cases[0], field)
    assert dataset.cases[0].metadata == {field: cell}
    assert f'"{field}"' in dataset.notes[0]


def test_one_bad_cell_among_good_ones_is_an_error():
    rows = [{"question": "Who?", "facts": [{"id": 1}]}, {"question": "When?", "facts": ["It opens at nine"]}]
    with pytest.raises(RagateError, match='item 1: "facts" holds a mapping'):
        parse_dataset(json.dumps(rows).encode(), "cases.json", live=True)


@pytest.mark.parametrize(
    ("field", "cell"),
    [
        ("forbidden_ids", {"a": "b"}),
        ("forbidden_ids", True),
        ("forbidden_tools", [{"name": "delete"}]),
        ("contexts_must", "be recent"),
        ("contexts_must", [{"team": "north"}]),
        ("contexts_must", {"team": None}),
        ("must_pass", "before launch"),
    ],
)
def test_a_hard_rule_that_cannot_be_read_is_an_error(field, cell):
    with pytest.raises(RagateError, match=f'cases.jsonl line 1: "{field}"'):
        from_json(**{field: cell})


@pytest.mark.parametrize("column", ["forbiden_ids", "must_pas", "contexts_msut", "forbidden_tols"])
def test_a_misspelt_hard_rule_is_an_error(column):
    with pytest.raises(RagateError, match=f'"{column}" looks like the hard rule'):
        from_json(**{column: "a"})


@pytest.mark.parametrize(
    "cell", ["search, fetch", "search\nfetch", '["search", "fetch"]', "[{'name': 'search'}, 'fetch']"]
)
def test_tools_in_a_sheet(cell):
    assert from_sheet("Expected tools", cell).cases[0].expected_tools == (
        ToolCall(name="search"),
        ToolCall(name="fetch"),
    )


@pytest.mark.parametrize(
    "call",
    [
        {"name": "search", "args": {"k": 3}},
        {"name": "search", "description": None, "input_parameters": {"k": 3}},
        {"type": "function", "function": {"name": "search", "arguments": '{"k": 3}'}},
    ],
)
def test_a_tool_with_its_arguments(call):
    (case,) = from_json(expected_tools=[call], forbidden_tools=["delete_*"]).cases
    assert (case.expected_tools, case.forbidden_tools) == ((ToolCall(name="search", args={"k": 3}),), ("delete_*",))
