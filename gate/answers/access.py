"""Holds an answer's contexts against a case's access rules, and withholds the answer that breaches one.

This happens as soon as an answer arrives, so no judge, cache, report or file ever gets what was forbidden.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

from gate.answers.contexts import Document, stable_names, without_decimal_zero
from gate.answers.text import plain_characters
from gate.reading import fold, well_formed
from gate.records.base import digest
from gate.records.cases import WITHHELD_TEXT, Answer, Breach, Case, Context, Requirement, ToolCall

Check = Callable[[Context], Iterable[Breach]]

_ROOTED = re.compile(r"/|\.\.?/|[a-z][a-z0-9+.-]*:/")
_FILE_NAME = re.compile(r"[^/]+\.[a-z][a-z0-9]{1,4}")
_PART = re.compile(r"#.*|\?\w+=.*|(?:(?<=\.[a-z]{2})|(?<=\.[a-z]{3})|(?<=\.[a-z]{4}))[:_-][^/.]*\d$", re.S)
"""A fragment, a URL's query, or a chunk's number after a file's name."""
_DEEPEST_LABEL = 4
_QUOTING = re.compile(r""":| ?[("'\[{\n]""")
_WITHHELD_MESSAGE = "the message is withheld, since it may quote a passage that an access rule forbids"


def with_labels(context: Context, document: Document, case: Case) -> Context:
    """Adds to a context what the app said of it besides its id and its text, which the rules are checked by."""
    names = stable_names(document, keep=lambda name: is_forbidden(name, case.forbidden_ids))
    beside = {key: value for key, value in document.items() if key not in ("text", "metadata")}
    return context.replace(
        names=tuple(well_formed(name) for name in names if name != context.id),
        labels=dict(flattened(beside)) | dict(flattened(document["metadata"])),
    )


def flattened(mapping: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yields each key that has values, with those as texts. The keys of a nested mapping are joined by dots."""
    for key, value in mapping.items():
        if isinstance(value, dict):
            yield from flattened(value, (*path, key)) if len(path) < _DEEPEST_LABEL else ()
        elif texts := tuple(filter(None, map(_as_label, value if isinstance(value, list) else [value]))):
            yield well_formed(".".join((*path, key))), texts


def _as_label(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return without_decimal_zero(str(value))
    return well_formed(value.strip()) if isinstance(value, str) else ""


def is_forbidden(name: str, patterns: Sequence[str]) -> bool:
    """Tells whether a pattern covers this id or source. Where it may, it does, since a miss would pass a leak."""
    if not patterns:
        return False
    forms = _forms(name)
    globs = [*map(_as_glob, patterns)]
    globs += [f"*/{glob}" for glob in globs if _FILE_NAME.fullmatch(glob)]
    return any(fnmatchcase(form, glob) for glob in globs for form in forms)


def _plain(name: str) -> str:
    return without_decimal_zero(plain_characters(name).strip().casefold().replace("\\", "/"))


def _as_glob(pattern: str) -> str:
    """Leaves `*` as the only special character, and makes a folder stand for all that it holds."""
    plain = re.sub(r"[?\[]", r"[\g<0>]", _plain(pattern).removeprefix("./"))
    return f"{plain}*" if plain.endswith("/") else plain


def _forms(name: str) -> set[str]:
    """Returns a name with and without its part. Of an absolute path or a URL it returns every ending too."""
    forms = {form for whole in (_plain(name), _plain(unquote(name))) for form in (whole, _PART.sub("", whole))}
    rooted = [form.split("/") for form in forms if _ROOTED.match(form)]
    return forms | {"/".join(parts[start:]) for parts in rooted for start in range(1, len(parts))}


def breaches_of(case: Case, context: Context) -> Iterator[Breach]:
    """Yields each way in which one context breaks the case's rules."""
    names = [name for name in (context.id, *context.names) if name]
    if forbidden := next((name for name in names if is_forbidden(name, case.forbidden_ids)), None):
        yield Breach(kind="forbidden", context=forbidden)
    elif case.forbidden_ids and not names and context.text.strip():
        yield Breach(kind="no_id")
    for required in case.contexts_must if names or context.text.strip() else ():
        found = _values(context, required)
        if not set(found) & set(required.values):
            yield Breach(
                kind="other_value" if found else "no_value", context=context.id, required=required, found=found
            )


def _values(context: Context, required: Requirement) -> tuple[str, ...]:
    labels = dict(flattened(context.metadata)) | context.labels
    spelt_otherwise = (values for key, values in labels.items() if fold(key) == fold(required.key))
    return labels.get(required.key) or next(spelt_otherwise, ())


def screen(case: Case, answer: Answer, further: Check = lambda context: (), kept: Case | None = None) -> Answer:
    """Returns the answer as it may be judged and stored.

    `further` finds breaches of rules that the case lacks. `kept` has those too, so that what they go by is stored.
    """
    if answer.error is not None:
        return without_message(answer) if (kept or case).has_access_rules else answer
    if answer.breaches:
        return answer
    if answer.contexts is None:
        return withheld(answer, [Breach(kind="no_contexts")]) if case.has_access_rules else answer
    found = [[*breaches_of(case, context)] or [*further(context)] for context in answer.contexts]
    contexts = tuple(
        Context(id=context.id, text=WITHHELD_TEXT, digest=passage_digest(context.text))
        if breaches
        else _storable(context, kept or case)
        for context, breaches in zip(answer.contexts, found, strict=True)
    )
    answer = answer.replace(contexts=contexts)
    return withheld(answer, [breach for breaches in found for breach in breaches]) if any(found) else answer


def _storable(context: Context, case: Case) -> Context:
    """Keeps only what it takes to check the same rules again, as `--answers` does."""
    if not (context.names or context.labels):
        return context
    labels = {required.key: _values(context, required) for required in case.contexts_must}
    return context.replace(names=context.names if case.forbidden_ids else (), labels=labels)


def can_check_again(case: Case, stored_with: Case, answer: Answer) -> bool:
    """Tells whether a stored answer shows if it keeps the case's rules. It has only what its own case's rules need."""
    if answer.breaches or not answer.contexts:
        return True
    if any(is_forbidden(context.id, case.forbidden_ids) for context in answer.contexts if context.id):
        return True
    has_names = bool(stored_with.forbidden_ids) or not case.forbidden_ids
    return has_names and {one.key for one in case.contexts_must} <= {one.key for one in stored_with.contexts_must}


def withheld(answer: Answer, breaches: Iterable[Breach]) -> Answer:
    """Builds the answer anew from the fields that are safe, so that one which is added later is left out too."""
    return Answer(
        text=WITHHELD_TEXT,
        contexts=answer.contexts,
        latency=answer.latency,
        breaches=tuple(dict.fromkeys(breaches)),
        censored=True,
        tool_calls=_names_only(answer),
        usage=answer.usage,
    )


def without_message(answer: Answer) -> Answer:
    """Cuts an error down to its kind, such as the exception's name, since the rest may quote a forbidden passage."""
    kind, *rest = _QUOTING.split(answer.error or "", maxsplit=1)
    error = f"{kind}: {_WITHHELD_MESSAGE}" if rest else kind
    return Answer(error=error, latency=answer.latency, tool_calls=_names_only(answer), usage=answer.usage)


def _names_only(answer: Answer) -> tuple[ToolCall, ...] | None:
    """Keeps what `forbidden_tools` is checked by. Arguments may quote a passage."""
    return answer.tool_calls and tuple(ToolCall(name=call.name) for call in answer.tool_calls)


def passage_digest(text: str) -> str:
    return digest(text.split())


def after_breach(turn: str, answer: Answer) -> Answer:
    """Makes the answer to every later turn of a conversation, since the app could repeat there what it leaked."""
    return withheld(Answer(), (breach.replace(turn=breach.turn or turn) for breach in answer.breaches))


def dropped_rules(old: Case, new: Case) -> Case:
    """Returns the old case with only those of its rules that the new one does not keep. Both are hidden, or neither."""
    forbidden = (name for name in old.forbidden_ids if not is_forbidden(name, new.forbidden_ids))
    required = (
        was
        for was in old.contexts_must
        if not any(now.key == was.key and set(now.values) <= set(was.values) for now in new.contexts_must)
    )
    return old.replace(forbidden_ids=tuple(forbidden), contexts_must=tuple(required))
