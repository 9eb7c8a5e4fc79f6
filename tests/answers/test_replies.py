import contextlib
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.answers.replies import ReplyReader
from gate.answers.shapes import OBJECT, STREAM
from gate.errors import CaseError
from gate.records.cases import Answer
from tests.support.targets import contexts

RANDOM = str(uuid.uuid4())


def read(data, *, relevant_ids=(), keep_outputs=False, **paths):
    reader = ReplyReader(keep_outputs=keep_outputs, **{f"{part}_path": path for part, path in paths.items()})
    return reader.read(data, relevant_ids)


@pytest.mark.parametrize(
    "data",
    [
        {"answer": "A", "contexts": ["C"]},
        ["A", ["C"]],
        {"generation": "A", "context": "C"},
        {"response": {"role": "assistant", "content": "A"}, "retrieved_docs": [{"pageContent": "C"}]},
        {"data": {"answer": "A", "sources": [{"text": "C"}]}},
        {"answer": "A", "context": "C joined", "documents": [[{"page_content": "C"}, 0.9]]},
        {"answer": "A", "documents": [["C"]]},
        {"answer": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "A"}], "docs": ["C"]},
        {"choices": [{"message": {"content": "A"}}], "passages": [{"payload": {"text": "C"}}]},
        {"messages": [["user", "q"], ["assistant", "A"]], "chunks": ["C"]},
        [{"role": "user", "content": "q"}, {"role": "tool", "content": '["C"]'}, {"role": "assistant", "content": "A"}],
        {"answer_builder": {"answers": [{"data": "A", "query": "q", "documents": [{"content": "C"}]}]}},
        {"llm": {"replies": ["A"]}, "retriever": {"documents": [{"content": "C"}]}},
        {STREAM: [{"contexts": ["C"]}, {"token": "A"}, {"result": "ok", "contexts": ["C"]}]},
        {STREAM: [{"type": "sources", "data": [{"text": "C"}]}, {"type": "token", "data": "A"}]},
    ],
)
def test_shapes(data):
    answer = read(data)
    assert (answer.text, contexts(answer)) == ("A", [(None, "C")])


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"answer": 1990}, "1990"),
        ({"answer": None}, ""),
        ({"choices": [{"message": {"role": "assistant", "content": None, "refusal": "I won't."}}]}, "I won't."),
        ({"answer": "A", "error": None}, "A"),
        ({STREAM: ["It ", "is ", "so", "It is so"]}, "It is so"),
        ({STREAM: ["It", "It is", "It is so"]}, "It is so"),
        ({STREAM: ["no ", "no ", "no "]}, "no no no "),
        ({STREAM: ["\ud83d", "\ude00", "\ud83d"]}, "😀\ufffd"),
    ],
)
def test_texts(data, expected):
    assert read(data).text == expected


def test_saying_nothing_of_contexts_differs_from_retrieving_none():
    assert read("A").contexts is None
    assert read({"answer": "A", "sources": ["a.pdf"]}).contexts is None
    assert read({"answer": "A", "contexts": []}).contexts == ()
    assert read({"answer": "A", "context": " "}).contexts == ()


@pytest.mark.parametrize(
    "fields",
    [
        {"citations": [{"text": "At nine", "start": 0, "end": 7, "document_ids": ["times"]}]},
        {"sources": [{"text": "Timetable, part 2", "link": "https://ferry.example/times"}]},
        {"sources": [{"document": "Summer times.pdf", "page": 2}]},
        {"context": [128006, 882, 271]},
    ],
    ids=["a span of the answer", "a title", "a file", "tokens"],
)
def test_what_is_no_passage_is_no_context(fields):
    assert read({"answer": "At nine.", **fields}).contexts is None


def test_a_context_without_text_keeps_its_rank():
    answer = read({"answer": "A", "contexts": [{"id": "photo", "text": None}, "", "C"]})
    assert contexts(answer) == [("photo", ""), (None, ""), (None, "C")]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (None, "nothing"),
        (42, "a number"),
        (["a", "b", "c"], "a list"),
        ([{"type": "Document", "page_content": "C"}], "a list"),
        ({"verdict": "A", "n": 1}, "the keys verdict, n"),
        ({OBJECT: "Bot"}, "an object of type Bot"),
        ({"answer": {OBJECT: "Bot"}, "text": "the question"}, '"answer" is an object of type Bot'),
        ({"messages": [{"type": "human", "content": "q"}]}, "finds no answer"),
        ({"answer": "A", "contexts": [{"title": "T"}]}, "target.contexts"),
        ({"answer": "", "error": {"code": 5}}, 'reported an error: {"code": 5}'),
        ({STREAM: ["Half", {"error": "overloaded"}]}, "overloaded"),
    ],
)
def test_what_is_not_understood_is_an_error(data, expected):
    with pytest.raises(CaseError, match=expected):
        read(data)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"id": 0, "metadata": {"source": "a.md"}}, "0"),
        ({"doc_id": "d"}, "d"),
        ({"id": RANDOM, "metadata": {"source": "a.md", "doc_id": "d"}}, "d"),
        ({"id": RANDOM, "metadata": {"source": "a.md"}}, "a.md"),
        ({"id": "ab" * 32, "meta": {"file_path": "a.md"}}, "a.md"),
        ({"id": RANDOM}, RANDOM),
    ],
    ids=range(6),
)
def test_context_ids(fields, expected):
    assert read({"answer": "A", "contexts": [{"text": "C", **fields}]}).contexts[0].id == expected


def test_a_uuid_that_the_dataset_names_is_stable():
    data = {"answer": "A", "contexts": [{"text": "C", "id": RANDOM, "metadata": {"source": "a.md"}}]}
    assert read(data, relevant_ids=(RANDOM,)).contexts[0].id == RANDOM


def test_a_case_may_name_a_chunk_or_its_source():
    data = {"answer": "A", "contexts": [{"text": "C", "id": "a-3", "metadata": {"source": "a.md"}}]}
    ids = [read(data, relevant_ids=names).contexts[0].id for names in (["a.md"], ["a.md", "a-3"], ["b.md"])]
    assert ids == ["a.md", "a-3", "a-3"]


@pytest.mark.parametrize(
    "data",
    [
        {"answer": "A", "contexts": [["7", "One text."], ["b.md", "Another text."]]},
        {"answer": "A", "contexts": [[7, "One text."], ["Another text.", "b.md"]]},
        {"answer": "A", "contexts": ["One text.", "Another text."], "context_ids": [7, "b.md"]},
        {
            "answer": "A",
            "retrieved_chunks": [[0.9, {"id": 7, "text": "One text."}], {"id": "b.md", "text": "Another text."}],
        },
        {
            STREAM: [
                {"type": "source", "id": 7, "text": "One text."},
                {"type": "text", "text": "A"},
                {"type": "document", "id": "b.md", "content": "Another text."},
            ]
        },
    ],
)
def test_ids_beside_their_texts(data):
    answer = read(data)
    assert (answer.text, contexts(answer)) == ("A", [("7", "One text."), ("b.md", "Another text.")])


def test_two_texts_are_not_an_id_and_a_text():
    answer = read({"answer": "A", "documents": [["One text.", "Another text."]]})
    assert contexts(answer) == [(None, "One text."), (None, "Another text.")]


def test_jmespath():
    data = {"out": {"said": "A", "contexts": ["beside"]}, "hits": [{"key": 1, "body": "C", "at": "p1"}]}
    assert contexts(read(data, answer="out.said")) == [(None, "beside")]
    assert contexts(read(data, answer="out.said", contexts="hits[*].{id: key, text: body}")) == [("1", "C")]
    assert contexts(read(data, answer="out.said", contexts="hits[*].{at: at, text: body}", context_id="at")) == [
        ("p1", "C")
    ]
    assert read({STREAM: [{"t": "A"}, {"n": 1}, {"t": "B"}]}, answer="t").text == "AB"
    for wrong in ({"answer": "out.sid"}, {"contexts": "hit"}, {"context_id": "absent"}, {"answer": "abs(out)"}):
        with pytest.raises(CaseError, match=r"finds no|does not fit"):
            read(data, **{"answer": "out.said", **wrong})


def test_metadata_and_further_outputs_are_kept_only_on_request():
    data = {"answer": "A", "documents": [{"text": "C", "metadata": {"page": 2}}], "route": "faq", "p": float("nan")}
    kept, plain = read(data, keep_outputs=True), read(data)
    assert (kept.outputs, kept.contexts[0].metadata) == ({"route": "faq", "p": None}, {"page": 2})
    assert (plain.outputs, plain.contexts[0].metadata) == ({}, {})


WORDS = st.sampled_from(
    [
        "answer",
        "contexts",
        "messages",
        "content",
        "text",
        "type",
        "role",
        "tool",
        "ai",
        "data",
        "choices",
        "sources",
        "error",
        "metadata",
        "id",
        "token",
        "node",
        "tool_calls",
        "usage",
        "name",
        "args",
        "parts",
        "structured_response",
        "values",
        "updates",
        "index",
        "delta",
        "output",
        "event",
        "run_id",
    ]
)
DATA = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-5, 5) | WORDS | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS | st.just(STREAM), inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, database=None)
@given(DATA)
def test_any_json_gives_a_storable_answer_or_a_named_error(data):
    with contextlib.suppress(CaseError):
        answer = read(data, keep_outputs=True)
        assert Answer.model_validate_json(answer.model_dump_json()) == answer
