"""Checks whether a source supports a claim: contexts an answer's or a reference's, or an answer a required fact."""

import math
import re
from dataclasses import replace

from gate.judges.keyless.entailment import Inference
from gate.judges.keyless.examiner import CERTAIN, CONTRADICTED, UNREAD, Examiner, Observation
from gate.judges.keyless.quantities import gives
from gate.judges.keyless.source import Source, has_command, other_code
from gate.judges.keyless.text import NO_QUESTION, Sentence, quote, read_claims, read_sentence, without_yes_or_no

_REWORDING = 8  # terms, by which a claim counts as longer than it is
_UNDECIDED = Inference(entailment=0.5, contradiction=0.0)  # leaves a heading or a question to its words
_HOPELESS = 0.6  # the invention that no entailment makes up for, so that the model is spared
_SHORT_ANSWER = 2  # claims; these hardly lean on each other, so the model's reading of each can be trusted
_BARE_IMPLIED = 0.1  # the model doubts a right bare answer more than it does a sentence
_TITLE = 3  # terms; so few name a subject, and seldom say anything of it
_CLAUSE_END = re.compile(r"[,;:] | [-–—] | (?:and|but|because) ")
_LEAD_IN = re.compile(r"((?:[^\s,:]+ ){0,6}[^\s,:]+)[,:] (.+)")
_TOPIC = re.compile(r" (?:about|regarding) [^,;:.!]+")  # naming the question's subject makes no claim
_IT_IS = re.compile(r"(?i)(?:it|that|they|the answer)(?: is| was| are| were|'s) (\S+(?: \S+){0,5})")  # a bare answer
_OPEN_QUESTION = re.compile(r"(?i)\b(?:wh\w+|how)\b")
_ORDER = re.compile(r"(?i)\b(?:then|after\w*|before\w*|next|finally|followed by)\b,? ?")
_CONFIRMED = 0.95  # the probability of a contradiction on its second reading
_SUREST = 0.003  # the model's odds say nothing more beyond this distance from 0 or 1
_SOURCES = r"(?:[\w']+ ){0,3}(?:passage|source|document|doc|context|excerpt|text|information)s?(?: (?:provided|given))?"
_ATTRIBUTION = re.compile(
    rf"(?:^|,? \(?)(?:based on|according to|as \w+ in) {_SOURCES}\)?(?:[,:](?= )|(?=\.?$))"
    rf"|(?:^|(?<=[,:] )){_SOURCES} (?:\w+ )?\w+ that\b",
    re.I,
)


def observe_claims(
    text: str, source: Source, question: Sentence, examiner: Examiner, *, is_reference: bool = False
) -> list[tuple[Sentence, Observation]]:
    """Observes each sentence of an answer or a reference. Code is read from the whole text, where Markdown shows it."""
    claims = read_claims(text, question.text)
    count = len(claims if is_reference else substance(text, question, examiner))
    code = other_code(text, source.text, question.text)
    rate = source.lost_rate(text) if examiner.is_english else None
    observed = []
    for claim in claims:
        said = _without_lead_in(claim, source, question, examiner)
        seen = _observe(said, source, question, examiner, count=count, is_recall=is_reference and not source.is_answer)
        if is_reference:
            seen = seen._replace(ceiling=1.0)
        if code and code[0].split()[0] in claim.text:
            seen = seen._replace(fault=f'the contexts have "{code[1]}", and not "{code[0]}"', is_sure=True)
        if rate and any(gives(rate, figure) for figure in claim.figures):
            seen = seen._replace(fault=f"in the contexts, {rate.text} is per {rate.per}", is_sure=True)
        observed.append((claim, seen))
    return observed


def _without_lead_in(claim: Sentence, source: Source, question: Sentence, examiner: Examiner) -> Sentence:
    """Leaves out an opening such as "According to our records:", whose words would count as invented."""
    if not (parts := _LEAD_IN.fullmatch(claim.text)) or claim.row_name:
        return claim
    lead, rest = read_sentence(parts[1]), replace(claim, text=parts[2])
    is_idle = rest.terms and source.lacks(lead.beyond(question)) and is_small_talk(lead, question, examiner)
    return rest if is_idle else claim


def _observe(
    claim: Sentence, source: Source, question: Sentence, examiner: Examiner, *, count: int, is_recall: bool
) -> Observation:
    """Measures how much of one of `count` claims the source holds, and whether it follows from those sentences.

    An answer may repeat the question's words. Contexts must have them, or they would half recall any reference.
    """
    is_copy = source.has_copy(claim) or has_command(source.text, claim.text)
    is_copy = is_copy or (is_recall and claim.is_phrase and bool(source.quoting(claim)))
    fault = _missing_figure(claim, source, question, examiner) if source.sentences else "there is no context"
    claim = claim if is_copy else source.respell(claim)
    said = _ATTRIBUTION.sub("", without_yes_or_no(claim.text)).strip() or claim.text
    bare = _IT_IS.fullmatch(said) if _OPEN_QUESTION.search(question.text) else None
    is_bare = claim.is_phrase or bare is not None
    asked = question if count == 1 and is_bare else NO_QUESTION
    passages = source.about(claim.keys | asked.keys)
    evidence = passages.evidence(claim.keys | asked.keys)
    missing = [] if is_copy else source.lacks(claim.beyond(NO_QUESTION if is_recall else question) or claim.terms)
    nearby = [term for sentence in (*evidence[:2], question) for term in sentence.beyond(claim)]
    synonymy = examiner.synonymy(missing, nearby)
    lacking = sum((1 - synonymy[term.key]) * term.weight for term in missing)
    invention = _invention(lacking, claim)
    hypothesis = f"{asked.text} {bare[1] if bare and asked.text else said}".strip()
    if fault or (invention >= _HOPELESS and examiner.is_english):
        inference = UNREAD
    elif is_copy or claim.is_frame:
        inference = CERTAIN if is_copy else _UNDECIDED
    else:
        inference = examiner.infer(passages.premise(evidence), hypothesis)
    absent = [term for term in missing if synonymy[term.key] < 0.5]
    if_not = f"the contexts lack {quote(absent)}" if absent else "it does not follow from the contexts"
    is_contradicted = inference.contradiction >= CONTRADICTED
    if denying := _denying(claim, hypothesis, passages, evidence, examiner) if is_contradicted else []:
        fault = f"the contexts say otherwise: {' '.join(one.written for one in denying)}"
    if not claim.is_frame:
        invention *= 1 - inference.entailment  # new words that follow from the contexts are a rewording
    features = {"invention": invention, "doubt": _doubt(inference.entailment, count), **inference._asdict()}
    if_holds = f"the contexts say: {evidence[0].written}" if evidence else "it follows from the contexts"
    if claim.is_frame:
        return Observation(features, if_holds, if_not, fault, ceiling=float(count != 1))
    # A short answer that is likelier not implied fails, though all of its words are there. It is no plain fault.
    is_doubted = count <= _SHORT_ANSWER and inference.entailment < (_BARE_IMPLIED if is_bare else 0.5)
    ceiling = 0.25 + inference.entailment / 2 if is_doubted else 1.0
    # In a long answer, about half of the contradictions that the model sees are none.
    return Observation(features, if_holds, if_not, fault, ceiling, is_sure=not denying or count <= _SHORT_ANSWER)


def _denying(
    claim: Sentence, said: str, source: Source, evidence: list[Sentence], examiner: Examiner
) -> list[Sentence]:
    """Returns the evidence that still contradicts a claim when the best of it is read again, among its neighbours.

    The model also sees one between texts on different things, in sentences that were joined from far apart, and in
    an order of steps that the source leaves open, so that is left out.
    """
    shared = {key for sentence in evidence for key in sentence.keys & claim.keys}
    is_on_it = 2 * len(shared) >= len(claim.keys) or (claim.is_brief and claim.figures)
    if not (evidence and is_on_it):
        return []
    if not _ORDER.search(evidence[0].text):
        said = _ORDER.sub("", said)
    around = source.around(evidence[0])
    is_confirmed = examiner.infer(source.premise(around), said).contradiction >= _CONFIRMED
    return [one for one in evidence if one in around] if is_confirmed else []


def is_small_talk(claim: Sentence, question: Sentence, examiner: Examiner, odds: float = 0.0) -> bool:
    """Tells a greeting, an offer of help or a title by its meaning. A new value, or any other clause, is a claim.

    `odds` is what is known beforehand in its favour, as log odds.
    """
    has_figure = not all(map(Source([question.text]).find, claim.figures))
    if has_figure or any(term.kind == "value" and not term.quantity for term in claim.beyond(question)):
        return False
    if claim.is_frame and len(claim.beyond(question)) <= _TITLE:
        return True
    if not examiner.is_english:
        return False
    text = _TOPIC.sub(lambda topic: topic[0] * bool(read_sentence(topic[0]).beyond(question)), claim.text)
    clauses = [part for part in _CLAUSE_END.split(text) if len(part.split()) > _TITLE]
    return examiner.odds_of_small_talk([text, *clauses]) + odds > 0


def substance(answer: str, question: Sentence, examiner: Examiner) -> list[Sentence]:
    """Returns an answer's claims without its small talk, unless that is all there is."""
    claims = read_claims(answer, question.text)
    return [claim for claim in claims if len(claims) > 1 and not is_small_talk(claim, question, examiner)] or [*claims]


def _invention(lacking: float, claim: Sentence) -> float:
    """Scores how likely a claim's new terms are an invention: there are many, or they are most of the claim.

    Half of a short sentence is two or three words, and any rewording brings as many.
    """
    weight = sum({term.key: term.weight for term in claim.terms}.values()) or 1
    return max(lacking / (len(claim.keys) + _REWORDING), 0.75 * lacking / weight - 0.2)


def _doubt(entailment: float, count: int) -> float:
    """Returns the log odds against a claim, counted from certainty.

    They weigh less in a long answer, whose sentences lean on each other and join several passages, so that the model
    doubts some of nearly every right one.
    """
    odds = (1 - entailment + _SUREST) / (entailment + _SUREST)
    return math.log(odds * (1 + _SUREST) / _SUREST) / math.sqrt(count)


def _missing_figure(claim: Sentence, source: Source, question: Sentence, examiner: Examiner) -> str | None:
    """Describes a figure that neither the source nor the question has, or that is only a limit there."""
    if not source.is_answer and (limit := source.other_limit(claim)):
        return f"in the contexts, {limit}"
    lacking = [figure for figure in claim.figures if source.misses(figure, is_english=examiner.is_english)]
    known = [*question.quantities, *(one for one in claim.figures if one.unit and one not in lacking)]
    unknown = (figure for figure in lacking if not any(gives(one, figure) for one in known))  # or it converts one
    return next((f'"{one.text}" is not in the contexts' for one in unknown), None)
