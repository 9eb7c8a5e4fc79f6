import asyncio
import subprocess
import sys
import threading

import pytest

from gate.errors import CaseError
from gate.judges.keyless import entailment
from gate.judges.keyless import judge as judge_module
from gate.judges.keyless.judge import LocalJudge
from gate.judges.keyless.options import LocalOptions
from gate.llm import minilm as embedder_module
from gate.metrics.requests import (
    FactsRequest,
    GroundingRequest,
    ReferenceRequest,
    RetrievalRequest,
    ReverseRequest,
    RubricRequest,
    SimilarityRequest,
)
from tests.judges.keyless.verdicts import correct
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


@pytest.fixture(autouse=True)
def _kept_readings(readings, monkeypatch):
    monkeypatch.setattr(entailment, "infer", readings.infer)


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


@pytest.mark.parametrize(
    ("question", "right", "wrong", "reference"),
    [
        (
            "Ist die Fähre im Winter geheizt?",
            "Die Fähre ist geheizt.",
            "Die Fähre ist nicht geheizt.",
            "Sie ist im Winter geheizt.",
        ),
        ("Ist das Deck überdacht?", "Das Deck ist überdacht.", "Das Deck ist nicht überdacht.", "Es ist überdacht."),
        (
            "Combien coûte le billet pour un adulte ?",
            "Le billet coûte 45 euros.",
            "Le billet coûte 54 euros.",
            "Un billet adulte coûte 45 €.",
        ),
        (
            "犬は船室に入れますか",
            "犬は船室に入れません。",
            "犬は船室に入れます。",
            "犬を船室に入れることはできません。",
        ),
    ],
)
def test_other_languages_are_read_by_the_multilingual_model(question, right, wrong, reference):
    requests = [
        request
        for answer in (right, wrong)
        for request in (
            GroundingRequest(question=question, contexts=(reference,), answer=answer),
            ReferenceRequest(question=question, references=(reference,), answer=answer),
        )
    ]
    findings = ask(LocalJudge(LocalOptions()), requests)
    assert all(finding.not_english for finding in findings)
    verdicts = [finding.grounded if finding.kind == "grounding" else finding.correct for finding in findings]
    assert [verdict.holds for verdict in verdicts] == [True, True, False, False]


@pytest.mark.parametrize(
    ("question", "reference", "right", "wrong"),
    [
        ("Wie viele Decks hat die alte Fähre?", "4 Decks", "Sie hat vier Decks.", "Sie hat sechs Decks."),
        (
            "Wie viel hat die Fähre gekostet?",
            "3,5 Millionen Euro",
            "Sie kostete 3.500.000 Euro.",
            "Sie kostete 3.500 Euro.",
        ),
        ("Tại sao chuyến phà bị hủy?", "Vì có bão", "Chuyến phà bị hủy vì có bão.", "Chuyến phà bị hủy vì có báo."),
    ],
)
def test_another_language_has_its_own_number_words_and_accents(multilingual, question, reference, right, wrong):
    assert [correct(multilingual, question, answer, reference).holds for answer in (right, wrong)] == [True, False]


def test_a_reference_in_another_language_is_recalled_by_its_meaning():
    contexts = ("Hunde dürfen nicht in die Kabinen. Fahrräder fahren kostenlos mit.",)
    references = ("Die Mitnahme von Fahrrädern ist gratis.", "Hunde sind in den Kabinen erlaubt.")
    request = RetrievalRequest(question="Was darf mit an Bord?", contexts=contexts, references=references)
    (finding,) = ask(LocalJudge(LocalOptions()), [request])
    assert [statement.holds for (statement,) in finding.statements] == [True, False]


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


def test_the_entailment_model_is_part_of_the_identity_and_should_be_pinned():
    assert fingerprints() == fingerprints(kind="nli")
    assert differing(fingerprints(), fingerprints(nli_model="a/b")) == set(fingerprints())
    assert LocalJudge(LocalOptions(kind="nli")).notes == ()
    assert "name@commit" in LocalJudge(LocalOptions(kind="nli", nli_model="a/b")).notes[0]


def test_other_rules_or_another_stemmer_give_other_fingerprints(monkeypatch):
    before = fingerprints()
    monkeypatch.setattr(judge_module, "RULES_VERSION", judge_module.RULES_VERSION + 1)
    raised = fingerprints()
    monkeypatch.setattr(judge_module, "version", lambda name: "0.1")
    assert differing(before, raised) == differing(raised, fingerprints()) == set(before)


def test_nothing_heavy_is_imported_before_it_is_needed():
    code = (
        "import sys; from gate.judges import LocalOptions, open_judge; assert 'numpy' not in sys.modules;"
        "open_judge(LocalOptions(), {});"
        "assert not {'onnxruntime', 'huggingface_hub', 'onnx', 'py3langid'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
