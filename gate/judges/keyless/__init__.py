"""The judges that run on this machine: the keyless one, and the same with an entailment model."""

from gate.judges.keyless.judge import LocalJudge
from gate.judges.keyless.options import Cutoffs, LocalOptions

__all__ = ["Cutoffs", "LocalJudge", "LocalOptions"]
