import re
from dataclasses import replace

import pytest

from tests.support.workflow import answers, app, cases, project, spec

FORK = {"source": "visitor/bot"}
DEPENDABOT = {"author": "dependabot[bot]"}
NEEDS_INDEX = {"ragate.yml": spec(target={"python": "app:answer", "requires_env": ["INDEX_KEY"]})}
EMPTY = {"OPENAI_API_KEY": "", "INDEX_KEY": ""}


def needs_key(llm, **options):
    return {"model": "any", "base_url": llm.judge()["base_url"], **options}


@pytest.mark.parametrize(
    ("who", "secret", "to_evaluate", "to_comment"),
    [
        (FORK, "OPENAI_API_KEY", "a branch of your own", "::notice.*mode: comment"),
        (DEPENDABOT, "INDEX_KEY", "Secrets and variables, Dependabot", "::warning.*`pull-requests: write`"),
    ],
)
def test_without_its_secrets_it_is_skipped_before_anything_is_installed(
    team, llm, who, secret, to_evaluate, to_comment
):
    files = (
        NEEDS_INDEX if secret == "INDEX_KEY" else {"ragate.yml": spec(metrics=["correctness"], judge=needs_key(llm))}
    )
    team.push(files)
    team.github.read_only = True
    step = team.run(team.pull({"notes.md": "harmless"}, **who), EMPTY, requirements="would-fail.txt")
    assert step.status == (0, "skipped")
    assert "not evaluated" in step.summary.lower()
    assert secret in step.commands[0] and to_evaluate in step.commands[0]
    assert re.match(to_comment, step.commands[1])


def test_an_input_makes_a_skip_fail(team):
    team.push(NEEDS_INDEX)
    assert team.run(team.pull({"notes.md": "harmless"}, **FORK), fail_on_skip="true").status == (1, "skipped")


def test_a_fork_is_not_skipped_for_a_secret_that_only_its_own_spec_needs(team, llm):
    own_judge = {"ragate.yml": spec(metrics=["correctness"], judge=needs_key(llm))}
    for files in (NEEDS_INDEX, own_judge):
        assert team.run(team.pull(files, **FORK), EMPTY).status == (2, "error")
        assert "is not skipped" in team.comment


def test_a_fork_is_not_skipped_by_removing_mains_fallback(team, llm):
    team.push({"ragate.yml": spec(metrics=["correctness"], judge=needs_key(llm, fallback="local"))})
    files = {"ragate.yml": spec(metrics=["correctness"], judge=needs_key(llm))}
    assert team.run(team.pull(files, **FORK), EMPTY).status == (2, "error")


def test_a_fork_that_needs_no_secret_gets_a_verdict(team):
    assert team.run(team.pull({"answers.jsonl": answers(wrong=6)}, **FORK)).status == (1, "fail")


def test_a_missing_key_is_an_error_on_any_other_pull_request_even_with_a_fallback(team, llm):
    files = {"ragate.yml": spec(metrics=["correctness"], judge=needs_key(llm, fallback="local"))}
    assert team.run(team.pull(files), EMPTY).status == (2, "error")
    assert "OPENAI_API_KEY" in team.comment


@pytest.mark.parametrize("store_text", [True, False])
def test_with_a_fallback_a_fork_is_compared_by_the_keyless_judge(new_team, llm, store_text):
    team, judge = new_team, needs_key(llm, fallback="local")
    files = project(metrics=["correctness"], judge=judge, limits={"correctness": {"min": 0.99}}, store_text=store_text)
    assert team.run(team.push(files), {"OPENAI_API_KEY": "sk-0123456789"}).status == (0, "pass")
    asked = len(llm.chats)
    under_the_floor = team.run(team.pull({"answers.jsonl": answers(wrong=1)}, **FORK), EMPTY)
    assert under_the_floor.code == 0
    assert under_the_floor.result["metrics"]["correctness"]["mean"] < 0.99
    broken = team.run(team.pull({"answers.jsonl": answers(wrong=8)}, **FORK), EMPTY)
    assert broken.status == (1, "fail")
    assert broken.result["metrics"]["correctness"]["paired"] == len(broken.result["cases"])
    assert "keyless" in team.comment

    def retested(files, reference):
        edited = re.sub(r'("Crate [^"]*")', reference, cases())
        return team.run(team.pull({**files, "cases.jsonl": edited}, **FORK), EMPTY)

    matched = retested({"answers.jsonl": answers(wrong=12)}, '"Penguins juggle bright lanterns."')
    assert (matched.code, matched.result["reasons"][0]["code"]) == (1, "loosened_to_pass")
    assert retested({"answers.jsonl": answers().replace('.", "c', '!", "c')}, r'[\1, "On a shelf."]').code == 0
    assert len(llm.chats) == asked > 0


def test_pull_request_target_runs_nothing_of_a_forks(team):
    files = {"ragate.yml": spec(target={"python": "app:answer"}), "app.py": app("open('ran', 'w')"), "r.txt": "-e ."}
    step = team.run(team.pull(files, event="pull_request_target", **FORK), requirements="r.txt")
    assert step.status == (2, "error")
    assert "will not run a fork" in team.comment
    assert not (step.workspace / "ran").exists()


def test_pull_request_target_does_not_pass_off_main_as_the_change(team):
    opened = team.pull({"answers.jsonl": answers(wrong=6)}, event="pull_request_target")
    assert team.run(opened).status == (1, "fail")
    assert team.run(replace(opened, checkout="main")).status == (2, "error")
    assert "does not hold this pull request" in team.comment
