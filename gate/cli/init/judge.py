"""Proposes an LLM judge at the provider that the app already sends its text to."""

import ast
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from gate.cli.init.source import Module, argument, last_name, string
from gate.llm import PROVIDERS, Prices, Tokens
from gate.variables import VARIABLE, variables_in

# What shows each provider in the name of an import, a variable or a package. OpenAI is last, because apps reach the
# others through its client, and often take only their embeddings from it.
_SIGNS = {
    "azure": r"azure.?(?:chat)?.?openai",
    "openrouter": r"openrouter",
    "bedrock": r"bedrock|langchain.aws",
    "anthropic": r"anthropic",
    "gemini": r"gemini|google.gen(?:erative)?ai",
    "openai": r"openai",
}
_OTHER_MODELS = re.compile(r"ollama|llama.cpp|vllm|groq|mistral|together|fireworks|deepseek|vertex", re.IGNORECASE)
_TOKENS_PER_CASE = Tokens(4600, 250)  # for five contexts of 180 words, under the default metrics
_RUNS_IN_BUDGET = 10  # a first baseline can take four runs, and real contexts may be longer


@dataclass(frozen=True)
class JudgeChoice:
    provider: str
    model: str | None
    """None if only the user can name it, as with a deployment on Azure."""
    key_variable: str

    @property
    def title(self) -> str:
        return PROVIDERS[self.provider].title

    @property
    def variables(self) -> tuple[str, ...]:
        return self.key_variable, *variables_in(PROVIDERS[self.provider].url)

    @property
    def block(self) -> dict[str, JsonValue]:
        """The spec's `judge` block."""
        row = PROVIDERS[self.provider]
        block: dict[str, JsonValue] = {"provider": self.provider, "model": self.model or "NAME"}
        if self.key_variable != row.key_variable:
            block["api_key_env"] = self.key_variable
        if row.parameters:
            block["parameters"] = dict(row.parameters)
        return block

    def cost(self, cases: int) -> float | None:
        """Estimates the dollars that a run costs with an empty cache. Returns None if the model's price is unknown."""
        url = VARIABLE.sub("us-east-1", PROVIDERS[self.provider].url)
        per_case = Prices({}, url).cost(self.model, _TOKENS_PER_CASE) if self.model else None
        return None if per_case is None else per_case * cases

    def budget(self, cases: int) -> int | None:
        cost = self.cost(cases)
        return None if cost is None else math.ceil(cost * _RUNS_IN_BUDGET)


def find_judges(
    modules: Sequence[Module], variables: Mapping[str, str | None], packages: str, env: Mapping[str, str]
) -> list[JudgeChoice]:
    """Lists a judge for each provider that the app uses. One whose key is set here comes first.

    The packages count only if the code and the variables show no model at all, since they include what libraries need.
    """
    nodes = [node for module in modules for node in module.nodes]
    # LangChain names a provider before the model, as in "anthropic:claude-haiku".
    prefixes = (text.partition(":")[0] for text in map(string, nodes) if text and ":" in text)
    names = [*variables, *(name for module in modules for name in module.imported_names), *_SIGNS.keys() & prefixes]
    shown = " ".join(names)
    providers = _providers_in(shown if _providers_in(shown) or _OTHER_MODELS.search(shown) else packages)
    if "openai" in providers and ("azure" in providers or _redirects_openai(nodes, variables)):
        providers.remove("openai")
    judges = [JudgeChoice(name, PROVIDERS[name].model, _key_variable(name, variables)) for name in providers]
    return sorted(judges, key=lambda judge: not env.get(judge.key_variable))


def _providers_in(text: str) -> list[str]:
    return [provider for provider, sign in _SIGNS.items() if re.search(sign, text, re.IGNORECASE)]


def _redirects_openai(nodes: Sequence[ast.AST], variables: Mapping[str, str | None]) -> bool:
    """Tells whether the app points OpenAI's client at another address, so that OpenAI may never see its text."""
    address = variables.get("OPENAI_BASE_URL") or variables.get("OPENAI_API_BASE")
    if address and not address.startswith(PROVIDERS["openai"].url):
        return True
    clients = (node for node in nodes if isinstance(node, ast.Call) and "OpenAI" in last_name(node))
    return any(argument(client, "base_url", "api_base", "openai_api_base") for client in clients)


def _key_variable(provider: str, variables: Collection[str]) -> str:
    if provider == "gemini" and "GOOGLE_API_KEY" in variables:
        return "GOOGLE_API_KEY"
    return PROVIDERS[provider].key_variable or ""
