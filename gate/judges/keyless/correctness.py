"""Checks whether an answer agrees with a reference, be that a bare "308" or a few sentences."""

import re
from statistics import fmean

from gate.answers.sentences import split_sentences
from gate.judges.keyless.entailment import Inference
from gate.judges.keyless.examiner import CERTAIN, CONTRADICTED, UNREAD, Examiner, Observation
from gate.judges.keyless.relevance import expects
from gate.judges.keyless.rivals import open_choice, with_rival_values
from gate.judges.keyless.source import Source, other_code
from gate.judges.keyless.text import Sentence, quote, read_sentence, read_text, yes_or_no
from gate.judges.keyless.words import FILLERS

_ASIDE = re.compile(r"\([^()]*\)")
_ITEM_END = re.compile(r"[,;.] (?!\d{4})| and ")  # a year belongs to its date
_IMPLIED = 0.9  # the entailment from which an answer gives the reference in whatever words
_NOT_IMPLIED = 0.1  # under it, an answer that has the reference's names may only mention them
_PROSE = 6  # words
_DENIED = Inference(entailment=0.0, contradiction=1.0)
_LONGEST_QUESTION = 30  # words; the model reads it twice
_LONGEST_REFERENCE = 60  # words


def observe_agreement(reference: str, answer: str, question: Sentence, examiner: Examiner) -> Observation:
    """Measures how much of the reference the answer holds, and whether it implies or contradicts it.

    Only what the reference adds to the question counts, so that an answer which echoes the question earns nothing.
    """
    said = Source([answer], question.text, is_answer=True)
    expected = said.respell(read_reference(reference))
    wanted = expected.beyond(question) or list(expected.terms)
    missing = said.lacks(wanted)
    fault = _fault(reference, expected, said, question, examiner)
    inference = UNREAD if fault or not said.sentences else _read(expected, said, question, examiner)
    present = [term for term in wanted if term not in missing]
    found = essentials = inference.entailment
    if inference.entailment < _IMPLIED and not _turns_on_yes_or_no(expected, answer, question):
        new = [term for term in said.terms if term.key not in question.keys]
        reworded = sum(examiner.synonymy(missing, new, with_names=True).values())
        share = (len(present) + reworded) / len(wanted)
        found = max(share, inference.entailment)
        essentials = share if _is_prose(expected) else _essentials_found(expected, said, question)
        if inference.entailment < _NOT_IMPLIED and not said.keys <= expected.keys:
            essentials = min(essentials, share)
    if inference.contradiction >= CONTRADICTED:
        fault = f'the answer contradicts "{expected.written}"'
    return Observation(
        {"reference_found": found, "essentials_found": essentials, **inference._asdict()},
        if_holds=f"the answer has the reference's {quote(present)}" if present else "the answer implies the reference",
        if_not=f"the answer lacks the reference's {quote(missing)}" if missing else "it does not imply the reference",
        fault=fault,
    )


def _essentials_found(expected: Sentence, said: Source, question: Sentence) -> float:
    """Returns how much of each item of a short reference is there, on average.

    An item with names or values is measured by those alone, since the words around them vary: "the Tern ferry".
    """
    items = filter(None, (read_sentence(item).beyond(question) for item in _ITEM_END.split(expected.plain)))
    essentials = [[term for term in terms if term.kind != "word"] or terms for terms in items]
    return fmean(1 - len(said.lacks(terms)) / len(terms) for terms in essentials or [list(expected.terms)])


def share_found(statement: Sentence, text: Source, question: Sentence) -> float:
    """Returns the share that the text holds of what the statement adds to the question."""
    statement = text.respell(statement)
    wanted = statement.beyond(question) or list(statement.terms)
    return 1 - len(text.lacks(wanted)) / len(wanted) if wanted else 0.0


def read_reference(reference: str) -> Sentence:
    """Reads a reference as one sentence, without the gloss of a short one such as "Mercury (planet)"."""
    whole = read_sentence(" ".join(sentence.text for sentence in read_text(reference)) or reference)
    bare = read_sentence(_ASIDE.sub("", whole.text).strip())
    return bare if bare.terms and bare.is_brief else whole


def _read(expected: Sentence, said: Source, question: Sentence, examiner: Examiner) -> Inference:
    """Has the model read both texts as replies to the question, and in doubt read them again in another way."""
    if _only_restates(expected, said, question):
        return CERTAIN
    asked = _asked(question)
    said = said.about(expected.keys | question.keys)
    evidence = said.evidence(expected.keys - question.keys or expected.keys | question.keys)
    premise, right = f"{asked} {said.premise(evidence)}".strip(), _shortened(expected.text, _LONGEST_REFERENCE)
    hypothesis = f"{asked} {right}".strip()
    first = examiner.infer(premise, hypothesis)
    if first.entailment >= _IMPLIED:
        return first
    if first.entailment < 0.5 and examiner.is_english:
        rivals = with_rival_values(right, premise, question)
        if any(examiner.infer(premise, f"{asked} {rival}".strip()).entailment >= _IMPLIED for rival in rivals):
            return _DENIED
    can_reword = bool(asked) and examiner.is_english
    is_terse = len(said.terms) < len(expected.terms)
    if _is_prose(expected) and evidence and (is_terse or not can_reword):
        if max(first) >= 0.5:
            return first
        # The reference may say more than an answer must, so it is enough that it implies the answer.
        backward = examiner.infer(hypothesis, f"{asked} {evidence[0].text}".strip())
        return Inference(*map(max, first, backward))
    if not can_reword:
        return first
    # These words draw fewer false contradictions over names, but make the model lax, so it must be sure.
    second = examiner.infer(premise, f'The answer to "{asked}" is {right.rstrip(".")}.')
    lacks_a_word = any(term.kind != "name" for term in said.lacks(expected.beyond(question)))
    if second.entailment >= _IMPLIED and not (first.contradiction >= 0.5 and lacks_a_word):
        return second
    return first._replace(contradiction=max(first.contradiction, second.contradiction))


def _is_prose(reference: Sentence) -> bool:
    """Tells a sentence, of which an answer may give only the point, from a value or a list of names."""
    return len(reference.text.split()) >= _PROSE and any(term.kind == "word" for term in reference.terms)


def _asked(question: Sentence) -> str:
    """Returns the part of a question that the model reads before either reply."""
    asked = next((one for one in split_sentences(question.text) if "?" in one), question.text)
    asked = _shortened(asked, _LONGEST_QUESTION)
    return asked + "?" * asked[-1:].isalnum()


def _only_restates(expected: Sentence, said: Source, question: Sentence) -> bool:
    """Tells whether a sentence is the reference, or quotes it among words of the question. It need not be read."""
    harmless = FILLERS.union(question.words, expected.words)
    is_plain = len(said.sentences) == 1 and any(harmless.issuperset(one.words) for one in said.quoting(expected))
    return is_plain or said.has_copy(expected)


def _shortened(text: str, words: int) -> str:
    return " ".join(text.split()[:words])


def _turns_on_yes_or_no(expected: Sentence, answer: str, question: Sentence) -> bool:
    """Tells whether either text only affirms or denies the question, which leaves no words to compare."""
    is_bare = yes_or_no(answer) is not None and not read_sentence(answer).beyond(question)
    return is_bare or not expected.terms or (not expected.beyond(question) and " or " not in question.text)


def _fault(reference: str, expected: Sentence, said: Source, question: Sentence, examiner: Examiner) -> str | None:
    stances = yes_or_no(said.text), yes_or_no(reference)
    if stances in ((True, False), (False, True)):
        return (
            "the answer says yes, and the reference no" if stances[0] else "the answer says no, and the reference yes"
        )
    if code := other_code(reference, said.text, question.text, is_required=True):
        return (
            f'the answer has "{code[1]}" where the reference has "{code[0]}"'
            if code[1]
            else f'the answer lacks "{code[0]}"'
        )
    if rival := open_choice(expected, said, question):
        return rival
    written = Source([expected.written], question.text)
    if limit := next(filter(None, map(written.other_limit, said.sentences)), None):
        return f"in the reference, {limit}"
    if examiner.is_english and (rate := written.lost_rate(said.text)):
        return f"in the reference, {rate.text} is per {rate.per}"
    asked = Source([question.text])
    is_asked = expects(question.text) == "value"
    figures = [one for one in (expected.quantities if is_asked else expected.figures) if not asked.find(one)]
    if not figures or not said.misses(figures[0], is_english=examiner.is_english):
        return None
    given = Source([expected.text, question.text])
    others = (one for sentence in said.sentences for one in sentence.figures if not given.find(one))
    if other := next((one for one in others if one.is_like(figures[0])), None):
        return f"the answer has {other.text} where the reference has {figures[0].text}"
    if (is_asked or expected.is_brief) and not any(map(said.find, figures)) and figures[0] in expected.figures:
        return f"the answer lacks the reference's {figures[0].text}"
    return None
