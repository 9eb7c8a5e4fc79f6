import io
import re

from hypothesis import given, settings
from rich.console import Console

from gate.records.decisions import MetricResult, Reason
from gate.report.terminal import summary
from tests.support.reports import crowded, hostile, unevaluated


def printed(outcome, colour=False):
    console = Console(file=io.StringIO(), width=80, force_terminal=colour, color_system="standard" if colour else None)
    console.no_color = False
    console.print(summary(outcome))
    return console.file.getvalue()


def test_the_widest_table_keeps_every_figure_at_80_columns():
    text = printed(crowded(lambda label: "retrieval_relevance" if label == "metric0" else label))
    assert re.search(r"retrieval_relevance +0.90 +0.70 +-0.30 +-0.45 to -0.15 +min 0.85,", text)
    assert "…" not in text
    assert re.search(r"FAIL +fail0", text)
    assert "cost: $0.25" in text


def test_scores_are_coloured_by_grade():
    outcome = crowded()
    metrics = {name: MetricResult(mean=mean) for name, mean in {"a": 0.8, "b": 0.61, "c": 0.59}.items()}
    text = printed(outcome.replace(decision=outcome.decision.replace(metrics=metrics, overall=None)), colour=True)
    assert re.findall(r"\x1b\[(\d+)m *(0\.\d\d)", text) == [("32", "0.80"), ("33", "0.61"), ("31", "0.59")]


def test_markup_is_shown_as_text():
    text = "[red]x[/blue] :tada: [link=https://example.org]y"
    assert text in printed(unevaluated(Reason.of("input", "error", message=text)))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(hostile)
def test_no_text_reaches_the_terminal_or_the_runner_as_a_command(text):
    output = printed(crowded(lambda label: f"{text}{label}"))
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]|##\[|^\s*::.*::", output, re.MULTILINE)
