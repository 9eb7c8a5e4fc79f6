import pytest

from gate.judges.keyless.rules import find
from gate.metrics.requests import GroundingRequest, RetrievalRequest, ReverseRequest
from tests.support.frameworks import chat

HISTORY = chat(
    "Which kettle is the quietest?", "The Wren kettle is the quietest. It has been made in Turku since 1987."
)
PRICE = "The Wren kettle costs 49 euros, including delivery within five working days."
CARE = "Descale the Wren kettle with citric acid once a month, and rinse it twice."
CANTEEN = "The canteen serves lunch from noon, and a bowl of soup is always on the menu."


def grounding(examiner, question, answer, history=HISTORY):
    return find(GroundingRequest(question=question, history=history, contexts=(PRICE, CARE), answer=answer), examiner)


@pytest.mark.parametrize(
    ("question", "answer"), [("How much is it?", PRICE), ("And how do I descale that one?", CARE), ("Price?", PRICE)]
)
def test_a_right_answer_to_a_follow_up_is_relevant_and_so_is_its_context(examiner, question, answer):
    assert grounding(examiner, question, answer).relevant.holds
    retrieved = [
        find(RetrievalRequest(question=question, history=HISTORY, contexts=(context,)), examiner).relevant.holds
        for context in (answer, CANTEEN)
    ]
    assert retrieved == [True, False]
    alone, informed = (
        find(ReverseRequest(question=question, history=history, answer=answer), examiner) for history in ((), HISTORY)
    )
    assert informed.cosines > alone.cosines


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How much is it?", CANTEEN),
        ("How much is it?", "The Wren kettle is the quietest kettle that we sell."),
        ("Where can visitors park their bicycles overnight?", CARE),
    ],
)
def test_the_history_does_not_make_another_answer_relevant(examiner, question, answer):
    assert not grounding(examiner, question, answer).relevant.holds


def test_what_was_said_earlier_may_be_repeated_but_not_altered(examiner):
    repeats, alters = (
        f"The Wren kettle costs 49 euros. It has been made in Turku since {year}." for year in (1987, 1962)
    )
    assert not grounding(examiner, "How much is it?", repeats, history=()).grounded.holds
    assert grounding(examiner, "How much is it?", repeats).grounded.holds
    assert [claim.holds for claim in grounding(examiner, "How much is it?", alters).claims] == [True, False]
