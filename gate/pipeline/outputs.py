"""Writes the files of the `out` folder, also when a failure stopped the gate."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from gate.errors import RagateError
from gate.files import STATE_FOLDER, check_writable, discard, state_folder, write_atomically
from gate.pipeline.gate import NotRecordedError
from gate.pipeline.job import Job
from gate.reading import read_text
from gate.records.decisions import Reason
from gate.records.outcomes import Outcome
from gate.report import UserTemplate, View, render_comment, render_junit, result_data
from gate.report.html import html_chunks
from gate.report.result import json_chunks
from gate.secrets import Redactor
from gate.spec import Spec, load_spec
from gate.storage.change import visibility
from gate.storage.runfile import write_run
from gate.verdict import amend, decide

_NAME_LINE = re.compile(r"""^["']?name["']?[^\S\n]*:[^\S\n]*["']?(\w[\w.-]{0,99})""", re.MULTILINE)


def failure(error: Exception, spec_path: Path, env: Mapping[str, str], clean: Callable[[str], str]) -> Outcome:
    """Makes the outcome of a gate that raised `error`. `clean` takes secrets out of the message."""
    if isinstance(error, NotRecordedError):
        is_said = error.outcome.decision.verdict == "error"
        return error.outcome if is_said else with_error(error.outcome, error, clean)
    shown = explained(error) if stores_text(spec_path, env) else explained(error).without_text()
    return Outcome(name=_presumed_name(spec_path), decision=decide(None, known=[_bad_input(shown, clean)]))


def with_error(outcome: Outcome, error: RagateError, clean: Callable[[str], str]) -> Outcome:
    """Puts an error at the head of an outcome. Whatever was evaluated stays in the report, under it."""
    return outcome.replace(decision=amend(outcome.decision, _bad_input(error.without_text(), clean)))


def _bad_input(error: RagateError, clean: Callable[[str], str]) -> Reason:
    return Reason.of(
        "input", "error", message=clean(str(error)), file=error.file and clean(error.file), line=error.line
    )


def explained(error: Exception) -> RagateError:
    """Words a fault of ragate's own for a report. Its message is left out, because it may quote a private text."""
    if isinstance(error, RagateError):
        return error
    return RagateError(f"ragate itself failed with {type(error).__name__}", fix="please report it, with the log")


def stores_text(spec_path: Path, env: Mapping[str, str]) -> bool:
    """Tells whether the reports may hold the user's texts, by a spec that may not load."""
    with suppress(OSError, RagateError):
        if spec_path.is_file():
            return Job(load_spec(spec_path), env).store_text
    return visibility(env) != "public"


def logs_text(spec_path: Path, env: Mapping[str, str]) -> bool:
    """Tells whether a printed error may quote the user's texts. On their own machine it always may."""
    return visibility(env) == "local" or stores_text(spec_path, env)


def _presumed_name(spec_path: Path) -> str:
    """Finds the name in a spec that may not load, so that its error replaces that spec's comment and no other."""
    with suppress(OSError, RagateError):
        if not spec_path.is_file():  # a pipe cannot be read twice
            return "default"
        if found := _NAME_LINE.search(read_text(spec_path, spec_path.name).text):
            return found[1]
        return load_spec(spec_path).name
    return "default"


_REPORTS = ("result.json", "junit.xml", "report.md", "report.html")


def out_folder(spec_path: Path, out: Path | None) -> Path:
    """Names the folder for the reports, without making it."""
    return out or spec_path.parent / STATE_FOLDER / "out"


def default_out(folder: Path) -> Path:
    """Names the folder for the reports of a spec in `folder`, and makes sure that git ignores it."""
    return state_folder(folder) / "out"


def read_template(spec: Spec) -> UserTemplate | None:
    """Reads and checks the spec's comment template, so that a fault in it is found before the run is paid for."""
    if spec.comment_template is None:
        return None
    try:
        template = UserTemplate(
            read_text(spec.folder / spec.comment_template, spec.comment_template).text, spec.comment_template
        )
    except RagateError as error:
        raise RagateError(
            f"{spec.comment_template} cannot be read",
            place=spec.where("comment_template"),
            fix="name a text file, by its path from the spec",
        ) from error
    template.check()
    return template


def write_outputs(outcome: Outcome, out: Path, template: UserTemplate | None = None) -> None:
    """Writes the run and all of its reports, or leaves no report if one of them cannot be written.

    The run goes first, because it is what was paid for; with no run, an earlier run.json is left as it is.
    result.json goes last, so that even a killed process leaves a verdict only with everything that backs it.
    """
    clear_reports(out)
    view = View(outcome)
    try:
        if outcome.run:
            write_run(out / "run.json", outcome.run)
        write_atomically(out / "report.html", html_chunks(view))
        write_atomically(out / "report.md", render_comment(view, template=template))
        write_atomically(out / "junit.xml", render_junit(view))
        write_atomically(out / "result.json", chain(json_chunks(result_data(view)), ["\n"]))
    except BaseException:
        clear_reports(out)
        raise


def clear_reports(out: Path) -> None:
    """Removes every file that states a verdict. Removing needs no free space, so it works on a full disk too."""
    for name in _REPORTS:
        discard(out / name)


@contextmanager
def replacing_reports(spec_path: Path, out: Path | None, env: Mapping[str, str]) -> Iterator[Path]:
    """Yields the `out` folder with no report in it. If the block fails, the reports say so, where they can be written.

    The old reports go before any work starts, so that no failure, not even a kill, leaves an earlier pass standing.
    """
    folder = out_folder(spec_path, out)
    clear_reports(folder)
    try:
        if out or spec_path.is_file():  # a mistyped --spec leaves no folder behind
            check_writable(out or default_out(spec_path.parent))
        yield folder
    except Exception as error:
        with suppress(RagateError, OSError):
            if folder.is_dir():
                write_outputs(failure(error, spec_path, env, Redactor(env)), folder)
        if isinstance(error, RagateError) and error.public_wording and not logs_text(spec_path, env):
            raise error.without_text() from None
        raise
