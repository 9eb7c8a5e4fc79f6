"""Sends requests to GitHub's API, and repeats them after a temporary failure."""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from gate.errors import RagateError
from gate.retrying import last_error, retry_after
from gate.version import VERSION

T = TypeVar("T")

_TIMEOUT_SECONDS = 30
_TRIES = 4
_MAX_WAIT_SECONDS = 300  # an hourly limit can reset in 59 minutes, and the runner bills each of them


class ApiError(RagateError):
    """The API refused a request, or did not answer it."""


class DeniedError(ApiError):
    """The token may not do this."""


class NotFoundError(DeniedError):
    """It does not exist, or the token may not see it: GitHub does not say which."""


class _TransientError(ApiError):
    """Another try may succeed.

    `wait` is the seconds that the server asks for. If it names none, the wait is `backoff`, doubled on each try.
    """

    def __init__(self, problem: str, *, wait: float | None = None, backoff: float = 1) -> None:
        super().__init__(problem)
        self.wait = wait
        self.backoff = backoff


class Api:
    """The API of one repository. Each method sends its requests once, and only `retrying` repeats them."""

    def __init__(
        self,
        url: str,
        repository: str,
        token: str,
        *,
        graphql_url: str | None = None,
        sleep: Callable[[float], None] = time.sleep,
        clock: Callable[[], float] = time.time,
    ) -> None:
        # Paths are appended, never joined: on Enterprise Server the URL ends in /api/v3.
        self.url = url.rstrip("/")
        self.repository_url = f"{self.url}/repos/{repository}"
        self.graphql_url = graphql_url
        self._token = token
        self._sleep = sleep
        self._clock = clock

    def retrying(self, step: Callable[[], T]) -> T:
        """Calls `step`, and again after a temporary failure.

        A whole step is repeated, not one request, so that it can look whether a write that timed out has landed.
        """
        retrying = Retrying(
            retry=retry_if_exception_type(_TransientError),
            stop=stop_after_attempt(_TRIES),
            wait=_wait,
            before_sleep=_refuse_long_wait,
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(step)

    def request(self, method: str, url: str, body: Any = None) -> Any:
        """Sends one request and returns the JSON of its reply, or None if the reply is empty."""
        return _content(self._send(method, url, body))

    def download(self, url: str) -> bytes:
        """Returns a file. GitHub redirects to another host for it, and requests does not send the token there."""
        return self._send("GET", url).content

    def items(self, url: str, key: str | None = None, /, **query: str) -> Iterator[Any]:
        """Yields every item of a paged list, which some replies hold under a `key`.

        It follows the Link header, because Gitea ignores `page`.
        """
        response = self._send("GET", url, query=query)
        while True:
            page = _content(response)
            if key and isinstance(page, dict):
                page = page.get(key)
            if not isinstance(page, list):
                raise ApiError(f"{urlsplit(url).path} did not answer with a list")
            yield from page
            if "next" not in response.links:
                return
            # Behind a proxy the link may name another host, which must not get the token.
            following = urlsplit(response.links["next"]["url"])
            response = self._send("GET", urlsplit(url)._replace(path=following.path, query=following.query).geturl())

    def _send(self, method: str, url: str, body: Any = None, query: dict[str, str] | None = None) -> requests.Response:
        action = f"{method} {urlsplit(url).path}"
        headers = {"Accept": "application/vnd.github+json", "User-Agent": f"ragate/{VERSION}"}
        try:
            response = requests.request(
                method, url, params=query, json=body, headers=headers, auth=self._authorize, timeout=_TIMEOUT_SECONDS
            )
        except ValueError as error:
            raise ApiError(f"{action} cannot be sent: the API's URL or the token is malformed") from error
        except requests.RequestException as error:
            raise _TransientError(f"{action} got no answer from {self.url} ({type(error).__name__})") from error
        if not response.ok:
            raise self._error_for(action, response)
        return response

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Adds the token. It is passed as `auth`, because a ~/.netrc would replace a plain Authorization header."""
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _error_for(self, action: str, response: requests.Response) -> ApiError:
        """Returns the error for a refusal. A rate limit is a 403 or a 429, read in the order of GitHub's own guide."""
        status, headers, message = response.status_code, response.headers, _message(response)
        problem = f"{action} gave {status} ({message})"
        if status not in (403, 429) and status < 500:
            return {401: DeniedError, 404: NotFoundError}.get(status, ApiError)(problem)
        if (wait := retry_after(headers)) is not None:
            return _TransientError(problem, wait=wait)
        if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
            wait = max(int(headers["x-ratelimit-reset"]) - self._clock(), 0) + 1
            return _TransientError(problem, wait=wait)
        if status == 429 or "rate limit" in message.lower():
            return _TransientError(problem, backoff=60)
        return DeniedError(problem) if status == 403 else _TransientError(problem)


def _wait(state: RetryCallState) -> float:
    error = last_error(state, _TransientError)
    return error.backoff * 2.0 ** (state.attempt_number - 1) if error.wait is None else error.wait


def _refuse_long_wait(state: RetryCallState) -> None:
    if state.upcoming_sleep > _MAX_WAIT_SECONDS:
        error = last_error(state, _TransientError)
        raise ApiError(f"{error} (the limit lifts in {state.upcoming_sleep / 60:.0f} minutes)") from error


def _content(response: requests.Response) -> Any:
    try:
        return response.json() if response.content else None
    except ValueError as error:
        raise ApiError(f"{urlsplit(response.url).path} did not answer with JSON") from error


def _message(response: requests.Response) -> str:
    try:
        return str(response.json()["message"])[:200]
    except (ValueError, KeyError, TypeError):
        return response.reason
