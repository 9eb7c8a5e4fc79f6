"""Refusals and the preparation of answers, from the command line to the scores."""

import json

import pytest

CONTEXTS = ["The ferry leaves at noon."]


def scores(project, metric):
    return [case["scores"][metric] for case in project.run()["cases"]]


def ask(project, *pairs):
    project.spec["metrics"] = ["token_f1"]
    project.cases = [{"question": f"When, {n}?", "reference": "noon", **case} for n, (case, _) in enumerate(pairs)]
    project.replies = [reply for _, reply in pairs]


def test_the_phrases_of_the_spec_decline_but_hide_no_claim(project):
    canned = "That one stumps me. Our crew is ashore, so write to the purser."
    ask(project, ({}, canned.upper()), ({}, f"{canned} It leaves at noon."), ({}, "Our crew is ashore."))
    assert scores(project, "answered") == [1, 1, 1]
    project.spec["refusals"] = [canned]
    assert scores(project, "answered") == [0, 1, 1]


def test_the_app_says_whether_it_refused(project):
    replies = [{"answer": "Ahoy.", "refused": True}, {"refused": True}, {"answer": "No idea.", "refused": False}]
    ask(project, *(({}, reply) for reply in replies), ({"unanswerable": True}, {"answer": "", "refused": True}))
    assert scores(project, "answered") == [0, 0, 1, 1]
    assert project.result()["cases"][3]["scores"]["token_f1"] == 1


@pytest.mark.parametrize("cells", [(True, False, None), ("TRUE", "no", "")])
def test_a_recorded_answer_says_whether_it_refused(project, cells):
    ask(project, *(({"answer": "No idea." if n else "Ahoy.", "refused": cell}, "") for n, cell in enumerate(cells)))
    del project.spec["target"]
    assert scores(project, "answered") == [0, 1, 0]


def test_a_case_is_unanswerable_by_its_reference_or_by_saying_so(project):
    project.spec["refusals"] = ["Pass"]
    cases = [
        {"reference": "The documents do not say."},
        {"reference": "Pass."},
        {"answerable": False},
        {"Answerable": "FALSE"},
        {"reference": "I don't know.", "answerable": True},
        {"reference": "The timetable does not cover holidays."},
        {"answerable": "partly"},
    ]
    ask(project, *((case, "I can't tell.") for case in cases))
    assert scores(project, "answered") == [1, 1, 1, 1, 0, 0, 0]
    notes = " ".join(project.result()["run"]["notes"])
    assert "whose reference is a refusal" in notes
    assert "neither true nor false" in notes


def test_a_case_in_the_spec_takes_both_flags(project):
    case = {"question": "Which pier?", "reference": "2", "answerable": False, "answer": "Ahoy.", "refused": True}
    project.spec = {"dataset": [case], "metrics": ["exact_match"]}
    assert scores(project, "exact_match") == [1]


def test_an_llm_is_sent_all_but_reasoning_and_citations_and_the_answer_is_stored_whole(project, llm):
    said = "<think>Hm.</think>Hello! The context does not give a pier. It leaves at noon [1].\n\nSources:\n- times.pdf"
    ask(project, ({}, {"answer": said, "contexts": CONTEXTS}), ({}, {"answer": "I don't know.", "contexts": CONTEXTS}))
    project.use_llm(llm)
    assert scores(project, "answered") == [1, 0]
    shown = {call.texts.get("answer", "") for call in llm.chats}
    assert shown == {"", "Hello! The context does not give a pier. It leaves at noon."}
    assert json.loads((project.out / "run.json").read_text())["cases"][0]["trials"][0]["answer"]["text"] == said


def test_text_that_the_local_embeddings_cannot_read_gets_a_note_on_every_run(project, llm):
    ask(project, ({"question": "渡轮几点开？"}, "渡轮中午开。"))
    project.use_llm(llm, embeddings="local")
    project.spec["metrics"] = ["answer_relevancy"]
    for _ in ("judged", "from the cache"):
        assert any("`judge.embeddings`" in note for note in project.run()["run"]["notes"])
