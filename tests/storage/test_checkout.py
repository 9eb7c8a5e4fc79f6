import os

import pytest

from gate.records.runs import Commit
from gate.storage.git import current_commit, find_checkout, parents
from tests.support.baselines import Team
from tests.support.git import ENV, Clone


@pytest.fixture
def team(tmp_path):
    return Team.create(tmp_path)


def test_no_repository_no_commit_and_no_git_give_no_commit(team, tmp_path, monkeypatch):
    assert current_commit(tmp_path) is None
    assert current_commit(Clone.create(tmp_path / "new").path) is None
    monkeypatch.setenv("PATH", os.devnull)
    assert current_commit(team.clone.path) is None


def test_only_tracked_files_make_a_commit_dirty_and_asking_changes_nothing(team):
    team.clone.write({"notes.txt": "new", "app/main.py": "TOP_K = 4\n"})
    before = team.clone.state()
    assert current_commit(team.clone.path / "app") == Commit(sha=team.first, branch="main")
    team.clone.write({"app/main.py": "TOP_K = 1\n"})
    assert current_commit(team.clone.path).dirty
    assert team.clone.state() == before


def test_a_checkout_of_depth_one_still_names_the_merges_parents(team):
    request = team.clone.open_pull_request(1, {"a": "1"})
    runner = team.checkout("refs/pull/1/merge")
    assert current_commit(runner.path) == Commit(sha=request.merge)
    assert parents(runner.path, request.merge) == [request.base, request.head]
    assert parents(runner.path, request.base) == []


def test_a_message_cannot_pass_for_a_parent(team):
    sha = team.clone.commit(message=f"Change\n\nparent {'a' * 40}")
    assert parents(team.clone.path, sha) == [team.first]


def test_a_workspace_that_git_finds_dubious_is_read(team, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setitem(ENV, "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with pytest.raises(AssertionError, match="dubious ownership"):
        team.clone.git("status")
    assert current_commit(team.clone.path).sha == team.first


def test_a_linked_work_tree_has_its_own_head(team, tmp_path):
    team.clone.git("worktree", "add", "--quiet", "-b", "spike", str(tmp_path / "spike"))
    assert current_commit(tmp_path / "spike") == Commit(sha=team.first, branch="spike")


def test_the_base_is_where_the_branch_left_main_even_before_main_is_pushed(team):
    unpushed = team.clone.commit()
    team.clone.git("switch", "--quiet", "--create", "feature")
    team.clone.commit()
    checkout = find_checkout(team.clone.path, ENV)
    assert checkout.merge_base(checkout.default_branch()) == unpushed


def test_the_default_branch_is_the_one_that_the_remote_names(team, tmp_path):
    team.server.git("branch", "develop", "main")
    team.server.git("symbolic-ref", "HEAD", "refs/heads/develop")
    assert find_checkout(team.server.clone(tmp_path / "other").path, ENV).default_branch() == "develop"


def test_a_fork_reads_from_upstream_and_a_relative_path_is_the_checkouts(team):
    team.clone.git("remote", "add", "upstream", "../server.git")
    assert find_checkout(team.clone.path / "app", ENV).remote().url == f"{team.clone.path}/../server.git"
