"""Finds what the app needs in a workflow, its packages and variables, and proposes a judge at its provider."""

import ast
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values
from pydantic import JsonValue

from gate.cli.init.source import Module, argument, default_of, last_name, lookups, string
from gate.llm import PROVIDERS, Prices, Tokens
from gate.reading import read_text
from gate.variables import VARIABLE, VARIABLE_NAME, variables_in

_REQUIREMENTS = ("requirements.txt", "requirements/base.txt", "pyproject.toml", "Pipfile")
_ENV_EXAMPLE = re.compile(r"\.?env[._-](?:example|sample|template|dist)|\.?(?:example|sample)\.env")
_PLACEHOLDER = re.compile(r"^\W*$|<.*>|your|xxx", re.IGNORECASE)
_SECRET_NAME = re.compile(r"(?:KEY|KEY_ID|TOKEN|SECRET|PASSWORD)$|_TOKEN_")
# The clients of these services read SERVICE_API_KEY by themselves, so the app's code need not name it.
_CLIENT = re.compile(
    r"(?:^|[._])(openai|anthropic|groq|mistral|cohere|together|fireworks|deepseek|voyage|pinecone|tavily)"
)
_SET_BY_THE_RUNNER = re.compile(r"(?:GITHUB|RUNNER|ACTIONS|INPUT|XDG)_\w+|GH_TOKEN|CI|HOME|PATH|PWD|USER|PYTHON\w+")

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


def find_requirements(folders: Sequence[Path]) -> Path | None:
    """Returns the file that lists packages in the first of the folders that has one."""
    for path in (folder / name for folder in folders for name in _REQUIREMENTS):
        # A pyproject.toml may hold nothing but a linter's settings.
        if path.is_file() and (path.suffix != ".toml" or b"dependencies" in path.read_bytes()):
            return path
    return None


def find_variables(modules: Sequence[Module], folders: Sequence[Path]) -> dict[str, str | None]:
    """Lists the variables that a workflow must pass, each with its value in `.env.example`, unless it is a secret.

    One that has a default in the code is left out: a workflow passes a missing secret as "", which would replace it.
    """
    examples = _read_example(folders)
    read = [variable for module in modules for variable in (*_read_from_environ(module), *_settings_fields(module))]
    optional = {name for name, has_default in read if has_default and not is_secret_name(name)}
    names = {*examples, *(name for name, _ in read), *(key for module in modules for key in _client_keys(module))}
    return {
        name: None if is_secret_name(name) or _PLACEHOLDER.search(examples.get(name) or "") else examples[name]
        for name in sorted(names - optional)
        if VARIABLE_NAME.fullmatch(name) and not _SET_BY_THE_RUNNER.fullmatch(name)
    }


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def _read_example(folders: Sequence[Path]) -> dict[str, str | None]:
    """Reads the nearest `.env.example`. The real `.env` is never read."""
    for path in (path for folder in folders if folder.is_dir() for path in sorted(folder.iterdir())):
        if _ENV_EXAMPLE.fullmatch(path.name) and path.is_file():
            return dotenv_values(stream=StringIO(read_text(path, path.name).text), interpolate=False)
    return {}


def _read_from_environ(module: Module) -> Iterator[tuple[str, bool]]:
    """Yields the variables that the module reads, each with whether it has a default other than "" or None."""
    for mapping, name, default in lookups(module.nodes):
        if last_name(mapping) in ("environ", "getenv"):
            yield name, default is not None and ast.unparse(default) not in ("''", "None")


def _settings_fields(module: Module) -> Iterator[tuple[str, bool]]:
    """Yields the variables that pydantic's `BaseSettings` classes read, each with whether it has a default."""
    for owner in module.nodes:
        if isinstance(owner, ast.ClassDef) and "BaseSettings" in map(last_name, owner.bases):
            options = (argument(node, "env_prefix") for node in ast.walk(owner) if isinstance(node, ast.Call))
            prefix = next(filter(None, map(string, options)), "")
            for field in (node for node in owner.body if isinstance(node, ast.AnnAssign)):
                alias = isinstance(field.value, ast.Call) and string(argument(field.value, "alias", "validation_alias"))
                default = default_of(field.value)
                yield (alias or prefix + last_name(field.target)).upper(), default is not None and string(default) != ""


def _client_keys(module: Module) -> Iterator[str]:
    names = module.imported_names
    # Azure's clients come in OpenAI's packages, and have a key of their own.
    azure_packages = {name.rpartition(".")[0] for name in names if ".Azure" in name}
    others = (name for name in names - azure_packages if ".Azure" not in name)
    yield from (f"{service.upper()}_API_KEY" for name in others for service in _CLIENT.findall(name))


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
