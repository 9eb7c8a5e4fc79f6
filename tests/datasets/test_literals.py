import contextlib
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document

from gate.datasets import FileRow, read_reply
from gate.datasets.rows import parse_literal
from gate.errors import RagateError
from gate.reading import clean
from gate.records.cases import Context

repeatable = settings(derandomize=True, deadline=None, database=None)
texts = st.lists(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x00") | st.sampled_from("'\"\\, []\n")),
    max_size=4,
)


def contexts(cell):
    row = FileRow({"contexts": cell}, "a.csv", "row 2", "table")
    return read_reply(row, "contexts", {"answer": "", "contexts": row.contexts("contexts")}).contexts


@repeatable
@given(texts)
def test_lists_are_read_as_python_json_and_numpy_print_them(items):
    for printed in (repr(items), json.dumps(items), str(np.array(items)), repr(np.array(items, dtype=object))):
        if items or printed.startswith("["):
            assert [clean(item) for item in parse_literal(printed)] == items


@repeatable
@given(st.text("[](){}'\",:= \\ab1“”", max_size=20))
def test_any_cell_is_read_or_refused(cell):
    with contextlib.suppress(RagateError):
        assert all(isinstance(context, Context) for context in contexts(cell))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("['a', \"it's\"]", ["a", "it's"]),
        ("['a' 'b']", ["a", "b"]),
        ("['a'\n 'b']", ["a", "b"]),
        ("[np.str_('a'), np.str_('b')]", ["a", "b"]),
        ("array(['a', 'b'], dtype='<U1')", ["a", "b"]),
        ("[“a”, ‘it’s’]", ["a", "it’s"]),
        ("['C:\\users', 'two\nlines']", ["C:\\users", "two\nlines"]),
        ("[['a', 'b']]", ["a", "b"]),
        ("('a', 'b')", ["a", "b"]),
        ("[1] A source. [2]", ["[1] A source. [2]"]),
        ("[Redacted]", ["[Redacted]"]),
        ('["Guide"](guide.md) says so', ['["Guide"](guide.md) says so']),
        ("a | b", ["a | b"]),
    ],
)
def test_cells(cell, expected):
    assert [context.text for context in contexts(cell)] == expected


def test_printed_langchain_documents():
    documents = [Document("One.", id="d1"), Document("Two.", metadata={"source": "b.md", "page": 2})]
    assert contexts(repr(documents)) == (Context(id="d1", text="One."), Context(id="b.md", text="Two."))


@pytest.mark.parametrize(
    "cell", ["['a', 'b'", "['it's']", "['a''b']", "['a' ... 'z']", "['a'] and more", "['a', " + "[" * 5000]
)
def test_a_damaged_list_is_never_taken_for_text(cell):
    with pytest.raises(RagateError, match=r'a\.csv row 2: "contexts" starts as a list'):
        contexts(cell)
