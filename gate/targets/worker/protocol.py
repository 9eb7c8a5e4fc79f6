"""What ragate and its worker both know: the mark of a reply, the names of its parts, and a conversation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

MARK = "\x1eragate "
"""Starts each line that the worker sends."""

QUESTION_KEYS = ("question", "query", "input", "user_input", "user_query", "user_question", "prompt")
HISTORY_NAMES = ("history", "chat_history", "conversation_history")
"""These take the earlier turns. `messages` takes them with the question after them."""
ID_NAMES = ("conversation_id", "session_id", "thread_id")


class Names(NamedTuple):
    """The names that ragate's reader of replies knows. It sends them along, since the worker cannot import it."""

    stream: str
    """The key that stands for a generator."""
    opaque: str
    """The key that stands for an object that is not data."""
    content: Sequence[str]
    """An object with one of these attributes is part of a reply."""
    details: Sequence[str]
    """Further attributes to read, such as ids."""


class Conversation(NamedTuple):
    id: str
    """It is new each time that a conversation is played, so that no memory of the app holds anything under it."""
    history: Sequence[dict[str, str]] = ()
    """The earlier turns, each with its `role` and `content`."""
    given: int = 0
    """How many of those come from the dataset. The app took part in the others, and may remember them."""
    in_use: bool = False
    """Whether any case of the dataset has earlier turns. Otherwise apps are called as if there were no such thing."""

    @property
    def is_under_way(self) -> bool:
        return len(self.history) > self.given

    def messages(self, question: str) -> list[dict[str, str]]:
        return [*self.history, {"role": "user", "content": question}]

    def is_followed(self, *, takes_history: bool, takes_id: bool) -> bool:
        """Tells whether an app learns of every earlier turn. Its own memory serves only for those that it was told."""
        return takes_history or not self.history or (takes_id and not self.given)
