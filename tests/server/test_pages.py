import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.spec import load_spec
from tests.support.pages import Page
from tests.support.project import invented
from tests.support.serving import evaluate, finished, item, serving
from tests.support.uploads import upload, uploaded

CSV = 'question,reference,answer,contexts\nWho rows?,Ann rows.,{answer},"[""Ann rows.""]"\n'


def test_an_upload_is_scored_and_can_be_compared_with_an_earlier_one(client):
    first = finished(client, upload(client, CSV.format(answer="Ann rows.")))
    assert (first["done"], first["total"]) == (1, 1)
    second = finished(client, upload(client, CSV.format(answer="Lunch is late."), label="v2", baseline=first["run"]))
    (case,) = Page(client.get(f"/runs/{second['run']}").text).cases().values()
    assert "worse" in case["flags"]
    assert [run["label"] for run in client.get("/history.json").json()] == ["v2", "rows.csv"]


def test_the_sample_after_the_fix_brings_its_own_baseline_and_says_what_it_is(client):
    page = Page(client.get(f"/runs/{finished(client, client.post('/ui/sample?stage=after'))['run']}").text)
    assert "compared with before the retrieval fix" in page.text and "not medical advice" in page.text


def test_a_bad_upload_is_refused_at_once(idle_client):
    for content, words in {b"": "rows.csv", b"%PDF-1.7": "is a PDF", b"question\nWho?\n": "holds no answers"}.items():
        response = upload(idle_client, content)
        assert (response.status_code, response.json()["field"]) == (422, "file")
        assert words in response.json()["detail"]
    assert upload(idle_client, CSV, baseline="abcdef").json()["field"] == "baseline"


def test_an_uploaded_pattern_is_not_run(client):
    status = finished(client, upload(client, json.dumps([item(0, regex="absent")]), filename="rows.json"))
    page = Page(client.get(f"/runs/{status['run']}").text)
    assert "regex checks were left out" in page.text
    assert "checks" not in [metric["name"] for metric in page.data["table"]["metrics"]]


def test_a_name_in_a_request_is_never_a_path(client, project):
    project.run()
    shutil.copy(project.out / "run.json", project.folder / "abcdef")
    assert client.get("/runs/abcdef").status_code == 404
    assert client.get("/compare", params={"old": ".ragate/out/run.json", "new": "abcdef"}).json()["field"] == "old"
    assert upload(client, b"", filename="cases.jsonl").status_code == 422


def test_stored_runs_are_shown_as_decided_and_compared_without_the_judge(client, project, llm):
    project.run("--label", "sound", "--meta", "top_k=3")
    project.spoil(range(8), invented)
    project.run("--baseline", "last", "--accept", "--label", "broken")
    asked = len(llm.calls)
    new, old = (run["id"] for run in client.get("/history.json").json())

    history = Page(client.get("/").text)
    assert "top_k=3" in history.text
    assert [point["name"] for point in history.data["trend"]["points"]] == ["sound", "broken"]
    stored = Page(client.get(f"/runs/{new}").text)
    assert "Accepted as intended" in stored.text
    assert stored.data["table"] == Page((project.out / "report.html").read_text()).data["table"]
    compared = Page(client.get("/compare", params={"old": old, "new": new}).text)
    assert "default: fail" in compared.text
    assert len(llm.calls) == asked


def test_a_baseline_from_another_machine_has_a_page(project):
    project.ragate("baseline", "update")
    shutil.rmtree(project.folder / ".ragate")
    with serving(load_spec(project.spec_path)) as client:
        (run,) = client.get("/history.json").json()
        assert len(Page(client.get(f"/runs/{run['id']}").text).cases()) == 12
        assert client.get("/history.csv").content.startswith(b'\xef\xbb\xbf"id"')
        missing = client.get("/runs/0000000", headers={"Accept": "text/html"})
    assert missing.status_code == 404 and "no stored run" in Page(missing.text).text


def test_an_upload_that_is_not_unicode_has_a_note_on_its_page(client):
    status = finished(client, upload(client, CSV.format(answer="Łódź.").encode("cp1250")))
    assert "rows.csv is not Unicode, so it was read as" in client.get(f"/runs/{status['run']}").text


def test_an_upload_with_no_comparison_is_headed_by_its_scores(client):
    status = uploaded(client, [item(number, answer="Lunch starts early.") for number in range(3)])
    (run,) = client.get("/history.json").json()
    text = Page(client.get(status["page"]).text).text
    assert f"Overall {run['verdict_overall']:.2f}, poor. 3 of 3 cases have a score under 0.5. Weakest:" in text
    assert not [words for words in ("Pass", "pass with", "Nothing could be checked", "floors") if words in text]
    history = Page(client.get("/").text).text
    assert "scored" in history and "warn" not in history


@pytest.mark.parametrize("path", ["/runs/nightly", "/runs/ab", "/runs/0000", "/compare", "/compare?old=x!&new=0000"])
def test_an_unknown_run_is_told_in_plain_words(idle_client, path):
    response = idle_client.get(path, headers={"Accept": "text/html"})
    text = Page(response.text).text
    assert response.status_code == 404 and "No such run" in text and "[0-9" not in text


def test_an_id_may_be_pasted_in_capitals_and_a_page_past_the_last_is_the_last(client):
    run = uploaded(client, [item(0)], label="only")["run"]
    assert client.get(f"/runs/{run[:6].upper()}%20").status_code == 200
    assert "only" in Page(client.get("/?page=9").text).text
    assert 'No run has the name "other"' in Page(client.get("/?name=other").text).text


def test_an_evaluation_that_a_program_asked_for_is_listed_while_it_runs(client, llm):
    arrived, released = threading.Event(), threading.Event()
    llm.script = lambda call: (arrived.set(), released.wait(60), None)[-1]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(evaluate, client, "nightly", item(0))
        assert arrived.wait(60)
        (status,) = Page(client.get("/").text).data["running"]
        released.set()
    assert (status["label"], status["page"], status["total"]) == ("nightly", None, 1)
