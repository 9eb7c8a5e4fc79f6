"""From the bytes that people save to text and plain data, within stated limits."""

from gate.reading.names import fold, nearest
from gate.reading.text import MAX_FILE_BYTES, Decoded, check_size, decode, decode_verbatim, read_bytes, read_text
from gate.reading.values import MAX_DEPTH, MAX_ROWS, Doubtful, Plain, check_rows, clean, typed, well_formed
from gate.reading.yamltext import Entries, Items, parse_yaml

__all__ = [
    "MAX_DEPTH",
    "MAX_FILE_BYTES",
    "MAX_ROWS",
    "Decoded",
    "Doubtful",
    "Entries",
    "Items",
    "Plain",
    "check_rows",
    "check_size",
    "clean",
    "decode",
    "decode_verbatim",
    "fold",
    "nearest",
    "parse_yaml",
    "read_bytes",
    "read_text",
    "typed",
    "well_formed",
]
