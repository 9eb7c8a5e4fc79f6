from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

from gate.report import render_junit, sentence
from tests.support.reports import BAD_INPUT, SKIPPED, crowded, hostile, unevaluated


def parse(outcome):
    return ElementTree.fromstring(render_junit(outcome).encode())


def names(root, problem):
    return [test.get("name") for test in root.iter("testcase") if test.find(problem) is not None]


def with_verdict(verdict):
    outcome = crowded()
    return outcome.replace(decision=outcome.decision.replace(verdict=verdict))


def test_a_failure_names_its_metrics_and_the_cases_that_broke():
    root = parse(crowded())
    assert names(root, "failure") == ["verdict", "metric0", "metric1", "overall", "case0", "case1", "case2", "case3"]
    assert root.find(".//testcase[@name='metric1']/failure").get("message") == "fail1"
    assert names(root, "skipped") == ["unused"]


def test_the_body_has_the_reason_too_because_gitlab_shows_nothing_else():
    problems = parse(crowded()).findall(".//*[@message]")
    assert len(problems) > 8
    assert [each.get("message") for each in problems if each.get("message") not in " ".join(each.text.split())] == []


@pytest.mark.parametrize("verdict", ["pass", "warn", "fail", "error"])
def test_failures_and_errors_agree_with_the_verdict(verdict):
    root = parse(with_verdict(verdict))
    assert (bool(names(root, "failure")), bool(names(root, "error"))) == (verdict == "fail", verdict == "error")
    for element in [root, *root]:
        assert int(element.get("tests")) == len(list(element.iter("testcase")))
        counts = [int(element.get(counter)) for counter in ("failures", "errors", "skipped")]
        assert counts == [len(names(element, problem)) for problem in ("failure", "error", "skipped")]


@pytest.mark.parametrize(("verdict", "reason"), [("error", BAD_INPUT), ("skipped", SKIPPED)])
def test_with_no_run_the_verdict_is_the_only_test(verdict, reason):
    (test,) = parse(unevaluated(reason)).iter("testcase")
    assert test.find(verdict).get("message") == sentence(reason)


TAGS = [element.tag for element in parse(crowded()).iter()]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(hostile)
def test_it_is_valid_xml_whatever_the_text(text):
    root = parse(crowded(lambda label: f"{text}\uffff{label}"))
    assert [element.tag for element in root.iter()] == TAGS
