"""Times the keyless judge beside another release: python -m benchmarks.judges.speed DATA OTHER_RAGATE"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.cost.processes import measure
from benchmarks.cost.workload import Row, make_rows, read_words, write_rows

CASES = 100
REFERENCES: dict[str, Callable[[Row], Row]] = {
    "none": lambda row: {name: value for name, value in row.items() if name != "reference"},
    "three words": lambda row: row | {"reference": " ".join(row["reference"].split()[:3])},
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.judges.speed", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds corpus/ (docs/benchmarks.md)")
    parser.add_argument("other", type=Path, help="the `ragate` program of the release to compare with")
    parser.add_argument("--runs", type=int, default=3, help="take the median of so many runs, in turns")
    arguments = parser.parse_args()
    programs = [arguments.other.resolve(), Path(sys.executable).with_name("ragate")]
    rows = list(make_rows(read_words(arguments.folder), CASES))
    for program in programs:
        processor_seconds(program, rows[:1])  # the model's download is not timed
    print("| References | The other release | This one | Times as fast |\n|---|--:|--:|--:|")
    for name, reshape in REFERENCES.items():
        runs = [[processor_seconds(one, [*map(reshape, rows)]) for one in programs] for _ in range(arguments.runs)]
        other, own = map(statistics.median, zip(*runs, strict=True))
        print(f"| {name} | {other:.1f} s | {own:.1f} s | {other / own:.1f} |", flush=True)


def processor_seconds(program: Path, rows: list[Row]) -> float:
    """Times a whole `ragate run` under the default spec, in a new folder, which has no cache."""
    with tempfile.TemporaryDirectory(prefix="ragate-speed-") as scratch:
        folder = Path(scratch)
        write_rows(folder / "cases.jsonl", iter(rows))
        (folder / "ragate.yml").write_text("dataset: cases.jsonl\n", encoding="utf-8")
        return measure([program, "run"], folder).processor_seconds


if __name__ == "__main__":
    main()
