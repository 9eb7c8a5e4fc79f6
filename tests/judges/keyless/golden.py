"""What the keyless judge finds in examples.yml, and the copy of that which is kept for its rules version.

`make golden` runs this file, which writes golden.json anew.
"""

import asyncio
import json
import math
import sys
from pathlib import Path
from unittest.mock import patch

import yaml

from gate.judges.keyless import entailment, quantities, words
from gate.judges.keyless.examiner import load_typical_sentences, load_weights
from gate.judges.keyless.judge import RULES_VERSION, LocalJudge
from gate.judges.keyless.options import LocalOptions
from gate.metrics.requests import (
    CitationRequest,
    CitedSentence,
    FactsRequest,
    GroundingRequest,
    ReferenceRequest,
    RetrievalRequest,
    ReverseRequest,
    SimilarityRequest,
)
from gate.records.base import digest

GOLDEN = Path(__file__).with_name("golden.json")
RAISE_THE_VERSION = (
    "The keyless judge's rules have changed, but their version has not, so findings that users have stored would be "
    "reused. Undo the change, or raise RULES_VERSION in gate/judges/keyless/judge.py and run `make golden`."
)
# Processors differ in an embedding's last bits. The judge rounds to three places, and a weight magnifies that step.
TOLERANCE = 0.005


def requests():
    for example in yaml.safe_load(GOLDEN.with_name("examples.yml").read_bytes()):
        question, contexts, references = example["question"], tuple(example["contexts"]), tuple(example["references"])
        yield question, RetrievalRequest(question=question, contexts=contexts, references=references)
        for answer in example["answers"]:
            name = f"{question} {answer}"
            yield name, GroundingRequest(question=question, contexts=contexts, answer=answer)
            if references:
                yield name, ReferenceRequest(question=question, references=references, answer=answer)
        first = example["answers"][0]
        if cited := tuple(CitedSentence(text=first, ranks=(rank,)) for rank in range(1, len(contexts) + 1)):
            yield f"{question} cited", CitationRequest(question=question, contexts=contexts, answer=first, cited=cited)
        yield question, ReverseRequest(question=question, answer=first)
        if references:
            yield question, SimilarityRequest(answer=first, references=references)
            yield question, FactsRequest(question=question, facts=references, answer=first)


def observe():
    """Gives the findings by name, and digests of the weights and word lists, of which examples can try only a part."""
    word_lists = sorted(
        digest(json.dumps(value, default=sorted, sort_keys=True))
        for value in (quantities.UNITS, *(value for name, value in vars(words).items() if name.isupper()))
    )
    observed = {
        "weights": digest(load_weights().model_dump(), load_typical_sentences().tolist()),
        "word lists": digest(word_lists),
    }
    with patch.object(entailment, "infer", _infer):
        return observed | asyncio.run(_findings())


async def _findings():
    judge = LocalJudge(LocalOptions())
    try:
        return {
            f"{request.kind}: {name}": (await judge.judge(request)).model_dump(mode="json", exclude_defaults=True)
            for name, request in requests()
        }
    finally:
        await judge.close()


def _infer(model, premise, hypothesis, stop=None):
    """Stands in for the entailment model, whose name is in the fingerprint. It moves with either text."""
    share = (len(premise) + 7 * len(hypothesis)) % 20 / 20
    return entailment.Inference(share, (1 - share) / 2)


def changed(kept, observed):
    """Names what both hold, but differently."""
    return [name for name in kept if name in observed and not _same(kept[name], observed[name])]


def _same(one, other):
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, abs_tol=TOLERANCE)
    return one == other


def rewrite(path, observed):
    """Writes one line for each finding, for a readable diff. It refuses changed findings under the old version."""
    kept = json.loads(path.read_bytes())
    if kept["version"] >= RULES_VERSION and (names := changed(kept["observed"], observed)):
        sys.exit("\n".join([RAISE_THE_VERSION, *names]))
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in observed.items())
    path.write_text(f'{{"version": {RULES_VERSION}, "observed": {{\n{lines}\n}}}}\n')


if __name__ == "__main__":
    rewrite(GOLDEN, observe())
