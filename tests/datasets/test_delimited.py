import contextlib
import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.datasets import parse_dataset
from gate.errors import RagateError

repeatable = settings(derandomize=True, deadline=None, database=None)
CLEAN = 'question,reference\n"Tea, or café?",Tea; hot\n"Two\nlines?",007\n'
PAIRS = [("Tea, or café?", ("Tea; hot",)), ("Two\nlines?", ("007",))]


def pairs(dataset):
    return [(case.question, case.reference) for case in dataset.cases]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        'question;reference\nTea, or café?;"Tea; hot"\n"Two\nlines?";007',
        'question\treference\nTea, or café?\tTea; hot\n"Two\nlines?"\t007',
        'sep=|\nquestion|reference\nTea, or café?|Tea; hot\n"Two\nlines?"|="007"',
        f'Questions\n"Support" test set, March\n,,\n\n{CLEAN},\n\n# end\n',
        'question, reference,\n"Tea, or café?", "Tea; hot",\nquestion, reference,\n"Two\nlines?", 007,\n',
        ',question,reference\n0,"Tea, or café?",Tea; hot\n1,"Two\nlines?",007\n',
        'question,reference,score\n"Tea, or café?",Tea; hot,\n"Two\nlines?",007,\nAverage,,0.5',
        'No.,question,reference\n,"Tea, or café?",Tea; hot\n,"Two\nlines?",007\n3,,\n4,,',
        f"```csv\n{CLEAN}```",
    ],
)
def test_as_people_save_it(load, content):
    assert load("a.csv", content).cases == load("b.csv", CLEAN).cases
    assert pairs(load("a.csv", content)) == PAIRS


def test_a_nameless_last_column_and_a_huge_cell_are_read_whole(load):
    long = "word " * 40_000 + "end"
    (case,) = load("a.csv", f"question,reference,\nWhy?,{long},remark").cases
    assert (case.reference, case.metadata) == ((long,), {"column 3": "remark"})


def test_a_list_of_questions_keeps_its_commas_and_quotes(load):
    questions = ["Query, then what?", '"Hub" means what?', "Why?"]
    assert [case.question for case in load("a.txt", "\n".join(["Question", *questions])).cases] == questions


def test_tsv_with_no_quoting(load):
    assert pairs(load("a.tsv", 'question\treference\n"Hub" means?\tA 5" box')) == [('"Hub" means?', ('A 5" box',))]


def test_short_rows_are_pointed_out(load):
    dataset = load("a.csv", "question,reference\nWhy?\nHow?,So.\nWho?")
    assert len(dataset.cases) == 3
    assert dataset.notes == ("a.csv: row 2 (and 1 more) has fewer cells than the header; the rest count as empty.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,reference\nTea, or not?,Tea", "row 2: has 3 cells, but the header has 2; .*holds a comma"),
        ("question\nWhy?,So.\nHow?,So.", "row 2: has 2 cells, but the header has 1"),
        ('question,reference\nWhy?,"So.\nHow?,So.', "row 2: a double quote is out of place"),
        ('question,reference\nWhy?,"So.\nHow?,"So."', "row 2: a double quote is out of place"),
        ("question,answer,answer\nWhy?,A,B", 'row 1: columns 2 and 3 are both named "answer"'),
        ("Why?,So.\nHow?,So.", "no column could be the question; add a header row"),
        ("Name the keeper of the lock,Ada\nWhen does it open?,At nine", "no column could be the question"),
    ],
)
def test_a_broken_table_is_refused(load, text, message):
    with pytest.raises(RagateError, match=message):
        load("a.csv", text)


cells = st.text("ab ,;|\t\"'\n\u2028é#", min_size=1, max_size=10).map(lambda text: f"{text}x".strip())


@repeatable
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t|"), st.booleans())
def test_what_the_csv_module_writes_is_read_back(rows, delimiter, quote_all):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([("question", "reference"), *rows])
    dataset = parse_dataset(text.getvalue().encode(), "a.csv", live=True)
    assert pairs(dataset) == [(question, (reference,)) for question, reference in rows]


@repeatable
@given(st.sampled_from([b"", b"question,answer,contexts\n"]), st.binary(max_size=30))
def test_any_bytes_are_read_or_refused(start, data):
    with contextlib.suppress(RagateError):
        assert parse_dataset(start + data, "a.csv", live=False).model_dump_json()
