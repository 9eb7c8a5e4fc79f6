import pytest

from gate.datasets import ChoiceError, parse_dataset
from gate.errors import RagateError


@pytest.mark.parametrize(
    "header",
    ["query,expected_answer", "Question,Expected Answer", " QUESTION , expectedAnswer ", "Question:,Ground-Truth"],
)
def test_names_as_people_type_them(load, header):
    (case,) = load("a.csv", f"{header}\nWhy?,Because.").cases
    assert (case.question, case.reference) == ("Why?", ("Because.",))


def test_a_lone_answer_is_the_reference_only_beside_a_live_target(load):
    live, recorded = (load("a.csv", "question,answer\nWhy?,Because.", live=live) for live in (True, False))
    assert (live.cases[0].reference, live.answers) == (("Because.",), {})
    assert (recorded.cases[0].reference, recorded.answers[recorded.cases[0].id].text) == ((), "Because.")


@pytest.mark.parametrize("text", ["question,answer,contexts\nWhy?,Old.,Text.", "question,response\nWhy?,Old."])
def test_an_apps_old_answers_never_become_the_reference_unasked(load, text):
    dataset = load("a.csv", text, live=True)
    assert (dataset.cases[0].reference, dataset.answers) == ((), {})
    assert "columns: {reference: " in dataset.notes[0]


def test_no_question_lists_the_columns_with_samples_and_the_line_that_mends_it(load):
    text = "Testfälle\nNr,Frage,Antwort\n1,Nenne den Grund,Darum."
    listing = r'"Nr" \(1\), "Frage" \(Nenne den Grund\), "Antwort" \(Darum.\)'
    with pytest.raises(ChoiceError, match=listing + r".*columns: \{question: Frage\}$") as refused:
        load("a.csv", text)
    assert (refused.value.setting, refused.value.role, refused.value.candidates[0]) == ("columns", "question", "Frage")
    (case,) = load("a.csv", text, columns={"question": "frage", "reference": "Antwort"}).cases
    assert (case.question, case.reference, case.metadata) == ("Nenne den Grund", ("Darum.",), {"Nr": "1"})


def test_two_questions_are_not_guessed_between(load):
    text = "question,query\nWhy?,why"
    with pytest.raises(RagateError, match=r'"question" and "query" could each be.*columns: \{question: question\}'):
        load("a.csv", text)
    assert load("a.csv", text, columns={"question": "query"}).cases[0].question == "why"


def test_an_answer_beside_a_response_is_asked_about(load):
    text = "question,answer,response\nWhy?,Right.,Said."
    with pytest.raises(RagateError, match=r"columns: \{answer: response\}"):
        load("a.csv", text)
    dataset = load("a.csv", text, columns={"answer": "response"})
    assert (dataset.cases[0].reference, dataset.answers[dataset.cases[0].id].text) == (("Right.",), "Said.")


def test_references_that_disagree_are_asked_about(load):
    with pytest.raises(RagateError, match=r"row 3: .*could each be the reference"):
        load("a.csv", "question,reference,expected\nWhy?,A,A\nHow?,A,B")


def test_a_named_column_must_exist(load):
    with pytest.raises(RagateError, match=r'no column "Frge".*did you mean "Frage"'):
        load("a.csv", "Frage,Antwort\nWarum?,Darum.", columns={"question": "Frge"})


def test_rows_may_differ_in_what_they_call_a_column(load):
    dataset = load("a.jsonl", [{"question": "Why?", "Reference": "A"}, {"Query": "How?", "expected": "B"}])
    assert [(case.question, case.reference) for case in dataset.cases] == [("Why?", ("A",)), ("How?", ("B",))]


def test_a_misspelt_column_is_pointed_out(load):
    (note,) = load("a.csv", "question,refrence,author\nWhy?,A,me").notes
    assert note.startswith('a.csv: the column "refrence" is kept as metadata. Did you mean "reference"?')
    assert note.endswith("columns: {reference: refrence}")


def test_a_question_number_is_not_the_question(load):
    assert load("a.csv", "Question #,Question\n1,Why?").cases[0].question == "Why?"


def test_a_corpus_is_not_taken_for_questions(load):
    with pytest.raises(RagateError, match="no column could be the question"):
        load("a.jsonl", [{"titel": "Die Schleuse", "contexts": [{"id": "d1", "text": "Warum? Darum."}]}])


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("kysymys", "Milloin sulku aukeaa?"),
        ("質問", "水門はいつ開きますか？"),
        ("سؤال", "متى يفتح الهويس؟"),
        ("pregunta", "¿Cuándo abre la esclusa"),
    ],
)
@pytest.mark.parametrize("file", ["a.csv", "a.json"])
def test_the_only_column_that_holds_questions_is_the_question(load, file, name, question):
    rows = [{"nr": "1", name: question, "expected": "9"}, {"nr": "2", name: "Name the keeper.", "expected": "Ada"}]
    sheet = "Title\n" + "\n".join(",".join(cells) for cells in (rows[0], *(row.values() for row in rows)))
    dataset = load(file, sheet if file == "a.csv" else {"v": 1, "set": rows}, live=True)
    assert [(case.question, case.reference) for case in dataset.cases] == [
        (question, ("9",)),
        ("Name the keeper.", ("Ada",)),
    ]
    assert dataset.reading == f'{file}: read question from "{name}", reference from "expected"; not used: "nr".'


def test_two_columns_of_questions_are_asked_about(load):
    with pytest.raises(ChoiceError, match='"de" and "fr" could each be the question'):
        load("a.csv", "de,fr\nWann denn?,Quand donc?")


def test_a_file_in_another_language_is_not_run_without_its_references(load):
    text = "vraag,bron,antwoord\nWanneer opent de sluis?,sluis.pdf,Om negen uur."
    with pytest.raises(ChoiceError, match=r"columns: \{reference: antwoord\}$") as refused:
        load("a.csv", text, live=True)
    assert refused.value.candidates == ("antwoord", None)
    assert load("a.csv", text, live=True, columns={"reference": None}).unused == ("bron", "antwoord")


def test_retrieval_is_scored_alone_only_if_no_column_may_hold_answers(load):
    header, row = "question,retrieved_contexts,notes,source", "When?,It opens at nine.,Asked often,locks.pdf"
    assert load("a.csv", f"{header}\n{row}").retrieval_only
    with pytest.raises(ChoiceError, match=r"columns: \{answer: What it told me\}$"):
        load("a.csv", f"{header},What it told me\n{row},At ten.")
    assert load("a.csv", f"{header},What it told me\n{row},At ten.", columns={"answer": None}).retrieval_only


@pytest.mark.parametrize("name", ["ranked_ids", "top_k_ids", "predicted_doc_ids", "retrieved_docs"])
def test_a_ranking_of_ids(load, name):
    rows = [
        {"question": "Who?", "gold_ids": ["c"], name: []},
        {"question": "When?", "gold_ids": ["b"], name: ["a", "b"]},
    ]
    nothing, answer = load("a.jsonl", rows).answers.values()
    assert nothing.contexts == ()
    assert [(context.id, context.text) for context in answer.contexts] == [("a", ""), ("b", "")]


@pytest.mark.parametrize("name", ["model_answer", "generated_answer", "prediction"])
@pytest.mark.parametrize("live", [True, False])
def test_beside_an_answer_that_is_named_as_the_apps_the_plain_one_is_the_reference(load, name, live):
    dataset = load("a.csv", f"question,answer,{name}\nWhen?,At nine.,At ten.", live=live)
    assert dataset.cases[0].reference == ("At nine.",)
    assert [answer.text for answer in dataset.answers.values()] == ([] if live else ["At ten."])


def test_the_reading_names_contexts_that_only_the_reader_of_replies_finds(load):
    dataset = load("a.jsonl", [{"query": "When?", "answer": "Nine.", "source_nodes": [{"text": "Nine."}], "n": 1}])
    assert (
        dataset.reading == 'a.jsonl: read question from "query", answer, contexts from "source_nodes"; not used: "n".'
    )


def test_an_upload_gets_its_suggestions_as_data_and_not_as_lines_of_a_spec():
    dataset = parse_dataset(b"question,answer,Soll\nWhen?,At ten.,At nine.", "a.csv", live=False)
    assert dataset.suggested == {"reference": "Soll"}
    assert dataset.notes == ("a.csv: no column is read as the reference, so correctness is not measured.",)


def test_a_slip_in_one_row_is_pointed_out_too(load):
    dataset = load("a.jsonl", [{"question": "Why?", "reference": "A"}, {"question": "How?", "refrence": "B"}])
    assert 'Did you mean "reference"?' in dataset.notes[0]


def test_a_column_that_may_be_the_reference_is_pointed_out(load):
    text = "Nr,Frage,Antwort\n1,Warum?,Darum."
    (note,) = load("a.csv", text, columns={"question": "Frage"}).notes
    assert note.endswith("columns: {question: Frage, reference: Antwort}")
    assert load("a.csv", text, columns={"question": "Frage", "reference": None}).notes == ()


@pytest.mark.parametrize("text", ["Why so?,Because.\nHow so?,Thus.", "Why so?\nHow, then?"])
def test_a_file_with_no_header_is_not_advised_to_lose_its_first_case(load, text):
    with pytest.raises(RagateError, match="add a header row"):
        load("a.csv", text)


def test_a_markdown_tables_rule_is_not_a_case(load):
    (case,) = load("a.md", "| question | reference |\n|:---|---|\n| Why? | So. |").cases
    assert (case.question, case.reference) == ("Why?", ("So.",))


@pytest.mark.parametrize(
    "checks",
    [
        {"must_include": ["a", "b"], "does_not_contain": "c"},
        {"checks": [{"contains": "a"}, {"contains": ["b"]}, {"must_not_contain": "c"}]},
        {"assert": [{"type": "contains-all", "value": ["a", "b"]}, {"type": "not-contains", "value": "c"}]},
    ],
)
def test_text_checks_as_people_write_them(load, checks):
    (case,) = load("a.jsonl", [{"question": "Why?", **checks}]).cases
    assert (case.checks.contains, case.checks.not_contains) == (("a", "b"), ("c",))


@pytest.mark.parametrize(
    ("cell", "grades"),
    [
        ({"a": 2, "b": 0, "c": 1}, {"a": 2, "c": 1}),
        ([{"doc_id": "a", "relevance": 2}, {"doc_id": "c", "relevance": 1}], {"a": 2, "c": 1}),
        (["The lock opens at nine."], {}),
        ({"score": 0.5}, {}),
    ],
)
def test_graded_documents_are_the_relevant_ids_under_a_name_that_may_also_hold_text(load, cell, grades):
    (case,) = load("a.jsonl", [{"question": "When?", "relevant_docs": cell}], live=True).cases
    assert dict(zip(case.relevant_ids, case.grades, strict=True)) == grades


@pytest.mark.parametrize(
    ("cells", "role", "column"),
    [
        ({"Expected keywords": ["nine"]}, "contains", "Expected keywords"),
        ({"key_facts": ["It opens at nine."]}, "facts", "key_facts"),
        ({"should_refuse": True}, "unanswerable", "should_refuse"),
        ({"expected_sources": ["Lock handbook.pdf"]}, "relevant_ids", "expected_sources"),
        ({"metadata": {"must_not_contain": "ten"}}, "not_contains", "metadata.must_not_contain"),
    ],
)
def test_an_expectation_under_a_similar_name_is_named_with_the_line_that_applies_it(load, cells, role, column):
    rows = [{"question": "When?", "reference": "At nine.", **cells}]
    dataset = load("a.jsonl", rows)
    (note,) = dataset.notes
    assert note.endswith(f"columns: {{{role}: {column}}}")
    (case,) = load("a.jsonl", rows, columns=dataset.suggested).cases
    assert getattr(case.checks or case, role)


def test_a_likely_name_counts_only_if_its_cells_fit(load):
    dataset = load("a.jsonl", [{"question": "When?", "gold": {"chunk_ids": ["locks:7"]}}], live=True)
    assert (dataset.cases[0].reference, dataset.unused) == ((), ("gold",))


def test_retrieved_names_of_documents_are_ids_and_not_texts(load):
    row = {"question": "When?", "answer": "At nine.", "retrieved_sources": ["faq_12", "Lock handbook.pdf"]}
    (answer,) = load("a.jsonl", [row]).answers.values()
    assert [(context.id, context.text) for context in answer.contexts] == [("faq_12", ""), ("Lock handbook.pdf", "")]


def test_a_count_of_passages_and_a_latency_of_another_shape_are_only_metadata(load):
    dataset = load("a.jsonl", [{"question": "When?", "answer": "Nine.", "retrieved_chunks": 5, "latency": {"llm": 1}}])
    (answer,) = dataset.answers.values()
    assert (answer.contexts, answer.latency, dataset.unused) == (None, None, ("retrieved_chunks", "latency"))


def test_expectations_that_hold_no_answer_are_each_named(load):
    dataset = load("a.jsonl", [{"input": "When?", "expected": {"must_contain": ["nine"], "tone": "warm"}}], live=True)
    assert (dataset.cases[0].reference, dataset.unused) == ((), ("expected.must_contain", "expected.tone"))
    assert dataset.suggested["contains"] == "expected.must_contain"


def test_a_path_is_proposed_for_contexts_whose_text_has_another_name(load):
    rows = [{"question": "When?", "answer": "Nine.", "contexts": [{"id": "d", "excerpt_1": "It opens at nine."}]}]
    with pytest.raises(RagateError, match=r"the path contexts\[\].excerpt_1 in the spec"):
        load("a.jsonl", rows)
    (answer,) = load("a.jsonl", rows, columns={"contexts": "contexts[].excerpt_1"}).answers.values()
    assert answer.contexts[0].text == "It opens at nine."
