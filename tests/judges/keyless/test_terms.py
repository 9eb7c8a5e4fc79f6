import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.judges.keyless.numbers import rounds_to
from gate.judges.keyless.terms import read_sentence
from gate.judges.language import looks_foreign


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
    assert [term.kind for term in terms] == ["word", "word", "name", "number", "unit", "date", "word"]


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Dogs aren’t allowed inside.", ["allowed"]),
        ("You can't smoke.", ["smoke"]),
        ("No, it sails daily.", []),
        ("It is not only fast.", []),
    ],
)
def test_negation(text, negated):
    assert [term.text for term in read_sentence(text).terms if term.negated] == negated


@pytest.mark.parametrize(
    ("exact", "rough", "rounds"), [("1240000", "1200000", True), ("308", "300", True), ("45", "40", False)]
)
def test_rounding(exact, rough, rounds):
    assert rounds_to(exact, rough) is rounds


@settings(max_examples=150, deadline=None)
@given(
    st.text() | st.lists(st.sampled_from(["0", "٣", "²", "½", "1.", ",000", "-", " ", "hundred ", "and "])).map("".join)
)
def test_any_text_can_be_read(text):
    assert all(term.key for term in read_sentence(text).terms)


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Wie viele Passagiere haben auf der Fähre Platz?", True),
        ("¿Cuánto cuesta el billete para los niños?", True),
        ("Les chiens ne sont pas admis dans les cabines.", True),
        ("船は朝に出ます。", True),
        ("Паром отходит утром.", True),
        ("Who designed the Estadio de la Paz in Los Angeles?", False),
        ("Leonardo da Vinci", False),
        ("The Greek word λόγος means reason.", False),
        ("308", False),
    ],
)
def test_language(text, foreign):
    assert looks_foreign(text) is foreign
