"""Notices text that is not English, which the local embedding model and the English entailment model cannot read."""

import re
import threading
from functools import lru_cache

from gate.metrics.asking import JudgeRequest

# Common in English, and no words of other languages.
_ENGLISH = re.compile(
    r"\b(?:the|and|are|were|that|this|with|from|what|how|which|who|when|where|why|it|you|your|have|not|can|does)\b",
    re.I,
)
_WORD = re.compile(r"[^\W\d_]+")
_CODE = re.compile(r"```.*?```|`[^`\n]*`|\S*[_/=@{<]\S*", re.S)
_SAMPLE = 2000  # characters
_LAST_LATIN = "\u024f"
_FEWEST_WORDS = 4  # fewer may be a borrowed phrase, such as "chili con carne"
_FEWEST_WITH_QUESTION = 2
_CLEARLY_ENGLISH = 0.08  # of a text's words
_LEAD, _LEAD_A_LETTER = 15, 0.3  # in log likelihood, of the likeliest language over English

_identifying = threading.Lock()  # the identifier loads on first use


@lru_cache(maxsize=4096)
def looks_foreign(text: str, fewest_words: int = _FEWEST_WORDS) -> bool:
    """Tells whether a text is mostly in another script, or is clearly likelier in another language than in English."""
    prose = _CODE.sub(" ", text[:_SAMPLE])
    words = _WORD.findall(prose)
    letters = "".join(words)
    if len(letters) >= 4 and 2 * sum(letter > _LAST_LATIN for letter in letters) > len(letters):
        return True
    ordinary = {word for word in words if word.islower() and len(word) > 1}  # a name shows no language
    if len(ordinary) < fewest_words or len(_ENGLISH.findall(prose)) >= _CLEARLY_ENGLISH * len(words):
        return False
    with _identifying:
        import py3langid

        likelihoods = dict(py3langid.rank(" ".join(words)))
    likelihoods.pop("zxx", None)  # no language at all
    return bool(max(likelihoods.values()) - likelihoods["en"] >= max(_LEAD, _LEAD_A_LETTER * len(letters)))


def has_foreign(request: JudgeRequest) -> bool:
    """Tells whether a request's answer, its contexts or all of its texts together are not English.

    Short texts show their language only together. One English reference is enough: others may be a foreign name.
    """
    fields = dict(request)
    references = fields.get("references", ())
    answer, contexts = fields.get("answer", ""), "\n".join(fields.get("contexts", ()))
    together = "\n".join([fields.get("question", ""), answer, *references[:1], *fields.get("facts", ()), contexts])
    return (
        looks_foreign(together, _FEWEST_WITH_QUESTION if fields.get("question") else _FEWEST_WORDS)
        or any(map(looks_foreign, (answer, contexts)))
        or (bool(references) and all(map(looks_foreign, references)))
    )
