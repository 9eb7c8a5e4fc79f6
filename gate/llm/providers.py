"""The providers that `judge.provider` can name. Each is reached through its OpenAI-compatible API."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue


@dataclass(frozen=True)
class Provider:
    title: str
    url: str
    """The API's address. It may hold a `${VAR}` that the provider's own tools read too."""
    key_variable: str | None
    model_names: str | None = None
    """A pattern for the names that only this provider gives its models."""
    defaults: Mapping[str, JsonValue] = field(default_factory=dict)
    """Goes under the spec's `parameters`, for every model."""
    limit_field: str = "max_completion_tokens"
    """The field of a request that limits the reply's tokens."""
    model: str | None = None
    """A small, current model for `ragate init` to suggest, unless the user names the models."""
    parameters: Mapping[str, JsonValue] = field(default_factory=dict)
    """What `ragate init` suggests with that model."""


_NO_REASONING = {"reasoning_effort": "none"}

PROVIDERS = {
    "openai": Provider(
        title="OpenAI",
        url="https://api.openai.com/v1",
        key_variable="OPENAI_API_KEY",
        model="gpt-6-luna",
        parameters=_NO_REASONING,
    ),
    "azure": Provider(
        title="Azure OpenAI",
        url="${AZURE_OPENAI_ENDPOINT}",
        key_variable="AZURE_OPENAI_API_KEY",
    ),
    "anthropic": Provider(
        title="Anthropic",
        url="https://api.anthropic.com/v1",
        key_variable="ANTHROPIC_API_KEY",
        model_names=r"claude-",
        model="claude-haiku-5-5",
        parameters={"temperature": None},
    ),
    "gemini": Provider(
        title="Gemini",
        url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_variable="GEMINI_API_KEY",
        model_names=r"(models/)?gemini-",
        defaults={"temperature": None},  # Google warns that a low one makes its models loop
        model="gemini-3.5-flash-lite",
    ),
    "bedrock": Provider(
        title="Amazon Bedrock",
        url="https://bedrock-runtime.${AWS_REGION}.amazonaws.com/openai/v1",
        key_variable="AWS_BEARER_TOKEN_BEDROCK",
        model_names=r"([a-z-]+\.)?(openai|anthropic|amazon|meta|mistral|deepseek|qwen)\.",
        model="global.openai.gpt-6-luna",
        parameters=_NO_REASONING,
    ),
    "openrouter": Provider(
        title="OpenRouter",
        url="https://openrouter.ai/api/v1",
        key_variable="OPENROUTER_API_KEY",
        model="openai/gpt-6-luna",
        parameters=_NO_REASONING,
    ),
    "ollama": Provider(
        title="Ollama",
        url="http://localhost:11434/v1",
        key_variable=None,
        model_names=r"(?!ft:)[\w.-]+:",  # a tag, as in qwen3:8b; "ft:" opens a fine-tuned model of OpenAI's
        limit_field="max_tokens",
    ),
}


def provider_of(model: str) -> str | None:
    """Returns the name of the provider that a model's name gives away."""
    return next((name for name, row in PROVIDERS.items() if row.model_names and re.match(row.model_names, model)), None)
