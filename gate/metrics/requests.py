"""The kinds of request: what a judge or an evaluator is asked, and the finding that comes back."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator

from gate.answers.citations import find_citations
from gate.answers.preparation import PreparedAnswer
from gate.answers.sentences import split_sentences
from gate.answers.text import bare_words, holds_words
from gate.metrics.asking import (
    ITEM_TOKENS,
    SUPPORT,
    VERDICT_TOKENS,
    Checklist,
    JudgeRequest,
    Models,
    NumberedText,
    QuestionRequest,
    Reply,
    Request,
    context_texts,
    count_sentences,
    count_tokens,
    history_of,
    number_references,
    number_sentences,
    numbered,
    numbers_field,
    read_verdict,
    tagged,
    verdict_fields,
)
from gate.records.base import Record
from gate.records.cases import Answer, Case
from gate.records.findings import Claim, Finding, Judgement, SharedJudgement
from gate.records.rules import Metric

_CITATIONS = Checklist("miscited", "well_cited")
_FACTS = Checklist("missing", "stated")
_QUESTIONS = numbered("question", 3)
_PASTED = 0.8  # of a passage's words, and of an answer that quotes single sentences

TIMED = "+timed"
"""Ends the fingerprint of an evaluator that reads how long the app took."""


class GroundingFinding(Finding):
    kind: str = "grounding"
    refusal: bool
    claims: tuple[Claim, ...]
    grounded: SharedJudgement
    relevant: SharedJudgement
    citations: tuple[Claim, ...] = ()
    """For a `CitationRequest`: each cited sentence, which holds if its own sources support it."""


class GroundingRequest(QuestionRequest):
    kind = "grounding"

    contexts: tuple[str, ...]
    """It may be empty, since relevance and refusal can still be judged."""
    answer: str
    is_fixed_text: bool = False

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if answer.is_refusal:
            return None
        return cls(
            question=case.question,
            history=history_of(case, answer),
            contexts=context_texts(answer),
            answer=answer.claimed,
        )

    def texts(self) -> dict[str, str]:
        return {**self.asked(), **tagged("context", self.contexts), "answer": number_sentences(self.answer).marked}

    def prompt_variables(self) -> dict[str, str | bool]:
        return super().prompt_variables() | {"citations": False}

    def reply_fields(self) -> dict[str, Any]:
        count = len(number_sentences(self.answer).sentences)
        return SUPPORT.fields(count, "s") | {"refusal": bool} | verdict_fields("relevant")

    def read(self, reply: Reply) -> GroundingFinding:
        claims = SUPPORT.read_listed(reply, number_sentences(self.answer).sentences)
        reasons = [claim.reason for claim in claims if not claim.holds]
        return GroundingFinding(
            refusal=reply["refusal"],
            claims=claims,
            grounded=Judgement(holds=not reasons, reason=reasons[0] if reasons else ""),
            relevant=read_verdict(reply, "relevant"),
        )

    def reply_tokens(self) -> int:
        return 2 * VERDICT_TOKENS + ITEM_TOKENS * len(number_sentences(self.answer).sentences)


class CitedSentence(Record):
    text: str
    ranks: tuple[int, ...]
    """The contexts that it cites, counted from 1."""


class CitationRequest(GroundingRequest):
    """Takes the grounding request's place for an answer that has a cited sentence."""

    cited: tuple[CitedSentence, ...] = ()

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        sentences = find_citations(answer).sentences
        cited = tuple(CitedSentence(text=one.text, ranks=one.ranks) for one in sentences if one.ranks)
        request = super().about(case, answer, metric)
        return request.replace(cited=cited) if request and cited else None

    def texts(self) -> dict[str, str]:
        lines = [f"{', '.join(f'context_{rank}' for rank in one.ranks)}: {one.text}" for one in self.cited]
        return super().texts() | tagged("cited", lines)

    def prompt_variables(self) -> dict[str, str | bool]:
        return super().prompt_variables() | {"citations": True}

    def reply_fields(self) -> dict[str, Any]:
        return super().reply_fields() | _CITATIONS.fields(len(self.cited), "cited")

    def read(self, reply: Reply) -> GroundingFinding:
        return super().read(reply).replace(citations=_CITATIONS.read_all(reply, [one.text for one in self.cited]))

    def reply_tokens(self) -> int:
        return super().reply_tokens() + ITEM_TOKENS * len(self.cited)


class Overlap(Record):
    """The claims of the answer and of one reference, sorted by where they appear."""

    both: tuple[str, ...] = ()
    answer_only: tuple[str, ...] = ()
    reference_only: tuple[str, ...] = ()


class ReferenceFinding(Finding):
    kind: str = "reference"
    refusal: bool
    correct: SharedJudgement
    overlaps: tuple[Overlap, ...]
    """One for each reference, in order."""


class ReferenceRequest(QuestionRequest):
    kind = "reference"

    references: tuple[str, ...]
    answer: str
    pastes_contexts: bool = False
    """The answer is little more than several of its passages, which the keyless judge does not count as answering."""

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if answer.is_refusal or (case.unanswerable and not case.reference):
            return None
        return cls(
            question=case.question,
            history=history_of(case, answer),
            references=case.reference,
            answer=answer.claimed,
            pastes_contexts=_pastes_contexts(answer, case),
        )

    def texts(self) -> dict[str, str]:
        references = tagged("reference", [one.marked for one in number_references(self.references)])
        return {**self.asked(), **references, "answer": number_sentences(self.answer).marked}

    def reply_fields(self) -> dict[str, Any]:
        stated = {"stated": numbers_field(count_sentences(number_references(self.references)), "r")}
        extras = dict.fromkeys(self._extra_keys, numbers_field(len(number_sentences(self.answer).sentences), "s"))
        return stated | extras | {"refusal": bool} | verdict_fields("correct")

    def read(self, reply: Reply) -> ReferenceFinding:
        references = zip(number_references(self.references), self._extra_keys, strict=True)
        return ReferenceFinding(
            refusal=reply["refusal"],
            correct=read_verdict(reply, "correct"),
            overlaps=tuple(self._overlap(reference, reply["stated"], reply[key]) for reference, key in references),
        )

    def reply_tokens(self) -> int:
        return VERDICT_TOKENS * (1 + len(self.references))

    @property
    def _extra_keys(self) -> list[str]:
        return numbered("extra", len(self.references))

    def _overlap(self, reference: NumberedText, stated: list[int], extra: list[int]) -> Overlap:
        answer = number_sentences(self.answer)
        return Overlap(
            both=tuple(text for number, text in reference.sentences.items() if number in stated),
            answer_only=tuple(text for number, text in answer.sentences.items() if number in extra),
            reference_only=tuple(text for number, text in reference.sentences.items() if number not in stated),
        )


def _pastes_contexts(answer: PreparedAnswer, case: Case) -> bool:
    """Tells whether the answer is mostly two or more whole passages, and is far longer than its references.

    Single sentences that each hold a part of a reference are an answer, though they are whole passages too.
    """
    said, claimed = bare_words(answer.text), bare_words(answer.claimed)  # a passage's sentence may be fixed text
    if len(said) <= 2 * max((len(bare_words(reference)) for reference in case.reference), default=0):
        return False
    pasted, length = list[list[str]](), 0
    for text in {context.text for context in answer.contexts or () if len(context.text) < 2 * len(said)}:
        sentences = [bare_words(sentence) for sentence in split_sentences(text)]
        copied = sum(len(sentence) for sentence in sentences if holds_words(said, sentence))
        if copied > _PASTED * sum(map(len, sentences)):
            pasted.append(sentences)
            length += copied
    if len(pasted) < 2:
        return False
    if any(len(sentences) > 1 for sentences in pasted):
        return 2 * length > len(claimed)  # the rest may be labels and scores
    wanted = {*bare_words(" ".join(case.reference)).split()} - {*bare_words(case.question).split()}
    are_needed = all(any(len(word) > 3 for word in wanted & {*sentence.split()}) for (sentence,) in pasted)
    return length > _PASTED * len(claimed) and not are_needed


class RetrievalFinding(Finding):
    kind: str = "retrieval"
    relevant: SharedJudgement
    useful: tuple[SharedJudgement, ...]
    """One for each context, in order."""
    statements: tuple[tuple[Claim, ...], ...] = ()
    """For each reference, its statements."""


class RetrievalRequest(QuestionRequest):
    kind = "retrieval"

    contexts: tuple[str, ...]
    references: tuple[str, ...] = ()

    @classmethod
    def about(cls, case: Case, answer: Answer, metric: Metric) -> Self:
        return cls(
            question=case.question,
            history=history_of(case, answer),
            contexts=context_texts(answer),
            references=case.reference,
        )

    def texts(self) -> dict[str, str]:
        references = tagged("reference", [one.marked for one in number_references(self.references)])
        return {**self.asked(), **tagged("context", self.contexts), **references}

    def prompt_variables(self) -> dict[str, str | bool]:
        return {**super().prompt_variables(), "references": bool(self.references)}

    def reply_fields(self) -> dict[str, Any]:
        count = count_sentences(number_references(self.references))
        support = SUPPORT.fields(count, "r") if self.references else {}
        return {"useful": numbers_field(len(self.contexts), "context")} | verdict_fields("relevant") | support

    def read(self, reply: Reply) -> RetrievalFinding:
        return RetrievalFinding(
            relevant=read_verdict(reply, "relevant"),
            useful=tuple(Judgement(holds=rank in reply["useful"]) for rank in range(1, len(self.contexts) + 1)),
            statements=tuple(SUPPORT.read_listed(reply, one.sentences) for one in number_references(self.references)),
        )

    def reply_tokens(self) -> int:
        return 2 * VERDICT_TOKENS + ITEM_TOKENS * count_sentences(number_references(self.references))


class ReverseFinding(Finding):
    kind: str = "reverse"
    questions: tuple[str, ...] = ()
    """It is empty from a judge that cannot write, whose one cosine is that of the question and the answer."""
    cosines: tuple[float, ...]


class ReverseRequest(QuestionRequest):
    kind = "reverse"
    embeds = True

    answer: str
    question: str
    """Only the embedding model sees it. The model that writes the questions must not."""

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if case.unanswerable or answer.is_refusal:
            return None
        return cls(answer=answer.claimed, question=case.question, history=history_of(case, answer))

    def texts(self) -> dict[str, str]:
        return {**self.earlier(), "answer": self.answer}

    def reply_fields(self) -> dict[str, Any]:
        return dict.fromkeys(_QUESTIONS, str)

    def read(self, reply: Reply) -> ReverseFinding:
        """Reads the questions. `find` adds their cosines."""
        return ReverseFinding(questions=tuple(filter(None, (reply[key].strip() for key in _QUESTIONS))), cosines=())

    async def find(self, models: Models) -> ReverseFinding:
        finding = self.read(await models.reply(self))
        # An answer that suggests no question is held against the real one, and so stays in the mean.
        guessed = finding.questions or [self.answer]
        return finding.replace(cosines=max([await models.cosines(one, guessed) for one in self._readings()], key=sum))

    def _readings(self) -> list[str]:
        """Returns the question alone, and after the user's turn before it, which may be what names its subject."""
        before = [turn.content for turn in self.history if turn.role == "user"][-1:]
        return [self.question, *(f"{turn} {self.question}" for turn in before)]

    def reply_tokens(self) -> int:
        return len(_QUESTIONS) * (8 + count_tokens(self.question))

    def embedded_tokens(self) -> int:
        return (1 + len(_QUESTIONS)) * count_tokens(self.question)


class SimilarityFinding(Finding):
    kind: str = "similarity"
    cosines: tuple[float, ...]
    """One for each reference, in order."""


class SimilarityRequest(JudgeRequest):
    kind = "similarity"
    embeds = True

    answer: str
    references: tuple[str, ...]

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if case.unanswerable or answer.is_refusal:
            return None
        return cls(answer=answer.claimed, references=case.reference)

    async def find(self, models: Models) -> SimilarityFinding:
        return SimilarityFinding(cosines=await models.cosines(self.answer, self.references))

    def embedded_tokens(self) -> int:
        return count_tokens(self.answer, *self.references)


class FactsFinding(Finding):
    kind: str = "facts"
    facts: tuple[Claim, ...]
    """One for each of the case's facts, in order. It `holds` when the answer states it."""


class FactsRequest(QuestionRequest):
    kind = "facts"

    facts: tuple[str, ...]
    answer: str

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        """Where the right answer is a refusal, the facts say what that must tell, such as whom to ask instead."""
        if answer.is_refusal and not case.unanswerable:
            return None
        said = answer.text if case.unanswerable else answer.claimed
        return cls(question=case.question, history=history_of(case, answer), facts=case.facts, answer=said)

    def texts(self) -> dict[str, str]:
        return {**self.asked(), "answer": self.answer, **tagged("fact", self.facts)}

    def reply_fields(self) -> dict[str, Any]:
        return _FACTS.fields(len(self.facts), "fact")

    def read(self, reply: Reply) -> FactsFinding:
        return FactsFinding(facts=_FACTS.read_all(reply, self.facts))

    def reply_tokens(self) -> int:
        return VERDICT_TOKENS + ITEM_TOKENS * len(self.facts)


class CustomFinding(Finding):
    kind: str = "custom"
    value: float | None
    """It is `None` when the evaluator passed over the case."""
    reason: str = ""
    took_metadata: bool = False
    """The evaluator was handed the case's metadata, so an edit to that may move its score."""


def custom_slot(metric: Metric) -> str:
    """Gives each of a user's metrics a slot of its own, since no two of them share a finding."""
    return f"custom:{metric.name}"


def _grade(given: object) -> object:
    """Spells a grade as the reply's schema does, since a model may write 1, "1" or "1.0"."""
    try:
        return f"{float(str(given)):.12g}"
    except ValueError:
        return given


class RubricRequest(QuestionRequest):
    kind = "rubric"

    rubric: str
    levels: tuple[tuple[float, str], ...] = ()
    """The grades with their descriptions, the lowest first. Without them the verdict is yes or no."""
    contexts: tuple[str, ...]
    references: tuple[str, ...]
    answer: str

    @classmethod
    def about(cls, case: Case, answer: Answer, metric: Metric) -> Self:
        return cls(
            rubric=metric.options.full_rubric.text or "",
            levels=metric.options.full_rubric.levels,
            question=case.question,
            history=history_of(case, answer),
            contexts=context_texts(answer),
            references=case.reference,
            answer=answer.text,
        )

    @classmethod
    def slot(cls, metric: Metric) -> str:
        return custom_slot(metric)

    def texts(self) -> dict[str, str]:
        consulted = tagged("context", self.contexts) | tagged("reference", self.references)
        return {**self.asked(), **consulted, "answer": self.answer}

    def prompt_variables(self) -> dict[str, str | bool]:
        lines = (f'  "{_grade(grade)}"{": " * bool(text)}{" ".join(text.split())}' for grade, text in self.levels)
        return {**super().prompt_variables(), "rubric": self.rubric.strip(), "grades": "\n".join(lines)}

    def reply_fields(self) -> dict[str, Any]:
        if not self.levels:
            return {"reason": str, "meets_rubric": bool}
        choices: Any = Literal[tuple(_grade(grade) for grade, _ in self.levels)]
        return {"reason": str, "grade": Annotated[choices, BeforeValidator(_grade)]}

    def read(self, reply: Reply) -> CustomFinding:
        """Takes grades from 0 to 1 as they are. Others, such as 1 to 5, are stretched over that range."""
        if not self.levels:
            return CustomFinding(value=float(reply["meets_rubric"]), reason=reply["reason"])
        grade, low, high = float(reply["grade"]), self.levels[0][0], self.levels[-1][0]
        value = grade if low >= 0 and high <= 1 else (grade - low) / (high - low)
        return CustomFinding(value=value, reason=reply["reason"])

    def reply_tokens(self) -> int:
        return VERDICT_TOKENS * 3


class FunctionRequest(Request):
    """A call of a user's evaluator. It runs in the app's interpreter, not in a judge."""

    kind = "function"

    function: str
    case: Case
    answer: Answer

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self:
        return cls(function=metric.options.python or "", case=case, answer=answer.bare())

    def key(self, fingerprint: str, suffix: str) -> str:
        """Leaves out the latency unless the evaluator reads it, since it would make every call miss the cache."""
        keyed = self if fingerprint.endswith(TIMED) else self.replace(answer=self.answer.replace(latency=None))
        return Request.key(keyed, fingerprint, suffix)

    @classmethod
    def slot(cls, metric: Metric) -> str:
        return custom_slot(metric)


JUDGE_REQUESTS: dict[str, type[JudgeRequest]] = {
    request.kind: request
    for request in (
        GroundingRequest,
        ReferenceRequest,
        RetrievalRequest,
        ReverseRequest,
        SimilarityRequest,
        FactsRequest,
        RubricRequest,
    )
}
"""Every request that a judge can be given, by kind."""
