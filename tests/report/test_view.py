"""The commands that the reports offer."""

import re
import shlex
import subprocess

import pytest

from gate.report import render_comment
from gate.report.view import View
from tests.support.project import invented
from tests.support.reports import Rendered, outcome_of
from tests.support.runs import crash, entry, make_run, run_of, with_entries
from tests.support.verdicts import ones


def broken(*ids):
    return outcome_of(*(run_of([entry(id_, {"correctness": score}) for id_ in ids]) for score in (0, 1)))


def arguments(outcome):
    """What a shell hands to ragate."""
    script = f'ragate() {{ printf "%s\\n" "$@"; }}; {View(outcome).rerun.command}'
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout.splitlines()


def test_the_comment_reruns_its_five_worst_cases_the_critical_one_first():
    sides = (make_run({"correctness": ones(40, wrong=wrong)}, cases={9: {"critical": True}}) for wrong in (12, 0))

    said = "To try 5 of these questions on your machine:\n\n```sh\nragate run --only q009,q000,q001,q002,q003\n```\n"

    assert said in render_comment(outcome_of(*sides))


def test_a_pass_asks_for_nothing_and_folds_the_command():
    comment = render_comment(outcome_of(*(make_run({"faithfulness": [low, *ones(39)]}) for low in (0.7, 1))))

    assert comment.count("ragate run") == 1 and "What to do" not in comment
    assert "```sh\nragate run --only q000\n```\n\n</details>" in comment


def test_a_baseline_that_was_named_is_named_again():
    outcome = broken("a")

    assert arguments(outcome.replace(baseline=outcome.baseline.replace(name="0ab1")))[1:3] == ["--baseline", "0ab1"]


def test_an_override_names_the_run_and_survives_an_id_like_a_flag():
    view = View(broken("-a", "b"))
    why = f"--run {view.run.id} --why 'what the judge got wrong'"

    assert view.override_command(view.cases["b"]) == f"ragate override b correctness=1 {why}"
    assert view.override_command(view.cases["-a"]) == f"ragate override {why} -- -a correctness=1"


def test_errors_are_rerun_without_a_baseline():
    run = with_entries(make_run({"correctness": ones(3)}), entry("q001", crash("correctness")))

    assert "ragate run --only q001\n" in render_comment(outcome_of(run, None))


def test_there_is_no_command_when_nothing_got_worse():
    run = make_run({"correctness": ones(3)})

    assert "ragate run" not in render_comment(outcome_of(run, run))


def test_a_spec_in_another_place_is_named():
    outcome = broken("a").replace(spec="apps/help desk/ragate.yml")

    assert arguments(outcome) == ["run", "--spec", "apps/help desk/ragate.yml", "--only", "a"]


@pytest.mark.parametrize("id_", ["it's", "$(echo x)", "`echo x`", "a b; c", "*", "@org#12", "```", "größe 中", "~"])
def test_an_id_reaches_ragate_as_it_is(id_):
    outcome = broken(id_)

    assert arguments(outcome) == ["run", "--only", id_]
    assert View(outcome).rerun.command in Rendered(render_comment(outcome)).text


def test_commas_and_dashes_keep_their_meaning():
    assert arguments(broken("a,b", "-c")) == ["run", "--only=-c", "--only", "a,b"]


@pytest.mark.parametrize("id_", ["a\nb", "a\u202eb", "a\\", "x" * 300])
def test_an_id_that_cannot_be_pasted_is_left_out(id_):
    found = View(broken(id_, "plain")).rerun

    assert (found.command, found.is_all) == ("ragate run --only plain", False)


def test_the_comments_own_command_reruns_its_cases(project):
    project.spec_path = project.folder / "nightly checks.yml"
    project.cases[2]["id"] = "it's #2, too"
    project.ragate("baseline", "update", "--spec", project.spec_path)
    project.spoil([2, 5], invented)
    project.run("--spec", project.spec_path)

    program, *command = shlex.split(re.search("```sh\n(.*)", (project.out / "report.md").read_text())[1])
    project.ragate(*command)

    assert program == "ragate"
    assert [case["id"] for case in project.result()["cases"]] == ["it's #2, too", "c5"]
