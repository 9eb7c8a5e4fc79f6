"""promptfoo's tests and results: `vars` become columns, and assertions become the reference and the text checks."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from gate.datasets.cells import regex_fault
from gate.datasets.formats import rows_of
from gate.datasets.roles import Role, any_role_of, role_of
from gate.datasets.rows import FileRow, Table
from gate.reading import typed

OUTPUT_COLUMN = r"\[.+?\] (?s:.+)"
"""A sheet of results names each column of outputs by its provider and its prompt."""

_FILE = "file://"
_ASSERTIONS: dict[str, Role] = {
    "factuality": "reference",
    "model-graded-factuality": "reference",
    "equals": "reference",
    "similar": "reference",
    "contains": "contains",
    "icontains": "contains",
    "contains-all": "contains",
    "icontains-all": "contains",
    "not-contains": "not_contains",
    "not-icontains": "not_contains",
    "not-contains-any": "not_contains",
    "not-icontains-any": "not_contains",
    "regex": "regex",
}
_OTHER_ASSERTIONS = (
    r"(?:not-)?(?:(?:is|i?contains|context|llm|model-graded|answer|starts|rouge|g)-[a-z-]+"
    r"|javascript|python|fn|eval|grade|levenshtein|latency|cost|perplexity|webhook|classifier|moderation|file"
    r"|equals|regex|similar)"
)
# Anything else before a colon, as in "Note: ...", is part of an expected text.
_IN_A_CELL = re.compile(rf"({'|'.join(_ASSERTIONS)}|{_OTHER_ASSERTIONS})(?:\([\d.]+\))?(?::(.*))?", re.S)
_EXPECTED = re.compile(r"__expected\d*", re.I)
_LISTED = re.compile(r'\s*"((?:[^"\\]|\\.|"")*+)"\s*(?=,|$)|([^,]+)', re.S)
_ESCAPED = re.compile(r'\\(["\\])|"(")')
_MAX_VARIABLES = 10  # in one value, which could otherwise grow with the square of the file
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def configured_tests(table: Table) -> Iterator[FileRow]:
    """Yields the tests of a configuration, each with the `defaultTest` that applies to all."""
    for config in table.rows:
        tests, defaults = config.get("tests"), config.get("defaultTest")
        if not isinstance(tests, list) or any(isinstance(test, str) and _FILE in test for test in tests):
            raise config.error("tests", "points to another file", "name that file as the dataset")
        if isinstance(defaults, str):
            table.note(f"`defaultTest` is in {defaults[:200]}, so its assertions are not checked.")
        if config.get("scenarios"):
            table.note("the `scenarios` are not read.")
        for test in rows_of(tests, config.file, config.format):
            yield test.with_cells({"vars": {}, **test, "defaultTest": defaults})


def results(table: Table) -> Iterator[FileRow]:
    """Turns each result into its test, with what the provider said. Several prompts or providers become tags."""
    is_several = len({str(row.get("promptIdx")) for row in table.rows}) > 1
    for row in table.rows:
        test, reply, provider = (row.mapping(key) or {} for key in ("testCase", "response", "provider"))
        cells = {key: test[key] for key in ("description", "assert", "metadata") if test.get(key)}
        cells |= {"vars": row.get("vars") or test.get("vars")}
        if isinstance(milliseconds := typed(row.get("latencyMs")), int | float) and not reply.get("cached"):
            cells["latency"] = str(milliseconds / 1000)
        if tokens := row.with_cells(reply).mapping("tokenUsage"):
            names = {"input_tokens": "prompt", "output_tokens": "completion", "total_tokens": "total"}
            cells["usage"] = {ours: tokens[theirs] for ours, theirs in names.items() if theirs in tokens} or None
        if is_several:
            name = provider.get("label") or provider.get("id") or "prompt"
            cells |= {"tags": [f"{name} {row.get('promptIdx')}"], "group": f"test {row.get('testIdx')}"}
        yield row.rewritten(cells)


def sheet_results(table: Table) -> Iterator[FileRow]:
    """Yields a case for each output. The variables stand left of the first output, and grades between the outputs."""
    names = list(table.columns)
    outputs = [name for name in names if re.fullmatch(OUTPUT_COLUMN, name)]
    for (test, row), (number, output) in product(enumerate(table.rows), enumerate(outputs)):
        cells = {name: row.get(name) for name in names[: names.index(outputs[0])]} | {"actual_output": row.get(output)}
        if len(outputs) > 1:
            cells |= {"tags": [f"{output[1:].partition(']')[0]} {number}"], "group": f"test {test}"}
        yield row.rewritten(cells)


def tests(table: Table) -> Iterator[FileRow]:
    """Yields a case for each test, or for each question of a test that lists several."""
    unread: set[str] = set()
    for row in table.rows:
        defaults = row.with_cells(row.mapping("defaultTest") or {})
        variables = (defaults.mapping("vars") or {}) | (row.mapping("vars") or {})
        if len(variables) == 1 and not role_of(next(iter(variables))):
            variables["question"] = next(iter(variables.values()))
        own = {key: cell for key, cell in row.items() if key not in ("vars", "assert", "defaultTest")}
        cells = {key: cell for key, cell in own.items() if not _EXPECTED.fullmatch(key)} | variables
        for asked in _each_question(cells):
            case = row.rewritten(asked | _expectations([*_assertions(defaults), *_assertions(row)], asked, unread))
            for column in (name for name in case if role_of(name) in ("question", "reference")):
                if isinstance(case[column], str) and case[column].startswith(_FILE):
                    raise row.error(column, "points to another file", "write the text itself")
            yield case
    if unread:
        table.note(f"these promptfoo assertions are not checked: {', '.join(sorted(unread))}.")


def _each_question(cells: dict[str, Any]) -> list[dict[str, Any]]:
    for name, cell in cells.items():
        if any_role_of(name) == "question" and isinstance(cell, list) and all(isinstance(one, str) for one in cell):
            return [cells | {key: one for key, same in cells.items() if same is cell} for one in cell]
    return [cells]


def _expectations(assertions: list[tuple[str, Any]], cells: dict[str, Any], unread: set[str]) -> dict[str, list[Any]]:
    """Gives the fields that the assertions set. Those that ragate cannot apply are described in `unread`."""
    found: dict[str, list[Any]] = {}
    for kind, value in assertions:
        values = [_filled(each, cells) for each in (value if isinstance(value, list) else [value])]
        if kind not in _ASSERTIONS:
            unread.add(kind)
        elif obstacle := next(filter(None, map(_obstacle, values)), None):
            unread.add(f"{kind} ({obstacle})")
        elif kind == "regex" and any(map(regex_fault, values)):
            unread.add("regex (only JavaScript can read it)")
        else:
            is_list = kind.endswith(("-all", "-any")) and isinstance(value, str)
            found.setdefault(_ASSERTIONS[kind], []).extend(_split(values[0]) if is_list else values)
    return found


def _obstacle(value: Any) -> str | None:
    """Says why a value is not the text to look for, since looking for it would be a check that cannot fail."""
    if not isinstance(value, str) or not value.strip():
        return "its value is no text"
    if value.strip().startswith((_FILE, "package:")):
        return f"its value is in {value.strip()[:200]}"
    return "its value is a template" if "{{" in value or "{%" in value else None


def _assertions(row: FileRow) -> Iterator[tuple[str, Any]]:
    listed = row.get("assert")
    for assertion in listed if isinstance(listed, list) else ():
        if isinstance(assertion, dict):
            kind = row.with_cells(assertion).text("type") or "untyped"
            yield f"{kind} (it has a transform)" if assertion.get("transform") else kind, assertion.get("value")
    for column in row:
        if _EXPECTED.fullmatch(column) and not row.is_blank(column):
            parts = _IN_A_CELL.fullmatch(row.text(column))
            if parts is None or (parts[2] is None and "-" not in parts[1]):
                yield "equals", row.text(column)
            else:
                yield parts[1], parts[2] or ""


def _split(text: str) -> list[str]:
    """Splits a list at its commas, as promptfoo does: not at those within double quotes."""
    return [_ESCAPED.sub(r"\1\2", quoted) if quoted else bare for quoted, bare in _LISTED.findall(text)]


def _filled(value: Any, cells: dict[str, Any]) -> Any:
    """Replaces each `{{name}}` in an assertion's value with that variable of the test."""
    if not isinstance(value, str) or "{{" not in value:
        return str(value).lower() if isinstance(value, bool) else value
    return _VARIABLE.sub(lambda name: str(cells.get(name[1]) or name[0]), value, count=_MAX_VARIABLES)
