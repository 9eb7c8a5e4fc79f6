"""Tells by its wording whether a text declines to answer and asserts nothing else.

It goes clause by clause, because "I don't know the year, but Pell built it" both declines and asserts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from gate.answers.sentences import segments, without_markdown
from gate.answers.text import BLANK, bare_words, blank_code, fold_text, holds_words


def _all_of(*parts: str) -> str:
    """Matches a clause that has each part somewhere, for languages whose word order is free."""
    return "".join(rf"(?=.*?(?:{part}))" for part in parts)


_FEW = r"(?:[\w'-]+ ){0,3}?"
_AUX = (
    r"(?:(?:do|does|did|can|could|will|would|am|are|is|was|were|have|has|been|be|to|\w+ly|just|still|seems?|appears?"
    r"|able|allowed|permitted|authori[sz]ed|possible|in a position|at liberty|something) )*"
)
_NOT = rf"{_AUX}(?:not|neither|unable|fails?|failed) {_AUX}"
_INFO = r"(?:info|information|details?|answers?|knowledge|idea|mention|context|results?)\b(?! desk)"
_GIVEN = r"(?:provided|given|retrieved|supplied|available|above|you \w+ed|i (?:have(?: access to)?|was given))"
_SOURCES = (
    rf"(?:(?:the|these|this|my|our) )?(?:{_GIVEN} )?(?:contexts?|documents|docs|documentation|passages?(?: \d)?|sources"
    rf"|texts?|excerpts?|snippets?|knowledge(?: ?base)?|materials|(?<=[edn] )information)\b(?! of)(?: {_GIVEN})?"
)
# A work may itself be the subject of a question, so "the policy does not cover contractors" is a fact.
_WORK = rf"(?:{_SOURCES}|(?:the|this|our|my) {_FEW}(?:document|article|handbook|manual|guide|faq|search))"
_SAY = r"(?:mention|say|specif|state|answer|discuss|explain|describe|indicate|tell|talk|address|name|go into|shed)\w*"
_HOLD = r"(?:contain|provide|include|cover|have(?! to)|has|give|offer|list|return|turn up|make|allow me)\w*"
_KNOW = (
    r"know|have|see|find|found|locate|understand|sure|certain|aware|help|assist|give|provide|share|disclose|determine"
    r"|confirm|verify|comment|advise|access|think i (?:have|know)"
)
_END = r"(?:$| (?:about|on|regarding|to|for|in|matching|that|wh\w+|how|if)\b)"
_THAT = rf"(?:that|this|it|(?:the|that|this|your) {_FEW}(?:question|topic|{_INFO}))"
# These make a clause a report of what the documents say, or a rule about documents.
_NO_REPORT = (
    r"(?!.*\b(?:says|states|believe|think|according|laut|glaube|durfen|mussen|selon|pense|doivent|segun|segundo|deben"
    r"|devem)\b)"
)

OPENERS = (
    r"(?:and|but|so|as|since|because|while|(?:al)?though|however|therefore|unfortunately|sadly|currently|maybe"
    r"|(?:(?:i am )?(?:so |very )?sorry|i am afraid|it (?:seems|appears|looks like))(?: that)?"
    r"|(?:please |it is important to )?note(?: that)?|it is worth noting that)"
)
"""These may open any clause, and change nothing."""

DECLINES = (
    # The speaker does not know, or will not say.
    rf"i (?:am {_FEW * 2}and )?{_NOT}(?:{_KNOW}|{_SAY})",
    r"i (?:(?:have|found|see) no(?:thing)?\b|am unsure|must decline|would rather not)",
    r"i (?:can only|am only able to) (?:answer|help|assist|discuss)",
    rf"(?:we )?{_NOT}(?:know$|sure$|answer|(?:determine|help with) th|(?:have|find) {_FEW}(?:{_INFO}|anything){_END})",
    rf"{_THAT} (?:is|falls) (?:outside|beyond) (?:my|the scope of what)",
    # The documents lack it.
    rf"{_WORK} (?:{_NOT}(?:{_SAY}|{_HOLD} {_FEW}(?:{_INFO}|anything))|(?:{_SAY}|{_HOLD}) (?:no {_FEW}{_INFO}|nothing))",
    rf"(?=the|this|my|our){_SOURCES} (?!can|will){_NOT}(?:{_HOLD}|relevant|enough|sufficient)",
    rf"{_SOURCES} (?:(?:is|are) (?:silent|insufficient)|lack|.{{0,60}} (?:but not|and {_NOT}{_SAY}))",
    rf"(?:it|they) {_NOT}(?:mention|specif|say (?:wh|how|anything))",
    rf"(?:(?:there is )?nothing in|none of|neither of|it does not look like) {_SOURCES}",
    rf"{_NO_REPORT}.{{0,80}}\b(?:not {_AUX}(?:{_SAY}|{_HOLD}|found|available|determine|clear|appear|(?=in ))|missing"
    rf"|unclear|unknown|unrelated).{{0,15}}?\b(?:in|by|from|with|to|on) {_SOURCES}{_END}",
    rf".{{0,40}} is not something (?:{_SOURCES}|i can)",
    # There is no information.
    rf"(?:there {_AUX}|found )?(?:no|not enough|not any|insufficient) (?:\w+ )??(?:{_INFO}|(?<!any )documents)"
    rf"(?:$| (?:about|on|regarding|of|to answer|{_AUX}(?:found|available|matched))\b)",
    rf"(?:{_THAT}|(?:answer|information)(?: about \w+)?) {_NOT}(?:mentioned|stated|specified|answered)",
    rf"(?:(?:that|this|the) )?(?:answer|information)(?: about \w+)? (?:{_NOT}(?:available|found)|is unavailable)"
    r"(?! to (?!me))",
    r"there is no way to know|nothing (?:i have|came up)|my search came up empty",
    r"(?:idk|no_answer|insufficient_context|unanswerable)$",
    # German
    "keine ahnung$",
    _NO_REPORT
    + _all_of(r"\b(?:nichts?|kein)", r"\b(?:ich|mir|kontext|dokument|unterlagen)")
    + _all_of(r"\bweiss\b|antwort|helfen|sagen|finde|information|angabe|bekannt|erwahn|hervor"),
    # French
    _NO_REPORT
    + _all_of(r"\b(?:ne |n'|incapable)", r"\b(?:je|contexte|documents|information(?=.* disponible))\b")
    + _all_of(r"\b(?:sais|repon|trouv|information|aider|mentionn|precis|indiqu)"),
    # Spanish and Portuguese
    r"no (?:lo )?se$|(?:eu )?nao sei\b",
    _all_of(r"\b(?:no|nao) (?:puedo|posso|\w+ (?:posible|possivel)) (?:respond|a[yj]udar|encontrar una resp)"),
    _NO_REPORT
    + _all_of(r"\b(?:no|nao)\b", r"\b(?:tengo|tenho|dispongo|encuentro|encontrei?|contexto|documentos|pasajes)\b")
    + _all_of(r"\b(?:informac|respuesta|resposta|respond|mencion|especific|determinar)"),
    _all_of(r"\binforma", r"\b(?:no|nao) \w+ suficientes?"),
    # Chinese and Japanese
    _all_of(r"我不(?:知道|清楚|[确確]定$)|[无無]法(?:回答|[确確]定)|超出了?我的"),
    _all_of(r"[没沒未无]有?.{0,4}(?:相[关關]|[这這]方面)的?(?:信息|資訊|[内內]容|[资資]料)"),
    _all_of(r"上下文|文[档檔]|[资資]料|知[识識][库庫]", r"(?:[没沒]有|未)(?:提[到及]|包含|找到|[说說]明)"),
    _all_of(r"[わ分]かりません|答え.{0,6}できません|記載されていません"),
    _all_of(r"情報[はがを].{0,12}(?:ありま|見つ.*ま|持.*ま)せん"),
)
"""These can only be read as declining."""

MAY_DECLINE = (
    r"(?:n/a|unknown|not (?:known|found|available|provided|given|specified|mentioned|applicable)|access denied)$",
    rf"you(?:r role)? (?:{_NOT}(?:have |permit )?(?:permission |access )?|need {_FEW}permissions? )"
    rf"(?:to )?(?<=to )(?:view|see|access|{_FEW}information$)",
    rf"(?:{_THAT}|th(?:at|is) (?:document|report)) is (?:restricted|confidential|out of scope|off-topic)",
    rf"the {_FEW}is not mentioned$|no se encontraron resultados|nenhum resultado|不明です$",
    r"sie haben keine(?: berechtigung|n zugriff auf diese)|vous n'avez pas (?:l'autorisation|les droits) .*consulter",
    r"(?:no tienes?|voce nao tem) (?:permis+a?o para ver|aces+o a este)|您没有权限",
)
"""These decline most questions, but answer one such as "What does status 404 mean?"."""

BESIDE_A_REFUSAL = (
    rf"(?:{OPENERS}|answer|\w+ question|(?:for|about) (?:that|the \w+)|i {_NOT}(?:more helpful|of more help))$",
    rf"(?:i apologi[sz]e|apologies|thanks|thank you)(?: for {_FEW}\w+)?$",
    r"(?:please |(?:you|i|we) (?:can|could|may|might|recommend|suggest)(?: want to)? )*"
    r"(?:contact|consult|ask|check|refer|visit|reach|e-?mail|rephras|provide more|let me know|feel free to ask"
    rf"|try (?:again|different|asking|rephras|the {_FEW}(?:desk|office|team)))",
    r"is there (?:anything|something)|would you like|(?:could|can) you\b|if you (?:have|need|share|can|could|would)",
    r"i (?:wish i could|(?:have )?(?:searched|looked|checked)|can (?:help|assist) you \w+$)",
    r"i would be (?:glad|happy) to (?:answer|help$)|they will know more$|my knowledge is limited",
    r"an? (?:ai|language model)(?: \w+){0,2}$",
    rf"(?:based on|according to) {_SOURCES}$|regarding|without more|for {_FEW}(?:information|details)$",
    rf"(?:{_SOURCES}|it|they) (?:only {_SAY}|(?:\w+ly )?(?:focus|discuss))|{_SOURCES} (?:cover|(?:is|are) about)",
    r"(?:es tut mir leid|je suis desolee?|lo siento|por favor|很?抱歉|对不起|すみません|申し訳.{0,8}|根据.{0,8})$",
    _all_of(r"wenden sie sich|(?:einzusehen|zuzugreifen)$|\bcontact(?:ar|er|ez)\b|entre em contato|联系|問い合わせ"),
)
"""What a refusal may add: an apology, a referral, or what the documents are about instead."""

GOES_ON = (
    r"(?:either|(?:not \w+|\w+ly)(?=,)|n?or|such as|including|when|where|whether|why|how|who(?! is| was)"
    r"|wann|wo|wer|ob|um)\b"
)
"""After a comma, these go on with the clause before them."""

ASKS_ABOUT_SOURCES = rf"(?:do|does|did) {_WORK} (?:{_SAY}|{_HOLD})(?<!say)\b|who (?:can|may)\b"
"""A statement about the documents, or about access to them, answers such a question."""


_Kind = Literal["listed", "declines", "may_decline", "beside", "asserts"]

_LONGEST_CLAUSE = 400  # characters
_MOST_NEW_WORDS = 7  # a clause that names more than this beyond its question has something of its own to say

_SPELT_OUT = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m": " am", "'re": " are"}
_SPELT_OUT |= {"i'd": "i would", "it's": "it is", "that's": "that is", "there's": "there is"}
_CONTRACTION = re.compile("|".join(_SPELT_OUT))
_QUOTED = re.compile(r'(?<=.)(?:"[^"]*"|“[^“”]*”|「[^「」]*」)')
_CLAUSE_BREAK = re.compile(
    rf",\s+(?!{GOES_ON}|but not\b)|[;:]\s+|[，；：]|(?<=[んが])、|\s[-–]\s|\s?—\s?"
    r"|\s(?=\(|but\b(?! not)|(?:and|so|because|as) (?:I|it|they|there)\b)"
)
# One word before a comma, as in "Alas, I don't know". "Paris, but I'm not sure" and "No, it does not say" answer.
_INTERJECTION = re.compile(r"(?!yes,|no, (?!i\b))[a-zà-ÿ]+, (?!but|(?:al)?though)", re.I)
_TITLE = re.compile(r"(?:[A-Z][a-z']* ){4,}[A-Z][a-z']*\.?")  # I Don't Know What Time It Was
_OPENING = re.compile(rf"(?:{OPENERS} )*")
_CONTACT = re.compile(r"\S+@\S+|https?://\S+|\+?\d[\d ()-]{6,}\d")
_NUMBER = re.compile(r"(?<!passage )(?<!\d)\d+")
_THAT_CLAUSE = re.compile(r"\b(?:that|dass) (?:the|an?|every|all|our|your|his|her|their|s?he|it|they|we|der|die|das)\b")
_NAMES_A_TOPIC = re.compile(r"\b(?:informa|details|how\b|whether|when\b|what\b|if\b)")
_LONG_WORD = re.compile(r"[^\W\d]{4,}")


@dataclass(frozen=True)
class Refusal:
    """How a text declines."""

    phrase: str | None
    """The one of the spec's `refusals` that it holds."""
    is_ambiguous: bool
    """It could also be an answer, as "Not found." can."""
    is_bare: bool
    """It has only known phrases and the question's words, so a judge would have nothing to read."""


class _Clause(NamedTuple):
    text: str
    kind: _Kind
    new_words: int = 0


@lru_cache(maxsize=4096)
def read_refusal(text: str, question: str = "", phrases: tuple[str, ...] = ()) -> Refusal | None:
    """Returns `None` unless the text declines and asserts nothing else. `phrases` are the spec's `refusals`."""
    phrase = next((one for one in phrases if holds_words(bare_words(text), bare_words(one))), None)
    clauses = []
    for segment in segments(text):
        clauses += _read_clauses(without_markdown(text[segment.start : segment.end]), question, phrase)
        if any(clause.kind == "asserts" for clause in clauses):
            return None
    kinds = {clause.kind for clause in clauses}
    if kinds <= {"beside"}:
        return None
    is_ambiguous = not kinds & {"listed", "declines"}
    return Refusal(phrase, is_ambiguous, is_bare=not any(clause.new_words for clause in clauses))


def without_declines(sentence: str, question: str = "") -> str:
    """Returns what a sentence says besides declining. One that does not decline comes back unchanged."""
    clauses = _read_clauses(sentence, question, None)
    if all(clause.kind != "declines" for clause in clauses):
        return sentence
    rest = "".join(clause.text for clause in clauses if clause.kind not in ("declines", "beside"))
    return re.sub(rf"(?i)^{OPENERS},? ", "", rest).rstrip(" ,;:，；、-–—")


def _read_clauses(sentence: str, question: str, phrase: str | None) -> list[_Clause]:
    clauses = [_read_clause(text, question, phrase) for text in _split_clauses(sentence)]
    if _INTERJECTION.match(sentence) and clauses[0].kind == "asserts" and clauses[-1].kind != "asserts":
        clauses[0] = _Clause(clauses[0].text, "beside", new_words=1)
    return clauses


def _split_clauses(sentence: str) -> Iterator[str]:
    blanked = _QUOTED.sub(lambda quoted: BLANK * len(quoted[0]), blank_code(sentence))
    start = 0
    for found in _CLAUSE_BREAK.finditer(blanked):
        if found.end() < len(sentence):
            yield sentence[start : found.end()]
            start = found.end()
    yield sentence[start:]


def _read_clause(text: str, question: str, phrase: str | None) -> _Clause:
    if phrase and _is_listed(text, phrase):
        return _Clause(text, "listed")
    words = _CONTRACTION.sub(lambda short: _SPELT_OUT[short[0]], fold_text(_QUOTED.sub(_joined, text)))
    words = _OPENING.sub("", words.strip(" .,;:!?\"'()-。、"), count=1)
    if len(words) > _LONGEST_CLAUSE or _TITLE.fullmatch(text) or not (found := _phrases().match(words)):
        return _Clause(text, "asserts")
    asked = fold_text(question)
    kind: _Kind = "declines" if found["declines"] is not None else "may_decline" if found["may"] else "beside"
    new_words = sum(word[:5] not in asked for word in _LONG_WORD.findall(words, found.end()))
    answers_question = kind != "beside" and not words.startswith(("i ", "we ")) and re.match(ASKS_ABOUT_SOURCES, asked)
    says_more = new_words > _MOST_NEW_WORDS and not _NAMES_A_TOPIC.search(words)
    if answers_question or says_more or _hides_a_claim(words, asked):
        return _Clause(text, "asserts")
    return _Clause(text, kind, new_words)


def _joined(quoted: re.Match[str]) -> str:
    """Makes one word of a quotation, so that no phrase is found inside it."""
    return quoted[0].replace(" ", "_")


def _is_listed(clause: str, phrase: str) -> bool:
    words, listed = bare_words(clause), bare_words(phrase)
    return holds_words(listed, words) or (holds_words(words, listed) and not _NUMBER.search(words.replace(listed, "")))


def _hides_a_claim(words: str, question: str) -> bool:
    """Finds a number that the question lacks, or a statement as in "I can't share that she resigned"."""
    numbers = set(_NUMBER.findall(_CONTACT.sub("", words))) - set(_NUMBER.findall(question))
    return bool(numbers or _THAT_CLAUSE.search(words))


@cache
def _phrases() -> re.Pattern[str]:
    kinds = {"declines": DECLINES, "may": MAY_DECLINE, "beside": BESIDE_A_REFUSAL}
    return re.compile("|".join(f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in kinds.items()))
