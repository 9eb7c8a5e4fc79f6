"""GitHub: its API, its events, and the comment on a pull request."""

from gate.github.api import Api, ApiError, DeniedError, NotFoundError
from gate.github.changes import read_change, read_trigger
from gate.github.comment import Stamp, post_comment
from gate.github.events import Event, read_event

__all__ = [
    "Api",
    "ApiError",
    "DeniedError",
    "Event",
    "NotFoundError",
    "Stamp",
    "post_comment",
    "read_change",
    "read_event",
    "read_trigger",
]
