"""YAML as data that remembers its lines and its text as typed.

It is built from the parser's events: no tag constructs an object, nothing recurses, and aliases are weighed
before anything walks them.
"""

import re
import textwrap
from dataclasses import dataclass
from typing import Any

import yaml

from gate.errors import FilePlace, RagateError
from gate.reading.text import check_size
from gate.reading.values import MAX_DEPTH, Doubtful, Plain, check_rows, clean

MAX_YAML_BYTES = 50_000_000
MAX_YAML_VALUES = 750_000
"""YAML is slow to parse. With these limits, a file that is too large is refused within seconds."""
MAX_ALIAS_WEIGHT = 50_000_000
NODE_WEIGHT = 50
"""A value weighs this, plus one for each character of its text."""

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = {"", "~", "null", "Null", "NULL", ".nan", ".NaN", ".NAN"}
_STANDARD_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_INDENT = re.compile(r"^[ \t\xa0]+", re.M)
_BEFORE_A_VALUE = re.compile(r"^ *+(?:-[ \xa0]+)?(?:[\w-]++:[ \xa0]+)?", re.M)
_ENTRY = re.compile(r"[ -]*(?P<key>\w{1,40}):(?: +(?P<value>\w)| |$)")
_NUMBER_SIGN = re.compile(r" +#\d")
_QUOTE_IT = "put text that holds `: ` or starts with a symbol in quotes, and line up the keys of one block"


class Entries(dict[str, Any]):
    """A mapping, with the line of each key."""

    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}
        self.bare: list[str] = []
        """Keys with no colon: in `{question: Well, why?}`, the `why?`."""


class Items(list[Any]):
    """A sequence, with the line of each item."""

    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line = line
        self.lines: list[int] = []


def parse_yaml(text: str, place: str) -> Items:
    """Parses the documents in `text`, and leaves out the empty ones."""
    check_size(len(text), place, limit=MAX_YAML_BYTES)
    check_rows(text.count("\n- "), place)
    text = _with_spaces(clean(text))
    builder = _Builder(text, place)
    try:
        for event in iter(_LOADER(text).get_event, None):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, place) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
        problem = f"holds the control character U+{error.character:04X}"
        raise RagateError(problem, place=FilePlace.of(place, line), fix="delete it") from None
    return builder.documents


@dataclass(slots=True)
class _Open:
    """A mapping or sequence whose end has not come yet."""

    node: Entries | Items
    anchor: str | None
    weight_before: int
    key: str | None = None
    key_line: int = 0


class _Builder:
    def __init__(self, text: str, place: str) -> None:
        self.documents = Items()
        self._lines = _LINE_BREAK.split(text)
        self._place = place
        self._open = [_Open(self.documents, None, 0)]
        self._values = 0
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._weight = 0
        self._alias_weight = 0

    def take(self, event: Any) -> None:
        kind, line = type(event), event.start_mark.line + 1
        if kind is yaml.ScalarEvent:
            self._check_node(event, line)
            self._take_scalar(event, line)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            self._check_node(event, line)
            if len(self._open) > MAX_DEPTH:
                raise self._error(line, f"is nested more than {MAX_DEPTH} levels deep", "flatten it")
            node = Entries(line) if kind is yaml.MappingStartEvent else Items(line)
            self._open.append(_Open(node, event.anchor, self._weight))
            self._weight += NODE_WEIGHT
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            self._close(self._open.pop())
        elif kind is yaml.AliasEvent:
            self._take_alias(event.anchor or "", line)

    def _check_node(self, event: Any, line: int) -> None:
        self._values += 1
        if self._values > MAX_YAML_VALUES:
            problem = f"has more than the limit of {MAX_YAML_VALUES:,} keys and values for YAML"
            raise RagateError(problem, place=self._place, fix="split it, or save it as JSONL")
        if event.tag and event.tag != "!" and event.tag not in _STANDARD_TAGS:
            tag = event.tag.replace("tag:yaml.org,2002:", "!!")
            raise self._error(line, f"the tag {tag} is not read", "remove it, or put text that starts with ! in quotes")

    def _take_scalar(self, event: Any, line: int) -> None:
        weight = NODE_WEIGHT + len(event.value)
        self._weight += weight
        parent = self._open[-1]
        if parent.key is None and isinstance(parent.node, Entries):
            value = event.value
            if self._rest(event).lstrip()[:1] in (",", "}"):
                parent.node.bare.append(value)
        else:
            value = self._scalar(event)
        if event.anchor:
            self._anchors[event.anchor] = (value, weight)
        self._add(value, line)

    def _scalar(self, event: Any) -> str | None:
        if event.style or event.tag == "tag:yaml.org,2002:str":
            return clean(event.value)
        if event.value in _NULLS:
            return None
        if _NUMBER_SIGN.match(self._rest(event)):
            return Doubtful.of(event.value, "ends at the #, which starts a YAML comment", "put the text in quotes")
        return Plain(event.value)

    def _rest(self, event: Any) -> str:
        """Returns the next few characters on the line where a scalar ends."""
        end = event.end_mark
        return self._lines[end.line][end.column : end.column + 8] if end.line < len(self._lines) else ""

    def _take_alias(self, anchor: str, line: int) -> None:
        if anchor not in self._anchors:
            raise self._error(line, f"*{anchor} names no finished anchor", "put text that starts with * in quotes")
        value, weight = self._anchors[anchor]
        self._weight += weight
        self._alias_weight += weight
        if self._alias_weight > MAX_ALIAS_WEIGHT:
            raise self._error(line, f"aliases expand to more than {MAX_ALIAS_WEIGHT // 10**6} MB", "use fewer")
        self._add(value, line)

    def _close(self, done: _Open) -> None:
        if isinstance(done.node, Entries) and "<<" in done.node:
            self._merge(done.node)
        if done.anchor:
            self._anchors[done.anchor] = (done.node, self._weight - done.weight_before)
        self._add(done.node, done.node.line)

    def _merge(self, node: Entries) -> None:
        sources, line = node.pop("<<"), node.lines.pop("<<")
        for source in sources if isinstance(sources, list) else [sources]:
            if not isinstance(source, Entries):
                raise self._error(line, "<< can only merge mappings", "write `<<: *anchor`")
            for key, value in source.items():
                node.setdefault(key, value)
                node.lines.setdefault(key, source.lines[key])

    def _add(self, value: Any, line: int) -> None:
        parent = self._open[-1]
        if isinstance(parent.node, Items):
            if value is not None or parent.node is not self.documents:
                parent.node.append(value)
                parent.node.lines.append(line)
                check_rows(len(parent.node), self._place)
        elif parent.key is not None:
            parent.node[parent.key], parent.node.lines[parent.key] = value, parent.key_line
            parent.key = None
        elif not isinstance(value, str):
            raise self._error(line, "a key is not plain text", "put text that starts with { or [ in quotes")
        elif value in parent.node:
            problem = f'"{value}" is given twice (first on line {parent.node.lines[value]})'
            raise self._error(line, problem, "keep one, or start a new list item with `- `")
        else:
            parent.key, parent.key_line = str(value), line

    def _error(self, line: int, problem: str, fix: str) -> RagateError:
        return RagateError(problem, place=FilePlace.of(self._place, line), fix=fix)


def _with_spaces(text: str) -> str:
    """Mends indentation that has only one meaning: no-break spaces, a pasted margin, or tabs throughout."""
    if "\xa0" in text:
        text = _INDENT.sub(lambda indent: indent[0].replace("\xa0", " "), text)
        text = _BEFORE_A_VALUE.sub(lambda start: start[0].replace("\xa0", " "), text)
    if text.startswith((" ", "\t")):
        text = textwrap.dedent(text)
    if "\n\t" in text and "\n " not in text:
        text = _INDENT.sub(lambda indent: indent[0].replace("\t", "  "), text)
    return text


def _key_with_a_value_above(lines: list[str], number: int) -> str | None:
    """Finds a key that has both a value and an indented block, as when `columns:` is under `dataset: cases.csv`."""
    above = _ENTRY.match(next((line for line in reversed(lines[:number]) if line.strip()), ""))
    here = _ENTRY.match(lines[number])
    return above["key"] if above and here and above["value"] and here.start("key") > above.start("key") else None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, place: str) -> RagateError:
    # An open quote or bracket is noticed far below; the context's mark is where it was opened.
    is_unclosed = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
    mark = (error.context_mark if is_unclosed else None) or error.problem_mark
    lines = text.split("\n")
    number = min(mark.line if mark else 0, len(lines) - 1)
    if re.match(r" *\t", lines[number]):
        fix = "indent with spaces, not tabs"
    elif lines[number].startswith(("<<<<<<<", "=======", ">>>>>>>")):
        fix = "resolve the merge conflict"
    elif "nesting" in (error.problem or ""):
        fix = f"nest at most {MAX_DEPTH} levels deep"
    elif "alias" in (error.context or ""):
        fix = "put text that starts with * in quotes"
    elif key := _key_with_a_value_above(lines, number):
        fix = f"line this key up with `{key}`, or move the value after `{key}:` to an indented key of its own"
    elif "escape" in (error.problem or "") or "hexdecimal" in (error.problem or ""):
        fix = "put text that holds a backslash in single quotes"
    elif "simple key" in (error.context or ""):
        fix = "write `key: value`, with a space after the colon"
    elif is_unclosed:
        fix = "close the quote or bracket, and inside [ ] or { } put text that holds punctuation in quotes"
    else:
        fix = _QUOTE_IT
    return RagateError(f"is not valid YAML ({error.problem})", place=FilePlace.of(place, number + 1), fix=fix)
