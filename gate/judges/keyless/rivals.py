"""Finds the values and names that an answer sets beside the reference's, and that may be its real answer."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gate.judges.keyless.source import Source
from gate.judges.keyless.text import Sentence, Term, read_sentence

_EITHER = re.compile(  # what stands between two rivals
    r"(?i)(?: \w+){0,2}[ ,(]+(?:or|oder|ou|o) (?:maybe |perhaps |possibly |\w\w )?"
    r"|(?:[ ,]+\w+){0,4} (?:(?:could|might|may)(?: also)? be|(?:an)?others? \w+) "
)
_CONDITION = re.compile(r"(?: \w+)? (?:for|if|when|with|unless|during|after|before|on|in) ")
_CHANGE = re.compile(
    r"(?i)\b(?:(?:rais|increas|improv|drop|decreas|declin|reduc|lower|chang|mov|jump|extend|shorten)\w*"
    r"|rose|risen|grew|grown|fell|fallen|cut|went|up|down)(?: \S+){0,4} from $"
)
_RATE = re.compile(r" (?:an?|per|for|by) (\w+)")
_READ_RIVALS = 2


def with_rival_values(right: str, answer: str, question: Sentence) -> list[str]:
    """Puts the answer's other values in the place of the reference's, which the answer may only mention in passing."""
    reference, asked, given = read_sentence(right), Source([question.text]), Source([right, question.text])
    if not (own := next((one for one in reference.quantities if not asked.find(one)), None)):
        return []
    rivals = [one.text for one in read_sentence(answer).quantities if one.is_like(own) and not given.find(one)]
    return [reference.plain[: own.value.start] + rival + reference.plain[own.end :] for rival in rivals[:_READ_RIVALS]]


def open_choice(expected: Sentence, said: Source, question: Sentence) -> str | None:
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
