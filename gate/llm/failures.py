"""Sorts a failed request by any provider's status and error body, and explains it to the user."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from gate.errors import CaseError, RagateError
from gate.llm.endpoint import Endpoint
from gate.retrying import retry_after


class FailureKind(Enum):
    # Trying again may help.
    THROTTLED = auto()
    SERVER = auto()
    DROPPED = auto()
    GARBLED = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    # This request, as it stands, will never be answered.
    REJECTED = auto()
    TOO_LONG = auto()
    CUT_OFF = auto()
    FILTERED = auto()
    ERROR_BODY = auto()
    # No request will.
    KEY = auto()
    FORBIDDEN = auto()
    QUOTA = auto()
    RETIRED = auto()
    UNKNOWN_MODEL = auto()
    ADDRESS = auto()


_TRUSTED_IN_A_200 = (
    FailureKind.THROTTLED,
    FailureKind.SERVER,
    FailureKind.KEY,
    FailureKind.QUOTA,
    FailureKind.FILTERED,
    FailureKind.TOO_LONG,
    FailureKind.CUT_OFF,
)


def _pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


# "Exceeded your current quota" is not here: OpenAI says that of an empty quota, and Gemini of a passing rate limit.
_QUOTA = _pattern(
    r"insufficient_quota",
    r"credit.balance",
    r"_(spend|usage)_limit_exceeded",
    r"billing_hard_limit",
    r"reached your (\w+ ){0,3}usage limit",
    r"openrouter_(key_limit|workspace_budget)",
)
# OpenRouter holds credit back for each request in flight, and answers 402 until some of them have ended.
_CREDIT_IN_FLIGHT = _pattern(r"in_flight_budget")
_STATUS_BY_NAME = {429: _pattern(r"rate_limit"), 500: _pattern(r"server_error", r"overloaded", r"unavailable")}
_KEY = _pattern(
    r"api.key.(is.)?(not.valid|invalid|expired)", r"(invalid|incorrect|pass a valid).api.key", r"authentication failed"
)
_FILTERED = _pattern(r"content_filter", r"content.(management.)?policy", r"invalid_prompt", r"\bflagged\b")
_TOO_LONG = _pattern(
    r"context.(length|size|window)",
    r"maximum (model length|number of tokens|input length)",
    r"(prompt|input) is too (long|large)",
    r"tokens exceed",
    r"max_tokens_per_request",
)
# OpenAI and Azure answer 400 when reasoning uses up the token limit.
_CUT_OFF = _pattern(r"could not finish the message", r"output limit was reached")
_RETIRED = _pattern(
    r"\bmodel\b.{0,100}\b(has been|is|was) (deprecated|retired|decommissioned|shut down|no longer (available|supp))",
    r"model_?(deprecated|decommissioned|retired)",
)
_UNKNOWN_MODEL = _pattern(
    r"model_not_found",
    r"DeploymentNotFound",
    r"\bmodels?\b.{0,100}\b(not found|does not exist)",
    r"(unknown|invalid|not a valid|no such) model",
    r"model identifier is invalid",
    r"not_found_error .*\bmodel:",
    r"no endpoints found for",
)
_PARAMETER = _pattern(r"\b(temperature|top_p|seed|max_(completion_)?tokens|response_format|json_schema)\b")
# OpenRouter answers 404 when no upstream takes a parameter.
_NO_UPSTREAM = _pattern(r"no endpoints found that")


class RequestFailure(Exception):
    """A request that brought no usable reply."""

    def __init__(
        self, kind: FailureKind, message: str, *, status: int | None = None, param: str = "", wait: float | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.status = status
        self.param = param
        self.wait = wait
        """The seconds that the endpoint asked us to wait, if it named any."""

    def mentions(self, pattern: str) -> bool:
        """Tells whether the error names a parameter. Some providers fill in `param`, and others only the message."""
        return bool(re.search(rf"\b(?:{pattern})\b", f"{self.param} {self.message}", re.IGNORECASE))


def failure_of(status: int, body: object, headers: Mapping[str, str]) -> RequestFailure:
    """Reads an error reply."""
    error = _error_in(body)
    message = " ".join(
        str(error.get("message") or error.get("Message") or error.get("detail") or error or "no message").split()
    )
    metadata = _mapping(error.get("metadata"))
    names = f"{error.get('code')} {error.get('type')} {metadata.get('limit_source')}"
    said = f"{names} {message}"
    if status == 200:  # gateways report an upstream's failure this way
        kind = _kind(_wrapped_status(error.get("code"), names), said)
        kind = kind if kind in _TRUSTED_IN_A_200 else FailureKind.ERROR_BODY
    else:
        kind = _kind(status, said)
    wrapped = {name.lower(): str(value) for name, value in _mapping(metadata.get("headers")).items()}
    wait = retry_after({**wrapped, **headers})
    return RequestFailure(kind, message, status=status, param=str(error.get("param") or ""), wait=wait)


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _wrapped_status(code: object, names: str) -> int:
    """Returns the status that an error inside HTTP 200 stands for, by its code's number or else by its names."""
    if re.fullmatch(r"[45]\d\d", str(code)):
        return int(str(code))
    return next((status for status, name in _STATUS_BY_NAME.items() if name.search(names)), 400)


def _error_in(body: object) -> Mapping[str, Any]:
    if isinstance(body, list) and body:  # Gemini
        return _error_in(body[0])
    if not isinstance(body, Mapping):
        return {"message": body} if body else {}
    if "message" not in body and body.get("error"):
        return _error_in(body["error"])
    if raw := _mapping(body.get("metadata")).get("raw"):  # OpenRouter's own message is only "Provider returned error"
        return {**body, "message": f"{body.get('message')}: {raw}"}
    return body


def _kind(status: int, said: str) -> FailureKind:
    if status == 402 and _CREDIT_IN_FLIGHT.search(said):
        return FailureKind.THROTTLED
    if status == 402 or _QUOTA.search(said):
        return FailureKind.QUOTA
    if status == 429:
        return FailureKind.TOO_LONG if "request too large" in said.lower() else FailureKind.THROTTLED
    if status == 401 or _KEY.search(said):
        return FailureKind.KEY
    if status == 413 or (status <= 500 and _TOO_LONG.search(said)):
        return FailureKind.TOO_LONG
    if status in (408, 409) or (status >= 500 and status != 501):
        return FailureKind.SERVER
    return _lasting_kind(status, said)


def _lasting_kind(status: int, said: str) -> FailureKind:
    if _FILTERED.search(said):
        return FailureKind.FILTERED
    if _CUT_OFF.search(said):
        return FailureKind.CUT_OFF
    if _PARAMETER.search(said):  # before "for this model, temperature is deprecated" is read as a retirement
        return FailureKind.REJECTED
    if status == 410 or _RETIRED.search(said):
        return FailureKind.RETIRED
    if _UNKNOWN_MODEL.search(said):
        return FailureKind.UNKNOWN_MODEL
    if status == 403:
        return FailureKind.FORBIDDEN
    if status < 400 or (status in (404, 405, 501) and not _NO_UPSTREAM.search(said)):
        return FailureKind.ADDRESS
    return FailureKind.REJECTED


_LONGEST_QUOTE = 300

_PROBLEMS = {
    FailureKind.THROTTLED: "the judge's endpoint kept to its rate limit",
    FailureKind.SERVER: "the judge's endpoint failed",
    FailureKind.DROPPED: "the connection to the judge was dropped",
    FailureKind.GARBLED: "the judge's endpoint sent a malformed reply",
    FailureKind.TIMEOUT: "the judge timed out",
    FailureKind.UNREACHABLE: "the judge's endpoint cannot be reached",
    FailureKind.REJECTED: "the judge's endpoint rejected the request",
    FailureKind.TOO_LONG: "the texts are too long for the judge's context window",
    FailureKind.CUT_OFF: "the judge's reply was cut off",
    FailureKind.FILTERED: "the judge's content filter blocked the request",
    FailureKind.ERROR_BODY: "the judge's endpoint answered with an error",
}
_REMEDIES = {
    FailureKind.THROTTLED: "try again later, or raise the account's limit",
    FailureKind.TIMEOUT: "raise judge.timeout, or check the server's log",
    FailureKind.REJECTED: "check judge.model and judge.parameters",
    FailureKind.GARBLED: "check that judge.base_url is an OpenAI-compatible API, which usually ends in /v1",
}


def case_error(failure: RequestFailure, endpoint: Endpoint) -> CaseError:
    """Returns the error for a failure that costs only the call that met it."""
    return CaseError(f"{_PROBLEMS[failure.kind]} ({quoted(failure, endpoint)})")


def outage_error(failure: RequestFailure, endpoint: Endpoint) -> RagateError:
    """Returns the error for a failure that was tried again and did not pass."""
    if failure.kind is FailureKind.UNREACHABLE:
        return endpoint.url_error(
            f"the judge's endpoint {endpoint.redact(endpoint.public_url)} cannot be reached "
            f"({quoted(failure, endpoint)})",
            fix="check the address and that the server runs; inside a container, localhost is the container",
        )
    return RagateError(
        f"no request gets through: {_PROBLEMS[failure.kind]}",
        key="judge",
        fix=_REMEDIES.get(failure.kind, "check the provider's status or the server's log, and run again"),
    ).quoting(quoted(failure, endpoint))


def fatal_error(failure: RequestFailure, endpoint: Endpoint, model: str, model_key: str) -> RagateError | None:
    """Returns the error for a failure that every other request would meet too, or None for any other failure."""
    credential = f"the key in {endpoint.key_name}" if endpoint.key_name else "a request without a key"
    match failure.kind:
        case FailureKind.KEY:
            key, problem = "judge.api_key_env", f"the endpoint rejected {credential}"
            fix = "name a variable that holds a valid key for this endpoint"
        case FailureKind.FORBIDDEN:
            key, problem = "judge.api_key_env", f'the endpoint does not let {credential} use "{model}"'
            fix = "check the key's permissions, and any network rule or proxy on the way"
        case FailureKind.QUOTA:
            key, problem = "judge", "the account has no quota or credit left"
            fix = "add credit or raise its spending limit"
        case FailureKind.RETIRED:
            key, problem = model_key, f'the model "{model}" has been retired'
            fix = "name a current one; the baseline is then judged again, so the comparison stays fair"
        case FailureKind.UNKNOWN_MODEL:
            key, problem = model_key, f'the model "{model}" is unknown to the endpoint'
            fix = "check its name (on Azure, the deployment's), and whether it has been retired"
        case FailureKind.ADDRESS:
            return endpoint.url_error(
                f'{endpoint.redact(endpoint.public_url)} does not serve "{model}"',
                fix=f"check the address, which usually ends in /v1, and {model_key}",
            ).quoting(quoted(failure, endpoint))
        case _:
            return None
    return RagateError(problem, key=key, fix=fix).quoting(quoted(failure, endpoint))


def quoted(failure: RequestFailure, endpoint: Endpoint) -> str:
    """Returns the endpoint's own words. They are masked before they are cut, so that no half of a key is left."""
    message = endpoint.redact(failure.message)
    if len(message) > _LONGEST_QUOTE:
        message = message[:_LONGEST_QUOTE] + "…"
    return f"HTTP {failure.status}: {message}" if failure.status else message
