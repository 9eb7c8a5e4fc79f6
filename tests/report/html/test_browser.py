import re

import pytest
from playwright.sync_api import expect

from gate.metrics.definition import NO_CONTEXTS
from gate.records.privacy import hide_run
from gate.report.html import render_html
from tests.support.browser import chromium, on_a_phone, tab
from tests.support.pages import decided, ferries
from tests.support.reports import BAD_INPUT, crowded, unevaluated
from tests.support.runs import entry, refusal, run_of, trial

__all__ = ["chromium", "tab"]
pytestmark = pytest.mark.real

SCRIPT = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture
def show(tab, tmp_path):
    """Opens an outcome's report from a file. That file must be all that the page ever asks for."""
    path = tmp_path / "report.html"

    def open_report(outcome, fragment=""):
        path.write_text(render_html(outcome), "utf-8")
        tab.goto(path.as_uri() + fragment)

    yield open_report
    assert {url.partition("#")[0] for url in tab.requests} == {path.as_uri()}


def listed(tab):
    return [int(question.split()[3]) for question in tab.locator(".question").all_inner_texts()]


def press(tab, name):
    tab.locator("#cases").get_by_role("button", name=name).click()


def test_filters_narrow_the_table_together(tab, show):
    show(ferries(40))
    for name, numbers in {"Better": [2, 12, 22, 32], "Errored": [3, 13, 23, 33]}.items():
        press(tab, name)
        assert sorted(listed(tab)) == numbers
    press(tab, "Failing")
    tab.select_option("#tag", "south")
    assert sorted(listed(tab)) == [21, 24, 31, 34]
    press(tab, "Worse")
    assert sorted(listed(tab)) == [21, 31]
    tab.keyboard.press("/")
    tab.keyboard.type("TEN f31")
    assert sorted(listed(tab)) == [31]
    tab.keyboard.type(" zeppelin")
    press(tab, "Clear the filters")
    expect(tab.locator("#count")).to_have_text("1–25 of 40")


def test_the_summary_leads_to_its_cases(tab, show):
    show(ferries(20))
    tab.locator("[data-group=low_recall]").click()
    assert sorted(listed(tab)) == [1, 4, 11, 14]
    tab.locator("[data-tag=north]").click()
    assert sorted(listed(tab)) == list(range(10))


def test_a_heading_sorts_up_down_and_by_change_with_unscored_cases_last(tab, show):
    show(ferries(10))
    heading = tab.locator("#case-table thead").get_by_role("button", name="faithfulness")
    heading.click()
    assert listed(tab) == [1, 4, 9, 8, 7, 6, 5, 2, 0, 3]
    heading.click()
    assert listed(tab) == [0, 2, 5, 6, 7, 8, 9, 1, 4, 3]
    heading.click()
    assert (listed(tab)[0], listed(tab)[-2:]) == (1, [2, 3])


def test_a_case_opens_by_keyboard_with_its_diff_claims_contexts_and_reasons(tab, show):
    show(ferries(10))
    tab.locator("#case-table thead button").last.focus()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    case = tab.get_by_role("dialog", name="When does ferry 1 leave?")
    expect(case.locator(".answer del")).to_have_text(["nine"])
    expect(case.locator(".answer ins")).to_have_text(["ten"])
    assert "".join(case.locator(".answer mark").all_text_contents()) == "Ferry 1 leaves at ten"
    expect(case.locator("li.lost code")).to_have_text(["pier-1"])
    expect(case.locator("li.gained code")).to_have_text(["cafe"])
    expect(case.locator("li.idle code")).to_have_text(["cafe"])
    expect(case.locator(".reasons li", has_text="grounded")).to_contain_text(["is grounded", "is not grounded"])
    expect(case).to_contain_text("was 2")
    expect(case).to_contain_text("a reason about ferry 1")

    tab.keyboard.press("ArrowRight")
    tab.reload()
    expect(tab.get_by_role("dialog")).to_contain_text("No score for faithfulness: the judge timed out")
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("button", name="When does ferry 3 leave?")).to_be_focused()


def test_the_keyboard_walks_the_rows_and_the_trend(tab, show):
    outcome = ferries(10)
    show(outcome.replace(trend=(outcome.trend[0].replace(label="earlier", judge_digest="another"),)))
    tab.locator(".question").first.focus()
    tab.keyboard.press("ArrowDown")
    expect(tab.locator(".question").nth(1)).to_be_focused()

    tab.locator("#trend-metric").focus()
    tab.keyboard.press("Tab")
    expect(tab.locator("#trend-reading")).to_contain_text("the judge changed")
    expect(tab.locator("#trend-chart .break")).to_have_count(1)
    tab.keyboard.press("ArrowLeft")
    expect(tab.locator("#trend-reading")).to_contain_text("earlier")


def test_each_trial_can_be_read(tab, show):
    trials = [trial({"correctness": 1}, text=text) for text in ("First.", "Second.", "Again.")]
    show(decided(run_of([entry("q", *trials[:2], reruns=trials[2:])])))
    tab.locator(".question").click()
    tab.get_by_role("dialog").get_by_role("combobox").select_option("rerun 1")
    expect(tab.locator(".answer")).to_have_text("Again.")


@pytest.mark.parametrize("make", [crowded, lambda text: ferries(10, text)], ids=["crowded", "ferries"])
def test_a_script_in_every_field_stays_text(tab, show, make):
    show(make(lambda text: f"{text} {SCRIPT}"))
    tab.locator(".question").first.click()
    for _ in range(3):
        expect(tab.locator("#case-question")).to_contain_text(SCRIPT)
        assert (tab.locator("script").count(), tab.locator("img").count()) == (2, 0)
        tab.keyboard.press("ArrowRight")


def test_a_private_report_still_shows_what_moved(tab, show):
    outcome = ferries(10)
    show(decided(hide_run(outcome.run), hide_run(outcome.compared)))
    tab.locator(".question").first.click()
    expect(tab.get_by_role("dialog", name="f1")).to_contain_text("The answer is not stored.")
    expect(tab.locator("li.lost")).to_have_count(1)


def test_a_page_with_no_run_loads(tab, show):
    show(unevaluated(BAD_INPUT, "bot"))
    expect(tab.get_by_role("heading", level=1)).to_have_text("The spec is empty.")


def test_the_theme_follows_the_system_until_it_is_switched(tab, show):
    def is_dark():
        return tab.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 50")

    tab.emulate_media(color_scheme="dark")
    show(ferries(10))
    assert is_dark()
    tab.locator("#theme").click()
    assert not is_dark()


def test_a_narrow_screen_does_not_scroll_sideways(tab, show):
    tab.set_viewport_size({"width": 340, "height": 700})
    show(ferries(10, lambda text: text + "x" * 90))
    assert tab.evaluate("document.documentElement.scrollWidth") <= 340
    tab.locator(".question").first.click()
    assert tab.locator("#case-body").evaluate("body => body.scrollWidth - body.clientWidth") == 0


def test_thousands_of_cases_load_a_page_at_a_time(tab, show):
    show(ferries(2000))
    expect(tab.locator("#count")).to_have_text("1–25 of 2,000")
    assert tab.locator("*").count() < 2000
    press(tab, "Next")
    expect(tab.locator("#count")).to_have_text("26–50 of 2,000")
    tab.fill("#search", "f1991")
    tab.locator(".question").click()
    expect(tab.locator(".answer ins")).to_have_text("ten")


def test_a_cards_count_leads_to_just_those_cases_with_the_scores_that_counted(tab, show):
    def ferry(number, answer):
        return entry(f"f{number}", answer, question=f"When does ferry {number} leave?")

    before = run_of([ferry(number, {"faithfulness": 0.9}) for number in range(40)])
    answers = [*[{"faithfulness": 0.9}] * 30, {"faithfulness": 1}, *[refusal("faithfulness")] * 9]
    show(decided(run_of([*map(ferry, range(40), answers)]), before))
    card = tab.locator(".card", has_text="faithfulness")
    card.get_by_role("button", name="faithfulness").click()
    assert sorted(listed(tab)[:9]) == list(range(31, 40))
    card.get_by_role("button", name="9 worse").click()
    expect(tab.locator("#case-table tbody td:nth-child(2)")).to_have_text(["0.00†▼ -0.90"] * 9)
    card.get_by_role("button", name="1 better").click()
    assert listed(tab) == [30]
    press(tab, "better on faithfulness")
    expect(tab.locator("#count")).to_contain_text("of 40")


def test_a_reload_keeps_the_search_the_filters_the_sort_the_page_and_the_trend(tab, show):
    show(ferries(400))
    press(tab, "Failing")
    tab.select_option("#tag", "south")
    tab.fill("#search", "when ferry")
    tab.select_option("#trend-metric", "context_recall")
    for _ in range(2):
        tab.locator("#case-table thead").get_by_role("button", name="Case").click()
    press(tab, "Next")
    tab.get_by_role("link", name="Metrics").click()
    numbers = listed(tab)
    tab.reload()
    expect(tab.locator("#count")).to_have_text("26–40 of 40")
    assert listed(tab) == numbers == sorted(numbers, reverse=True)
    expect(tab.locator("#search")).to_have_value("when ferry")
    expect(tab.locator("#trend-metric")).to_have_value("context_recall")


def test_a_link_to_an_unknown_case_says_so_and_one_copied_from_the_comment_opens(tab, show):
    show(ferries(10), "#case=f99&tag=gone&sort=gone&moved=worse&page=7")
    expect(tab.get_by_role("alert")).to_contain_text("This run has no case f99.")
    assert len(listed(tab)) == 10
    show(ferries(10), "#case=f%E2%80%8B4")
    expect(tab.get_by_role("dialog", name="When does ferry 4 leave?")).to_be_visible()
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("button", name="When does ferry 4 leave?")).to_be_focused()


def test_no_message_shows_its_backticks(tab, show):
    show(decided(run_of([entry("q", {"faithfulness": NO_CONTEXTS, "correctness": 1})])))
    tab.locator(".question").click()
    expect(tab.get_by_role("dialog").locator(".fine code")).to_have_text(["contexts", "answer"])
    assert "`" not in tab.locator("main").evaluate("main => main.innerHTML")


@on_a_phone
def test_a_phone_can_touch_the_trend_keeps_the_question_in_view_and_goes_back_to_the_table(tab, show):
    outcome = ferries(10)
    show(outcome.replace(trend=(outcome.trend[0].replace(label="earlier"),)))
    tab.locator("#trend-chart").tap(position={"x": 50, "y": 90})
    expect(tab.locator("#trend-reading")).to_contain_text("earlier")

    question = tab.locator(".question").first
    left = question.bounding_box()["x"]
    assert tab.locator("#cases .scroller").evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 0
    assert question.bounding_box()["x"] == left

    tab.locator("#cases .scroller").evaluate("box => (box.scrollLeft = 0)")
    tab.locator("[data-sort=answered]").tap()
    heading = tab.locator("#case-table thead th").last
    expect(heading.get_by_role("button")).to_be_in_viewport(ratio=1)
    cell, frame = heading.bounding_box(), tab.locator("#cases .scroller").bounding_box()
    # A browser scrolls by whole pixels, and the table's width is a fraction that depends on the fonts.
    assert cell["x"] + cell["width"] - (frame["x"] + frame["width"]) < 1
    tab.goto(tab.url.partition("#")[0] + "#show=failing")
    for leave in (tab.go_back, tab.get_by_role("button", name="Close").tap):
        question.tap()
        tab.get_by_role("button", name="Next case").tap()
        leave()
        expect(tab.get_by_role("dialog")).to_be_hidden()
        expect(tab).to_have_url(re.compile("report.html#show=failing$"))
    tab.go_forward()
    expect(tab.get_by_role("dialog", name="When does ferry 4 leave?")).to_be_visible()
