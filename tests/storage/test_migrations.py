"""Decisions of earlier formats. `format-2/decisions.jsonl` holds one fact of every class, as release 0.2.0 wrote it."""

import json
from pathlib import Path

from sqlite_utils import Database

from gate.records.decisions import Decision
from gate.records.outcomes import Outcome
from gate.report import result_data, sentence, statements
from gate.report.sentences import SENTENCES, broken_rules, explanation
from gate.storage.migrations import migrations

FORMAT_1 = {
    "verdict": "fail",
    "reasons": [{"level": "fail", "code": "floor", "text": "mrr is 0.50, under its floor of 0.90.", "metric": "mrr"}],
    "cause": "retrieval",
    "cause_text": "The worse case got poorer passages.",
    "changes": [
        {"id": "a", "direction": "worse", "scores": {"mrr": [1, 0]}, "explanation": "Nothing is retrieved any more."},
        {"id": "b", "direction": "better", "scores": {"mrr": [0, 1]}, "explanation": ""},
    ],
    "loosened": ["The metric ndcg was removed."],
}
FORMAT_2 = (Path(__file__).parent / "format-2" / "decisions.jsonl").read_text().splitlines()


def migrated(*decisions: str) -> list[str]:
    db = Database(memory=True)
    migrations.apply(db, stop_before="m003_facts_have_codes")
    db["runs"].insert_all({"id": str(number), "decision": one} for number, one in enumerate(decisions))
    migrations.apply(db)
    return [row["decision"] for row in db["runs"].rows]


def test_a_decision_of_format_1_keeps_its_sentences():
    read = Decision.model_validate_json(*migrated(json.dumps(FORMAT_1)))
    data = result_data(Outcome(name="default", decision=read))

    for key in ("verdict", "reasons", "cause", "cause_text", "loosened"):
        assert data[key] == FORMAT_1[key]
    assert [*map(explanation, read.changes)] == ["Nothing is retrieved any more.", ""]


def test_every_fact_of_format_2_keeps_its_code_and_finds_its_sentence():
    for old, new in zip(FORMAT_2, migrated(*FORMAT_2), strict=True):
        read = Decision.model_validate_json(new)
        explanations = [change.explanation for change in read.changes]
        facts = [*read.reasons, *read.loosened, *explanations, *filter(None, [read.cause_evidence])]

        assert {one["code"] for one in json.loads(old)["reasons"]} == {one.code for one in read.reasons}
        assert [fact.code for fact in facts if not (fact.text or fact.code in SENTENCES)] == []
        assert [text for text in map(sentence, facts) if "None" in text] == []
        assert statements(read)
        assert '"kind"' not in new.replace('"kind": "forbidden"', "")


def test_what_format_2_held_inside_a_reason_is_not_lost():
    read = Decision.model_validate_json(*migrated(FORMAT_2[0]))
    codes = [reason.code for reason in read.reasons]

    assert read.reasons[codes.index("regression") + 1].cases == ("q1",)
    assert "2 days old" in sentence(read.reasons[codes.index("unchanged")])
    assert "forbidden" in broken_rules(read)["q1"]
    assert {reason.code for reason in read.reasons if not reason.acceptable} == {"access", "must_pass"}
