"""Each tool's export is read with no conversion."""

import numpy as np
import pandas as pd
import pytest

from gate.datasets import DatasetOptions, dataset_files, parse_dataset
from gate.errors import RagateError
from gate.records.cases import Answer, Checks, Context

Q, REF, SAID = "How long is the warranty?", "Two years.", "It lasts two years."
TEXTS = ["The warranty lasts two years.", "It's void if the case is opened."]
RECORDED = Answer(text=SAID, contexts=tuple(Context(text=text) for text in TEXTS))


def only(dataset):
    (case,) = dataset.cases
    return case.question, case.reference, dataset.answers.get(case.id)


@pytest.mark.parametrize(
    "truth", [{"ground_truth": REF}, {"ground_truths": [REF]}, {"ground_truth": REF, "ground_truths": [REF]}]
)
def test_old_ragas(load, truth):
    row = {"question": Q, "answer": SAID, "contexts": TEXTS, **truth}
    assert only(load("a.jsonl", [row])) == (Q, (REF,), RECORDED)
    assert only(load("a.csv", pd.DataFrame([row]).to_csv())) == (Q, (REF,), RECORDED)


def test_a_generated_ragas_set_has_gold_contexts_and_no_answers(load):
    dataset = load("a.jsonl", [{"question": Q, "contexts": TEXTS, "ground_truth": REF, "evolution_type": "simple"}])
    assert only(dataset) == (Q, (REF,), None)
    assert dataset.cases[0].metadata == {"contexts": TEXTS, "evolution_type": "simple"}


def test_current_ragas(load):
    row = {
        "user_input": Q,
        "response": SAID,
        "retrieved_contexts": TEXTS,
        "reference": REF,
        "reference_contexts": ["Gold."],
        "retrieved_context_ids": [7, 8],
        "reference_context_ids": [7],
        "persona_name": "Buyer",
    }
    for dataset in (load("a.jsonl", [row]), load("a.csv", pd.DataFrame([row]).to_csv(index=False))):
        (case,) = dataset.cases
        assert (case.question, case.reference, case.relevant_ids) == (Q, (REF,), ("7",))
        assert case.metadata["persona_name"] == "Buyer"
        assert dataset.answers[case.id].contexts == (Context(id="7", text=TEXTS[0]), Context(id="8", text=TEXTS[1]))


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_each_layout_of_pandas_json(load, orient):
    frame = pd.DataFrame([{"question": Q, "answer": SAID, "contexts": TEXTS, "ground_truth": REF}])
    assert only(load("a.json", frame.to_json(orient=orient))) == (Q, (REF,), RECORDED)


def test_a_mapping_of_columns(load):
    assert only(load("a.json", {"question": [Q], "answer": [SAID], "contexts": [TEXTS]})) == (Q, (), RECORDED)
    with pytest.raises(RagateError, match='"question" has 2, "answer" has 1'):
        load("a.json", {"question": [Q, "Why?"], "answer": [SAID]})


DEEPEVAL = {"input": Q, "actual_output": SAID, "expected_output": REF, "context": "Gold.|More gold."}


def test_deepeval(load):
    joined = {**DEEPEVAL, "retrieval_context": "|".join(TEXTS)}
    assert only(load("a.csv", pd.DataFrame([joined]).to_csv(index=False))) == (Q, (REF,), RECORDED)
    assert only(load("a.jsonl", [joined])) == (Q, (REF,), RECORDED)
    assert only(load("a.json", [{**DEEPEVAL, "retrieval_context": TEXTS}])) == (Q, (REF,), RECORDED)


def test_deepevals_gold_context_is_never_taken_for_what_was_retrieved(load):
    assert only(load("a.json", [{**DEEPEVAL, "retrieval_context": None}]))[2] == Answer(text=SAID)
    assert only(load("a.json", [{**DEEPEVAL, "actual_output": None, "retrieval_context": None}]))[2] is None


def test_deepevals_source_is_the_contexts_id(load):
    row = {**DEEPEVAL, "retrieval_context": "deepeval_source=a.md,deepeval_context=One.|Two."}
    assert only(load("a.jsonl", [row]))[2].contexts == (Context(id="a.md", text="One."), Context(text="Two."))


TABLE = "| plan | price |\n|---|---|\n| basic | 5 |"


def test_a_markdown_table_is_one_context(load):
    for name, content in {
        "a.csv": f'question,answer,contexts\n{Q},{SAID},"{TABLE}"',
        "b.jsonl": [{**DEEPEVAL, "retrieval_context": [TABLE]}],
    }.items():
        assert only(load(name, content))[2].contexts == (Context(text=TABLE),)


def test_a_markdown_table_among_deepevals_pipes_is_ambiguous(load):
    with pytest.raises(RagateError, match=r'line 1: "retrieval_context" holds a Markdown table.*as JSON'):
        load("a.jsonl", [{**DEEPEVAL, "retrieval_context": f"Intro.|{TABLE}"}])


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(("asks", "says"), [("question", "answer"), ("frage", "antwort")])
def test_langsmith_outputs_are_the_reference(load, asks, says, live):
    dataset = load("a.jsonl", [{"inputs": {asks: Q}, "outputs": {says: REF}, "metadata": {"rank": 1}}], live=live)
    assert only(dataset) == (Q, (REF,), None)
    case = dataset.cases[0]
    assert (case.inputs, case.reference_outputs, case.metadata) == ({asks: Q}, {says: REF}, {"rank": 1})


def test_further_langsmith_inputs_are_kept_and_tell_cases_apart(load):
    dataset = load("a.jsonl", [{"inputs": {"question": Q, "top_k": k}, "outputs": None} for k in (3, 5)])
    assert [case.inputs["top_k"] for case in dataset.cases] == [3, 5]
    assert len({case.id for case in dataset.cases}) == 2


def test_langsmith_keys_that_do_not_tell_are_asked_about(load):
    rows = [{"inputs": {"land": "DE", "frage": Q}, "outputs": {"kurz": REF, "lang": SAID}}]
    with pytest.raises(RagateError, match="could each be the reference"):
        load("a.jsonl", rows, columns={"question": "frage"})
    with pytest.raises(RagateError, match=r"columns: \{reference: null, question: inputs.frage\}"):
        load("a.jsonl", [{"inputs": {"land": "DE", "frage": "Nenne die Garantie"}}], columns={"reference": None})
    assert only(load("a.jsonl", rows, columns={"question": "frage", "reference": "kurz"})) == (Q, (REF,), None)


def test_langsmith_chat_and_csv(load):
    chat = {"inputs": {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": Q}]}}
    assert only(load("a.jsonl", [chat])) == (Q, (), None)
    assert only(load("a.csv", f"input_question,output_answer\n{Q},{REF}")) == (Q, (REF,), None)
    experiment = f"inputs.question,outputs.answer,reference.answer\n{Q},{SAID},{REF}"
    assert only(load("a.csv", experiment)) == (Q, (REF,), Answer(text=SAID))


def test_llamaindex(load):
    example = {"query": Q, "query_by": {"type": "ai"}, "reference_answer": REF, "reference_contexts": TEXTS}
    dataset = load("a.json", {"examples": [example]})
    assert (only(dataset), dataset.notes) == ((Q, (REF,), None), ())


def test_ragchecker(load):
    contexts = [{"doc_id": "007", "text": TEXTS[0]}]
    result = {"query_id": "000", "query": Q, "gt_answer": REF, "response": SAID, "retrieved_context": contexts}
    dataset = load("a.json", {"results": [result]})
    assert dataset.answers == {"000": Answer(text=SAID, contexts=(Context(id="007", text=TEXTS[0]),))}
    assert dataset.cases[0].reference == (REF,)


def test_promptfoo_yaml(load):
    dataset = load(
        "a.yaml",
        f"""
prompts: [file://prompt.txt]
providers: [{{id: echo}}]
defaultTest:
  assert: [{{type: not-contains, value: sorry}}]
tests:
  - vars: {{query: "{Q}", context: file://manual.md, years: two}}
    assert:
      - {{type: factuality, value: {REF}}}
      - {{type: icontains, value: "{{{{years}}}}"}}
      - {{type: context-recall, threshold: 0.9}}
""",
    )
    assert only(dataset) == (Q, (REF,), None)
    assert dataset.cases[0].checks == Checks(contains=("two",), not_contains=("sorry",))
    assert dataset.notes == ("a.yaml: these promptfoo assertions are not checked: context-recall.",)


@pytest.mark.parametrize(
    ("expected", "reference", "checks"),
    [
        (REF, (REF,), None),
        ("Note: two years", ("Note: two years",), None),
        ("python", ("python",), None),
        (f"factuality: {REF}", (REF,), None),
        (f"similar(0.8):{REF}", (REF,), None),
        ('"contains-all: two, years"', (), Checks(contains=("two", "years"))),
        ("llm-rubric: is polite", (), None),
        ("is-json", (), None),
    ],
)
def test_promptfoo_csv(load, expected, reference, checks):
    (case,) = load("a.csv", f"query,__expected\n{Q},{expected}").cases
    assert (case.reference, case.checks) == (reference, checks)


def test_promptfoo_never_takes_a_files_name_for_the_question(load):
    with pytest.raises(RagateError, match="points to another file"):
        load("a.yaml", "- vars: {query: 'file://q.txt'}")


QUERIES = [{"_id": name, "text": f"Query {name}", "metadata": {}} for name in ("1", "2", "3")]


def test_beir(load, tmp_path):
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/train.tsv").write_text("3 0 d9 1\n")
    (tmp_path / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n1\td1\t1\n1\td2\t0\n2\td 3\t2\n")
    dataset = load("queries.jsonl", QUERIES)
    assert [(case.question, case.relevant_ids) for case in dataset.cases] == [
        ("Query 1", ("d1",)),
        ("Query 2", ("d 3",)),
    ]
    assert "does not judge 1 of the queries" in dataset.notes[0]
    assert [case.relevant_ids for case in load("queries.jsonl", QUERIES, qrels="qrels/train.tsv").cases] == [("d9",)]
    files = dataset_files(DatasetOptions(path="queries.jsonl"), tmp_path)
    assert files == [tmp_path / "queries.jsonl", tmp_path / "qrels/test.tsv"]


@pytest.mark.parametrize(
    ("qrels", "message"), [("1\td1\t1\n2\td2\n", "row 2: is not a judgement"), ("9\td\t1", "judges none")]
)
def test_bad_qrels(load, tmp_path, qrels, message):
    (tmp_path / "qrels.tsv").write_text(qrels)
    with pytest.raises(RagateError, match=message):
        load("queries.jsonl", QUERIES)


def test_qrels_are_read_by_the_names_of_their_columns(load, tmp_path):
    (tmp_path / "qrels.tsv").write_text("Judged in March\nscore\tnote\tcorpus-id\tquery-id\n2\tsure\td1\t3\n")
    assert [(case.id, case.relevant_ids) for case in load("queries.jsonl", QUERIES).cases] == [("3", ("d1",))]


def test_an_upload_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "qrels.tsv").write_text("1\td1\t1\n")
    assert parse_dataset(b'{"_id": "1", "text": "Why?"}', "queries.jsonl", live=True).cases[0].relevant_ids == ()


def test_numbered_context_columns(load):
    text = f"Question,Answer,Context 10,Context 2,Context 11\n{Q},{SAID},{TEXTS[1]},{TEXTS[0]},"
    assert only(load("a.csv", text)) == (Q, (), RECORDED)


def test_squad_answers(load):
    row = {"question": Q, "context": TEXTS[0], "answers": {"text": [REF], "answer_start": [19]}}
    assert only(load("a.jsonl", [row], live=True)) == (Q, (REF,), None)


def test_mlflows_expected_facts_are_facts(load):
    row = {"inputs": {"question": Q}, "expectations": {"expected_facts": TEXTS}, "outputs": SAID}
    dataset = load("a.jsonl", [row], live=True)
    assert (dataset.cases[0].facts, dataset.cases[0].reference) == (tuple(TEXTS), ())
    assert ["is not read" in note for note in dataset.notes] == [True]


@pytest.mark.parametrize(
    "row",
    [
        {
            "inputs": {"question": Q},
            "expectations": [{"name": "expected_response", "value": REF}],
            "outputs": {"choices": [{"message": {"content": SAID}}]},
        },
        {"prompt": Q, "referenceResponse": REF, "modelResponses": [{"response": SAID, "modelIdentifier": "m"}]},
        {"item": {"question": Q, "correct_answer": REF, "bot_reply": SAID}},
    ],
)
def test_further_layouts_with_answers(load, row):
    dataset = load("a.jsonl", [row, row])
    case = dataset.cases[0]
    assert (case.question, case.reference, dataset.answers[case.id].text) == (Q, (REF,), SAID)


def test_squads_answers_as_a_data_frame_prints_them(load):
    answers = {"text": np.array([REF, "24 months"], dtype=object), "answer_start": np.array([3, 9], dtype=np.int32)}
    text = pd.DataFrame([{"question": Q, "answers": answers}]).to_csv()
    assert load("a.csv", text, live=True).cases[0].reference == (REF, "24 months")


def test_llamaindex_queries_with_both_responses_and_relevant_docs(load):
    (case,) = load("a.json", {"queries": {"q": Q}, "responses": {"q": REF}, "relevant_docs": {"q": ["d"]}}).cases
    assert (case.reference, case.relevant_ids) == ((REF,), ("d",))


def test_grades_in_a_list_beside_the_ids(load):
    (case,) = load("a.jsonl", [{"question": Q, "relevant_ids": ["a", "b", "c"], "relevance_scores": [1, 0, 3]}]).cases
    assert (case.relevant_ids, case.grades) == (("a", "c"), (1, 3))


def test_an_id_written_as_a_decimal_among_names_still_matches(load):
    dataset = load("a.jsonl", [{"question": Q, "relevant_ids": [7.0, "faq"], "retrieved_ids": [7]}])
    (case,) = dataset.cases
    assert dataset.answers[case.id].contexts[0].id in case.relevant_ids


@pytest.mark.parametrize(
    "sign", [{"liked": False}, {"verdict": "thumbs_down"}, {"mood": "👎"}, {"created_at": "2031-04-01", "score": 0}]
)
def test_an_answer_that_a_user_voted_on_is_no_reference(load, sign):
    assert load("a.jsonl", [{"question": Q, "answer": SAID, **sign}], live=True).cases[0].reference == ()


SCORES = {"outputs.fluency.fluency": 4.0, "outputs.fluency.fluency_reason": "It reads well."}


@pytest.mark.parametrize(
    "cells",
    [
        {"inputs.ground_truth": REF, "inputs.response": SAID, "inputs.context": TEXTS, **SCORES},
        {"inputs.ground_truth": REF, "outputs.response": SAID, "outputs.context": TEXTS, **SCORES},
        {"inputs.answer": REF, "inputs.context": "Gold.", "outputs.answer": SAID, "outputs.context": TEXTS},
    ],
)
def test_azures_results(load, cells):
    results = {"rows": [{"inputs.query": Q, **cells}], "metrics": {"fluency.fluency": 4.0}, "studio_url": None}
    assert only(load("a.json", results)) == (Q, (REF,), RECORDED)
    assert only(load("a.json", results, live=True)) == (Q, (REF,), None)


@pytest.mark.parametrize("cells", [{"inputs.answer": SAID, **SCORES}, SCORES, {"outputs.gpt_fluency": 4.0}])
def test_a_score_is_never_the_reference(load, cells):
    assert load("a.jsonl", [{"inputs.question": Q, **cells}], live=True).cases[0].reference == ()


@pytest.mark.parametrize("beside", [{}, {"context": ""}])
@pytest.mark.parametrize("key", ["conversation", "inputs.conversation"])
def test_azures_conversations(load, key, beside):
    messages = [{"role": "user", "content": Q}, {"role": "assistant", "content": SAID, "context": TEXTS[0]}]
    cited = messages[1] | {"context": {"citations": [{"id": "terms", "content": TEXTS[0]}]}}
    dataset = load("a.jsonl", [{key: {**beside, "messages": [*messages, messages[0], cited]}}])
    assert [(answer.text, answer.contexts[0].text) for answer in dataset.answers.values()] == [(SAID, TEXTS[0])] * 2


@pytest.mark.parametrize("wrap", [lambda run: run, lambda run: {"testRunData": run}])
def test_deepevals_test_run(load, wrap):
    case = {"name": "test_case_0", "input": Q, "actualOutput": SAID, "expectedOutput": REF, "context": ["Gold."]}
    case |= {"retrievalContext": TEXTS, "completionTime": 1.5, "metricsData": [{"name": "Bias", "score": 0}]}
    run = {"testCases": [case], "conversationalTestCases": [], "metricsScores": [{"metric": "Bias", "scores": [0]}]}
    assert only(load("a.json", wrap(run))) == (Q, (REF,), RECORDED.replace(latency=1.5))


def promptfoo_result(prompt):
    test = {"vars": {"topic": Q}, "assert": [{"type": "equals", "value": REF}]}
    cells = {"id": f"random-{prompt}", "promptIdx": prompt, "testIdx": 0, "provider": {"id": "http"}, "latencyMs": 250}
    return cells | {
        "prompt": {"raw": f"Be brief. {Q}"},
        "response": {"output": SAID},
        "testCase": test,
        "vars": test["vars"],
    }


@pytest.mark.parametrize(
    "options", [{}, {"rows": "results.results", "columns": {"question": "vars.topic", "answer": "response.output"}}]
)
def test_promptfoos_results(load, options):
    results = {"results": {"results": [promptfoo_result(0)]}, "config": {"tests": [{"vars": {"topic": Q}}]}}
    dataset = load("a.json", results, **options)
    assert only(dataset) == (Q, (REF,), Answer(text=SAID, latency=0.25))
    assert dataset.cases[0].id.startswith("q-")


def test_promptfoos_prompts_become_tags_of_one_group(load):
    sheet = f"question,[http] Be brief.,Grader Reason,[http] Be kind.,Grader Reason\n{Q},{SAID},Fine,{SAID},Fine"
    for dataset in (load("a.jsonl", [promptfoo_result(0), promptfoo_result(1)]), load("a.csv", sheet)):
        read = [(case.tags, case.group, dataset.answers[case.id].text) for case in dataset.cases]
        assert read == [(("http 0",), "test 0", SAID), (("http 1",), "test 0", SAID)]


def test_promptfoo_makes_a_case_of_each_question_in_a_list(load):
    test = {"vars": {"ask": [Q, "Why?"]}, "assert": [{"type": "contains", "value": "years"}]}
    cases = load("a.yaml", [test]).cases
    assert [(case.question, case.checks.contains) for case in cases] == [(Q, ("years",)), ("Why?", ("years",))]


@pytest.mark.parametrize(
    ("defaults", "named"),
    [
        ("file://common.yml", "common.yml"),
        ({"assert": [{"type": "not-contains", "value": "file://rude.txt"}]}, "rude.txt"),
        ({"assert": [{"type": "not-contains", "value": "{{ rival | lower }}"}]}, "a template"),
        ({"assert": [{"type": "not-contains", "value": "{{unset}}"}]}, "a template"),
        ({"assert": [{"type": "regex", "value": "(?<year>[0-9]+)"}]}, "only JavaScript"),
        ({"assert": [{"type": "not-contains", "value": "a", "transform": "output.title"}]}, "a transform"),
    ],
)
def test_a_promptfoo_assertion_that_cannot_be_applied_is_named_and_is_no_check(load, defaults, named):
    dataset = load("a.yaml", {"defaultTest": defaults, "tests": [{"vars": {"query": Q}}]})
    assert dataset.cases[0].checks is None
    assert named in dataset.notes[0]


def test_promptfoos_tests_in_another_file_are_not_passed_over(load):
    with pytest.raises(RagateError, match="points to another file"):
        load("a.yaml", {"prompts": ["{{q}}"], "tests": [{"vars": {"q": Q}}, "file://more.csv"]})
