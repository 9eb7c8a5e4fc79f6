"""The examples of docs/metrics.md."""

import json
import re
from pathlib import Path

import pytest
import yaml

from gate.answers.preparation import prepare
from gate.records.cases import Answer

PAGE = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


def test_the_first_spec_scores_the_metrics_that_it_names_or_limits(project, llm):
    project.use_llm(llm)
    project.spec |= yaml.safe_load(blocks("yaml")[0])
    scored = {name for name, metric in project.run()["metrics"].items() if metric["scored"]}
    assert scored >= {"faithfulness", "recall_at_k", "tone", "context_words"}
    assert "correctness" not in scored


@pytest.mark.parametrize(("answer", "score"), [("Two years in the EU, says terms.md.", 1), ("A lifetime.", 0)])
def test_the_text_checks_and_the_evaluator(project, answer, score):
    Path("evals.py").write_text(blocks("python")[0])
    project.spec["metrics"] = yaml.safe_load(blocks("yaml")[-1])["metrics"]
    project.cases = [project.cases[0] | json.loads(blocks("json")[0])]
    project.replies = [{"answer": answer, "contexts": [{"text": "Two years.", "metadata": {"source": "terms.md"}}]}]
    project.spec["target"] = {"recorded": "replies.jsonl"}
    Path("replies.jsonl").write_text(json.dumps({"id": project.cases[0]["id"], **project.replies[0]}))
    scores = project.run()["cases"][0]["scores"]
    assert (scores["checks"], scores["cites_source"]) == (score, score)


def test_the_parts_of_an_answer():
    reasoning, said, footer = (line.split("   ")[0] for line in blocks("text")[0].splitlines())
    fixed = {sentence.key for sentence in prepare(Answer(text=footer)).sentences}
    prepared = prepare(Answer(text=f"{reasoning}\n{said}\n{footer}"), fixed=fixed)
    assert prepared.claimed == "You can return it within 30 days."
