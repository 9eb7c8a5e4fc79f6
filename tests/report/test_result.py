import json

from hypothesis import example, given, settings
from hypothesis import strategies as st

from gate.records.privacy import hide_run
from gate.report import result_data
from gate.report.result import json_chunks
from tests.support.reports import SKIPPED, crowded, unevaluated


def test_it_has_the_documented_shape_and_is_plain_json():
    data = result_data(crowded())
    assert json.loads(json.dumps(data, allow_nan=False)) == data
    assert (data["format"], data["verdict"], data["exit_code"]) == (1, "fail", 1)
    assert (data["overall"], data["verdict_overall"], data["cause"]) == (0.6, 0.6, "both")
    metric = {"mean": 0.7, "scored": 3, "skipped": 0, "errors": 1, "baseline": 0.9, "delta": -0.3, "p": 0.004}
    assert data["metrics"]["metric0"].items() >= (metric | {"interval": [-0.45, -0.15], "status": "fail"}).items()
    case = {"id": "case0", "question": "question", "reference": ["reference"], "answer": "after", "contexts": None}
    assert data["cases"][0].items() >= case.items()
    assert data["cases"][0]["change"]["broke"] == ["metric0"]
    assert data["usage"].items() >= {"requests": 9, "input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25}.items()
    assert data["failure_analysis"]["sentence0"] == ["case0", "case1", "case2", "case3"]
    assert data["baseline"]["relation"] == "base"


def test_a_null_score_has_its_reason_beside_it():
    outcome = crowded()
    metrics = outcome.run.metrics | {"unused": outcome.run.metrics["metric0"]}
    data = result_data(outcome.replace(run=outcome.run.replace(metrics=metrics)))
    scored, *_, failed = data["cases"]
    assert (scored["scores"]["metric0"], scored["scores"]["unused"]) == (0.0, None)
    assert scored["skipped"] == {"unused": "why"}
    assert (failed["scores"]["metric0"], failed["errors"]["metric0"]) == (None, "judge error")
    assert (data["metrics"]["unused"]["mean"], data["metrics"]["unused"]["reason"]) == (None, "why")


def test_texts_that_are_not_stored_are_null():
    outcome = crowded()
    data = result_data(outcome.replace(run=hide_run(outcome.run)))
    assert [data["cases"][0][key] for key in ("question", "reference", "answer", "contexts")] == [None] * 4
    assert "digest:" not in json.dumps(data)


def test_every_key_is_there_with_no_run():
    data = result_data(unevaluated(SKIPPED))
    assert data.keys() == result_data(crowded()).keys()
    assert (data["overall"], data["metrics"], data["cases"], data["usage"]["requests"]) == (None, {}, [], 0)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@settings(deadline=None, derandomize=True)
@given(VALUES)
@example({"cases": [*range(401)]})
def test_the_pieces_add_up_to_the_whole(value):
    assert "".join(json_chunks(value)) == json.dumps(value, ensure_ascii=False)
    assert "".join(json_chunks(value, compact=True)) == json.dumps(value, ensure_ascii=False, separators=(",", ":"))
