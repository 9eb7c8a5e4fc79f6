"""Posts the one comment that a spec has on a pull request, and edits it on later runs."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, unquote

from gate.github.api import Api, DeniedError, NotFoundError
from gate.github.changes import get_pull
from gate.github.events import Comment, User

Posting = Literal["created", "edited", "outdated"]

_ACTIONS_BOT = "github-actions[bot]"
_MAX_LENGTH = 65_535
_TRUNCATED = "\n\n(cut short; the job summary has the rest)"
_MARKER = re.compile(
    r"<!-- ragate:(?P<name>\S+) -->\s+"
    r"<!-- commit (?P<commit>\S+) run (?P<run>\d{1,20})(?P<relayed> relayed)?(?P<provisional> provisional)? -->"
)


@dataclass(frozen=True)
class Stamp:
    """Says which commit and workflow run a comment reports on, so that a slow run cannot overwrite a later one.

    It is hidden at the top of the comment. GitHub numbers runs in the order that they start, and a re-run keeps its
    number.
    """

    commit: str
    run: int
    rerun: bool = False
    relayed: bool = False
    """A `mode: comment` job posts it for the run."""
    provisional: bool = False
    """The spec may not have loaded, so its name may be a guess. A comment on a later commit deletes it."""

    def __str__(self) -> str:
        flags = " relayed" * self.relayed + " provisional" * self.provisional
        return f"<!-- commit {quote(self.commit, safe='')} run {self.run}{flags} -->"

    def is_superseded_by(self, posted: "Stamp") -> bool:
        """Tells whether the posted comment should stay, in place of one with this stamp."""
        same_commit = posted.commit == self.commit
        if same_commit and posted.run == self.run:
            return self.relayed and not posted.relayed  # the run's own comment has the team's template
        return posted.run > self.run and not (same_commit and self.rerun)

    def outdates(self, posted: "Stamp") -> bool:
        """Tells whether a provisional comment under another name is about an older commit, and should be deleted."""
        return posted.provisional and posted.commit != self.commit and posted.run <= self.run


def post_comment(api: Api, number: int, name: str, text: str, stamp: Stamp) -> Posting:
    """Creates or edits the comment of the spec `name`, unless a later commit or run has outdated this one."""
    body = f"<!-- ragate:{quote(name, safe='')} -->\n{stamp}\n{text}"
    if len(body) > _MAX_LENGTH:
        body = body[: _MAX_LENGTH - len(_TRUNCATED)] + _TRUNCATED
    thread = _Thread(api, number, api.retrying(lambda: _login(api)))
    # Each try looks again: a POST that timed out may have landed, and a push may have come during the wait.
    return api.retrying(lambda: thread.write(name, body, stamp))


@dataclass(frozen=True)
class _PostedComment:
    url: str
    body: str
    name: str
    stamp: Stamp


@dataclass(frozen=True)
class _Thread:
    """The comments of one pull request, as seen by the account `author`."""

    api: Api
    number: int
    author: str

    def write(self, name: str, body: str, stamp: Stamp) -> Posting:
        own = self._own_comments()
        copies = [comment for comment in own if comment.name == name]
        if self._head_commit() not in (None, stamp.commit) or any(
            stamp.is_superseded_by(copy.stamp) for copy in copies
        ):
            return "outdated"
        self._delete([comment for comment in own if comment.name != name and stamp.outdates(comment.stamp)])
        if copies:
            with suppress(NotFoundError):  # someone deleted it just now
                self._keep_first(copies, body)
                return "edited"
        self.api.request("POST", self._list_url, {"body": body})
        # Two runs can both find no comment. Both then settle on the first comment, with the later run's text.
        copies = [comment for comment in self._own_comments() if comment.name == name]
        if len(copies) > 1:
            self._keep_first(copies, max(reversed(copies), key=lambda copy: copy.stamp.run).body)
        return "created"

    @property
    def _list_url(self) -> str:
        return f"{self.api.repository_url}/issues/{self.number}/comments"

    def _own_comments(self) -> list[_PostedComment]:
        """Lists our account's comments that start with the marker, which anyone can type or quote."""
        own = []
        for comment in map(Comment.from_api, self.api.items(self._list_url, per_page="100")):
            if comment.user and comment.user.login == self.author and (marker := _MARKER.match(comment.body)):
                flags = {flag: bool(marker[flag]) for flag in ("relayed", "provisional")}
                stamp = Stamp(unquote(marker["commit"]), int(marker["run"]), **flags)
                url = f"{self.api.repository_url}/issues/comments/{comment.id}"
                own.append(_PostedComment(url, comment.body, unquote(marker["name"]), stamp))
        return own

    def _head_commit(self) -> str | None:
        try:
            return get_pull(self.api, self.number).head.sha
        except DeniedError:
            return None

    def _keep_first(self, copies: list[_PostedComment], body: str) -> None:
        self.api.request("PATCH", copies[0].url, {"body": body})
        self._delete(copies[1:])

    def _delete(self, comments: list[_PostedComment]) -> None:
        for comment in comments:
            with suppress(NotFoundError):  # another run deleted it first
                self.api.request("DELETE", comment.url)


def _login(api: Api) -> str:
    """Finds the login that the token comments under. Apps, such as the workflow's own, may not GET /user."""
    with suppress(DeniedError):
        return User.from_api(api.request("GET", f"{api.url}/user")).login
    if api.graphql_url:
        with suppress(DeniedError, KeyError, TypeError):
            viewer = api.request("POST", api.graphql_url, {"query": "{ viewer { login } }"})["data"]["viewer"]
            return f"{User.from_api(viewer).login.removesuffix('[bot]')}[bot]"
    return _ACTIONS_BOT
