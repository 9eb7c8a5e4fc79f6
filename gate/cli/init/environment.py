"""Finds what the app needs in a workflow, and proposes a judge at the provider that already gets the app's text."""

import ast
import math
import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import yaml
from dotenv import dotenv_values
from pydantic import JsonValue

from gate.cli.init.source import Module, argument, default_of, last_name, lookups, string
from gate.llm import PROVIDERS, Prices, Tokens
from gate.reading import read_text
from gate.variables import VARIABLE, VARIABLE_NAME, variables_in

Variables = dict[str, str | None]
"""The variables that a workflow passes, each with the value to use if there is no secret of its name."""

_REQUIREMENTS = ("requirements.txt", "pyproject.toml", "Pipfile", "requirements*.txt", "requirements/*.txt", "setup.py")
_FOR_DEVELOPMENT = re.compile(r"dev|test|doc|lint")
_ENV_EXAMPLE = re.compile(r"\.?env(?:rc)?[._-](?:example|sample|template|dist)|\.?(?:example|sample)\.env")
_PLACEHOLDER = re.compile(r"^\W*$|<.*>|your|xxx", re.IGNORECASE)
_SECRET_NAME = re.compile(r"(?:KEY|KEY_ID|TOKEN|SECRET|PASSWORD)$")
_SET_BY_THE_RUNNER = re.compile(r"(?:GITHUB|RUNNER|ACTIONS|INPUT|XDG)_\w+|GH_TOKEN|CI|HOME|PATH|PWD|USER|PYTHON\w+")

# What shows each provider in the name of an import, a variable or a package. OpenAI is last, because apps reach the
# others through its client, and often take only their embeddings from it.
_PROVIDER_SIGNS = {
    "azure": r"azure.?(?:chat)?.?openai",
    "openrouter": r"openrouter",
    "bedrock": r"bedrock|langchain.aws",
    "anthropic": r"anthropic",
    "gemini": r"gemini|google.(?:gen(?:erative)?ai|api.key)",
    "openai": r"openai",
}
_OTHER_MODELS = r"ollama|llama.cpp|vllm|groq|mistral|together|fireworks|deepseek|vertex|HuggingFace(?!Embed|Bge)\w"
_SERVICES = "anthropic openai groq mistral cohere together fireworks deepseek voyage pinecone tavily"
_CLIENT_VARIABLES = {
    _PROVIDER_SIGNS["azure"]: ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"),
    _PROVIDER_SIGNS["bedrock"]: ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"),
    _PROVIDER_SIGNS["gemini"]: ("GOOGLE_API_KEY",),
    r"hugging.?face.?(?:endpoint|inference|hub.api)|InferenceClient": ("HF_TOKEN",),
    **{rf"(?<![a-z]){service}": (f"{service.upper()}_API_KEY",) for service in _SERVICES.split()},
}
"""The variables that each client reads by itself, so that the app's code need not name them."""

_INDEX_ON_DISK = re.compile(r"chroma|faiss|lancedb|StorageContext", re.IGNORECASE)
_INDEX_ON_A_SERVER = re.compile(r"HttpClient|CloudClient|pinecone|qdrant|weaviate|milvus|pgvector|elastic", re.I)
_INDEX_FILE = re.compile(r"(?:chroma\.sqlite3|docstore\.json|\.faiss|\.index|\.lance)$")
_INDEXING_SCRIPT = re.compile(r"ingest|index|embed|populate|vector|(?:create|build|load)_?(?:db|data|doc)")

_TOKENS_PER_CASE = Tokens(4600, 250)  # for five contexts of 180 words, under the default metrics
_RUNS_IN_BUDGET = 10  # a first baseline can take four runs, and real contexts may be longer


def find_requirements(folders: Sequence[Path]) -> Path | None:
    """Returns the file that lists packages in the first of the folders that has one."""
    for path in (path for folder in folders for pattern in _REQUIREMENTS for path in sorted(folder.glob(pattern))):
        # A pyproject.toml may hold nothing but a linter's settings.
        lists_packages = path.is_file() and (path.suffix != ".toml" or b"dependencies" in path.read_bytes())
        if lists_packages and not _FOR_DEVELOPMENT.search(path.name):
            return path
    return None


def find_python_version(folders: Sequence[Path]) -> str | None:
    """Reads the Python that the app is deployed on, where uv would not. Old pins may lack wheels for a newer one."""
    for path in (folder / name for folder in folders for name in (".python-version", "Dockerfile", "runtime.txt")):
        if path.name == ".python-version" and path.is_file():
            break
        if path.is_file() and (found := re.search(rb"python[:-](3\.(?:9|1\d))", path.read_bytes())):
            return found[1].decode()
    return None


def find_variables(modules: Sequence[Module], folders: Sequence[Path]) -> Variables:
    """Lists the variables that a workflow must pass, each with its value in `.env.example`, unless it is a secret.

    One that has a default in the code is left out: a workflow passes a missing secret as "", which would replace it.
    """
    examples = _read_example(folders)
    read = [variable for module in modules for variable in (*_read_from_environ(module), *_settings_fields(module))]
    names = {*examples, *(name for name, _ in read)} - {name for name, default in read if _has_default(name, default)}
    clients = client_names(modules)
    for sign, implied in _CLIENT_VARIABLES.items():
        if re.search(sign, clients, re.IGNORECASE) and not _own_key(sign, names):
            names.update(implied)
    return {
        name: None if is_secret_name(name) or _PLACEHOLDER.search(examples.get(name) or "") else examples[name]
        for name in sorted(names)
        if VARIABLE_NAME.fullmatch(name) and not _SET_BY_THE_RUNNER.fullmatch(name)
    }


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def client_names(modules: Sequence[Module]) -> str:
    """Joins the names that show which services the modules call: their imports, and the providers of their models."""
    names = [name for module in modules for name in module.imported_names]
    for node in (node for module in modules for node in module.nodes):
        if model := re.fullmatch(r"(\w+):[\w.-]+", string(node) or ""):  # LangChain's "anthropic:claude-haiku"
            names.append(model[1])
        elif last_name(node) in ("as_query_engine", "as_chat_engine") and ".llms" not in " ".join(names):
            names.append("openai")  # LlamaIndex's default
    return " ".join(names)


def _own_key(sign: str, variables: Collection[str]) -> str | None:
    """Returns the variable in which the app keeps a service's key."""
    keys = (name for name in variables if is_secret_name(name) and re.search(sign, name, re.IGNORECASE))
    return min(keys, key=len, default=None)


def _has_default(name: str, default: ast.expr | None) -> bool:
    """Tells whether the app can do without the variable. A secret's default is only a placeholder, unless a number."""
    if is_secret_name(name):
        return isinstance(getattr(default, "value", None), int)
    return default is not None and string(default) != "" and last_name(default) not in ("getenv", "get")


def _read_example(folders: Sequence[Path]) -> Variables:
    """Reads the nearest `.env.example`. The real `.env` is never read."""
    for path in (path for folder in folders if folder.is_dir() for path in sorted(folder.iterdir())):
        if _ENV_EXAMPLE.fullmatch(path.name) and path.is_file():
            return dotenv_values(stream=StringIO(read_text(path, path.name).text), interpolate=False)
    return {}


def _read_from_environ(module: Module) -> Iterator[tuple[str, ast.expr | None]]:
    """Yields the variables that the module reads, each with its default."""
    for mapping, name, default in lookups(module.nodes):
        if last_name(mapping) in ("environ", "getenv"):
            yield name, None if default and ast.unparse(default) == "None" else default


def _settings_fields(module: Module) -> Iterator[tuple[str, ast.expr | None]]:
    """Yields the variables that pydantic's `BaseSettings` classes read, each with its default."""
    for owner in module.nodes:
        if isinstance(owner, ast.ClassDef) and "BaseSettings" in map(last_name, owner.bases):
            prefix = re.search(r"env_prefix ?= ?'(\w*)'|$", ast.unparse(owner))
            for field in (node for node in owner.body if isinstance(node, ast.AnnAssign)):
                alias = isinstance(field.value, ast.Call) and string(argument(field.value, "alias", "validation_alias"))
                name = alias or ((prefix and prefix[1]) or "") + last_name(field.target)
                yield name.upper(), default_of(field.value)


def compose_command(modules: Sequence[Module], variables: Variables, folders: Sequence[Path], root: Path) -> str | None:
    """Returns the command that starts the databases in the project's Compose file, if the app uses any of them."""
    read = (name for module in modules for name, _ in (*_read_from_environ(module), *_settings_fields(module)))
    shown = f"{client_names(modules)} {variables} {[*read]}".lower()
    for path in (path for folder in folders for path in sorted(folder.glob("*compose.y*ml"))):
        try:
            services = yaml.safe_load(path.read_bytes())["services"]
            images = {name: each["image"] for name, each in services.items() if "ports" in each and "build" not in each}
        except (yaml.YAMLError, LookupError, TypeError, AttributeError):
            continue
        words = {name: re.findall(r"[a-z\d]{5,}", Path(image).name.partition(":")[0]) for name, image in images.items()}
        used = [name for name in images if any(word in shown for word in words[name])]
        if used:
            file = path.relative_to(root).as_posix()
            return shlex.join(["docker", "compose", "--file", file, "up", "--detach", "--wait", *used])
    return None


def find_indexer(modules: Sequence[Module], project: Sequence[Module], tracked: Collection[str]) -> Module | None:
    """Returns the script that builds the app's index, if that is kept in files which git does not track."""

    def is_on_disk(users: Sequence[Module]) -> bool:
        names = " ".join(last_name(node) for module in users for node in module.nodes) + client_names(users)
        return bool(_INDEX_ON_DISK.search(names)) and not _INDEX_ON_A_SERVER.search(names)

    if not is_on_disk(modules) or any(map(_INDEX_FILE.search, tracked)):
        return None
    scripts = (module for module in project if _INDEXING_SCRIPT.search(module.path.stem) and module not in modules)
    return next((script for script in scripts if is_on_disk(script.with_imports)), None)


def script_command(script: Module, requirements: Path, root: Path) -> str | None:
    """Returns the command that runs a script with the app's packages, on a runner and from the repository's top."""
    folder = script.working_folder
    if requirements.suffix == ".txt":
        packages = ["--no-project", "--with-requirements", os.path.relpath(requirements, folder)]
    elif b"[project]" in requirements.read_bytes():
        packages = ["--project", os.path.relpath(requirements.parent, folder)]
    else:
        return None
    path = [f"PYTHONPATH={os.path.relpath(script.import_root, folder)}"] * (script.import_root != folder)
    where = ["--directory", folder.relative_to(root).as_posix()] * (folder != root)
    return shlex.join([*path, "pipx", "run", "uv", "run", *where, *packages, "python", "-m", script.dotted_name])


@dataclass
class JudgeChoice:
    provider: str
    model: str | None
    """None if only the user can name it, as with a deployment on Azure."""
    key_variable: str

    @property
    def label(self) -> str:
        return f"{self.model or 'a model'} at {PROVIDERS[self.provider].title}"

    @property
    def variables(self) -> tuple[str, ...]:
        return self.key_variable, *variables_in(PROVIDERS[self.provider].url)

    @property
    def block(self) -> dict[str, JsonValue]:
        """The spec's `judge` block."""
        row = PROVIDERS[self.provider]
        block: dict[str, JsonValue] = {"provider": self.provider, "model": self.model}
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
    modules: Sequence[Module], variables: Variables, packages: str, env: Mapping[str, str]
) -> list[JudgeChoice]:
    """Lists a judge for each provider that the app uses. One whose key is set here comes first.

    The packages count only if the code and the variables show no model at all, since they include what libraries need.
    """
    shown = f"{client_names(modules)} {' '.join(variables)}"
    if not re.search("|".join([*_PROVIDER_SIGNS.values(), _OTHER_MODELS]), shown, re.IGNORECASE):
        shown = packages
    signs = {provider: sign for provider, sign in _PROVIDER_SIGNS.items() if re.search(sign, shown, re.IGNORECASE)}
    if "azure" in signs or _redirects_openai(modules, variables):
        signs.pop("openai", None)
    judges = []
    for provider, sign in signs.items():
        usual = PROVIDERS[provider].key_variable or ""
        key = usual if usual in variables else _own_key(sign, variables) or usual
        judges.append(JudgeChoice(provider, PROVIDERS[provider].model, key))
    return sorted(judges, key=lambda judge: not env.get(judge.key_variable))


def _redirects_openai(modules: Sequence[Module], variables: Variables) -> bool:
    """Tells whether the app points OpenAI's client at another address, so that OpenAI may never see its text."""
    address = variables.get("OPENAI_BASE_URL") or variables.get("OPENAI_API_BASE")
    if address and not address.startswith(PROVIDERS["openai"].url):
        return True
    calls = (node for module in modules for node in module.nodes if isinstance(node, ast.Call))
    clients = (call for call in calls if "OpenAI" in last_name(call))
    return any(argument(client, "base_url", "api_base", "openai_api_base") for client in clients)
