"""Drafts of cases, the rows that they become, and the drafts that are made by rule.

A question that is made by rule shares its rarest words with its quote, so any working retriever finds it.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal

from gate.answers.quotes import letters_of, words_of
from gate.answers.sentences import without_markdown
from gate.errors import RagateError
from gate.generation.passages import Material, Passage, SentenceSpan
from gate.judges.keyless.text import stem
from gate.judges.keyless.words import FUNCTION_WORDS
from gate.records.base import digest
from gate.records.cases import BY_MODEL, BY_RULE, Case, Quote

Kind = Literal["fact", "two passages", "unanswerable"]
DropReason = Literal[
    "nothing to ask",
    "quote not found",
    "question copies its quote",
    "question does not stand alone",
    "reference unsupported",
    "answerable after all",
    "near duplicate",
    "request failed",
]

_SAME = 0.8
_SIMILAR = 0.5
_PHRASE_WORDS = 8
_FEWEST_LETTERS, _MOST_CHARACTERS = 20, 400
_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|[()|\"“”，。、]|\s[–—-]+\s")
_LEFT_OVER_MARKUP = re.compile(r"(?::[a-z]+)+:(?=`)|<[^<>]*>|(?<=\])\[[^\[\]]*\]|^\s*>", re.M)


@dataclass(frozen=True)
class Draft:
    question: str
    passages: tuple[Passage, ...]
    """Those that it quotes. An unanswerable one has the passage that suggested it."""
    evidence: tuple[Quote, ...] = ()
    reference: str = ""
    search_words: str = ""
    """For an unanswerable one, further words that a document which answered it might use."""

    @property
    def kind(self) -> Kind:
        if not self.evidence:
            return "unanswerable"
        return "fact" if len(self.passages) == 1 else "two passages"


@dataclass
class Batch:
    """What came of one run of the generator."""

    kept: list[Draft] = field(default_factory=list)
    dropped: Counter[DropReason] = field(default_factory=Counter)
    first_failure: str | None = None
    ended: Literal["count", "passages", "requests"] | RagateError = "count"
    """What it reached or ran out of, or the error that stopped it."""


def _topic_words(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words_of(text) if word not in FUNCTION_WORDS)


class Asked:
    """The questions so far, against which a new one is checked for being a near duplicate."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._questions: list[tuple[frozenset[str], frozenset[str]]] = []
        self._evidence: set[frozenset[str]] = set()
        for case in cases:
            self._add(case.question, " ".join(case.reference), () if case.by_rule else case.evidence)

    def admit(self, draft: Draft) -> bool:
        """Adds the draft, unless an earlier one has its quotes, nearly its words, or half its words and its answer."""
        words, answer = _topic_words(draft.question), _topic_words(draft.reference)
        if frozenset(quote.text for quote in draft.evidence) in self._evidence:
            return False
        for other_words, other_answer in self._questions:
            overlap = _overlap(words, other_words)
            if overlap >= _SAME or (overlap >= _SIMILAR and answer and _overlap(answer, other_answer) >= _SAME):
                return False
        self._add(draft.question, draft.reference, draft.evidence)
        return True

    def _add(self, question: str, reference: str, evidence: Sequence[Quote]) -> None:
        self._questions.append((_topic_words(question), _topic_words(reference)))
        if evidence:
            self._evidence.add(frozenset(quote.text for quote in evidence))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1.0


def is_generated(case: Case) -> bool:
    return case.metadata.get("origin") in (BY_MODEL, BY_RULE)


def as_rows(drafts: Sequence[Draft], model: str | None, taken: Iterable[str] = ()) -> list[dict[str, Any]]:
    """Returns the rows, document by document. Each has an id of its own, so that a reviewer may reword its question.

    `model` is the LLM that wrote them, if any, and `taken` holds the ids that are in use.
    """
    groups, used, rows = _groups(drafts), set(taken), []
    for draft in sorted(drafts, key=lambda each: (each.passages[0].source, each.passages[0].key)):
        name = draft.question
        while (name := f"gen-{digest(name)[:8]}") in used:
            pass
        used.add(name)
        row = {
            "id": name,
            "question": draft.question,
            "reference": draft.reference,
            "unanswerable": not draft.evidence,
            "evidence": [quote.model_dump() for quote in draft.evidence],
            "tags": list(dict.fromkeys(passage.source for passage in draft.passages)),
            "group": groups.get(draft),
            "metadata": {"origin": BY_MODEL, "model": model, "kind": draft.kind} if model else {"origin": BY_RULE},
        }
        rows.append({key: value for key, value in row.items() if value})
    return rows


def _groups(drafts: Sequence[Draft]) -> dict[Draft, str]:
    """Gives one name to the drafts that quote the same passage, since they stand or fall with its retrieval."""
    quoting = [draft for draft in drafts if draft.evidence]
    # No passage is in two pairs, so a pair's first passage can stand for both.
    leader = {passage: draft.passages[0] for draft in quoting for passage in draft.passages[1:]}
    keys = {draft: leader.get(draft.passages[0], draft.passages[0]).key for draft in quoting}
    sizes = Counter(keys.values())
    return {draft: f"passage-{key}" for draft, key in keys.items() if sizes[key] > 1}


def draft_by_rule(material: Material, existing: Sequence[Case], count: int) -> Batch:
    """Takes one question from each passage in turn, until there are `count` or the passages have no more."""
    batch, asked, turns = Batch(), Asked(existing), Counter[Passage]()
    waiting = deque(material.turns)
    while waiting and len(batch.kept) < count:
        passage, kept = waiting.popleft(), len(batch.kept)
        choices = _choices(passage, material)[turns[passage] :]
        turns[passage] += 1
        if not choices:
            batch.dropped["nothing to ask"] += turns[passage] == 1
        elif asked.admit(choices[0]):
            batch.kept.append(choices[0])
        else:
            batch.dropped["near duplicate"] += 1
        # A document whose passage gave no case has the next turn too.
        if len(batch.kept) == kept and (other := next((one for one in waiting if one.source == passage.source), None)):
            waiting.remove(other)
            waiting.appendleft(other)
    batch.ended = "passages" if len(batch.kept) < count else "count"
    return batch


def _choices(passage: Passage, material: Material) -> list[Draft]:
    """Makes a draft of each whole statement in the passage, the one with the most telling phrase first."""
    phrases = [(*_phrase(sentence, material), sentence) for sentence in passage.sentences if _is_statement(sentence)]
    return [
        Draft(_question(passage, phrase), (passage,), (Quote(text=sentence.text.strip(), source=passage.source),))
        for weight, phrase, sentence in sorted(phrases, key=lambda each: -each[0])
        if weight > 0
    ]


def _is_statement(sentence: SentenceSpan) -> bool:
    text = sentence.text.strip()
    if sentence.is_about_the_page or sentence.block.kind == "code":
        return False
    if sentence.block.kind == "table" and sentence.start == 0:
        return False
    return len(letters_of(text)) >= _FEWEST_LETTERS and len(text) <= _MOST_CHARACTERS and text[-1] not in "?:"


def _phrase(sentence: SentenceSpan, material: Material) -> tuple[float, str]:
    """Finds the few neighbouring words of one clause that are rarest in the documents, and weighs them."""
    text = without_markdown(_LEFT_OVER_MARKUP.sub("", sentence.text)).replace("[", "").replace("]", "")
    best = (0.0, "")
    for clause in [text.replace("|", " ")] if sentence.block.kind == "table" else _CLAUSE_END.split(text):
        words = clause.split()
        weights = [
            sum(material.rarity(each) for each in words_of(word) if each not in FUNCTION_WORDS) for word in words
        ]
        for start in range(len(words)):
            telling = [at for at in range(start, min(start + _PHRASE_WORDS, len(words))) if weights[at]]
            if telling and (weight := sum(weights[at] for at in telling)) > best[0]:
                best = weight, " ".join(words[telling[0] : telling[-1] + 1])
    return best


def _question(passage: Passage, phrase: str) -> str:
    headings = passage.headings or (re.sub(r"[-_]", " ", PurePosixPath(passage.source).stem),)
    if headings[-1].endswith("?"):
        return f'{headings[-1]} What is said about "{phrase}"?'
    return f'{", ".join(dict.fromkeys((headings[0], headings[-1])))}: what is said about "{phrase}"?'
