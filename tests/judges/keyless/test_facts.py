import pytest

from gate.judges.keyless.examiner import Examiner
from gate.judges.keyless.facts import examine_facts
from gate.judges.keyless.options import Cutoffs
from gate.judges.keyless.weights import load_weights
from gate.llm.minilm import Embedder
from gate.metrics.requests.facts import FactsRequest


def stated(question, answer, fact, entails=None):
    examiner = Examiner(Embedder().embed, load_weights(), Cutoffs(), entails)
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
def test_whether_an_answer_states_a_fact(answer, fact, holds):
    assert stated("Can I bring a bicycle?", answer, fact) is holds


def test_the_entailment_model_has_a_say():
    texts = ("Who pays?", "The seller pays the buyer.", "The seller pays the buyer")
    assert stated(*texts, entails=lambda premise, claim: 0.99)
    assert not stated(*texts, entails=lambda premise, claim: 0.01)
