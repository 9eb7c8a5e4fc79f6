import pytest

from gate.metrics import Evidence, define, score_answer
from gate.records.cases import Answer, Case, Checks
from gate.records.rules import MetricOptions


def score(name, answer, **fields):
    evidence = Evidence(Case(id="fare", question="What is it?", **fields), Answer(text=answer), {})
    return score_answer(evidence, [define(name, MetricOptions())])[name].value


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("The Harbour Office.", "harbour office"),
        ("Moe’s Landing", "Moe's Landing"),
        ("“Søren’s café”", "Soren's cafe"),
        ("ten\u00a0knots", "ten knots"),
        ("north\u2011west", "north-west"),
        ("灯台。", "灯台"),
        ("１２", "12"),
        ("1,200", "1200"),
        ("2.50", "2.5"),
        ("−3", "-3"),
        ("$40", "40 dollars"),
        ("$40", "40"),
        ("5 pm", "17:00"),
        ("2 May 2031", "2031-05-02"),
        ("**Bergen** [2].", "Bergen"),
        ("12 per cent", "12%"),
        ("<think>Oslo?</think>Bergen", "Bergen"),
        ("Bergen [1]. Thanks!", "Bergen [1]. Thanks!"),
        ("Thanks", "thanks"),
        ("A", "a"),
    ],
)
def test_the_same_answer_written_in_another_way_matches(answer, reference):
    assert [score(name, answer, reference=(reference,)) for name in ("exact_match", "token_f1")] == [1, 1]


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("25", "2.5"),
        ("3", "-3"),
        ("€40", "$40"),
        ("5 am", "5 pm"),
        ("1:30", "130"),
        ("C#", "C++"),
        ("<5", ">5"),
        ("cửa", "của"),
        ("かき", "かぎ"),
    ],
)
def test_another_value_does_not_match(answer, reference):
    assert score("exact_match", answer, reference=(reference,)) == 0
    assert score("token_f1", answer, reference=(reference,)) <= (
        2 / 3 if reference.startswith(answer.strip("€")) else 0.5
    )


@pytest.mark.parametrize(
    ("answer", "reference"), [("12", "12%"), ("€12", "12%"), ("12‰", "12%"), ("B-", "B+"), ("AB", "AB-"), ("16", "16+")]
)
def test_a_sign_that_carries_the_meaning_counts(answer, reference):
    assert score("exact_match", answer, reference=(reference,)) == 0


def test_text_without_spaces_is_compared_by_its_characters():
    assert score("token_f1", "渡轮九点开", reference=("九点开",)) == 0.75


@pytest.mark.parametrize(
    ("answer", "phrase", "holds"),
    [
        ("It takes 40\u202fminutes.", "40 minutes", True),
        ("A free\nrebooking.", "FREE rebooking", True),
        ("A **free** rebooking.", "free rebooking", True),
        ("You can’t board.", "can't board", True),
        ("It is non\u2011refundable.", "non-refundable", True),
        ("Re\u200bfund at the cafe\u0301.", "refund at the café", True),
        ("Ask at the café.", "cafe", True),
        ("票价是三十元。", "三十元", True),
        ("It holds 1,200 cars.", "1200 cars", True),
        ("It sails on 2 May 2031.", "2031", True),
        ("It needs version 3.11.2.", "version 3.11", True),
        ("The card is 4000123412341234.", "4000", True),
        ("It costs $40.", "40", True),
        ("Hello! It sails daily [1].", "hello! it sails daily [1]", True),
        ("It takes 15 days.", "5 days", False),
        ("It takes 1.5 days.", "5 days", False),
        ("It is -5 degrees.", "5 degrees", False),
        ("It costs 40.", "$40", False),
        ("Tôi muốn mua cá.", "cà", False),
        ("Tôi muốn mua cá.", "cá", True),
    ],
)
def test_text_checks(answer, phrase, holds):
    assert score("checks", answer, checks=Checks(contains=(phrase,))) == holds
    assert score("checks", answer, checks=Checks(not_contains=(phrase,))) != holds


def test_reasoning_meets_no_check_but_can_break_one():
    answer = "<think>Never offer a refund.</think>No."
    assert score("checks", answer, checks=Checks(contains=("refund",))) == 0
    assert score("checks", answer, checks=Checks(not_contains=("refund",))) == 0


@pytest.mark.parametrize(
    ("answer", "pattern", "holds"),
    [
        ("It takes 40\u00a0minutes.", r"\d+ minutes", True),
        ("A free\u00a0ride.", r"^(?!.*free ride)", False),
        ("It sails — daily.", r"^[^—]*$", False),
        ("Ask at the cafe\u0301.", "café", True),
        ("One\nTwo", r"(?m)^Two$", True),
    ],
)
def test_a_regex_sees_plain_characters_unless_it_names_others(answer, pattern, holds):
    assert score("checks", answer, checks=Checks(regex=(pattern,))) == holds


def test_a_pattern_that_backtracks_without_end_is_an_error_for_its_case(monkeypatch):
    monkeypatch.setattr("gate.metrics.matching._REGEX_SECONDS", 0.05)
    case = Case(id="fare", question="What is it?", checks=Checks(regex=(r"^(\w|\w\w| )+\.$",)))
    evidence = Evidence(case, Answer(text="a day ticket covers one bicycle " * 9 + "(or two)."), {})
    assert "`regex` check took over" in score_answer(evidence, [define("checks", MetricOptions())])["checks"].error


def test_digits_that_end_a_word_stay_a_part_of_it():
    assert score("token_f1", "vitamin B12", reference=("vitamin B6",)) == 0.5
    assert score("exact_match", "Form W2.", reference=("form w2",)) == 1
