"""What the entailment models said of the pairs that these tests bring about, kept so that the tests stay quick.

A pair that is not kept goes to the model. `make golden` writes the file anew, and a test checks a sample of it.
"""

import json
from pathlib import Path

from gate.judges.keyless.entailment import Inference, infer

FILE = Path(__file__).with_name("readings.jsonl")


class Readings:
    def __init__(self):
        rows = map(json.loads, FILE.read_text("utf-8").splitlines())
        self.kept = {tuple(row[:3]): Inference(*row[3:]) for row in rows}
        self.used = {}

    def infer(self, model, premise, hypothesis, stop=None):
        key = (model[-7:], premise, hypothesis)
        self.used[key] = self.kept.get(key) or infer(model, premise, hypothesis, stop)
        return self.used[key]

    def write(self):
        lines = (json.dumps([*key, *self.used[key]], ensure_ascii=False) + "\n" for key in sorted(self.used))
        FILE.write_text("".join(lines), "utf-8")
