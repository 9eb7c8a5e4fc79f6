"""`ragate add`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from gate.cli.destination import Destination
from gate.cli.session import spec_option, warn
from gate.datasets import asked_digest, file_to_extend, read_traces
from gate.errors import RagateError
from gate.reading import clean
from gate.records.cases import Case
from gate.report import as_log_text, wording
from gate.spec import Spec, load_spec


@click.command("add")
@spec_option
@click.option("--question", help="The question of one new case.")
@click.option("--reference", "references", multiple=True, help="Its right answer. Repeat it for other accepted ones.")
@click.option(
    "--from",
    "source",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="OpenInference or OTLP spans, an export of Langfuse, LangSmith or MLflow, or a JSONL log.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="The file to add to.  [default: the dataset]"
)
def command(
    spec_path: Path, question: str | None, references: tuple[str, ...], source: Path | None, out: Path | None
) -> None:
    """Add cases to the dataset, by hand or from traces and logs. What it already asks is skipped."""
    offered = _offered(question, references, source)
    spec = load_spec(spec_path) if spec_path.exists() or out is None else None
    path = out or _default_file(spec, spec_path)
    if source and path.resolve() == source.resolve():
        raise RagateError("is also the file to add to", place=str(source), fix="name another with `--out cases.jsonl`")
    with Destination(path, spec).locked() as destination:
        known = {_asked(case) for case in destination.cases}
        new = []
        for case in offered:
            if (asked := _asked(case)) not in known:
                known.add(asked)
                new.append(case)
        if new:
            destination.append([_as_row(case) for case in new])
    click.echo(as_log_text("\n".join(_summary(offered, new, destination))))


def _offered(question: str | None, references: Sequence[str], source: Path | None) -> list[Case]:
    if source is not None:
        if question is not None or references:
            raise click.UsageError("--from takes neither --question nor --reference; add the references in the file")
        traced = read_traces(source)
        for note in traced.notes:
            warn(note)
        return list(traced.cases)
    if question is None or not question.strip():
        raise click.UsageError('give --question "..." or --from FILE')
    accepted = tuple(clean(text).strip() for text in references if text.strip())
    return [Case(id="", question=clean(question).strip(), reference=accepted)]


def _default_file(spec: Spec | None, spec_path: Path) -> Path:
    if spec is None or spec.dataset is None:
        raise RagateError("names no dataset", place=str(spec_path), fix="add a line such as `dataset: cases.jsonl`")
    if not spec.dataset.paths:
        return spec_path
    path = file_to_extend(spec.dataset, spec.folder)
    if path is None:
        fix = "name a file that it would match, with `--out`"
        raise RagateError("the dataset's pattern matches no file", place=spec.where("dataset"), fix=fix)
    return path


def _asked(case: Case) -> str:
    return asked_digest(case.replace(question=case.question.casefold()))


def _as_row(case: Case) -> dict[str, Any]:
    row: dict[str, Any] = {"question": case.question}
    if case.history:
        row["history"] = [message.model_dump() for message in case.history]
    if case.reference:
        row["reference"] = case.reference[0] if len(case.reference) == 1 else list(case.reference)
    if case.id:
        row["metadata"] = {"trace": clean(case.id)}
    return row


def _summary(offered: Sequence[Case], new: Sequence[Case], destination: Destination) -> Iterator[str]:
    spec, shown, skipped = destination.spec, destination.name, len(offered) - len(new)
    followups = sum(bool(case.history) for case in new)
    with_turns = f", {followups:,} with earlier turns" if followups else ""
    yield f"Added {wording.count(len(new), 'case')} to {shown}{with_turns}." if new else "Added no case."
    if skipped:
        yield f"Skipped {wording.count(skipped, 'question')} that the set already has."
    if not new:
        return
    if lacking := sum(not case.reference for case in new):
        which = "it" if len(new) == 1 else f"{lacking:,} of them"
        yield f"Write a `reference` for {which}, or correctness is not measured."
    if any(case.id or case.history for case in new):
        yield "These are real users' words: look for personal data before you commit them."
    if spec and spec.dataset and spec.target is None and not destination.is_spec:
        yield "The spec has no `target`, so each new case also needs its `answer`."
    if advice := destination.how_to_include():
        yield advice
