import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing

import click
from click.testing import CliRunner

from gate.cli import main
from tests.support.git import Server
from tests.support.pages import Page
from tests.support.project import Project, invented


def listed(project, *options):
    return json.loads(project.ragate("history", "--json", *options))


def test_runs_are_listed_newest_first_with_label_metadata_and_scores(project):
    project.run("--label", "sound", "--meta", "top_k=3")
    project.spoil(range(6), invented)
    project.run("--baseline", "last", "--label", "[red]broken\x1b[2J", exits=1)
    _, _, broken, sound = project.ragate("history").splitlines()[-4:]
    assert broken.split()[3:] == ["fail", "[red]broken", "–", "0.50", "1.00", "1.00"]
    assert "sound top_k=3" in sound
    assert "The newest 1 of 2" in project.ragate("history", "--limit", 1)
    project.ragate("compare", sound.split()[0], broken.split()[0], exits=1)


def test_a_narrow_terminal_still_gets_every_score(project, monkeypatch):
    project.run()
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    lines = click.unstyle(project.ragate("history")).splitlines()
    (run,) = listed(project)
    rows = [line for line in lines if line.startswith(run["id"])]
    assert len(rows) > 1 and max(map(len, lines)) <= 80
    assert " ".join(rows).count("1.00") == len(run["metrics"]) == 3


def test_a_changed_dataset_is_marked_and_a_partial_run_is_not_one(project):
    project.run()
    project.run("--limit", 3)
    project.run()
    project.cases[0]["reference"] = "Another."
    project.run()
    assert [run["changed"] for run in listed(project)] == ["dataset", None, None, None]
    assert "[dataset changed]" in project.ragate("history")


def test_the_data_branch_joins_the_local_runs_without_doubles(tmp_path, monkeypatch):
    clone = Server.create(tmp_path / "server.git").clone(tmp_path / "clone")
    monkeypatch.chdir(clone.path)
    project = Project(clone.path)
    project.spec["baseline"] = {"branch": "data"}
    project.save()
    first = clone.push({".gitignore": "asked.log\n__pycache__\n"})
    project.ragate("baseline", "update")
    shutil.rmtree(clone.path / ".ragate")
    second = clone.push()
    project.ragate("baseline", "update")
    project.run()
    places = [(run["commit"], run["local"], run["recorded"]) for run in listed(project)]
    assert places == [(second, True, False), (second, True, True), (first, False, True)]
    assert len(listed(project, "--local")) == 2

    shutil.rmtree(tmp_path / "server.git")
    shown = project.ragate("history")
    assert "Warning" in shown and second[:7] in shown


def test_cells_that_a_spreadsheet_would_run_stay_text(project):
    project.run("--label", "=1+1", "--meta", "@key=-2+3")
    (row,) = csv.DictReader(io.StringIO(project.ragate("history", "--csv")))
    assert (row["label"], row["meta.@key"], row["mrr"]) == ("'=1+1", "'-2+3", "1.0")
    assert listed(project)[0]["label"] == "=1+1"
    project.ragate("history", "--out", "runs.csv")
    assert (project.folder / "runs.csv").read_bytes().startswith(b'\xef\xbb\xbf"id"')
    assert ".csv or .json" in project.ragate("history", "--out", "runs.xlsx", exits=2)


def test_other_names_are_listed_on_request_or_with_no_spec(project):
    project.run()
    project.spec["name"] = "other"
    project.run()
    assert [len(listed(project, *options)) for options in ((), ("--all",))] == [1, 2]
    project.spec_path.unlink()
    assert len(json.loads(CliRunner().invoke(main, ["history", "--json"]).output)) == 2


def test_an_empty_folder_stays_empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "No runs yet" in CliRunner().invoke(main, ["history"]).output
    assert list(tmp_path.iterdir()) == []


def crash_on_a_quarter(project):
    project.spec["gate"] = {"max_errors": 0.5}
    project.spoil(range(3), lambda number: "crash")


def test_a_run_that_the_first_release_stored_shows_the_verdicts_figure(project):
    crash_on_a_quarter(project)
    project.run()
    with closing(sqlite3.connect(project.folder / ".ragate/ragate.db")) as db, db:
        db.execute("UPDATE runs SET summary = json_remove(summary, '$.counted')")
    (run,) = listed(project)
    assert (run["metrics"]["mrr"], run["verdict_metrics"]["mrr"]) == (0.75, 0.75)
    assert project.ragate("history").split()[-3:] == ["0.75"] * 3


def test_a_baseline_that_the_first_release_stored_shows_the_verdicts_figure(project):
    crash_on_a_quarter(project)
    project.spec["baseline"] = {"dir": "baselines"}
    for _ in range(2):
        project.ragate("baseline", "update")
    shutil.rmtree(project.folder / ".ragate")
    for path in (project.folder / "baselines").rglob("*.json"):
        stored = json.loads(path.read_text())
        for summary in (stored, *stored.get("trend", ())):
            summary.pop("counted", None)
        path.write_text(json.dumps(stored | {"snapshots": []}))
    assert [run["verdict_metrics"]["mrr"] for run in listed(project)] == [0.75, 0.75]
    assert "1.00" not in project.ragate("baseline", "show")
    project.run()
    lines = Page((project.out / "report.html").read_text()).data["trend"]["series"]
    assert [line["values"] for line in lines] == [[0.75] * 3] * 3
