"""Ids, depth and dodged scores make no difference that the app did not make."""

import pytest

from gate.metrics import Evidence, define, score_answer
from gate.metrics.definition import NO_SCORE
from gate.records.cases import Answer, Case, Context
from gate.records.privacy import hide_run
from gate.records.rules import MetricOptions
from gate.records.runs import CaseRun, Score, Trial
from gate.report import sentence
from gate.verdict import decide
from tests.support.runs import crash, entry, make_run, run_of, trial, with_entries
from tests.support.verdicts import reason, rerun

METRICS = [define(name, MetricOptions()) for name in ("recall_at_k", "precision_at_k", "mrr", "answered")]


def text(number):
    if isinstance(number, str):
        return number
    return f"Pier {number} takes ships of {number + 40} metres."


def retrieval(passages, label=lambda n: f"p{n}", **options):
    """Twenty cases. `passages` gives each one's contexts as pairs of an id and a text or its number."""
    entries = []
    for n in range(20):
        case = Case(id=f"q{n}", question=f"Pier {n}?", relevant_ids=(label(n),), critical=n == 0)
        answer = Answer(text="Long ones.", contexts=tuple(Context(id=i, text=text(t)) for i, t in passages(n)))
        made = Trial(answer=answer, scores=score_answer(Evidence(case, answer, {}), METRICS))
        entries.append(CaseRun(case=case, trials=(made,)))
    return run_of(entries, **options)


MAIN = retrieval(lambda n: [(f"p{n}", n), (f"p{n + 1}", n + 1)])


def against_main(run, private=False):
    cases = tuple(old.replace(case=new.case) for old, new in zip(MAIN.cases, run.cases, strict=True))
    rescored = [
        one.replace(trials=(t.replace(scores=score_answer(Evidence(one.case, t.answer, {}), METRICS)),))
        for one in cases
        for t in one.trials
    ]
    runs = (run, MAIN.replace(cases=tuple(rescored)), MAIN)
    return decide(*(map(hide_run, runs) if private else runs))


def codes(decision):
    return [one.code for one in decision.reasons if one.level != "note"]


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("name", [lambda n: f"v2/{n}", lambda n: f"p{n + 1}", lambda n: None])
def test_the_same_passages_under_other_ids_are_compared_by_text(name, private):
    run = retrieval(lambda n: [(name(n), n), (name(n + 1), n + 1)], limits={"mrr": {"min": 0.5}})
    decision = against_main(run, private)
    assert (codes(decision), decision.changes) == (["ids_renamed"], ())
    assert ("p0" in sentence(decision.reasons[0])) != private
    assert rerun(run, MAIN, MAIN) == set()


def test_new_ids_hide_no_loss_whether_or_not_the_labels_follow_them():
    def passages(n):
        return [(f"p{n + 1}", n)] if n > 7 else [("p99", 98)]

    for label in (lambda n: f"p{n}", lambda n: f"p{n + 1}"):
        result = against_main(retrieval(passages, label)).metrics["recall_at_k"]
        assert (result.status, result.baseline, result.current) == ("fail", 1, 0.6)


@pytest.mark.parametrize("name", [lambda n: f"cut/{n}", lambda n: f"p{n + 3}"])
@pytest.mark.parametrize(
    ("cut", "verdict"),
    [
        ("Pier {n} takes ships of {metres}", "warn"),
        ("takes ships of {metres} metres. Its crane lifts ten tons.", "warn"),
        ("The quay was rebuilt last spring. Pier {n} takes ships of", "warn"),
        ("Berth {n} takes ships of {metres} metres.", "fail"),
        ("ships", "fail"),
    ],
)
def test_a_passage_cut_in_other_places_is_still_retrieved_but_a_look_alike_is_not(name, cut, verdict):
    run = retrieval(lambda n: [(name(n), cut.format(n=n, metres=n + 40)), ("menu", "Soup is served at noon.")])
    assert against_main(run).verdict == verdict


def test_ids_and_labels_that_change_together_pass():
    run = retrieval(lambda n: [(f"p{n + 1}", n), (f"p{n + 2}", n + 1)], lambda n: f"p{n + 1}")
    assert [one.code for one in against_main(run).reasons] == ["no_change"]


def test_a_deeper_top_k_is_compared_at_mains_depth_and_held_to_its_floor_as_it_is():
    def deeper(n):
        return [(f"p{n + step}", n + step) for step in range(5)]

    decision = against_main(retrieval(deeper))
    precision = decision.metrics["precision_at_k"]
    assert (decision.verdict, precision.delta, precision.mean) == ("pass", 0, 0.2)
    assert codes(against_main(retrieval(deeper, limits={"precision_at_k": {"min": 0.4}}))) == ["floor"]


def test_a_deeper_top_k_does_not_excuse_worse_top_passages():
    run = retrieval(lambda n: [(f"p{n + step}", n + step) for step in (3, 2, 1, 0)])
    assert against_main(run).metrics["precision_at_k"].status == "fail"


def test_a_shallower_top_k_is_no_gain_in_precision():
    assert against_main(retrieval(lambda n: [(f"p{n}", n)])).metrics["precision_at_k"].delta == 0


def test_other_passages_without_ids_count_as_the_worst():
    decision = against_main(retrieval(lambda n: [(None, 77)] if n < 8 else [(f"p{n}", n)]))
    assert (decision.verdict, decision.metrics["mrr"].current, decision.cause) == ("fail", 0.6, "retrieval")
    assert len(reason(decision, "scores_forfeited").cases) == 8


@pytest.mark.parametrize(("direction", "good"), [("higher", 1), ("lower", 0)])
@pytest.mark.parametrize(("passed_over", "verdict"), [(1, "warn"), (10, "fail")])
def test_an_evaluator_gains_nothing_by_passing_over_cases(direction, good, passed_over, verdict):
    options = {"tone": {"direction": direction}}
    run = make_run({"tone": [NO_SCORE] * passed_over + [good] * (40 - passed_over)}, options=options)
    assert decide(run, make_run({"tone": [good] * 40}, options=options)).verdict == verdict


def test_an_evaluator_that_abstains_at_random_passes():
    main, run = make_run({"tone": [NO_SCORE] * 8 + [1] * 32}), make_run({"tone": [1] * 32 + [NO_SCORE] * 8})
    assert decide(run, main).verdict == "pass"


@pytest.mark.parametrize(("lost", "verdict"), [(1, "pass"), (6, "warn")])
def test_any_other_score_that_drops_out_is_counted_and_said(lost, verdict):
    no_claim = Score(skipped="the judge found no claim in the answer")
    run = make_run({"faithfulness": [no_claim] * lost + [1] * (40 - lost), "groundedness": [1] * 40})
    decision = decide(run, make_run({"faithfulness": [1] * 40, "groundedness": [1] * 40}))
    assert (decision.verdict, [len(r.cases) for r in decision.reasons if r.code == "scores_lost"]) == (verdict, [lost])


@pytest.mark.parametrize(
    ("limit", "crashes", "verdict"),
    [({"max": 2}, 1, "pass"), ({"max": 2}, 3, "fail"), ({"tags": {"chat": {"max": 2}}}, 1, "fail")],
)
def test_no_answer_is_slower_than_any_ceiling(limit, crashes, verdict):
    quick = [entry(f"q{n}", trial({"latency_p95": 1.0}), tags=("chat",) * (n < 4)) for n in range(60)]
    run = run_of(quick, limits={"latency_p95": limit})
    dead = [one.replace(trials=(crash("latency_p95"),)) for one in quick[:crashes]]
    assert decide(with_entries(run, *dead)).verdict == verdict


@pytest.mark.parametrize(
    ("metric", "text", "verdict"),
    [
        ("tone", "Yes.", "warn"),
        ("checks", "Yes.", "warn"),
        ("correctness", "Yes.", "pass"),
        ("correctness", "No.", "warn"),
    ],
)
def test_only_a_judges_error_on_an_unchanged_answer_leaves_a_run_green(metric, text, verdict):
    main = run_of([entry(f"q{n}", trial({metric: 1}, text="Yes.")) for n in range(40)])
    run = with_entries(main, entry("q0", trial({metric: Score(error="it raised")}, text=text)))
    assert decide(run, main).verdict == verdict
