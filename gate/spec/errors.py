"""Words the errors for a spec's unknown keys and invalid values. Values are not repeated, since one may be a secret."""

import re
from collections.abc import Collection
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gate.datasets.roles import TEXT_CHECKS, role_of
from gate.errors import OptionError, RagateError
from gate.reading import Entries, fold, nearest
from gate.spec.model import Keys, SpecFile, dotted, every_key, place_of

CHECKS_ARE_PER_CASE = (
    'give each case its own, as in `contains: ["two years"]`, and they are scored as the metric `checks`'
)

_OTHER_WORDS = {
    "target": ("app",),
    "dataset": ("tests",),
    "judge": ("llm",),
    "limits": ("thresholds",),
    "min": ("threshold",),
    "path": ("file",),
    "python": ("function",),
    "body": ("json", "payload"),
    "rubric": ("criteria", "prompt"),
}
"""What other tools call some of the keys."""
_EXPECTED = {
    "string": ("must be a text", "put it in quotes"),
    "int": ("must be a whole number", None),
    "float": ("must be a number", None),
    "finite": ("must be a number", None),
    "bool": ("must be true or false", None),
    "tuple": ("must be a list", "write [a, b]"),
    "list": ("must be a list", "write [a, b]"),
    "is": ("must be a list", "start each item with `- `"),
    "dict": ("must be a mapping", "write {key: value}, or indented `key: value` lines"),
    "model": ("must be a mapping", "write {key: value}, or indented `key: value` lines"),
}
_BOUNDS = {"gt": "over {}", "ge": "{} or more", "lt": "under {}", "le": "{} or less"}
_EXAMPLES = {
    "target": "write, for example, target: {python: app.rag:answer}",
    "baseline": "write {branch: NAME}, {file: PATH} or {dir: PATH}",
    "gate.trials": "write auto, or a number from 1 to 20",
    "target.input": "write the key that takes the question, or a mapping",
    "limits": "write, for example, limits: {faithfulness: {min: 0.85}}",
}
_NUMBER_AND_UNIT = re.compile(r"[$€]?(-?\d{1,9}(?:[.,]\d{1,9})?) ?(%|s|secs?|seconds|MB|USD)?", re.I)


def advise(written: str, entries: Entries, known: Collection[str], keys: Keys) -> str:
    """Words the fix for the key `written`, found in the block `entries` at `keys`, which takes the keys `known`."""
    other_word = next((key for key, words in _OTHER_WORDS.items() if fold(written) in words), None)
    if advice := _usual_mistake(written, entries, known, keys):
        return advice
    if match := other_word if other_word in known else nearest(written, known, cutoff=0.8):
        return f'did you mean "{match}"?'
    if places := _blocks_with(other_word or written, keys):
        return f'write "{other_word}" {places}' if other_word else f"it belongs {places}"
    match = nearest(written, known, cutoff=0.7)
    return f'did you mean "{match}"?' if match else f"use one of {', '.join(known)}"


def _usual_mistake(written: str, entries: Entries, known: Collection[str], keys: Keys) -> str | None:
    if ":" in written:
        return "put a space after the colon"
    if written in entries.bare and written.isdigit():
        return "write numbers with a decimal point, not a comma"
    if fold(written) in ("apikey", "key") and "api_key_env" in known:
        return 'keep the key in an environment variable, and give its name as "api_key_env"'
    if fold(written) in ("temperature", "topp", "seed", "maxtokens") and "parameters" in known:
        return "it belongs under `judge.parameters`"
    if keys == ("dataset", "columns"):
        if role := role_of(written):
            return f'did you mean "{role}"?'
        if role := role_of(str(entries[written])):
            return f"the role comes first: {{{role}: {written[:60]}}}"
    return CHECKS_ARE_PER_CASE if role_of(written) in TEXT_CHECKS else None


def _blocks_with(key: str, keys: Keys) -> str:
    """Names the shallowest blocks that take `key`, and prefers those within the block where it was written."""
    homes = [path[:-1] for path in every_key(SpecFile) if fold(path[-1]) == fold(key) and "columns" not in path[:-1]]
    homes = [home for home in homes if home[:1] == keys[:1] or not home] or homes
    shallowest = [home for home in homes if len(home) == min(map(len, homes))]
    return " or ".join(f"under `{dotted(home)}`" if home else "at the top, not indented" for home in shallowest)


def explain(error: ValidationError, lines: dict[Keys, int], file: str) -> RagateError:
    """Explains the error that comes first in the file. Of the errors of a union's members, it takes the deepest."""
    located = [(_keys(each, lines), each) for each in error.errors(include_url=False)]
    deepest = [
        (keys, each)
        for keys, each in located
        if not any(len(other) > len(keys) and other[: len(keys)] == keys for other, _ in located[:100])
    ]
    keys, first = min(deepest, key=lambda pair: lines.get(pair[0], 0))
    problem, fix = _describe(first, keys)
    return RagateError(problem, place=place_of(keys, lines, file), fix=fix)


def _keys(error: ErrorDetails, lines: dict[Keys, int]) -> Keys:
    """Finds the keys that lead to an error, without the labels that pydantic gives the members of a union."""
    keys: Keys = ()
    for part in error["loc"]:
        if (*keys, part) in lines:
            keys = (*keys, part)
    return keys


def _describe(error: ErrorDetails, keys: Keys) -> tuple[str, str | None]:
    kind, context, key = error["type"], error.get("ctx", {}), f"`{dotted(keys)}`"
    if isinstance(refused := context.get("error"), OptionError):
        return f"{key} {refused.problem}", refused.fix
    if kind == "value_error":  # from a library that a validator calls
        return f"{key} cannot be read ({refused})", None
    if kind == "missing":
        return f"{key} needs `{error['loc'][-1]}`", "add it"
    if kind == "extra_forbidden":
        return f"{key} does not go with the other keys of its block", "remove it, or them"
    if kind == "literal_error":
        return f"{key} must be {context['expected']}".replace("'", "`"), None
    if kind.endswith("too_short") or error["input"] is None:
        return f"{key} is empty", "give it a value, or remove it"
    for name, bound in _BOUNDS.items():
        if name in context:
            return f"{key} must be {bound.format(f'{context[name]:g}')}", as_share(error["input"], context[name])
    problem, advice = _EXPECTED.get(kind.partition("_")[0], ("has a value that does not fit", "see `ragate schema`"))
    return f"{key} {problem}", _better_form(error["input"], keys, kind) or advice


def as_share(value: Any, ceiling: float) -> str | None:
    """Words the fix for a percentage that was written where a share from 0 to 1 belongs."""
    number = float(value)
    return f"write {number / 100:g} for {number:g}%" if ceiling == 1 and 1 < number <= 100 else None


def _better_form(value: Any, keys: Keys, kind: str) -> str | None:
    """Suggests how to write a value that has a unit, a decimal comma or the wrong shape."""
    number = _NUMBER_AND_UNIT.fullmatch(value) if isinstance(value, str) else None
    if keys[:1] == ("metrics",) and "rubric" in keys[2:]:
        return "write rubric: {file: tone.md, scale: {0: rude, 0.5: curt, 1: polite}}"
    if number is None and kind.startswith("model") and keys[:1] == ("metrics",):
        return 'write {} for a built-in metric, or {rubric: "..."} or {python: "module:function"} for your own'
    if number is None:
        return _EXAMPLES.get(dotted(keys))
    plain = float(number[1].replace(",", ".")) / (100 if number[2] == "%" else 1)
    if kind.startswith("model") and keys[:1] in (("limits",), ("metrics",)):
        bound = f"{{{'max' if re.search('latency|_words', dotted(keys)) else 'min'}: {plain:g}}}"
        return f"write {bound}" if keys[0] == "limits" else f"for a threshold, write limits: {{{keys[1]}: {bound}}}"
    return f"write {plain:g}" if kind.startswith("float") or (kind.startswith("int") and plain.is_integer()) else None
