"""python -m benchmarks.judges DATA_FOLDER PART... [--nli [MODEL]] [--share 0.5] [--no-simple]"""

import argparse
from dataclasses import replace
from itertools import chain
from pathlib import Path

import gate.judges.keyless
from benchmarks.judges import tables
from benchmarks.judges.agreement import logistic_name
from benchmarks.judges.fitting import fit_examples, read_example
from benchmarks.judges.models import Models
from gate.files import state_folder, write_atomically
from gate.judges.keyless import Cutoffs
from gate.judges.keyless.examiner import Examiner
from gate.judges.keyless.options import DEFAULT_NLI_MODEL
from gate.judges.keyless.weights import load_weights

WEIGHTS = Path(gate.judges.keyless.__file__).with_name("weights.json")
TABLES = {
    "agreement": tables.agreement,
    "planted": tables.planted,
    "situations": tables.situations,
    "marks": tables.marks,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.judges", description="Measure or fit the keyless judge."
    )
    parser.add_argument("folder", type=Path, help="holds labelled/ and corpus/ (docs/benchmarks.md)")
    parser.add_argument("parts", nargs="+", choices=[*TABLES, "fit"], help="`fit` rewrites weights.json")
    parser.add_argument("--nli", nargs="?", const=DEFAULT_NLI_MODEL, metavar="MODEL", help="measure or fit `nli` too")
    parser.add_argument("--share", type=float, default=1.0, help="use only this share of the data")
    parser.add_argument("--no-simple", action="store_true", help="leave out the simple scorers, which are slow")
    parser.add_argument("--cache", type=Path, help="a file for the models' outputs (default: in .ragate/)")
    arguments = parser.parse_args()
    if not (arguments.folder / "labelled").is_dir():
        parser.error(f"{arguments.folder} has no labelled/ folder")
    if not 0 < arguments.share <= 1:
        parser.error("--share must be over 0 and at most 1")
    models = Models(arguments.cache or state_folder(Path.cwd()) / "judges-benchmark.db")
    for part in arguments.parts:
        judges = {"keyless": Examiner(models.embed, load_weights(), Cutoffs())}
        if arguments.nli:
            judges["nli"] = replace(judges["keyless"], entails=models.entails(arguments.nli))
        _run(part, tables.Bench(arguments.folder, judges, arguments.share, not arguments.no_simple))


def _run(part: str, bench: tables.Bench) -> None:
    if part == "fit":
        _fit(bench)
    else:
        for line in TABLES[part](bench):
            print(line, flush=True)
    print()


def _fit(bench: tables.Bench) -> None:
    """Fits the keyless judge's weights, or with an entailment model only those of `nli`."""
    examiner = bench.judges.get("nli", bench.keyless)
    weights = examiner.weights
    for metric in bench.metrics:
        logistic = fit_examples(
            logistic_name(metric, examiner),
            [read_example(metric, row, examiner) for row in chain(*bench.sources(metric).values())],
        )
        weights = weights.replace(**{logistic_name(metric, examiner): logistic})
        print(f"{logistic_name(metric, examiner)}: {logistic}", flush=True)
    write_atomically(WEIGHTS, weights.model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    main()
