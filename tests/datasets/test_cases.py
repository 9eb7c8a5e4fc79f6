import json
from typing import get_args

import pytest

from gate.datasets import parse_dataset, read_file_table
from gate.datasets.cells import READERS
from gate.datasets.roles import OF_THE_REPLY, ROLES, Role
from gate.errors import RagateError
from gate.records.cases import Answer, Case, Checks, Context


def test_every_field_from_a_sheet(load):
    header = "id,question,reference,relevant_ids,tags,group,critical,unanswerable,contains,not_contains,regex,metadata"
    row = '''c1,Why?,"['A', 'B']",d1; d2,"billing, plans",g,x,No,"Hello, you",sorry,[a-z]+\\d,"{'rank': 2}"'''
    assert load("a.csv", f"{header}\n{row}").cases[0].model_dump(exclude_defaults=True) == {
        "id": "c1",
        "question": "Why?",
        "reference": ("A", "B"),
        "relevant_ids": ("d1", "d2"),
        "tags": ("billing", "plans"),
        "group": "g",
        "critical": True,
        "checks": {"contains": ("Hello, you",), "not_contains": ("sorry",), "regex": ("[a-z]+\\d",)},
        "metadata": {"rank": 2},
    }


@pytest.mark.parametrize("text", ["1990", "007", "1.10", "No", "2024-01-02", "None", "NA", "1e5"])
@pytest.mark.parametrize(
    ("name", "form"), [("a.csv", "question,reference\nWhy?,{}"), ("a.yml", "- question: Why?\n  reference: {}")]
)
def test_a_reference_is_the_text_as_typed(load, name, form, text):
    assert load(name, form.format(text)).cases[0].reference == (text,)


@pytest.mark.parametrize(
    ("cell", "reference"),
    [("NaN", ()), ("nan", ()), ("", ()), ("[]", ()), ("[nan]", ()), ("null", ("null",)), ('"[1, 2]"', ("[1, 2]",))],
)
def test_what_pandas_leaves_is_no_reference(load, cell, reference):
    assert load("a.csv", f"question,reference\nWhy?,{cell}\nHow?,So.").cases[0].reference == reference


@pytest.mark.parametrize(
    ("value", "reference"),
    [
        ("1.10", ("1.10",)),
        ("NaN", ()),
        ('"NaN"', ("NaN",)),
        ('["nan", NaN]', ("nan",)),
        ("null", ()),
        ("false", ("false",)),
        ('"[\\"a\\"]"', ('["a"]',)),
        ("9" * 5000, ("9" * 5000,)),
    ],
    ids=lambda value: str(value)[:10],
)
def test_a_json_reference(load, value, reference):
    assert load("a.jsonl", f'{{"question": "Why?", "reference": {value}}}').cases[0].reference == reference


@pytest.mark.parametrize("word", ["NaN", "nan", "null", "None", "NA", "N/A"])
@pytest.mark.parametrize("name", ["a.jsonl", "a.yaml"])
def test_a_quoted_text_is_never_a_missing_value(load, name, word):
    texts = ("id", "question", "reference", "relevant_ids", "tags", "group", "contains", "answer", "contexts", "own")
    dataset = load(name, [dict.fromkeys(texts, word)])
    assert dataset.cases[0] == Case(
        **dict.fromkeys(("id", "question", "group"), word),
        **dict.fromkeys(("reference", "relevant_ids", "tags"), (word,)),
        checks=Checks(contains=(word,)),
        metadata={"own": word},
    )
    assert dataset.answers[word] == Answer(text=word, contexts=(Context(text=word),))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "- {question: Why, reference: NaN}"),
        ("a.csv", "question,reference\nWhy?,['NaN']"),
        ("a.csv", "inputs,outputs\n{'question': 'Why?'},{'answer': 'NaN'}"),
        ("a.csv", "question,__expected\nWhy?,equals:NaN"),
    ],
)
def test_nan_is_a_text_wherever_the_format_has_its_own_null(load, name, text):
    assert load(name, text).cases[0].reference == ("NaN",)


def test_a_sheets_nan_is_no_value_and_the_notes_fix_makes_it_a_text(load):
    text = "question,reference,tags,critical,own\nWhy?,So.,nan,nan,nan\nWhat is 0/0?,NaN,a,x,1"
    dataset = load("a.csv", text)
    assert [(case.reference, case.tags, case.metadata) for case in dataset.cases] == [
        (("So.",), (), {}),
        ((), ("a",), {"own": "1"}),
    ]
    assert dataset.notes == (
        "a.csv: row 3 has the reference NaN, which is read as none. "
        'Clear the cell, or write ["NaN"] if that is the answer.',
    )
    mended = load("a.csv", text.replace("NaN", '["NaN"]'))
    assert (mended.cases[1].reference, mended.notes) == (("NaN",), ())


def test_nan_is_no_flag_and_no_latency(load):
    dataset = load("a.jsonl", [{"id": "1", "question": "Why?", "answer": "So.", "critical": "nan", "latency": "NaN"}])
    assert (dataset.cases[0].critical, dataset.answers["1"].latency) == (False, None)


def test_every_role_has_a_definition_and_every_field_of_a_case_has_a_source():
    assert tuple(ROLES) == get_args(Role)
    own_code = {"id", "question", "checks", "metadata", "inputs", "reference_outputs"}
    own_code |= {"grades", "conversation", "by_rule"}
    assert READERS.keys() - set(OF_THE_REPLY) == Case.model_fields.keys() - own_code


def test_a_json_id_is_never_split(load):
    assert load("a.jsonl", [{"question": "Why?", "relevant_ids": "Smith, J.pdf"}]).cases[0].relevant_ids == (
        "Smith, J.pdf",
    )


def ids(load, *rows):
    dataset = load("a.csv", "\n".join(["question,reference", *rows]))
    return {case.reference[0]: case.id for case in dataset.cases}


def test_a_default_id_depends_on_the_question_alone(load):
    assert ids(load, "Why?,A")["A"] == ids(load, "How?,B", " Why?  ,C")["C"]
    assert ids(load, "Caf\xe9  open?,A") == ids(load, "Cafe\u0301 open?,A")


def test_default_ids_never_change_since_baselines_hold_them(load):
    assert ids(load, "a,A") == {"A": "q-0eb5b8d6f81b"}


def test_the_same_question_twice_is_kept_with_ids_that_survive_reordering(load):
    before = ids(load, "Why?,A", "Why?,B")
    assert before["A"] != before["B"]
    assert ids(load, "Why?,B", "How?,C", "Why?,A").items() >= before.items()
    assert len({case.id for case in load("a.csv", "question\nWhy?\nWhy?\nWhy?").cases}) == 3


def test_empty_contexts_differ_from_unknown_ones(load):
    rows = [{"id": "none", "contexts": []}, {"id": "unknown"}, {"id": "one", "contexts": "Text."}]
    dataset = load(
        "a.jsonl", [{"question": "Why?", "answer": "", **row} for row in rows] + [{"question": "How?", "answer": "So."}]
    )
    assert [dataset.answers[row["id"]].contexts for row in rows] == [(), None, (Context(text="Text."),)]


@pytest.mark.parametrize(("cell", "seconds"), [("1.5", 1.5), ("1,5", 1.5), ("0,125", 0.125), ("N/A", None)])
def test_latency(load, cell, seconds):
    assert load("a.csv", f"id;question;answer;latency\nc;Why?;So.;{cell}").answers == {
        "c": Answer(text="So.", latency=seconds)
    }


def test_a_null_answer_is_not_recorded_and_an_empty_one_is(load):
    rows = [{"id": "null", "answer": None}, {"id": "empty", "answer": ""}, {"id": "said", "answer": "So."}]
    assert list(load("a.jsonl", [{"question": "Why?", **row} for row in rows]).answers) == ["empty", "said"]


def test_two_spellings_of_a_tag_are_pointed_out(load):
    (note,) = load("a.csv", "question,tags\nWhy?,billing\nHow?,Billing.").notes
    assert '"billing" and "Billing." count as two' in note


def test_checks_may_be_nested(load):
    (case,) = load("a.yml", "- question: Why?\n  checks: {contains: [007], regex: '^a'}").cases
    assert case.checks == Checks(contains=("007",), regex=("^a",))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,question\nx,Why?\n\nx,How?", 'a.csv row 4: the id "x" is also on row 2'),
        ("a.csv", "question,reference\nWhy?,A\n,B", 'row 3: "question" is empty'),
        ("a.csv", "question,regex\nWhy?,a\nHow?,(a", 'row 3: "regex" is not a valid regular expression'),
        ("a.csv", "question,critical\nWhy?,maybe", 'row 2: "critical" is "maybe".*write true or false'),
        (
            "a.csv",
            'question,answer,contexts\nWhy?,So.,"[one, two]"',
            r'row 2: "contexts" is not a list; write \["a", "b"\]',
        ),
        ("a.csv", "question,answer,contexts\nWhy?,So.,['one' 'tw", "cut short"),
        ("a.csv", "question,answer,contexts,context_ids\nWhy?,So.,Text.,a;b", '"context_ids" has 2 ids'),
        ("a.csv", "question;answer;latency\nHow?;So.;1\nWhy?;So.;1,500", "not a number of seconds"),
        ("a.csv", "question,reference\n", "holds no cases"),
        ("a.csv", "", "holds no cases"),
        ("a.jsonl", '{"question": ["Why?"]}\n{"question": "How?"}', 'line 1: "question" holds a list'),
        (
            "a.jsonl",
            '{"question": "Why?", "answer": "So.", "contexts": [{"id": "d", "body": "x"}]}',
            "context with no text",
        ),
        ("a.yml", "- question: Why?\n- question: Where is order #12?", 'line 2: "question" ends at the #'),
        ("a.yml", "- {question: Well, why not, reference: A}", 'line 1: a comma inside .* before "why not"'),
        ("a.yml", "- question: Why?\n  reference:\n    - Note: this", '"reference" holds a mapping.*in quotes'),
        ("a.yml", "- question: Why?\n  checks: {contain: a}", 'unknown check "contain"'),
    ],
)
def test_a_wrong_cell_is_named(load, name, text, message):
    with pytest.raises(RagateError, match=message):
        load(name, text)


def test_surrogates_and_nuls_cannot_break_a_later_write(load):
    bad = "a\ud800b\x00"
    row = {
        "id": bad,
        "question": bad,
        "answer": bad,
        "contexts": [{"id": bad, "text": bad}],
        "tags": [bad],
        bad: {bad: [bad]},
    }
    dataset = load("a.jsonl", [row])
    assert dataset.cases[0].question == "a\ufffdb\ufffd"
    assert "\\u0000" not in dataset.model_dump_json()
    assert load("a.csv", f"question,answer,contexts\nWhy?,a\x00,{[bad]!r}").model_dump_json().count("\ufffd") == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps({"question": "x" * 2_000_001}), "limit of 2,000,000 characters"),
        (json.dumps({"question": "Why?", "id": "x" * 501}), "limit of 500 characters"),
        (json.dumps(["Why?"] * 100_001), "limit of 100,000 rows"),
        ('{"question": "Why?", "extra": ' + "[" * 60 + "]" * 60 + "}", "nested more than 50"),
        (json.dumps([dict.fromkeys(range(1001))]), "limit of 1,000 columns"),
        ("[" * 100_000, "nested more than 50"),
    ],
    ids=["text", "id", "rows", "metadata", "columns", "nesting"],
)
def test_limits(text, message):
    with pytest.raises(RagateError, match=message):
        parse_dataset(text.encode(), "a.json", live=True)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", '["A?", "B, C?", "D?", "E?", "F?", never parsed'), ("a.csv", 'question,a\n"A, B?",1\nC?,2\nD?,"never')],
)
def test_too_many_values_are_refused_before_they_are_parsed(monkeypatch, name, text):
    monkeypatch.setattr("gate.datasets.rows.MAX_VALUES", 4)
    with pytest.raises(RagateError, match="limit of 4 cells or values"):
        parse_dataset(text.encode(), name, live=True)
    assert parse_dataset(b'["A, B, C, D, E, F?"]', "a.json", live=True).cases


def test_the_limits_hold_for_a_header_and_inside_a_cell(monkeypatch):
    with pytest.raises(RagateError, match="limit of 1,000 columns"):
        parse_dataset(f"question,{','.join(map(str, range(1001)))}\nWhy?{',1' * 1002}".encode(), "a.csv", live=True)
    monkeypatch.setattr("gate.datasets.rows.MAX_VALUES", 9)
    with pytest.raises(RagateError, match="row 2: has more than the limit of 9 cells or values"):
        parse_dataset(f'question,tags\nWhy?,"{[*range(11)]}"'.encode(), "a.csv", live=True)


def test_raw_rows_need_no_question(tmp_path):
    (tmp_path / "a.csv").write_text("answer,contexts,labels\nSo.,['a' 'b'],{'groundedness': True}\n")
    (row,) = read_file_table(tmp_path / "a.csv").rows
    assert row.place.endswith("a.csv row 2")
    assert (row.texts("contexts"), row.mapping("labels")) == (("a", "b"), {"groundedness": True})
