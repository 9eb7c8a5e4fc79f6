import pytest

from gate.judges.keyless.rules import examine_reference
from gate.metrics.requests import Overlap, ReferenceRequest
from tests.support.ferry import FARES, MENU

SEATS = "How many passengers did the first ship carry?"
REFUND = "How long do I have to ask for a refund?"
REFUND_RULE = "Tickets can be refunded within 30 days of purchase."
FARE = "How much is an adult ticket?"
DOGS = "Are dogs allowed in the cabins?"
BOARDING = "What do I need to board?"
BIKES = "What should I do with my bicycle?"
BIKE_RULE = "Leave the bicycle on the lower deck and lock it to the rail."


@pytest.fixture
def compare(examiner):
    def examine(question, answer, *references):
        return examine_reference(ReferenceRequest(question=question, references=references, answer=answer), examiner)

    return examine


@pytest.mark.parametrize(
    ("question", "reference", "answer", "holds"),
    [
        (SEATS, "308", "308", True),
        (SEATS, "308", "Good question! It carried three hundred and eight passengers [1].", True),
        (SEATS, "308", "It carried 3080 passengers.", False),
        (SEATS, "308", "It did not carry 308 passengers.", False),
        (SEATS, "308 passengers", "The first ship carried passengers.", False),
        (REFUND, REFUND_RULE, REFUND_RULE, True),
        (REFUND, REFUND_RULE, "30 days.", True),
        (REFUND, REFUND_RULE, "You have thirty days from the day you buy the ticket.", True),
        (REFUND, REFUND_RULE, "Tickets can be refunded within 14 days of purchase.", False),
        (REFUND, REFUND_RULE, "Tickets can be refunded within 30 weeks of purchase.", False),
        (REFUND, REFUND_RULE, "Tickets can be refunded after purchase.", False),
        (REFUND, REFUND_RULE, "Tickets cannot be refunded within 30 days of purchase.", False),
        (REFUND, REFUND_RULE, "The cafeteria serves soup.", False),
        (
            FARE,
            "An adult ticket costs 45 euros.",
            "A child ticket costs 20 euros. An adult ticket costs 45 euros.",
            True,
        ),
        (
            FARE,
            "An adult ticket costs 45 euros.",
            "A child ticket costs 45 euros. An adult ticket costs 20 euros.",
            False,
        ),
        (
            "What is not insured?",
            "Damage from rust or ice.",
            "The policy does not cover damage from rust or ice.",
            True,
        ),
        (BIKES, BIKE_RULE, "Lock it to the railing on the lower deck.", True),
        (BIKES, BIKE_RULE, "Take the bicycle to your cabin.", False),
        (DOGS, "No", "No, they stay on deck.", True),
        (DOGS, "No", "Dogs are not allowed in the cabins.", True),
        (DOGS, "No", "Yes.", False),
        ("Does the Tern carry cars?", "The Tern carries cars.", "The Tern is new. It doesn't carry cars.", False),
        (DOGS, "Yes", "The cafeteria serves soup.", False),
        (DOGS, "No, dogs are not allowed in the cabins.", "No.", True),
        (DOGS, "No, dogs are not allowed in the cabins.", "Yes, dogs are allowed in the cabins.", False),
        (DOGS, "Dogs are not allowed in the cabins.", "Yes.", False),
        (DOGS, "Dogs are not allowed in the cabins.", "No.", True),
        ("Who founded the line?", "Ingrid Halvorsen", "It was Ingrid Halvorson.", True),
        ("Who founded the line?", "Ingrid Halvorsen", "Tomas Lindqvist", False),
        ("Who founded the line?", "Ingrid Halvorsen", "It was Ingrid Lindqvist.", False),
        ("Where was the engine made?", "Austria", "In Australia.", False),
        ("Where was the engine made?", "Niger", "In Nigeria.", False),
        ("Where does it sail to?", "the United Kingdom", "To the UK.", True),
        ("Which band plays on board?", "The Who", "The Who play on Fridays.", True),
        (REFUND, "30 days", "You have 30 days or 45 days.", False),
        (REFUND, "30 days", "Either 14 or 30 days.", False),
        (REFUND, "30 days", "It might be 30 days, but it may also be 60 days.", False),
        (REFUND, "30 days", "30 days, 45 days or 60 days.", False),
        (REFUND, "30 days", "Between 10 and 30 days.", False),
        (REFUND, "30 days", "You have 30 days for a refund and 60 days for an exchange.", True),
        (REFUND, "30 days", "You have 14 days to ask for a refund, which you can pay to extend to 30 days.", False),
        (REFUND, "30 days", "You have 30 days to ask for a refund, which you can pay to extend to 60 days.", True),
        ("What is the most I may take a day?", "200 mg", "The daily maximum is 400 mg, as two doses of 200 mg.", False),
        (REFUND, "30 days", "You have 30 days, or 720 hours.", True),
        (REFUND, "30 days", "It is untrue that you have 30 days.", False),
        (REFUND, "30 days", "You have more than 30 days.", False),
        ("Where was it built?", "Bergen", "It was built in Molde or Bergen.", False),
        ("Who owns the line?", "The Moe Trust and The Holt Group", "The Moe Trust", False),
        ("What was the margin?", "7.3%", "Profit was 146 and sales were 1,993, so the margin was 7.33%.", True),
        ("What was the margin?", "7.3%", "Profit was 146 and sales were 1,893, so the margin was 7.71%.", False),
        ("How do I stop the pump?", "Pass power=None.", "Pass `power=None` to switch the pump off.", True),
        ("When was it founded?", "March 1962", "On 1962-03-14.", True),
        (
            DOGS,
            "No, but they may stay in the kennels on deck.",
            "Yes, and they may stay in the kennels on deck.",
            False,
        ),
        ("When was it founded?", "March 1962", "In June 1962.", False),
        ("How long is the crossing?", "90 minutes", "An hour and a half.", True),
        ("Where do I book a cabin?", "The FjordBook portal", "In FjordBook.", True),
        ("Which variable sets the pump speed?", "TERN_PUMP_SPEED", "Set `TERN_PUMP_SPEED`.", True),
        ("Which variable sets the pump speed?", "TERN_PUMP_SPEED", "Use `TERN_PUMP_MODE` to set the speed.", False),
        ("Which variable sets the pump speed?", "TERN_PUMP_SPEED", r"Set TERN\_PUMP\_SPEED.", True),
        ("How do I claim a refund?", "Submit a form in FjordBook.", "FjordBook is down at the moment.", False),
        ("What do I add next?", "2 teaspoons of baking soda", "Add 2 teaspoons of baking powder.", False),
        (REFUND, "You have 30 days, and the request must be sent in writing to Sales.", "30 days.", True),
        ("Who built the ship?", "the family firm Moe Verft", "Moe Verft", True),
        (BOARDING, "Photo ID and proof of purchase", "Just a photo ID.", False),
        (BOARDING, "Photo ID and proof of purchase", "Bring proof of purchase and an ID with a photo.", True),
        ("Can I rebook?", "Yes, until two days ahead, since seats are held for you.", "Yes, until 2 days ahead.", True),
        ("Where is the hull made?", "Norway", "It is designed in Norway, but the hull is made in Poland.", False),
    ],
)
def test_correctness(compare, question, reference, answer, holds):
    correct = compare(question, answer, reference).correct
    assert correct.holds is holds, correct


def test_the_reason_names_both_numbers(compare):
    assert compare(SEATS, "It carried 380.", "308").correct.reason == "the answer has 380 where the reference has 308"


def test_the_best_reference_counts_and_each_has_its_overlap(compare):
    finding = compare("Where was it built?", "In Bergen.", "Norway's west coast", "Bergen")
    assert finding.correct.holds
    assert finding.overlaps == (
        Overlap(answer_only=("In Bergen.",), reference_only=("Norway's west coast",)),
        Overlap(both=("Bergen",)),
    )


def test_claims_are_sorted_by_where_they_appear(compare):
    shared, extra, lacking = "An adult ticket costs 45 euros.", "The cafeteria serves soup.", "Bicycles travel free."
    (overlap,) = compare("What are the fares?", f"{shared} {extra}", f"{shared} {lacking}").overlaps
    assert overlap == Overlap(both=(shared,), answer_only=(extra,), reference_only=(lacking,))


def test_an_answer_that_only_pastes_its_passages_is_not_correct(examiner):
    request = ReferenceRequest(question=FARE, references=("45 euros",), answer=f"{FARES} {MENU}")
    plain, pasted = (examine_reference(request.replace(pastes_contexts=flag), examiner) for flag in (False, True))
    assert (plain.correct.holds, pasted.correct.holds) == (True, False)
    assert not pasted.overlaps[0].both
