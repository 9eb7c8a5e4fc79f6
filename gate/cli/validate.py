"""The commands that check a spec: `ragate validate` and `ragate schema`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from gate.cli.session import open_job, spec_option, warn
from gate.metrics.asking import history_of
from gate.pipeline import Job, Preflight, preflight, read_template, run_to_end
from gate.pipeline.plan import Plan, make_plan
from gate.pipeline.preflight import check_files
from gate.records.rules import AUTO
from gate.records.runs import CorpusState
from gate.report import as_log_text, wording
from gate.spec import Spec, load_spec
from gate.spec.schema import json_schema
from gate.verdict import MOST_RERUNS, REPEATS

_EXCERPT_LENGTH = 100
_TURNS_SHOWN = 2
_RERUNS = (
    f"up to {MOST_RERUNS} more answers for each case that breaks or is fixed; "
    f"if the app's answers vary, a first baseline takes {1 + REPEATS} full runs"
)
_PAGES_SHOWN = 50


@click.command("validate")
@spec_option
@click.option("--files-only", is_flag=True, help="Check all that needs neither the app nor the judge to be started.")
def validate_command(spec_path: Path, files_only: bool) -> None:
    """Check the spec and the dataset, try the app and the judge on one case, and estimate a full run."""
    spec = load_spec(spec_path)
    if template := read_template(spec):
        template.check()
    _print_row("Spec", f'{spec_path}, named "{spec.name}"')
    with open_job(spec) as job:
        plan = make_plan(job)
        _print_row("Dataset", _describe_cases(plan))
        for heading, text in _describe_corpus(plan.corpus) if plan.corpus else ():
            _print_row(heading, text)
        for note in (*plan.notes, *_unused_tags(spec, plan)):
            warn(note)
        if files_only:
            run_to_end(check_files(job, plan))
            _print_row("Metrics", ", ".join(plan.metrics))
            return
        tried = run_to_end(preflight(replace(job, dataset=plan.dataset)))
    for heading, text in _describe_trial(job, tried):
        _print_row(heading, text)
    _print_row("Full run", _describe_estimate(tried))
    if spec.gate.trials == AUTO and spec.target and not spec.target.recorded:
        _print_row("Reruns", _RERUNS)
    for note in tried.notes:
        if note not in plan.notes:
            warn(note)


def _print_row(heading: str, text: str) -> None:
    click.echo(click.style(f"{heading} ".ljust(11), bold=True) + as_log_text(text))


def _describe_cases(plan: Plan) -> str:
    cases = plan.cases
    counts = {
        "with a reference": sum(bool(case.reference) for case in cases),
        "with relevant ids": sum(bool(case.relevant_ids) for case in cases),
        "with evidence": sum(bool(case.evidence) for case in cases),
        "with a recorded answer": len(plan.dataset.answers),
        "with text checks": sum(case.checks is not None for case in cases),
        "with earlier turns": sum(bool(case.history) for case in cases),
        "with facts": sum(bool(case.facts) for case in cases),
        "with an access rule": sum(case.has_access_rules for case in cases),
        "with expected or forbidden tools": sum(bool(case.expected_tools or case.forbidden_tools) for case in cases),
        "that must pass": sum(case.must_pass for case in cases),
        "critical": sum(case.critical for case in cases),
        "unanswerable": sum(case.unanswerable for case in cases),
    }
    parts = [f"{number:,} {what}" for what, number in counts.items() if number or what == "with a reference"]
    return f"{wording.count(len(cases), 'case')}: {', '.join(parts)}"


def _describe_corpus(corpus: CorpusState) -> Iterator[tuple[str, str]]:
    """Lists every stale case, and the first of the documents that no case quotes."""
    stale, uncovered = corpus.stale, corpus.uncovered
    counts = f"{len(uncovered):,} that no case quotes; {wording.count(len(stale), 'stale case')}"
    yield "Corpus", f"{wording.count(len(corpus.pages), 'document')}, {counts}"
    for case, pages in stale.items():
        sources = ", ".join(filter(None, pages))
        yield "  stale", f"{case}: its quote{f' from {sources}' if sources else ''} is in no document"
    for page in uncovered[:_PAGES_SHOWN]:
        yield "  no case", page
    if uncovered:
        more = f"and {len(uncovered) - _PAGES_SHOWN:,} more; " if len(uncovered) > _PAGES_SHOWN else ""
        yield "", f"{more}`ragate generate` adds cases for these first"


def _unused_tags(spec: Spec, plan: Plan) -> Iterator[str]:
    tags = {tag for case in plan.cases for tag in case.tags}
    for name, limit in spec.limits.items():
        for tag in sorted(limit.tags.keys() - tags):
            place = spec.where("limits", name, "tags", tag)
            yield f'{place}: no case has the tag "{tag}", so its limit checks nothing.'


def _describe_trial(job: Job, tried: Preflight) -> Iterator[tuple[str, str]]:
    """Describes the tried case. Its texts are shown, so that a column read in the wrong role is seen at once."""
    case, answer = tried.case, tried.trial.answer
    yield "Tried", case.id
    if job.store_text:
        for turn in history_of(case, answer)[-_TURNS_SHOWN:]:
            yield f"  {turn.role}", _excerpt(turn.content)
        yield "  question", _excerpt(case.question)
        if case.reference:
            yield "  expected", _excerpt(case.reference[0])
        yield "  answer", _excerpt(answer.text)
    if answer.contexts:
        first = f"; the first: {_excerpt(answer.contexts[0].text)}" if job.store_text else ""
        yield "  contexts", f"{len(answer.contexts)}{first}"
    else:
        yield "  contexts", "none"
    yield "Judge", tried.judge.label
    width = max(map(len, tried.trial.scores))
    for name, score in tried.trial.scores.items():
        shown = f"skipped: {score.skipped}" if score.skipped else wording.score(score.value, name)
        yield "", f"{name.ljust(width)}  {shown}"


def _describe_estimate(tried: Preflight) -> str:
    usage = tried.usage
    time = f"about {wording.duration(max(tried.seconds, 1))}"
    if tried.judge.free:
        return f"no judge requests, free, {time}"
    cost = "cost unknown (set `judge.prices`)" if usage.cost_usd is None else f"about {wording.dollars(usage.cost_usd)}"
    tokens = f"{usage.input_tokens + usage.output_tokens:,} tokens"
    return f"{wording.count(usage.requests, 'judge request')}, {tokens}, {cost}, {time}; less once findings are cached"


def _excerpt(text: str) -> str:
    line = " ".join(text[: 10 * _EXCERPT_LENGTH].split())
    return line if len(line) <= _EXCERPT_LENGTH else f"{line[: _EXCERPT_LENGTH - 3]}..."


@click.command("schema")
def schema_command() -> None:
    """Print the spec's JSON Schema.

    For completion in an editor, save it as ragate.schema.json and start the spec with this line:

    \b
    # yaml-language-server: $schema=ragate.schema.json
    """
    click.echo(json.dumps(json_schema(), indent=2))
