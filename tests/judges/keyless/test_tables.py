import pytest

from gate.judges.keyless.tables import as_markdown
from tests.judges.keyless.verdicts import grounded

BOATS = "| Boat | Range | Heated |\n|---|---|---|\n| Tern 2 | 40 km | no |\n| Skua | 75 km | yes |\n"
BOATS += "| Skua Pro | 110 km | yes |"


@pytest.mark.parametrize(
    "table",
    [
        "<table><tr><th>Zone</th><th>Fee</th></tr><tr><td>North</td><td>$8</td></tr><tr><td>Quay<td><b>$15</b></table>",
        "Zone,Fee\r\nNorth,$8\r\nQuay,$15\r\n",
        "Zone\tFee\nNorth\t$8\nQuay\t$15",
        "| Zone | Fee | |---|---| | North | $8 | | Quay | $15 |",
        "The fee is $8 in the North zone and $15 in the Quay zone.",
    ],
)
def test_a_value_keeps_its_row_in_every_layout(examiner, table):
    question = "What is the fee in the Quay zone?"
    verdicts = [grounded(examiner, question, f"The fee in the Quay zone is {fee}.", table) for fee in ("$15", "$8")]
    assert [verdict.holds for verdict in verdicts] == [True, False]


@pytest.mark.parametrize(
    ("question", "answer", "holds"),
    [
        ("What is the range of the Skua?", "The Skua has a range of 75 km.", True),
        ("What is the range of the Skua?", "The Skua has a range of 110 km.", False),
        ("What is the range of the Skua?", "40 km", False),
        ("Is the Tern 2 heated?", "It is not heated.", True),
        ("Is the Tern 2 heated?", "It is heated.", False),
    ],
)
def test_rows_that_share_a_unit_or_a_part_of_their_name_stay_apart(examiner, question, answer, holds):
    assert grounded(examiner, question, answer, BOATS).holds is holds


@pytest.mark.parametrize("text", ["One, two\nThree, four\nFive, six", "1,200 sold\n1,300 kept\n2,100 lost", "<table>"])
def test_prose_is_no_table(text):
    assert as_markdown(text).strip() == text


def test_a_unit_that_only_the_wrong_row_has_does_not_speak_for_that_row(examiner):
    table = "| Locker | Storage |\n|--|--|\n| Silver | 100 GB |\n| Gold | 1 TB |"
    assert not grounded(examiner, "What does Silver include?", "Silver has 1 TB of storage.", table).holds
