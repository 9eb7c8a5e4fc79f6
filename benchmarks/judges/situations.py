"""What a gate meets every day: short references, extractive and chatty answers, and ranked contexts.

The right and the wrong outcomes follow from how each case is built from the corpus.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from benchmarks.judges.data import Corpus, Question
from gate.answers.preparation import claimed_text
from gate.judges.keyless.examiner import Examiner
from gate.judges.keyless.rules import examine_grounding, examine_reference, examine_retrieval
from gate.metrics.requests import GroundingRequest, ReferenceRequest, RetrievalRequest


def judge_situations(corpus: Corpus, questions: Sequence[Question], examiner: Examiner) -> dict[str, list[bool]]:
    """For each situation, whether the judge was right about each case."""
    chance = random.Random(0)
    verdicts = defaultdict(list)
    for question in questions:
        for situation, should, holds in (
            *_contexts(corpus, question, examiner, chance),
            *_answers(corpus, question, examiner, chance),
        ):
            verdicts[f"{situation} (should {'pass' if should else 'fail'})"].append(holds == should)
    return verdicts


def _contexts(
    corpus: Corpus, question: Question, examiner: Examiner, chance: random.Random
) -> Iterator[tuple[str, bool, bool]]:
    own = question.passage
    near = chance.choice([other for other in corpus.passages if other.title == own.title and other != own])
    far = chance.choice([other for other in corpus.passages if other.title != own.title])
    for name, passage in (("its passage", own), ("a passage of the same article", near), ("another article", far)):
        request = RetrievalRequest(question=question.text, contexts=(passage.text,), references=(question.reference,))
        found = examine_retrieval(request, examiner)
        yield f"useful: {name}", passage is own, found.useful[0].holds
        yield f"context_recall: {name}", passage is own, all(claim.holds for claim in found.statements[0])
        if passage is not near:  # which may well bear on the question
            yield f"retrieval_relevance: {name}", passage is own, found.relevant.holds


def _answers(
    corpus: Corpus, question: Question, examiner: Examiner, chance: random.Random
) -> Iterator[tuple[str, bool, bool]]:
    sentence = _sentence(question)
    answers = {
        "the bare reference": (question.reference, True),
        "the sentence that holds it": (sentence, True),
        "a chatty answer": (f"Good question! Based on the documents, it is **{question.reference}** [1].", True),
        "a sentence of another article": (
            _sentence(chance.choice([q for q in corpus.questions if q.passage.title != question.passage.title])),
            False,
        ),
    }
    if rival := _rival(corpus, question, chance):
        answers["another number or name of the passage"] = (rival, False)
    for name, (written, right) in answers.items():
        answer = claimed_text(written)
        found = examine_grounding(
            GroundingRequest(question=question.text, contexts=(question.passage.text,), answer=answer), examiner
        )
        request = ReferenceRequest(question=question.text, references=(question.reference,), answer=answer)
        yield f"correctness: {name}", right, examine_reference(request, examiner).correct.holds
        yield f"groundedness: {name}", right, found.grounded.holds
        if written != rival:  # which is wrong, but on the question
            yield f"relevance: {name}", right, found.relevant.holds


def _sentence(question: Question) -> str:
    sentences = re.split(r"(?<=[a-z0-9)]{2}\.) (?=[A-Z])", question.passage.text)
    asked = set(question.text.lower().split())
    holding = [sentence for sentence in sentences if question.reference in sentence] or [question.passage.text]
    return max(holding, key=lambda sentence: len(asked & set(sentence.lower().split())))


def _rival(corpus: Corpus, question: Question, chance: random.Random) -> str | None:
    """The reference of another question on the passage, of the same form and with no word in common."""

    def form(text: str) -> str | None:
        return "number" if text[0].isdigit() else "name" if text.istitle() else None

    words = set(re.findall(r"\w+", question.reference.lower()))
    rivals = [
        other.reference
        for other in corpus.questions
        if other.passage == question.passage
        and form(other.reference) == form(question.reference) is not None
        and not words & set(re.findall(r"\w+", other.reference.lower()))
    ]
    return chance.choice(rivals) if rivals else None
