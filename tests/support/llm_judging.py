"""Requests about one small case, and a way to put them to an LLM judge that talks to the loopback server."""

import asyncio
from dataclasses import dataclass

from gate.errors import CaseError, RagateError
from gate.judges import LlmOptions
from gate.judges.llm.judge import LlmJudge
from gate.metrics.requests import (
    GroundingRequest,
    ReferenceRequest,
    RetrievalRequest,
    ReverseRequest,
    RubricRequest,
    SimilarityRequest,
)

QUESTION = "When does the harbour ferry leave?"
CONTEXTS = ("The harbour ferry leaves at noon from pier four.", "Tickets for the tram cost two crowns.")
REFERENCE = "Ferry leaves at noon."
ANSWER = "It leaves at noon from pier four. Dogs travel free."

RETRIEVAL = RetrievalRequest(question=QUESTION, contexts=CONTEXTS, references=(REFERENCE,))
GROUNDING = GroundingRequest(question=QUESTION, contexts=CONTEXTS, answer=ANSWER)
AGAINST_REFERENCE = ReferenceRequest(question=QUESTION, references=(REFERENCE,), answer=ANSWER)
REVERSE = ReverseRequest(answer=ANSWER, question=QUESTION)
SIMILARITY = SimilarityRequest(answer=ANSWER, references=(REFERENCE,))
RUBRIC = RubricRequest(
    rubric="It names a pier.", question=QUESTION, contexts=CONTEXTS, references=(REFERENCE,), answer=ANSWER
)


def case_requests(number):
    """The five requests of a case whose texts no other number has."""
    question, answer = f"When does ferry f{number} leave?", f"Ferry f{number} leaves at noon. Dogs travel free."
    contexts, references = (f"Ferry f{number} leaves at noon daily.", CONTEXTS[1]), (f"f{number} leaves at noon.",)
    return [
        RetrievalRequest(question=question, contexts=contexts, references=references),
        GroundingRequest(question=question, contexts=contexts, answer=answer),
        ReferenceRequest(question=question, references=references, answer=answer),
        ReverseRequest(answer=answer, question=question),
        SimilarityRequest(answer=answer, references=references),
    ]


def groundings(count):
    return [case_requests(number)[1] for number in range(count)]


def make_judge(server, *, env=None, budget_usd=None, **options):
    return LlmJudge(LlmOptions(**server.judge(**options)), env or {}, budget_usd=budget_usd, backoff=0.001)


@dataclass
class Judged:
    judge: LlmJudge
    outcomes: list
    """For each request, its finding or its error."""

    @property
    def only(self):
        (outcome,) = self.outcomes
        return outcome


async def outcome_of(judge, request):
    try:
        return await judge.judge(request)
    except (CaseError, RagateError) as error:
        return error


def ask(server, *requests, in_turn=False, **options):
    judge = make_judge(server, **options)

    async def run():
        try:
            if in_turn:
                return [await outcome_of(judge, request) for request in requests]
            return await asyncio.gather(*(outcome_of(judge, request) for request in requests))
        finally:
            await judge.close()

    return Judged(judge, asyncio.run(run()))
