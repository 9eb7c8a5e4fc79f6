"""The spec's `judge:` block, for the judge that needs no key."""

from typing import Annotated, Literal

from pydantic import Field

from gate.judges.base import JudgeOptions
from gate.records.base import Options

DEFAULT_NLI_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli@6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
MULTILINGUAL_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli@8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c"

Cutoff = Annotated[float, Field(gt=0, lt=1)]


class Cutoffs(Options):
    """The confidence from which a judgement holds. `ragate calibrate --fit` sets them from your labels."""

    correctness: Cutoff = 0.5
    """That the answer agrees with the reference."""
    groundedness: Cutoff = 0.5
    """That the contexts support a claim of the answer. Faithfulness uses it too."""
    relevance: Cutoff = 0.5
    """That the answer is on the question."""
    retrieval_relevance: Cutoff = 0.5
    """That a context bears on the question."""
    context_recall: Cutoff = 0.5
    """That the contexts support a statement of the reference."""
    citation_support: Cutoff = 0.5
    """That a cited sentence's own sources support it."""


class LocalOptions(JudgeOptions):
    """A judge that runs on this machine."""

    kind: Literal["local", "nli"] = "local"
    """Both are names of the keyless judge."""
    nli_model: str = Field(default=DEFAULT_NLI_MODEL, min_length=1)
    """The DeBERTa entailment model for English text: a folder, or `name@revision` on the Hugging Face hub."""
    cutoffs: Cutoffs = Cutoffs()
    """The confidence from which each judgement holds."""
