import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.errors import RagateError
from gate.metrics import summarize
from gate.storage import archive as layout
from gate.storage.git import Remote
from gate.storage.repository import FetchError, Repository
from tests.support.baselines import BRANCH, Team, branch_store, find, record, run_of
from tests.support.git import ENV
from tests.support.tools import ROOT


@pytest.fixture
def team(tmp_path):
    return Team.create(tmp_path)


def edit_data_branch(team, files):
    team.clone.git("fetch", "--quiet")
    team.clone.git("switch", "--quiet", BRANCH)
    team.clone.push(files)


def test_the_first_run_creates_the_branch_apart_from_the_code(team):
    assert find(team.remote, team.first) is None
    run = run_of(team.first)
    assert record(team.remote, run) == f"Recorded the baseline of {team.first[:7]} in branch {BRANCH}."
    baseline = find(team.remote, team.first)
    assert (baseline.run, baseline.relation, baseline.distance) == (run, "base", None)
    assert team.server.git("rev-list", "--count", BRANCH) == "1"
    assert team.server.sha("main") == team.first
    team.server.git("fsck", "--strict")


def test_the_newest_run_of_a_commit_counts_whichever_is_pushed_last(team):
    record(team.remote, run_of(team.first, 9))
    record(team.remote, run_of(team.first, 2))
    assert find(team.remote, team.first).run == run_of(team.first, 9)


def test_a_slow_run_of_an_older_commit_displaces_nothing(team):
    second, third = team.advance(2)
    record(team.remote, run_of(second, 1))
    record(team.remote, run_of(team.first, 2))
    assert find(team.remote, third).run.commit.sha == second


def test_recording_a_run_twice_adds_no_commit(team):
    record(team.remote, run_of(team.first))
    tip = team.server.sha(BRANCH)
    record(team.remote, run_of(team.first))
    assert team.server.sha(BRANCH) == tip


def test_eight_writers_at_once_lose_nothing(team):
    runs = [run_of(sha, minute) for minute, sha in enumerate(team.advance(8))]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda run: record(team.remote, run), runs))
    with Repository(None, team.remote, ENV) as repository:
        assert branch_store(repository).history() == [summarize(run, "pass") for run in runs]
        assert [branch_store(repository).run(run.id) for run in runs] == runs
    team.server.git("fsck", "--strict")


@pytest.mark.parametrize("distance", [1, 16, 300])
def test_the_nearest_recorded_ancestor_serves_and_never_a_later_commit(team, distance):
    recorded, *_, base, later = [*team.advance(1), *team.advance(distance), *team.advance(1)]
    for minute, sha in enumerate((later, recorded, team.first)):
        record(team.remote, run_of(sha, minute))
    baseline = find(team.remote, base)
    assert (baseline.run.commit.sha, baseline.relation, baseline.distance) == (recorded, "ancestor", distance)


def test_a_base_older_than_every_run_has_no_baseline(team):
    record(team.remote, run_of(team.advance(1)[0]))
    assert find(team.remote, team.first) is None


def test_a_merged_branch_is_no_shortcut_to_an_older_run(team):
    team.clone.git("branch", "side")
    newer = team.advance(25)[0]
    team.clone.git("switch", "--quiet", "side")
    team.clone.commit({"side.txt": "x"})
    team.clone.git("switch", "--quiet", "main")
    team.clone.git("merge", "--quiet", "--no-ff", "--no-edit", "side")
    base = team.clone.push()
    record(team.remote, run_of(newer))
    record(team.remote, run_of(team.first, 1))
    assert find(team.remote, base).run.commit.sha == newer


def test_a_carried_run_keeps_its_commit_and_date_until_a_fresh_one_replaces_it(team):
    run, [second] = run_of(team.first), team.advance(1)
    record(team.remote, run)
    with Repository(None, team.remote, ENV) as repository:
        branch_store(repository).carry(run, summarize(run), second)
    assert team.server.git("diff", "--shortstat", f"{BRANCH}~", BRANCH) == "1 file changed, 1 insertion(+)"
    assert (find(team.remote, second).run, find(team.remote, second).relation) == (run, "base")
    record(team.remote, run_of(second, 5))
    assert find(team.remote, second).run == run_of(second, 5)


@pytest.mark.parametrize("name", ["support bot/fr", "..", ".git", "größe"])
def test_each_name_has_its_own_baselines(team, name):
    record(team.remote, run_of(team.first, name=name))
    assert find(team.remote, team.first) is None
    assert find(team.remote, team.first, name).run.name == name
    team.server.git("fsck", "--strict")


def fetched_bytes(repository):
    return sum(path.stat().st_size for path in repository.mirror.git.folder.rglob("*.pack"))


def test_neither_a_lookup_nor_the_history_nor_a_write_downloads_other_runs(team):
    noise = random.Random(0).randbytes(100_000).hex()
    old, base, new = team.advance(3)
    record(team.remote, run_of(old, 1, answer=noise))
    record(team.remote, run_of(base, 2))
    with Repository(None, team.remote, ENV) as repository:
        store = branch_store(repository)
        assert store.find(new).run.commit.sha == base
        assert len(store.history()) == 2
        store.record(run_of(new, 3), summarize(run_of(new, 3)))
        assert fetched_bytes(repository) < 10_000
        assert store.run("0001").cases[0].trials[0].answer.text == noise
        assert fetched_bytes(repository) > 100_000


@pytest.mark.parametrize(
    "setting",
    [
        ("uploadpack.allowFilter", "false"),
        ("uploadpackfilter.tree.allow", "false"),
        ("uploadpackfilter.allow", "false"),
    ],
)
def test_a_server_that_ignores_or_forbids_filters_works(team, setting):
    team.server.git("config", *setting)
    second, third = team.advance(2)
    record(team.remote, run_of(team.first))
    record(team.remote, run_of(second, 1))
    assert find(team.remote, third).run == run_of(second, 1)


def test_the_users_git_configuration_does_not_interfere(team, tmp_path):
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    for name in ("pre-push", "pre-commit", "reference-transaction"):
        (hooks / name).write_text('#!/bin/sh\ncase "$PWD" in */server.git) exit 0;; esac\nexit 1\n')
        (hooks / name).chmod(0o755)
    config = tmp_path / "gitconfig"
    config.write_text(
        f"[core]\nautocrlf = true\nhooksPath = {hooks}\n[commit]\ngpgSign = true\n[push]\ngpgSign = true\n"
        "[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n[protocol]\nversion = 0\n[color]\nui = always\n"
        "[safe]\nbareRepository = explicit\n[transfer]\nfsckObjects = true\n[fetch]\nprune = true\n"
    )
    # Inside a git hook, the last two are set.
    env = ENV | {"GIT_CONFIG_GLOBAL": str(config), "GIT_DIR": str(team.clone.path / ".git"), "GIT_INDEX_FILE": "x"}
    second, third = team.advance(2)
    before = team.clone.state()
    record(team.remote, run_of(team.first), env)
    record(team.remote, run_of(second, 1), env)
    assert find(team.remote, third, env=env).run == run_of(second, 1)
    assert team.clone.state() == before


def test_a_branch_that_holds_code_is_not_written(team):
    with pytest.raises(RagateError, match="branch main: is not a ragate data branch"):
        record(team.remote, run_of(team.first), branch="main")
    assert team.server.sha("main") == team.first


def test_a_newer_layout_is_neither_read_nor_written(team):
    record(team.remote, run_of(team.first))
    edit_data_branch(team, {layout.MARKER: None, "ragate-layout-2.md": ""})
    for use in (lambda: find(team.remote, team.first), lambda: record(team.remote, run_of(team.first, 1))):
        with pytest.raises(RagateError, match=r"has layout 2.*upgrade ragate"):
            use()


def test_a_damaged_run_is_an_error_that_names_the_file(team):
    record(team.remote, run_of(team.first))
    path = layout.FiledRun.of(run_of(team.first)).path("default")
    edit_data_branch(team, {path: "{"})
    with pytest.raises(RagateError, match=f"{path} in branch {BRANCH}: is damaged.*delete the file"):
        find(team.remote, team.first)


def test_a_remote_that_cannot_be_read_is_not_the_same_as_no_baseline(tmp_path):
    with pytest.raises(FetchError, match="could not fetch the baseline"):
        find(Remote((tmp_path / "gone.git").as_uri()), "a" * 40)


def test_without_git_the_error_says_so(team):
    with pytest.raises(FetchError, match="install git"):
        find(team.remote, team.first, env={"PATH": os.devnull})


@pytest.mark.parametrize(
    ("refusal", "fix"),
    [
        ("GH013: Repository rule violations found. Commits must have verified signatures.", "token of an app"),
        ("Permission to acme/app.git denied to github-actions[bot].", "contents: write"),
        ("GH013: Repository rule violations found. Push cannot contain secrets", "remove the secret"),
        ("GH001: Large files detected.", "dir: "),
    ],
)
def test_a_refused_push_gives_the_servers_words_and_the_fix(team, refusal, fix):
    team.server.protect(BRANCH, refusal)
    with pytest.raises(RagateError) as caught:
        record(team.remote, run_of(team.first))
    assert refusal in caught.value.problem
    assert fix in caught.value.fix


def test_a_push_that_fails_once_is_tried_again(team, tmp_path):
    team.server.hook("pre-receive", f'[ -e "{tmp_path}/tried" ] || {{ touch "{tmp_path}/tried"; exit 1; }}')
    record(team.remote, run_of(team.first))
    assert find(team.remote, team.first).run == run_of(team.first)


def test_the_documented_way_to_prune_keeps_recent_runs_and_the_branch_usable(team):
    second, third = team.advance(2)
    record(team.remote, run_of(team.first, created_at=run_of(None).created_at.replace(year=2025)))
    record(team.remote, run_of(second, 1))
    recipe = re.search(r"### Pruning.*?```sh\n(.*?)```", (ROOT / "docs/baselines.md").read_text(), re.DOTALL)[1]
    identity = {f"GIT_{role}_{part}": "t" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    subprocess.run(["sh", "-ec", recipe], cwd=team.clone.path, env=ENV | identity, check=True)
    assert team.server.git("rev-list", "--count", BRANCH) == "1"
    record(team.remote, run_of(third, 2))
    assert [find(team.remote, sha) is not None for sha in (team.first, second, third)] == [False, True, True]
