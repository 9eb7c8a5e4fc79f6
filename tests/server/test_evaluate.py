import csv
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.server import site
from gate.spec import default_spec, load_spec
from tests.support.llm_server import LlmServer, error
from tests.support.pages import Page
from tests.support.serving import evaluate, finished, item, serving

FIVE = ["context_precision", "context_recall", "faithfulness", "answer_relevancy", "answer_correctness"]
LOST = {"contexts": ["Lunch starts early."], "answer": "Purple elephants juggle weekly."}


def test_the_reply_has_the_scores_the_failures_and_the_advice(client):
    reply = evaluate(client, "first", item(0), item(1, **LOST))
    assert list(reply) == [
        *("evaluation_id", "overall_ragas_score", "metrics", "per_item_reports"),
        *("failure_analysis", "recommendations", "historical_trend", "verdict_overall", "verdict_metrics"),
    ]
    good, bad = reply["per_item_reports"]
    assert list(bad) == ["index", "query", *FIVE] and list(reply["metrics"]) == FIVE
    assert (bad["index"], bad["query"]) == (1, item(1)["query"])
    assert (good["context_recall"], bad["context_recall"], reply["metrics"]["context_recall"]) == (1, 0, 0.5)
    weighted = sum(reply["metrics"][name] * weight for name, weight in zip(FIVE, (20, 20, 25, 15, 20), strict=True))
    assert reply["overall_ragas_score"] == pytest.approx(weighted / 100)
    assert reply["failure_analysis"]["low_recall"] == reply["failure_analysis"]["unfaithful"] == [1]
    assert "Retrieval misses what the answer needs" in reply["recommendations"]


def test_a_skipped_or_errored_score_is_null(client, llm):
    llm.script = lambda call: error(400) if call.kind == "grounding" and "barge1" in call.prompt else None
    without_truth = {key: value for key, value in item(0).items() if key != "ground_truth"}
    reply = evaluate(client, "gaps", without_truth, item(1, ground_truth=None))
    nulls = [
        {name for name in FIVE if scores[name] is None} for scores in (*reply["per_item_reports"], reply["metrics"])
    ]
    skipped = {"context_recall", "answer_correctness"}
    assert nulls == [skipped, skipped | {"faithfulness", "answer_relevancy"}, skipped]
    assert reply["metrics"]["faithfulness"] == 1


def test_twins_and_odd_texts_keep_their_places(client):
    odd = item(2, query="\ud83d \x00 [1, 2]", ground_truth="['a', 'b']", contexts=[], answer="")
    body = json.dumps({"evaluation_id": "\ud83d", "dataset": [item(0), item(0), item(0, **LOST), odd]})
    reply = client.post("/evaluate", content=body, headers={"Content-Type": "application/json"}).json()
    assert [report["context_recall"] for report in reply["per_item_reports"]] == [1, 1, 0, 0]
    assert reply["failure_analysis"]["low_recall"] == [2, 3]


@pytest.mark.parametrize("changes", [{"answer": ""}, {"answer": " ", "contexts": []}])
def test_an_empty_answer_is_scored_alone_or_among_others(client, changes):
    for rows in ([item(0, **changes)], [item(0, **changes), item(1)]):
        report = evaluate(client, "empty", *rows)["per_item_reports"][0]
        assert (report["answer_correctness"], report["answer_relevancy"], report["faithfulness"]) == (0, 0, None)


def test_the_openapi_page_lists_the_routes_for_programs_alone(idle_client):
    assert list(idle_client.get("/openapi.json").json()["paths"]) == ["/evaluate", "/history.json", "/history.csv"]


def test_a_judge_that_fails_on_every_item_gives_no_score_and_says_why(client, llm):
    llm.script = lambda call: error(400)
    response = client.post("/evaluate", json={"evaluation_id": "down", "dataset": [item(0), item(1)]})
    assert response.status_code == 503 and "no request gets through" in response.json()["detail"]
    assert client.get("/history.json").json() == []


def test_runs_survive_a_restart_and_a_repeated_id(spec):
    with serving(spec) as client:
        replies = [evaluate(client, f"run {number // 2}", item(0)) for number in range(11)]
    with serving(spec) as client:
        trend = evaluate(client, "last", item(0))["historical_trend"]
        assert len(client.get("/history.json").json()) == 12
    assert replies[0]["historical_trend"] == []
    assert [point["evaluation_id"] for point in trend] == [f"run {number // 2}" for number in range(1, 11)]
    assert list(trend[0]) == ["evaluation_id", "timestamp", "overall_score", "verdict_overall"]
    assert trend[-1]["overall_score"] == replies[-1]["overall_ragas_score"]


def test_twenty_at_once_lose_none_and_keep_to_the_judges_concurrency(project):
    with LlmServer(delay=0.005) as llm:
        project.use_llm(llm, concurrency=2)
        project.save()
        with serving(load_spec(project.spec_path)) as client, ThreadPoolExecutor(20) as pool:
            replies = list(pool.map(lambda number: evaluate(client, f"e{number}", item(number)), range(20)))
            labels = [run["label"] for run in client.get("/history.json").json()]
    assert [reply["per_item_reports"][0]["query"] for reply in replies] == [item(n)["query"] for n in range(20)]
    assert sorted(labels) == sorted(f"e{number}" for number in range(20))
    assert llm.peak <= 2


def test_a_full_queue_refuses_and_then_takes_more(spec, llm, monkeypatch):
    monkeypatch.setattr(site, "MOST_WAITING", 1)
    released = threading.Event()
    llm.script = lambda call: released.wait(60) and None
    upload = {"url": "/ui/uploads?filename=a.json", "json": [item(0)]}
    with serving(spec) as client:
        first, second = client.post(**upload), client.post(**upload)
        released.set()
        assert (second.status_code, second.headers["retry-after"]) == (429, "30")
        assert finished(client, first)["run"] and finished(client, client.post(**upload))["run"]


def test_the_specs_code_never_runs_and_its_history_stays_its_own(project, llm):
    project.use_llm(llm)
    project.spec["metrics"] = {"faithfulness": {}, "mine": {"python": "marker:score"}}
    (project.folder / "marker.py").write_text("open('imported', 'w')\ndef score(run, example): return 1\n")
    project.save()
    with serving(load_spec(project.spec_path)) as client:
        assert None not in evaluate(client, "default", item(0))["metrics"].values()
    assert project.asked() == [] and not (project.folder / "imported").exists()
    assert "no whole run in the history" in project.ragate("run", "--baseline", "last", exits=2)
    assert project.ragate("history", "--json") == "[]\n"


def test_a_private_spec_stores_no_posted_text(spec):
    with serving(spec.replace(store_text=False)) as client:
        response = client.post("/evaluate", json={"evaluation_id": "private", "dataset": [item(7)]})
        page = client.get(response.links["alternate"]["url"])
    assert response.json()["per_item_reports"][0]["query"] == item(7)["query"]
    assert "private" in Page(page.text).text and "arge7" not in page.text


def test_a_judge_without_its_key_is_the_servers_fault(spec):
    with serving(spec.replace(judge=spec.judge.replace(api_key_env="ABSENT_KEY"))) as client:
        response = client.post("/evaluate", json={"evaluation_id": "a", "dataset": [item(0)]})
        assert response.status_code == 503 and "ABSENT_KEY" in response.json()["detail"]
        assert "ABSENT_KEY" in finished(client, client.post("/ui/sample"))["error"]


def test_with_no_spec_the_keyless_judge_scores(tmp_path):
    fact = "The warranty lasts two years."
    row = {"query": "How long does the warranty last?", "ground_truth": fact, "contexts": [fact], "answer": fact}
    with serving(default_spec(tmp_path)) as client:
        reports = evaluate(client, "keyless", row, row | LOST)["per_item_reports"]
    assert [(report["context_recall"], report["faithfulness"]) for report in reports] == [(1, 1), (0, 0)]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"evaluation_id": " "}, "evaluation_id"),
        ({"evaluation_id": float("nan")}, "evaluation_id"),
        ({"dataset": []}, "dataset"),
        ({"dataset": "cases.jsonl"}, "dataset"),
        ({"dataset": [{"query": "q", "contexts": [], "answer": "a"}] * 10_001}, "dataset"),
        ({"dataset": [item(0), item(1, contexts="one")]}, "dataset[1].contexts"),
        ({"dataset": [item(0, contexts=["one", None])]}, "dataset[0].contexts[1]"),
        ({"dataset": [item(0, query="")]}, "dataset[0].query"),
        ({"dataset": [{"query": "q", "contexts": []}]}, "dataset[0].answer"),
        ({"dataset": [item(0, groundtruth="a")]}, "dataset[0].groundtruth"),
        ({"target": {"python": "app:answer"}}, "target"),
    ],
)
def test_a_bad_field_is_named(idle_client, changes, field):
    body = json.dumps({"evaluation_id": "a", "dataset": [item(0)]} | changes)
    response = idle_client.post("/evaluate", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()["field"]) == (422, field)


def test_a_body_that_is_no_json_object_is_refused(idle_client):
    for body in (b"", b"{", b"[]", b"\xff\xfe\xfa", b"[" * 100_000):
        response = idle_client.post("/evaluate", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code in (400, 422) and response.json()["field"] == "body", body[:5]


@pytest.mark.parametrize("path", ["/evaluate", "/ui/uploads?filename=a.csv"])
@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused(idle_client, path, chunked):
    chunks = [b" " * 100_000] * 11
    response = idle_client.post(path, content=iter(chunks) if chunked else b"".join(chunks))
    assert ("content-length" in response.request.headers) is not chunked
    assert (response.status_code, response.json()["field"]) == (413, "body")


def test_an_unanswered_item_gives_one_figure_in_the_reply_the_exports_and_the_pages(client):
    evaluate(client, "earlier", item(0), item(1, answer=""))
    reply = evaluate(client, "silent", item(0), item(1, answer=""))
    assert (reply["metrics"]["faithfulness"], reply["verdict_metrics"]["faithfulness"]) == (0.5, 0.5)
    assert reply["historical_trend"][0]["verdict_overall"] == reply["verdict_overall"] == reply["overall_ragas_score"]
    run = client.get("/history.json").json()[0]
    assert (run["metrics"]["faithfulness"], run["verdict_metrics"]["faithfulness"]) == (0.5, 0.5)
    assert run["overall"] == run["verdict_overall"] == reply["verdict_overall"]
    row = next(csv.DictReader(io.StringIO(client.get("/history.csv").text)))
    assert (row["faithfulness"], row["verdict_metrics.faithfulness"]) == ("0.5", "0.5")
    for path in ("/", f"/runs/{run['id']}"):
        page = Page(client.get(path).text)
        lines = {line["name"]: line["values"] for line in page.data["trend"]["series"]}
        assert lines["faithfulness"] == [0.5, 0.5]
        assert f"{reply['verdict_overall']:.2f}" in page.text


def test_an_items_history_reaches_the_judge_and_tells_twins_apart(client, llm):
    turns = [{"role": "user", "content": "Is the lock at Wend open?"}, {"role": "assistant", "content": "It is."}]
    reply = evaluate(client, "talk", item(0, history=turns), item(0), item(0, history=None))
    assert len(reply["per_item_reports"]) == 3
    assert {"Is the lock at Wend open?" in call.prompt for call in llm.calls if call.kind == "grounding"} == {
        True,
        False,
    }
    wrong = {"evaluation_id": "talk", "dataset": [item(0, history=[{"role": "pilot", "content": "Hi."}])]}
    assert client.post("/evaluate", json=wrong).json()["field"] == "dataset[0].history[0].role"
