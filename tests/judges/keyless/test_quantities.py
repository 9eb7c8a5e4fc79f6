import pytest

from gate.judges.keyless.source import Source
from gate.judges.keyless.text import read_sentence


def answer_gives(answer, reference, question=""):
    (wanted,) = read_sentence(reference).quantities
    return Source([answer], question, is_answer=True).find(wanted) is not None


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("12.4%", ["12.43%", "0.124", "12.4", "12.35 per cent"], ["12.46%", "12%", "1.24", "124%"]),
        ("0.37", ["0.3681", "37%", "36.8 percent"], ["0.38", "3.7%", "0.4"]),
        ("$4.2 billion", ["$4,213 million", "USD 4,190,000,000", "4.2bn"], ["$4.2 million", "$4.3 billion", "€4.2bn"]),
        ("$7,310", ["$7,310 million", "$7.31 billion", "7310.00", "$7.31k"], ["$7.31", "$7,310,000", "$7,311"]),
        ("$6", ["6 dollars", "$6.00"], ["$6 million", "$6.45", "$600"]),
        ("2024", ["the year 2024", "3 May 2024"], ["2023", "2.024 million", "about 2000"]),
        ("3 mg", ["3.0 milligrams", "0.003 g"], ["3.4 mg", "3 g"]),
        ("1,240,000", ["1.24 million", "about 1.2 million"], ["1.2 million", "about 1 million"]),
        ("0.002", ["2e-3", "2 x 10^-3"], ["2e-4", "2e3"]),
        ("-6.1%", ["It fell by 6.1%", "a drop of 6.1%", "(6.1%)"], ["It rose by 6.1%"]),
        ("308", ["about 300"], ["300"]),
        ("45", ["forty-five"], ["about 40"]),
        ("It needs Python 3.1", ["It needs Python 3.1"], ["It needs Python 3.12"]),
        ("14 March", ["2021-03-14", "March 14th"], ["15 March", "14 April 2021"]),
    ],
)
def test_a_number_is_right_at_the_references_precision_in_any_scale(reference, right, wrong):
    assert [answer for answer in (*right, *wrong) if answer_gives(answer, reference)] == right


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [("$5.63 billion", True), ("$5,612 million", True), ("5,600,000,000", True), ("$5.6 million", False)],
)
def test_the_question_may_state_the_references_scale(answer, is_right):
    assert answer_gives(answer, "$5.60", "What was the fleet's revenue, in USD billions?") is is_right


def test_a_number_that_looks_like_a_year_takes_the_questions_scale_too():
    assert answer_gives("$1.984 billion", "1984", "What was the fleet's revenue, in USD millions?")


def test_a_table_may_state_the_scale_of_its_cells():
    (claimed,) = read_sentence("$8 million").quantities
    assert Source(["Figures are in millions of dollars. Revenue: 8"]).find(claimed)
    assert not Source(["Revenue: 8"]).find(claimed)
