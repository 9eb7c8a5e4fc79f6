"""Where texts may not be published, no error and no note quotes a dataset, a document or the app."""

import json
from dataclasses import replace

import pytest

from gate.storage.baselines import Baselines
from tests.support.cli import ragate
from tests.support.llm_server import LlmServer, Reply
from tests.support.targets import free_port
from tests.support.workflow import app, cases, project, spec

SECRET = "takeover"
PYTHON = {"python": "app:answer"}
PAGE = {"page.txt": f"The {SECRET} closes in May."}
RAISE = app("int(open('page.txt').read())")
CRASH = "import os\nprint(open('page.txt').read(), flush=True)\nos._exit(1)"
SERVICE = {"http": {"url": f"http://127.0.0.1:{free_port()}", "start": "cat page.txt; exit 1"}}

FAULTS = {
    "unknown columns": ({"cases.jsonl": json.dumps({"a": f"A {SECRET}", "b": f"The {SECRET}"})}, "cases.jsonl"),
    "no header": ({"ragate.yml": spec(dataset="a.csv"), "a.csv": f"A {SECRET},Yes\nA sale,No\n"}, "a.csv"),
    "recorded answers": ({"answers.jsonl": f'{{"{SECRET}": 1, "{SECRET}": 2}}'}, "answers.jsonl"),
    "overrides": ({"default.overrides.yml": f"- {{id: q0, why: right, since the {SECRET}}}"}, "overrides.yml line 1"),
    "no readable page": ({"ragate.yml": spec(corpus="docs"), f"docs/{SECRET}.pdf": "%PDF"}, "no document"),
    "raises on import": ({"ragate.yml": spec(target=PYTHON), "app.py": RAISE}, "ValueError"),
    "dies on import": ({"ragate.yml": spec(target=PYTHON), "app.py": CRASH}, "exited with code 1"),
    "service": ({"ragate.yml": spec(target=SERVICE)}, "before it was ready"),
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_files(files):
        for name, text in (project() | PAGE | files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)

    return write_files


def reports(folder):
    return "".join(path.read_text() for path in (folder / ".ragate/out").iterdir())


@pytest.mark.parametrize("fault", FAULTS)
def test_an_error_quotes_the_text_only_on_the_users_machine(write, tmp_path, monkeypatch, fault):
    files, still_said = FAULTS[fault]
    write(files)
    assert SECRET in ragate("run", exits=2) and SECRET in reports(tmp_path)

    monkeypatch.setenv("GITLAB_CI", "true")
    for shown in (ragate("run", exits=2), ragate("validate", exits=2), reports(tmp_path)):
        assert (SECRET in shown, still_said in shown) == (False, True)


def test_with_store_text_off_the_users_terminal_still_has_the_whole_error(write, tmp_path):
    write(FAULTS["unknown columns"][0] | {"ragate.yml": spec(store_text=False)})
    assert SECRET in ragate("run", exits=2) and SECRET not in reports(tmp_path)


def test_validate_quotes_neither_a_commands_prints_nor_the_judge(write, monkeypatch):
    monkeypatch.setenv("GITLAB_CI", "true")
    write({"ragate.yml": spec(target={"command": ["sh", "-c", "cat page.txt >&2; exit 1"]})})
    assert SECRET not in ragate("validate", exits=2)
    with LlmServer() as llm:
        llm.script = lambda call: Reply(status=401, body={"error": {"message": f"Not for a {SECRET}"}})
        write({"ragate.yml": spec(judge=llm.judge(), metrics=["faithfulness"])})
        said = ragate("run", exits=2)
    assert (SECRET in said, "the endpoint rejected" in said) == (False, True)


def test_a_runs_notes_count_the_unreadable_pages_and_only_the_users_terminal_names_them(write, tmp_path, monkeypatch):
    write({"ragate.yml": spec(corpus="docs"), f"docs/{SECRET}.pdf": "%PDF", "docs/shelves.md": cases()})
    assert SECRET in ragate("run")
    assert (SECRET in reports(tmp_path), "1 could not be read" in reports(tmp_path)) == (False, True)
    monkeypatch.setenv("GITLAB_CI", "true")
    assert SECRET not in ragate("run") + ragate("validate") + reports(tmp_path)


@pytest.mark.parametrize("is_a_bug", [False, True])
def test_the_action_of_a_public_repository_publishes_none(team, monkeypatch, is_a_bug):
    if is_a_bug:
        monkeypatch.setattr(Baselines, "find", lambda *_, **__: int(SECRET))
    opened = team.pull(PAGE | FAULTS["raises on import"][0])
    opened.payload["repository"] = {"default_branch": "main", "private": False}
    step = team.run(opened)
    assert (step.status, "ValueError" in team.comment) == ((2, "error"), True)
    assert SECRET not in step.log + step.summary + team.comment + reports(step.workspace)


@pytest.mark.parametrize("changed", ["notes.md", "watched.md"])
def test_the_notes_of_an_earlier_releases_baseline_are_not_published(new_team, monkeypatch, changed):
    team, record = new_team, Baselines.record
    earlier = {"version": "0.2.0", "notes": (f"A document is left out. docs/{SECRET}.pdf: cannot be read",)}
    monkeypatch.setattr(Baselines, "record", lambda self, run, *rest: record(self, run.replace(**earlier), *rest))
    team.run(team.push(project(watch=["watched.md"])))
    opened = team.pull({changed: "harmless"})
    assert SECRET in reports(team.run(opened).workspace)

    public = {"repository": {"default_branch": "main", "private": False}}
    step = team.run(replace(opened, payload=opened.payload | public))
    assert step.status == (0, "pass")
    assert SECRET not in step.log + step.summary + team.comment + reports(step.workspace)
