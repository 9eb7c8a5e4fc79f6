"""Times the keyless judge beside another release: python -m benchmarks.judges.speed DATA OTHER_RAGATE"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.cost.processes import Took, measure
from benchmarks.cost.workload import write_rows
from benchmarks.judges.data import Row, load_rows

SOURCES = ("groundedness-ragtruth-qa", "groundedness-mtrag", "groundedness-begin", "correctness-financebench")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.judges.speed", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds labelled/ (docs/benchmarks.md)")
    parser.add_argument("other", type=Path, help="the `ragate` program of the release to compare with")
    parser.add_argument("--cases", type=int, default=50, help="take so many real answers from each source")
    arguments = parser.parse_args()
    programs = [arguments.other.absolute(), Path(sys.executable).with_name("ragate")]
    print("| Work | The other release | This one | Times | Cores busy | Peak memory |\n|---|--:|--:|--:|--:|--:|")
    for name in (*SOURCES, "demo"):
        rows = [] if name == "demo" else load_rows(arguments.folder, name)
        other, own = (
            run(program, rows[:: len(rows) // arguments.cases or 1][: arguments.cases]) for program in programs
        )
        seconds = f"{other.processor_seconds:.1f} s | {own.processor_seconds:.1f} s"
        ratios = f"{own.processor_seconds / other.processor_seconds:.1f} | {own.processor_seconds / own.seconds:.1f}"
        print(f"| {name} | {seconds} | {ratios} | {own.megabytes:.0f} MB |", flush=True)


def run(program: Path, rows: Sequence[Row]) -> Took:
    """Times a whole `ragate run` under the default spec in a new folder, or the demo if there are no rows."""
    with tempfile.TemporaryDirectory(prefix="ragate-speed-") as scratch:
        folder = Path(scratch)
        cases = (
            {"id": f"case-{number}", "question": row.question, "answer": row.answer}
            | ({"reference": row.references} if row.references else {"contexts": row.contexts})
            for number, row in enumerate(rows)
        )
        write_rows(folder / "cases.jsonl", cases)
        (folder / "ragate.yml").write_text("dataset: cases.jsonl\n", encoding="utf-8")
        return measure([program, "run" if rows else "demo"], folder)


if __name__ == "__main__":
    main()
