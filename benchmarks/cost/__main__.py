"""Prints the tables of docs/benchmarks.md: python -m benchmarks.cost DATA [TABLE...]"""

import tempfile
from pathlib import Path

import click

from benchmarks.cost.bench import RAGAS, Bench
from benchmarks.cost.peers import installed, peers, writing
from benchmarks.cost.signals import signals
from benchmarks.cost.size import keyless, scale, startup, unjudged
from benchmarks.cost.traffic import changed, faults, throttled
from benchmarks.cost.workload import read_words

TABLES = {
    make.__name__: make
    for make in (peers, writing, installed, changed, throttled, faults, signals, startup, keyless, unjudged, scale)
}

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("data", type=_FOLDER)
@click.argument("tables", nargs=-1, type=click.Choice([*TABLES]))
@click.option("--ragate", type=_FOLDER, help="An environment with ragate. Default: this checkout, freshly installed.")
@click.option("--ragas", type=_FOLDER, help=f"An environment with {' and '.join(RAGAS)}. Default: a fresh one.")
def main(data: Path, tables: tuple[str, ...], ragate: Path | None, ragas: Path | None) -> None:
    """Measures the TABLES named, or all of them, against an endpoint on loopback, and prints them as Markdown.

    The cases are cut from corpus/passages.jsonl in the DATA folder: English prose, one {"text": ...} a line.
    """
    with tempfile.TemporaryDirectory(prefix="ragate-cost-") as scratch:
        bench = Bench(read_words(data), Path(scratch), ragate, ragas)
        for name in tables or TABLES:
            click.echo(TABLES[name](bench) + "\n")


if __name__ == "__main__":
    main()
