"""Holds the refusal rule against the replies that people wrote for MTRAG-UN.

python -m benchmarks.refusals DATA

DATA is a folder with `conversations/mtrag.jsonl`. The exit code is 1 when a target is missed.
"""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

from gate.answers.preparation import prepare
from gate.records.cases import Answer, Case, ChatMessage

# The source calls these tasks unanswerable, but their replies answer the question. This list is model-labelled.
ANSWERED_ANYWAY = {
    "81b7060c04d14d2240cb0c917046569e<::>4",
    "5c1f201f1b64ff892632acb37a806a25<::>3",
    "65794db811e1616d0e3e18425a2060ca<::>6",
    "3449f31be70b565a6580bda4a9349559<::>6",
}


class Group(NamedTuple):
    name: str
    answerability: str
    is_refusal: bool
    target: float | None
    left_out: frozenset[str] = frozenset()


GROUPS = (
    Group("Refusals found", "UNANSWERABLE", True, 0.93, frozenset(ANSWERED_ANYWAY)),
    Group("Replies to all unanswerable tasks taken for refusals", "UNANSWERABLE", True, None),
    Group("Answers kept", "ANSWERABLE", False, 0.99),
    Group("Hedged answers kept", "PARTIAL", False, 0.90),
)


def is_refusal(task: dict[str, Any]) -> bool:
    *earlier, question = task["input"]
    roles = {"user": "user", "agent": "assistant"}
    history = (ChatMessage.model_validate({"role": roles[one["speaker"]], "content": one["text"]}) for one in earlier)
    case = Case(id=task["task_id"], question=question["text"], history=tuple(history))
    return prepare(Answer(text=task["targets"][0]["text"]), case=case).is_refusal


def main(folder: Path) -> int:
    tasks = [json.loads(line) for line in (folder / "conversations/mtrag.jsonl").read_text("utf-8").splitlines()]
    missed = False
    print("| Replies | Count | Share | Least allowed |\n|---|---|---|---|")
    for group in GROUPS:
        right = [
            is_refusal(task) == group.is_refusal
            for task in tasks
            if group.answerability in task["answerability"] and task["task_id"] not in group.left_out
        ]
        share, target = sum(right) / len(right), "" if group.target is None else f"{group.target:.0%}"
        print(f"| {group.name} | {sum(right)} of {len(right)} | {share:.0%} | {target} |")
        missed = missed or share < (group.target or 0)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
