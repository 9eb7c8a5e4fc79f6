"""Advice follows from the cause."""

import pytest

from gate.records.cases import ChatMessage, Context
from gate.records.decisions import Fact
from gate.report import render_comment, result_data
from gate.report.sentences import remedy
from gate.report.view import View
from gate.verdict.attribution import LOSSES
from tests.support.reports import outcome_of
from tests.support.runs import ERROR, crash, entry, refusal, run_of, trial

RIGHT = {"correctness": 1, "answer_correctness": 1, "context_recall": 1}
WRONG = dict.fromkeys(RIGHT, 0)
PASSAGE = Context(id="hours", text="The desk opens at nine on weekdays.")
GOOD = trial(RIGHT, text="It opens at nine.", contexts=[PASSAGE])
LOST = trial(WRONG, text="Parking is free.", contexts=[Context(id="parking", text="Parking is free.")])


def outcome(bad, count=10, first=None):
    def side(changed):
        fields = {"reference": ("nine",), "relevant_ids": ("hours",)}
        return run_of(
            [
                entry(f"q{i}", changed if i < count else GOOD, **fields, **(first or {} if i < count else {}))
                for i in range(20)
            ]
        )

    return outcome_of(side(bad), side(GOOD))


def advice(found):
    view = View(found)
    return [*view.remedies, *view.group_advice]


def with_passage(bad):
    return bad.replace(answer=bad.answer.replace(contexts=(PASSAGE,)))


@pytest.mark.parametrize(
    ("bad", "group", "words"),
    [
        (LOST, "retrieval", "the embeddings, the index"),
        (trial(WRONG, text="No idea.", contexts=[]), "retrieval", "the index is filled"),
        (with_passage(refusal("correctness", "answer_correctness", context_recall=1)), "generation", "to decline"),
        (trial({**WRONG, "context_recall": 1}, text="It opens", contexts=[PASSAGE]), "generation", "token limit"),
        (trial({**WRONG, "context_recall": 1}, text="At noon.", contexts=[PASSAGE]), "generation", "the prompt"),
        (
            trial(WRONG, text="At ten.", contexts=[PASSAGE.replace(text="The desk opens at ten on weekdays.")]),
            "corpus",
            "restore the document",
        ),
        (crash(*RIGHT), "errors", "the app's error"),
        (trial(dict.fromkeys(RIGHT, ERROR)), "errors", "whoever set up"),
    ],
)
def test_each_cause_has_its_own_advice(bad, group, words):
    found = outcome(bad, 20)
    first = advice(found)[0]

    assert (first.group, first.cases) == (group, 20)
    assert words in first.text
    assert f"**What to do.** {first.text}" in render_comment(found)


def test_a_retrieval_regression_gets_no_advice_on_the_prompt():
    found = outcome(LOST)

    assert {one.group for one in found.diagnosis.advice} == {"low_recall", "incorrect"}
    assert [one["group"] for one in result_data(found)["advice"]] == ["retrieval", "low_recall"]
    assert "prompt" not in render_comment(found)


def test_a_regression_too_small_for_a_failure_group_still_gets_advice():
    assert [(one.group, one.examples) for one in advice(outcome(LOST, 3))] == [("retrieval", ("q0", "q1", "q2"))]


def test_lost_follow_ups_point_to_the_conversation_and_show_it():
    history = (
        ChatMessage(role="user", content="Where is the desk?"),
        ChatMessage(role="assistant", content="By the door."),
    )
    found = outcome(LOST, first={"history": history})

    assert "still sees the conversation" in advice(found)[0].text
    assert "<b>Earlier:</b> Where is the desk? → By the door." in render_comment(found)


def test_a_pass_gets_none():
    assert advice(outcome(GOOD)) == []


def test_every_fault_and_loss_has_a_remedy():
    faults = ["declines", "answers_unanswerable", "guesses", "lacks_facts", "fails_check", "unsupported_claim"]
    faults += ["unknown_source", "wrong_source", "missing_source", "cut_short", "disagrees_with_reference"]
    codes = [*faults, "answer_scores_fell", "answer_changed", *LOSSES]

    assert [code for code in codes if not remedy(Fact.of(code))] == []
