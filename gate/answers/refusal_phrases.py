"""How a refusal is usually worded, as patterns that match at the start of one clause.

The clause is in lower case and without accents, and "n't" is written as " not".
"""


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
