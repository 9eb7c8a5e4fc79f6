"""What a run's answers show apart from their scores. A baseline keeps it, so that a later run can tell what is new."""

from typing import Literal

from gate.records.base import Record

ObservationKind = Literal["fixed_text", "recurring", "host", "reasoning", "boilerplate"]


class Observation(Record):
    """One thing that the first answers to some cases have in them. It holds no text, so any run may store it.

    It is a sentence that is `fixed_text`, one that is `recurring` too rarely for that, the `host` of a link or an
    address, a model's `reasoning`, or an entry of the spec's `boilerplate`.
    """

    kind: ObservationKind
    key: str
    """A digest of its words, by which runs are compared."""
    cases: tuple[str, ...]
    rank: int | None = None
    """The context of the first of these cases that holds it too, counted from 1."""
    has_address: bool = False
    """It has a link, an email address or a phone number."""
    is_unsupported: bool = False
    """It is fixed text that makes a claim which the contexts do not support."""
