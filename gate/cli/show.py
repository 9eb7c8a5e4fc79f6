"""`ragate show`."""

import shlex
from datetime import UTC, datetime
from pathlib import Path

import click

from gate.cli import session as options
from gate.cli.session import Terminal, open_job, optional_spec
from gate.pipeline.lookup import FoundCase, find_case
from gate.report import wording
from gate.report.cases import Cases
from gate.report.terminal import case_beside_main, labelled, paragraphs, plain


@click.command("show")
@click.argument("case_id", metavar="ID")
@click.argument("run_name", metavar="[RUN]", required=False)
@options.spec_option
@options.baseline_option
def command(case_id: str, run_name: str | None, spec_path: Path, baseline_name: str | None) -> None:
    """Show one case beside main's: both answers, the passages gained and lost, and the judge's reasons.

    RUN is a run.json, an id from `ragate history`, `last` or `baseline`. Default: the newest run that has the case.
    """
    with open_job(optional_spec(spec_path)) as job:
        found = find_case(job, case_id, run_name, baseline_name)
    cases = Cases(found.outcome)
    view = cases[found.id]
    own_label = "main" if found.only_on_main else "now" if view.main else "answer"
    lines = [(plain(label, "dim"), plain(text, "dim")) for label, text in _origins(found, spec_path).items() if text]
    Terminal().print(paragraphs([[case_beside_main(cases, view, own_label=own_label)], [labelled(lines)]]))


def _origins(found: FoundCase, spec_path: Path) -> dict[str, str]:
    outcome, run = found.outcome, found.outcome.run
    assert run is not None
    made = [run.id, run.label, wording.commit(run), wording.age(datetime.now(UTC) - run.created_at)]
    origins = {"baseline" if found.only_on_main else "run": ", ".join(filter(None, made))}
    if outcome.baseline:
        main = outcome.baseline
        origins["baseline"] = ", ".join(filter(None, [wording.commit(main.run), f"from {main.source}"]))
    if found.only_on_main:
        again = shlex.join(["ragate", "run", *options.spec_arguments(spec_path), "--only", found.id])
        origins["note"] = f"This machine has not run the case. To see your own answer: {again}"
    return origins
