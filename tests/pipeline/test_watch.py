import pytest

from gate.pipeline.watch import WatchPatterns, unchanged_since
from gate.records.outcomes import Baseline
from gate.records.runs import Commit
from gate.storage.baselines import Baselines
from gate.storage.git import current_commit
from tests.support.baselines import record, run_of
from tests.support.git import ENV
from tests.support.monorepo import FILE, SPEC, create_team, find, history, in_ci, in_pull_request, on_laptop

PATHS = ["README.md", "lib/x.py", "bot/app/a.py", "bot/app/deep/b.md", "bot/prompt.txt", "bot/sub/app/c.py", "app/d.py"]


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["app/**"], {"bot/app/a.py", "bot/app/deep/b.md"}),
        (["./app/"], {"bot/app/a.py", "bot/app/deep/b.md"}),
        (["/app"], {"bot/app/a.py", "bot/app/deep/b.md"}),
        (["app"], {"bot/app/a.py", "bot/app/deep/b.md", "bot/sub/app/c.py"}),
        (["app\\**"], {"bot/app/a.py", "bot/app/deep/b.md"}),
        (["*.py"], {"bot/app/a.py", "bot/sub/app/c.py"}),
        (["app/**", "!*.md"], {"bot/app/a.py"}),
        (["../lib/**", "prompt.txt"], {"lib/x.py", "bot/prompt.txt"}),
        (["../app"], {"app/d.py"}),
        (["."], {path for path in PATHS if path.startswith("bot/")}),
        (["**"], {path for path in PATHS if path.startswith("bot/")}),
        ([".."], set(PATHS)),
    ],
)
def test_patterns_are_relative_to_the_spec(patterns, expected):
    watch = WatchPatterns(patterns, "bot")
    assert {path for path in PATHS if path in watch} == expected


def test_the_specs_folder_is_not_a_pattern():
    assert "[locale]/app/a.py" in WatchPatterns(["app/**"], "[locale]")
    assert "l/app/a.py" not in WatchPatterns(["app/**"], "[locale]")


def test_a_spec_at_the_root():
    watch = WatchPatterns(["app/**", "*.txt"], ".")
    assert {path for path in PATHS if path in watch} == {"app/d.py", "bot/prompt.txt"}


@pytest.fixture
def team(tmp_path):
    return create_team(tmp_path)


class TestWatch:
    WATCHING = (
        "dataset: cases.jsonl\ntarget: {recorded: answers.jsonl}\nwatch: [app/**, prompts/**, ../shared/**]\n"
        "metrics: {tone: {python: 'evals.tone:score'}}\n"
    )

    @pytest.fixture
    def baseline(self, team):
        sha = team.clone.push({SPEC: self.WATCHING, "bot/answers.jsonl": "{}", "bot/evals/tone.py": ""})
        return Baseline(run=run_of(sha), source="test")

    def unchanged(self, spec, origin, baseline):
        with Baselines(spec, origin, ENV) as baselines:
            return unchanged_since(baselines, baseline, current_commit(spec.folder))

    def test_what_counts_as_a_change(self, team, baseline):
        unwatched = ["README.md", "app/main.py", "bot/docs/a.md", FILE]
        watched = ["bot/app/main.py", "bot/app/größe.py", "shared/x.py", "bot/cases.jsonl", "bot/answers.jsonl"]
        spec, origin = on_laptop(team.clone)
        for path in [*unwatched, *watched, "bot/evals/tone.py", f"bot/{spec.name}.overrides.yml", SPEC]:
            team.clone.write({path: "changed"})
            assert self.unchanged(spec, origin, baseline) == (path in unwatched), path
            team.clone.git("stash", "--quiet", "--include-untracked")

    def test_a_file_moved_out_of_a_watched_folder_counts(self, team, baseline):
        moved = {"bot/app/main.py": None, "bot/old/main.py": "TOP_K = 4\n", "shared/kept": ""}
        baseline = baseline.replace(run=run_of(team.clone.push({"shared/kept": ""})))
        assert not self.unchanged(*in_pull_request(team, moved), baseline)

    def test_changes_are_measured_from_the_commit_that_was_evaluated(self, team, baseline):
        assert self.unchanged(*in_pull_request(team, {"README.md": "a"}), baseline)
        team.clone.push({"bot/app/main.py": "TOP_K = 1\n"})
        assert not self.unchanged(*in_pull_request(team, {"README.md": "b"}), baseline)

    def test_in_doubt_it_runs(self, team, baseline):
        spec, origin = on_laptop(team.clone)
        assert self.unchanged(spec, origin, baseline)
        for commit in (None, Commit(sha="a" * 40), baseline.run.commit.replace(dirty=True)):
            assert not self.unchanged(spec, origin, baseline.replace(run=baseline.run.replace(commit=commit)))
        for watch in ((), ("ap/**",)):
            assert not self.unchanged(spec.replace(watch=watch), origin, baseline)

    def test_generated_answers_are_never_known_to_be_unchanged(self, team, baseline):
        sha = team.clone.push({"bot/answers.jsonl": None, ".gitignore": "answers.jsonl"})
        team.clone.write({"bot/answers.jsonl": "{}"})
        assert not self.unchanged(*on_laptop(team.clone), baseline.replace(run=run_of(sha)))

    def test_main_carries_the_baseline_forward(self, team, baseline):
        record(team.remote, baseline.run)
        for text in ("a", "b"):
            base, sha = team.clone.sha(), team.clone.push({"README.md": text})
            spec, origin = in_ci(team, "main", base)
            found = find(spec, origin)
            assert (found.run, found.relation) == (baseline.run, "base")
            assert self.unchanged(spec, origin, found)
            with Baselines(spec, origin, ENV) as baselines:
                assert sha[:7] in baselines.carry(found, Commit(sha=sha))
        assert len(history(spec, origin)) == 1
