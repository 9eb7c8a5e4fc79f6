"""From a red check, through a laptop's fresh clone, to a green one."""

import re
import shlex

from click.testing import CliRunner

from gate.cli import main
from tests.support.workflow import answers, project


def test_an_author_reproduces_a_red_check_and_overrides_the_judge(new_team, llm, tmp_path, monkeypatch):
    team = new_team
    files = project(judge=llm.judge(), metrics=["correctness"], limits={"correctness": {"max_broken": 0}})
    assert team.run(team.push(files)).code == 0
    change = {"answers.jsonl": answers(wrong=1)}
    assert team.run(team.pull(change)).code == 1

    laptop = team.server.clone(tmp_path / "laptop")
    laptop.git("checkout", "--quiet", "change-1")
    monkeypatch.chdir(laptop.path)
    (command,) = re.findall(r"^ragate (run .*)$", team.comment, re.MULTILINE)
    again = CliRunner().invoke(main, shlex.split(command))
    assert again.exit_code == 1, again.output
    assert "branch ragate-baselines" in " ".join(again.output.split())
    assert CliRunner().invoke(main, shlex.split("override q0 correctness=1 --why 'A code word.'")).exit_code == 0
    assert laptop.git("status", "--short") == "?? default.overrides.yml"

    change["default.overrides.yml"] = (laptop.path / "default.overrides.yml").read_text()
    assert team.run(team.pull(change)).status == (0, "warn")  # it passes only through its own override
    assert "An override sets correctness to 1.00" in team.comment
    assert "A code word." in team.comment
