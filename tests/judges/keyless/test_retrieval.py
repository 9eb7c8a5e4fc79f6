from dataclasses import replace

import pytest

from gate.judges.keyless.rules import examine_retrieval
from gate.metrics.requests import RetrievalRequest
from tests.support.ferry import FARES, HISTORY, MENU

SEATS = "How many passengers did the first ship carry?"
CHESS = "The chess club met in room 308 of the library, and studied rook endings."


@pytest.fixture
def retrieve(examiner):
    def examine(question, contexts, *references):
        return examine_retrieval(
            RetrievalRequest(question=question, contexts=contexts, references=references), examiner
        )

    return examine


def flags(judgements):
    return [judgement.holds for judgement in judgements]


@pytest.mark.parametrize("references", [(), ("308",), ("The first ship carried 308 passengers.",), ("Yes",)])
def test_usefulness_follows_the_context_to_its_rank(retrieve, references):
    assert flags(retrieve(SEATS, (HISTORY, FARES, MENU), *references).useful) == [True, False, False]
    assert flags(retrieve(SEATS, (MENU, FARES, HISTORY), *references).useful) == [False, False, True]


def test_one_good_context_makes_the_retrieval_relevant(retrieve):
    found = retrieve(SEATS, (MENU, HISTORY)).relevant
    assert found.holds
    assert found.reason.startswith("context 2:")
    assert not retrieve(SEATS, (MENU, CHESS)).relevant.holds


def test_a_bare_reference_that_turns_up_by_chance_does_not_count(retrieve):
    by_chance, truly = retrieve(SEATS, (CHESS,), "308"), retrieve(SEATS, (HISTORY,), "308")
    assert flags([by_chance.relevant, *by_chance.useful, *by_chance.statements[0]]) == [False] * 3
    assert flags([truly.relevant, *truly.useful, *truly.statements[0]]) == [True] * 3


def test_each_statement_of_each_reference_is_looked_for(retrieve):
    reference = "Adults pay 45 euros for a ticket. Vegetarian meals are ordered before departure."
    found = retrieve("What should I know before I sail?", (FARES,), reference, "A ticket costs 54 euros.")
    assert [flags(statements) for statements in found.statements] == [[True, False], [False]]


def test_two_contexts_that_each_hold_a_statement_are_both_useful(retrieve):
    reference = "Adults pay 45 euros for a ticket. Vegetarian meals are ordered before departure."
    assert flags(retrieve("What should I know?", (FARES, HISTORY, MENU), reference).useful) == [True, False, True]


def test_recall_needs_no_question(retrieve):
    assert flags(retrieve("", (HISTORY,), "Bergen").statements[0]) == [True]


def test_blank_contexts(retrieve):
    found = retrieve(SEATS, ("", " "), "308")
    assert flags([found.relevant, *found.useful, *found.statements[0]]) == [False] * 4


def test_contexts_are_not_embedded_once_one_is_known_to_hold_the_answer(examiner):
    embedded = []
    counting = replace(examiner, embed=lambda texts: embedded.extend(texts) or examiner.embed(texts))
    reference = "The yard launched its first steel trawler from the northern slipway."
    contexts = ("Lunch is served at noon.", reference, "Parking is free on Sundays.")
    request = RetrievalRequest(
        question="Where was the first trawler launched?", contexts=contexts, references=(reference,)
    )
    finding = examine_retrieval(request, counting)
    assert [useful.holds for useful in finding.useful] == [False, True, False]
    assert finding.relevant.holds and finding.relevant.reason.startswith("context 2: ")
    assert [text for text in contexts if text in embedded] == [reference]
