"""The keyless judge. Words and embeddings find the sentences that matter, and an entailment model reads them."""

from gate.judges.keyless.judge import LocalJudge
from gate.judges.keyless.options import Cutoffs, LocalOptions

__all__ = ["Cutoffs", "LocalJudge", "LocalOptions"]
