import os
from functools import partial

import pytest

from gate.judges.keyless.examiner import Examiner, load_weights
from gate.judges.keyless.options import DEFAULT_NLI_MODEL, MULTILINGUAL_MODEL, Cutoffs
from gate.llm.minilm import Embedder
from tests.judges.keyless.readings import Readings


@pytest.fixture(scope="session")
def readings():
    readings = Readings()
    yield readings
    if os.environ.get("RAGATE_TEST_RECORD"):
        readings.write()


@pytest.fixture(scope="session")
def examiner(readings):
    return Examiner(Embedder().embed, partial(readings.infer, DEFAULT_NLI_MODEL), load_weights(), Cutoffs())


@pytest.fixture(scope="session")
def multilingual(readings):
    infer = partial(readings.infer, MULTILINGUAL_MODEL)
    return Examiner(Embedder().embed, infer, load_weights(), Cutoffs(), is_english=False)
