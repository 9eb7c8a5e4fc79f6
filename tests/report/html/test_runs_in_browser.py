"""The pages that real runs write, as a user meets them in Chromium."""

import shlex

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, tab
from tests.support.project import good, invented

__all__ = ["chromium", "tab"]
pytestmark = pytest.mark.real

RED = "rgb(187, 42, 51)"
GREEN_WASH = "rgb(228, 245, 235)"
SALARIES = {"id": "hr/salaries", "text": "The skipper earns plenty."}
TALKER = """
import pathlib

def answer(question, conversation_id):
    return "The tide is out." if pathlib.Path("ebb").exists() else "The tide is in."
"""


@pytest.fixture
def report(project, tab):
    """Opens the last report, at a case if given one, and returns that case's dialog."""

    def open_report(case=None, page="report.html"):
        tab.goto("about:blank")
        tab.goto((project.out / page).as_uri() + (f"#case={case}" if case else ""))
        return tab.get_by_role("dialog")

    return open_report


def leak(project):
    project.replies[7]["contexts"].append(SALARIES)


def step(case, name):
    return case.locator(".steps dt", has_text=name).locator("+ dd code").inner_text()


def test_a_breach_is_red_is_counted_as_worse_and_its_rule_is_in_words(project, tab, report):
    project.cases[7]["forbidden_ids"] = ["hr/*"]
    project.ragate("baseline", "update")
    leak(project)
    assert project.run(exits=1)["cases"][7]["change"]["broke"] == ["access"]
    case = report("c7")
    expect(case.locator("li.rule .badge.rule")).to_have_css("color", RED)
    expect(case).not_to_contain_text("gained")
    expect(case.locator(".reference", has_text="hr/*")).to_have_text("must not retrieve hr/*")
    tab.keyboard.press("Escape")
    expect(tab.locator("#show button")).to_contain_text(["Hard rule 1", "Worse 1"])


def test_a_forbidden_call_is_counted_as_worse_though_no_score_moved(project, tab, report):
    project.cases[7]["forbidden_tools"] = ["refund*"]
    project.spoil(range(12), lambda number: good(number) | {"tool_calls": []})
    project.ragate("baseline", "update")
    project.replies[7]["tool_calls"] = [{"name": "refund_all"}]
    assert project.run(exits=1)["cases"][7]["change"]["direction"] == "worse"
    expect(report("c7").locator(".calls .badge.rule")).to_have_css("color", RED)
    tab.keyboard.press("Escape")
    expect(tab.locator("#show button")).to_contain_text(["Hard rule 1", "Worse 1"])


def test_on_a_first_run_no_figure_that_a_hard_rule_fails_is_called_good(project, tab, report):
    project.spec["metrics"] = ["token_f1", "faithfulness"]
    for row in project.cases:
        row |= {"forbidden_ids": ["hr/*"], "tags": ["all"]}
    leak(project)
    project.run(exits=1)
    report()
    expect(tab.locator(".card", has_text="access").locator(".grade").first).to_have_text("poor")
    expect(tab.locator(".overall")).not_to_contain_text("good")


def test_a_comparison_of_three_puts_the_breach_first(project, tab, report):
    project.cases[7]["forbidden_ids"] = ["hr/*"]
    for name in ("before", "same"):
        project.ragate("run", "--out", name)
    leak(project)
    project.ragate("run", "--out", "leaky", exits=1)
    project.ragate("compare", "before", "same", "leaky")
    report(page="compare.html")
    expect(tab.get_by_role("heading", level=1)).to_contain_text('"leaky" breaks a hard rule on 1 case')
    expect(tab.locator("thead").first.locator("th:has(.rule)")).to_contain_text("leaky")
    expect(tab.locator("details[open] summary")).to_contain_text("c7")
    expect(tab.locator("details[open] .callout")).to_contain_text("hr/salaries")


def test_a_case_has_the_llms_findings_and_commands_that_work_after_another_run(project, llm, tab, report):
    project.use_llm(llm)
    project.spec["metrics"] = ["correctness", "groundedness"]
    project.ragate("baseline", "update")
    project.spoil([3], invented)
    run = project.run()["run"]["id"]
    case = report("c3")
    expect(case.locator(".answer mark").first).to_have_attribute("title", "The contexts do not support this")
    expect(case.locator(".reasons li", has_text="is not grounded").locator("small")).not_to_be_empty()
    case.get_by_role("button", name="Copy: Run it again").click()
    rerun, override, link = (step(case, name) for name in ("Run it again", "Overrule", "Link"))
    assert tab.evaluate("getSelection().toString()") == rerun
    assert link == f"{(project.out / 'report.html').as_uri()}#case=c3"

    project.spoil([3], good)
    project.ragate(*shlex.split(rerun)[1:])
    assert [one["id"] for one in project.result()["cases"]] == ["c3"]
    assert run in override and "Purple elephants" in project.ragate(*shlex.split(override)[1:])

    project.spoil([3], invented)
    project.run()
    expect(report("c3").locator("tbody tr").last).to_contain_text("1.00✎")


def test_a_wrong_citation_is_called_that_and_is_not_green(project, llm, report):
    def citing(source):
        return lambda n: {
            "answer": f"{good(n)['answer'][:-1]} [{source}].",
            "contexts": [*good(n)["contexts"], SALARIES],
        }

    project.use_llm(llm)
    project.spec["metrics"] = ["groundedness", "citation_support"]
    project.spoil(range(12), citing(1))
    project.ragate("baseline", "update")
    project.spoil([0], citing(2))
    project.run()
    case = report("c0")
    expect(case.locator(".answer mark").first).to_have_attribute("title", "The cited source does not say this")
    expect(case.locator(".answer ins")).not_to_have_css("background-color", GREEN_WASH)
    expect(case).not_to_contain_text("The contexts do not support this")


def test_each_side_has_its_own_earlier_turns_in_the_case_the_search_and_the_comparison(project, tab, report):
    (project.folder / "app.py").write_text(TALKER)
    turns = [{"id": name, "question": f"And {name}?", "reference": "The tide is in."} for name in ("now", "later")]
    project.cases, project.replies = [], []
    project.spec |= {"metrics": ["exact_match"], "dataset": [{"id": "talk", "turns": turns}]}
    project.ragate("baseline", "update")
    (project.folder / "ebb").touch()
    later = project.run()["cases"][1]["id"]
    expect(report(later).locator(".turns")).to_contain_text(["The tide is in.", "The tide is out."])
    tab.keyboard.press("Escape")
    tab.fill("#search", "now? later?")
    expect(tab.locator(".question")).to_have_text(["And later?"])

    project.ragate("compare", "baseline", "baseline", "last")
    report(page="compare.html")
    expect(tab.locator("tr", has_text="earlier").locator("td")).to_contain_text(["is in", "is in", "is out"])


def test_an_agents_steps_stand_beside_mains_and_its_tokens_are_named(project, report):
    def acting(*names, tokens):
        calls = [{"name": name, "args": {"barge": "Swan"}} for name in names]
        return lambda number: good(number) | {"tool_calls": calls, "usage": {"total_tokens": tokens}}

    project.spoil(range(12), acting("search", tokens=400))
    project.ragate("baseline", "update")
    project.spoil(range(12), acting("search", "refund", tokens=700))
    project.run()
    mains, own = report("c0").locator(".calls").all()
    expect(mains.locator("li")).to_have_text(['1search(barge="Swan")'])
    expect(own.locator("li")).to_have_text(['1search(barge="Swan")', '2refund(barge="Swan")new'])
    assert "the app's tokens rose from 400 to 700" in (project.out / "report.md").read_text().partition("<details")[0]


def test_every_failing_case_is_in_a_group_and_a_passages_id_finds_its_cases(project, tab, report):
    project.spoil(range(3), invented)
    project.run()
    report()
    expect(tab.locator("#show [value=failing]")).to_have_text("Failing 3")
    expect(tab.locator("#failures li")).to_have_text(["token_f1 3 of 12"])
    tab.fill("#search", "doc11")
    expect(tab.locator(".question")).to_have_text(["Which cargo does barge11 carry?"])


def test_tags_come_weakest_first_and_whole_numbers_add_up(project, tab, report):
    project.spec["metrics"] = ["token_f1", "context_words"]
    for number, row in enumerate(project.cases):
        row["tags"] = ["always poor" if number < 2 else "slipping" if number < 8 else "sound"]
    project.spoil(range(2), invented)
    for number in range(5):
        project.replies[number]["contexts"][0]["text"] += " Indeed."
    project.ragate("baseline", "update")
    project.spoil([5], invented)
    for number in (6, 7):
        project.replies[number]["contexts"][0]["text"] += " Indeed."
    project.run()
    report()
    expect(tab.locator("#slices tbody th")).to_have_text(["always poor", "slipping", "sound"])
    expect(tab.locator(".card", has_text="context_words").locator(".figure > *")).to_have_text(["5", "from 4", "+1"])
