"""Prints the first tables of docs/benchmarks.md: python -m benchmarks.job [container] [composite]"""

import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from benchmarks.job.actions import Composite, Container
from benchmarks.job.story import Timing, play
from tests.support.image import Buildah
from tests.support.tools import ROOT, copy_project

_COLUMNS = ("Version", "Set-up", "Start, install the app", "Evaluate", "Report", "Step", "Whole job")


@click.command()
@click.argument("actions", nargs=-1, type=click.Choice(["container", "composite"]))
@click.option("--release", default="121be14", show_default=True, help="The commit to measure beside this checkout.")
def main(actions: tuple[str, ...], release: str) -> None:
    """Times the ACTIONS named, or both, in seconds, with processor seconds in brackets.

    The container needs root, buildah and debootstrap. The first run also makes the base image, which is kept.
    """
    with tempfile.TemporaryDirectory(prefix="ragate-job-") as temporary:
        scratch = Path(temporary)
        sources = {release: _unpack(release, scratch / "release"), "this checkout": copy_project(scratch / "checkout")}
        if "container" in actions or not actions:
            with Buildah(scratch / "buildah") as buildah:
                images = {version: Container(buildah, source) for version, source in sources.items()}
                builds = ((version, image.built, f"{image.megabytes:.0f}") for version, image in images.items())
                _print_table(("Image", "Build", "MB added"), builds)
                _print_jobs("Container", images, scratch / "container", release)
        if "composite" in actions or not actions:
            composites = {version: Composite(source) for version, source in sources.items()}
            _print_jobs("Composite action", composites, scratch / "composite", release)


def _unpack(commit: str, folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def _print_jobs(title: str, actions: dict[str, Container] | dict[str, Composite], folder: Path, release: str) -> None:
    """The versions take turns job by job, so that both meet the same load. The release's workflow has no cache."""
    stories = [
        play(action, folder / version.replace(" ", "-"), caching=version != release)
        for version, action in actions.items()
    ]
    rows = (_row(*pair) for timings in zip(*stories, strict=True) for pair in zip(actions, timings, strict=True))
    _print_table((title, *_COLUMNS), rows)


def _row(version: str, timing: Timing) -> tuple[object, ...]:
    stages = [f"{seconds:.1f}" for seconds in timing.stages] if timing.stages else [""] * 3
    return timing.job, version, timing.set_up, *stages, timing.step, timing.set_up + timing.step


def _print_table(columns: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> None:
    click.echo(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        click.echo(f"| {' | '.join(map(str, row))} |")
    click.echo()


if __name__ == "__main__":
    main()
