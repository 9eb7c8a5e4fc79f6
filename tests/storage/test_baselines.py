import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.errors import RagateError
from gate.records.outcomes import Baseline
from gate.records.privacy import hide_run
from gate.records.runs import Shard
from gate.storage.baselines import Baselines
from gate.storage.change import Origin
from gate.storage.runfile import dump_run, parse_run
from tests.support.baselines import BRANCH, record, run_of
from tests.support.git import ENV, Clone
from tests.support.monorepo import (
    FILE,
    FILES,
    IN_FILE,
    IN_FOLDER,
    ON_BRANCH,
    PLAIN,
    SPEC,
    create_team,
    find,
    history,
    in_ci,
    in_pull_request,
    on_laptop,
)


@pytest.fixture
def team(tmp_path):
    return create_team(tmp_path)


def update(spec, origin, run, verdict="pass", previous=None):
    with Baselines(spec, origin, ENV) as baselines:
        return baselines.record(run, verdict, previous)


def committed(team):
    return parse_run(team.server.git("show", f"main:{FILE}").encode(), FILE)


class TestLaptop:
    @pytest.mark.parametrize("stage", ["no repository", "no commit", "no remote"])
    def test_without_a_remote_it_is_the_file_or_nothing(self, tmp_path, stage):
        clone = Clone(tmp_path) if stage == "no repository" else Clone.create(tmp_path)
        clone.commit(FILES) if stage == "no remote" else clone.write(FILES)
        spec, origin = on_laptop(clone)
        assert find(spec, origin) is None
        assert update(spec, origin, run_of(None)) == "Recorded the baseline in default.baseline.json."
        assert find(spec, origin) == Baseline(run=run_of(None), source="default.baseline.json")

    def test_a_named_branch_without_a_remote_warns_and_cannot_be_recorded(self, tmp_path):
        clone, warnings = Clone.create(tmp_path), []
        sha = clone.commit(FILES | {SPEC: ON_BRANCH})
        assert find(*on_laptop(clone), warn=warnings.append) is None
        assert (len(warnings), history(*on_laptop(clone))) == (1, [])
        with pytest.raises(RagateError, match="needs a git remote"):
            update(*on_laptop(clone), run_of(sha))

    def test_the_file_carries_its_own_history(self, team):
        spec, origin = on_laptop(team.clone)
        for minute in (1, 2):
            update(spec, origin, run_of(None, minute), previous=find(spec, origin))
        assert [summary.id for summary in history(spec, origin)] == ["0001ffffffff", "0002ffffffff"]
        with Baselines(spec, None, ENV) as baselines:
            assert baselines.run("0002").trend[0].id == "0001ffffffff"

    def test_a_damaged_file_is_an_error(self, team):
        team.clone.write({FILE: "{"})
        with pytest.raises(RagateError, match="is damaged"):
            find(*on_laptop(team.clone))

    def test_it_finds_what_a_pull_request_would_and_leaves_the_checkout_alone(self, team):
        recorded, base = team.clone.push(), team.clone.push()
        expected = in_pull_request(team, {"bot/app/main.py": "TOP_K = 1\n"})
        record(team.remote, run_of(recorded))
        record(team.remote, run_of(team.clone.push(), 1))
        team.clone.git("switch", "--quiet", "change-1")
        before = team.clone.state()
        spec, origin = on_laptop(team.clone)
        baseline = find(spec, origin)
        assert (origin.base, baseline.run, baseline.distance) == (base, run_of(recorded), 1)
        assert baseline == find(*expected)
        assert len(history(spec, origin)) == 2
        assert team.clone.state() == before

    def test_it_pushes_only_to_a_branch_that_the_spec_names(self, team):
        run = run_of(team.clone.push())
        update(*on_laptop(team.clone), run)
        assert team.server.branches() == ["main"]
        run = run_of(team.clone.push({SPEC: ON_BRANCH}), 1)
        update(*on_laptop(team.clone), run)
        assert team.server.branches() == ["main", BRANCH]
        assert find(*on_laptop(team.clone)).run == hide_run(run)

    @pytest.mark.parametrize("change", [{"dirty": True}, {"branch": "spike", "sha": "a" * 40}])
    def test_uncommitted_work_and_other_branches_are_not_pushed(self, team, change):
        run = run_of(team.clone.push({SPEC: ON_BRANCH}))
        with pytest.raises(RagateError, match=r"not committed|not on main"):
            update(*on_laptop(team.clone), run.replace(commit=run.commit.replace(**change)))
        assert team.server.branches() == ["main"]

    def test_offline_a_presumed_branch_warns_and_a_named_one_fails(self, team):
        run = run_of(team.clone.push())
        record(team.remote, run)
        informed = team.server.clone(team.folder / "informed")
        shutil.rmtree(team.server.path)
        warnings = []
        assert find(*on_laptop(team.clone), warn=warnings.append) is None
        baseline = find(*on_laptop(informed), warn=warnings.append)
        assert (baseline.run, baseline.source) == (run, f"branch {BRANCH}, as last fetched")
        assert ["without a baseline" in text for text in warnings] == [True, False]
        informed.write({SPEC: ON_BRANCH})
        with pytest.raises(RagateError, match="could not fetch the baseline"):
            find(*on_laptop(informed))


class TestRecording:
    @pytest.mark.parametrize(
        ("verdict", "change", "reason"),
        [
            ("error", {}, "verdict is error"),
            ("pass", {"subset": True}, "only some of the cases"),
            ("pass", {"shard": Shard(index=1, count=2, dataset="d")}, "only some of the cases"),
            ("pass", {"judge": run_of(None).judge.replace(fallback=True)}, "fallback judge"),
            ("pass", {"name": "other"}, 'a run of "other"'),
        ],
    )
    def test_some_runs_are_never_recorded(self, tmp_path, verdict, change, reason):
        Clone(tmp_path).write(FILES)
        with pytest.raises(RagateError, match=reason):
            update(*on_laptop(Clone(tmp_path)), run_of(None).replace(**change), verdict)
        assert not (tmp_path / FILE).exists()

    def test_main_records_even_a_failed_run_on_the_default_data_branch(self, team):
        sha = team.clone.push()
        spec, origin = in_ci(team, "main", team.first)
        before = Clone(origin.workspace).state()
        update(spec, origin, run_of(sha), "fail")
        assert [summary.verdict for summary in history(spec, origin)] == ["fail"]
        assert Clone(origin.workspace).state() == before
        assert find(*in_pull_request(team, {})).relation == "base"

    @pytest.mark.parametrize("kept", [ON_BRANCH, IN_FILE], ids=["branch", "file"])
    def test_what_was_fetched_before_the_run_does_not_hide_what_was_pushed_during_it(self, team, kept):
        first = team.clone.push({SPEC: kept})
        update(*in_ci(team, "main", team.first), run_of(first))
        team.clone.git("pull", "--quiet")
        second, third = team.clone.push(), team.clone.push()
        spec, origin = in_ci(team, "main", second)
        with Baselines(spec, origin, ENV) as baselines:
            previous = baselines.find()
            update(spec, origin, run_of(second, 1))
            baselines.record(run_of(third, 2), "pass", previous)
        assert previous.run == (hide_run(run_of(first)) if kept == ON_BRANCH else run_of(first))
        assert history(spec, origin)[-1].id == run_of(third, 2).id

    def test_without_store_text_no_text_reaches_the_branch(self, team):
        sha = team.clone.push({SPEC: f"{PLAIN}store_text: false\n"})
        update(*in_ci(team, "main", sha), run_of(sha))
        stored = team.server.git("log", "--patch", BRANCH)
        assert "q1" in stored
        assert "ferry" not in stored
        assert "noon" not in stored

    def test_the_default_branch_is_never_a_data_branch(self, team):
        sha = team.clone.push({SPEC: f"{PLAIN}baseline: {{branch: main}}\n"})
        with pytest.raises(RagateError, match="not a ragate data branch"):
            update(*in_ci(team, "main", sha), run_of(sha))


class TestPullRequest:
    EASY = dump_run(run_of(None, 99))

    @pytest.mark.parametrize(
        "change", [{FILE: EASY}, {FILE: None}, {SPEC: ON_BRANCH}, {SPEC: f"name: fresh\n{PLAIN}"}, {SPEC: IN_FOLDER}]
    )
    def test_it_cannot_rewrite_delete_or_sidestep_its_baseline(self, team, change):
        team.clone.push({FILE: dump_run(run_of(team.first))})
        assert find(*in_pull_request(team, change)).run == run_of(team.first)

    @pytest.mark.parametrize("spec", [PLAIN, IN_FILE])
    def test_it_cannot_add_a_baseline(self, team, spec):
        run = run_of(team.clone.push())
        record(team.remote, run)
        assert find(*in_pull_request(team, {SPEC: spec, FILE: self.EASY})).run == run

    @pytest.mark.parametrize("is_committed", [True, False])
    def test_it_cannot_add_a_run_to_a_folder(self, team, is_committed):
        run = run_of(team.clone.push({SPEC: IN_FOLDER}))
        update(*on_laptop(team.clone), run)
        synced = shutil.copytree(team.clone.path / "bot/runs", team.folder / "synced")
        team.clone.push() if is_committed else shutil.rmtree(team.clone.path / "bot/runs")
        update(*on_laptop(team.clone), run_of(team.clone.sha(), 99))
        spec, origin = in_pull_request(team, {})
        if not is_committed:
            shutil.copytree(synced, spec.folder / "runs", dirs_exist_ok=True)
            Clone(origin.workspace).git("rm", "--quiet", "--cached", "bot/runs/ragate-layout-1.md")
        assert find(spec, origin).run == run

    def test_a_base_whose_spec_is_broken_or_absent_does_not_block_it(self, team):
        team.clone.push({SPEC: "datset: ["})
        spec, origin = in_pull_request(team, {SPEC: IN_FILE})
        assert find(spec, origin) is None
        assert find(spec, Origin(team.remote, team.first, "main", origin.workspace)) is None

    def test_it_can_mend_a_base_that_names_main_as_its_data_branch(self, team):
        team.clone.push({SPEC: f"{PLAIN}baseline: {{branch: main}}\n"})
        spec, origin = in_pull_request(team, {SPEC: ON_BRANCH})
        with Baselines(spec, origin, ENV) as baselines:
            assert baselines.spec_at_base.baseline.branch == "main"
        assert find(spec, origin) is None

    def test_an_unreachable_remote_is_an_error(self, team):
        team.clone.push()
        spec, origin = in_pull_request(team, {})
        shutil.rmtree(team.server.path)
        with pytest.raises(RagateError, match="could not fetch the baseline"):
            find(spec, origin)


class TestCommittedFile:
    def test_main_commits_it_and_the_next_pull_request_meets_it(self, team):
        run = run_of(team.clone.push({SPEC: IN_FILE}))
        assert update(*in_ci(team, "main", team.first), run).startswith("Committed")
        assert team.server.git("diff", "--name-only", run.commit.sha, "main") == FILE
        team.clone.git("pull", "--quiet")
        baseline = find(*in_pull_request(team, {}))
        assert (baseline.run, baseline.relation) == (run, "base")
        team.clone.push({"bot/app/main.py": "TOP_K = 2\n"})
        baseline = find(*in_pull_request(team, {}))
        assert (baseline.relation, baseline.distance) == ("ancestor", 2)

    def test_a_slow_older_run_leaves_it_alone_and_a_rerun_refreshes_it(self, team):
        older, newer = team.clone.push({FILE: dump_run(run_of("a" * 40, 50))}), team.clone.push()
        spec, origin = in_ci(team, "main", older)
        update(spec, origin, run_of(newer, 1))
        assert update(spec, origin, run_of(older, 2)).startswith("Left")
        assert committed(team) == run_of(newer, 1)
        update(spec, origin, run_of(newer, 3))
        assert committed(team) == run_of(newer, 3)

    def test_of_racing_runs_the_newest_commits_stays_and_no_code_is_lost(self, team):
        shas = [team.clone.push({SPEC: IN_FILE, f"{number}.txt": ""}) for number in range(3)]
        spec, origin = in_ci(team, "main", team.first)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda index: update(spec, origin, run_of(shas[index], 9 - index)), range(3)))
        assert committed(team).commit.sha == shas[-1]
        assert team.server.git("diff", "--name-only", shas[-1], "main") == FILE

    @pytest.mark.parametrize("mended", [dump_run(run_of(None, 99)), None])
    def test_a_damaged_one_stops_every_change_but_the_one_that_mends_it(self, team, mended):
        team.clone.push({FILE: dump_run(run_of(team.first))})
        team.clone.push({FILE: "<<<<<<< HEAD\n"})
        with pytest.raises(RagateError, match=r"merge conflict; open a pull request that restores"):
            find(*in_pull_request(team, {}))
        warnings = []
        baseline = find(*in_pull_request(team, {FILE: mended}), warn=warnings.append)
        assert baseline.run == run_of(team.first)
        assert "Using its last sound version" in warnings[0]

    def test_main_replaces_a_damaged_one_but_not_a_newer_format(self, team):
        run = run_of(team.clone.push({FILE: "{"}))
        update(*in_ci(team, "main", team.first), run)
        assert committed(team) == run
        team.clone.git("pull", "--quiet")
        run = run_of(team.clone.push({FILE: '{"format": 99}'}), 1)
        with pytest.raises(RagateError, match="upgrade ragate"):
            update(*in_ci(team, "main", team.first), run)

    def test_a_protected_main_is_an_error_with_the_fix(self, team):
        sha = team.clone.push({SPEC: IN_FILE})
        team.server.protect("main")
        with pytest.raises(RagateError, match=rf"GH006.*baseline: {{branch: {BRANCH}}}"):
            update(*in_ci(team, "main", team.first), run_of(sha))
