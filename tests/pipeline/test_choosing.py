import html

import pytest

from gate.errors import RagateError
from gate.pipeline.lookup import find_name
from gate.report import markdown
from tests.support.project import codes, good, invented


def ran(result):
    return [case["id"] for case in result["cases"]]


@pytest.mark.parametrize("name", ["3fa9c01b77de", "gh-12", "bob@example.org", "a:b/c", "Q #4, part  2", "a&b", "é"])
def test_an_id_is_found_as_a_comment_shows_it_and_as_its_source_spells_it(name):
    source = str(markdown.escape(name))
    for copied in (source, html.unescape(source), f" `{html.unescape(source)}`\n"):
        assert find_name(copied, {name, "other"}) == name


def test_an_id_is_found_as_the_terminal_shows_it():
    assert find_name("ab12<: :>3", {"ab12<::>3", "ab12<::>4"}) == "ab12<::>3"


def test_a_name_as_typed_goes_first_and_a_doubtful_one_is_refused():
    names = {"a\u200bb", "ab", "leave-policy-1", "leave-policy-2"}
    assert find_name("a\u200bb", names) == "a\u200bb"
    assert find_name("leave-policy-1…", names) == "leave-policy-1"
    with pytest.raises(RagateError, match='could be "leave-policy-1" or "leave-policy-2"'):
        find_name("leave-…", names)


def test_worse_follows_each_case_from_the_last_whole_run_to_its_fix(project):
    assert "has no run" in project.ragate("run", "--only", "worse", exits=2)
    project.ragate("baseline", "update")
    assert "no case got worse" in project.ragate("run", "--only", "worse", exits=2)
    project.spoil([2, 5, 7], invented)
    project.run(exits=1)
    project.spoil([5], good)
    assert project.run("--only", "c\u200b5,")["verdict"] == "pass"
    assert ran(project.run("--only", "worse,c0")) == ["c0", "c2", "c7"]
    project.spoil([2, 7], good)
    assert project.run("--only", "worse")["verdict"] == "pass"
    assert ran(project.run("--only", "worse")) == ["c2", "c5", "c7"]


def test_a_tag_named_worse_comes_first(project):
    project.cases[3]["tags"] = ["worse"]
    assert ran(project.run("--only", "worse")) == ["c3"]


@pytest.mark.parametrize("trials", ["auto", 1, 2])
def test_a_partial_run_does_not_pass_over_a_break_even_beside_a_fix(project, trials):
    project.spec["gate"] = {"trials": trials}
    project.spoil([1], invented)
    project.ragate("baseline", "update")
    project.spoil([0], invented)
    project.spoil([1], good)
    output = project.ragate("run", "--only", "c0,c1")
    assert (project.result()["verdict"], codes(project.result())[0]) == ("warn", "partial_worse")
    assert "PASS" not in output


def test_a_partial_run_does_not_pass_while_a_case_is_worse_short_of_a_break(project):
    project.ragate("baseline", "update")
    project.replies[0]["contexts"].insert(0, {"id": "canteen", "text": "Lunch starts early."})
    assert project.run("--only", "c0,c1")["reasons"][0]["text"] == "1 question got worse (c0)."


def test_a_case_that_breaks_a_hard_rule_is_worse_and_shows_no_forbidden_text(project):
    project.cases[4]["forbidden_ids"] = ["salaries"]
    project.ragate("baseline", "update")
    project.replies[4]["contexts"].append({"id": "salaries", "text": "The skipper earns plenty."})
    project.run(exits=1)
    for output in (project.ragate("run", "--only", "worse", exits=1), project.ragate("show", "c4")):
        assert "c4  breaks a hard rule" in output
        assert "skipper" not in output


def test_a_partial_run_claims_nothing_of_a_whole_tag(project):
    project.cases[0]["tags"] = project.cases[1]["tags"] = ["barges"]
    project.ragate("baseline", "update")
    project.spoil([0], invented)
    assert "no passing case" not in " ".join(project.ragate("run", "--only", "c0").split())


def test_a_floor_holds_the_chosen_cases_together_with_mains_others(project):
    project.spec["limits"] = {"token_f1": {"min": 0.8}}
    project.spoil([1], invented)
    assert "floor" in codes(project.run("--only", "c0,c1", exits=1))
    project.ragate("baseline", "update")

    assert project.run("--only", "c0,c1")["verdict"] == "pass"

    project.spoil([0], invented)
    project.spec["limits"] = {"token_f1": {"min": 0.9}}
    assert "floor" in codes(project.run("--only", "c0,c1", exits=1))
    project.spoil([0], good)
    project.spec["limits"] = {"token_f1": {"min": 0.95}}
    assert "floor" in codes(project.run("--only", "c0,c1", exits=1))


def test_a_shard_of_chosen_cases_does_not_say_that_they_held(project):
    project.ragate("baseline", "update")
    project.spoil([0], invented)
    assert "held" not in project.ragate("run", "--only", "c0,c1", "--shard", "1/2")


def test_a_few_chosen_cases_get_no_advice_that_rests_on_their_share(project, llm):
    project.use_llm(llm)
    project.spoil(range(12), invented)
    assert "under 0.5" in " ".join(project.ragate("run").split())
    assert "under 0.5" not in " ".join(project.ragate("run", "--only", "c0").split())
