import pytest

from gate.judges.keyless import Cutoffs
from gate.judges.keyless.examiner import Examiner
from gate.judges.keyless.weights import load_weights
from gate.llm.minilm import Embedder


@pytest.fixture(scope="session")
def embedder():
    return Embedder()


@pytest.fixture(scope="session")
def examiner(embedder):
    return Examiner(embedder.embed, load_weights(), Cutoffs())
