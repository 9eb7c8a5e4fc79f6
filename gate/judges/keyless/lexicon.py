"""The lists of English words that the keyless judge's rules use."""

from gate.answers.values import MONTHS


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(text: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * position for position, word in enumerate(text.split())}


FUNCTION_WORDS = word_set("""
    a an the this that these those some any each every either both all such other another same own
    i me my mine we us our ours you your yours he him his she her hers it its they them their theirs
    myself ourselves yourself himself herself itself themselves someone something anyone anything
    who whom whose what which when where why how whether whichever whatever whenever there here
    am is are was were be been being have has had having do does did doing done get gets got
    can could may might must shall should will would ought
    of to in on at by for with from into onto upon about as per via through throughout during within among between
    across along around over under up down out off toward towards
    and or but so if then than because since while whilst although though until once yet
    also too very just quite really even still well only much many etc
""")

# They tie a text together or point at its sources, and state no fact.
DISCOURSE_WORDS = word_set("""
    according accordingly additionally addition alternatively answer answers based briefly certainly conclusion
    consequently context contexts described describes document documents essentially example excerpt finally
    firstly following furthermore generally given hence however include includes including indicate indicates
    indicated information instance lastly like likewise meanwhile mention mentioned mentions moreover namely next
    note noted notes overall passage passages please provided question regarding said says say secondly similarly
    simply specifically stated step steps suggest suggests summary summarize sure text therefore thus typically
    usually whereas yes yep yeah nope
""")

# Writers pad and link with them in their own words. That a source lacks one says little.
LIGHT_WORDS = word_set("""
    important essential crucial key significant main primary good useful helpful appropriate proper necessary relevant
    various several different certain specific particular individual additional further general common typical similar
    often sometimes commonly mainly primarily particularly especially potentially potential likely possibly actually
    way thing factor aspect concept issue option type kind form part point reason purpose case situation detail process
    method approach result effect impact range variety number lot term matter fact
    use make take give go come keep put need want try help ensure involve consider depend vary lead cause allow offer
    refer mean know call occur happen remain become appear seem find see follow base relate due regard associate
""")

NEGATIONS = word_set("not no never cannot neither nor none nobody nothing")

PERMISSIONS = word_set("allowed allows permitted permits welcome accepted can may")

PROHIBITIONS = word_set("prohibited forbidden banned impossible ineligible unable")

# They can stand in for a negation: "avoid heat" says what "do not heat" says.
IMPLIED_NEGATIONS = PROHIBITIONS | word_set("""
    without avoid avoids avoided avoiding fail fails failed lack lacks lacked lacking prevent prevents
    prevented prohibits forbids refuse refused refrain instead rather except unless
    excluded excludes excluding non free hardly rarely seldom stop unnecessary unlike
""")

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DATE_WORDS = {
    **{form: month for month in MONTHS for form in (month, month[:3])},
    **{form: day for day in WEEKDAYS for form in (day, f"{day}s")},
    "sept": "september",
}

# The country of each adjective that is more than its name with an ending.
COUNTRIES = dict(
    pair.split(":")
    for pair in word_set("""
        french:france spanish:spain dutch:netherlands british:britain english:england scottish:scotland welsh:wales
        irish:ireland swiss:switzerland danish:denmark swedish:sweden norwegian:norway finnish:finland polish:poland
        german:germany italian:italy greek:greece portuguese:portugal turkish:turkey hungarian:hungary belgian:belgium
        chinese:china japanese:japan thai:thailand vietnamese:vietnam filipino:philippines mexican:mexico
        canadian:canada peruvian:peru argentine:argentina argentinian:argentina israeli:israel iraqi:iraq
        pakistani:pakistan moroccan:morocco ukrainian:ukraine lebanese:lebanon
    """)
)

CARDINALS = {
    **_numbered("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen", 0),
    **_numbered("fifteen sixteen seventeen eighteen nineteen", 15),
    **_numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    "twice": 2,
}
ORDINALS = {
    **_numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth", 1),
    **_numbered("fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth", 14),
}
APPROXIMATIONS = word_set("about around approximately roughly nearly almost over under than some estimated")

# Before a number they make it an upper or a lower bound.
BOUNDS = {
    **dict.fromkeys(("at most", "up to", "no more than", "not more than", "maximum of", "less than", "fewer than"), -1),
    **dict.fromkeys(("at least", "no less than", "not less than", "no fewer than", "minimum of", "more than"), 1),
}

OPPOSITES = tuple(
    (word_set(one), word_set(other))
    for one, other in (
        ("before earlier", "after later"),
        ("more higher larger greater above", "less fewer lower smaller below"),
        ("most highest largest maximum", "least lowest smallest minimum"),
        ("increase rise rose", "decrease fall fell reduce decline"),
        ("allowed permitted", "prohibited forbidden banned"),
        ("required mandatory", "optional voluntary"),
        ("enabled", "disabled"),
        ("paid", "unpaid"),
        ("safe", "unsafe dangerous"),
        ("legal", "illegal"),
        ("possible", "impossible"),
        ("eligible", "ineligible"),
        ("win won", "lose lost"),
        ("north northern", "south southern"),
        ("east eastern", "west western"),
    )
)
