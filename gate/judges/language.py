"""Notices text that is not English, which the keyless judge and the local embedding model cannot read."""

import re
from functools import lru_cache

from gate.metrics.requests import JudgeRequest

_ENGLISH = """
    the of and to is are were that this with for from what how which who when where it you your be have has not can does
"""
# The commonest words of German, French, Spanish, Portuguese, Italian, Dutch, Swedish, Polish, Turkish and Indonesian,
# less those that English has too.
_FOREIGN = """
    der das und ist nicht ein eine den dem mit für wie welche sind haben ich zu von im auf viele wird le la les des est
    et une du dans pour qui que quel quelle combien sont pas au aux sur je vous el los las es una del por para con cuál
    cuántos qué cómo se y en de os um uma não são em da dos com qual quantos il che di è gli della sono per non quanti
    het een van niet zijn voor hoeveel wat och är att inte för hur på og er ikke jest nie się na ile jak w z bir ve bu
    için kaç nedir yang dan dengan untuk tidak adalah berapa
"""
_ENGLISH_WORDS, _FOREIGN_WORDS = frozenset(_ENGLISH.split()), frozenset(_FOREIGN.split())
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 2000  # characters
_LAST_LATIN = "\u024f"


@lru_cache(maxsize=4096)
def looks_foreign(text: str) -> bool:
    """Tells whether a text is mostly in another script, or has more common words of another language than English.

    Capitalised words are passed over, since a name shows no language.
    """
    words = _WORD.findall(text[:_SAMPLE])
    letters = "".join(words)
    if len(letters) >= 4 and 2 * sum(letter > _LAST_LATIN for letter in letters) > len(letters):
        return True
    ordinary = [word.lower() for position, word in enumerate(words) if word.islower() or position == 0]
    foreign = sum(word in _FOREIGN_WORDS for word in ordinary)
    return foreign >= max(2, len(words) / 10) and foreign > 2 * sum(word in _ENGLISH_WORDS for word in ordinary)


def has_foreign(request: JudgeRequest) -> bool:
    """Tells whether a request holds foreign text. One English reference is enough: others may be a foreign name."""
    fields = {name: value if isinstance(value, tuple) else (value,) for name, value in request}
    references = fields.pop("references", ())
    if references and all(map(looks_foreign, references)):
        return True
    return any(looks_foreign(text) for texts in fields.values() for text in texts if isinstance(text, str))
