"""Answers a facts request: which of the required statements does the answer make?

It is the test of `context_recall`, with the answer in the place of the contexts.
"""

from gate.judges.keyless.examiner import Examiner, confidence
from gate.judges.keyless.questions import yes_or_no
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, read_sentence
from gate.metrics.requests.facts import FactsFinding, FactsRequest
from gate.records.findings import Claim, Judgement


def examine_facts(request: FactsRequest, examiner: Examiner) -> FactsFinding:
    question, said = read_sentence(request.question), Source([request.answer])
    judged = ((fact, _examine(fact, said, question, examiner)) for fact in request.facts)
    return FactsFinding(facts=tuple(_as_claim(fact, judgement) for fact, judgement in judged))


def _examine(fact: str, said: Source, question: Sentence, examiner: Examiner) -> Judgement:
    """Takes the question's words as given, unless they are all that the fact has: then the answer must bear it out."""
    adds_nothing = not read_sentence(fact).beyond(question)
    if adds_nothing and yes_or_no(said.text) is not None:
        return examiner.agreement(fact, said.text, question)
    parts = examiner.claims("context_recall", fact, said, read_sentence("") if adds_nothing else question)
    return min(parts, key=confidence) if parts else examiner.agreement(fact, said.text, question)


def _as_claim(fact: str, judgement: Judgement) -> Claim:
    reason = "the answer states it" if judgement.holds else "the answer does not state it"
    return Claim(text=fact, holds=judgement.holds, confidence=judgement.confidence, reason=reason)
