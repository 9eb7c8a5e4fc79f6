import numpy as np

from gate.report.standings import StandingsView
from gate.verdict.ranking import rank_runs
from tests.support.runs import ERROR, crash, entry, make_run, with_entries
from tests.support.verdicts import ones


def ranked(*scores, **options):
    runs = [make_run(one) for one in scores]
    standings = rank_runs(runs, [len(run.cases) for run in runs], **options)
    return standings, StandingsView(standings, "abcd"[: len(runs)]).conclusion


def right(wrong):
    return {"correctness": ones(40, wrong=wrong)}


def test_the_best_run_beats_every_other_and_not_only_the_first():
    assert ranked(right(20), right(0), right(10))[0].best == 1
    standings, said = ranked(right(20), right(0), right(2))
    assert (standings.best, standings.contenders) == (None, (1, 2))
    assert said[0] == 'The data cannot tell which run is best: 40 cases do not separate "b" and "c".'


def test_a_gain_that_costs_another_metric_wins_nothing():
    high, low = ones(40), ones(40, wrong=15)
    standings, said = ranked(*({"correctness": a, "mrr": b} for a, b in ((low, low), (high, low), (low, high))))
    assert (standings.best, standings.contenders) == (None, (1, 2))
    assert said[0].startswith("No run is best")


def test_no_run_wins_by_scores_that_are_missing_or_made_in_another_way():
    spared = {"correctness": [*ones(30), *[ERROR] * 10]}
    assert ranked(right(20), spared, right(20))[0].best is None
    assert ranked(right(20), right(0), right(20), unlike=["correctness"])[0].best is None


def test_among_equal_runs_a_winner_is_named_in_under_one_comparison_in_twenty():
    draw = np.random.default_rng(1)
    tries = [[{"correctness": (draw.random(16) < 0.5) * 1.0} for _ in range(3)] for _ in range(60)]
    assert sum(ranked(*scores)[0].best is not None for scores in tries) <= 3


def test_a_crash_is_not_taken_for_the_judges_failure_on_a_metric_that_only_counts():
    runs = [make_run({"correctness": ones(12), "tool_calls": ones(12)}) for _ in range(3)]
    runs[1] = with_entries(runs[1], entry("q000", crash("correctness", "tool_calls")))
    assert rank_runs(runs, [12] * 3).unjudged == ()


def test_one_error_of_the_judge_is_allowed_as_in_the_gate():
    assert (
        ranked(*({"correctness": one} for one in (ones(16, wrong=12), ones(16, wrong=13), [ERROR, *ones(15)])))[0].best
        == 2
    )


def test_a_run_that_could_not_be_evaluated_does_not_win():
    runs = [make_run(right(wrong)) for wrong in (30, 30, 0)]
    runs[2] = with_entries(runs[2], *(entry(f"q00{n}", crash("correctness")) for n in range(5)))
    assert rank_runs(runs, [40] * 3).best is None


def test_a_crash_under_an_access_rule_does_not_keep_it():
    runs = [make_run(right(wrong), cases={0: {"forbidden_ids": ("payroll",)}}) for wrong in (20, 20, 0)]
    runs[2] = with_entries(runs[2], entry("q000", crash("correctness"), forbidden_ids=("payroll",)))
    standings = rank_runs(runs, [40] * 3)
    assert (standings.best, standings.barred) == (None, (2,))
    assert StandingsView(standings, "abc").conclusion[0].startswith('"c" crashes under a hard rule on 1 case')
