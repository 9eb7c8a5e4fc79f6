"""Measures how often the keyless judge tells rightly whether an answer states a fact.

    python -m benchmarks.facts

The answers and facts in facts.jsonl were written and labelled by a model. The rule was chosen on the development rows.
"""

import asyncio
import json
from collections import Counter
from pathlib import Path

from gate.judges.keyless.judge import LocalJudge
from gate.judges.keyless.options import LocalOptions
from gate.metrics.requests import FactsFinding, FactsRequest


async def measure() -> Counter[tuple[str, bool, bool]]:
    """Counts the facts by their split, whether they are stated, and whether the judge says so."""
    judge, counts = LocalJudge(LocalOptions()), Counter[tuple[str, bool, bool]]()
    for row in map(json.loads, Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()):
        facts = (*row["stated"], *row["not_stated"])
        finding = await judge.judge(FactsRequest(question=row["question"], answer=row["answer"], facts=facts))
        assert isinstance(finding, FactsFinding)
        counts.update((row["split"], fact.text in row["stated"], fact.holds) for fact in finding.facts)
    await judge.close()
    return counts


def main() -> None:
    counts = asyncio.run(measure())
    for split in ("development", "held out"):
        found, caught = counts[split, True, True], counts[split, False, False]
        stated, missing = found + counts[split, True, False], caught + counts[split, False, True]
        print(f"{split}: found {found} of {stated} stated facts, and caught {caught} of {missing} missing ones")


if __name__ == "__main__":
    main()
