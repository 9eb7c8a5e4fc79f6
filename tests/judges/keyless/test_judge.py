import asyncio
import importlib.util
import subprocess
import sys
import threading

import pytest

from gate.errors import CaseError, RagateError
from gate.judges.keyless import LocalJudge, LocalOptions
from gate.judges.keyless import judge as judge_module
from gate.judges.keyless import version as version_module
from gate.llm import minilm as embedder_module
from gate.metrics.requests.custom import RubricRequest
from gate.metrics.requests.facts import FactsRequest
from gate.metrics.requests.grounding import GroundingRequest
from gate.metrics.requests.reference import ReferenceRequest
from gate.metrics.requests.retrieval import RetrievalRequest
from gate.metrics.requests.reverse import ReverseRequest
from gate.metrics.requests.similarity import SimilarityRequest
from tests.support.ferry import FARES, HISTORY

QUESTION, ANSWER = "What does an adult ticket cost?", "An adult ticket costs 45 euros."
REQUESTS = [
    RetrievalRequest(question=QUESTION, contexts=(HISTORY, FARES), references=("45 euros",)),
    GroundingRequest(question=QUESTION, contexts=(HISTORY, FARES), answer=ANSWER),
    ReferenceRequest(question=QUESTION, references=("45 euros",), answer=ANSWER),
    ReverseRequest(question=QUESTION, answer=ANSWER),
    SimilarityRequest(answer=ANSWER, references=(ANSWER, "Dogs stay on deck.")),
    FactsRequest(question=QUESTION, facts=("A ticket costs 45 euros.",), answer=ANSWER),
]


def ask(judge, requests):
    async def together():
        try:
            return await asyncio.gather(*map(judge.judge, requests))
        finally:
            await judge.close()

    return asyncio.run(together())


def fingerprints(**options):
    return LocalJudge(LocalOptions(**options)).identity.fingerprints


def differing(one, other):
    return {kind for kind in one if one[kind] != other[kind]}


def test_findings_are_the_same_in_any_order_and_company():
    judge = LocalJudge(LocalOptions())
    findings = ask(judge, REQUESTS)
    assert {finding.kind for finding in findings} == set(judge.identity.fingerprints)
    assert findings[4].cosines[0] == 1.0 > findings[3].cosines[0] > 0.6 > findings[4].cosines[1]
    assert (judge.notes, judge.usage.requests, judge.usage.cost_usd) == ((), 0, 0)
    other = GroundingRequest(question="Who founded it?", contexts=(HISTORY,), answer="Ingrid Halvorsen founded it.")
    assert ask(LocalJudge(LocalOptions()), [other, *reversed(REQUESTS)])[:0:-1] == findings


def test_other_languages_are_scored_with_a_warning_that_names_the_remedy():
    judge = LocalJudge(LocalOptions())
    request = GroundingRequest(
        question="切符はいくらですか", contexts=("切符は三千円です。",), answer="切符は三千円です。"
    )
    assert ask(judge, [request])[0].grounded.holds
    judge.notice(request)
    (note,) = judge.notes
    assert "not English" in note
    assert "`judge:`" in note


@pytest.mark.parametrize(("references", "notes"), [(("Tolstoy", "Толстой"), 0), (("Толстой",), 1)])
def test_a_name_in_its_own_script_beside_the_english_one_is_no_other_language(references, notes):
    judge = LocalJudge(LocalOptions())
    judge.notice(ReferenceRequest(question="Who wrote it?", references=references, answer="Tolstoy"))
    assert len(judge.notes) == notes


def test_a_rubric_is_an_error_on_that_case():
    request = RubricRequest(rubric="Is it polite?", question="", contexts=(), references=(), answer="No.")
    with pytest.raises(CaseError, match="cannot follow a rubric"):
        ask(LocalJudge(LocalOptions()), [request])


def test_cancelling_stops_the_work_and_the_event_loop_runs_meanwhile(monkeypatch):
    working, cancelled, batches = threading.Event(), threading.Event(), []
    run = embedder_module._Encoder._token_sums

    def slowly(self, windows, width):
        batches.append(width)
        working.set()
        assert cancelled.wait(60)
        return run(self, windows, width)

    monkeypatch.setattr(embedder_module._Encoder, "_token_sums", slowly)
    judge = LocalJudge(LocalOptions())

    async def cancel_midway():
        task = asyncio.create_task(judge.judge(SimilarityRequest(answer="ferry " * 5000, references=("boat",))))
        assert await asyncio.to_thread(working.wait, 60)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        cancelled.set()

    asyncio.run(cancel_midway())
    judge._pool.shutdown()
    assert len(batches) == 1


@pytest.mark.parametrize(
    ("cutoff", "kinds"),
    [
        ("correctness", {"reference", "facts"}),
        ("groundedness", {"grounding"}),
        ("relevance", {"grounding"}),
        ("retrieval_relevance", {"retrieval"}),
        ("context_recall", {"retrieval", "facts"}),
    ],
)
def test_a_cutoff_changes_only_the_fingerprint_of_the_request_that_it_shapes(cutoff, kinds):
    assert differing(fingerprints(), fingerprints(cutoffs={cutoff: 0.3})) == kinds


def test_an_entailment_model_is_part_of_the_identity_and_should_be_pinned(monkeypatch):
    monkeypatch.setattr(judge_module, "require_extra", lambda: None)
    judge_claims = {"grounding", "retrieval", "facts"}
    assert differing(fingerprints(), fingerprints(kind="nli")) == judge_claims
    assert differing(fingerprints(kind="nli"), fingerprints(kind="nli", nli_model="a/b")) == judge_claims
    assert LocalJudge(LocalOptions(kind="nli")).notes == ()
    assert "name@commit" in LocalJudge(LocalOptions(kind="nli", nli_model="a/b")).notes[0]


def test_other_rules_or_another_stemmer_give_other_fingerprints(monkeypatch):
    before = fingerprints()
    monkeypatch.setattr(version_module, "RULES_VERSION", version_module.RULES_VERSION + 1)
    raised = fingerprints()
    monkeypatch.setattr("importlib.metadata.version", lambda name: "0.1")
    assert differing(before, raised) == differing(raised, fingerprints()) == set(before)


def test_nli_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(RagateError, match=r"pip install 'ragate\[nli\]'"):
        LocalJudge(LocalOptions(kind="nli"))


def test_nothing_heavy_is_imported_before_it_is_needed():
    code = (
        "import sys; from gate.judges.keyless import LocalJudge, LocalOptions; assert 'numpy' not in sys.modules;"
        "LocalJudge(LocalOptions()); assert not {'onnxruntime', 'huggingface_hub', 'torch'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
