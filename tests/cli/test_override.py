"""An override from the command that writes it to the verdicts and labels that it changes."""

import json
import re
import shutil

import pytest

from tests.support.project import codes, good, invented

WHY = "Cargo3 is what the barge hauls, in other words."


def reworded(number):
    """Is right, though a judge that counts shared words says otherwise."""
    return good(number) | {"answer": f"It hauls cargo{number}."}


@pytest.fixture
def red(project, llm):
    """Makes a baseline, and a change that fails on the critical case c3."""

    def make(**spec):
        project.use_llm(llm)
        project.spec |= {"metrics": ["correctness"], **spec}
        project.cases[3]["critical"] = True
        project.ragate("baseline", "update")
        project.spoil([3], reworded)
        project.run(exits=1)
        return project.folder / "default.overrides.yml"

    return make


def figures(result):
    return result["metrics"]["correctness"]["baseline"], result["metrics"]["correctness"]["current"]


@pytest.mark.parametrize("store_text", [True, False])
def test_an_override_holds_on_both_sides_is_listed_once_and_lapses(project, red, store_text):
    file = red(store_text=store_text)
    assert "where the judge gave 0.00" in project.ragate("override", "c\u200b3", "correctness=1", "--why", WHY)
    assert ("hauls cargo3" in file.read_text()) == store_text
    project.ragate("compare", "baseline", "last")

    result = project.run()
    assert (result["verdict"], figures(result), len(project.asked())) == ("warn", (1, 1), 12)
    assert {case["id"]: case["overridden"] for case in result["cases"] if case["overridden"]} == {
        "c3": {"correctness": 0}
    }
    (listed,) = result["loosened"]
    assert "correctness to 1.00 for this change's answer to c3, where the judge gave 0.00" in listed
    assert "An override sets correctness" in (project.out / "report.md").read_text()
    page = (project.out / "report.html").read_text()
    assert "correctness is 1.00 for this answer, where the judge gave 0.00" in page
    assert any("in other words" in one.read_text() for one in project.out.iterdir()) == store_text

    project.ragate("baseline", "update")
    result = project.run()
    assert (figures(result), result["loosened"]) == ((1, 1), [])

    project.spoil([3], invented)
    result = project.run(exits=1)
    assert figures(result) == pytest.approx((1, 11 / 12))
    assert "overrides_lapsed" in codes(result)

    file.unlink()
    assert figures(project.run()) == pytest.approx((11 / 12, 11 / 12))


@pytest.mark.parametrize("store_text", [True, False])
def test_mains_answer_is_overridden_without_a_new_baseline(project, red, store_text):
    red(store_text=store_text)
    project.ragate("override", "c3", "correctness=false", "--run", "baseline", "--why", "It names the wrong barge.")
    result = project.run()
    assert figures(result) == pytest.approx((11 / 12, 11 / 12))
    assert "main's answer to c3" in result["loosened"][0]


def test_it_follows_a_renamed_case_and_other_passages_but_not_a_new_reference(project, red):
    red()
    project.ragate("override", "c3", "correctness=1", "--why", WHY)
    project.cases[3]["id"] = "third"
    project.replies[3]["contexts"].append({"id": "more", "text": "The lock opens at six."})
    assert figures(project.run()) == (1, 1)
    project.cases[3]["reference"] = "Barge3 sails empty nowadays."
    assert figures(project.run()) == pytest.approx((11 / 12, 11 / 12))


def test_a_rerun_with_the_overridden_answer_refutes_a_break_also_in_shards(project, red):
    red()
    project.ragate("override", "c3", "correctness=1", "--why", WHY)
    project.replies[3] = [invented(3), reworded(3)]
    whole = project.run()
    assert "flaky" in codes(whole)
    for index in (1, 2):
        project.ragate("run", "--shard", f"{index}/2", "--out", f"shard{index}")
    project.ragate("merge", "shard1", "shard2")
    assert [project.result()[key] for key in ("reasons", "loosened")] == [whole["reasons"], whole["loosened"]]


@pytest.mark.parametrize("store_text", [True, False])
def test_calibrate_reads_overrides_as_labels_on_a_fresh_clone(project, red, store_text):
    red(store_text=store_text, metrics=["correctness", "groundedness"])
    project.ragate("override", "c3", "correctness=1", "groundedness=1", "--why", WHY)
    project.ragate("override", "c4", "correctness=0", "--why", "It is the wrong cargo.")
    shutil.rmtree(project.folder / ".ragate")

    def measured(*arguments):
        output = project.ragate("calibrate", "--json", *arguments)
        found = json.loads(output[output.index("{") :])
        return {name: sorted((d["id"], d["label"]) for d in one["disagreements"]) for name, one in found.items()}

    expected = {"correctness": [("c3", True), ("c4", False)], "groundedness": [("c3", True)]}
    assert measured() == measured("default.overrides.yml") == expected
    row = {"id": "own", "question": "Q?", "reference": "Yes.", "answer": "Yes.", "labels": {"correctness": False}}
    (project.folder / "labels.jsonl").write_text(json.dumps(row))
    assert measured("labels.jsonl")["correctness"] == [*expected["correctness"], ("own", False)]
    assert measured("labels.jsonl", "--no-overrides") == {"correctness": [("own", False)]}


def test_bad_input_is_explained_and_writes_nothing(project, red):
    file = red()
    for arguments, message in [
        (["c33", "correctness=1"], 'did you mean "c3"'),
        (["c3", "corectness=1"], 'did you mean "correctness"'),
        (["c3", "answered=1"], "no judge scores answered"),
        (["c3", "correctness=0.5"], "write 0 or 1"),
        (["c3", "correctness=nan"], "write 0 or 1"),
        (["c5", "correctness=1"], "has that score already"),
        (["c3", "correctness"], "is not METRIC=VALUE"),
        (["c3", "correctness=1", "Correctness=0"], "given twice"),
        (["c3", "correctness=1", "--why", " "], "say what the judge got wrong"),
    ]:
        assert message in project.ragate("override", "--why", WHY, *arguments, exits=2)
    shutil.rmtree(project.folder / ".ragate")
    assert "ragate run --only c3" in project.ragate("override", "c3", "correctness=1", "--why", WHY, exits=2)
    assert not file.exists()


def test_mains_answer_is_overridden_as_judged_by_the_changes_reference(project, red):
    red()
    project.spoil([3], good)
    project.cases[3]["reference"] = "Its freight goes by the name cargo3."
    assert figures(project.run()) == pytest.approx((11 / 12, 11 / 12))
    project.ragate("override", "c3", "correctness=1", "--run", "baseline", "--why", WHY)
    assert figures(project.run()) == (1, 1)


def test_no_fact_is_named_as_missing_from_an_answer_that_an_override_passes(project):
    project.spec["metrics"] = ["fact_recall"]
    project.cases[0] |= {"facts": ["Purple elephants juggle."], "must_pass": True}
    assert project.run(exits=1)["cases"][0]["missing_facts"] == ["Purple elephants juggle."]
    project.ragate("override", "c0", "fact_recall=1", "--why", WHY)
    assert project.run()["cases"][0]["missing_facts"] == []


def test_it_proposes_the_other_scores_that_keep_the_check_red(project, red):
    red(metrics=["correctness", "answer_correctness"])
    output = project.ragate("override", "c3", "correctness=1", "--why", WHY)
    (pair,) = re.findall(r"run this again with: (answer_correctness=[\d.]+)", " ".join(output.split()))
    assert "still worse" not in project.ragate("override", "c3", pair, "--why", WHY)
    assert project.run()["verdict"] == "warn"  # it passes only through its own overrides


def test_it_does_not_advise_undoing_a_score_that_was_lowered(project, red):
    red(metrics=["correctness", "groundedness"])
    output = project.ragate("override", "c3", "groundedness=0", "--why", WHY, "--run", "last")
    assert "is worse than main's on" in output and "run this again" not in output
