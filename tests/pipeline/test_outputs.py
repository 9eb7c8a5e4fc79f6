"""No failure, by any way in, leaves a passing report in the `out` folder."""

import errno
import json
import os

import pytest

import gate
from gate.pipeline import gate as gating
from gate.storage.baselines import Baselines

REPORTS = {"result.json", "junit.xml", "report.md", "report.html"}


@pytest.fixture
def passed(project):
    """The `out` folder holds the reports of a run that passed. Its answers are recorded, so no app starts."""
    del project.spec["target"]
    project.cases = [case | reply for case, reply in zip(project.cases, project.replies, strict=True)]
    project.ragate("baseline", "update")
    assert project.run()["verdict"] == "pass"
    return project


def reports(project):
    return REPORTS & {path.name for path in project.out.iterdir()}


def fill_disk(monkeypatch, after):
    """Lets `after` more files be written, and no others."""
    writes = iter(range(after))

    def fsync(_):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("spoil", [{"limts": {}}, {"dataset": "gone.jsonl"}, None])
def test_bad_input_to_gate_run_replaces_the_reports(passed, spoil):
    passed.spec |= spoil or {}
    passed.save()
    if spoil is None:
        passed.spec_path.unlink()
    with pytest.raises(gate.RagateError) as raised:
        gate.run()
    assert (passed.result()["verdict"], passed.result()["reasons"][0]["text"]) == ("error", str(raised.value))
    assert 'errors="1"' in (passed.out / "junit.xml").read_text()


@pytest.mark.parametrize("after", [0, 1, 4])
def test_a_full_disk_leaves_no_report(passed, monkeypatch, after):
    fill_disk(monkeypatch, after)
    assert "No space left" in passed.ragate("run", exits=2)
    assert reports(passed) == set()


def test_a_fault_of_our_own_replaces_the_reports(passed, monkeypatch):
    monkeypatch.setattr(gating, "evaluate", raising(KeyError("a private text")))
    with pytest.raises(KeyError):
        gate.run()
    assert passed.result()["verdict"] == "error"
    assert "private" not in json.dumps(passed.result())


def test_a_stopped_run_leaves_the_earlier_run_but_no_report(passed, monkeypatch):
    monkeypatch.setattr(gating, "evaluate", raising(KeyboardInterrupt()))
    passed.ragate("run", exits=130)
    assert [path.name for path in passed.out.iterdir()] == ["run.json"]


@pytest.mark.parametrize("arguments", ["run --limit 0", "run --typo", "merge", "baseline update --meta x"])
def test_a_mistyped_command_leaves_no_report(passed, arguments):
    passed.ragate(*arguments.split(), exits=2)
    assert reports(passed) == set()


def test_a_mistyped_command_clears_only_the_folder_that_it_would_write(passed):
    passed.ragate("run", "--out", "other")
    passed.ragate("run", "--typo", "--out", "other", exits=2)
    passed.ragate("compare", "last", exits=2)
    assert not (passed.folder / "other" / "result.json").exists()
    assert reports(passed) == REPORTS


def test_a_baseline_that_cannot_be_recorded_is_an_error_that_keeps_the_run(passed, monkeypatch):
    monkeypatch.setattr(Baselines, "record", raising(gate.RagateError("the push was refused")))
    assert "the push was refused" in passed.ragate("baseline", "update", exits=2)
    assert (passed.result()["verdict"], len(passed.result()["cases"])) == ("error", 12)
