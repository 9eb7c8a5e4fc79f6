"""Prints the simulated tables of docs/benchmarks.md: python -m benchmarks.verdict"""

import click

from benchmarks.verdict.claims import claims, merges
from benchmarks.verdict.rates import by_grouping, by_size, by_trials, headline
from benchmarks.verdict.speed import speed

TABLES = {
    "headline": headline,
    "sizes": by_size,
    "merges": merges,
    "trials": by_trials,
    "groups": by_grouping,
    "claims": claims,
    "speed": speed,
}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice([*TABLES]))
@click.option("--runs", default=1000, type=click.IntRange(4), help="Harmless changes at 100 cases; the rest are fewer.")
@click.option("--seed", default=1, type=click.IntRange(0))
def main(tables: tuple[str, ...], runs: int, seed: int) -> None:
    """Simulates pull requests, and prints the TABLES named, or all of them, as Markdown."""
    for name in tables or TABLES:
        for line in TABLES[name](runs, seed):
            click.echo(line)
        click.echo()


if __name__ == "__main__":
    main()
