"""Tells how far two answers differ in their words, from 32 bits of each. A run without texts can store these too.

A sketch is a one-bit MinHash (Li and König, 2010). One pair of answers gives a rough figure, and a run's mean is close.
"""

import struct
from functools import lru_cache
from hashlib import blake2b

from gate.answers.folding import bare_words

_BITS = 32
_PRIME = 251  # so that the bit which is kept depends on all the bits of a hash
_HASHES = struct.Struct(f"<{_BITS}H")


def sketch_words(text: str, case_id: str) -> int:
    """Each case orders the words in its own way, so that the errors of answers with the same words cancel out."""
    columns = zip(*map(_hashes, {*bare_words(text).split(" ")}), strict=True)
    least = (min(map(mask.__xor__, column)) for mask, column in zip(_hashes(f"case {case_id}"), columns, strict=True))
    return sum((value % _PRIME & 1) << place for place, value in enumerate(least))


def word_distance(one: int, other: int) -> float:
    """Estimates the share of two texts' words that only one of them has. Half of the bits agree by chance."""
    return 2 * (one ^ other).bit_count() / _BITS


@lru_cache(maxsize=16_384)
def _hashes(word: str) -> tuple[int, ...]:
    return _HASHES.unpack(blake2b(word.encode("utf-8", "replace"), digest_size=_HASHES.size).digest())
