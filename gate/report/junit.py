"""Renders junit.xml: a test for the verdict, each metric and each case. It has failures only if the gate failed."""

from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from gate.records.outcomes import Outcome
from gate.report import wording
from gate.report.cases import CaseView
from gate.report.table import MetricRow
from gate.report.text import one_line, printable
from gate.report.view import View, WordedReason

Problem = Literal["failure", "error", "skipped"]

_PROBLEMS: dict[str, Problem] = {"fail": "failure", "error": "error", "skipped": "skipped"}
_COUNTERS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_LONGEST_MESSAGE = 1000


@dataclass(frozen=True)
class _Test:
    name: str
    output: str
    problem: Problem | None = None
    message: str = ""
    seconds: float = 0.0


def render_junit(outcome: Outcome | View) -> str:
    view = View.of(outcome)
    said = view.reasons
    output = "\n".join([view.title, *(f"{one.level}: {one.text}" for one in said), view.cause]).strip()
    suites = {
        "gate": [_Test("verdict", output, _PROBLEMS.get(view.verdict), " ".join([view.headline, *view.what_to_do]))]
    }
    if view.run:
        suites["gate"] += [_metric_test(view, row, said) for row in view.rows]
        suites["cases"] = [_case_test(case, view.verdict) for case in view.cases.values()]
    name, seconds = f"ragate.{one_line(view.name)}", view.run.seconds if view.run else 0
    every_test = [test for tests in suites.values() for test in tests]
    root = ElementTree.Element("testsuites", _totals(name, every_test), time=f"{seconds:.3f}")
    root.extend(_suite(f"{name}.{suite}", tests) for suite, tests in suites.items())
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _metric_test(view: View, row: MetricRow, said: list[WordedReason]) -> _Test:
    output = (
        f"{row.before} → {row.after} ({row.change} {row.change_scope}".rstrip() + ")" if row.compared else row.after
    )
    if row.status == view.verdict and row.status in ("fail", "error"):
        own = " ".join(one.text for one in said if (one.metric, one.level) == (row.name, row.status))
        return _Test(row.name, output, _PROBLEMS[row.status], own or output)
    if row.value is None:
        return _Test(row.name, "", "skipped", view.unscored.get(row.name, "not scored"))
    if row.at_worst:
        return _Test(row.name, output, "skipped", f"{view.main} has the worst possible score already")
    return _Test(row.name, output)


def _case_test(case: CaseView, verdict: str) -> _Test:
    entry, metrics, change = case.now.entry, case.now.run.metrics, case.change
    scores = {name: entry.score(name) for name in metrics}
    output = "\n".join(
        f"{name}: {score.error or score.skipped or wording.score(score.value, name)}" for name, score in scores.items()
    )
    message = next((score.error for score in scores.values() if score.error), "")
    problem: Problem | None = None
    if verdict == "fail" and case.broken_rule:
        problem, message = "failure", case.broken_rule
    elif verdict == "fail" and change and change.broke and not change.flaky:
        problem, message = "failure", f"Broke on {', '.join(change.broke)}. {case.explanation}"
    elif message:
        problem = (
            "failure" if verdict == "fail" and case.case.critical else "error" if verdict == "error" else "skipped"
        )
    return _Test(case.id, output, problem, message, entry.trials[0].answer.latency or 0.0)


def _totals(name: str, tests: list[_Test]) -> dict[str, str]:
    counts = {counter: str(sum(test.problem == kind for test in tests)) for counter, kind in _COUNTERS.items()}
    return {"name": name, "tests": str(len(tests)), **counts}


def _suite(name: str, tests: list[_Test]) -> ElementTree.Element:
    suite = ElementTree.Element("testsuite", _totals(name, tests), time=f"{sum(test.seconds for test in tests):.3f}")
    for test in tests:
        attributes = {"classname": name, "name": one_line(test.name), "time": f"{test.seconds:.3f}"}
        element = ElementTree.SubElement(suite, "testcase", attributes)
        if test.problem:
            detail = ElementTree.SubElement(element, test.problem, message=one_line(test.message, _LONGEST_MESSAGE))
        else:
            detail = ElementTree.SubElement(element, "system-out")
        # GitLab shows only the body, and not the attribute.
        unsaid = test.problem and test.message not in test.output
        detail.text = printable(f"{test.message}\n{test.output}".strip() if unsaid else test.output)
    return suite
