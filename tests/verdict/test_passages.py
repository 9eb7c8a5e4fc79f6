"""An edited passage is told from another passage, and from another cut of the same text."""

import pytest

from gate.records.cases import Context
from gate.records.privacy import hide_run
from gate.report import sentence
from gate.verdict import decide
from tests.support.runs import entry, run_of, trial

TARIFF = "The ferry leaves the north pier at dawn. A day ticket costs 12 euros and covers one bicycle. Dogs ride free."


def ferry(passage, passage_id, score, others=0):
    def asked(name, context, score, reference):
        made = trial({"correctness": score}, text=f"It is {score}.", contexts=(context,))
        return entry(name, made, reference=(reference,), critical=True)

    rest = (asked(f"q{n}", Context(id=f"d{n}", text=f"Dock {n} is open."), 1, "open") for n in range(others))
    return run_of([asked("fare", Context(id=passage_id, text=passage), score, "12 euros"), *rest])


@pytest.mark.parametrize("passage_id", ["tariff", None])
def test_an_edited_passage_is_the_cause_and_the_change_is_shown(passage_id):
    decision = decide(ferry(TARIFF.replace("12", "15"), passage_id, 0), ferry(TARIFF, passage_id, 1))
    edit = decision.changes[0].explanation
    assert (decision.cause, decision.changes[0].cause) == ("corpus", "corpus")
    assert edit["before"] == "…at dawn. A day ticket costs 12 euros and covers one bicycle. Dogs…"
    assert "costs 15 euros" in sentence(decision.cause_evidence)


@pytest.mark.parametrize(
    "other",
    [TARIFF[:58], TARIFF[:56], TARIFF[62:] + " Cats pay half.", "Winter sailings stop when the harbour freezes over."],
)
def test_another_cut_or_another_part_of_the_document_is_retrieval(other):
    assert decide(ferry(other, "tariff", 0), ferry(TARIFF, "tariff", 1)).cause == "retrieval"


def test_an_edit_beside_the_answer_excuses_no_worse_answer():
    decision = decide(ferry(TARIFF.replace("Dogs", "Cats"), "tariff", 0), ferry(TARIFF, "tariff", 1))
    assert decision.changes[0].explanation.code == "answer_got_worse"


@pytest.mark.parametrize("stored", [lambda run: run, hide_run])
def test_where_ids_name_single_passages_even_a_rewrite_is_an_edit(stored):
    run, main = ferry("Tickets are sold out.", "tariff", 0, others=6), ferry(TARIFF, "tariff", 1, others=6)
    decision = decide(stored(run), stored(main))
    assert decision.cause == "corpus"
    assert "digest" not in sentence(decision.cause_evidence)
