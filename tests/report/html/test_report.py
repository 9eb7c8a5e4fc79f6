import pytest

from gate.metrics import summarize
from gate.records.privacy import hide_run
from gate.report import headline, sentence
from gate.report.html import plots, render_html, trend_data
from gate.report.view import View
from tests.support.pages import Page, decided, ferries
from tests.support.project import invented
from tests.support.reports import BAD_INPUT, SKIPPED, UNCHANGED, crowded, unevaluated
from tests.support.runs import (
    OTHER_JUDGE,
    SKIP,
    crash,
    entry,
    make_run,
    refusal,
    run_of,
    with_entries,
)


def page_of(outcome):
    return Page(render_html(outcome))


def test_the_summary_has_the_verdict_the_changes_and_the_groups():
    outcome = ferries()
    text = page_of(outcome).text
    assert headline(outcome.decision) in text
    assert "context_recall pass 0.80 from 0.800.00" in text
    assert "6 worse, 6 better" in text
    assert "low_recall 12 of 60" in text
    assert "the judge timed out" in text


def test_cases_are_flagged_and_the_gravest_come_first():
    cases = page_of(ferries(10)).cases()
    assert {name: case["flags"] for name, case in cases.items() if case["flags"]} == {
        "f1": ["worse", "failing"],
        "f2": ["better"],
        "f3": ["errored"],
        "f4": ["failing"],
    }
    assert list(cases)[:5] == ["f1", "f3", "f4", "f2", "f0"]


def test_a_passage_is_stored_once_however_many_cases_retrieved_it():
    assert render_html(ferries()).count("The fares page of the timetable. " * 5) == 1


def test_a_missing_score_has_its_reason_and_no_number():
    page = page_of(decided(make_run({"correctness": [SKIP, 1]})))
    position = page.cases()["q000"]["now"]["scores"][0]
    assert page.data["table"]["scores"][position] == [None, "–", "skipped", "the case has no reference"]


def test_both_sides_of_a_case_are_over_the_same_number_of_trials():
    page = page_of(decided(make_run({"correctness": [1, 1]}), make_run({"correctness": [(1, 0, 0), (1, 1, 1)]})))
    case = page.cases()["q000"]
    assert case["was"]["scores"] == case["now"]["scores"]
    assert len(case["was"]["trials"]) == 3


def test_cards_share_one_scale():
    before, after = (make_run({"mrr": [mrr] * 8, "ndcg": [ndcg] * 8}) for mrr, ndcg in ((1, 1), (0.5, 0.75)))
    at = plots(View(decided(after, before)).rows)
    assert 50 - at["mrr"].change == pytest.approx(2 * (50 - at["ndcg"].change), abs=0.2)
    assert at["answered"].change == 50


def test_the_trend_marks_a_new_judge_and_a_new_dataset():
    runs = [make_run({"faithfulness": scores}) for scores in ([1, 1], [1, 0])]
    runs += [runs[1].replace(judge=OTHER_JUDGE), make_run({"faithfulness": [1, 1, 1]})]
    trend = trend_data([summarize(run) for run in runs])
    assert [point["changed"] for point in trend["points"]] == ["", "", "judge", "judge and dataset"]
    assert trend["series"][0] == {
        "name": "overall",
        "values": [1, 0.5, 0.5, 1],
        "texts": ["1.00", "0.50", "0.50", "1.00"],
    }


def test_a_run_that_crashed_on_its_hard_cases_is_no_gain_in_the_trend():
    before = run_of([entry(f"q{number}", {"correctness": number % 2}) for number in range(8)])
    after = with_entries(before, *(entry(f"q{number}", crash("correctness")) for number in (0, 2, 4))).replace(id="new")
    outcome = decided(after, before)
    assert outcome.decision.verdict == "error" and summarize(after).means["correctness"] > 0.5
    assert page_of(outcome).data["trend"] is None


def test_the_trend_names_the_sides_and_marks_a_failure():
    trend = page_of(decided(make_run({"mrr": [0] * 8}), make_run({"mrr": [1] * 8}))).data["trend"]
    assert [(point["name"], point["failed"]) for point in trend["points"]] == [("main", False), ("this run", True)]


def test_a_labelled_run_given_as_the_baseline_is_not_called_main():
    before, after = make_run({"faithfulness": [1, 1]}), make_run({"faithfulness": [1, 0.9]})
    assert page_of(decided(after, before)).data["sides"] == ["main", "This PR"]
    page = page_of(decided(after, before.replace(label="top-k 5")))
    assert page.data["sides"] == ["Baseline", "This run"] and "compared with top-k 5" in page.text


def test_a_score_is_marked_just_when_it_makes_its_case_failing():
    page = page_of(decided(make_run({"faithfulness": [0.49, 0.5]})))
    scores = page.data["table"]["scores"]
    marks = [(case["flags"], scores[case["now"]["scores"][0]][2]) for case in page.cases().values()]
    assert marks == [(["failing"], "poor"), ([], None)]


@pytest.mark.parametrize("make", [crowded, lambda text: ferries(10, text)], ids=["crowded", "ferries"])
@pytest.mark.parametrize("markup", ["</script><img src=x>", "<!--<script>", '"><i a="', "`<b>`", "\x00\x1b\u202e"])
def test_no_text_becomes_markup(make, markup):
    plain, marked = page_of(make(lambda text: f"`x`{text}" if "`" in markup else text)), page_of(make(markup.__add__))
    assert marked.tags == plain.tags
    assert [name for name, _ in marked.attributes] == [name for name, _ in plain.attributes]
    assert not {"\x00", "\x1b", "\u202e"} & set(marked.text + "".join(marked.data["table"]["texts"]))


def test_the_file_names_nothing_outside_itself():
    page = page_of(ferries(10))
    assert all(value.startswith(("#", "data:")) for name, value in page.attributes if name in ("href", "src"))
    (policy,) = (value for name, value in page.attributes if name == "content" and "default-src" in value)
    assert "default-src 'none'" in policy and "connect-src 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        (BAD_INPUT, "could not evaluate"),
        (SKIPPED, "not evaluated"),
        (UNCHANGED, "unchanged"),
    ],
)
def test_an_outcome_with_no_run_says_why(reason, words):
    page = page_of(unevaluated(reason, "bot"))
    assert words in page.text and sentence(reason).replace("`", "") in page.text.replace("What to do. ", "")
    assert "table" not in page.tags


def test_a_private_run_shows_neither_texts_nor_digests():
    outcome = ferries(10)
    source = render_html(decided(hide_run(outcome.run), hide_run(outcome.compared)))
    assert not [word for word in ("Ferry", "ferry", "timetable", "digest:") if word in source]
    assert "are hidden" in Page(source).text


def test_every_run_writes_the_page(project):
    def written():
        return Page((project.out / "report.html").read_text("utf-8"))

    project.run()
    assert "Nothing could be checked" in written().text and "was" not in written().cases()["c0"]
    project.spoil(range(8), invented)
    project.run("--baseline", "last", exits=1)
    assert sum("worse" in case["flags"] for case in written().cases().values()) == 8
    project.run("--shard", "1/2")
    assert "no verdict yet" in written().text and len(written().cases()) == 6
    project.spec["metrics"] = ["mrrr"]
    project.run(exits=2)
    assert 'did you mean "mrr"' in written().text


def test_a_refusal_or_a_crash_is_shown_as_the_score_that_the_verdict_counted():
    before = run_of([entry(name, {"faithfulness": 1}) for name in "abc"])
    now = [entry("a", {"faithfulness": 1}), entry("b", refusal("faithfulness")), entry("c", crash("faithfulness"))]
    page = Page(render_html(decided(run_of(now, gate={"max_errors": 0.5}), before)))
    shown = {name: page.data["table"]["scores"][case["now"]["scores"][0]][:2] for name, case in page.cases().items()}
    assert shown == {"a": [1, "1.00"], "b": [0, "0.00†"], "c": [0, "0.00†"]}
