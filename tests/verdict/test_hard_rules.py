"""`must_pass`, `facts` and the sizes, through the command line."""

import json

import pytest

from tests.support.llm_server import Reply
from tests.support.project import Project, codes, good

FACTS = ["The barge carries timber", "The barge leaves on Friday"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, size=3)
    project.spec["baseline"] = {"file": "default.baseline.json"}
    return project


def add(project, reply, **fields):
    project.cases.append({"id": "new", "question": "What about the barge?", **fields})
    project.replies.append(reply if reply == "crash" or isinstance(reply, list) else good(9) | {"answer": reply})


def test_a_new_case_fails_until_it_is_right_and_cannot_be_accepted(project):
    project.ragate("baseline", "update")
    add(project, "It sank.", contains="timber", must_pass=True)
    result = project.run("--accept", exits=1)
    assert (codes(result)[0], '"timber"' in result["reasons"][0]["text"]) == ("must_pass", True)
    assert result["metrics"]["checks"]["status"] == "fail"
    project.replies[-1] = good(9) | {"answer": "It carries timber."}
    assert project.run()["verdict"] == "pass"


def test_it_fails_with_no_baseline_and_when_main_fails_too_on_a_metric_that_the_spec_left_out(project):
    add(project, "It sank.", reference="It carries timber.", must_pass=True)
    assert codes(project.run(exits=1)) == ["must_pass", "no_baseline"]
    project.ragate("baseline", "update")
    assert "correctness" in project.run(exits=1)["reasons"][0]["text"]


@pytest.mark.parametrize(("reply", "said"), [("crash", "ended in an error"), (["timber", "It sank."], "in trial 2")])
def test_a_crash_or_one_wrong_trial_fails_it_in_a_merge_too(project, reply, said):
    project.spec |= {"gate": {"trials": 2}, "metrics": ["token_f1"]}
    add(project, reply, contains="timber", must_pass=True)
    for index in (1, 2):
        project.ragate("run", "--shard", f"{index}/2", "--out", f"shard{index}")
    project.ragate("merge", "shard1/run.json", "shard2/run.json", exits=1)
    assert said in project.result()["reasons"][0]["text"]


@pytest.mark.parametrize("private", [False, True])
def test_taking_the_flag_away_is_a_loosening_that_needs_accepting(project, private):
    project.spec["store_text"] = not private
    add(project, "It carries timber.", contains="timber", must_pass=True)
    project.ragate("baseline", "update")
    del project.cases[-1]["must_pass"]
    project.replies[-1] = good(9) | {"answer": "It sank."}
    result = project.run(exits=1)
    assert codes(result)[0] == "loosened_to_pass"
    assert ["must_pass" in text and "new" in text for text in result["loosened"]] == [True]
    assert project.run("--accept")["accepted"]


def test_a_case_that_nothing_could_fail_is_refused(project):
    add(project, "It sank.", must_pass=True)
    assert "nothing says when it passes" in project.ragate("run", exits=2).replace("\n", " ")


def test_the_keyless_judge_names_the_missing_fact_in_every_report(project):
    add(project, "The barge carries timber and leaves on Friday.", facts=FACTS)
    project.spec["metrics"] = ["fact_recall"]
    project.ragate("baseline", "update")
    project.replies[-1] = good(9) | {"answer": "The barge carries timber."}
    case = project.run()["cases"][-1]
    assert (case["scores"]["fact_recall"], case["missing_facts"]) == (0.5, FACTS[1:])
    assert f'lacks the fact "{FACTS[1]}"' in case["change"]["explanation"]
    for report in ("report.md", "report.html"):
        assert FACTS[1] in (project.out / report).read_text()


def test_the_llm_judge_is_asked_once_and_only_for_cases_with_facts(project, llm):
    add(project, "It carries timber.", facts=FACTS, must_pass=True)
    project.spec["judge"] = llm.judge()
    verdicts = {"missing": [{"number": 2, "reason": "It is left out."}], "stated": [1]}
    llm.script = lambda call: Reply(content=json.dumps(verdicts))
    assert f'lacks the fact "{FACTS[1]}"' in project.run(exits=1)["reasons"][0]["text"]
    (call,) = llm.calls
    assert [*call.texts] == ["question", "answer", "fact_1", "fact_2"]


def test_a_refusal_lacks_every_fact_and_a_private_run_names_none(project):
    add(project, "I don't know.", facts=FACTS, must_pass=True)
    assert project.run(exits=1)["cases"][-1]["missing_facts"] == FACTS
    project.spec["store_text"] = False
    project.run(exits=1)
    assert not [path for path in project.out.iterdir() if "timber" in path.read_text()]


def test_sizes_are_shown_but_only_a_max_blocks(project):
    project.spec["metrics"] = ["context_words", "answer_words"]
    project.ragate("baseline", "update")
    for reply in project.replies:
        reply["contexts"] *= 3
        reply["answer"] = f"<think>Let me see.</think>- {reply['answer']}"
    metrics = project.run()["metrics"]
    assert [(metrics[name]["baseline"], metrics[name]["mean"]) for name in project.spec["metrics"]] == [(4, 12), (4, 4)]
    project.spec["limits"] = {"context_words": {"max": 10}}
    assert codes(project.run(exits=1))[0] == "ceiling"


@pytest.mark.parametrize(
    ("check", "said"),
    [({"not_contains": "sank"}, 'has the unwanted "sank"'), ({"regex": "^Barge"}, 'does not match "^Barge"')],
)
def test_a_case_that_breaks_on_a_text_check_names_it(project, check, said):
    project.cases[0] |= check
    project.ragate("baseline", "update")
    project.replies[0] = good(0) | {"answer": "It sank."}
    assert said in project.run()["cases"][0]["change"]["explanation"]
