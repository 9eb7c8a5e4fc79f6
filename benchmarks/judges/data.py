"""The data folder: `labelled/*.jsonl`, and `corpus/` with passages and questions."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from gate.answers.preparation import prepare
from gate.records.cases import Answer, Case

# The files that each metric's weights are fitted to.
FITTED_TO = {
    "correctness": ["correctness-evouna"],
    "groundedness": ["groundedness-begin", "groundedness-mtrag", "groundedness-ragtruth-qa"],
    "context_recall": ["context_recall-wice"],
    "citation_support": ["citation_support-expertqa"],
    "relevance": ["relevance-feedbackqa"],
    "retrieval_relevance": ["retrieval_relevance-feedbackqa", "retrieval_relevance-xquad-same-article"],
}
# The licences of the first two allow measuring only.
MEASURED_ONLY = ["correctness-financebench", "groundedness-memerag", "retrieval_relevance-feedbackqa-same-page"]
# Rows that are made by rule: a passage that answers the question, and the likest other passage of its page.
SAME_ARTICLE = "retrieval_relevance-xquad-same-article"
SAME_PAGE = "retrieval_relevance-feedbackqa-same-page"
_BY_RULE = 0.25  # a row's weight: these questions copy their passage's words, as real ones seldom do
_EVERY = 5  # of the corpus's questions


class Row(NamedTuple):
    """Of `meta`, only the group is kept, and only to split and resample by."""

    question: str
    references: tuple[str, ...]
    answer: str
    contexts: tuple[str, ...]
    label: bool
    group: str
    weight: float = 1.0
    """What it counts for in a fit."""

    @property
    def claimed(self) -> str:
        """What the judge gets of the answer. It is empty for a refusal."""
        return prepare(Answer(text=self.answer), case=Case(id="", question=self.question)).claimed


class Passage(NamedTuple):
    id: str
    title: str
    text: str


class Question(NamedTuple):
    text: str
    reference: str
    passage: Passage


class Corpus(NamedTuple):
    passages: list[Passage]
    questions: list[Question]


def sample(rows: list[Row], share: float) -> list[Row]:
    """Whole groups, by hash, so that a smaller share is a part of a larger one."""
    return [row for row in rows if hashlib.sha256(row.group.encode()).digest()[1] < 256 * share]


def load_rows(folder: Path, name: str) -> list[Row]:
    if name == SAME_ARTICLE:
        return list(_same_article(load_corpus(folder)))
    if name == SAME_PAGE:
        return list(_same_page(load_rows(folder, FITTED_TO["retrieval_relevance"][0])))
    return [_row(line) for line in _lines(folder / "labelled" / f"{name}.jsonl")]


def load_corpus(folder: Path) -> Corpus:
    passages = {
        line["id"]: Passage(line["id"], line["title"], line["text"])
        for line in _lines(folder / "corpus" / "passages.jsonl")
    }
    questions = [
        Question(line["question"], line["reference"], passages[line["relevant_ids"][0]])
        for line in _lines(folder / "corpus" / "questions.jsonl")
    ]
    return Corpus(list(passages.values()), questions)


def load_sentences(name: str) -> tuple[list[str], list[str]]:
    """Reads the small talk and the claims from a file beside this one."""
    texts = yaml.safe_load(Path(__file__).with_name(name).read_bytes())
    talk, claims = ([*map(str.strip, re.split(r"[|\n]", texts[kind].strip()))] for kind in ("small talk", "claims"))
    return talk, claims


def _same_article(corpus: Corpus) -> Iterator[Row]:
    """Each paragraph has the article's title before it. The others must not hold the reference."""
    for question in corpus.questions[::_EVERY]:
        own = question.passage
        others = [
            f"{own.title}\n{other.text}"
            for other in corpus.passages
            if other.title == own.title and other != own and question.reference.casefold() not in other.text.casefold()
        ]
        row = Row(question.text, (), "", (f"{own.title}\n{own.text}",), True, own.title, _BY_RULE)
        yield from _with_negative(row, others)


def _same_page(rows: list[Row]) -> Iterator[Row]:
    """A passage's first line is its page's title and its headings. Another section may happen to answer too."""
    headings = {row.contexts[0]: row.contexts[0].partition("\n")[0].split(" > ") for row in rows}
    for row in filter(lambda row: row.label, rows):
        own = headings[row.contexts[0]]
        yield from _with_negative(
            row, sorted(text for text, path in headings.items() if path[0] == own[0] and path != own)
        )


def _with_negative(row: Row, others: list[str]) -> Iterator[Row]:
    """Yields a row and its twin with the other passage that has most of the question's words, as a retriever picks."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.casefold())) - {"a", "an", "the"}

    if others:
        yield row
        yield row._replace(
            contexts=(max(others, key=lambda text: len(words(text) & words(row.question))),), label=False
        )


def _row(line: dict[str, Any]) -> Row:
    reference = line.get("reference", [])
    (label,) = line["labels"].values()
    return Row(
        question=line.get("question", ""),
        references=(reference,) if isinstance(reference, str) else tuple(reference),
        answer=line.get("answer", ""),
        contexts=tuple(line.get("contexts", ())),
        label=label,
        group=line["meta"]["group"],
    )


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
