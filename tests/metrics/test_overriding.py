from gate.metrics.overriding import answer_digest, with_overrides, without_stale_repeats
from gate.metrics.requests import GroundingFinding
from gate.records.findings import Claim, Judgement
from gate.records.privacy import hide
from gate.records.runs import Override
from gate.verdict.doubts import judgements_behind
from tests.support.runs import ERROR, entry, run_of, trial


def override_of(run, metric, value):
    first = run.cases[0]
    digest = answer_digest(run.metrics[metric], first.case, first.trials[0].answer)
    return Override(id=first.case.id, metric=metric, value=value, why="It is right.", digest=digest)


def test_taking_an_override_away_gives_the_run_back_and_an_error_stays_an_error():
    run = run_of([entry("a", {"correctness": 0, "faithfulness": ERROR})])
    overridden = with_overrides(run, [override_of(run, name, 1) for name in ("correctness", "faithfulness")])
    assert [overridden.cases[0].score(name).value for name in ("correctness", "faithfulness")] == [1, None]
    assert with_overrides(overridden, ()) == run


def test_mains_repeats_are_dropped_only_where_an_override_came_or_went():
    repeats = {"correctness": (0.0, 0.0), "faithfulness": (1.0, 1.0)}
    run = run_of([entry(id_, {"correctness": 0, "faithfulness": 1}).replace(repeats=repeats) for id_ in "ab"])
    one = override_of(run, "correctness", 1)

    def kept(now, recorded_with):
        return [[*own.repeats] for own in without_stale_repeats(with_overrides(run, now), recorded_with).cases]

    assert kept([one], []) == kept([], [one]) == [["faithfulness"], [*repeats]]
    assert kept([one], [hide(one)]) == [[*repeats], [*repeats]]


def test_the_judges_findings_do_not_speak_for_an_overridden_score():
    claims = (Claim(text="One.", holds=True), Claim(text="Two.", holds=False))
    agreed = Judgement(holds=False)
    finding = GroundingFinding(refusal=False, claims=claims, grounded=agreed, relevant=agreed)
    run = run_of([entry("a", trial({"faithfulness": 0.5}, findings={"grounding": "key"}))], findings={"key": finding})
    sides = (run, with_overrides(run, [override_of(run, "faithfulness", 0)]))
    behind = [judgements_behind(run.metrics["faithfulness"], side, side.cases[0].trials[0]) for side in sides]
    assert behind == [claims, None]
