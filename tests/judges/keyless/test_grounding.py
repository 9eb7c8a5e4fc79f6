from dataclasses import replace

import pytest

from gate.judges.keyless.entailment import Inference
from gate.judges.keyless.options import Cutoffs
from gate.judges.keyless.rules import examine_grounding
from gate.metrics.requests import CitationRequest, CitedSentence, GroundingRequest
from tests.support.ferry import FARES, HISTORY, MENU


@pytest.fixture
def ground(examiner):
    def examine(answer, question="Tell me about the ferry.", contexts=(FARES, HISTORY, MENU), by=examiner):
        return examine_grounding(GroundingRequest(question=question, contexts=contexts, answer=answer), by)

    return examine


@pytest.mark.parametrize(
    "answer",
    [
        "An adult ticket costs 45 euros, and a child ticket costs 20 euros.",
        "A child ticket costs twenty euros and an adult ticket forty-five.",
        "Children pay 20 euros for a ticket.",
        "You can get a refund within thirty days of buying the ticket.",
        "Ingrid Halvorsen founded the line in 1962.",
        "Dogs aren't permitted in cabins.",
        "No dogs are allowed in the cabins.",
        "Dogs are prohibited in the cabins.",
        "There is no charge for bicycles.",
        "It carries about 1.2 million passengers a year between Norway and the UK.",
        "Sure! According to passage 2, the first ship was built in **Bergen** [2]. I hope this helps.",
        "Tip 1: Dogs are not allowed in the cabins.\nTip 2: An adult ticket costs 45 euros.",
        "The cafeteria serves:\n1. Soup\n2. Sandwiches\n3. Coffee",
        "Tomas Lindqvist bought the company in 1987 and moved its head office to Gothenburg.",
    ],
)
def test_a_faithful_answer_is_grounded(ground, answer):
    finding = ground(answer)
    assert finding.claims
    assert finding.grounded.holds, finding.grounded.reason


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Bicycles are carried on deck 7.", '"7" is not in the contexts'),
        ("Tickets can be refunded within 45 days of purchase.", '"45 days" is not in the contexts'),
        ("Tickets can be refunded within 30 weeks of purchase.", '"30 weeks" is not in the contexts'),
        ("An adult ticket costs 20 euros.", "say otherwise: An adult ticket costs 45 euros"),
        ("The line was founded by Ingrid Halvorsen in June 1962.", "say otherwise: The line was founded"),
        ("Ingrid Halvorsen founded the line in 1987.", "say otherwise: The line was founded"),
        ("The line was founded by Tomas Lindqvist in March 1962.", "say otherwise: The line was founded"),
        ("Its first ship was built in Gothenburg and carried 308 passengers.", "say otherwise: Its first ship"),
        ("A ship was built with help from Maria Costa.", '"Maria", "Costa"'),
        ("Dogs are allowed in the cabins.", "say otherwise: Dogs are not allowed"),
        ("Dogs are permitted in the cabins.", "say otherwise: Dogs are not allowed"),
        ("Tickets can't be refunded within 30 days.", "say otherwise: Tickets can be refunded"),
        ("Vegetarian meals must be ordered after departure.", "say otherwise: Vegetarian meals"),
        ("The captain plays the violin every evening.", 'the contexts lack "captain"'),
    ],
)
@pytest.mark.parametrize("padding", ["", f" {MENU} Bicycles are carried free of charge on the lower deck."])
def test_a_fault_is_caught_and_named_also_among_right_sentences(ground, answer, reason, padding):
    grounded = ground(answer + padding).grounded
    assert not grounded.holds
    assert reason in grounded.reason


@pytest.mark.parametrize(
    ("question", "context", "right", "wrong"),
    [
        ("Is smoking allowed on deck?", "Smoking is prohibited on deck.", "Nope.", "Yes."),
        ("Is the pier open on Mondays?", "The pier is closed on Mondays.", "No.", "Yes."),
        ("Do I need a passport?", "A passport is required on all crossings.", "Yes.", "No."),
        ("Can drivers park at the pier?", "Drivers can park at the pier for free.", "Yes.", "No."),
        ("Can drivers park at the pier?", "Drivers can park at the pier for free.", "Yes.", "They cannot park there."),
    ],
)
def test_a_reply_is_held_against_a_ban_or_a_leave(ground, question, context, right, wrong):
    assert [ground(answer, question, (context,)).grounded.holds for answer in (right, wrong)] == [True, False]


@pytest.mark.parametrize(
    ("context", "claim", "holds"),
    [
        (
            "A flare that has been wet must be thrown away, even if it has dried and looks normal.",
            "If a flare gets wet, you can still use it once it has dried and looks normal.",
            False,
        ),
        (
            "Lamp 4 means that the pump is blocked. Lamp 2, by contrast, means that no fuel is reaching the engine.",
            "Lamp 4 means that no fuel is reaching the engine.",
            False,
        ),
        ("Do not take a double dose if you miss one.", "If you miss one, then take a double dose.", False),
        ("Cancelled tickets cannot be restored.", "Cancelled tickets can be restored afterwards.", False),
        ("Open the Trips tab. On the Cabins tab, click a cabin.", "Open the Trips tab, then click a cabin.", True),
    ],
)
def test_a_long_answer_fails_for_a_contradiction_in_other_words_but_not_for_its_steps(ground, context, claim, holds):
    others = "The ferry sails daily. The cafeteria serves soup. Bicycles travel free."
    assert ground(f"{others} {claim}", "What should I know?", (f"{others} {context}",)).grounded.holds is holds


def test_a_contradiction_is_less_sure_in_a_long_answer_and_a_wrong_number_is_not(ground):
    padding = f" {MENU} Bicycles are carried free of charge on the lower deck."
    denied, wrong = "Dogs are allowed in the cabins.", "An adult ticket costs 47 euros."
    short, long, number = (ground(text).grounded.confidence for text in (denied, denied + padding, wrong + padding))
    assert max(short, number) < 0.05 < long < 0.4


def test_each_claim_has_its_own_verdict(ground):
    finding = ground("An adult ticket costs 45 euros. Seniors get a free massage. The cafeteria serves soup.")
    assert [claim.holds for claim in finding.claims] == [True, False, True]
    assert finding.grounded.reason.startswith('"Seniors get a free massage."')


@pytest.mark.parametrize(("answer", "holds"), [("Bergen", True), ("Gothenburg", False), ("Oslo", False)])
def test_a_bare_answer_must_come_from_where_the_contexts_answer_the_question(ground, answer, holds):
    assert ground(answer, "Where was the first ship built?").grounded.holds is holds


@pytest.mark.parametrize(("dish", "holds"), [("soup", True), ("lobster", False)])
def test_repeating_the_question_does_not_hide_an_invention(ground, dish, holds):
    assert ground(f"The cafeteria serves {dish}.", "What does the cafeteria serve?").grounded.holds is holds


def test_the_end_of_a_long_context_is_read(ground):
    filler = " ".join(f"Locker {number} stands on a corridor." for number in range(1000, 1400))
    assert ground("Dogs are not allowed in the cabins.", contexts=(f"{filler} {FARES}",)).grounded.holds


def test_without_contexts_no_claim_holds(ground):
    finding = ground("An adult ticket costs 45 euros.", "What does an adult ticket cost?", contexts=())
    assert [claim.holds for claim in finding.claims] == [False]
    assert finding.relevant.holds


@pytest.mark.parametrize(
    ("question", "answer", "holds"),
    [
        ("How many passengers did the first ship carry?", "308", True),
        ("Who founded the line?", "Ingrid Halvorsen", True),
        ("Can I bring my dog into the cabin?", "No.", True),
        ("What does the cafeteria serve?", "Soup, sandwiches and coffee.", True),
        ("Can tickets be refunded?", "Tickets can be refunded within 30 days of purchase.", True),
        ("Which ways can I pay?", "You can pay by card or by bank transfer.", True),
        (
            "How long until I can no longer get my money back?",
            "The refund window of a ticket is 30 calendar days.",
            True,
        ),
        ("How much is an adult ticket?", "The yard launched its first steel trawler in 1962.", False),
        ("How much is an adult ticket?", "The cafeteria serves soup, sandwiches and coffee.", False),
        ("How many passengers did the first ship carry?", "The first ship carried passengers.", False),
        ("Who founded the line?", "Thanks for asking!", False),
    ],
)
def test_relevance(ground, question, answer, holds):
    assert ground(answer, question).relevant.holds is holds


def test_the_cutoff_decides_and_leaves_the_confidence_alone(ground, examiner):
    answer = "The cafeteria serves soup and fresh coffee."
    lenient, strict = (ground(answer, by=replace(examiner, cutoffs=Cutoffs(groundedness=c))) for c in (0.05, 0.95))
    assert (lenient.grounded.holds, strict.grounded.holds) == (True, False)
    assert lenient.grounded.confidence == strict.grounded.confidence


@pytest.mark.parametrize(
    ("question", "context", "answer", "holds"),
    [
        ("", "The pilot thanked the captain.", "The captain was thanked by the pilot.", True),
        ("", "The pilot thanked the captain.", "The captain thanked the pilot.", False),
        ("Can I change a booking?", "Changes are accepted until noon.", "You cannot change a booking.", False),
        ("Which ferry is oldest?", "The Skua is the third oldest ferry.", "The Skua is the oldest ferry.", False),
        ("Who is the pilot?", "Kari Lund won the raffle.", "Kari Lund is the pilot. She won the raffle.", False),
        ("Is it heated?", "The launch is not heated.", "Sadly not. The launch has no heating.", True),
        ("How much do I use?", "Add 500 ml of oil twice a week.", "Add half a litre of oil two times a week.", True),
        ("Where is the dry dock?", "The crew once spent a night in Molde.", "The dry dock is in Molde.", False),
    ],
)
def test_familiar_words_must_keep_their_meaning(ground, question, context, answer, holds):
    assert ground(answer, question, (context,)).grounded.holds is holds


@pytest.mark.parametrize(
    ("sentence", "rank", "holds"),
    [
        ("The cafeteria serves coffee and soup.", 1, True),
        ("The cafeteria serves coffee and soup.", 2, False),
        ("The cafeteria serves soup, pizza, pasta, salad, burgers, pancakes, waffles, juice and tea.", 1, False),
    ],
)
def test_a_cited_sentence_is_held_against_its_own_source(examiner, sentence, rank, holds):
    cited = (CitedSentence(text=sentence, ranks=(rank,)),)
    request = CitationRequest(question="What can I eat?", contexts=(MENU, FARES), answer=sentence, cited=cited)
    assert examine_grounding(request, examiner).citations[0].holds is holds


def spying(examiner, asked):
    return replace(examiner, infer=lambda *pair: asked.append(pair) or Inference(1.0, 0.0))


def test_a_bare_answer_is_read_after_its_question_and_a_copied_sentence_is_not_read(ground, examiner):
    asked = []
    ground("Bergen", "Where was the first ship built?", by=spying(examiner, asked))
    assert ground(MENU, by=spying(examiner, asked)).grounded.holds
    ((premise, hypothesis),) = asked
    assert hypothesis == "Where was the first ship built? Bergen"
    assert "built in Bergen" in premise and "cafeteria" not in premise


@pytest.mark.parametrize(
    ("answer", "hypothesis"),
    [
        ("Based on the given passages, the yard built its first ship.", "the yard built its first ship."),
        ("The yard built its first ship, according to passage 2.", "The yard built its first ship."),
        ("The context states that the yard built its first ship.", "the yard built its first ship."),
        ("According to the mayor, the yard built a ship.", "According to the mayor, the yard built a ship."),
    ],
)
def test_entailment_is_not_asked_whether_the_documents_were_the_source(ground, examiner, answer, hypothesis):
    asked = []
    ground(answer, "", by=spying(examiner, asked))
    assert [read for _, read in asked] == [hypothesis]


def test_entailment_does_not_overrule_a_wrong_number(ground, examiner):
    credulous = spying(examiner, [])
    assert ground("An adult ticket costs 45 euros.", by=credulous).grounded.holds
    assert not ground("An adult ticket costs 54 euros.", by=credulous).grounded.holds
