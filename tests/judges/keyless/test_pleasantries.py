import pytest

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
        ("I have booked a technician for you.", False),
        ("Please send us a photo of the damage.", False),
        ("We offer gift wrapping.", False),
        ("A virtual assistant is included.", False),
        ("Check your spam folder.", False),
        ("See you on Monday!", False),
    ],
)
def test_a_pleasantry_in_new_words_is_no_claim_but_a_short_invention_is(examiner, added, holds):
    assert grounded(examiner, "How soon are refunds paid?", f"{FACT} {added}", FACT).holds is holds


def test_an_answer_of_pleasantries_alone_is_not_grounded(examiner):
    assert not grounded(examiner, "How soon?", "Welcome back, Priya! We value your business.", FACT).holds
