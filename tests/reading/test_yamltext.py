import contextlib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.errors import RagateError
from gate.reading import parse_yaml, typed

repeatable = settings(derandomize=True, deadline=None, database=None)


def parse(text):
    return parse_yaml(text, "f.yml")[0]


@pytest.mark.parametrize("text", ["1990", "007", "1.10", "No", "2024-01-02", "12:30", "1e3", "0x1F", "1_000", "None"])
def test_a_scalar_keeps_its_text(text):
    assert parse(f"reference: {text}") == {"reference": text}


def test_only_what_json_would_type_is_typed():
    assert typed(parse("[5, 0.5, true, ~, '5', !!str 5, No, 007, 1e999]")) == [
        *(5, 0.5, True, None),
        *("5", "5", "No", "007", "1e999"),
    ]


def test_keys_and_items_know_their_lines():
    document = parse("# title\na: 1\n\nb:\n  - x\n  - y\n")
    assert document.lines == {"a": 2, "b": 4}
    assert document["b"].lines == [5, 6]


def test_own_keys_win_over_merged_ones():
    assert parse("- &base {a: x, b: y}\n- {b: z, <<: *base}")[1] == {"a": "x", "b": "z"}


@pytest.mark.parametrize(
    "text", ["a:\n\tb: c\n", "a:\n\xa0\xa0b:\xa0c\n", "    a:\n      b: c\n", "---\na: {b: c}\n---\n"]
)
def test_indentation_with_one_meaning_is_read(text):
    assert parse_yaml(text, "f") == [{"a": {"b": "c"}}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", r'line 3: "a" is given twice \(first on line 1\)'),
        ("a:\n  b: 1\n\tc: 2", "line 3: .*spaces, not tabs"),
        ('a: "open\nb: 2\nc: 3', "line 1: .*close the quote"),
        ("a: 1\nb: Note: this", "line 2: .*in quotes"),
        ("a: 1\nb:2\nc: 3", "line 2: .*space after the colon"),
        ('a: "\\d+"', "single quotes"),
        ("a: 1\n<<<<<<< HEAD\nb: 2", "line 2: .*merge conflict"),
        ("a: !!python/name:os.getcwd x", "tag !!python/name:os.getcwd is not read"),
        ("a: &loop [*loop]", "no finished anchor"),
        ("a: 1\nb: x\x1b", r"line 2: .*U\+001B"),
        ("a: {{question}}", "in quotes"),
        ("a: {<<: x}", "only merge mappings"),
        ("[" * 60 + "]" * 60, "nested more than 50"),
        ("[" * 100_000, "50 levels deep"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_give_the_line_and_the_fix(text, message):
    with pytest.raises(RagateError, match=message):
        parse(text)


def test_aliases_cannot_multiply_without_bound():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]" for n in range(1, 12)]
    with pytest.raises(RagateError, match="aliases expand to more than 50 MB"):
        parse("\n".join(["l0: &l0 x", *levels]))


texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x00"), max_size=12)
data = st.recursive(
    texts | st.booleans() | st.none() | st.integers(-(10**9), 10**9),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(texts.filter(lambda key: key != "<<"), inner, max_size=3)
    ),
    max_leaves=8,
)


@repeatable
@given(data, st.booleans())
def test_what_pyyaml_writes_is_read_back(value, flow):
    assert typed(parse(yaml.safe_dump([value], default_flow_style=flow))) == [value]


@repeatable
@given(st.text(" \n\t-:?[]{},&*!|>'\"#%<ab1\xa0\u2028\\", max_size=30))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(RagateError):
        assert isinstance(parse_yaml(text, "f"), list)


@pytest.mark.parametrize(
    ("limit", "message"),
    [("values.MAX_ROWS", "limit of 3 rows"), ("yamltext.MAX_YAML_VALUES", "limit of 3 keys and values")],
)
def test_parsing_stops_at_a_limit(monkeypatch, limit, message):
    monkeypatch.setattr(f"gate.reading.{limit}", 3)
    with pytest.raises(RagateError, match=message):
        parse_yaml("- a\n" * 4 + "- [never reached", "f")
