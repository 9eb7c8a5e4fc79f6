import re
from datetime import timedelta
from functools import cache

import pytest
import yaml
from hypothesis import given, settings

from gate.metrics.requests import GroundingFinding
from gate.records.decisions import Reason
from gate.records.findings import Claim, Judgement, Usage
from gate.records.privacy import hide_run
from gate.records.runs import Commit
from gate.report import headline, render_comment, sentence
from gate.report.comment import MAX_CHARACTERS
from gate.verdict import amend, decide
from tests.support.project import good
from tests.support.reports import BAD_INPUT, SKIPPED, UNCHANGED, Rendered, crowded, hostile, outcome_of, unevaluated
from tests.support.runs import (
    ERROR,
    NOON,
    OTHER_JUDGE,
    SKIP,
    crash,
    entry,
    make_run,
    refusal,
    run_of,
    trial,
    with_entries,
)

MAIN = make_run({"correctness": [1] * 36 + [0] * 4, "faithfulness": [1] * 40})
WORSE = make_run({"correctness": [0] * 12 + [1] * 24 + [0] * 4, "faithfulness": [1] * 40})


def comment_on(run, compared=MAIN, *arguments, **keywords):
    return render_comment(outcome_of(run, compared, *arguments, **keywords))


def unfolded(comment):
    """What shows before any click."""
    return re.sub(r"<details>(<summary>.*?</summary>).*?</details>", r"\1", comment, flags=re.DOTALL)


def claiming(run, case_id, claim, faithfulness):
    yes = Judgement(holds=True)
    finding = GroundingFinding(refusal=False, claims=(Claim(text=claim, holds=False),), grounded=yes, relevant=yes)
    answer = trial({"correctness": 1, "faithfulness": faithfulness}, text=claim, findings={"grounding": "key"})
    return with_entries(run, entry(case_id, answer)).replace(findings={"key": finding})


def above_the_fold(comment):
    return [line for line in comment.partition("<details")[0].splitlines() if line]


def test_above_the_first_fold_stand_what_happened_why_what_to_do_and_one_example():
    outcome = outcome_of(WORSE, MAIN)
    lines = above_the_fold(render_comment(outcome))
    assert lines[0] == "### ❌ ragate: fail"
    assert "40 test questions" in lines[1]
    assert Rendered(lines[2]).text == headline(outcome.decision).replace("`", "")
    openings = [found[1] for line in lines[3:] if (found := re.match(r"\*\*([\w ]+)[.:]\*\*", line))]
    assert openings == ["Why", "What to do", "Example"]
    assert len(lines) <= 15 and not [line for line in lines if line.startswith("|")]


def test_the_table_has_both_sides_the_change_and_the_limit():
    run = make_run({"correctness": [0] * 12 + [1] * 24 + [0] * 4}, limits={"correctness": {"min": 0.8}})
    comment = comment_on(run)
    assert "| Metric | main | This PR | Change (95% interval) | Limit |" in comment
    assert re.search(r"\| ❌ correctness \| 0.90 \| 0.60 \| -0.30 \(-0.4\d to -0.1\d\) \| min 0.80 \|", comment)


def test_a_pass_fits_on_one_screen_and_says_what_it_could_have_seen():
    comment = comment_on(make_run({"correctness": [0] + [1] * 36 + [0] * 3, "faithfulness": [1] * 40}))
    lines = [line for line in unfolded(comment).splitlines() if line]
    assert lines[0] == "### ✅ ragate: pass"
    assert "correctness could fall by up to 0." in lines[3]
    assert len(lines) <= 20
    assert "1 question got worse" in comment
    assert "1 question got better" in comment


def test_a_worse_case_shows_both_answers_and_the_unsupported_claim():
    text = Rendered(comment_on(claiming(MAIN, "q007", "It is free.", 0))).text
    assert "Question q007? q007" in text
    assert "main: An answer worth 3. This PR: It is free. Expected: Reference q007" in text
    assert 'unsupported claim: "It is free."' in text and "Not in the retrieved text" not in text
    assert "faithfulness 1.00 → 0.00" in comment_on(claiming(claiming(MAIN, "q007", "It is.", 0), "q008", "It is.", 0))


def test_a_critical_case_leads_the_worse_ones_and_its_break_is_not_folded():
    critical = {11: {"critical": True}}
    scores = {"correctness": [0] * 12 + [1] * 28, "relevance": [0] * 11 + [1] * 29, "mrr": [0] * 11 + [1] * 29}
    limits = {name: {"min": 0.9} for name in scores}
    main = make_run({name: [1] * 40 for name in scores}, cases=critical, limits=limits)
    comment = comment_on(make_run(scores, cases=critical, limits=limits), main)
    assert re.search(r"</b> `(q\d+)`( · marked critical)?", comment).groups() == ("q011", " · marked critical")
    assert re.search("critical question `?q011", unfolded(comment))


def test_of_several_trials_the_one_that_fell_is_shown():
    comment = comment_on(make_run({"correctness": [(1, 0, 0)]}), make_run({"correctness": [(1, 1, 1)]}))
    assert "<b>This PR:</b> An answer worth 1." in comment
    assert "1 case, 3 trials each" in comment


def test_a_first_run_suggests_floors_to_paste():
    comment = comment_on(MAIN, None)
    assert "**What to do.** Record one on main" in unfolded(comment)
    assert "| Metric | This PR |\n|:--|:--|--:|\n| **Generation** | correctness | 0.90 |\n" in comment
    pasted = yaml.safe_load(re.search(r"```yaml\n(.*?)```", comment, re.DOTALL)[1])
    assert pasted["limits"]["correctness"] == {"min": decide(MAIN, None).suggested_floors["correctness"]}


def test_a_missed_floor_shows_its_cases_with_no_baseline():
    run = make_run({"correctness": [1] * 3, "faithfulness": [1] * 3}, limits={"faithfulness": {"min": 0.9}})
    comment = comment_on(claiming(run, "q001", "It is free.", 0.25), None)
    assert "no run of main to compare with yet" in unfolded(comment)
    assert "`q001`" in unfolded(comment)
    assert "<b>This PR:</b> It is free." in unfolded(comment)


def test_a_loosened_spec_is_called_out_above_the_table():
    strict, lax = (make_run({"correctness": [1] * 40}, limits={"correctness": {"min": floor}}) for floor in (0.9, 0.5))
    above = comment_on(lax, strict).split("| Metric")[0]
    assert re.search(r"> \[!WARNING\]\n> \*\*.* easier to pass.*\n> - .*0\.9.*0\.5", above)


def test_an_accepted_failure_says_so():
    comment = comment_on(WORSE, accept=True)
    assert comment.startswith("### ⚠️ ragate: accepted")
    assert "accepted with the label `ragate:accept`" in unfolded(comment)


def test_main_is_shown_under_both_judges():
    recorded = make_run({"correctness": [1] * 40, "faithfulness": [1] * 40}, judge=OTHER_JUDGE)
    comment = comment_on(MAIN, MAIN, recorded)
    assert "| Metric | main, as recorded | main | This PR |" in comment
    assert "correctness | 1.00 | 0.90 | 0.90 |" in comment
    assert "correctness is 0.90 here, and 1.00 in their own report" in comment
    assert "The judge has changed" in unfolded(comment)


def test_a_fallback_judge_is_not_called_a_changed_one():
    run = MAIN.replace(judge=MAIN.judge.replace(fallback=True))
    comment = unfolded(comment_on(run, run, MAIN.replace(judge=OTHER_JUDGE)))
    assert "the keyless judge stood in" in comment
    assert "The judge has changed" not in comment


def test_a_partial_run_says_so():
    assert "This is a partial run" in unfolded(comment_on(MAIN.replace(subset=True)))


def test_the_baseline_has_its_commit_its_relation_its_age_and_its_branch():
    recorded = MAIN.replace(commit=Commit(sha="abc1234def", branch="trunk"), created_at=NOON - timedelta(days=3))
    comment = comment_on(MAIN, recorded, relation="ancestor", distance=2)
    assert "`abc1234`, the nearest recorded ancestor of the base, 2 commits behind it, 3 days old" in comment
    assert "| Metric | trunk |" in comment


def test_dataset_changes_and_slices_are_listed():
    tagged = {index: {"tags": ("billing" if index < 12 else "setup",)} for index in range(40)}
    main = make_run({"correctness": [1] * 40}, cases=tagged)
    run = make_run({"correctness": [0] * 12 + [1] * 29}, cases=tagged)
    comment = comment_on(run, main)
    assert "**1 question added:** `q040`" in comment
    assert re.search(r"\| 1.00 \| 0.71 \| -0.30 .*on the 40 cases that both have", comment)
    assert re.search(r"`billing` \| 12 \| .* correctness \| 1.00 \| 0.00 .*\n\| `setup`", comment)


def test_errors_are_grouped_and_named_above_the_fold_when_they_decide():
    crashed = [entry(f"q00{number}", crash("correctness", "faithfulness")) for number in range(5)]
    comment = comment_on(with_entries(MAIN, *crashed))
    assert comment.startswith("### 🛑 ragate: error, could not evaluate")
    assert "5 questions had errors" in comment
    assert "ValueError: no index<br>`q000`, `q001`, `q002`, `q003`, `q004`" in comment
    assert "ValueError: no index" in unfolded(comment)


def test_repeats_of_one_error_do_not_crowd_out_other_worse_cases():
    crashed = [entry(f"q{number:03}", crash("correctness", "faithfulness")) for number in range(12)]
    comment = comment_on(with_entries(claiming(MAIN, "q020", "It is free.", 0.5), *crashed))
    assert re.findall(r"</b> `(q\d+)`", comment)[:2] == ["q000", "q020"]


def test_a_refusal_that_counts_against_a_metric_gets_a_footnote():
    comment = comment_on(with_entries(MAIN, entry("q000", refusal("correctness", "faithfulness"))))
    assert re.search(r"faithfulness † \| 1.00 \| 0.9\d ", comment)
    assert "† A case that the app crashed on or declined" in comment


def test_a_metric_with_no_score_is_not_ticked_and_gives_its_reason():
    run = make_run({"correctness": [SKIP] * 3, "faithfulness": [1] * 3})
    comment = comment_on(run, run)
    assert "| ➖ correctness | – | – | – |" in comment
    assert "Not scored: `correctness` (the case has no reference)." in comment


@pytest.mark.parametrize(
    ("reason", "title"),
    [
        (SKIPPED, "➖ ragate: skipped, not evaluated"),
        (BAD_INPUT, "🛑 ragate: error, could not evaluate"),
        (UNCHANGED, "✅ ragate: pass, unchanged"),
    ],
)
def test_with_no_run_it_is_the_reason_alone(reason, title):
    comment = render_comment(unevaluated(reason, "docs"))
    assert ("says nothing of whether they got worse" in comment) == (reason.level == "error")
    assert (
        re.sub("<sub>.*\n\n", "", comment).replace("\n\n**What to do.**", "")
        == f"### {title} · docs\n\n{sentence(reason)}\n"
    )


def test_texts_that_are_not_stored_are_not_shown_as_digests():
    comment = comment_on(hide_run(claiming(WORSE, "q020", "It is free.", 0)), hide_run(MAIN))
    assert "`q020`" in comment
    assert "`store_text: true`" in unfolded(comment)
    assert not re.search("digest|It is free|Question q", comment)


def test_a_model_with_no_price_costs_unknown_and_the_savings_show():
    usage = Usage(requests=12, input_tokens=34_000, output_tokens=560, saved_requests=148)
    run = MAIN.replace(judge=OTHER_JUDGE, usage=usage, seconds=75)
    comment = comment_on(run, run)
    assert "Scored by some-model · cost of scoring: unknown · 40 cases in 1 min 15 s" in comment
    assert "12 requests sent, 148 saved; 34,000 tokens in, 560 out" in comment
    assert "$" not in comment


def test_it_points_to_the_html_report():
    url = "https://example.org/runs/7#artifacts"
    assert Rendered(render_comment(outcome_of(MAIN, MAIN), report_url=url)).links == [url]
    assert "`report.html`" in comment_on(MAIN)


def test_advice_names_example_cases():
    run = run_of([entry(f"q{number}", {"context_recall": 0.1}) for number in range(4)])
    assert re.search("Try a larger top-k.* See `q0`, `q1`, `q2`", comment_on(run, None))


@cache
def harmless_tags():
    """With the command, and without: it leaves out ids that are unfit to paste."""
    return [Rendered(render_comment(crowded(text))).tags for text in (str, " {} ".format)]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(hostile)
def test_no_string_of_an_outcome_adds_markup(text):
    page = Rendered(render_comment(crowded(lambda label: f"{text}{label}{text}")))
    assert (page.live, page.links) == ([], [])
    assert page.tags in harmless_tags()


@pytest.mark.parametrize(("filler", "cases", "rows"), [("word ", 2400, 12), ("$", 40, 200)])
def test_a_huge_outcome_shows_less_and_keeps_its_markup_whole(filler, cases, rows):
    comment = render_comment(crowded(lambda label: label + filler * 400, cases=cases, rows=rows))
    tags = Rendered(comment).tags
    assert len(comment) <= MAX_CHARACTERS
    assert all(tags.count(tag) == tags.count(f"/{tag}") > 0 for tag in ("details", "summary", "table", "sub"))
    assert f"{cases // 2 - 1:,} more questions got worse" in comment or f"{cases // 2:,} questions got worse" in comment
    assert comment.endswith("`report.html`.</sub>\n")


VARYING_APP = """
import pathlib, random, re

draw = random.Random(pathlib.Path("seed").read_text())

def answer(question):
    number = re.search(r"\\d+", question)[0]
    fact = f"Barge{number} does carry cargo{number}."
    opening = draw.choice(["", "Indeed, ", "As a rule, ", "As far as is known, "])
    return {"answer": opening + fact, "contexts": [{"id": f"doc{number}", "text": fact}]}
"""


def test_an_unchanged_app_whose_wording_varies_has_no_worse_cases(project):
    (project.folder / "app.py").write_text(VARYING_APP)
    for seed in range(4):
        (project.folder / "seed").write_text(str(seed))
        project.ragate("run") if seed else project.ragate("baseline", "update")
        comment = (project.out / "report.md").read_text()
        assert not seed or (comment.startswith("### ✅") and not re.search("got worse<|🔻|What to do", comment))


def example_of(project, *arguments, exits=0):
    project.run(*arguments, exits=exits)
    return Rendered((project.out / "report.md").read_text().partition("<details")[0]).text.partition("Example:")[2]


def test_an_edited_test_shows_what_each_side_expects_and_is_no_gain(project):
    project.spec["metrics"] = ["exact_match"]
    project.ragate("baseline", "update")
    for number in range(6):
        project.cases[number]["reference"] = project.replies[number]["answer"] = f"Nothing{number}."
    example = example_of(project, exits=1)
    assert re.search(r"Expected on main: Barge(\d) does carry cargo\1. Expected in this PR: Nothing\1.", example)
    assert "got better</summary>" not in (project.out / "report.md").read_text()


def test_a_new_tool_and_a_higher_cost_have_an_example_and_a_step_each(project):
    def calling(*names, tokens):
        reply = {"tool_calls": [{"name": name} for name in names], "usage": {"total_tokens": tokens}}
        return lambda number: good(number) | reply

    project.spoil(range(12), calling("search", tokens=100))
    project.ragate("baseline", "update")
    project.spoil(range(12), calling("search", "search", tokens=450))
    project.spoil([7], calling("search", "search", "refund", tokens=450))
    assert re.search("c7 .* on main: search Tools called in this PR: search ×2, refund", example_of(project))
    above = "\n".join(above_the_fold((project.out / "report.md").read_text()))
    assert "4.5 times as much" in above and above.count("100 to 450") == 1
    assert "`forbidden_tools`" in above and "`max_rise`" in above and "tool calls rose from 1.00 to 2.08" in above


def test_a_broken_hard_rule_is_above_the_fold_however_much_else_went_wrong():
    others = [Reason.of(f"own{n}", "error", text=f"Fault {n}.") for n in range(5)]
    called = Reason.of("forbidden_tools", "fail", cases=["q001"], tools=["refund"], called=[["refund"]])
    outcome = outcome_of(MAIN, MAIN)
    comment = render_comment(outcome.replace(decision=amend(outcome.decision, *others, called)))
    assert any(line.startswith("❌ The app called refund") for line in above_the_fold(comment))


@pytest.mark.parametrize("run", [MAIN, WORSE], ids=["pass", "fail"])
def test_whichever_side_lacks_texts_the_comment_says_once_how_to_get_them(run):
    for sides in ((hide_run(run), hide_run(MAIN)), (run, hide_run(MAIN))):
        assert unfolded(comment_on(*sides)).count("`store_text: true`") == 1


def test_advice_on_concurrency_shows_without_a_click():
    advice = "If its calls may overlap, set `target.concurrency: 8`."
    assert advice in unfolded(comment_on(MAIN.replace(notes=(advice,))))


def test_an_answer_that_could_not_be_scored_is_not_called_worse():
    unjudged = [entry(f"q00{n}", trial({"correctness": ERROR, "faithfulness": 1}, text="New.")) for n in range(5)]
    comment = comment_on(with_entries(MAIN, *unjudged))
    assert "no verdict on the app" in unfolded(comment) and "got worse</summary>" not in comment


def test_a_first_baseline_asks_for_no_baseline_and_names_no_judge_that_took_no_part(project):
    printed = project.ragate("baseline", "update")
    for text in (printed, (project.out / "report.md").read_text()):
        assert "this is the first baseline" in text
        assert not re.search("baseline update|keyless|built-in|MiniLM", text)


def test_an_expected_answer_that_the_change_removes_is_shown_as_gone(project):
    project.spec["metrics"] = ["exact_match"]
    project.ragate("baseline", "update")
    for number in range(6):
        del project.cases[number]["reference"]
        project.replies[number]["answer"] = f"Nothing{number}."
    assert "Expected in this PR: (nothing)" in example_of(project, exits=1)
