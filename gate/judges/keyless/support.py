"""Checks whether contexts support a claim, be it an answer's or a reference's."""

from collections.abc import Callable, Sequence
from itertools import groupby

from gate.judges.keyless.commands import unsupported_commands
from gate.judges.keyless.conflicts import find_conflict
from gate.judges.keyless.embeddings import Embed, cosines, synonym_scores
from gate.judges.keyless.questions import is_closed
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, Term, quote
from gate.judges.keyless.weights import Observation

Entails = Callable[[str, str], float]

_LIGHT = 0.5  # what a missing word such as "important" counts for
_REWORDING = 8  # terms, by which a claim counts as longer than it is
_DENIED = 0.05
_VERBATIM = 0.95
_LEAD = 2  # terms of the question, by which another sentence must match it better than the answer's own


def read_support(
    text: str, claims: Sequence[Sentence], contexts: Source, question: Sentence, embed: Embed
) -> list[Observation]:
    """Observes each claim of a text. Commands are read from the whole text, where their Markdown shows them."""
    commands = unsupported_commands(text, contexts.text, question.text)
    observations = []
    for claim in claims:
        observation = _read_claim(claim, contexts, question, embed, alone=len(claims) == 1)
        faults = (fault for command, fault in commands.items() if command in claim.text)
        observations.append(observation._replace(fault=next(faults, observation.fault)))
    return observations


def _read_claim(claim: Sentence, contexts: Source, question: Sentence, embed: Embed, *, alone: bool) -> Observation:
    """Measures how much of a claim the contexts hold, and looks for a plain fault in it.

    What the question says counts as given, since an answer may repeat it. `alone` says that the claim is the whole
    answer.
    """
    missing = contexts.lacks(claim.beyond(question), claim)
    evidence = contexts.evidence(claim)
    nearby = [term for sentence in (*evidence[:2], question) for term in sentence.beyond(claim)]
    synonyms = synonym_scores(embed, missing, nearby)
    lacking = sum((1 - synonyms[term.key]) * (_LIGHT if term.is_light else 1) for term in missing)
    features = {"terms_missing": lacking / len(claim.keys), "invention": _invention(lacking, claim)}
    absent = [term for term in missing if synonyms[term.key] < 0.5]
    if_not = f"the contexts lack {quote(absent)}" if absent else "no sentence of the contexts says this"
    fault = find_conflict(claim, question, contexts, "the contexts") or _missing_fact(claim, missing, contexts)
    if alone and question.terms and not is_closed(question) and not fault:
        is_all_new = bool(absent) and len(absent) == len(claim.beyond(question))
        fault = if_not if is_all_new else _misplaced(claim, contexts, question)
    return Observation(
        features,
        if_holds=f"the contexts say: {evidence[0].text}" if evidence else "it repeats the question",
        if_not=if_not,
        fault=fault,
    )


def _invention(lacking: float, claim: Sentence) -> float:
    """Scores how likely a claim's new terms are an invention: there are many, or they are most of the claim.

    Half of a short sentence is two or three words, and any rewording brings as many.
    """
    weight = sum({term.key: _LIGHT if term.is_light else 1 for term in claim.terms}.values())
    return max(lacking / (len(claim.keys) + _REWORDING), 0.75 * lacking / weight - 0.2)


def _misplaced(answer: Sentence, contexts: Source, question: Sentence) -> str | None:
    """Finds a bare name or number that the contexts have only away from the sentence that answers the question."""
    homes = [sentence for sentence in contexts.sentences if answer.keys <= sentence.keys]
    if not (homes and answer.is_brief and any(map(_is_fact, answer.terms))):
        return None
    best = contexts.closest(question)
    lead = len(best.keys & question.keys) - max(len(home.keys & question.keys) for home in homes)
    is_number = answer.terms[0].kind == "number"
    if lead >= _LEAD and any(_is_fact(term) and (term.kind == "number") == is_number for term in best.beyond(question)):
        return f"the contexts have it only elsewhere; on the question they say: {best.text}"
    return None


def with_entailment(observation: Observation, claim: Sentence, contexts: Source, entails: Entails) -> Observation:
    """Adds the entailment model's probability as a feature.

    Where the words all match, the premise is surely the right one, so the model's "no" settles the matter.
    """
    entailment = round(entails(contexts.premise(claim), claim.text), 3)
    doubt = "the entailment model finds that it does not follow from the contexts"
    is_denied = entailment < _DENIED and observation.features["closeness"] >= _VERBATIM
    return observation._replace(
        features={**observation.features, "entailment": entailment},
        if_not=observation.if_not if entailment >= 0.5 else f"{observation.if_not}, and {doubt}",
        fault=observation.fault or (doubt if is_denied else None),
    )


def with_closeness(observation: Observation, claim: Sentence, contexts: Source, embed: Embed) -> Observation:
    """Adds how close a claim is to its best sentence, in terms or in meaning, whichever is higher."""
    closeness = 0.0
    for sentence in contexts.evidence(claim)[:1]:
        shared = len(sentence.keys & claim.keys) / len(claim.keys)
        closeness = shared if shared == 1 else max(shared, *cosines(embed, claim.text, [sentence.text]))
    return observation._replace(features={**observation.features, "closeness": closeness})


def _is_fact(term: Term) -> bool:
    return term.kind != "word" or term.text[0].isupper()


def _missing_fact(claim: Sentence, missing: list[Term], contexts: Source) -> str | None:
    keys = {term.key for term in missing}
    for term in missing:
        if other := contexts.in_other_unit(term):
            return f'the contexts have "{other.text}" only in another unit or currency'
        if term.is_figure:
            return f"the number {term.text} is not in the contexts"
        if term.kind == "date":
            return f'the date "{term.text}" is not in the contexts'
    for is_name, run in groupby(claim.terms, lambda term: term.kind == "name"):
        name = list(run)
        if is_name and 2 * sum(term.key in keys and len(term.text) > 1 for term in name) > len(name):
            return f'the name "{" ".join(term.text for term in name)}" is not in the contexts'
    return None
