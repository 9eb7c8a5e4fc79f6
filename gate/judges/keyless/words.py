"""The English words that say little, and so count for little when two texts are compared by their words."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words("""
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
DISCOURSE_WORDS = _words("""
    according accordingly additionally addition alternatively answer answers based briefly certainly conclusion
    consequently context contexts described describes docs document documents essentially example excerpt finally
    firstly following furthermore generally given hence however include includes including indicate indicates
    indicated information instance lastly like likewise meanwhile mention mentioned mentions moreover namely next
    note noted notes overall passage passages please provided question regarding said says say secondly similarly
    simply specifically stated step steps suggest suggests summary summarize sure text therefore thus typically
    usually whereas yes yep yeah nope absolutely definitely fortunately sadly unfortunately
""")

# Writers pad and link with them in their own words. That a source lacks one says little.
LIGHT_WORDS = _words("""
    important essential crucial key significant main primary good useful helpful appropriate proper necessary relevant
    various several different certain specific particular individual additional further general common typical similar
    often sometimes commonly mainly primarily particularly especially potentially potential likely possibly actually
    way thing factor aspect concept issue option type kind form part point reason purpose case situation detail process
    method approach result effect impact range variety number lot term matter fact
    use make take give go come keep put need want try help ensure involve consider depend vary lead cause allow offer
    refer mean know call occur happen remain become appear seem find see follow base relate due regard associate
    1 able discuss highlight emphasize explain describe provide
""")

NEGATIONS = _words("not no never cannot neither nor none nobody nothing")

# Beside the words of a question and its reference, these can neither deny nor weaken what is said.
FILLERS = _words("a an the is are was were has have it its they of in on at to for by you your we our")
