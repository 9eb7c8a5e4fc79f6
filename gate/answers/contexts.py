"""Finds what the app or its tools retrieved, and an id for each piece that stays the same from run to run."""

import ast
import contextlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from gate.answers.messages import Step, from_json
from gate.answers.shapes import (
    CONTEXT_ID_KEYS,
    CONTEXT_KEYS,
    ID_KEYS,
    METADATA_KEYS,
    MODEL_ROLES,
    OBJECT,
    PLACE_KEYS,
    RANKING_KEYS,
    SOURCE_KEYS,
    STRUCTURED,
    TEXT_KEYS,
    USER_ROLES,
    VAGUE_KEYS,
    as_text,
    describe,
    message_role,
)
from gate.errors import CaseError
from gate.reading import fold

Document = dict[str, Any]
"""One context as the app gave it, with its `text` and its `metadata` under those keys."""

_NAME = re.compile(r"[!-~]{1,300}")
_TITLE = re.compile(r"[^\n]{0,99}[^.!?。\s]")
_FILE = re.compile(r"[^\n]{1,99}\.[a-z]{2,4}")
_GENERATED = re.compile(r"[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}|[0-9a-f]{64}", re.I)

_HANDOFF = re.compile(r"(?:transfer|handoff)(?:_back)?_to_\w+|handoff")
"""How LangGraph, OpenAI's Agents SDK, AutoGen, ADK and LlamaIndex name the tools by which agents take turns."""

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W_]+")  # two characters, in a script without spaces
_PHRASE, _SENTENCE = 3, 6
"""Fewer words are a name or a keyword. A phrase may be in a passage by chance, so it is an echo only if set off."""
_SET_OFF = r"""(?:^|(?<=["'\t])|(?<=[:=-] )){}(?=\.?(?:["']|\\n|$))"""
_LABEL = re.compile(r"[^\n.,]{0,80}\0\W*")
"""What is left of a result such as "Noted: ..." once the echo is cut out."""


class UnreadableContextError(CaseError):
    """A context has no text under any name that ragate knows."""

    def __init__(self, value: Any) -> None:
        self.found = describe(value)
        super().__init__(
            f"a context is {self.found}, with no text that ragate knows; "
            "point `target.contexts` at the texts, such as hits[*].{id: key, text: body}"
        )


def find_documents(
    holders: Iterable[dict[str, Any]],
    retrieved: list[Document] | None,
    from_tools: Callable[[], list[Document] | None],
) -> list[Document] | None:
    """Returns the first contexts that the mappings hold, else the tools', else those `retrieved`, else `None`."""
    found, holders = None, list(holders)
    listed = [ids for holder in holders for key in CONTEXT_ID_KEYS if isinstance(ids := holder.get(key), list) and ids]
    for documents in _candidates(holders, retrieved or [], from_tools):
        if documents:
            return _with_ids(documents, listed)
        found = documents
    if (ranked := _of_last_component(holders)) is not None:
        return ranked
    if listed and not retrieved:
        return _with_ids([_bare("")] * len(listed[0]), listed)
    return found if retrieved is None else retrieved


def read_documents(value: Any) -> list[Document]:
    """Reads one context or a list of them, in rank order. Raises `UnreadableContextError` for anything else."""
    if isinstance(value, str):
        return [_bare(value)] if value.strip() else []
    if isinstance(value, list):
        named = [document for item in value if (document := _named_text(item))]
        if len(named) == len(value):
            return named
        items = [item for item in value if type(item) not in (int, float)]
        if not (len(value) == 2 and len(items) == 1):  # only a document and its score, in either order, shed a number
            items = value
        return [document for item in items if item is not None for document in _read_item(item)]
    if document := as_document(value) or _only_named(value):
        return [document]
    raise UnreadableContextError(value)


def merge_documents(values: Iterable[Any]) -> list[Document]:
    """Joins several lists without repeats, since a stream may send its contexts one by one and then all again."""
    merged = list[Document]()
    for value in values:
        merged += [document for document in read_documents(value) if document not in merged]
    return merged


def id_of(document: Document, relevant_ids: Collection[str]) -> str | None:
    """Chooses a context's id: the chunk or source that the case names, else the first id that is stable.

    An id that a vector store made up (a random UUID, or a hash) comes last, since it changes with every new index.
    """
    own, sources = names_under(document, ID_KEYS), names_under(document, SOURCE_KEYS)
    own = [_as_the_case_spells(name, relevant_ids) for name in own]
    stable = [name for name in (*own, *sources) if name in relevant_ids or not _GENERATED.fullmatch(name)]
    named = [name for name in (*stable[:1], *sources) if name in relevant_ids]
    return next(iter(named or stable or own or sources), None)


def stable_names(document: Document, keep: Callable[[str], bool]) -> list[str]:
    """Lists a context's ids and sources. One that a vector store made up is left out, unless `keep` asks for it."""
    names = dict.fromkeys(
        (*names_under(document, ID_KEYS), *names_under(document, SOURCE_KEYS), *names_under(document, PLACE_KEYS))
    )
    return [name for name in names if keep(name) or not _GENERATED.fullmatch(name)]


def without_decimal_zero(name: str) -> str:
    """Returns `7` for `7.0`, which is how a data frame writes the id 7 in a column that has a gap."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


def _as_the_case_spells(name: str, relevant_ids: Collection[str]) -> str:
    spellings = (name, f"{name}.0" if name.isdigit() else without_decimal_zero(name))
    return next((each for each in spellings if each in relevant_ids), name)


def _bare(text: str) -> Document:
    return {"text": text, "metadata": {}}


def _values(places: Iterable[dict[str, Any]], keys: tuple[str, ...]) -> list[Any]:
    """Lists what each mapping holds under the keys, however it spells them: `doc_id`, `docId` or `Doc ID`."""
    return [place[key] for place in places for key in _spellings(tuple(place), keys)]


@lru_cache(maxsize=1024)  # an app's contexts all have the same few keys
def _spellings(present: tuple[str, ...], keys: tuple[str, ...]) -> tuple[str, ...]:
    folded = {fold(key): key for key in present}
    return tuple(filter(None, (key if key in present else folded.get(fold(key)) for key in keys)))


def names_under(document: Document, keys: tuple[str, ...]) -> list[str]:
    """Lists the texts and numbers that a context or its metadata holds under the keys."""
    values = _values((document, document["metadata"]), keys)
    return [str(value) for value in values if type(value) in (str, int, float) and value != ""]


def _with_ids(documents: list[Document], listed: list[list[Any]]) -> list[Document]:
    """Gives the documents their ids from the first list that has one for each."""
    ids = next((ids for ids in listed if len(ids) == len(documents)), None)
    return [{**document, "id": name} for document, name in zip(documents, ids, strict=True)] if ids else documents


def _named_text(item: Any) -> Document | None:
    """Reads `(id, text)` in either order. It differs from two texts in that the id is a number or a single word."""
    if not (isinstance(item, list) and len(item) == 2):
        return None
    first, second = item
    if type(first) is int and isinstance(second, str):
        return {"id": first, "text": second, "metadata": {}}
    if isinstance(first, str) and isinstance(second, str):
        for name, text in (item, item[::-1]):
            if _NAME.fullmatch(name) and not _NAME.fullmatch(text):
                return {"id": name, "text": text, "metadata": {}}
    return None


def _candidates(
    holders: list[dict[str, Any]], retrieved: list[Document], from_tools: Callable[[], list[Document] | None]
) -> Iterator[list[Document]]:
    for key in CONTEXT_KEYS:
        if values := [
            holder[key] for holder in holders if holder.get(key) is not None and not _is_own_words(holder, key)
        ]:
            is_joined = len(values) == 1 and isinstance(values[0], str)
            yield split_joined(values[0], retrieved) if is_joined else merge_documents(values)
    for holder in holders:
        for value in (holder.get(key) for key in VAGUE_KEYS):
            is_documents = isinstance(value, list) and all(map(as_document, value))
            if is_documents and not (value and all(map(_only_points, read_documents(value)))):
                yield read_documents(value)
    if (documents := from_tools()) is not None:
        yield documents


def _is_own_words(holder: dict[str, Any], key: str) -> bool:
    """Tells `chunks` that are the pieces of the answer, and a `context` that is the conversation or its tokens."""
    if key not in ("chunks", "context") or not isinstance(items := holder[key], list):
        return False
    if key == "chunks":
        said = [value for name, value in holder.items() if name not in CONTEXT_KEYS and isinstance(value, str)]
        return len(items) > 1 and {*map(type, items)} == {str} and "".join(items) in said
    roles = {*map(message_role, items)}
    return {*map(type, items)} == {int} or not (roles.isdisjoint(USER_ROLES) or roles.isdisjoint(MODEL_ROLES))


def _only_points(source: Document) -> bool:
    """Tells an entry of `sources` or `citations` whose text is no passage: a span of the answer, a title or a file."""
    is_span = not source.keys().isdisjoint(("start", "document_ids", "sources"))
    is_title = _TITLE.fullmatch(source["text"]) and not source.keys().isdisjoint(("link", "url"))
    return bool(is_span or is_title or _FILE.fullmatch(source["text"]))


def _of_last_component(holders: list[dict[str, Any]]) -> list[Document] | None:
    """Reads a Haystack result, whose components are in the order that they ran. The model saw the last one's."""
    outputs = {
        name: read_documents(part["documents"])
        for holder in holders
        for name, part in holder.items()
        if isinstance(part, dict) and list(part) == ["documents"] and name != STRUCTURED
    }
    if not outputs:
        return None
    *earlier, last = outputs.values()
    if earlier and not {one["text"] for one in last} <= {one["text"] for found in earlier for one in found}:
        raise CaseError(
            f"the components {', '.join(outputs)} hold different documents; "
            f"point `target.contexts` at those that the model saw, such as {[*outputs][-1]}.documents"
        )
    return last


def _read_item(item: Any) -> list[Document]:
    """Reads one item of a list of contexts. A blank text keeps its place in the ranking."""
    return [_bare(text)] if isinstance(text := as_text(item), str) else read_documents(item)


def as_document(value: Any) -> Document | None:
    """Reads a mapping that holds a text, itself or in its metadata."""
    if not isinstance(value, dict):
        return None
    for wrapper in ("node", "document"):  # beside a score
        if isinstance(value.get(wrapper), dict):
            value = {**value, **value[wrapper]}
    metadata = _metadata(value)
    text = next((text for text in _values((value, metadata), TEXT_KEYS) if isinstance(text, str)), None)
    if text is None:  # a number, or no text at all, as for an image
        others = (other for other in _values((value,), TEXT_KEYS) if not isinstance(other, dict | list))
        text = next((as_text(other) or "" for other in others), None)
    return None if text is None else {**value, "text": text, "metadata": metadata}


def _only_named(value: Any) -> Document | None:
    """Reads a mapping that holds an id and nothing that could be a text, which is enough for the ranking metrics."""
    known = {*map(fold, (*ID_KEYS, *SOURCE_KEYS, *METADATA_KEYS, *RANKING_KEYS))}
    if not isinstance(value, dict) or not known.issuperset(map(fold, value)):
        return None
    document = {**value, "text": "", "metadata": _metadata(value)}
    return document if id_of(document, ()) else None


def _metadata(context: dict[str, Any]) -> dict[str, Any]:
    return next((value for value in _values((context,), METADATA_KEYS) if isinstance(value, dict)), {})


def split_joined(text: str, retrieved: list[Document]) -> list[Document]:
    """Returns the retrieved documents that were joined into `text`, if it is nothing else, to keep their ids."""
    inside = sorted((item for item in retrieved if item["text"] in text), key=lambda item: text.index(item["text"]))
    is_all = "".join(text.split()) == "".join("".join(item["text"] for item in inside).split())
    return inside if is_all else read_documents(text)


def tool_documents(steps: Sequence[Step], question: str, retrieved: list[Document]) -> list[Document] | None:
    """Returns the contexts in the tools' results, or `None` if the reply does not show any result."""
    documents: list[Document] | None = None
    own_words: list[str] = []
    known = question.casefold()
    for step in steps:
        own_words += [text for text in _written(step.args) if text.casefold() not in known]
        if step.result is None or _is_encrypted(step.result) or _hands_over(step):
            continue
        found = [one for one in _step_documents(step, own_words, retrieved) if not _is_argument(one, step)]
        documents = [*(documents or ()), *found]
        known += "\n".join(document["text"] for document in found).casefold()
    return documents


def _hands_over(step: Step) -> bool:
    """Tells a call that passes the turn to another agent, whose result only says so. A transfer of money has a sum."""
    return bool(_HANDOFF.fullmatch(step.name)) and not re.search(r"\d", f"{step.args}{step.result}")


def _is_argument(document: Document, step: Step) -> bool:
    """Tells a result that only hands back an argument, however short, as a `final_answer` tool does."""
    return step.result == document["text"] and step.result in step.args.values()


def _step_documents(step: Step, own_words: list[str], retrieved: list[Document]) -> list[Document]:
    is_texts = isinstance(step.artifact, list) and all(isinstance(one, str) for one in step.artifact)
    if step.is_generated and is_texts:
        results = step.artifact  # those of the tools that the inner model called
    elif (behind := _listed(step.artifact)) is not None and not is_texts:
        return behind
    else:
        results = [] if step.is_generated else [step.artifact if is_texts else step.result]
    read = (document for result in results for document in _read_result(result, retrieved))
    return [kept for document in read if (kept := _without_echoes(document, own_words))]


def _read_result(result: Any, retrieved: list[Document]) -> list[Document]:
    """Reads the documents in a result. Where there are none, the result is one context, as the model saw it."""
    if isinstance(result, list) and result and all(map(_is_block, result)):
        return [document for block in result for document in _read_result(block.get("text", ""), retrieved)]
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
        lines = (line.strip() for line in args.splitlines())  # a file is read back in parts, or with line numbers
        yield from dict.fromkeys([args.strip(), *(line for line in lines if _words(line) >= _PHRASE)])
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
