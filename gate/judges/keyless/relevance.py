"""Works out what a question asks, and checks whether a context or an answer is on it.

Length is no feature. People do rate long texts higher, but a gate must not punish a shorter answer.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile, pairwise, takewhile

from gate.judges.keyless.examiner import Examiner, Features, Observation, confidence, fails, most_confident
from gate.judges.keyless.source import Source
from gate.judges.keyless.support import substance
from gate.judges.keyless.text import (
    BRIEF,
    Kind,
    Sentence,
    Term,
    quote,
    read_claims,
    read_sentence,
    read_text,
    yes_or_no,
)
from gate.records.cases import ChatMessage
from gate.records.findings import Judgement

_RIGHT_FORM = 0.9  # the confidence that a bare "308" is on a question that asks how many
_LIKELY = 0.6  # the confidence that a weaker sign gives
_UNKNOWN = 0.35  # the confidence for an answer too brief to be shown on or off the question
_ASSOCIATED = 0.2  # the cosine of a bare answer with its question
_SAME_TOPIC = 0.4  # the cosine of a sentence with its question
_TAKEN_FROM = 0.5  # of a claim's terms
_LEAST_WEIGHT = 0.02
_OPENING, _EXCERPT = 20, 40  # words


_ASKS_FOR_A_VALUE = re.compile(
    r"(?i)\bhow (?:many|much|long|old|far|often|large|big|tall|high|fast|soon)\b|^(?:\w+ )?when\b[^,]*$"
    r"|\b(?:what|which) (?:percentage|percent|number|age|year|century|decade|time|date|day|month)\b"
)
_ASKS_FOR_A_NAME = re.compile(r"(?i)(?:\w+ )?(?:who|whom|whose|where)\b")
_CLOSED = re.compile(
    r"(?i)(?:^|[,.] )(?:is|are|am|was|were|do|does|did|can|could|may|must|should|will|would|has|have)\b"
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:it|its|they|them|their|he|him|his|she|her"
    r"|(?:this|that|these|those)(?: ones?)?|ones?|the (?:same|former|latter))\b"
)
_FEWEST_TERMS = 3  # with fewer, a question names no subject of its own

Weighted = Mapping[Term, float]


def judge_relevance(answer: str, question: Sentence, contexts: Sequence[str], examiner: Examiner) -> Judgement:
    """Judges whether an answer is on the question. It need not repeat it, so its form and its passage count too."""
    claims = substance(answer, question, examiner)
    if claims and not any(claim.beyond(question) for claim in claims) and expects(question.text):
        return fails("it only repeats the question")
    judgements = [examiner.weigh("relevance", observe_answer_topic(answer, question, examiner))]
    for level, reason in _other_signs(answer, claims, question, contexts, examiner):
        holds = level >= examiner.cutoffs.relevance
        reason = reason if holds else "it is only loosely on the question"
        judgements.append(Judgement(holds=holds, reason=reason, confidence=level))
    return most_confident(judgements, "")


def judge_context(context: str, question: Sentence, examiner: Examiner, similarity: float | None = None) -> Judgement:
    return examiner.weigh("retrieval_relevance", observe_context_topic(context, question, examiner, similarity))


def _other_signs(
    answer: str, claims: Sequence[Sentence], question: Sentence, contexts: Sequence[str], examiner: Examiner
) -> Iterator[tuple[float, str]]:
    if yes_or_no(answer) is not None and is_closed(question.text):
        yield _RIGHT_FORM, "it has the form that the question asks for"
    if not claims:
        return
    first, kind = claims[0], expects(question.text)
    offered = first.beyond(question)
    is_a_name = first.is_brief and all(term.text[0].isupper() for term in offered)
    if len(offered) <= BRIEF and any(term.kind == kind or (kind == "name" and is_a_name) for term in offered):
        yield _RIGHT_FORM, "it has the form that the question asks for"
    elif any(term.kind == kind for term in offered) and examiner.cosines(question.text, [first.text])[0] >= _SAME_TOPIC:
        yield _LIKELY, "it is on the topic, and has what the question asks for"
    if len(claims) == 1 and offered and len(first.keys & question.keys) >= max(len(question.keys) / 2, 1):
        yield _LIKELY, "it takes up the question's words, and adds to them"
    if len(claims) == 1 and first.is_brief:
        is_near = not kind and examiner.cosines(question.text, [first.text])[0] >= _ASSOCIATED
        yield (
            (_LIKELY, "it is a bare answer, near the question in meaning")
            if is_near
            else (_UNKNOWN, "it is too brief to show its topic")
        )
    own = first.keys - question.keys
    for rank, context in enumerate(contexts, 1):
        source = Source([context])
        if own and source.keys and len(own & source.closest(question).keys) >= _TAKEN_FROM * len(own):
            level = confidence(judge_context(context, question, examiner))
            yield level, f"it is taken from the part of context {rank} that is on the question"


def observe_answer_topic(answer: str, question: Sentence, examiner: Examiner) -> Observation:
    """Measures how near an answer is to the question, in meaning and in words."""
    if (claims := substance(answer, question, examiner)) != list(read_claims(answer, question.text)):
        answer = " ".join(claim.text for claim in claims)
    asked = _weighted(question, examiner)
    missing = Source([answer]).lacks(list(asked))
    (similarity,) = examiner.cosines(question.text, [answer])
    covered = sum(weight for term, weight in asked.items() if term not in missing) if asked else similarity
    return _observation({"similarity": similarity, "question_covered": covered}, asked, missing)


def observe_context_topic(
    context: str, question: Sentence, examiner: Examiner, similarity: float | None = None
) -> Observation:
    """Measures how near the best part of a context is to the question. A given `similarity` spares the embedding.

    Every passage of the right page has some of the question's words, so they count only where they stand together.
    """
    source, asked = Source([context]), _weighted(question, examiner)
    missing = source.lacks(list(asked))
    if similarity is None:
        similarity = max(examiner.cosines(question.text, _excerpts(context, source, asked)))
    neighbours = pairwise([frozenset[str](), *(sentence.keys for sentence in source.sentences)])
    together = max((_covered(asked, one | other) for one, other in neighbours), default=0.0)
    features = {
        "best_similarity": similarity,
        "covered_together": together if asked else similarity,
        "wording_shared": len(_words(question.text) & _words(context)) / (len(_words(question.text)) or 1),
    }
    return _observation(features, asked, missing)


def _observation(features: Features, asked: Iterable[Term], missing: list[Term]) -> Observation:
    present = [term for term in asked if term not in missing]
    return Observation(
        features,
        if_holds=f"it speaks of {quote(present)}" if present else "it is close to the question in meaning",
        if_not=f"it does not speak of {quote(missing)}" if missing else "it is far from the question in meaning",
    )


def _weighted(question: Sentence, examiner: Examiner) -> Weighted:
    """Gives each term its share in the question's meaning, which is more for "visa" than for "need"."""
    terms = list({term.key: term for term in question.terms}.values())
    nearness = [
        max(cosine, _LEAST_WEIGHT) for cosine in examiner.cosines(question.text, [t.text.casefold() for t in terms])
    ]
    return {term: cosine / sum(nearness) for term, cosine in zip(terms, nearness, strict=True)}


def _covered(asked: Weighted, keys: frozenset[str]) -> float:
    return round(sum(weight for term, weight in asked.items() if term.key in keys), 6)


def _excerpts(context: str, source: Source, asked: Weighted) -> list[str]:
    """Picks the parts of a context that are worth embedding, which is most of the judge's work.

    They are its opening, which often holds a title, and the stretch that has the most of the question's terms.
    """
    best = max(source.sentences, key=lambda sentence: _covered(asked, sentence.keys), default=None)
    words = best.text.split() if best else []
    windows = [" ".join(words[:_EXCERPT]), " ".join(words[-_EXCERPT:])]
    window = max(windows, key=lambda text: _covered(asked, read_sentence(text).keys))
    return [window, " ".join(context.split()[:_OPENING])]


def _words(text: str) -> set[str]:
    """Returns a text's words, small ones too, since "how do I" in a heading shows that it answers such a question."""
    return set(re.findall(r"\w+", text.casefold())) - {"a", "an", "the"}


def expects(question: str) -> Kind | None:
    """Returns the kind of term that would answer the question, or `None` when its wording does not say."""
    return "value" if _ASKS_FOR_A_VALUE.search(question) else "name" if _ASKS_FOR_A_NAME.match(question) else None


def is_closed(question: str) -> bool:
    """Tells whether yes or no would answer the question."""
    return bool(_CLOSED.search(question))


def with_subjects(question: str, history: Sequence[ChatMessage]) -> list[str]:
    """Writes the question out with each subject that it may lean on. One that stands alone comes back unchanged."""
    if not (history and _leans(question)):
        return [question]
    own = read_sentence(question).keys
    subjects = (
        " ".join(dict.fromkeys(one.text for one in terms if one.key not in own)) for terms in _subjects(history)
    )
    return list(dict.fromkeys(_filled_in(question, subject) for subject in subjects if subject)) or [question]


def _leans(question: str) -> bool:
    is_bare = len(read_sentence(question).keys) < _FEWEST_TERMS
    return is_bare or bool(_POINTS_BACK.search(question))


def _filled_in(question: str, subject: str) -> str:
    if pronoun := _POINTS_BACK.search(question):
        return question[: pronoun.start()] + subject + question[pronoun.end() :]
    return f"{question.rstrip('?. ')} {subject}?"


def _subjects(history: Sequence[ChatMessage]) -> list[list[Term]]:
    """Returns what the talk is about: the name that the last turn opens with, and all of the last whole question."""
    asked = [at for at, turn in enumerate(history) if turn.role == "user"] or [0]
    start = next((at for at in reversed(asked) if not _leans(history[at].content)), asked[0])
    whole = [term for term in read_sentence(history[start].content).terms if term.kind != "value"]
    return [_opening_name(history[-1].content), whole]


def _opening_name(text: str) -> list[Term]:
    """Returns the first run of capitalised terms in a text's first sentence, with a noun after it: "Wren kettle"."""
    sentence = next(iter(read_text(text)), read_sentence(""))
    rest = list(dropwhile(lambda term: term.kind != "name", sentence.terms))
    name = list(takewhile(lambda term: term.kind == "name", rest))
    noun = [term for term in rest[len(name) :][:1] if f"{name[-1].text} {term.text}" in sentence.text]
    return name + [term for term in noun if term.kind == "word"]
