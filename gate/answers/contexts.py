"""Finds what the app retrieved, and an id for each piece that stays the same from run to run."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from gate.answers.names import (
    CONTEXT_ID_KEYS,
    CONTEXT_KEYS,
    ID_KEYS,
    METADATA_KEYS,
    PLACE_KEYS,
    RANKING_KEYS,
    SOURCE_KEYS,
    STRUCTURED,
    TEXT_KEYS,
    VAGUE_KEYS,
)
from gate.answers.text import as_text, describe
from gate.errors import CaseError
from gate.reading import fold

Document = dict[str, Any]
"""One context as the app gave it, with its `text` and its `metadata` under those keys."""

_NAME = re.compile(r"[!-~]{1,300}")
_GENERATED = re.compile(r"[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}|[0-9a-f]{64}", re.I)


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
        if values := [holder[key] for holder in holders if holder.get(key) is not None]:
            is_joined = len(values) == 1 and isinstance(values[0], str)
            yield split_joined(values[0], retrieved) if is_joined else merge_documents(values)
    for holder in holders:
        for value in (holder.get(key) for key in VAGUE_KEYS):
            if isinstance(value, list) and all(map(as_document, value)):
                yield read_documents(value)
    if (documents := from_tools()) is not None:
        yield documents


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
