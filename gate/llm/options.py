"""The options that say which model to ask, where it is, and how to treat its endpoint."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, JsonValue, StringConstraints, field_validator

from gate.errors import OptionError
from gate.llm.providers import PROVIDERS, Provider, provider_of
from gate.records.base import Options
from gate.variables import VARIABLE_NAME, value_of, variables_in

LOCAL_EMBEDDINGS = "local"

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

if TYPE_CHECKING:
    ProviderName = str
else:
    ProviderName = Literal[*PROVIDERS]

_OUR_PARAMETERS = frozenset({"model", "messages", "response_format", "stream", "n"})
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class Price(Options):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    """For prompt tokens."""
    output: float = Field(default=0, ge=0)
    """For reply tokens, reasoning included."""
    cached_input: float | None = Field(default=None, ge=0)
    """For prompt tokens that the endpoint had cached. Default: as `input`."""


class ModelOptions(Options):
    """An LLM behind an OpenAI-compatible endpoint."""

    model: Name
    """The model's name on the endpoint; on Azure, the deployment's."""
    provider: ProviderName | None = None
    """Sets the endpoint and the key's variable. Default: the one that the model's name shows, or else OpenAI."""
    base_url: Name | None = None
    """The endpoint, usually ending in `/v1`. May hold `${VAR}`. Default: the provider's."""
    api_key_env: str | None = ""
    """The name of the variable that holds the key. `null`: the endpoint takes no key. Default: the provider's."""
    api_version: Name | None = None
    """Selects Azure's older API, where `base_url` is the resource's address."""
    concurrency: int = Field(default=16, ge=1, le=1000)
    """The most requests in flight. Fewer are sent while the endpoint answers 429 or lets them time out."""
    timeout: float = Field(default=120, gt=0)
    """Seconds for one request. Time in the queue does not count."""
    embeddings: Name = LOCAL_EMBEDDINGS
    """`local` (MiniLM on this machine), or an embedding model on the same endpoint."""
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    """Further fields of each chat request, such as `reasoning_effort`. `null` leaves a default one out."""
    headers: dict[str, str] = Field(default_factory=dict)
    """Further HTTP headers. Values may hold `${VAR}`."""
    prices: dict[str, Price] = Field(default_factory=dict)
    """Prices by model name, where the bundled ones are missing or are not what you pay."""

    @field_validator("api_version", mode="before")
    @classmethod
    def _date_as_text(cls, version: object) -> object:
        """Turns a date back into text, because YAML reads an unquoted 2024-10-21 as one."""
        return version.isoformat() if hasattr(version, "isoformat") else version

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name and not VARIABLE_NAME.fullmatch(name):
            raise OptionError("must be the bare name of a variable, such as OPENAI_API_KEY, and never the key itself")
        return name

    @field_validator("parameters")
    @classmethod
    def _leaves_ours_alone(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted(_OUR_PARAMETERS & parameters.keys()):
            raise OptionError(f"sets {', '.join(taken)}, which ragate decides itself", "remove it")
        for name in ("max_completion_tokens", "max_tokens"):
            limit = parameters.get(name)
            if limit is not None and (type(limit) is not int or limit < 1):
                raise OptionError(f"must give {name} as a whole number of 1 or more")
        return parameters

    @field_validator("headers")
    @classmethod
    def _has_header_names(cls, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            if not _HEADER_NAME.fullmatch(name):
                raise OptionError(
                    f'holds "{name}", which is not the name of a header', "write, for example, X-Team: search"
                )
        return headers

    def served_by(self, env: Mapping[str, str]) -> Provider:
        """Returns the provider. The model's name decides only when nothing else says where requests go."""
        is_directed = self.base_url or self.api_key_env != "" or value_of("OPENAI_BASE_URL", env)
        inferred = None if is_directed else provider_of(self.model)
        return PROVIDERS[self.provider or inferred or "openai"]

    def url(self, env: Mapping[str, str]) -> str:
        """Returns the endpoint's address, with any `${VAR}` still in it."""
        provider = self.served_by(env)
        ambient = value_of("OPENAI_BASE_URL", env) if provider is PROVIDERS["openai"] else ""
        return self.base_url or ambient or provider.url

    def key_variable(self, env: Mapping[str, str]) -> str | None:
        """Returns the name of the variable that holds the key, or None if the endpoint takes no key."""
        return self.served_by(env).key_variable if self.api_key_env == "" else self.api_key_env

    @property
    def secret_names(self) -> tuple[str, ...]:
        """The names of the key's variable and of each `${VAR}` in the address and the headers."""
        named = variables_in(" ".join([self.base_url or "", *self.headers.values()]))
        return tuple(dict.fromkeys(filter(None, [self.key_variable({}), *named])))
