"""The step's log. Everything that the action prints goes through it, on one stream."""

import io
from collections.abc import Mapping
from traceback import format_exception

from gate.errors import RagateError
from gate.github import AnnotationLevel, annotation
from gate.records.outcomes import Outcome
from gate.report import as_log_text
from gate.secrets import Redactor

_PROGRESS_LINES = 4


class Log:
    """Prints with secrets masked, and escapes users' text so that the runner takes none of it for a command."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.redact = Redactor(env)
        """Replaced once the spec has named its own secrets."""
        self._last_progress: tuple[str, int] | None = None

    def text(self, text: str) -> None:
        print(self._clean(text), flush=True)

    def annotate(self, level: AnnotationLevel, message: str, file: str | None = None, line: int | None = None) -> None:
        command = annotation(level, self._clean(message), title="ragate", file=file and self._clean(file), line=line)
        print(command, flush=True)

    def warn(self, message: str) -> None:
        self.annotate("warning", message)

    def traceback(self, error: Exception) -> None:
        """Prints the traceback of a bug in ragate. Nothing is printed for bad input."""
        if not isinstance(error, RagateError):
            self.text("".join(format_exception(error)))

    def progress(self, phase: str, done: int, total: int) -> None:
        """Prints a few lines for each phase, because a log cannot redraw a bar."""
        step = (phase, done * _PROGRESS_LINES // max(total, 1))
        if step != self._last_progress:
            self._last_progress = step
            self.text(f"{phase}: {done} of {total}")

    def masked(self, outcome: Outcome) -> Outcome:
        """Masks the secrets in an outcome. The names of the spec and of its metrics are public, so they stay."""
        return self.redact.without_words.sparing(" ".join([outcome.name, *outcome.decision.metrics])).mask(outcome)

    def outcome(self, outcome: Outcome) -> None:
        from rich.console import Console

        from gate.report.terminal import summary

        page = io.StringIO()
        Console(file=page, width=120, color_system=None).print(summary(outcome))
        self.text("\n".join(line.rstrip() for line in page.getvalue().splitlines()))

    def _clean(self, text: str) -> str:
        return as_log_text(self.redact(text))
