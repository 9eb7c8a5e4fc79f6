"""Wires the parts together. Start at `gate.py`: `run_gate` takes a change from its baseline to its verdict.

`evaluation.py` answers and scores the cases, as often as `rerun.py` says. `review.py` and `shards.py` decide on
stored runs instead. `outputs.py` writes the reports.
"""

from gate.pipeline.evaluation import evaluate
from gate.pipeline.gate import NotRecordedError, local_change, run_gate
from gate.pipeline.job import Job, run_to_end
from gate.pipeline.outputs import default_out, read_template, replacing_reports, write_outputs
from gate.pipeline.preflight import Preflight, preflight
from gate.pipeline.review import compare
from gate.pipeline.score import open_judging

__all__ = [
    "Job",
    "NotRecordedError",
    "Preflight",
    "compare",
    "default_out",
    "evaluate",
    "local_change",
    "open_judging",
    "preflight",
    "read_template",
    "replacing_reports",
    "run_gate",
    "run_to_end",
    "write_outputs",
]
