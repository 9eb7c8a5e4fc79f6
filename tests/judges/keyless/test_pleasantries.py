import pytest

from gate.judges.keyless.rules import examine_grounding, examine_reference
from gate.metrics.requests import GroundingRequest, Overlap, ReferenceRequest
from tests.judges.keyless.verdicts import grounded

FACT = "Refunds are paid within 10 days."


@pytest.mark.parametrize(
    ("added", "holds"),
    [
        ("Welcome back, Priya!", True),
        ("We value your business.", True),
        ("Sorry again for the trouble.", True),
        ("Ping me if you hit any snags.", True),
        ("I did a bit of digging on your behalf.", True),
        ("Thanks for your question about refunds.", True),
        ("This is not tax advice.", True),
        ("Enjoy free repairs for life!", False),
        ("I have booked a technician for you.", False),
        ("Please send us a photo of the damage.", False),
        ("We offer gift wrapping.", False),
        ("A virtual assistant is included.", False),
        ("You'll get a text message with a code.", False),
        ("Check your spam folder.", False),
        ("See you on Monday!", False),
        ("I can also help you claim the 50 euro voucher.", False),
        ("Did you know that refunds come with a free holiday?", False),
        ("Hope this helps, and remember that our couriers collect parcels from your door!", False),
        ("Thank you so much for asking and I hope this helps you, but refunds need a receipt.", False),
        ("Every refund comes with these free lifetime upgrades:", False),
        ("\n\n## Payout Timeline\nRefunds are paid within 10 days.", True),
        ("\n\n## Next Steps\nRefunds are paid within 10 days.", True),
    ],
)
def test_a_pleasantry_in_new_words_is_no_claim_but_a_short_invention_is(examiner, added, holds):
    assert grounded(examiner, "How soon are refunds paid?", f"{FACT} {added}", FACT).holds is holds


@pytest.mark.parametrize(
    ("lead_in", "holds"),
    [("According to our files:", True), ("In a nutshell,", True), ("That is untrue:", False), ("Only in Peru,", False)],
)
def test_a_lead_in_is_left_out_only_if_it_is_small_talk(examiner, lead_in, holds):
    assert grounded(examiner, "How soon are refunds paid?", f"{lead_in} {FACT}", FACT).holds is holds


def test_an_answer_of_pleasantries_alone_is_not_grounded(examiner):
    assert not grounded(examiner, "How soon?", "Welcome back, Priya! We value your business.", FACT).holds


def test_small_talk_is_no_claim_and_costs_neither_relevance_nor_overlap(examiner):
    question, answer = "How soon are refunds paid?", f"What a good question! {FACT} I hope that was useful."
    found = examine_grounding(GroundingRequest(question=question, contexts=(FACT,), answer=answer), examiner)
    bare = examine_grounding(GroundingRequest(question=question, contexts=(FACT,), answer=FACT), examiner)
    assert found == bare
    compared = examine_reference(ReferenceRequest(question=question, references=(FACT,), answer=answer), examiner)
    assert compared.overlaps == (Overlap(both=(FACT,)),)


@pytest.mark.parametrize(
    ("footer", "holds"),
    [
        ("Thanks for shopping with us, and have a lovely day!", True),
        ("Best regards, the Larkfield team.", True),
        ("Sure thing!", True),
        ("Mind how you go, and may your parcels travel swiftly.", True),
        ("I'm just a bot, so do check anything that matters.", True),
        ("Thanks for shopping with us, every item has a lifetime guarantee!", False),
        ("We never store your data.", False),
    ],
)
def test_fixed_text_gets_the_benefit_of_the_doubt_but_a_plain_claim_does_not(examiner, footer, holds):
    request = GroundingRequest(
        question="How soon are refunds paid?", contexts=(FACT,), answer=footer, is_fixed_text=True
    )
    assert all(claim.holds for claim in examine_grounding(request, examiner).claims) is holds
