"""The rows of the metrics: their figures, their marks and their order."""

import pytest

from gate.report import render_comment
from gate.report.view import View
from tests.support.reports import outcome_of
from tests.support.runs import SKIP, make_run
from tests.support.verdicts import ones

METRICS = ("faithfulness", "correctness", "groundedness", "context_recall", "mrr")
MAIN = make_run({name: ones(40) for name in METRICS})


def view_of(main=MAIN, limits=None, **scores):
    return View(outcome_of(make_run({name: scores.get(name, ones(40)) for name in METRICS}, limits=limits), main))


def row_of(name, after, before):
    (row,) = (row for row in View(outcome_of(make_run(after), make_run(before))).rows if row.name == name)
    return row


def names(rows):
    return [row.name for row in rows]


def test_the_same_cases_leave_one_key_row_for_each_stage():
    view = view_of(**dict.fromkeys(METRICS, ones(40, wrong=3)))

    assert names(view.key_rows) == ["correctness", "context_recall", "overall"]
    assert {row.name: row.echoes for row in view.rows if row.echoes} == {
        "faithfulness": "correctness",
        "groundedness": "correctness",
        "mrr": "context_recall",
    }


def test_a_metric_that_other_cases_moved_is_a_key_row():
    view = view_of(correctness=ones(40, wrong=10), faithfulness=ones(40, wrong=10)[::-1])

    assert {"correctness", "faithfulness"} <= {*names(view.key_rows)}


def test_a_metric_past_its_limit_repeats_no_other():
    view = view_of(limits={"faithfulness": {"min": 0.9}}, **dict.fromkeys(METRICS, ones(40, wrong=10)))

    assert {"correctness", "faithfulness"} <= {row.name for row in view.rows if not row.echoes}


def test_a_pass_sums_the_table_up_by_its_overall():
    view = view_of(mrr=[SKIP] * 40, main=make_run({name: [SKIP if name == "mrr" else 1] * 40 for name in METRICS}))

    assert "<summary>Scores: overall 1.00 → 1.00</summary>" in render_comment(view.outcome)


def test_no_figure_is_called_good_beside_a_failure_that_it_would_belie():
    view = view_of(limits={"faithfulness": {"min": 1}}, faithfulness=ones(40, wrong=1))

    assert {row.name for row in view.rows if row.rating != "good"} == {"faithfulness", "overall"}


def test_retrieval_comes_first():
    comment = render_comment(outcome_of(MAIN, None))

    assert comment.index("| **Retrieval** | context_recall |") < comment.index("| **Generation** | faithfulness |")


def test_the_weakest_tag_comes_first_whether_or_not_it_moved():
    tags = {index: {"tags": (("billing", "setup", "hours")[index % 3],)} for index in range(30)}
    before, after = ([(low, 0.3, 1)[index % 3] for index in range(30)] for low in (1, 0.7))
    view = View(outcome_of(*(make_run({"faithfulness": scores}, cases=tags) for scores in (after, before))))

    assert [tag.tag for tag in view.tags] == ["setup", "billing", "hours"]


def test_a_tag_that_fell_to_nothing_has_no_tick():
    tags = {index: {"tags": ("billing" if index < 2 else "setup",)} for index in range(40)}
    comment = render_comment(outcome_of(*(make_run({"correctness": ones(40, wrong=n)}, cases=tags) for n in (2, 0))))

    assert "| `billing` | 2 | ⚠️ correctness | 1.00 | 0.00 |" in comment
    assert "| `setup` | 38 | correctness | 1.00 | 1.00 |" in comment


def test_a_metric_that_fell_on_too_few_cases_to_test_has_no_tick():
    row = row_of("faithfulness", {"faithfulness": [0.7, 0.8, 1]}, {"faithfulness": [1, 1, 1]})

    assert (row.status, row.mark, row.held) == ("pass", "slipped", False)


def test_a_metric_that_is_at_its_worst_on_main_has_no_tick():
    scores = {"correctness": [0] * 20, "mrr": ones(20)}

    assert (row_of("correctness", scores, scores).at_worst, row_of("mrr", scores, scores).mark) == (True, "pass")
    assert "✅ correctness" not in render_comment(outcome_of(make_run(scores), make_run(scores)))


def test_the_figure_is_over_all_cases_and_the_change_over_those_that_both_have():
    row = row_of("faithfulness", {"faithfulness": [0.9] * 6 + [0] * 6}, {"faithfulness": [0.9] * 6})

    assert (row.before, row.after, row.change) == ("0.90", "0.45", "0.00")
    assert row.change_scope == "on the 6 cases that both have"


@pytest.mark.parametrize(
    ("before", "after", "written"),
    [(400.4, 1201.3, ("400", "1,201", "+801")), (31.6, 32.4, ("32", "32", "0")), (32.4, 32.6, ("32", "33", "+1"))],
)
def test_a_change_in_whole_numbers_agrees_with_them(before, after, written):
    row = row_of("context_words", *({"correctness": ones(3), "context_words": [n] * 3} for n in (after, before)))

    assert (row.before, row.after, row.change, row.interval) == (*written, "")
