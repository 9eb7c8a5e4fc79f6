"""A team's first week with the action, on real git and a real Gitea."""

import pytest

from tests.support.workflow import answers, project

pytestmark = pytest.mark.real


def test_from_the_first_pull_request_to_a_fixed_regression(gitea_team):
    team, run = gitea_team, gitea_team.runner.run
    team.push({"README.md": "A support bot."})

    first = run(team.open_pull("add-the-gate", project(limits={"exact_match": {"min": 0.3}})))
    assert first.status == (0, "pass")
    assert "ragate: pass" in team.comments(1)[0]["body"] and first.result["baseline"] is None

    merged = team.merge(1)
    team.gitea.api("POST", "branch_protections", rule_name="main")
    assert run(merged).status == (0, "pass")
    assert "refs/heads/ragate-baselines" in team.clone.git("ls-remote", "origin")

    broken = team.open_pull("smaller-chunks", {"answers.jsonl": answers(wrong=6)})
    team.gitea.api("POST", "issues/2/comments", body="<!-- ragate:default -->\nA person's, with the marker.")
    assert run(broken).status == (1, "fail")
    persons, red = team.comments(2)
    assert red["user"]["login"] == "robot"
    assert "ragate: fail" in red["body"] and "Penguins juggle" in red["body"] and merged.sha[:7] in red["body"]

    slow = team.runner.prepare(broken)
    fixed = run(team.update_pull(2, {"answers.jsonl": answers(), "notes.md": "Chunks stay as they were."}))
    assert fixed.status == (0, "pass")
    assert slow.run().status == (1, "fail")
    untouched, green = team.comments(2)
    assert (untouched["body"], green["id"]) == (persons["body"], red["id"])
    assert "ragate: pass" in green["body"]
    assert not [command for step in (first, fixed) for command in step.commands]
