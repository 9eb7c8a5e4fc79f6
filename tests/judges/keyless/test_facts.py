import pytest

from gate.judges.keyless.rules import examine_facts
from gate.metrics.requests import FactsRequest


def stated(examiner, question, answer, fact):
    return examine_facts(FactsRequest(question=question, answer=answer, facts=(fact,)), examiner).facts[0].holds


@pytest.mark.parametrize(
    ("answer", "fact", "holds"),
    [
        ("Bicycles go on the lower deck, for five euros.", "A bicycle costs 5 euros", True),
        ("Bicycles go on the lower deck, for five euros.", "A bicycle costs 8 euros", False),
        ("Bicycles go on the lower deck.", "Helmets can be hired at the kiosk", False),
        ("Bicycles may not go on the lower deck.", "Bicycles may go on the lower deck", False),
        ("Yes.", "You can bring a bicycle", True),
        ("No.", "You can bring a bicycle", False),
        ("The kiosk opens at nine.", "You can bring a bicycle", False),
    ],
)
def test_whether_an_answer_states_a_fact(examiner, answer, fact, holds):
    assert stated(examiner, "Can I bring a bicycle?", answer, fact) is holds


@pytest.mark.parametrize(
    ("fact", "holds"), [("The buyer is paid by the seller", True), ("The buyer pays the seller", False)]
)
def test_a_fact_in_the_same_words_must_have_the_same_meaning(examiner, fact, holds):
    assert stated(examiner, "Who pays?", "The seller pays the buyer.", fact) is holds
