"""Finds what the app needs in a workflow: its packages and its environment variables."""

import ast
import re
from collections.abc import Iterator, Sequence
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values

from gate.cli.init.source import Module, argument, default_of, last_name, lookups, string
from gate.reading import read_text
from gate.variables import VARIABLE_NAME

_REQUIREMENTS = ("requirements.txt", "requirements/base.txt", "pyproject.toml", "Pipfile")
_ENV_EXAMPLE = re.compile(r"\.?env[._-](?:example|sample|template|dist)|\.?(?:example|sample)\.env")
_PLACEHOLDER = re.compile(r"^\W*$|<.*>|your|xxx", re.IGNORECASE)
_SECRET_NAME = re.compile(r"(?:KEY|KEY_ID|TOKEN|SECRET|PASSWORD)$|_TOKEN_")
# The clients of these services read SERVICE_API_KEY by themselves, so the app's code need not name it.
_CLIENT = re.compile(
    r"(?:^|[._])(openai|anthropic|groq|mistral|cohere|together|fireworks|deepseek|voyage|pinecone|tavily)"
)
_SET_BY_THE_RUNNER = re.compile(r"(?:GITHUB|RUNNER|ACTIONS|INPUT|XDG)_\w+|GH_TOKEN|CI|HOME|PATH|PWD|USER|PYTHON\w+")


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
