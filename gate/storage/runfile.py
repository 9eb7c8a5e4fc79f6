"""Reads and writes a run as JSON. `run.json`, baseline files, the data branch and the history share the format."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

import gate.metrics.requests  # noqa: F401 (it defines the kinds of finding that a run holds)
from gate.errors import RagateError
from gate.files import write_atomically
from gate.reading import well_formed
from gate.records.findings import AnyFinding, Finding
from gate.records.runs import LARGEST_SCORE, RUN_FORMAT, CaseRun, Run, Score

_CASES, _CASES_END, _FINDINGS, _END = b'"cases": [\n', b"],\n", b'"findings": {\n', b"}}\n"
_FINDING = TypeAdapter(dict[str, AnyFinding])
_RESTORE = "restore it from version control, or delete it and record a new one with `ragate baseline update`"


class DamagedRunError(RagateError):
    """The file is one that no ragate could read. A file that a newer ragate wrote is not damaged."""


def dump_run(run: Run) -> bytes:
    return b"".join(run_chunks(run))


def run_chunks(run: Run) -> Iterator[bytes]:
    """Yields the run as JSON with one case or finding a line, so that a committed baseline has readable diffs."""
    head = run.model_dump(mode="json", exclude={"cases", "findings"})
    lines = [f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}," for key, value in head.items()]
    yield "\n".join(["{", *lines, ""]).encode() + _CASES
    yield from _one_a_line(entry.model_dump_json(exclude_defaults=True) for entry in run.cases)
    yield b"\n" + _CASES_END + _FINDINGS
    yield from _one_a_line(
        f'{json.dumps(key)}: {{"kind":"{finding.kind}",{finding.model_dump_json(exclude_defaults=True)[1:]}'
        for key, finding in sorted(run.findings.items())
    )
    yield b"\n" + _END


def _one_a_line(items: Iterable[str]) -> Iterator[bytes]:
    for position, item in enumerate(items):
        yield (f",\n{item}" if position else item).encode()


def parse_run(data: bytes, place: str) -> Run:
    """Reads a run from JSON in UTF-8, UTF-16 or UTF-32. Errors name `place` as where the bytes came from."""
    run = _as_written(data) or _with_care(data, place)
    if flaw := next(_flaws(run), None):
        raise DamagedRunError(f"is damaged: {flaw}", place=place, fix=_RESTORE)
    return run


def _as_written(data: bytes) -> Run | None:
    """Reads what `run_chunks` wrote, a line at a time. Parsing a large run at once takes twice its memory."""
    lines = io.BytesIO(data)

    def until(end: bytes) -> Iterator[bytes]:
        return (line.rstrip(b",\n") for line in takewhile(end.__ne__, lines))

    with suppress(ValueError, KeyError, RecursionError):
        head = _well_formed_json(json.loads(b"".join(takewhile(_CASES.__ne__, lines)) + b'"cases": []}'))
        if head["format"] in range(1, RUN_FORMAT + 1):
            cases = tuple(map(CaseRun.model_validate_json, until(_CASES_END)))
            findings: dict[str, Finding] = {}
            if next(lines, None) == _FINDINGS:
                for line in filter(None, until(_END)):
                    findings |= _FINDING.validate_json(b"{%b}" % line)
                if data.endswith(_END) and not lines.read():
                    return Run.model_validate(head).replace(cases=cases, findings=findings)
    return None


def _with_care(data: bytes, place: str) -> Run:
    """Reads a run that an editor saved in another way, or says what is wrong with it."""
    try:
        content = _well_formed_json(json.loads(data))
    except (ValueError, RecursionError) as error:
        raise DamagedRunError(f"is damaged: {_damage(data, error)}", place=place, fix=_RESTORE) from error
    _check_format(content, place)
    try:
        return Run.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise DamagedRunError(f"is damaged at {where}: {first['msg']}", place=place, fix=_RESTORE) from error


def _well_formed_json(value: Any) -> Any:
    """Replaces lone surrogates in every text. A JSON escape can spell one, and the run could not be written again."""
    if isinstance(value, dict):
        return {well_formed(key): _well_formed_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_well_formed_json(item) for item in value]
    return well_formed(value) if isinstance(value, str) else value


def _damage(data: bytes, error: Exception) -> str:
    """Says why the bytes are not JSON, naming the two ways in which git commonly leaves them so."""
    if b"\n<<<<<<< " in b"\n" + data:
        return "it holds an unresolved merge conflict"
    if data.startswith(b"version https://git-lfs"):
        return "it is a Git LFS pointer, whose file was not fetched"
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON at line {error.lineno}"
    return "it is not JSON text"


def _check_format(content: Any, place: str) -> None:
    """Refuses a newer format, and JSON that is no run. A `result.json` has a `format` too, and is easily mistaken."""
    version = content.get("format") if isinstance(content, dict) else None
    if isinstance(version, int) and version > RUN_FORMAT:
        raise RagateError(
            f"has format {version}, and this ragate reads up to {RUN_FORMAT}", place=place, fix="upgrade ragate"
        )
    is_known = version in range(1, RUN_FORMAT + 1)
    if not is_known or "judge" not in content or ("verdict" in content and "id" not in content):
        raise DamagedRunError("is not a ragate run", place=place, fix="name a run.json or a baseline file")


def read_run(path: Path) -> Run:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise RagateError(
            f"cannot be read ({error.strerror})", place=str(path), fix="name a run.json or a baseline file"
        ) from error
    return parse_run(data, str(path))


def write_run(path: Path, run: Run) -> None:
    write_atomically(path, run_chunks(run))


def _flaws(run: Run) -> Iterator[str]:
    """Yields what is wrong with a run that fits its schema, as an edit by hand or a merge by git can leave it."""
    if run.commit and not re.fullmatch("[0-9a-f]+", run.commit.sha):
        yield "its commit is not a git hash"
    if not run.cases and run.shard is None:
        yield "it has no cases"
    if run.shard and run.shard.index > run.shard.count:
        yield f"it is shard {run.shard.index} of {run.shard.count}"
    yield from (f'the metric "{name}" has another name' for name, metric in run.metrics.items() if metric.name != name)
    ids = Counter(entry.case.id for entry in run.cases)
    yield from (f'it has the case "{case}" {times} times' for case, times in ids.items() if times > 1)
    for entry in run.cases:
        yield from (f'the case "{entry.case.id}" has {flaw}' for flaw in _case_flaws(entry, run))
    for snapshot in run.snapshots:
        if any(len(scores) != len(snapshot.cases) for scores in snapshot.scores.values()):
            yield "an earlier baseline's scores do not match its cases"


def _case_flaws(entry: CaseRun, run: Run) -> Iterator[str]:
    for pattern in entry.case.checks.regex if entry.case.checks else ():
        try:
            re.compile(pattern)
        except re.error:
            yield "a `regex` that is not valid"
    for trial in entry.every_trial:
        yield from (f"no valid score for {name}" for name in run.metrics if not _is_valid(trial.scores.get(name)))


def _is_valid(score: Score | None) -> bool:
    """Tells whether the score has exactly one of a value, a skip and an error, and any value is within bounds."""
    if score is None or (score.value, score.skipped, score.error).count(None) != 2:
        return False
    return abs(score.value or 0) <= LARGEST_SCORE
