"""Works out where requests go and which credentials they carry, from the spec and the environment."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from gate.errors import MissingSecretError, RagateError
from gate.llm.options import ModelOptions
from gate.secrets import Redactor
from gate.variables import expand, value_of

_OPENAI = "https://api.openai.com/v1"
_OPERATION = re.compile(r"/(?:chat/completions|embeddings)$")
_ACCESS_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")  # a JWT, as Entra ID issues; no key of Azure's has a dot
_AZURE_PATH = re.compile(r"/openai(?:/v1|/deployments/[^/]+)?$")


class Endpoint:
    """The address, headers and query of every request. Only `public_url` and `host` may be shown or traced."""

    def __init__(self, options: ModelOptions, env: Mapping[str, str]) -> None:
        """Raises `MissingSecretError` when the key, or a variable in the address or a header, is not set."""
        self.key_name = options.api_key_env
        self._key = _key(options.api_key_env, env)
        ambient = "" if options.base_url else value_of("OPENAI_BASE_URL", env)
        self._url_key = None if ambient else "judge.base_url"
        parts = self._split(expand(options.base_url or ambient or _OPENAI, env, key=self._url_key))

        self.query = dict(parse_qsl(parts.query))
        if options.api_version:
            self.query["api-version"] = options.api_version
        path = _OPERATION.sub("", parts.path.rstrip("/"))
        # Azure's newer API takes an api-version too, but only the older one has an address for each deployment.
        self._by_deployment = bool(options.api_version) or ("api-version" in self.query and not path.endswith("/v1"))
        path = _AZURE_PATH.sub("", path) if self._by_deployment else path
        self.host = parts.netloc.rpartition("@")[2].lower()
        self.public_url = f"{parts.scheme}://{self.host}{path}"
        """The address without its user name, password and query."""

        self.headers = _basic_authorization(parts) | self._key_header() | _given_headers(options.headers, env)
        """Names are in lower case. A header in the spec replaces the key's, and that replaces a password's."""
        if organization := value_of("OPENAI_ORG_ID", env):
            self.headers.setdefault("openai-organization", organization)
        sent = {**self.headers, **self.query, "password": parts.password or ""}
        self.redact = Redactor({**env, **sent}, [*options.secret_names, "authorization"]).also(self._key)
        """Masks the credentials in a text, because endpoints echo a wrong key in their errors."""

    def url_for(self, model: str) -> str:
        """Returns the address that serves the model, without credentials."""
        deployment = f"/openai/deployments/{quote(model, safe='')}" if self._by_deployment else ""
        return self.public_url + deployment

    def url_error(self, problem: str, fix: str) -> RagateError:
        """Returns an error that points to where the address was given: the spec, or OPENAI_BASE_URL."""
        return RagateError(problem, key=self._url_key, place=self._url_key or "OPENAI_BASE_URL", fix=fix)

    def _split(self, url: str) -> SplitResult:
        with suppress(ValueError):
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url):
                return parts
        raise self.url_error("is not an http or https address", "write it as http://localhost:11434/v1")

    def _key_header(self) -> dict[str, str]:
        if not self._key:
            return {}
        if self._by_deployment and not _ACCESS_TOKEN.fullmatch(self._key):
            return {"api-key": self._key}
        return {"authorization": f"Bearer {self._key}"}


def _key(name: str | None, env: Mapping[str, str]) -> str:
    if name is None:
        return ""
    if key := value_of(name, env):
        return _header_value(key, place=name)
    raise MissingSecretError(
        f"the judge's key, {name}, is not set",
        key="judge.api_key_env",
        fix="set it (in a workflow, under the step's `env:`), add `fallback: local`, "
        "or write `api_key_env: null` if the endpoint takes no key",
    )


def _basic_authorization(url: SplitResult) -> dict[str, str]:
    """Turns an address's user name and password into a header, so that the address itself can be traced."""
    if not (url.username or url.password):
        return {}
    pair = unquote(f"{url.username}:{url.password or ''}")
    return {"authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}


def _given_headers(headers: Mapping[str, str], env: Mapping[str, str]) -> dict[str, str]:
    filled = {}
    for name, value in headers.items():
        key = f"judge.headers.{name}"
        filled[name.lower()] = _header_value(expand(value, env, key=key), key=key)
    return filled


def _header_value(value: str, *, place: str | None = None, key: str | None = None) -> str:
    if value.isascii() and value.strip().isprintable():
        return value.strip()
    raise RagateError(
        "holds a line break or a character outside ASCII, which a header cannot carry",
        place=place,
        key=key,
        fix="copy the value again, as plain text on one line",
    )
