"""From the bytes that people save to text and plain data, within stated limits."""

from gate.reading.text import MAX_FILE_BYTES, check_size, decode, decode_verbatim, read_bytes, read_text
from gate.reading.values import (
    MAX_DEPTH,
    MAX_ROWS,
    Doubtful,
    Plain,
    check_rows,
    clean,
    fold,
    nearest,
    typed,
    well_formed,
)
from gate.reading.yamltext import Entries, Items, parse_yaml

__all__ = [
    "MAX_DEPTH",
    "MAX_FILE_BYTES",
    "MAX_ROWS",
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
