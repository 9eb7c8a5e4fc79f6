"""What a step tells: comment, outputs, summary, annotations and exit code."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from gate.action import reporting
from gate.action.main import run_action
from gate.errors import RagateError
from gate.pipeline import outputs
from gate.storage.baselines import Baselines
from tests.support.github import TOKEN, Reply
from tests.support.workflow import answers, app, cases, project, spec

PYTHON = spec(target={"python": "app:answer"})


def test_a_regression_is_reported_everywhere_and_then_fails(team):
    step = team.run(team.pull({"answers.jsonl": answers(wrong=6)}))
    assert step.code == 1
    assert step.outputs == {
        "verdict": "fail",
        "overall": "",
        "verdict-overall": "",
        "report": ".ragate/out/report.md",
        "result": ".ragate/out/result.json",
    }
    assert step.result["metrics"]["exact_match"]["delta"] == -0.5
    report = (step.out / "report.md").read_text()
    assert "Penguins juggle" in report
    assert team.github.bodies()[0].endswith(report)
    assert step.summary.strip() == report.strip()
    assert [command.partition("::")[2].partition("::")[0] for command in step.commands] == ["error title=ragate"]
    assert {"run.json", "junit.xml"} <= {path.name for path in step.out.iterdir()}


def test_the_fix_turns_the_same_comment_green_and_a_slow_older_run_leaves_it(team):
    broken = team.pull({"answers.jsonl": answers(wrong=6)})
    team.run(broken)
    slow = team.prepare(broken)
    assert team.run(team.pull({"notes.md": "fixed"})).status == (0, "pass")
    green = team.comment
    assert slow.run().status == (1, "fail")
    assert team.comment == green
    assert "Penguins" not in green


def test_two_specs_have_a_comment_and_a_folder_each(team):
    files = {f"services/faq/{name}": text for name, text in project(name="faq").items()}
    trigger = team.pull(files)
    first, second = team.run(trigger, out="reports"), team.run(trigger, spec="services/faq/ragate.yml")
    assert first.outputs["report"] == "reports/report.md"
    assert second.outputs["report"] == "services/faq/.ragate/out/report.md"
    assert (first.status, second.status) == ((0, "pass"), (0, "warn"))
    assert len(team.github.bodies()) == 2


def test_one_event_is_one_annotation_and_the_command_names_the_spec_from_the_root(team):
    floors = {"exact_match": {"min": 0.9}, "token_f1": {"min": 0.9}}
    files = project(name="faq", metrics=[*floors], limits=floors) | {"answers.jsonl": answers(wrong=3)}
    step = team.run(team.pull({f"faq/{name}": text for name, text in files.items()}), spec="faq/ragate.yml")
    assert [reason["code"] for reason in step.result["reasons"]].count("floor") == 2
    assert [command.startswith("::error title=ragate::2 limits are crossed") for command in step.commands] == [True]
    assert "```sh\nragate run --spec faq/ragate.yml --only " in team.comment


def test_a_typo_in_the_spec_replaces_that_specs_comment_and_marks_its_line(team):
    team.run(team.pull({"ragate.yml": spec(name="support")}))
    step = team.run(team.pull({"ragate.yml": "name: support\ndatset: cases.jsonl\n"}))
    assert step.status == (2, "error")
    assert step.result["verdict"] == "error"
    assert "datset" in team.comment
    assert step.commands[0].startswith("::error title=ragate,file=ragate.yml,line=2::")
    assert str(step.workspace) not in step.log + team.comment
    assert "Traceback" not in step.log


def test_the_error_of_a_spec_whose_name_was_unknown_goes_once_that_is_mended(team):
    assert team.run(team.pull({"ragate.yml": spec(name="support")}), spec="typo.yml").code == 2
    team.run(team.pull({"ragate.yml": spec(name="support"), "notes.md": "The workflow is mended."}))
    assert "typo.yml" not in team.comment


@pytest.mark.parametrize(
    ("files", "inputs", "message"),
    [
        ({}, {"spec": "missing/ragate.yml"}, "missing/ragate.yml"),
        ({}, {"mode": "chek"}, "is not a mode"),
        ({}, {"shard": "9/8"}, "is not a shard"),
        ({}, {"requirements": "needs.txt"}, "there is no file needs.txt"),
        ({}, {"out": "cases.jsonl/out"}, "cannot be written"),
        ({"cases.jsonl": "{"}, {}, "cases.jsonl"),
        ({"ragate.yml": spec(comment_template="c.j2"), "c.j2": "{% if %}"}, {}, "c.j2 line 1"),
        ({"ragate.yml": spec(comment_template="c.j2"), "c.j2": "{{ nothing }}"}, {}, "c.j2 line 1"),
    ],
)
def test_bad_input_still_gets_a_comment_and_outputs(team, files, inputs, message):
    step = team.run(team.pull(files), **inputs)
    assert step.status == (2, "error")
    assert message in team.comment
    assert "Traceback" not in step.log


def test_a_fault_of_our_own_is_an_error_with_a_comment(team, monkeypatch):
    monkeypatch.setattr(Baselines, "find", lambda *_, **__: int(TOKEN))
    step = team.run(team.pull({}))
    assert step.status == (2, "error")
    assert "ragate itself failed with ValueError" in team.comment
    assert "Traceback" in step.log
    assert TOKEN not in step.log


def test_a_fault_in_writing_the_reports_leaves_no_green_comment(team, monkeypatch):
    team.run(team.pull({}))
    monkeypatch.setattr(outputs, "html_chunks", lambda outcome: str(1 / (outcome.run is None)))
    assert team.run(team.pull({"answers.jsonl": answers(wrong=6)})).status == (2, "error")
    assert "ragate itself failed with ZeroDivisionError" in team.comment


def test_a_team_can_extend_the_comment(team):
    template = '{% extends "comment/comment.md.j2" %}{% block extra %}Ask the search team.{% endblock %}'
    team.run(team.pull({"ragate.yml": spec(comment_template="c.j2"), "c.j2": template}))
    assert "Ask the search team." in team.comment
    assert "exact_match" in team.comment


@pytest.mark.parametrize(("wrong", "status"), [(0, (0, "pass")), (6, (1, "fail"))])
def test_a_read_only_token_costs_the_comment_only(team, wrong, status):
    team.github.read_only = True
    step = team.run(team.pull({"answers.jsonl": answers(wrong)}))
    assert step.status == status
    assert "exact" in step.summary
    assert step.commands[-1].startswith("::warning") and "pull-requests: write" in step.commands[-1]


def test_a_rate_limit_that_outlasts_the_job_costs_the_comment_only(team):
    team.github.disturb("POST", "/comments", Reply(403, {}, {"retry-after": "3000"}))
    step = team.run(team.pull({}))
    assert step.status == (0, "pass")
    assert "lifts in 50 minutes" in step.commands[-1]


def test_the_app_gets_no_token_and_what_it_says_is_neither_a_command_nor_a_secret(team):
    chatty = """
import json, os, sys
json.dump(dict(os.environ), open("seen.json", "w"))
print("::add-path::/tmp\\n  ::error::planted\\nx ##[error]planted", os.environ["INDEX_ACCESS"], flush=True)
print("::stop-commands::x", file=sys.stderr, flush=True)
def answer(question):
    return "::error::planted ##[error]planted " + os.environ["INDEX_ACCESS"]
"""
    secret = "index_secret_0123456789"
    target = {"python": "app:answer", "requires_env": ["INDEX_ACCESS"]}
    trigger = team.pull({"ragate.yml": spec(target=target), "app.py": chatty})
    step = team.run(trigger, {"INDEX_ACCESS": secret, "GH_TOKEN": TOKEN, "REMOTE": f"https://x:{TOKEN}@git.example"})
    seen = (step.workspace / "seen.json").read_text()
    assert TOKEN not in seen
    assert not {"GITHUB_OUTPUT", "GITHUB_ENV", "ACTIONS_RUNTIME_TOKEN"} & set(json.loads(seen))
    assert "add-path" in step.log
    assert all(command.startswith("::error title=ragate") and "##[" not in command for command in step.commands)
    written = [path.read_text() for path in step.out.iterdir()]
    assert not any(secret in text for text in (step.log, step.summary.replace("\\", ""), team.comment, *written))


def test_a_secret_is_masked_before_it_is_escaped_joined_or_cut(team):
    """The dataset's texts are stored as they are, so only the action's own mask stands in their way."""
    secrets = ["hush_0123*4567_89", "hush line one\nline two", "hush" + "0123456789" * 80]
    opening = "With {} or {} or {}, where"
    team.run(team.push({"cases.jsonl": cases().replace("Where", json.dumps(opening.format(*secrets))[1:-1])}))
    env = {f"INDEX_{number}_TOKEN": secret for number, secret in enumerate(secrets)}
    step = team.run(team.pull({"answers.jsonl": answers(wrong=6)}), env)
    assert opening.format(*["***"] * 3) in team.comment
    for text in (team.comment, step.summary, step.log, (step.out / "outcome.json").read_text()):
        assert "hush" not in text


def test_a_variable_that_holds_a_name_or_a_word_of_ours_does_not_garble_the_comment(team):
    env = {"APP_KEY": "support-bot", "SORT_KEY": "exact_match", "INDEX_TOKEN": "bright lanterns", "STAGE": "generation"}
    target = {"recorded": "answers.jsonl", "requires_env": ["STAGE"]}
    files = {"ragate.yml": spec(name="support-bot", target=target), "answers.jsonl": answers(wrong=6)}
    assert team.run(team.pull(files), env).status == (1, "fail")
    for shown in ("fail · support-bot", "exact_match fell", "writes the answer got worse", "Penguins juggle ***"):
        assert shown in team.comment


def test_a_private_corpus_reaches_no_file_comment_or_log(team):
    step = team.run(team.pull({"ragate.yml": spec(store_text=False), "answers.jsonl": answers(wrong=6)}))
    assert step.status == (1, "fail")
    for text in (step.log, step.summary, team.comment, *(path.read_text() for path in step.out.iterdir())):
        assert "Penguins" not in text and "warehouse" not in text


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can leave root's files")
def test_no_file_of_roots_is_left_in_the_workspace(team, tmp_path):
    outside = tmp_path / "outside"
    outside.touch()
    leaver = app(f"import os; os.makedirs('index/deep'); os.symlink({str(outside)!r}, 'index/link')")
    step = team.prepare(team.pull({"ragate.yml": PYTHON, "app.py": leaver}))
    for path in (step.workspace, *step.workspace.rglob("*")):
        os.chown(path, 1001, 118)
    assert step.run().status == (0, "pass")
    assert (step.workspace / "index/deep").is_dir()
    assert {(path.lstat().st_uid, path.lstat().st_gid) for path in step.workspace.rglob("*")} == {(1001, 118)}
    assert outside.stat().st_uid == 0


HANG = "import os, time\ndef {}(*_):\n    open({!r}, 'a').write(f'{{os.getpid()}}\\n')\n    time.sleep(600)\n"
BUILD = '[build-system]\nrequires = []\nbuild-backend = "app"\nbackend-path = ["."]\n'


@pytest.mark.parametrize(("hangs_in", "inputs"), [("answer", {}), ("build_wheel", {"requirements": "r.txt"})])
def test_sigterm_ends_the_app_or_its_build_and_records_nothing(team, tmp_path, hangs_in, inputs):
    started = tmp_path / "started"
    files = {"ragate.yml": PYTHON, "app.py": HANG.format(hangs_in, str(started)), "pyproject.toml": BUILD, "r.txt": "."}
    step = team.prepare(team.push(files), {"UV_OFFLINE": "1"}, **inputs)
    (step.workspace / "gate.py").write_text("raise SystemExit(9)")  # the action must not import the user's files
    with step.start() as process:
        try:
            pid = wait_for_pid(started, process)
            process.send_signal(signal.SIGTERM)
            log = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == 143
    assert "Cancelled" in log and "Traceback" not in log
    assert has_ended(pid)
    assert len(team.baselines()) == 1


def wait_for_pid(path, process):
    while not (path.exists() and "\n" in path.read_text()):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)
    return int(path.read_text().split()[0])


def has_ended(pid):
    status = Path(f"/proc/{pid}/status")
    for _ in range(200):
        if not status.exists() or "zombie" in status.read_text():
            return True
        time.sleep(0.05)
    return False


def test_outside_a_runner_it_says_so(team):
    step = team.prepare(team.on_main("push"), {"GITHUB_EVENT_NAME": ""}).run()
    assert step.status == (2, "error")
    assert "use `ragate run`" in step.log


def test_a_step_that_cannot_read_its_event_leaves_no_earlier_report(team):
    step = team.run(team.pull({}))
    assert step.result["verdict"] == "pass"
    assert run_action({**step.env, "GITHUB_EVENT_NAME": ""}) == 2
    assert not (step.out / "result.json").exists()


def test_a_disk_that_fills_after_the_reports_leaves_none_that_passes(team, monkeypatch):
    def fail(*_):
        raise RagateError("cannot be written (No space left on device)")

    monkeypatch.setattr(reporting, "write_atomically", fail)
    step = team.run(team.pull({}))
    assert step.status == (2, "error")
    assert not (step.out / "result.json").exists()
