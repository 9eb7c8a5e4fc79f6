import asyncio
import importlib.util
import json

import pytest

from gate.errors import RagateError
from gate.judges.keyless import LocalJudge, LocalOptions
from gate.judges.keyless.entailment import Entailment
from gate.metrics.requests.grounding import GroundingRequest

SMALL = "cross-encoder/nli-deberta-v3-small@fa2804872c3b4bd748f38c0185cc85775361e735"

pytestmark = [
    pytest.mark.real,
    pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="needs the nli extra"),
]


def grounded(options, *answers):
    judge = LocalJudge(options)
    contexts = ("The doctor paid the lawyer.",)

    async def ask():
        requests = [GroundingRequest(question="", contexts=contexts, answer=answer) for answer in answers]
        return [finding.grounded.holds for finding in await asyncio.gather(*map(judge.judge, requests))]

    return asyncio.run(ask())


def test_it_sees_who_did_what_to_whom_where_matching_words_cannot():
    answers = ("The lawyer was paid by the doctor.", "The lawyer paid the doctor.")
    assert grounded(LocalOptions(), *answers) == [True, True]
    assert grounded(LocalOptions(kind="nli", nli_model=SMALL), *answers) == [True, False]


def test_the_end_of_a_long_premise_is_read():
    entailment, filler = Entailment(SMALL), "The sea was calm that morning. " * 75
    assert entailment.probability(filler + "The cook baked a cake.", "A cake was baked.") > 0.5
    assert entailment.probability(filler, "A cake was baked.") < 0.5


def test_a_folder_without_a_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({}))
    with pytest.raises(RagateError, match="cannot be loaded"):
        Entailment(str(tmp_path)).probability("a", "b")
