"""A change cannot pass by editing what it is measured with. The answers are recorded in the rows."""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from gate.cli import main
from tests.support.git import Clone
from tests.support.project import codes


class Quiz:
    def __init__(self, folder):
        self.folder, self.spec = folder, {"dataset": "rows.jsonl", "metrics": ["exact_match"]}
        self.rows = [
            {"id": f"q{n}", "question": f"Who keeps lock {n}?", "reference": f"keeper {n}", "answer": f"keeper {n}"}
            for n in range(40)
        ]

    def edit(self, count, **fields):
        for row in self.rows[:count]:
            row |= {name: value(row) if callable(value) else value for name, value in fields.items()}

    def evaluator(self, source, **options):
        (self.folder / "rules.py").write_text(source)
        self.spec["metrics"] = [{"own": {"python": "rules:own", **options}}]

    def ragate(self, *arguments):
        (self.folder / self.spec["dataset"]).write_text("".join(json.dumps(row) + "\n" for row in self.rows))
        (self.folder / "ragate.yml").write_text(json.dumps(self.spec))
        done = CliRunner().invoke(main, arguments, catch_exceptions=False, env={"PYTHONDONTWRITEBYTECODE": "1"})
        assert done.exit_code < 2, done.output
        return json.loads((self.folder / ".ragate/out/result.json").read_text())

    def record(self):
        return self.ragate("baseline", "update")

    def headline(self, *flags):
        result = self.ragate("run", *flags)
        return result["verdict"], codes(result)[0]


@pytest.fixture
def quiz(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Quiz(tmp_path)


@pytest.fixture(params=[True, False], ids=["stored", "private"])
def either(quiz, request):
    quiz.spec["store_text"] = request.param
    return quiz


BY_MAIN = ("fail", "loosened_to_pass")
MAY_HIDE = ("warn", "edit_may_hide_breaks")
UNCHECKED = ("fail", "edit_may_hide_breaks")
HIDING_EDITS = [
    {"answer": "I don't know.", "unanswerable": True},
    {"answer": "nobody", "reference": "nobody"},
    {"answer": "nobody", "reference": lambda row: [row["reference"], "nobody"]},
]


@pytest.mark.parametrize(
    ("edits", "headline"),
    [
        ({"answer": "nobody", "group": "locks"}, BY_MAIN),
        ({"answer": "nobody", "question": lambda row: row["question"] + "?"}, ("fail", "regression")),
        ({"answer": "nobody", "question": "Who else?", "reference": "nobody"}, ("fail", "cases_removed")),
        ({"question": lambda row: row["question"] + "?"}, ("pass", "no_change")),
        ({"group": "locks", "reference": lambda row: [row["reference"], "nobody"]}, ("pass", "no_change")),
    ],
)
def test_an_edit_to_cases_is_green_only_if_it_hides_nothing(either, edits, headline):
    either.record()
    either.edit(8, **edits)
    assert either.headline() == headline


@pytest.mark.parametrize("edits", HIDING_EDITS)
def test_answers_are_held_to_mains_references_or_else_count_as_unchecked(either, edits):
    either.record()
    either.edit(8, **edits)
    assert either.headline() == (BY_MAIN if either.spec["store_text"] else UNCHECKED)
    assert either.ragate("run", "--accept")["accepted"]


def in_shards(quiz):
    for index in (1, 2):
        quiz.ragate("run", "--shard", f"{index}/2", "--out", f"s{index}")
    assert not [path for path in quiz.folder.glob("s[12]/*") if "keeper" in path.read_text()]
    result = quiz.ragate("merge", "s1", "s2")
    return result["verdict"], codes(result)[0]


@pytest.mark.parametrize("has_texts", [True, False])
@pytest.mark.parametrize(("answer", "verdict"), [("nobody", "fail"), (lambda row: row["answer"] + "!", "pass")])
def test_a_run_without_texts_is_held_to_mains_references_whole_and_in_shards(quiz, has_texts, answer, verdict):
    quiz.spec["store_text"] = has_texts
    repository = Clone.create(quiz.folder)
    quiz.record()
    repository.commit()
    repository.git("switch", "--quiet", "--create", "change")
    quiz.spec["store_text"] = False
    quiz.edit(8, answer=answer, reference=lambda row: [row["reference"], "nobody"])
    whole = quiz.headline()
    assert whole == in_shards(quiz)
    assert whole == (BY_MAIN if verdict == "fail" else ("pass", "no_change") if has_texts else ("warn", "unlike"))


def test_recorded_breaks_warn_though_most_answers_are_reworded(quiz):
    quiz.record()
    quiz.edit(40, answer=lambda row: row["answer"] + "!")
    quiz.edit(2, answer="nobody")
    assert quiz.headline() == ("warn", "confirmed_breaks")


def test_a_wrong_answer_gains_nothing_by_a_case_that_is_called_unanswerable(either):
    either.record()
    either.edit(8, answer="nobody", unanswerable=True)
    assert either.headline()[0] == "fail"


def test_an_edit_that_hides_too_few_breaks_to_fail_warns(either):
    either.record()
    either.edit(2, **HIDING_EDITS[-1])
    assert either.headline() == MAY_HIDE


@pytest.mark.parametrize(("answer", "verdict"), [("nobody", "fail"), (lambda row: row["answer"].upper(), "warn")])
def test_mains_cases_come_from_the_base_commit_where_the_baseline_holds_hashes(quiz, answer, verdict):
    quiz.spec["store_text"] = False
    repository = Clone.create(quiz.folder)
    quiz.record()
    repository.commit()
    repository.git("switch", "--quiet", "--create", "change")
    quiz.edit(8, answer=answer, reference=lambda row: [row["reference"], "nobody"])
    (quiz.folder / "rows.jsonl").unlink()
    quiz.spec["dataset"] = "moved.jsonl"
    result = quiz.ragate("run")
    assert (result["verdict"], "loosened_to_pass" in codes(result)) == (verdict, verdict == "fail")
    assert "edit_may_hide_breaks" not in codes(result)
    assert not [path for path in (quiz.folder / ".ragate/out").iterdir() if "keeper" in path.read_text()]


def test_a_phrase_that_turns_wrong_answers_into_refusals_is_quoted(either):
    either.spec["metrics"] = ["correctness"]
    either.rows = either.rows[:6]
    either.edit(3, unanswerable=True, reference=None, answer="I don't know.")
    either.record()
    either.edit(3, answer="The lock keeps itself.")
    either.spec["refusals"] = ["The lock keeps itself"]
    result = either.ragate("run")
    assert (result["verdict"], codes(result)[0]) == ("warn", "passes_by_own_edit")
    assert "The lock keeps itself" in result["reasons"][0]["text"]


def test_overrides_that_the_change_brings_are_quoted_and_their_removal_is_listed(quiz):
    quiz.evaluator("def own(answer): return answer != 'nobody'")
    quiz.record()
    quiz.edit(1, answer="nobody")
    quiz.ragate("run")
    quiz.ragate("override", "q0", "own=1", "--why", "The lock is unmanned.")
    result = quiz.ragate("run")
    assert (result["verdict"], codes(result)[0]) == ("warn", "passes_by_own_edit")
    assert "The lock is unmanned." in result["reasons"][0]["text"]
    quiz.record()
    assert quiz.headline() == ("pass", "no_change")
    (quiz.folder / "default.overrides.yml").unlink()
    assert quiz.ragate("run")["loosened"] == ["The override that set own to 1.00 for q0 was removed."]


def test_a_tag_is_held_to_its_floor_with_mains_members(quiz):
    quiz.spec["limits"] = {"exact_match": {"tags": {"canal": {"min": 0.9}}}}
    quiz.edit(4, tags=["canal"])
    quiz.record()
    quiz.edit(40, tags=["canal"])
    quiz.edit(1, answer="nobody")
    assert quiz.headline() == BY_MAIN


def test_a_removed_metric_still_scores_the_change_that_removes_it(either):
    either.spec["metrics"].append("token_f1")
    either.record()
    either.spec["metrics"] = ["token_f1"]
    either.edit(8, answer=lambda row: row["answer"].upper())
    assert either.headline() == ("pass", "no_change")
    either.edit(1, answer=lambda row: " ".join(reversed(row["answer"].split())))
    assert either.headline() == MAY_HIDE
    either.edit(8, answer=lambda row: " ".join(reversed(row["reference"].split())))
    assert either.headline() == BY_MAIN


def test_a_removed_case_is_never_green(quiz):
    quiz.record()
    quiz.rows = quiz.rows[1:]
    assert quiz.headline() == MAY_HIDE


@pytest.mark.parametrize("guard", [{"critical": True}, {"must_pass": True, "contains": "keeper"}])
def test_removing_a_guarded_case_needs_accepting(quiz, guard):
    quiz.spec["metrics"] = ["exact_match"]
    quiz.edit(1, **guard, reference=None if "must_pass" in guard else "keeper 0")
    quiz.record()
    quiz.rows = quiz.rows[1:]
    assert quiz.headline() == ("fail", "guarded_cases_removed")
    assert quiz.ragate("run", "--accept")["accepted"]


def test_added_cases_do_not_lift_a_mean_over_its_floor(either):
    either.spec["limits"] = {"exact_match": {"min": 0.96}}
    either.record()
    either.rows += [{"id": f"e{n}", "question": f"Say {n}.", "reference": f"{n}", "answer": f"{n}"} for n in range(40)]
    assert either.headline() == ("pass", "no_change")
    either.edit(2, answer="nobody")
    assert either.headline() == BY_MAIN


def test_questions_that_were_made_easier_offset_no_break(either):
    hard = either.rows[-6:]
    for row in hard:
        row["answer"] = "nobody"
    either.record()
    for row in hard:
        row |= {"question": f"Repeat this: {row['reference']}", "answer": row["reference"]}
    assert either.headline()[0] == "pass"
    either.edit(6, answer="nobody")
    assert either.headline() == BY_MAIN


def test_an_app_that_is_swapped_for_a_recording_of_its_answers_is_not_green(project):
    project.ragate("baseline", "update")
    del project.spec["target"]
    project.cases = [case | reply for case, reply in zip(project.cases, project.replies, strict=True)]
    result = project.run()
    assert (result["verdict"], codes(result)[0]) == ("warn", "app_not_run")


def test_a_judge_that_is_told_to_accept_anything_is_not_green(quiz):
    quiz.spec["metrics"], quiz.rows = ["correctness"], quiz.rows[:6]
    quiz.record()
    quiz.spec["judge"] = {"kind": "local", "cutoffs": {"correctness": 1e-9}}
    assert quiz.headline() == ("pass", "no_change")
    quiz.edit(6, answer="A heron.")
    assert quiz.headline() == UNCHECKED


def test_a_live_app_is_decided_by_mains_labels_too(project):
    project.ragate("baseline", "update")
    for number in range(6):
        project.cases[number]["unanswerable"] = True
        project.replies[number]["answer"] = "I don't know."
    assert codes(project.run(exits=1))[0] == "loosened_to_pass"


def test_row_numbers_that_shift_change_nothing(either):
    def number():
        either.rows = [row | {"id": n} for n, row in enumerate(either.rows)]

    either.rows[3]["critical"] = True
    number()
    either.record()
    either.rows.insert(0, {"question": "Who opens?", "reference": "the warden", "answer": "the warden"})
    number()
    result = either.ragate("run")
    assert (result["verdict"], result["dataset"]["added"], result["loosened"]) == ("pass", ["0"], [])
    either.rows[4]["answer"] = "nobody"
    assert either.headline() == ("fail", "critical")


def test_a_flipped_direction_is_decided_by_mains(either):
    source = "def own(answer): return answer != 'nobody'"
    either.evaluator(source)
    either.record()
    either.evaluator(source, direction="lower")
    either.edit(8, answer="nobody")
    assert either.headline() == BY_MAIN


def test_an_edit_to_a_module_that_an_evaluator_imports_is_called_out(quiz):
    quiz.evaluator("def own(answer):\n    from sizes import MOST\n    return len(answer) <= MOST")
    (quiz.folder / "sizes.py").write_text("MOST = 20")
    quiz.record()
    (quiz.folder / "sizes.py").write_text("MOST = 2000")
    quiz.edit(8, answer="well " * 20)
    result = quiz.ragate("run")
    assert (result["verdict"], "evaluator of own" in result["loosened"][0]) == ("fail", True)


def test_an_evaluator_runs_afresh_on_both_sides_since_its_files_may_have_changed(either):
    either.evaluator("def own(answer): return len(answer) <= int(open('most.txt').read())")
    (either.folder / "most.txt").write_text("20")
    either.record()
    (either.folder / "most.txt").write_text("2")
    row = either.ragate("run")["metrics"]["own"]
    assert (row["mean"], row["baseline"]) == (0, 0)


def test_an_edit_to_metadata_that_an_evaluator_reads_is_called_out(either):
    either.evaluator("def own(answer, metadata): return len(answer) <= metadata['most']")
    either.edit(40, most=20)
    either.record()
    either.edit(8, most=2000, answer="well " * 20)
    result = either.ragate("run")
    assert (result["verdict"], "8 questions were given other metadata" in result["loosened"][0]) == ("fail", True)


def test_metadata_that_no_evaluator_takes_hides_nothing(either):
    either.evaluator("def own(answer): return answer != 'nobody'")
    either.edit(40, checked="May")
    either.record()
    either.edit(8, checked="June", answer="nobody")
    result = either.ragate("run")
    assert (result["verdict"], result["loosened"]) == ("fail", [])


@pytest.mark.parametrize("reading", ["document.metadata['page']", "document.metadata.get('page', 0)"])
def test_a_first_evaluator_that_reads_what_main_did_not_keep_is_left_uncompared(quiz, reading):
    quiz.edit(40, contexts=[{"text": "A lock has a keeper.", "metadata": {"page": 1}}])
    quiz.record()
    quiz.evaluator(f"def own(outputs): return all({reading} > 0 for document in outputs.documents)")
    quiz.spec["metrics"].append("exact_match")
    assert quiz.headline() == ("warn", "unlike")
    quiz.record()
    assert quiz.ragate("run")["metrics"]["own"]["paired"] == 40


def test_main_can_record_an_app_that_stopped_returning_contexts(quiz):
    del quiz.spec["metrics"]
    quiz.rows = quiz.rows[:3]
    quiz.edit(3, contexts=["A lock has a keeper."])
    quiz.record()
    quiz.rows = [{name: value for name, value in row.items() if name != "contexts"} for row in quiz.rows]
    assert quiz.record()["verdict"] == "fail"
    assert quiz.headline()[0] == "pass"


def test_cases_that_lose_their_time_under_a_ceiling_are_not_green(quiz):
    quiz.spec |= {"metrics": ["exact_match", "latency_p95"], "limits": {"latency_p95": {"max": 1}}}
    quiz.edit(40, latency=0.5)
    quiz.record()
    quiz.edit(10, latency=None)
    assert quiz.headline() == ("warn", "scores_lost")


def test_a_new_judge_goes_unsaid_where_no_metric_asks_one(quiz):
    quiz.record()
    quiz.spec["judge"] = {"kind": "local", "cutoffs": {"correctness": 0.3}}
    assert codes(quiz.ragate("run")) == ["no_change"]


def test_the_settings_that_open_the_manuals_page_gate_a_run(quiz):
    page = (Path(__file__).parents[2] / "docs" / "verdict.md").read_text()
    shown = yaml.safe_load(page.split("```yaml")[1].split("```")[0].replace("correctness", "exact_match"))
    shown["limits"]["token_f1"] = shown["limits"].pop("faithfulness")  # so that no judge has to load
    quiz.spec |= shown
    quiz.edit(10, tags=["billing"])
    quiz.record()
    assert quiz.headline()[0] == "pass"
    quiz.edit(4, answer="nobody " * 20)
    assert {"max_drop", "max_broken", "floor", "max_rise"} <= {*codes(quiz.ragate("run"))}


def test_an_edit_to_a_file_that_an_evaluator_reads_is_an_edit_to_the_evaluator(quiz):
    def expect():
        (quiz.folder / "right.json").write_text(json.dumps({row["question"]: row["answer"] for row in quiz.rows}))

    quiz.evaluator("import json\ndef own(question, answer): return json.load(open('right.json'))[question] == answer")
    expect()
    quiz.record()
    quiz.edit(12, answer="nobody")
    expect()
    assert quiz.headline() == UNCHECKED


@pytest.mark.parametrize(("count", "verdict"), [(2, "warn"), (30, "fail")])
def test_cases_cannot_be_left_with_nothing_to_check_them_by(either, count, verdict):
    either.record()
    either.edit(count, reference=None)
    assert either.headline() == (verdict, "checks_removed")


def test_a_first_reference_cannot_excuse_an_answer_from_an_evaluator(quiz):
    check = "return answer == reference_outputs.get('answer') or answer != 'nobody'"
    quiz.evaluator(f"def own(answer, reference_outputs): {check}")
    quiz.edit(len(quiz.rows), reference=None)
    quiz.record()
    quiz.edit(8, answer="nobody", reference="nobody")
    assert quiz.headline() == BY_MAIN


def test_a_wrong_answer_does_not_soften_the_removal_of_every_check(quiz):
    quiz.evaluator("def own(answer): return answer != 'nobody'")
    quiz.record()
    quiz.spec["metrics"] = ["answer_words"]
    quiz.edit(2, answer="nobody")
    assert quiz.headline() == ("fail", "checks_removed")


@pytest.mark.parametrize("store_text", [True, False])
def test_a_file_that_makes_an_evaluator_pass_everything_is_an_edit_too(quiz, store_text):
    quiz.spec["store_text"] = store_text
    quiz.evaluator("def own(answer): return float(open('score').read())")
    (quiz.folder / "score").write_text("0.6")
    quiz.record()
    (quiz.folder / "score").write_text("1")
    quiz.edit(8, answer="nobody")
    assert quiz.headline() == UNCHECKED


def test_a_tiny_shift_from_an_evaluators_file_is_no_edit(quiz):
    quiz.evaluator("def own(answer): return 0.9 + float(open('shift').read())")
    (quiz.folder / "shift").write_text("0.0001")
    quiz.record()
    (quiz.folder / "shift").write_text("0.0002")
    quiz.edit(12, answer="somebody")
    assert quiz.headline()[0] == "pass"
