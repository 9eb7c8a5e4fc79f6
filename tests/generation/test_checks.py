import pytest

from gate.generation.drafts import Draft
from gate.generation.formats import Block
from gate.generation.passages import Passage
from gate.generation.prompts import Written, read_written


def result(quote, question="Which?", reference="That."):
    passage = Passage("a.md", (), (Block("prose", quote),))
    read = read_written(Written(quotes=[quote], question=question, reference=reference), [passage])
    return "kept" if isinstance(read, Draft) else read


THAI = "ผู้โดยสารสามารถนำกระเป๋าเดินทางขึ้นเรือได้สองใบโดยไม่เสียค่าธรรมเนียมเพิ่มเติม"
JAPANESE = "フェリーの乗船券は出発の三十分前まで港の窓口で払い戻しができます。"


@pytest.mark.parametrize(
    ("quote", "question", "expected"),
    [
        (THAI, "กระเป๋าเดินทางขึ้นเรือมีได้กี่ใบ", "kept"),
        (THAI, "ผู้โดยสารสามารถนำกระเป๋าเดินทางขึ้นเรือได้สองใบโดยไม่เสียอะไร", "question copies its quote"),
        (JAPANESE, "フェリーの乗船券はいつまでキャンセルできますか", "kept"),
        (JAPANESE, "フェリーの乗船券は出発の三十分前まで何ができますか", "question copies its quote"),
    ],
)
def test_without_spaces_a_shared_term_is_no_copy_and_a_shared_clause_is(quote, question, expected):
    assert result(quote, question) == expected


@pytest.mark.parametrize(
    ("quote", "reference", "expected"),
    [
        ("船票每张三百元，儿童票150元。", "300元", "kept"),
        ("Die Fähre fasst zweihundert Gäste und 12 Autos.", "200 Gäste", "kept"),
        ("A berth costs two hundred crowns, and power 15 crowns.", "200 crowns", "kept"),
        ("تتسع العبارة لعدد ٢٥٠ راكبا", "250 راكبا", "kept"),
        ("The ferry cost 1.5 million crowns.", "1,500,000 crowns", "kept"),
        ("The ferry takes 1,200 guests.", "1200 guests", "kept"),
        ("The ferry takes 1,200 guests.", "120 guests", "reference unsupported"),
        ("Tickets last 30 days.", "14 days", "reference unsupported"),
        ("船票每张150元。", "300元", "reference unsupported"),
    ],
)
def test_only_a_figure_that_replaces_the_quotes_is_dropped_without_a_review(quote, reference, expected):
    assert result(quote, reference=reference) == expected
