import pytest

from gate.spec import default_spec
from tests.support.pages import Page
from tests.support.project import invented
from tests.support.serving import finished, item, serving
from tests.support.uploads import uploaded, without

RIGHT = [item(number) for number in range(3)]
WRONG = [without(row, "ground_truth") | {"answer": "Lunch starts early."} for row in RIGHT]


def compared(client, old, new):
    page = Page(client.get("/compare", params={"old": old["run"], "new": new["run"]}).text)
    assert "spec" not in page.text and "key" not in page.text.replace("keyless", "")
    return page


@pytest.mark.parametrize(("column", "metric"), [("ground_truth", "correctness"), ("contexts", "faithfulness")])
def test_a_file_with_a_column_fewer_is_compared_on_the_rest(client, column, metric):
    whole = uploaded(client, RIGHT)
    fewer = uploaded(client, [without(row, column) for row in RIGHT], baseline=whole["run"])
    assert fewer["error"] is None
    page = compared(client, whole, fewer)
    assert "No score changed" in page.text and metric in page.text.partition("lacks a column for them")[2][:200]
    assert "No score changed" in Page(client.get(fewer["page"]).text).text


def test_a_run_without_answers_is_not_taken_for_one_with_wrong_answers(client):
    retrieved = [without(row, "answer", "contexts") | {"retrieved_contexts": row["contexts"]} for row in RIGHT]
    assert "No score changed" in compared(client, uploaded(client, retrieved), uploaded(client, RIGHT)).text


def test_a_paid_judge_is_asked_about_the_older_answers_only_on_request(client, llm):
    old, new = uploaded(client, WRONG), uploaded(client, RIGHT)
    asked = len(llm.calls)
    assert "Judge them again" in compared(client, old, new).text and len(llm.calls) == asked

    ticket = client.post("/ui/comparisons", params={"old": old["run"], "new": new["run"]}).headers["Location"][-16:]
    status = finished(client, client.get(f"/ui/progress/{ticket}"), 200)
    assert status["page"] == f"/compare?old={old['run']}&new={new['run']}"
    page = compared(client, old, new)
    assert "Judge them again" not in page.text and "could not be compared" not in page.text
    assert len(client.get("/history.json").json()) == 2


def test_a_free_judge_judges_the_older_answers_at_once(tmp_path):
    with serving(default_spec(tmp_path)) as client:
        page = compared(client, uploaded(client, WRONG), uploaded(client, RIGHT))
    assert "Judge them again" not in page.text and "could not be compared" not in page.text


def test_the_trend_shows_each_run_as_it_was_decided(client, project):
    project.run("--label", "sound")
    project.spoil(range(8), invented)
    project.run("--baseline", "last", "--label", "broken", exits=1)
    project.run("--baseline", "last", "--label", "still")
    project.spoil(range(8), lambda number: "crash")
    project.run("--label", "down", exits=2)
    ids = {run["label"]: run["id"] for run in client.get("/history.json").json()}

    def failures(old, new):
        trend = Page(client.get("/compare", params={"old": ids[old], "new": ids[new]}).text).data["trend"]
        return trend and [point["failed"] for point in trend["points"]]

    assert failures("broken", "still") == [True, False]
    assert failures("sound", "still") == [False, False]
    assert failures("down", "still") is failures("sound", "down") is None


def test_an_upload_that_gains_references_and_better_passages_passes(client):
    good = [item(number) for number in range(6)]
    poor = uploaded(client, [without(row, "ground_truth") | {"contexts": ["Lunch starts early."]} for row in good])
    uploaded(client, good, baseline=poor["run"])
    assert client.get("/history.json").json()[0]["verdict"] == "pass"
