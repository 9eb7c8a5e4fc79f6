"""`ragate calibrate`."""

import json
import os
from pathlib import Path
from typing import Any

import click

from gate.calibration import export_sheet, fit_cutoffs, judge_rows, measure, read_labelled, require_fittable, save_fits
from gate.calibration.agreement import summary
from gate.calibration.labels import LabelledRow, override_rows
from gate.cli.session import (
    Terminal,
    no_cache_option,
    open_job,
    optional_spec,
    spec_option,
    warn,
)
from gate.errors import RagateError
from gate.pipeline import Job, run_to_end
from gate.pipeline.lookup import find_run
from gate.report import as_log_text, wording
from gate.spec import Spec
from gate.spec.overrides import SUFFIX, read_overrides


@click.command("calibrate")
@click.argument("labelled", type=click.Path(path_type=Path), required=False)
@spec_option
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON, by metric.")
@click.option("--fit", is_flag=True, help="Fit the keyless judge's cut-offs to the labels, and save them in the spec.")
@click.option(
    "--export",
    "run_name",
    metavar="RUN",
    help="Write LABELLED instead: a CSV sheet to label, from a run.json, a run's id, `last` or `baseline`.",
)
@click.option(
    "--worst", type=click.IntRange(min=0), default=3, show_default=True, help="Disagreements for each metric."
)
@click.option("--no-overrides", is_flag=True, help="Do not add the spec's overrides to the labels of LABELLED.")
@no_cache_option
def command(labelled: Path | None, spec_path: Path, run_name: str | None, no_cache: bool, **settings: Any) -> None:
    """Measure the judge against labelled rows.

    LABELLED holds questions, answers and contexts, with a true or false label for any of the judged metrics.
    The spec's overrides are labels too, so it may be left out where there are some.
    """
    spec = optional_spec(spec_path)
    if run_name is None:
        _calibrate(labelled, spec, use_cache=not no_cache, **settings)
    elif labelled is None:
        raise click.UsageError("name the sheet to write, as in `ragate calibrate sheet.csv --export last`")
    elif settings["fit"] or settings["as_json"]:
        raise click.UsageError("--export only writes the sheet; label it, then run again without --export")
    else:
        count = export_sheet(find_run(run_name, spec, os.environ, warn), labelled)
        click.echo(as_log_text(f"Wrote {count} case{'s' * (count != 1)} to {labelled}."))
        click.echo(as_log_text(f"Put true or false in the `label:` columns, then run `ragate calibrate {labelled}`."))


def _calibrate(
    labelled: Path | None, spec: Spec, *, as_json: bool, fit: bool, worst: int, use_cache: bool, no_overrides: bool
) -> None:
    if fit:
        require_fittable(spec)
    # With no fallback: a missing key must not lead to figures for another judge than the one that was asked about.
    with open_job(spec, use_cache=use_cache, allow_fallback=False) as job:
        rows = _labelled_rows(labelled, job, with_overrides=not no_overrides)
        judged = run_to_end(judge_rows(rows, job))
    for note in judged.notes:
        warn(note)
    fits = fit_cutoffs(judged, spec) if fit else {}
    agreements = {name: one.replace(fit=fits.get(name)) for name, one in measure(judged, job, worst).items()}
    if as_json:
        click.echo(json.dumps({name: one.model_dump(mode="json") for name, one in agreements.items()}, indent=2))
    else:
        Terminal().print(summary(agreements, judged.usage))
    if save_fits(fits, spec):
        click.echo(as_log_text(f"Saved in {spec.path}. The next run judges the baseline again with them."), err=as_json)


def _labelled_rows(labelled: Path | None, job: Job, *, with_overrides: bool) -> list[LabelledRow]:
    """Reads the rows of the labelled file, and adds one for each override."""
    rows: list[LabelledRow] = []
    notes: list[str] = []
    if labelled and labelled.name.endswith(SUFFIX):
        entries = read_overrides(job.spec, labelled)
    else:
        rows, notes = read_labelled(labelled, job.spec) if labelled else (rows, notes)
        entries = read_overrides(job.spec) if with_overrides else []
    corrected, lost = override_rows(entries, job) if entries else ([], [])
    if corrected:
        told = wording.count(len(corrected), "override")
        notes.append(
            f"The labels include {told}. Those pick out the judge's mistakes, so they understate its accuracy."
        )
    for note in (*job.spec.notes, *notes, *lost):
        warn(note)
    if not (rows or corrected):
        raise RagateError("there are no labels", fix="name a labelled file, or record some with `ragate override`")
    return [*rows, *corrected]
