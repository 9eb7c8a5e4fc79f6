"""Writes what a step tells its runner: outputs, the job summary and annotations."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from gate.errors import RagateError

AnnotationLevel = Literal["error", "warning", "notice"]

_MAX_MESSAGE_LENGTH = 4000
_MAX_SUMMARY_BYTES = 1_000_000  # the runner drops a summary of over 1 MiB whole
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(
    level: AnnotationLevel, message: str, *, title: str, file: str | None = None, line: int | None = None
) -> str:
    """Returns the workflow command that shows `message` on the run's page, and in the diff if it has a file."""
    properties = {"title": title, "file": file, "line": line}
    listed = ",".join(f"{key}={str(value).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items() if value)
    return f"::{level} {listed}::{message[:_MAX_MESSAGE_LENGTH].translate(_MESSAGE_ESCAPES)}"


def set_outputs(env: Mapping[str, str], outputs: Mapping[str, str]) -> None:
    _append(env, "GITHUB_OUTPUT", "".join(_output(name, value) for name, value in outputs.items()))


def _output(name: str, value: str) -> str:
    if "\n" not in value and "\r" not in value:
        return f"{name}={value}\n"
    delimiter = secrets.token_hex(16)
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"


def add_summary(env: Mapping[str, str], markdown: str) -> None:
    fitting = markdown.encode("utf-8", "replace")[:_MAX_SUMMARY_BYTES].decode("utf-8", "ignore")
    _append(env, "GITHUB_STEP_SUMMARY", f"{fitting}\n")


def _append(env: Mapping[str, str], variable: str, text: str) -> None:
    if not env.get(variable):
        return
    try:
        with Path(env[variable]).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise RagateError(f"cannot be written ({error.strerror})", place=variable) from error
