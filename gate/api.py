"""The gate from Python: `gate.run`, for scripts, notebooks and pytest."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gate.errors import RagateError
from gate.pipeline import Job, local_change, read_template, replacing_reports, run_gate, write_outputs
from gate.records.decisions import EXIT_CODES, Cause, Verdict
from gate.report import render_comment, result_data
from gate.signals import cleaning_up_on_sigterm
from gate.spec import load_spec

if TYPE_CHECKING:
    import pandas

_log = logging.getLogger("ragate")


class Result:
    """A run's verdict. `metrics` and `cases` are as in `result.json`; `report` is the comment's Markdown."""

    def __init__(self, data: dict[str, Any], report: str) -> None:
        self.verdict: Verdict = data["verdict"]
        self.overall: float | None = data["overall"]
        self.verdict_overall: float | None = data["verdict_overall"]
        self.cause: Cause | None = data["cause"]
        self.metrics: dict[str, dict[str, Any]] = data["metrics"]
        self.cases: list[dict[str, Any]] = data["cases"]
        self.report = report

    def __repr__(self) -> str:
        return f"<Result {self.verdict}: {len(self.cases)} cases, {len(self.metrics)} metrics>"

    def check(self) -> None:
        """Raises `AssertionError` with the report if the verdict is `fail` or `error`."""
        __tracebackhide__ = True
        if EXIT_CODES[self.verdict]:
            raise AssertionError(self.report)

    def to_pandas(self) -> "pandas.DataFrame":
        """Returns a table with a row for each case, and a column for each metric."""
        try:
            import pandas
        except ImportError as error:
            raise RagateError("to_pandas needs pandas", fix="install ragate with its [pandas] extra") from error
        texts = ("id", "question", "reference", "answer", "contexts")
        return pandas.DataFrame([{**{key: case[key] for key in texts}, **case["scores"]} for case in self.cases])


def run(
    spec_path: str | os.PathLike[str] = "ragate.yml",
    baseline: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Result:
    """Does what `ragate run` does. Bad input raises `RagateError`; the app's prints go to the logger "ragate"."""
    path, env = Path(spec_path), dict(os.environ)
    with cleaning_up_on_sigterm(), replacing_reports(path, None if out is None else Path(out), env) as folder:
        spec = load_spec(path)
        template = read_template(spec)
        job = Job(spec, env, log=_log.info, warn=_log.warning)
        outcome = run_gate(local_change(spec), job, against=None if baseline is None else os.fspath(baseline)).outcome
        write_outputs(outcome, folder, template)
    return Result(result_data(outcome), render_comment(outcome, template=template))
