"""`ragate override`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import click

from gate.cli import session as options
from gate.cli.session import Terminal, open_job
from gate.errors import RagateError
from gate.metrics import definition_of
from gate.metrics.overriding import answer_digest, can_override
from gate.pipeline import Job
from gate.pipeline.lookup import FoundCase, find_case
from gate.reading import clean
from gate.records.runs import Override
from gate.report import as_log_text, wording
from gate.report.cases import Cases, CaseView, Side
from gate.report.text import one_line, shortened
from gate.spec import load_spec
from gate.spec.overrides import OverrideEntry, overridable_metric, override_value, save_overrides

_LONGEST_QUOTE = 1000


def _pairs(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [value.partition("=") for value in values]
    for name, equals, value in pairs:
        if not (name.strip() and value.strip()):
            raise click.BadParameter(f'"{name}{equals}{value}" is not METRIC=VALUE; write, say, correctness=1')
    return [(name, value) for name, _, value in pairs]


@click.command("override")
@click.argument("case_id", metavar="ID")
@click.argument("scores", metavar="METRIC=VALUE...", nargs=-1, required=True, callback=_pairs)
@click.option("--why", required=True, metavar="TEXT", help="What the judge got wrong. Reviewers read it.")
@click.option(
    "--run",
    "run_name",
    metavar="RUN",
    help="Whose answer is meant: a run.json, an id, or `baseline`.  [default: the newest run that has the case]",
)
@options.spec_option
def command(case_id: str, scores: list[tuple[str, str]], why: str, run_name: str | None, spec_path: Path) -> None:
    """Record that the judge was wrong on one answer, in a file to commit.

    The score holds for that answer on both sides of a comparison, and lapses when the answer changes.
    """
    if not why.strip():
        raise click.BadParameter("say what the judge got wrong", param_hint="--why")
    spec = load_spec(spec_path)
    with open_job(spec) as job:
        found = find_case(job, case_id, run_name)
        if found.only_on_main:
            again = shlex.join(["ragate", "run", *options.spec_arguments(spec_path), "--only", found.id])
            fix = f"run `{again}` first, or add `--run baseline` for main's answer"
            raise RagateError(f'this machine has no answer to "{found.id}"', fix=fix)
        side = _mains(job, found) if run_name == "baseline" else Cases(found.outcome)[found.id].now
        entries = {(entry := _entry(side, *pair, why, job)).override.metric: entry for pair in scores}
        if len(entries) < len(scores):
            raise click.BadParameter("a metric is given twice", param_hint="METRIC=VALUE")
        if not run_name and all(side.trial.scores[name].value == one.override.value for name, one in entries.items()):
            problem = f'the newest answer to "{found.id}" (run {side.run.id}) has that score already'
            raise RagateError(problem, fix="name the run whose answer you mean with --run; its report has the command")
        path = save_overrides(spec, [*entries.values()])
        after = Cases(find_case(job, found.id, run_name).outcome)[found.id]
    Terminal().out(
        as_log_text("\n".join(_summary([*entries.values()], None if run_name == "baseline" else after, path)))
    )


def _mains(job: Job, found: FoundCase) -> Side:
    """Returns main's answer as the newest run met it, since that run may have other references or metrics."""
    with suppress(RagateError):
        newest = find_case(job, found.id).outcome
        met = newest.baseline and found.outcome.run and newest.baseline.run.id == found.outcome.run.id
        if met and (mains := Cases(newest)[found.id].main):
            return mains
    return Cases(found.outcome)[found.id].now


def _entry(side: Side, name: str, typed: str, why: str, job: Job) -> OverrideEntry:
    case, answer, place = side.entry.case, side.trial.answer, f"{name}={typed}"
    if side.run.name != job.spec.name:
        problem = f'is a run of "{side.run.name}", and the spec is "{job.spec.name}"'
        raise RagateError(problem, place=f"run {side.run.id}", fix="name its own spec with --spec")
    metric = overridable_metric(name, [*side.run.metrics.values()], place)
    value, score = override_value(typed, metric, place), side.trial.scores[metric.name]
    if score.value is None:
        problem = f'"{case.id}" has no {metric.name} to override ({score.error or score.skipped})'
        raise RagateError(problem, place=place, fix="mend that, and run the case again" if score.error else None)
    why, digest = job.redact(clean(why).strip()), answer_digest(metric, case, answer)
    override = Override(id=case.id, metric=metric.name, value=value, why=why, digest=digest)
    if not side.run.store_text:
        return OverrideEntry(override, score.judged)
    said = None if metric.stage == "retrieval" else shortened(answer.text, _LONGEST_QUOTE)
    return OverrideEntry(override, score.judged, shortened(case.question, _LONGEST_QUOTE), said)


def _as_on_main(view: CaseView, names: Sequence[str]) -> Iterator[str]:
    """Yields METRIC=VALUE with main's score, for those of the metrics that can be overridden."""
    for name in names:
        mains = view.main.entry.score(name).value if view.main else None
        if mains is not None and can_override(view.now.run.metrics[name]):
            is_binary = definition_of(view.now.run.metrics[name]).binary
            yield f"{name}={round(mains, 0 if is_binary else 2):g}"


def _summary(entries: Sequence[OverrideEntry], after: CaseView | None, path: Path) -> Iterator[str]:
    for entry in entries:
        one, judged = entry.override, wording.score(entry.judged)
        told = "as the judge has it" if entry.judged == one.value else f"where the judge gave {judged}"
        yield f"{one.id}: {one.metric} is {wording.score(one.value)}, {told}."
    if said := next((entry.answer for entry in entries if entry.answer), None):
        yield f'It holds for this answer only: "{one_line(said, 200)}"'
    if after and after.change and after.change.direction == "worse":
        names, given = after.change.broke or [*after.change.scores], {entry.override.metric for entry in entries}
        is_raised = any(entry.override.value > (entry.judged or 0) for entry in entries)
        yield f"The case is {'still ' * is_raised}worse than main's on {wording.listed(names)}."
        if is_raised and (pairs := [*_as_on_main(after, [name for name in names if name not in given])]):
            yield f"If the judge is wrong there too, run this again with: {shlex.join(pairs)}"
    yield f"Saved in {os.path.relpath(path)}. Commit it with the change, and the comment will list it."
