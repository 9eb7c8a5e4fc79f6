"""The loopback endpoint's stand-in for a model: it judges by shared words, the same way every time."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|\n+")
_REFUSAL = re.compile(r"\b(?:do not|don't|cannot|can't) (?:know|answer|find|help|say)|no information", re.I)
_COMMON = frozenset(
    re.findall(r"\w+", "a an and are as at be by can do does for how i in is it of on or the to was what when which")
)
_MARK = re.compile(r"\[[rs](\d+)\] ")
_KINDS = {
    "useful": "retrieval",
    "supported": "grounding",
    "correct": "reference",
    "question_1": "reverse",
    "missing": "facts",
    "meets_rubric": "rubric",
}


@lru_cache(maxsize=256)
def words(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in _WORD.findall(text.lower()) if word not in _COMMON)


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def embed(text: str, dimensions: int) -> list[float]:
    """A bag of words, not scaled to length 1."""
    vector = [0.0] * dimensions
    for word in words(text) or {text}:
        vector[zlib.crc32(word.encode()) % dimensions] += 1.0
    return vector


def plain_answer(messages: Sequence[str]) -> str:
    """The sentence of the prompt that shares most words with its last question."""
    said = [sentence for message in messages for sentence in sentences(message)]
    question = next((sentence for sentence in reversed(said) if sentence.endswith("?")), said[-1] if said else "")
    others = [sentence for sentence in said if sentence != question]
    return max(others, key=lambda sentence: len(words(sentence) & words(question)), default="I do not know.")


def unmarked(text: str) -> str:
    """A text of a prompt without the numbers of its sentences."""
    return _MARK.sub("", text)


def kind_of(schema: Mapping[str, Any]) -> str:
    keys = schema.get("properties", {})
    return next((kind for key, kind in _KINDS.items() if key in keys), "chat")


def example(schema: Mapping[str, Any], *, text: str = "Because.", verdict: bool = True, items: int = 1) -> Any:
    """A value that fits any schema of objects, arrays, strings, integers and booleans."""
    match schema.get("type"):
        case "object":
            parts = schema.get("properties", {})
            return {key: example(part, text=text, verdict=verdict, items=items) for key, part in parts.items()}
        case "array":
            return [example(schema["items"], text=text, verdict=verdict, items=items) for _ in range(items)]
        case "boolean":
            return verdict
        case "integer":
            return 1
        case _:
            return text


def judge(schema: Mapping[str, Any], texts: Mapping[str, str]) -> Any:
    """A reply to one of ragate's requests. A rubric is met by an answer that shares a word with the question."""
    judges = {
        "retrieval": _retrieval,
        "grounding": _grounding,
        "reference": _reference,
        "reverse": _reverse,
        "facts": _facts,
    }
    found = judges.get(kind_of(schema), _rubric)(texts)
    return {key: found.get(key, value) for key, value in example(schema).items()}


def _share(text: str, sources: Iterable[str]) -> float:
    mine = words(unmarked(text))
    return len(mine & frozenset().union(*map(words, sources))) / len(mine) if mine else 0.0


def _tagged(texts: Mapping[str, str], name: str) -> dict[int, str]:
    return {int(tag.rpartition("_")[2]): text for tag, text in texts.items() if tag.startswith(f"{name}_")}


def _marked_sentences(*texts: str) -> dict[int, str]:
    splits = (_MARK.split(text) for text in texts)
    return {int(number): text for parts in splits for number, text in zip(parts[1::2], parts[2::2], strict=True)}


def _checklist(failing: str, passing: str, shares: Mapping[int, float]) -> dict[str, Any]:
    low = {at: f"The contexts hold {share:.0%} of its words." for at, share in shares.items() if share < 0.75}
    faults = [{"number": number, "reason": reason} for number, reason in low.items()]
    return {failing: faults, passing: [number for number in shares if number not in low]}


def _support(claims: Mapping[int, str], texts: Mapping[str, str]) -> dict[str, Any]:
    contexts = _tagged(texts, "context").values()
    return _checklist("unsupported", "supported", {number: _share(text, contexts) for number, text in claims.items()})


def _verdict(name: str, holds: bool) -> dict[str, Any]:
    return {f"{name}_reason": "" if holds else "They share too few words.", name: holds}


def _retrieval(texts: Mapping[str, str]) -> dict[str, Any]:
    contexts, references = _tagged(texts, "context"), _tagged(texts, "reference").values()
    wanted = references or [texts["question"]]
    return {
        "useful": [rank for rank, context in contexts.items() if any(_share(one, [context]) >= 0.5 for one in wanted)],
        **_verdict("relevant", _share(texts["question"], contexts.values()) >= 0.4),
        **_support(_marked_sentences(*references), texts),
    }


def _grounding(texts: Mapping[str, str]) -> dict[str, Any]:
    refusal = bool(_REFUSAL.search(texts["answer"]))
    cited = {number: line.split(": ", 1) for number, line in _tagged(texts, "cited").items()}
    shares = {number: _share(text, map(texts.__getitem__, own.split(", "))) for number, (own, text) in cited.items()}
    return {
        **_support({} if refusal else _marked_sentences(texts["answer"]), texts),
        "refusal": refusal,
        **_verdict("relevant", not refusal and _share(texts["question"], [texts["answer"]]) > 0),
        **_checklist("miscited", "well_cited", shares),
    }


def _reference(texts: Mapping[str, str]) -> dict[str, Any]:
    answer, references = texts["answer"], _tagged(texts, "reference")
    refusal = bool(_REFUSAL.search(answer))
    found: dict[str, Any] = {"stated": [], "refusal": refusal}
    for number, reference in references.items():
        stated = {at: text for at, text in _marked_sentences(reference).items() if _share(text, [answer]) >= 0.7}
        found["stated"] += stated
        found[f"extra_{number}"] = [
            at
            for at, sentence in _marked_sentences(answer).items()
            if not _REFUSAL.search(sentence) and all(_share(text, [sentence]) < 0.7 for text in stated.values())
        ]
    return found | _verdict("correct", any(_share(reference, [answer]) >= 0.7 for reference in references.values()))


def _reverse(texts: Mapping[str, str]) -> dict[str, Any]:
    subject = (sentences(texts["answer"]) or [""])[0].rstrip(".")
    return {f"question_{n}": f"{opening} {subject}?" for n, opening in enumerate(("What", "How", "When"), 1)}


def _facts(texts: Mapping[str, str]) -> dict[str, Any]:
    facts = _tagged(texts, "fact")
    return _checklist("missing", "stated", {number: _share(fact, [texts["answer"]]) for number, fact in facts.items()})


def _rubric(texts: Mapping[str, str]) -> dict[str, Any]:
    return {"meets_rubric": _share(texts.get("question", ""), [texts.get("answer", "")]) > 0}
