"""Turns what an agent's tools returned into contexts.

The model's own words are never a context, or an invented answer would be its own evidence. They come back when a tool
echoes its arguments, as a to-do list or a scratchpad does, and when a tool asks another model.
"""

import ast
import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gate.answers.contexts import Document, UnreadableContextError, as_document, read_documents, split_joined
from gate.answers.messages import Step, from_json
from gate.answers.names import CONTEXT_KEYS, ID_KEYS, METADATA_KEYS, OBJECT, RANKING_KEYS
from gate.answers.text import message_role

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W_]+")  # two characters, in a script without spaces
_PHRASE, _SENTENCE = 3, 6
"""Fewer words are a name or a keyword. A phrase may be in a passage by chance, so it is an echo only if set off."""
_SET_OFF = r"""(?:^|(?<=["'\t])|(?<=[:=-] )){}(?=\.?(?:["']|\\n|$))"""
_LABEL = re.compile(r"[^\n.,]{0,80}\0\W*")
"""What is left of a result such as "Noted: ..." once the echo is cut out."""


def tool_documents(steps: Sequence[Step], question: str, retrieved: list[Document]) -> list[Document] | None:
    """Returns the contexts in the tools' results, or `None` if the reply does not show any result."""
    documents: list[Document] | None = None
    own_words: list[str] = []
    known = question.casefold()
    for step in steps:
        own_words += [text for text in _written(step.args) if text.casefold() not in known]
        if step.result is None or _is_encrypted(step.result):
            continue
        found = _documents(step, own_words, retrieved)
        documents = [*(documents or ()), *found]
        known += "\n".join(document["text"] for document in found).casefold()
    return documents


def _documents(step: Step, own_words: list[str], retrieved: list[Document]) -> list[Document]:
    is_texts = isinstance(step.artifact, list) and all(isinstance(one, str) for one in step.artifact)
    if step.is_generated and is_texts:
        results = step.artifact  # those of the tools that the inner model called
    elif (behind := _listed(step.artifact)) is not None and not is_texts:
        return behind
    else:
        results = [] if step.is_generated else [step.artifact if is_texts else step.result]
    read = (document for result in results for document in _read(result, retrieved))
    return [kept for document in read if (kept := _without_echoes(document, own_words))]


def _read(result: Any, retrieved: list[Document]) -> list[Document]:
    """Reads the documents in a result. Where there are none, the result is one context, as the model saw it."""
    if isinstance(result, list) and result and all(map(_is_block, result)):
        return [document for block in result for document in _read(block.get("text", ""), retrieved)]
    if (documents := _listed(_decoded(result) if isinstance(result, str) else result)) is not None:
        return documents
    if any(isinstance(item, dict) and OBJECT in item for item in (result if isinstance(result, list) else [result])):
        raise UnreadableContextError(result)
    return split_joined(_as_seen(result), retrieved)


def _is_block(item: Any) -> bool:
    is_media = message_role(item) in ("image", "image_url", "audio") and not item.get("text")
    return is_media or (message_role(item) in ("text", "input_text") and item.keys().isdisjoint(METADATA_KEYS))


def _is_encrypted(result: Any) -> bool:
    """Tells Anthropic's web search, whose passages only its own models can read."""
    return isinstance(result, list) and any(isinstance(item, dict) and "encrypted_content" in item for item in result)


def _listed(value: Any) -> list[Document] | None:
    """Reads a list of passages, or a mapping that holds one. Returns `None` for any other data."""
    if isinstance(value, dict):
        named = (value[key] for key in CONTEXT_KEYS if isinstance(value.get(key), list))
        others = (one for one in value.values() if isinstance(one, list) and one and isinstance(one[0], dict))
        return next((found for items in (*named, *others) if (found := _listed(items)) is not None), None)
    if not isinstance(value, list):
        return None
    if all(isinstance(item, str) or as_document(item) for item in value):
        return read_documents(value)
    if all(isinstance(item, dict) and not item.keys().isdisjoint(RANKING_KEYS) for item in value):
        return [_hit(item) for item in value]
    return None


def _hit(item: dict[str, Any]) -> Document:
    """Reads a search result whose text is under a key of the app's own."""
    fields = {key: value for key, value in item.items() if key not in (*RANKING_KEYS, *ID_KEYS)}
    return {**item, "text": _as_seen(fields), "metadata": {}}


def _as_seen(value: Any) -> str:
    if isinstance(value, dict) and len(value) == 1 and isinstance(only := next(iter(value.values())), str):
        return only
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _decoded(text: str) -> Any:
    """Parses a tool's result, which LangChain writes as JSON, or as Python's repr when it holds Documents."""
    if not text.startswith("[Document("):
        return from_json(text)
    with contextlib.suppress(ValueError, SyntaxError, TypeError, AttributeError, MemoryError):
        listed: Any = ast.parse(text, mode="eval").body
        return [{given.arg: ast.literal_eval(given.value) for given in call.keywords} for call in listed.elts]
    return text


def _written(args: Any, *, is_whole: bool = True) -> Iterator[str]:
    """Yields the phrases among a call's arguments, and each list or mapping as a tool would print it."""
    if isinstance(args, str) and _words(args) >= _PHRASE:
        yield args.strip()
    elif isinstance(args, dict | list):
        if not is_whole and _words(repr(args)) >= _PHRASE:
            yield from (repr(args), json.dumps(args, ensure_ascii=False))
        for value in args.values() if isinstance(args, dict) else args:
            yield from _written(value, is_whole=False)


def _words(text: str) -> int:
    return len(_WORD.findall(text)) if " " in text or not text.isascii() else 1  # an id or a date is one


def _without_echoes(document: Document, own_words: list[str]) -> Document | None:
    """Cuts the model's words out of a context. Returns `None` if only a label is left."""
    text = document["text"]
    for words in own_words:
        for form in dict.fromkeys((words, json.dumps(words)[1:-1], repr(words)[1:-1])):
            if form in text:
                is_sure = _words(words) >= _SENTENCE or words.startswith(("[", "{"))
                text = re.sub(re.escape(form) if is_sure else _SET_OFF.format(re.escape(form)), "\0", text, flags=re.M)
    if text == document["text"]:
        return document
    return None if _LABEL.fullmatch(text) else {**document, "text": text.replace("\0", "…")}
