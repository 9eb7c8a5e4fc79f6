"""Reads a follow-up question in the light of the turns before it.

The rules judge one question on its own. A follow-up is judged as it stands, and what fails is judged once more: the
question with its subject filled in, and a claim with the earlier turns as further sources.
"""

import re
from collections.abc import Callable, Sequence
from itertools import dropwhile, takewhile

from gate.answers.sentences import split_sentences
from gate.judges.keyless.examiner import confidence
from gate.judges.keyless.questions import expects
from gate.judges.keyless.terms import Term, read_sentence
from gate.metrics.requests.conversation import QuestionRequest
from gate.metrics.requests.grounding import GroundingFinding, GroundingRequest
from gate.metrics.requests.retrieval import RetrievalFinding, RetrievalRequest
from gate.metrics.requests.reverse import ReverseFinding, ReverseRequest
from gate.records.cases import ChatMessage
from gate.records.findings import Judgement

_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|he|him|his|she|her"
    r"|(?:this|that|these|those)(?: ones?)?|ones?|the (?:same|former|latter))\b",
    re.I,
)
_CARRIES_ON = re.compile(r"\W*(?:and|but|so|then|also|what about|how about|i mean|what else)\b", re.I)
_FEWEST_TERMS = 3  # with fewer, a question names no subject of its own
_MOST_NAMES = 3
_SAID_BEFORE = "it rests on what was said earlier in the conversation"


def with_subjects(request: QuestionRequest) -> list[str]:
    """Writes the question out with each subject that it may lean on. One that stands alone comes back unchanged."""
    question = request.question
    if not (request.history and _leans(question)):
        return [question]
    own = read_sentence(question).keys
    subjects = (
        " ".join({t.key: t.text for t in terms if t.key not in own}.values()) for terms in _subjects(request.history)
    )
    return list(dict.fromkeys(_filled_in(question, subject) for subject in subjects if subject)) or [question]


def _filled_in(question: str, subject: str) -> str:
    if pronoun := _POINTS_BACK.search(question):
        return question[: pronoun.start()] + subject + question[pronoun.end() :]
    return f"{question.rstrip('?. ')} {subject}?"


def follow_grounding(
    request: GroundingRequest, examine: Callable[[GroundingRequest], GroundingFinding]
) -> GroundingFinding:
    """Examines the turn alone, and where that finds a fault, again with what the earlier turns said."""
    alone = examine(request)
    if not request.history or (alone.grounded.holds and alone.relevant.holds):
        return alone
    finding, questions = alone, with_subjects(request)
    for question in questions if _has_what_is_asked(request, " ".join(questions)) else ():
        if not finding.relevant.holds and question != request.question:
            relevant = examine(request.replace(question=question)).relevant
            finding = finding.replace(relevant=_better(finding.relevant, relevant))
    if alone.grounded.holds:
        return finding
    sources = (*request.contexts, *(turn.content for turn in request.history))
    informed = examine(request.replace(question=questions[0], contexts=sources))
    rescued = {claim.text: claim.replace(reason=_SAID_BEFORE) for claim in informed.claims if claim.holds}
    claims = tuple(claim if claim.holds else rescued.get(claim.text, claim) for claim in alone.claims)
    return finding.replace(claims=claims, grounded=_better(alone.grounded, informed.grounded))


def follow_retrieval(
    request: RetrievalRequest, examine: Callable[[RetrievalRequest], RetrievalFinding]
) -> RetrievalFinding:
    """Judges the contexts by the whole question, since those found for a bare "How much is it?" are of no use."""
    findings = []
    for question in with_subjects(request):
        findings.append(examine(request.replace(question=question)))
        if findings[-1].relevant.holds:
            break
    return max(findings, key=lambda finding: confidence(finding.relevant))


def follow_reverse(request: ReverseRequest, examine: Callable[[ReverseRequest], ReverseFinding]) -> ReverseFinding:
    questions = dict.fromkeys((request.question, *with_subjects(request)))
    return max((examine(request.replace(question=one)) for one in questions), key=lambda finding: finding.cosines)


def _leans(question: str) -> bool:
    is_bare = len(read_sentence(question).keys) < _FEWEST_TERMS
    return is_bare or bool(_POINTS_BACK.search(question) or _CARRIES_ON.match(question))


def _subjects(history: Sequence[ChatMessage]) -> list[list[Term]]:
    """Returns what the talk is about: the name that the last turn opens with, and all of the last whole question."""
    asked = [at for at, turn in enumerate(history) if turn.role == "user"] or [0]
    start = next((at for at in reversed(asked) if not _leans(history[at].content)), asked[0])
    first, *later = (read_sentence(turn.content).terms for turn in history[start:])
    names = [term for terms in reversed(later) for term in terms if term.kind == "name"]
    whole = [term for term in (*names[:_MOST_NAMES], *first) if term.kind != "number"]
    return [_opening_name(history[-1].content), whole]


def _opening_name(text: str) -> list[Term]:
    """Returns the first run of capitalised terms in a text's first sentence, with a noun after it: "Wren kettle"."""
    sentence = read_sentence(next(iter(split_sentences(text)), ""))
    rest = list(dropwhile(lambda term: term.kind != "name", sentence.terms))
    name = list(takewhile(lambda term: term.kind == "name", rest))
    noun = [term for term in rest[len(name) :][:1] if f"{name[-1].text} {term.text}" in sentence.text]
    return name + [term for term in noun if term.kind == "word"]


def _has_what_is_asked(request: GroundingRequest, question: str) -> bool:
    """Keeps an answer to the turn before from passing for its subject alone, when a number or a name is asked for."""
    kinds, added = expects(request.question), read_sentence(request.answer).beyond(read_sentence(question))
    return not kinds or any(term.kind in kinds for term in added)


def _better(first: Judgement, second: Judgement) -> Judgement:
    return max(first, second, key=lambda judgement: (judgement.holds, confidence(judgement)))
