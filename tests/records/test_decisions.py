from gate.records.decisions import Decision, severity
from gate.verdict import decide
from tests.support.runs import make_run
from tests.support.verdicts import codes, loosened, ones


def test_facts_inside_facts_come_back_as_they_were_stored():
    main = make_run({"correctness": ones(40)}, limits={"correctness": {"min": 0.99, "max_broken": 0}})
    decision = decide(make_run({"correctness": ones(40, wrong=1)}), main)
    stored = Decision.model_validate_json(decision.model_dump_json())

    assert "loosened_to_pass" in codes(decision)
    assert decision.changes[0].explanation.fault
    assert stored == decision
    assert loosened(stored)[1] == "max_broken for correctness (0) was removed."


def test_an_error_is_graver_than_a_failure_and_a_skip_than_a_pass():
    mixed = ["fail", "note", "skipped", "error", "pass", "warn"]

    assert sorted(mixed, key=severity) == ["note", "pass", "skipped", "warn", "fail", "error"]
