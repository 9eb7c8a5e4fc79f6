import json

import pytest

from tests.support.pages import Page
from tests.support.serving import finished, item
from tests.support.uploads import upload, workbook

NESTED = {"suites": [{"name": "a", "tests": [{"ask": f"Who rows {n}?", "got": {"words": "Ann rows."}} for n in "xy"]}]}
UNCLEAR = {
    "sheets.xlsx": workbook(),
    "unnamed.csv": "Frage,Antwort\nWer rudert?,Ann rudert.\n",
    "twice.csv": "question,answer,response\nWho rows?,Ann.,Bo.\n",
    "same-ids.csv": "id,question,answer\n1,Who rows?,Ann.\n1,Who steers?,Bo.\n",
    "unread.csv": "question,answer,Soll\nWho rows?,Ann.,Ann rows.\n",
    "nested.json": json.dumps(NESTED),
    "mapping.json": json.dumps([{"question": {"en": "Who rows?"}, "answer": "Ann."}]),
}


def previewed(client, content, columns=None, **query):
    return upload(client, content, "previews", columns=json.dumps(columns or {}), **query).json()


def test_no_message_about_an_upload_points_to_a_spec(idle_client):
    for name, content in UNCLEAR.items():
        preview = previewed(idle_client, content, filename=name)
        said = preview["problem"] or " ".join(preview["notes"])
        assert said and "spec" not in said and "dataset" not in said, said
        assert preview["problem"] is None or preview["asks"], said


def test_a_sheet_and_its_columns_are_chosen_step_by_step(client):
    book = workbook()
    assert previewed(client, book)["sheets"] == ["May", "June"]
    unclear = previewed(client, book, sheet="June")
    assert [*unclear["columns"]] == ["question", "answer", "response", "contexts", "Soll"]
    assert "could each be the answer" in unclear["problem"]
    columns = {"answer": "response", "reference": "Soll", "contexts": None}
    clear = previewed(client, book, columns, sheet="June")
    assert (clear["cases"], clear["problem"]) == (4, None)
    assert clear["examples"] == {
        "question": item(0)["query"],
        "answer": "Lunch starts early.",
        "reference": item(0)["ground_truth"],
    }
    finished(client, upload(client, book, sheet="June", columns=json.dumps(columns)))
    assert client.get("/history.json").json()[0]["verdict_metrics"]["correctness"] == 0


def test_the_paths_into_nested_rows_are_offered(idle_client):
    query = {"filename": "nested.json", "rows": "suites[].tests[]"}
    assert {"ask", "got.words"} <= {*previewed(idle_client, json.dumps(NESTED), **query)["columns"]}
    preview = previewed(idle_client, json.dumps(NESTED), {"question": "ask", "answer": "got.words"}, **query)
    assert (preview["cases"], preview["examples"]["answer"]) == (2, "Ann rows.")


@pytest.mark.parametrize(
    "query", [{"rows": "[["}, {"rows": "absent"}, {"sheet": "May"}, {"columns": "{"}, {"columns": '{"answer": "x"}'}]
)
def test_a_choice_that_does_not_fit_is_refused(idle_client, query):
    response = upload(idle_client, json.dumps([item(0)]), filename="rows.json", **query)
    assert response.status_code == 422 and "spec" not in response.json()["detail"]


def test_an_uploads_history_reaches_the_judge_and_the_page(client, llm):
    rows = [item(0, chat_history=[["Is the lock at Wend open?", "It is."]])]
    status = finished(client, upload(client, json.dumps(rows), filename="rows.json"))
    assert any("Is the lock at Wend open?" in call.prompt for call in llm.chats)
    assert "Is the lock at Wend open?" in Page(client.get(status["page"]).text).data["table"]["texts"]
