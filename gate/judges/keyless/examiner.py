"""Turns texts into judgements: it observes them, weighs what it saw, and holds the result against a cut-off."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gate.judges.keyless.citations import read_citation
from gate.judges.keyless.claims import read_claims, without_attribution
from gate.judges.keyless.embeddings import Embed
from gate.judges.keyless.options import Cutoffs
from gate.judges.keyless.pleasantries import is_pleasantry
from gate.judges.keyless.reference_match import read_agreement
from gate.judges.keyless.source import Source
from gate.judges.keyless.support import Entails, read_support, with_closeness, with_entailment
from gate.judges.keyless.terms import Sentence, read_sentence
from gate.judges.keyless.topic import read_answer_topic, read_context_topic
from gate.judges.keyless.weights import Observation, Weights
from gate.records.findings import Claim, Judgement


@dataclass(frozen=True)
class Examiner:
    """Holds the models, weights and cut-offs that the rules use. Its methods block, and are deterministic.

    A `metric` names both a set of weights and a cut-off.
    """

    embed: Embed
    weights: Weights
    cutoffs: Cutoffs
    entails: Entails | None = None

    def agreement(self, reference: str, answer: str, question: Sentence) -> Judgement:
        return self._weigh("correctness", read_agreement(reference, answer, question, self.embed))

    def answer_topic(self, answer: str, question: Sentence) -> Judgement:
        return self._weigh("relevance", read_answer_topic(answer, question, self.embed))

    def context_topic(self, context: str, question: Sentence, similarity: float | None = None) -> Judgement:
        return self._weigh("retrieval_relevance", read_context_topic(context, question, self.embed, similarity))

    def claims(self, metric: str, text: str, contexts: Source, question: Sentence) -> tuple[Claim, ...]:
        """Judges each claim of an answer or a reference against the contexts."""
        if not contexts.keys:
            return tuple(Claim(text=claim.text, **dict(fails("no context bears on it"))) for claim in read_claims(text))
        observations = self.observe_claims(metric, text, contexts, question)
        return tuple(
            Claim(text=claim.text, **dict(self._weigh(metric, observation))) for claim, observation in observations
        )

    def citation(self, text: str, ranks: Sequence[int], contexts: Sequence[str], question: Sentence) -> Claim:
        """Judges a cited sentence, which is as well supported by its sources as its weakest claim."""
        observations = read_citation(text, ranks, contexts, question, self.embed)
        judgements = (self._weigh("citation_support", observation) for observation in observations)
        nothing = Judgement(holds=True, reason="it has no term to check", confidence=1.0)
        return Claim(text=text, **dict(min(judgements, key=confidence, default=nothing)))

    def observe_claims(
        self, metric: str, text: str, contexts: Source, question: Sentence
    ) -> list[tuple[Sentence, Observation]]:
        claims = [contexts.respelt(claim, question) for claim in read_claims(text, question.text)]
        if metric == "groundedness" and len(claims) > 1:
            claims = [claim for claim in claims if not is_pleasantry(claim, question, contexts, self.embed)] or claims
        observations = read_support(text, claims, contexts, question, self.embed)
        for position, claim in enumerate(claims):
            if metric == "context_recall" or self.entails:
                observations[position] = with_closeness(observations[position], claim, contexts, self.embed)
            if self.entails:
                is_bare = len(claims) == 1 and claim.is_brief and question.terms
                said = without_attribution(claim.text)
                meant = read_sentence(f"{question.text} {said}" if is_bare else said)
                observations[position] = with_entailment(observations[position], meant, contexts, self.entails)
        return list(zip(claims, observations, strict=True))

    def _weigh(self, metric: str, observation: Observation) -> Judgement:
        logistic = getattr(self.weights, f"nli_{metric}" if "entailment" in observation.features else metric)
        judgement: Judgement = logistic.weigh(observation, getattr(self.cutoffs, metric))
        return judgement


def fails(reason: str) -> Judgement:
    return Judgement(holds=False, reason=reason, confidence=0.0)


def confidence(judgement: Judgement) -> float:
    return judgement.confidence or 0.0


def most_confident(judgements: Iterable[Judgement], otherwise: str) -> Judgement:
    return max(judgements, key=confidence, default=fails(otherwise))
