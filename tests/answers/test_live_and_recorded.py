"""The same reply gives the same answer, and so the same scores, from an app and from every kind of file."""

import csv
import io
import json

import pytest
import yaml

import gate
from gate.answers.replies import ReplyReader
from gate.answers.shapes import CONTEXT_KEYS, ID_KEYS, SOURCE_KEYS, TEXT_KEYS, VAGUE_KEYS
from gate.datasets import DatasetOptions, load_dataset, load_recorded
from gate.datasets.roles import may_be
from gate.records.cases import Case

CASE = Case(id="1", question="When?", relevant_ids=("7",))
RANDOM = "0b1c7e52-6f0a-4c1d-9a55-3d2e8f7b6a10"
OTHER, WANTED = {"id": "x", "text": "Not this."}, {"id": "7", "text": "At nine."}
TEXTS = [OTHER["text"], WANTED["text"]]


def second(context):
    return {"contexts": [OTHER, context]}


SHAPES = {
    **{f"under {key}": {key: [OTHER, WANTED]} for key in (*CONTEXT_KEYS, *VAGUE_KEYS)},
    **{f"text as {key}": second({"id": "7", key: "At nine."}) for key in (*TEXT_KEYS, "Page Content")},
    **{f"id as {key}": second({key: 7, "text": "At nine."}) for key in (*ID_KEYS, *SOURCE_KEYS, "docId")},
    **{f"in {key}": second({"id": RANDOM, key: WANTED}) for key in ("metadata", "meta", "payload")},
    "a chunk of the source": second({"id": "7-3", "page_content": "At nine.", "metadata": {"source": "7"}}),
    "a node with a score": second({"node": WANTED, "score": 0.5}),
    "a document with a score": second({"document": WANTED, "score": 0.5}),
    "document, score": {"contexts": [[OTHER, 0.9], [WANTED, 0.5]]},
    "score, document": {"contexts": [[0.9, OTHER], [0.5, WANTED]]},
    "id, text": {"contexts": [["x", "Not this."], [7, "At nine."]]},
    "text, id": {"contexts": [["Not this.", "x"], ["At nine.", "7"]]},
    "one list for the query": {"documents": [[OTHER, WANTED]]},
    "ids beside": {"contexts": TEXTS, "context_ids": ["x", 7]},
    "an id left out": {"contexts": TEXTS, "context_ids": [None, 7]},
    "ids beside, under other names": {"docs": TEXTS, "retrieved_ids": ["x", 7]},
    "ids alone": {"retrieved_context_ids": ["x", 7]},
    "ids and scores": {"contexts": [{"id": "x", "score": 0.9}, {"id": 7, "score": 0.5}]},
    "a blank first": {"contexts": ["", WANTED]},
    "an image first": {"contexts": [{"id": "photo", "text": None}, WANTED]},
    "a number as text": second({"id": 7, "text": 9}),
    "joined, and listed too": {"context": "Not this. At nine.", "docs": [OTHER, WANTED]},
}
NESTED = {
    "inside the answer": {"answer": {"output": "Nine.", "docs": [OTHER, WANTED]}},
    "a Haystack retriever": {"retriever": {"documents": [OTHER, WANTED]}},
    "a tool's result": {"messages": [{"role": "tool", "content": json.dumps([OTHER, WANTED])}]},
}


def as_csv(row):
    text = io.StringIO()
    csv.writer(text).writerows([row, row.values()])
    return text.getvalue()


WRITERS = {"jsonl": json.dumps, "yaml": lambda row: yaml.safe_dump([row]), "csv": as_csv}


@pytest.mark.parametrize(
    ("name", "suffixes"), [*((name, WRITERS) for name in SHAPES), *((name, ["jsonl", "yaml"]) for name in NESTED)]
)
def test_every_shape_of_context(tmp_path, name, suffixes):
    reply = {"answer": "Nine.", **(SHAPES | NESTED)[name]}
    live = ReplyReader().read(reply, CASE.relevant_ids)
    assert (live.text, len(live.contexts), live.contexts[1].id) == ("Nine.", 2, "7")
    for suffix in suffixes:
        path = tmp_path / f"rows.{suffix}"
        path.write_text(WRITERS[suffix]({"id": "1", "question": "When?", "relevant_ids": ["7"], **reply}))
        unsure = [key for key in reply if may_be("contexts", key)]  # a test set must say which it holds
        options = DatasetOptions(path=path.name, columns={"contexts": unsure[0]} if unsure else {})
        assert load_dataset(options, tmp_path, live=False).answers == {"1": live}, suffix
        assert load_recorded(path, [CASE])[0] == {"1": live}, suffix


def test_contexts_beside_an_answer_that_a_path_points_at(tmp_path):
    reply = {"out": {"said": "Nine.", "contexts": [OTHER, WANTED]}}
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "1", **reply}))
    recorded = load_recorded(tmp_path / "a.jsonl", [CASE], paths={"answer": "out.said"})[0]["1"]
    assert recorded == ReplyReader(answer_path="out.said").read(reply)
    assert len(recorded.contexts) == 2


def test_the_ids_of_a_qrels_file_choose_between_a_chunk_and_its_source(tmp_path):
    row = {"id": "1", "question": "When?", "answer": "Nine.", **SHAPES["a chunk of the source"]}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    (tmp_path / "q.tsv").write_text("1\t7\t1")
    dataset = load_dataset(DatasetOptions(path="a.jsonl", qrels="q.tsv"), tmp_path, live=False)
    assert [context.id for context in dataset.answers["1"].contexts] == ["x", "7"]


@pytest.mark.parametrize("own", [{"chunks": 5}, {"docs": "https://wiki"}, {"passages": [{"title": "T"}]}])
def test_a_column_of_the_users_own_is_not_taken_for_contexts(tmp_path, own):
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "1", "answer": "Nine.", **own}))
    assert load_recorded(tmp_path / "a.jsonl", [CASE])[0]["1"].contexts is None


@pytest.mark.parametrize("target", [{"python": "app:answer"}, {"recorded": "rows.jsonl"}, None])
def test_a_whole_run_gives_the_same_scores(tmp_path, target):
    document = {"id": RANDOM, "page_content": "At nine.", "metadata": {"source": "7", "page": 2}}
    reply = {"answer": "Nine.", "contexts": [document], "route": "faq"}
    (tmp_path / "rows.jsonl").write_text(json.dumps({"id": "1", "question": "When?", "relevant_ids": ["7"], **reply}))
    (tmp_path / "app.py").write_text(
        f"def answer(question):\n    return {reply!r}\n"
        "def cited(outputs):\n    return outputs['route'] == 'faq' and outputs['documents'][0]['metadata']['page'] == 2"
    )
    spec = {"dataset": "rows.jsonl", "metrics": {"mrr": {}, "cited": {"python": "app:cited"}}}
    (tmp_path / "ragate.yml").write_text(yaml.safe_dump(spec | ({"target": target} if target else {})))
    result = gate.run(tmp_path / "ragate.yml")
    assert (result.metrics["mrr"]["mean"], result.metrics["cited"]["mean"]) == (1, 1)
