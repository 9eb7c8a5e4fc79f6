import pytest

from gate.metrics.requests import GroundingFinding, ReferenceFinding
from gate.records.base import digest
from gate.records.findings import Claim, Judgement
from gate.records.privacy import hide_run
from gate.report import headline
from gate.verdict import carry_snapshots, decide
from tests.support.runs import OTHER_JUDGE, entry, make_run, run_of, trial
from tests.support.verdicts import codes, ones, reason, told

CASES = 40
SURE, WEAK, FAULT = 0.9, 0.42, 0.03


def judged(confidence):
    """A keyless judgement for a number, and an LLM's for a boolean."""
    if isinstance(confidence, bool):
        return {"holds": confidence}
    return {"holds": confidence >= 0.5, "confidence": confidence}


def answer(claims=(SURE,), *, relevant=SURE, correct=None, contexts=("A passage.",)):
    """A trial and its findings. A claim is a confidence, or a text and its confidence."""
    worded = (one if isinstance(one, tuple) else (f"Claim {n} of {claims}.", one) for n, one in enumerate(claims))
    made = tuple(Claim(text=text, **judged(confidence)) for text, confidence in worded)
    grounded = Judgement(holds=all(claim.holds for claim in made))
    on_topic = Judgement(**judged(relevant))
    findings = {"grounding": GroundingFinding(refusal=False, claims=made, grounded=grounded, relevant=on_topic)}
    share = sum(claim.holds for claim in made) / len(made)
    scores = {"groundedness": grounded.holds * 1.0, "faithfulness": share, "relevance": on_topic.holds * 1.0}
    if correct is not None:
        findings["reference"] = ReferenceFinding(refusal=False, correct=Judgement(**judged(correct)), overlaps=())
        scores["correctness"] = findings["reference"].correct.holds * 1.0
    keys = {slot: digest(finding.model_dump(mode="json")) for slot, finding in findings.items()}
    text = " ".join(claim.text for claim in made)
    return trial(scores, text=text, contexts=contexts, findings=keys), {keys[s]: f for s, f in findings.items()}


def run_with(*answers, rest=None, **options):
    """A run that opens with these answers, and is filled up with `rest`. A list holds the trials of one case."""
    filled = [*answers, *[rest or answer()] * (CASES - len(answers))]
    cases = [own if isinstance(own, list) else [own] for own in filled]
    entries = [entry(f"q{n:02}", *(one for one, _ in own)) for n, own in enumerate(cases)]
    findings = {key: finding for own in cases for _, found in own for key, finding in found.items()}
    return run_of(entries, findings=findings, **options)


def change(before, after, count=8, **options):
    """Decides on a change that turns `count` of the answers from one into the other."""
    return decide(run_with(*[after] * count, rest=before, **options), run_with(rest=before, **options))


def styled(*, wrong=0, fixed=0, **options):
    """Decides on answers that became brief, of which some also became wrong and some right."""
    was = {"correctness": [*ones(CASES - 5), *[0] * 5], "answer_relevancy": [0.8] * CASES}
    now = [*[0] * wrong, *ones(CASES - 5 - wrong), *[0] * (5 - fixed), *[1] * fixed]
    return decide(
        make_run({"correctness": now, "answer_relevancy": [0.3] * CASES}, **options), make_run(was, **options)
    )


def test_a_change_of_style_is_a_pass_that_says_what_moved():
    decision = styled()

    row = decision.metrics["answer_relevancy"]
    assert (decision.verdict, decision.changes, decision.cause) == ("pass", (), None)
    assert [(one["metric"], one["after"]) for one in reason(decision, "wording")["movements"]] == [
        ("answer_relevancy", 0.3)
    ]
    assert (row.delta, row.worse, row.broken, row.substance.delta, row.status) == (-0.5, CASES, 0, 0, "pass")
    assert row.p == 1


def test_a_metric_that_only_follows_the_substance_shows_its_own_p():
    rows = styled(wrong=8).metrics

    assert (rows["correctness"].p < 0.01, rows["answer_relevancy"].p) == (True, 1)


@pytest.mark.parametrize(
    "options", [{"named": ("answer_relevancy",)}, {"limits": {"answer_relevancy": {"min": 0.1}}}], ids=str
)
def test_a_metric_that_the_spec_names_or_limits_blocks_on_wording(options):
    assert styled(**options).metrics["answer_relevancy"].status == "fail"


def test_a_change_cannot_pass_by_no_longer_naming_the_metric():
    main = make_run({"answer_relevancy": [0.8] * CASES}, named=("answer_relevancy",))

    decision = decide(make_run({"answer_relevancy": [0.5] * CASES}), main)

    assert decision.verdict == "fail"
    assert told(decision.loosened[0]) == ("no_longer_named", ["answer_relevancy"])


def test_wording_counts_in_the_cases_that_lost_substance():
    decision = styled(wrong=8)

    assert decision.verdict == "fail"
    assert len(decision.changes) == decision.metrics["answer_relevancy"].substance.worse == 8


def test_style_does_not_turn_an_even_trade_of_cases_into_a_loss():
    assert styled(wrong=5, fixed=5).verdict == "pass"


@pytest.mark.parametrize("limit", [{"max_drop": 0.05}, {"max_broken": 0}], ids=str)
def test_overall_does_not_let_style_back_in(limit):
    assert styled(limits={"overall": limit}).verdict == "pass"
    assert styled(wrong=8, limits={"overall": limit}).overall.status == "fail"


def test_a_critical_case_does_not_break_on_wording():
    assert styled(cases={0: {"critical": True}}).verdict == "pass"


def test_a_gain_in_wording_is_no_improvement():
    decision = decide(make_run({"answer_relevancy": [0.8] * CASES}), make_run({"answer_relevancy": [0.3] * CASES}))

    assert codes(decision) == ["wording"]
    assert [reason(decision, "wording")["movements"][0][key] for key in ("before", "after")] == [0.3, 0.8]


def test_no_floor_is_suggested_for_a_metric_of_wording():
    run = make_run({"correctness": ones(CASES), "answer_relevancy": [0.8] * CASES})

    assert decide(run).suggested_floors.keys() == {"correctness", "answered"}


@pytest.mark.parametrize(
    ("metric", "after", "verdict"),
    [
        ("context_precision", 0.85, "pass"),
        ("context_precision", 0.7, "fail"),
        ("answer_relevancy", 0.3, "pass"),
        ("answer_relevancy", 0.05, "fail"),
    ],
)
def test_a_collapse_blocks(metric, after, verdict):
    assert decide(make_run({metric: [after] * CASES}), make_run({metric: [0.9] * CASES})).verdict == verdict


@pytest.mark.parametrize(("share", "verdict"), [(0.3, "pass"), (0.5, "fail")])
def test_the_keyless_relevance_collapses_only_beyond_what_brief_answers_cost_it(share, verdict):
    lost = round(share * CASES)
    after = make_run({"relevance": [*[0] * lost, *ones(CASES - lost)]})
    assert decide(after, make_run({"relevance": ones(CASES)})).verdict == verdict


def test_an_answer_to_an_unanswerable_case_is_no_matter_of_wording():
    cases = {n: {"unanswerable": True} for n in range(6)}
    before, after = ones(CASES), [*[0] * 6, *ones(CASES - 6)]

    decision = decide(make_run({"relevance": after}, cases=cases), make_run({"relevance": before}, cases=cases))

    assert decision.verdict == "fail"


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        pytest.param(answer(), answer(relevant=0.02), "fail", id="off the topic"),
        pytest.param(answer(), answer(relevant=0.3), "pass", id="loosely on it"),
        pytest.param(answer(correct=SURE), answer(correct=SURE, relevant=0.02), "pass", id="right, so on it"),
        pytest.param(answer(correct=0.55), answer(correct=0.45), "pass", id="crossed the cut-off"),
        pytest.param(answer(correct=0.55), answer(correct=FAULT), "fail", id="barely right, then plainly wrong"),
        pytest.param(answer([0.55]), answer([0.45]), "pass", id="a claim crossed the cut-off"),
        pytest.param(answer([SURE] * 8), answer([*[SURE] * 8, WEAK]), "pass", id="a weak sentence in a long answer"),
        pytest.param(answer([SURE]), answer([WEAK]), "fail", id="a weak sentence that is the whole answer"),
        pytest.param(answer([SURE] * 8), answer([*[SURE] * 6, WEAK, WEAK]), "fail", id="two weak sentences"),
        pytest.param(answer([SURE]), answer([*[SURE] * 30, FAULT]), "fail", id="an invention under padding"),
        pytest.param(answer([SURE, FAULT]), answer([SURE, FAULT, 0.02]), "fail", id="one more invention"),
    ],
)
@pytest.mark.parametrize("stored", [lambda run: run, hide_run], ids=["texts", "hashes"])
def test_a_keyless_verdict_counts_when_the_judge_is_clearly_less_sure(before, after, verdict, stored):
    main, changed = stored(run_with(rest=before)), stored(run_with(*[after] * 8, rest=before))

    assert decide(changed, main).verdict == verdict
    assert ("improved" in codes(decide(main, changed))) == (verdict == "fail")


def test_the_relevance_of_an_llm_is_substance():
    assert change(answer([True], relevant=True), answer([True], relevant=False), judge=OTHER_JUDGE).verdict == "fail"


def test_verdicts_that_crossed_upwards_do_not_offset_real_breaks():
    main = run_with(*[answer(correct=0.45)] * 10, rest=answer(correct=SURE))
    changed = run_with(*[answer(correct=0.55)] * 10, *[answer(correct=FAULT)] * 7, rest=answer(correct=SURE))

    decision = decide(changed, main)

    assert decision.verdict == "fail"
    movement = reason(decision, "regression")["movement"]
    assert [movement[key] for key in ("before", "after", "worse", "better")] == [0.75, 0.825, 7, 0]
    assert "rose" not in headline(decision)


def test_a_max_drop_in_the_spec_holds_the_mean_as_shown():
    limits = {"correctness": {"max_drop": 0.1}}

    assert change(answer(correct=0.55), answer(correct=0.45), limits=limits).verdict == "fail"


def test_one_bad_trial_in_several_is_not_averaged_away():
    good, bad = answer([SURE] * 8), answer([*[SURE] * 8, FAULT])

    assert change([good] * 5, [*[good] * 4, bad], gate={"trials": 5}).verdict == "fail"


@pytest.mark.parametrize(
    ("claim", "contexts", "verdict"),
    [
        ("The **fee** is 15 euros", ("A passage.",), "pass"),
        ("The fee is 15 euros.", ("Another passage.",), "fail"),
        ("The fee is 1.5 euros.", ("A passage.",), "fail"),
        ("The fee is not 15 euros.", ("A passage.",), "fail"),
    ],
)
def test_a_claim_that_main_made_from_the_same_contexts_is_not_new(claim, contexts, verdict):
    before = answer([("A fee is 15 euros.", True)], relevant=True)
    after = answer([(claim, False)], relevant=True, contexts=contexts)

    assert change(before, after, judge=OTHER_JUDGE).verdict == verdict


def test_dropping_supported_sentences_does_not_make_an_old_fault_new():
    fault = ("It was built in 1998.", False)
    before, after = answer([*[True] * 4, fault], relevant=True), answer([fault], relevant=True)

    assert change(before, after, judge=OTHER_JUDGE).verdict == "pass"


def test_steps_too_small_to_count_add_up_to_a_drift():
    steps = [run_with(*[answer(correct=c)] * 10, rest=answer(correct=SURE)) for c in (0.7, 0.56, 0.48, 0.35)]
    main, verdicts = steps[0], []
    for step in steps[1:]:
        verdicts.append(codes(decide(step, main))[0])
        main = step.replace(snapshots=carry_snapshots(main, step))

    assert verdicts == ["no_change", "drift", "drift"]


def test_a_merged_change_of_style_is_no_drift():
    first = run_with(rest=answer([SURE] * 8))
    loose = run_with(rest=answer([*[SURE] * 8, WEAK]))
    main = loose.replace(snapshots=carry_snapshots(first, loose))

    assert main.snapshots
    assert decide(loose, main).verdict == "pass"
