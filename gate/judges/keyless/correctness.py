"""Checks whether an answer agrees with a reference, be that a bare "308" or a few sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from gate.answers.sentences import split_sentences
from gate.judges.keyless.entailment import Inference
from gate.judges.keyless.examiner import CERTAIN, CONTRADICTED, UNREAD, Examiner, Observation
from gate.judges.keyless.relevance import expects
from gate.judges.keyless.source import Source, other_code
from gate.judges.keyless.text import Sentence, Term, quote, read_sentence, read_text, yes_or_no
from gate.judges.keyless.words import FILLERS

_ASIDE = re.compile(r"\([^()]*\)")
_EITHER = re.compile(  # what stands between two rivals
    r"(?i)(?: \w+){0,2}[ ,(]+(?:or|oder|ou|o) (?:maybe |perhaps |possibly |\w\w )?"
    r"|(?:[ ,]+\w+){0,4} (?:(?:could|might|may)(?: also)? be|(?:an)?others? \w+) "
)
_CONDITION = re.compile(r"(?: \w+)? (?:for|if|when|with|unless|during|after|before|on|in) ")
_CHANGE = re.compile(
    r"(?i)\b(?:(?:rais|increas|improv|drop|decreas|declin|reduc|lower|chang|mov|jump|extend|shorten)\w*"
    r"|rose|risen|grew|grown|fell|fallen|cut|went|up|down)(?: \S+){0,4} from $"
)
_PART_END = re.compile(r"[,;.] (?!\d{4})| and ")  # a year belongs to its date
_REASON = re.compile(r"(?: because|, since) .*")
_RATE = re.compile(r" (?:an?|per|for|by) (\w+)")
_IMPLIED = 0.9  # the entailment from which an answer gives the reference in whatever words
_READ_RIVALS = 2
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
    if not _turns_on_yes_or_no(expected, answer, question):
        new = [term for term in said.terms if term.key not in question.keys]
        reworded = sum(examiner.synonymy(missing, new, with_names=True).values())
        found = max(found, (len(present) + reworded) / len(wanted))
        essentials = _essentials_found(expected, said, question)
    if inference.contradiction >= CONTRADICTED:
        fault = f'the answer contradicts "{expected.written}"'
    return Observation(
        {"reference_found": found, "essentials_found": essentials, **inference._asdict()},
        if_holds=f"the answer has the reference's {quote(present)}" if present else "the answer implies the reference",
        if_not=f"the answer lacks the reference's {quote(missing)}" if missing else "it does not imply the reference",
        fault=fault,
    )


def _essentials_found(expected: Sentence, said: Source, question: Sentence) -> float:
    """Returns how much of each item or clause of the reference is there, on average.

    A part with names or values is measured by those alone, since the words around them vary: "the Tern ferry".
    A yes or a no that both texts give is a part too, and needs no reason.
    """
    is_agreed = yes_or_no(expected.text) == yes_or_no(said.text) is not None
    text = _REASON.sub("", expected.plain) if is_agreed else expected.plain
    shares = [1.0] if is_agreed else []
    for part in _PART_END.split(text):
        if terms := read_sentence(part).beyond(question):
            terms = [term for term in terms if term.kind != "word"] or terms
            shares.append(1 - len(said.lacks(terms)) / len(terms))
    return fmean(shares) if shares else share_found(expected, said, question)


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
    """Has the model read both texts as replies to the question, and in doubt read them again in other words.

    The first wording better shows a contradiction, and the second what an answer implies.
    """
    if _only_restates(expected, said, question):
        return CERTAIN
    asked = _asked(question)
    said = said.about(expected.keys | question.keys)
    evidence = said.evidence(expected.keys - question.keys or expected.keys | question.keys)
    premise, right = f"{asked} {said.premise(evidence)}".strip(), _shortened(expected.text, _LONGEST_REFERENCE)
    first = examiner.infer(premise, f"{asked} {right}".strip())
    if first.entailment >= _IMPLIED or not (asked and examiner.is_english):
        return first
    rivals = (examiner.infer(premise, f"{asked} {rival}") for rival in _with_rival_values(right, premise, question))
    if first.entailment < 0.5 and any(rival.entailment >= _IMPLIED for rival in rivals):
        return Inference(entailment=0.0, contradiction=1.0)
    second = examiner.infer(premise, f'The answer to "{asked}" is {right.rstrip(".")}.')
    return second if second.entailment >= _IMPLIED else Inference(*map(max, first, second))


def _with_rival_values(right: str, answer: str, question: Sentence) -> list[str]:
    """Puts the answer's other values in the place of the reference's, which the answer may only mention in passing."""
    reference, asked, given = read_sentence(right), Source([question.text]), Source([right, question.text])
    if not (own := next((one for one in reference.quantities if not asked.find(one)), None)):
        return []
    rivals = [one.text for one in read_sentence(answer).quantities if one.is_like(own) and not given.find(one)]
    return [reference.plain[: own.value.start] + rival + reference.plain[own.end :] for rival in rivals[:_READ_RIVALS]]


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
    if rival := _choice(expected, said, question):
        return rival
    limits = map(Source([expected.written], question.text).other_terms, said.sentences)
    if limit := next(filter(None, limits), None):
        return f"in the reference, {limit}"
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


def _choice(expected: Sentence, said: Source, question: Sentence) -> str | None:
    """Describes an answer that offers the right name or value and a rival, and so commits to neither."""
    given = Source([expected.text, question.text])
    if " or " in given.text or len(expected.quantities) > 1:
        return None
    for sentence in said.sentences:
        options = [*_options(sentence, expected)]
        if sum(bool(term.quantity) and _gives(said, term, expected) for term, _, _ in options) > 1:
            continue  # it commits to the value by giving it again
        for (one, start, end), (other, other_start, other_end) in pairwise(options):
            before, joint, after = sentence.plain[:start], sentence.plain[end:other_start], sentence.plain[other_end:]
            has_right = any(_gives(said, term, expected) for term in (one, other))
            if has_right and given.lacks([one, other]) and _are_rivals(one, other, before, joint, after):
                return f"the answer offers both {one.text} and {other.text}"
    return None


def _gives(said: Source, term: Term, expected: Sentence) -> bool:
    if term.quantity:
        return any(said.gives(term.quantity, wanted) for wanted in expected.quantities)
    return term.key in expected.keys


def _options(sentence: Sentence, expected: Sentence) -> Iterator[tuple[Term, int, int]]:
    """Yields a sentence's values with their places, and its names too if the reference is no more than a name."""
    end = 0
    for term in sentence.terms:
        is_option = term.kind == "value" or (term.kind == "name" and expected.is_phrase)
        if is_option and (start := sentence.plain.find(term.text, end)) >= 0:
            end = start + len(term.text)
            yield term, start, end


def _are_rivals(one: Term, other: Term, before: str, joint: str, after: str) -> bool:
    """Passes over an exception ("30 days, or 60 for members"), two rates, a change and a span ("9 am to 5 pm")."""
    first, second = one.quantity, other.quantity
    if first and second:
        if not first.is_like(second) and (first.sizes or first.is_year):
            return False
        is_between = joint == " and " and before.casefold().endswith("between ")
        is_range = (joint == " to " and not _CHANGE.search(before)) or (joint == "-" and bool(second.sizes))
        if first.amounts and (is_between or (is_range and not first.is_year)):
            return True
        if (rate := _RATE.match(joint)) and (other_rate := _RATE.match(after)) and rate[1] != other_rate[1]:
            return False
    elif first or second or one.kind != other.kind:
        return False
    if joint.startswith(",") and _CONDITION.match(after):
        return False
    return bool(_EITHER.fullmatch(joint) or (joint == ", " and re.match(r"(?:, [^,]{1,20})*,? or ", after)))
