import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.judges.keyless.text import read_claims, read_sentence, read_text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("twenty-five days", "25 days"),
        ("1,240,000", "1.24 million"),
        ("$2.5M", "two million five hundred thousand"),
        ("three hundred and eight", "308.0"),
        ("the third", "the 3rd"),
        ("on 2024-03-05", "on March 5th, 2024"),
        ("40%", "forty per cent"),
        ("12 km", "12 kilometres"),
        ("5 °C", "5 degrees Celsius"),
        ("1962–87", "1962 to 1987"),
        ("the U.K.'s café", "the UK cafe"),
        ("refunded tickets", "a ticket refund"),
    ],
)
def test_one_thing_written_two_ways(one, other):
    assert read_sentence(one).keys == read_sentence(other).keys


@pytest.mark.parametrize(
    ("one", "other"), [("3.5", "35"), ("1.2.3", "1.2.4"), ("-5 °C", "5 °C"), ("two three", "five")]
)
def test_different_numbers_stay_different(one, other):
    assert read_sentence(one).keys != read_sentence(other).keys


def test_kinds():
    terms = read_sentence("Ferries left Bergen for 3 days in May, and may return.").terms
    assert [term.kind for term in terms] == ["word", "word", "name", "value", "value", "value", "word"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.text() | st.lists(st.sampled_from(["0", "٣", "²", "½", "1.", ",000", "-", " ", "hundred ", "and "])).map("".join)
)
def test_any_text_can_be_read(text):
    assert all(term.key for term in read_sentence(text).terms)


def test_a_claim_is_what_an_answer_says_besides_declining_and_is_listed_once():
    answer = (
        "## Ticket Prices\n- Adults pay 45 euros.\n- Adults pay 45 euros.\nThe documents do not mention seniors.\n"
        "Sources:\n1. Fares Leaflet"
    )
    claims = [(claim.text, claim.is_frame) for claim in read_claims(answer)]
    assert claims == [("Ticket Prices", True), ("Adults pay 45 euros.", False)]


def test_a_text_without_capitals_is_still_cut_into_sentences():
    assert len(read_text("it sails daily. it was built in bergen! dogs stay on deck")) == 3
    assert len(read_text("It carries cars, vans etc. and sails daily.")) == 1
