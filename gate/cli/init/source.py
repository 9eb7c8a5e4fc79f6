"""Reads a project's Python files without running them, and follows the imports between them."""

import ast
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef | ast.expr

_PROJECT_FILES = ("requirements.txt", "pyproject.toml", "setup.py", "Pipfile", "langgraph.json")
_PATH_WORDS = re.compile(r"path|dir|folder|glob|walk|open$|join$|load|reader", re.IGNORECASE)


@dataclass(frozen=True)
class Module:
    """One Python file of the project. It is parsed when it is first needed."""

    path: Path
    top: Path
    """The spec's folder. Nothing above it is searched."""
    cache: "dict[Path, Module]" = field(compare=False, repr=False)
    """Shared by the project's modules, so that each file is parsed once."""

    def open(self, path: Path) -> "Module":
        return self.cache.setdefault(path, Module(path, self.top, self.cache))

    @cached_property
    def tree(self) -> ast.Module:
        """The syntax tree, which is empty if the file cannot be read or parsed."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.path.read_bytes())
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.Module([], [])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """What the file defines on import."""
        return dict(bindings(_run_on_import(self.tree.body)))

    @property
    def is_streamlit(self) -> bool:
        """Streamlit's scripts can be imported without its server. Their widgets then give their defaults."""
        return "streamlit" in self.imported_names

    @cached_property
    def relative_paths(self) -> set[str]:
        """The relative paths in the file. A bare word, such as "docs", counts only where it is used as a path."""
        texts = {text for text in map(string, self.nodes) if text and re.search(r"[/\\]|\.\w+$", text)}
        for node in self.nodes:
            texts.update(filter(None, map(string, _used_as_paths(node))))
        paths = (text.replace("\\", "/") for text in texts if text.isprintable())
        return {path for path in paths if path.strip("./ ") and not path.startswith("/")}

    @cached_property
    def imported_names(self) -> set[str]:
        """The dotted names that the file imports absolutely. `from a import b` gives `a` and `a.b`."""
        names = {alias.name for node in self.nodes if isinstance(node, ast.Import) for alias in node.names}
        for node in self.nodes:
            if isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        return names

    @cached_property
    def imports(self) -> "dict[str, tuple[Module, str]]":
        """Maps each name imported from the project to its module and its name there, which is "" for a module."""
        found = {}
        for node in self.nodes:
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            folder = self._folders[:level][-1] if level else self.import_root
            for alias in node.names:
                if file := _module_file(folder, f"{package}.{alias.name}"):
                    found[alias.asname or alias.name] = self.open(file), ""
                elif isinstance(node, ast.ImportFrom) and (file := _module_file(folder, package)):
                    found[alias.asname or alias.name] = self.open(file), alias.name
        return found

    @cached_property
    def with_imports(self) -> "list[Module]":
        """This module, and those of the project that it imports directly or indirectly."""
        modules = [self]
        for module in modules:
            packages = (module.open(folder / "__init__.py") for folder in module._package_folders)
            imported = dict.fromkeys([*(other for other, _ in module.imports.values()), *packages])
            modules += [other for other in imported if other not in modules]
        return modules

    def trace(self, expression: ast.expr) -> "tuple[Module, str]":
        """Follows `name` or `module.name` through imports, and returns the module that defines it and its name."""
        module, name = self, ast.unparse(expression)
        if isinstance(expression, ast.Attribute) and ast.unparse(expression.value) in self.imports:
            module, name = self.imports[ast.unparse(expression.value)][0], expression.attr
        seen = set()
        while name not in module.definitions and name in module.imports and (module, name) not in seen:
            seen.add((module, name))
            module, name = module.imports[name]
        return module, name

    def look_up(self, expression: ast.expr) -> "tuple[Module, Definition | None]":
        """Returns the project's definition of `name` or `module.name`, with the module that holds it."""
        module, name = self.trace(expression)
        return module, module.definitions.get(name)

    @cached_property
    def import_root(self) -> Path:
        """The folder that must be on the import path: the one from which most of the file's imports resolve."""
        names = self.imported_names - {self.path.stem}
        climbs = max((node.level for node in self.nodes if isinstance(node, ast.ImportFrom)), default=0)

        def fit(folder: Path) -> tuple[int, bool, bool]:
            resolved = sum(_module_file(folder, name) is not None for name in names)
            return resolved, folder == self._project / "src", folder == self._project

        return max(reversed(self._folders[climbs:] or [self.top]), key=fit)

    @cached_property
    def working_folder(self) -> Path:
        """The folder to run the file in: it can be imported from there, and its relative paths are found there."""
        root = self.import_root
        choices = [root.parent if root.name == "src" and root not in (self.top, self._project) else root]
        # A file that is named by its path is imported from the first folder above it that is not a package.
        is_package = [(folder / "__init__.py").is_file() for folder in (root, *self._package_folders)]
        if not is_package[0] and all(is_package[1:]) and root.is_relative_to(self._project):
            choices += [self._project, self.top]
        paths = {path for module in self.with_imports for path in module.relative_paths}
        # Path.exists would raise on a string that is too long for a name.
        return max(choices, key=lambda folder: sum(os.path.exists(folder / path) for path in paths))  # noqa: PTH110

    @property
    def dotted_name(self) -> str:
        path = self.path.relative_to(self.import_root)
        return ".".join(path.parent.parts if path.stem == "__init__" else path.with_suffix("").parts)

    @cached_property
    def _folders(self) -> list[Path]:
        """The folders from the file's own up to the spec's."""
        return [folder for folder in self.path.parents if folder.is_relative_to(self.top)]

    @property
    def _package_folders(self) -> list[Path]:
        return self._folders[: self._folders.index(self.import_root)]

    @cached_property
    def _project(self) -> Path:
        """The nearest folder that lists packages to install, and is not itself inside a package."""
        outside = (folder for folder in self._folders if not (folder.parent / "__init__.py").is_file())
        return next((each for each in outside if any((each / name).is_file() for name in _PROJECT_FILES)), self.top)


def bindings(statements: Iterable[ast.AST]) -> Iterator[tuple[str, Definition]]:
    """Yields the names that the statements define, each with its function, class or value."""
    for node in statements:
        if isinstance(node, Function | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name | ast.Attribute):
            yield ast.unparse(node.targets[0]), node.value
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.value:
            yield node.target.id, node.value


def _run_on_import(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Yields the statements that an import runs for sure, including those that set up a Streamlit session."""
    for node in statements:
        yield node
        starts_session = isinstance(node, ast.If) and re.search(r"not in \S*session_state", ast.unparse(node.test))
        if isinstance(node, ast.Try | ast.With) or (isinstance(node, ast.If) and starts_session):
            yield from _run_on_import(node.body)


def last_name(expression: ast.AST | None) -> str:
    """Returns `c` for `a.b.c` and for `a.b.c()`, and "" for any other kind of expression."""
    named = expression.func if isinstance(expression, ast.Call) else expression
    return named.attr if isinstance(named, ast.Attribute) else getattr(named, "id", "")


def string(node: ast.AST | None) -> str | None:
    """Returns the value of a string literal, and None for anything else."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def argument(call: ast.Call, *names: str, position: int | None = None) -> ast.expr | None:
    """Returns the argument that is passed under one of the names, or else at the position."""
    positional = call.args[position] if position is not None and position < len(call.args) else None
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), positional)


def default_of(value: ast.expr | None) -> ast.expr | None:
    """Returns the default of a field or a parameter, looking inside `Field(...)` and the like. None means required."""
    if isinstance(value, ast.Call) and last_name(value) in ("Field", "Body", "Query", "Form"):
        value = argument(value, "default", "default_factory", position=0)
    return None if isinstance(value, ast.Constant) and value.value is Ellipsis else value


def lookups(nodes: list[ast.AST]) -> Iterator[tuple[ast.expr, str, ast.expr | None]]:
    """Yields the mapping, the key and the default of each `mapping["key"]` and `mapping.get("key", default)`."""
    for node in nodes:
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load) and (key := string(node.slice)):
            yield node.value, key, None
        elif isinstance(node, ast.Call) and last_name(node) in ("get", "getenv") and node.args:
            mapping = node.func.value if isinstance(node.func, ast.Attribute) and node.func.attr == "get" else node.func
            if key := string(node.args[0]):
                yield mapping, key, argument(node, "default", position=1)


def _used_as_paths(node: ast.AST) -> list[ast.AST]:
    """Returns the node's operands if it takes paths, as `root / x`, `load(x)`, `folder=x` and `DATA_DIR = x` do."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        return [node.right]
    if isinstance(node, ast.Call):
        return [*node.args] if _PATH_WORDS.search(last_name(node)) else []
    if isinstance(node, ast.keyword):
        return [node.value] if _PATH_WORDS.search(node.arg or "") else []
    values = [value for name, value in bindings([node]) if _PATH_WORDS.search(name)]
    return [operand for value in values for operand in (value.args if isinstance(value, ast.Call) else [value])]


def _module_file(folder: Path, dotted: str) -> Path | None:
    base = folder.joinpath(*dotted.split("."))
    return next((file for file in (base / "__init__.py", base.parent / f"{base.name}.py") if file.is_file()), None)
