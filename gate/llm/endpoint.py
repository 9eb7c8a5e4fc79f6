"""Works out where requests go and which credentials they carry, from the spec and the environment."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from gate.errors import MissingSecretError, RagateError
from gate.llm.options import ModelOptions
from gate.llm.providers import PROVIDERS
from gate.secrets import Redactor
from gate.variables import expand, value_of, variables_in

_OPENAI_ACCOUNT = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_OPERATION = re.compile(r"/(?:chat/completions|embeddings)$")
_ACCESS_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")  # a JWT, as Entra ID issues; no key of Azure's has a dot
_AZURE_PATH = re.compile(r"/openai(?:/v1|/deployments/[^/]+)?$")


class Endpoint:
    """The address, headers and query of every request. Only `public_url` and `host` may be shown or traced."""

    def __init__(self, options: ModelOptions, env: Mapping[str, str]) -> None:
        """Raises `MissingSecretError` when the key, or a variable in the address or a header, is not set."""
        self.provider = options.served_by(env)
        self.key_name = options.key_variable(env)
        self._url_key, self._url_variable = _source_of_url(options, env)
        self._key = _key(self.key_name, env)
        parts = self._split(self._filled_url(options, env))

        self.query = dict(parse_qsl(parts.query))
        if options.api_version:
            self.query["api-version"] = options.api_version
        path = _OPERATION.sub("", parts.path.rstrip("/"))
        # Azure's newer API takes an api-version too, but only the older one has an address for each deployment.
        self._by_deployment = bool(options.api_version) or ("api-version" in self.query and not path.endswith("/v1"))
        path = _AZURE_PATH.sub("", path) if self._by_deployment else path
        if self.provider is PROVIDERS["azure"] and not (path or self._by_deployment):
            path = "/openai/v1"
        self.host = parts.netloc.rpartition("@")[2].lower()
        self.public_url = f"{parts.scheme}://{self.host}{path}"
        """The address without its user name, password and query."""

        self.headers = _basic_authorization(parts) | self._key_header() | _given_headers(options.headers, env)
        """Names are in lower case. A header in the spec replaces the key's, and that replaces a password's."""
        if self.host == _apps_openai_host(env):
            self.headers = _apps_openai_headers(env) | self.headers
        sent = {**self.headers, **self.query, "password": parts.password or ""}
        self.redact = Redactor({**env, **sent}, [*options.secret_names, "authorization"]).also(self._key)
        """Masks the credentials in a text, because endpoints echo a wrong key in their errors."""

    def url_for(self, model: str) -> str:
        """Returns the address that serves the model, without credentials."""
        deployment = f"/openai/deployments/{quote(model, safe='')}" if self._by_deployment else ""
        return self.public_url + deployment

    def url_error(self, problem: str, fix: str) -> RagateError:
        """Returns an error that points to where the address was given: a key of the spec, or a variable."""
        return RagateError(problem, key=self._url_key, place=self._url_key or self._url_variable, fix=fix)

    def _filled_url(self, options: ModelOptions, env: Mapping[str, str]) -> str:
        if self._url_variable and not value_of(self._url_variable, env):  # no secret, so no reason for `fallback`
            raise self.url_error(
                f"is not set, and the address of {self.provider.title} needs it",
                fix="set it (in a workflow, under the step's `env:`), or write the address as judge.base_url",
            )
        return expand(options.url(env), env, key=self._url_key)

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


def _source_of_url(options: ModelOptions, env: Mapping[str, str]) -> tuple[str | None, str | None]:
    """Returns either the spec's key or the variable that the address comes from."""
    if options.base_url:
        return "judge.base_url", None
    provider = options.served_by(env)
    if options.url(env) != provider.url:
        return None, "OPENAI_BASE_URL"
    if variables := variables_in(provider.url):
        return None, variables[0]
    if provider is PROVIDERS["openai"] and not options.provider and "/" in options.model:
        raise RagateError(
            f'"{options.model}" is no model of OpenAI\'s, and many providers write names in that way',
            key="judge.model",
            fix="say who serves it, with `provider: openrouter` or a `base_url`",
        )
    return "judge.provider", None


def _apps_openai_host(env: Mapping[str, str]) -> str:
    """Returns the host that the app's own OpenAI client talks to."""
    url = value_of("OPENAI_BASE_URL", env) or PROVIDERS["openai"].url
    return url.partition("//")[2].partition("/")[0].rpartition("@")[2].lower()


def _apps_openai_headers(env: Mapping[str, str]) -> dict[str, str]:
    """Returns the headers that OpenAI's client takes from the environment. They may hold a gateway's secret."""
    given = [(name, variable, value_of(variable, env)) for name, variable in _OPENAI_ACCOUNT.items()]
    for line in value_of("OPENAI_CUSTOM_HEADERS", env).splitlines():
        name, _, value = line.partition(":")
        given.append((name.strip().lower(), "OPENAI_CUSTOM_HEADERS", value))
    return {name: _header_value(value, place=variable) for name, variable, value in given if value}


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
