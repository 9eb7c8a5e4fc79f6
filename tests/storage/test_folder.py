import shutil
from pathlib import Path

import pytest

from gate.errors import RagateError
from gate.metrics import summarize
from gate.storage.repository import Repository
from gate.storage.stores import FolderStore
from tests.support.baselines import BRANCH, Team, record, run_of
from tests.support.git import ENV

SAMPLE = Path(__file__).with_name("layout-1")
"""As the first release wrote it. Users' branches look like this for good, so it must never be written again."""
EVALUATED, CARRIED = "3f" + "1" * 38, "9c" + "2" * 38


def store(root):
    return FolderStore(Repository(None, None, ENV), "default", "folder runs", root)


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(SAMPLE, tmp_path / "runs"))


def test_layout_1_is_still_read():
    sample = store(SAMPLE)
    for sha in (EVALUATED, CARRIED, None):
        run = sample.find(sha).run
        assert (run.commit.sha, run.cases[0].score("exact_match").value) == (EVALUATED, 1.0)
    assert [(summary.verdict, summary.means) for summary in sample.history()] == [("pass", {"exact_match": 1.0})]


def test_files_are_still_named_as_in_layout_1(tmp_path):
    run = run_of(EVALUATED)
    store(tmp_path).carry(run, summarize(run), CARRIED)
    assert contents(tmp_path).keys() == contents(SAMPLE).keys()


def test_a_folder_holds_what_a_branch_holds(tmp_path):
    team = Team.create(tmp_path)
    run = run_of(team.first)
    record(team.remote, run)
    store(tmp_path / "runs").record(run, summarize(run, "pass"))
    on_branch = {path: team.server.git("show", f"{BRANCH}:{path}") for path in team.server.files(BRANCH)}
    assert {path: text.strip() for path, text in contents(tmp_path / "runs").items()} == on_branch


def test_without_git_the_newest_run_serves(tmp_path):
    runs = store(tmp_path / "new" / "runs")
    assert (runs.find(None), runs.history(), runs.run("00")) == (None, [], None)
    for run in (run_of(None, 60 * 24 * 40), run_of(None, 1)):
        runs.record(run, summarize(run))
    assert (runs.find(None).run, runs.find(None).relation) == (run_of(None, 60 * 24 * 40), "latest")
    assert runs.run("0001") == run_of(None, 1)


def test_a_sync_tools_leftovers_are_passed_over(copy):
    [run] = copy.glob("runs/*/*/*.json")
    run.with_name(f"{run.stem} (conflicted copy).json").write_text("{")
    for folder in ("runs/default", "summaries/default"):
        (copy / folder / ".DS_Store").write_bytes(b"\0")
    assert store(copy).find(EVALUATED).run.commit.sha == EVALUATED
    assert len(store(copy).history()) == 1


@pytest.mark.parametrize("sha", [CARRIED, None])
def test_a_run_that_was_not_synced_is_an_error(copy, sha):
    next(copy.glob("runs/*/*/*.json")).unlink()
    with pytest.raises(RagateError, match=r"not there|is missing"):
        store(copy).find(sha)


@pytest.mark.parametrize("content", ["", "../../..", "\xff"])
def test_a_damaged_pointer_is_an_error(copy, content):
    next(copy.glob("runs/*/*/*.carried")).write_text(content)
    with pytest.raises(RagateError, match=r"\.carried in folder runs: points to a run that is not there"):
        store(copy).find(CARRIED)


def test_a_damaged_summary_is_named(copy):
    next(copy.glob("summaries/*/*/*.json")).write_text("[]")
    with pytest.raises(RagateError, match=r"summaries/default/202601/.* is damaged"):
        store(copy).history()


def test_a_newer_layout_is_refused(copy):
    (copy / "ragate-layout-2.md").touch()
    with pytest.raises(RagateError, match="upgrade ragate"):
        store(copy).find(EVALUATED)


def test_a_file_in_place_of_the_folder_is_an_error(copy):
    with pytest.raises(RagateError, match="is a file"):
        store(copy / "ragate-layout-1.md").find(None)
