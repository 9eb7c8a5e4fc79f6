import asyncio
import os

import pytest

from gate.errors import CaseError, RagateError
from gate.metrics.requests import FunctionRequest
from gate.records.cases import Answer, Case, Context
from gate.targets import TargetOptions, open_evaluators

CASE = Case(id="1", question="Q", reference=("R", "R2"), inputs={"locale": "de"}, reference_outputs={"page": 3})
ANSWER = Answer(
    text="A",
    contexts=(Context(id="d", text="C", metadata={"page": 3}),),
    outputs={"route": "faq", "messages": [{"content": "M"}]},
)


def evaluate(apps, *names, case=CASE, answer=ANSWER, options=None):
    """The fingerprints, and each function's (value, reason) or error."""
    functions = [f"evals:{name}" for name in names]

    async def grade(evaluators, function):
        try:
            finding = await evaluators.evaluate(FunctionRequest(function=function, case=case, answer=answer))
        except CaseError as error:
            return str(error)
        return finding.value, finding.reason

    async def grade_all():
        async with open_evaluators(functions, options, apps.folder, os.environ, log=apps.log.append) as evaluators:
            return evaluators.fingerprints, await asyncio.gather(*(grade(evaluators, name) for name in functions))

    return asyncio.run(grade_all())


def test_evaluators_get_what_they_name(apps):
    apps.write(
        "evals.py",
        """
        def all_three(reference_outputs, outputs, inputs):
            assert inputs == {"question": "Q", "locale": "de"}
            assert (reference_outputs["answer"], reference_outputs["page"]) == ("R", 3)
            assert (outputs["answer"], outputs["contexts"], outputs["route"]) == ("A", ["C"], "faq")
            return outputs["messages"][-1].content == "M"
        async def documents(outputs, threshold=3):
            [document] = outputs["documents"]
            return document.page_content == "C" and document.metadata["page"] == threshold
        def older_style(run, example, /): return run.outputs["answer"] + example.outputs["answer"] == "AR"
        def plain(question, contexts, reference, answer=""):
            return [question, answer, *contexts, reference] == list("QACR")
        def anything(**given): return sorted(given) == ["inputs", "outputs", "reference_outputs"]
        """,
    )
    assert evaluate(apps, "all_three", "documents", "older_style", "plain", "anything")[1] == [(1.0, "")] * 5


GRADES = {
    "False": (0.0, ""),
    "0.25": (0.25, ""),
    "1 + 2e-16": (1.0, ""),
    "None": (None, ""),
    "numpy.bool_(True)": (1.0, ""),
    "numpy.float32(0.5)": (0.5, ""),
    "{'key': 'k', 'score': 0, 'value': 1, 'comment': 'why'}": (0.0, "why"),
    "{'value': True}": (1.0, ""),
    "[{'score': 1}]": (1.0, ""),
    "types.SimpleNamespace(score=0.5, comment='half')": (0.5, "half"),
}
FAULTS = {
    "float('nan')": "returned NaN",
    "7": "returned 7, which is outside 0 to 1",
    "{'score': -0.1}": "returned -0.1",
    "float('inf')": "returned inf",
    "'yes'": "returned a str",
    "{'grade': 1}": 'grade, but no "score"',
    "[1, 0]": "2 results",
    "1 / 0": "ZeroDivisionError: division by zero (evals.py line",
}


def test_what_evaluators_return(apps):
    returns = [*GRADES, *FAULTS]
    apps.write(
        "evals.py", "import numpy, types\n" + "".join(f"def f{i}(): return {r}\n" for i, r in enumerate(returns))
    )
    results = dict(zip(returns, evaluate(apps, *(f"f{i}" for i in range(len(returns))))[1], strict=True))
    assert {returned: results[returned] for returned in GRADES} == GRADES
    for returned, expected in FAULTS.items():
        assert expected in results[returned]


def test_a_case_without_a_reference_is_skipped_by_an_evaluator_that_needs_one(apps):
    source = """
        def f(reference_outputs): reference_outputs["answer"]
        def g(reference): return 1
        def h(outputs): outputs["absent"]
        """
    apps.write("evals.py", source)
    *skipped, failed = evaluate(apps, *"fgh", case=Case(id="1", question="Q", reference_outputs={"page": 3}))[1]
    assert skipped == [(None, "the case has no reference")] * 2
    assert "KeyError: 'absent'" in failed


def test_a_hanging_evaluator_costs_only_its_own_score(apps):
    apps.write("evals.py", "import time\ndef hang(): time.sleep(600)\ndef fine(): return 1")
    hang, fine = evaluate(apps, "hang", "fine", options=TargetOptions(recorded="a.jsonl", timeout=0.7))[1]
    assert ("timed out" in hang, fine) == (True, (1.0, ""))


def test_the_fingerprint_follows_the_file_that_defines_the_function(apps):
    apps.write("evals.py", "from shared import f")
    prints = []
    for value in (0, 0, 1):
        apps.write("shared.py", f"def f(): return {value}")
        fingerprints, grades = evaluate(apps, "f")
        assert grades == [(value, "")]
        prints.append(fingerprints["evals:f"])
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize(("source", "expected"), [("def f(said): ...", '"said".*outputs'), ("f = 1", "not a func")])
def test_an_unusable_evaluator_stops_the_run_before_any_case(apps, source, expected):
    apps.write("evals.py", source)
    with pytest.raises(RagateError, match=f"evals:f.*{expected}"):
        evaluate(apps, "f")


def test_a_langsmith_run_has_times_and_tool_calls_and_says_what_it_lacks(apps):
    apps.write(
        "evals.py",
        """
        def seconds(run, example):
            return (run.end_time - run.start_time).total_seconds()
        def searched(run):
            (tool,) = [child for child in run.child_runs if child.run_type == "tool"]
            return (tool.name, tool.inputs, tool.outputs["output"], run.error) == ("search", {"q": "Q"}, "C", None)
        def cheap(run):
            return run.total_tokens < 100
        """,
    )
    calls = {"tool_calls": [{"name": "search", "args": {"q": "Q"}, "id": "1"}]}
    answer = ANSWER.replace(latency=0.25, outputs={"messages": [calls, {"tool_call_id": "1", "content": "C"}]})
    fingerprints, (seconds, searched, cheap) = evaluate(apps, "seconds", "searched", "cheap", answer=answer)
    assert (seconds, searched) == ((0.25, ""), (1, ""))
    assert "no run.total_tokens" in cheap
    slow, fast = (FunctionRequest(function="f", case=CASE, answer=ANSWER.replace(latency=each)) for each in (9, 1))
    assert slow.key(fingerprints["evals:seconds"], "") != fast.key(fingerprints["evals:seconds"], "")
    assert slow.key("untimed", "") == fast.key("untimed", "")
