import json

import pytest

from gate.datasets import ChoiceError, parse_dataset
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


@pytest.mark.parametrize(
    ("cells", "column", "role"),
    [
        ({"forbiden_ids": ["a"]}, "forbiden_ids", "forbidden_ids"),
        ({"forbidden_docs": ["a"]}, "forbidden_docs", "forbidden_ids"),
        ({"forbidden_docs": ["a"], "forbidden_ids": ["b"]}, "forbidden_docs", "forbidden_ids"),
        ({"Must not retrieve": "a"}, "Must not retrieve", "forbidden_ids"),
        ({"metadata": {"forbidden_ids": ["a"]}}, "metadata.forbidden_ids", "forbidden_ids"),
        ({"expectations": {"forbidden_tools": ["a"]}}, "outputs.forbidden_tools", "forbidden_tools"),
        ({"forbidden_tols": ["a"]}, "forbidden_tols", "forbidden_tools"),
        ({"contexts_msut": {"team": "a"}}, "contexts_msut", "contexts_must"),
        ({"required_metadata": {"team": "a"}}, "required_metadata", "contexts_must"),
        ({"must_pas": True}, "must_pas", "must_pass"),
        ({"inputs": {"must_pass": True}}, "inputs.must_pass", "must_pass"),
    ],
)
def test_a_column_that_looks_like_a_hard_rule_is_an_error_until_the_spec_decides(load, cells, column, role):
    rows = [{"question": "Who?", **cells}]
    with pytest.raises(ChoiceError, match=f'"{column}" looks like the hard rule `{role}`.*{role}: {column}}}$'):
        load("a.jsonl", rows)
    assert getattr(load("a.jsonl", rows, columns={role: column}).cases[0], role)
    assert not getattr(load("a.jsonl", rows, columns={role: None}).cases[0], role)


def test_a_column_that_forbids_nothing_is_no_error():
    assert from_json(denied_docs=[], blocking=False).notes == ()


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
