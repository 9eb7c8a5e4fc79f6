import csv
import io
import json
import os
import threading

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from gate.spec import default_spec
from tests.support.browser import chromium, tab
from tests.support.serving import evaluate, item, serving
from tests.support.uploads import uploaded, without, workbook

__all__ = ["chromium", "tab"]
pytestmark = pytest.mark.real

SCRIPT = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"
# The page moves on as soon as the run ends, so a test that polled for the bar could miss it.
WATCH_BAR = """bar => new MutationObserver(() => {
  if (bar.checkVisibility()) sessionStorage.bar = `${bar.value} of ${bar.max}`;
}).observe(bar, { attributes: true })"""


def elsewhere(tab, client):
    return [url for url in tab.requests if not url.startswith((str(client.base_url), "data:"))]


def test_the_sample_runs_with_a_progress_bar_and_shows_the_gain(tab, tmp_path):
    with serving(default_spec(tmp_path)) as client:
        tab.goto(str(client.base_url))
        tab.get_by_role("link", name="Evaluate a dataset").click()
        tab.wait_for_url("**/new")
        tab.locator("progress").evaluate(WATCH_BAR)
        tab.get_by_role("button", name="Run the sample").click()
        tab.wait_for_url("**/runs/*")
        assert tab.evaluate("sessionStorage.bar") == "30 of 30"
        expect(tab.locator("#failures")).to_contain_text("Retrieval misses what the answer needs")
        (exported,) = csv.DictReader(io.StringIO(client.get("/history.csv").text))
        expect(tab.locator(".overall .figure b")).to_have_text(f"{float(exported['overall']):.2f}")
        faithfulness = tab.locator(".card", has_text="faithfulness").locator(".figure b")
        expect(faithfulness).to_have_text(f"{float(exported['faithfulness']):.2f}")

        tab.get_by_role("link", name="Evaluate").click()
        tab.wait_for_url("**/new")
        tab.get_by_label("After the retrieval fix").check()
        tab.get_by_role("button", name="Run the sample").click()
        tab.wait_for_url("**/runs/*")
        expect(tab.locator(".card", has_text="context_recall")).to_contain_text("▲ better")

        tab.get_by_role("link", name="History").click()
        tab.wait_for_url(f"{client.base_url}/")
        expect(tab.locator("#trend-chart circle")).to_have_count(2)
        expect(tab.get_by_role("checkbox")).to_have_count(2)
        for box in tab.get_by_role("checkbox").all():
            box.check()
        tab.get_by_role("button", name="Compare").click()
        expect(tab.locator("#verdict")).to_contain_text("compared with before the retrieval fix")
        expect(tab.locator(".card", has_text="context_recall")).to_contain_text("▲ better")
    assert elsewhere(tab, client) == []


def test_an_upload_is_refused_or_shown_with_its_scripts_as_text(tab, client):
    def send(content):
        tab.set_input_files("[type=file]", {"name": f"{SCRIPT}.json", "mimeType": "text/plain", "buffer": content})
        tab.get_by_role("button", name="Evaluate the file").click()

    evaluate(client, SCRIPT, item(0))
    tab.goto(f"{client.base_url}/new")
    send(b'[{"question": "Who?"}]')
    expect(tab.get_by_role("alert")).to_contain_text("holds no answers")
    send(
        json.dumps([dict.fromkeys(("id", "question", "reference", "answer"), SCRIPT) | {"contexts": [SCRIPT]}]).encode()
    )
    tab.wait_for_url("**/runs/*")
    tab.locator(".question").click()
    expect(tab.locator(".answer")).to_have_text(SCRIPT)
    for path in ("/", "/new"):
        tab.goto(f"{client.base_url}{path}")
        expect(tab.locator("main")).to_contain_text(SCRIPT)
        assert tab.locator("img").count() == 0


def test_the_openapi_page_needs_no_other_site(tab, client):
    tab.goto(f"{client.base_url}/docs")
    tab.get_by_text("/evaluate", exact=True).click()
    tab.get_by_role("button", name="Try it out").click()
    tab.get_by_role("button", name="Execute").click()
    expect(tab.locator(".live-responses-table")).to_contain_text("overall_ragas_score")
    assert elsewhere(tab, client) == []


def test_a_workbooks_sheet_and_columns_are_chosen_and_an_llm_judges_it(tab, client, llm):
    tab.goto(f"{client.base_url}/new")
    tab.set_input_files("[type=file]", {"name": "runs.xlsx", "mimeType": "application/zip", "buffer": workbook()})
    expect(tab.get_by_role("alert")).to_contain_text("Choose the sheet")
    tab.select_option("#sheet", "June")
    expect(tab.get_by_role("alert")).to_contain_text("could each be the answer")
    tab.get_by_label("The app's answer").select_option('"response"')
    expect(tab.locator("#reading")).to_contain_text('4 cases to evaluate, from the sheet "June"')
    tab.get_by_label("Reference answer").select_option('"Soll"')
    expect(tab.locator("#roles")).to_contain_text(item(0)["ground_truth"])
    assert llm.calls == []
    tab.get_by_role("button", name="Evaluate the file").click()
    tab.wait_for_url("**/runs/*")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("poor. 4 of 4 cases have a score under 0.5.")
    expect(tab.locator("#verdict")).to_contain_text(f"judge: {llm.chats[0].body['model']}")
    tab.locator(".question").first.click()
    expect(tab.locator(".reasons li", has_text="is not correct").locator("small")).not_to_be_empty()
    expect(tab.locator(".steps dt")).to_have_text(["Link to this case"])
    assert {call.texts["answer"] for call in llm.chats if call.kind == "reference"} == {"Lunch starts early."}


def test_a_file_that_was_mended_after_it_was_chosen_is_asked_for_again(tab, client, tmp_path):
    path = tmp_path / "mended.csv"
    path.write_text("Frage,Notiz\nWer rudert?,eins\n")
    tab.goto(f"{client.base_url}/new")
    tab.set_input_files("[type=file]", path)
    tab.locator("[data-role=question]").select_option('"Frage"')
    expect(tab.get_by_role("alert")).to_contain_text("holds no answers")
    expect(tab.get_by_role("alert").locator("code")).to_have_text("answer")
    path.write_text("Frage,answer\nWer rudert?,Ann rudert.\n")
    os.utime(path, (0, 86_400))
    tab.get_by_role("button", name="Evaluate the file").click()
    expect(tab.get_by_role("alert")).to_contain_text("mended.csv has changed or moved since you chose it")
    tab.set_input_files("[type=file]", path)
    expect(tab.locator("#reading")).to_contain_text("1 case to evaluate")
    tab.get_by_role("button", name="Evaluate the file").click()
    expect(tab.locator(".question")).to_have_text("Wer rudert?")


def test_an_evaluation_outlasts_lost_requests_and_is_listed_while_it_runs(tab, client, llm):
    released = threading.Event()
    llm.script = lambda call: (released.wait(300), None)[-1]
    file = {"name": "slow.json", "mimeType": "text/plain", "buffer": json.dumps([item(0)]).encode()}
    tab.goto(f"{client.base_url}/new")
    tab.route("**/ui/progress/*", lambda route: route.abort("connectionreset"))
    tab.set_input_files("[type=file]", file)
    tab.get_by_role("button", name="Evaluate the file").click()
    expect(tab.locator("#phase")).to_contain_text("Trying again")
    tab.unroute("**/ui/progress/*")
    expect(tab.locator("#phase")).to_have_text("Evaluating")

    tab.get_by_role("link", name="History").click()
    expect(tab.locator("#running li")).to_contain_text("slow.json Evaluating: 0 of 1 cases")
    expect(tab.locator("main")).to_contain_text("No runs yet")
    released.set()
    expect(tab.locator("#runs tbody th a")).to_have_text("slow.json")
    tab.get_by_role("link", name="Open the report").click()
    expect(tab.locator(".question")).to_have_text(item(0)["query"])


def test_runs_on_different_pages_and_with_different_columns_are_compared(tab, client, monkeypatch):
    monkeypatch.setattr("gate.server.pages._PAGE_ROWS", 1)
    uploaded(client, [without(item(0, answer="Lunch starts early."), "ground_truth")], label="bare")
    uploaded(client, [item(0)], label="whole")
    tab.goto(str(client.base_url))
    tab.get_by_label("Compare whole").check()
    tab.get_by_role("link", name="Older").click()
    expect(tab.get_by_role("button", name="Untick whole")).to_be_visible()
    tab.get_by_label("Compare bare").check()
    tab.get_by_role("button", name="Compare").click()
    expect(tab.locator("#verdict")).to_contain_text("compared with bare")
    tab.get_by_role("button", name="Judge them again").click()
    expect(tab.locator("[data-metric=correctness][data-moved=better]")).to_have_text("1 better")


def choose_file(tab, client, name, content):
    tab.goto(f"{client.base_url}/new")
    tab.set_input_files("[type=file]", {"name": name, "mimeType": "text/plain", "buffer": content})


def evaluate_file(tab, client, rows, against=None):
    """Uploads the rows, and returns the run as History's export has it."""
    choose_file(tab, client, "rows.json", json.dumps(rows).encode())
    if against:
        tab.select_option("[name=baseline]", against["id"])
    tab.get_by_role("button", name="Evaluate the file").click()
    tab.wait_for_url("**/runs/*")
    return client.get("/history.json").json()[0]


def verdict_and_overall(tab, client):
    """Returns what the open report says of its run, and then what History does."""
    in_report = tab.locator(".eyebrow .status").get_attribute("class"), tab.locator(".overall .figure b").inner_text()
    tab.goto(str(client.base_url))
    row = tab.locator("#runs tbody tr").first
    return in_report, (row.locator(".status").get_attribute("class"), row.locator("b.score").inner_text())


GOOD = [item(number) for number in range(6)]


@pytest.mark.parametrize(
    "rows",
    [
        [*GOOD, *(item(number, answer="Lunch starts early.") for number in range(6, 12))],
        [without(row, "contexts") | {"answer": "Lunch starts early."} for row in GOOD],
        [without(row, "ground_truth") for row in GOOD],
        [*GOOD[:5], item(5, answer="I don't know.")],
    ],
    ids=["new bad rows", "no contexts", "no references", "a refusal"],
)
def test_an_upload_has_one_verdict_and_one_figure_in_its_report_the_history_and_the_export(tab, client, rows):
    first = evaluate_file(tab, client, GOOD)
    assert first["verdict"] == "scored"
    exported = evaluate_file(tab, client, rows, against=first)
    in_report, in_history = verdict_and_overall(tab, client)
    assert in_report == in_history == (f"status {exported['verdict']}", f"{exported['overall']:.2f}")
    expect(tab.locator("#trend-reading b")).to_have_text(in_report[1])


def test_the_trend_breaks_where_other_columns_were_read(tab, client):
    for rows in ([without(row, "contexts") for row in GOOD], GOOD):
        uploaded(client, rows)
    tab.goto(str(client.base_url))
    expect(tab.locator("#trend-chart .break")).to_have_count(1)
    expect(tab.locator("#trend-reading")).to_contain_text("the metrics changed")


def test_a_run_without_references_gains_nothing_by_that_and_the_older_figure_is_explained(tab, client):
    old = uploaded(client, [item(n, contexts=["Lunch starts early.", *item(n)["contexts"]]) for n in range(6)])
    poorer = {"answer": "Lunch starts early.", "contexts": ["Lunch starts early."]}
    new = uploaded(client, [without(row, "ground_truth") | poorer for row in GOOD])
    tab.goto(f"{client.base_url}/compare?old={old['run']}&new={new['run']}")
    expect(tab.locator("main > .reasons")).to_contain_text("in their own report")
    expect(tab.locator(".card", has_text="context_precision").locator(".change")).to_have_count(0)


def test_answers_under_an_unknown_name_are_asked_for_and_the_choice_outlasts_back(tab, client, tmp_path):
    rows = "".join(f"{row['query']},{row['contexts'][0]},Lunch starts early.\n" for row in GOOD)
    (tmp_path / "log.csv").write_text(f"question,retrieved_contexts,Bot said\n{rows}")
    tab.goto(f"{client.base_url}/new")
    tab.set_input_files("[type=file]", tmp_path / "log.csv")  # Back restores only a file that has a path
    answers = tab.get_by_label("The app's answer")
    expect(tab.get_by_role("alert")).to_contain_text('"Bot said" may hold it')
    expect(answers).to_have_attribute("aria-invalid", "true")
    answers.select_option(label="Bot said (Lunch starts early.)")
    expect(tab.locator("#roles")).not_to_contain_text("Is it")
    tab.get_by_role("button", name="Evaluate the file").click()
    expect(tab.locator(".card", has_text="faithfulness").locator(".figure b")).to_have_text("0.00")
    tab.go_back()
    expect(answers).to_have_value('"Bot said"', timeout=20_000)


def test_no_hint_takes_a_column_of_passages_for_the_reference(tab, client):
    rows = [
        {"question": row["query"], "answer": row["answer"], "Fundstellen": row["contexts"] * 2, "Soll": row["answer"]}
        for row in GOOD
    ]
    choose_file(tab, client, "log.json", json.dumps(rows).encode())
    expect(tab.locator("#reading")).to_contain_text("6 cases to evaluate")
    expect(tab.locator("[data-role=reference] + small")).not_to_contain_text("Fundstellen")


def test_a_column_stays_chosen_while_the_sheet_is_asked_for(tab, client):
    book = Workbook()
    for sheet in (book.active, book.create_sheet("June")):
        for row in (["Anliegen", "Erwiderung"], ["Wer rudert?", "Ann rudert."]):
            sheet.append(row)
    book.save(file := io.BytesIO())
    choose_file(tab, client, "two.xlsx", file.getvalue())
    tab.select_option("#sheet", "June")
    for role, column in {"question": "Anliegen", "answer": "Erwiderung"}.items():
        tab.locator(f"[data-role={role}]").select_option(f'"{column}"')
    expect(tab.locator("#reading")).to_contain_text("1 case to evaluate")
    tab.select_option("#sheet", "")
    expect(tab.get_by_role("alert")).to_contain_text("Choose the sheet")
    expect(tab.locator("[data-role=question]")).to_have_value('"Anliegen"')


def test_a_file_of_two_lists_offers_both(tab, client):
    choose_file(tab, client, "splits.json", json.dumps({"train": GOOD[:4], "test": GOOD[4:]}).encode())
    tab.get_by_label("Part of the file").select_option("test")
    expect(tab.locator("#reading")).to_contain_text("2 cases to evaluate")


def test_no_error_on_a_page_opens_with_a_fields_name(tab, client):
    for name, content, start in [("big.csv", b"x" * 1_100_000, "The file is over"), ("a.pdf", b"%PDF-1.7", "a.pdf")]:
        choose_file(tab, client, name, content)
        assert tab.get_by_role("alert").inner_text().startswith(start)
        tab.get_by_role("button", name="Evaluate the file").click()
        expect(tab.get_by_role("button", name="Evaluate the file")).to_be_enabled()
        assert tab.get_by_role("alert").inner_text().startswith(start)


def test_a_running_evaluation_is_cancelled_and_the_next_one_runs(tab, client, llm):
    released = threading.Event()
    llm.script = lambda call: (released.wait(300), None)[-1]
    choose_file(tab, client, "slow.json", json.dumps(GOOD).encode())
    tab.get_by_role("button", name="Evaluate the file").click()
    expect(tab.locator("#phase")).to_have_text("Evaluating")
    tab.get_by_role("button", name="Cancel").click()
    expect(tab.get_by_role("alert")).to_contain_text("The evaluation was cancelled.")
    released.set()
    assert evaluate_file(tab, client, GOOD[:1])["cases"] == 1
    assert len(client.get("/history.json").json()) == 1


def test_the_headings_of_the_history_stay_in_view(tab, client):
    for _ in range(6):
        uploaded(client, GOOD[:1])
    tab.set_viewport_size({"width": 1280, "height": 400})
    tab.goto(str(client.base_url))
    tab.locator("#runs tbody tr").last.scroll_into_view_if_needed()
    expect(tab.locator("#runs thead")).to_be_in_viewport(ratio=0.9)
