"""Importing the user's code, and saying where and why that failed."""

from __future__ import annotations

import contextlib
import difflib
import importlib
import inspect
import os
import sys
import traceback
from pathlib import Path
from typing import Any, NamedTuple

_OURS = str(Path(__file__).parent)
_STANDARD = str(Path(os.__file__).parent) + os.sep
_INSTALLED = ("site-packages", "dist-packages")


class SourceLine(NamedTuple):
    file: str
    line: int | None = None


class LoadError(Exception):
    """The user's code cannot be imported, or lacks what the spec names. ragate stops with this error."""

    def __init__(self, problem: str, fix: str, place: SourceLine | None = None, quote: str = "") -> None:
        super().__init__(problem)
        self.fix = fix
        self.place = place
        self.quote = quote
        """The words of the app's own exception, which may hold a document's text."""


class ReturnError(Exception):
    """What the user's function returned cannot be used. The message says so in full."""


class HistoryError(Exception):
    """The app has no way to take a case's earlier turns. ragate stops with this error."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem)
        self.fix = fix


class UserCode:
    """Imports the user's code, and tells its files from those of libraries."""

    def __init__(self, folders: list[str], preloaded: set[str]) -> None:
        self._ours = set(sys.modules) - preloaded
        self._folders: list[Path] = []
        self._named: set[str] = set()
        for folder in reversed(folders):
            self._add(Path(folder) / "src")
            self._add(Path(folder))

    def load(self, name: str) -> tuple[Any, Any]:
        """Returns the module and the object that `module:attribute` or `path/file.py:attribute` names."""
        location, colon, attribute = name.rpartition(":")
        if not (location and colon and attribute):
            raise LoadError(f'"{name}" does not name a function', "write it as module:name, such as evals:is_short")
        module = found = self._import(self._module_name(location))
        for part in attribute.split("."):
            if not hasattr(found, part):
                raise LoadError(f'{location} has no "{attribute}"', _suggest(part, found), self._file_of(module))
            found = getattr(found, part)
        return module, found

    def owns(self, file: object) -> bool:
        """Tells whether a file is the user's: in the package that was named, or neither installed nor Python's own."""
        if not isinstance(file, str) or not file.startswith(os.sep):
            return False
        is_foreign = file.startswith((_OURS, _STANDARD)) or any(part in file for part in _INSTALLED)
        return not is_foreign or any(f"-packages{os.sep}{name}{os.sep}" in file for name in self._named)

    def place_of(self, error: BaseException) -> SourceLine | None:
        """Finds the last line of the user's own code that `error` passed through."""
        if isinstance(error, SyntaxError) and error.filename and self.owns(error.filename):
            return SourceLine(os.path.relpath(error.filename), error.lineno)
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        own = [SourceLine(os.path.relpath(file), line) for file, line in frames if self.owns(file)]
        return own[-1] if own else None

    def _add(self, folder: Path) -> None:
        folder = folder.resolve()
        if folder in self._folders or not folder.is_dir():
            return
        self._folders.append(folder)
        sys.path.insert(0, str(folder))
        # As under `python app.py`, a user's queue.py wins over the one that only the worker has imported.
        for name in self._ours & set(sys.modules):
            top = name.partition(".")[0]
            if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file():
                del sys.modules[name]
                self._ours.discard(name)

    def _module_name(self, location: str) -> str:
        if not (location.endswith(".py") or "/" in location):
            return location
        relative = location if location.endswith(".py") else f"{location}.py"
        file = next((folder / relative for folder in self._folders[::-1] if (folder / relative).is_file()), None)
        if file is None:
            raise LoadError(f"there is no file {relative}", "give its path relative to the spec")
        parts, root = [file.stem], file.parent
        while (root / "__init__.py").is_file() and root not in self._folders:
            parts, root = [root.name, *parts], root.parent
        self._add(root)
        return ".".join(parts)

    def _import(self, name: str) -> Any:
        self._named.add(name.partition(".")[0])
        sys.argv[:] = [name]  # for an app that parses its arguments at import
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            raise self._not_found(name, error) from error
        except (SystemExit, EOFError) as error:
            fix = 'put the code that runs it as a script under `if __name__ == "__main__":`'
            problem = f"importing {name} ended in {type(error).__name__}"
            raise LoadError(problem, fix, self.place_of(error), str(error)) from error
        except Exception as error:
            print_stack(error)
            fix = "mend that; the module must be importable with no setup but its environment"
            problem = f"importing {name} raised {type(error).__name__}"
            raise LoadError(problem, fix, self.place_of(error), str(error)) from error

    def _not_found(self, name: str, error: ModuleNotFoundError) -> LoadError:
        missing = error.name or ""
        if f"{name}.".startswith(f"{missing}."):
            fix = "name it as you would import it from there, or set `target.cwd` to the folder that holds it"
            return LoadError(f'there is no module "{name}" in {Path.cwd()}', fix)
        venvs = [f"{venv}/bin/python" for venv in (".venv", "venv") if Path(venv, "bin", "python").exists()]
        example = f", such as {venvs[0]}" if venvs else ""
        return LoadError(
            f'{name} needs the module "{missing}", which {sys.executable} does not have',
            f"install it there (in the action: the `requirements` input), "
            f"or set `target.interpreter` to the Python that has the app's packages{example}",
            self.place_of(error),
        )

    def _file_of(self, module: Any) -> SourceLine | None:
        file = getattr(module, "__file__", None)
        return SourceLine(os.path.relpath(file) if self.owns(file) else file) if file else None


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def print_stack(error: BaseException) -> None:
    """Prints the calls that led to `error`, without the worker's own."""
    frames = traceback.extract_tb(error.__traceback__)
    kept = [f for f in frames if not f.filename.startswith((_OURS, "<frozen", f"{_STANDARD}importlib"))]
    with contextlib.suppress(Exception):  # the app may have closed stderr
        sys.stderr.write("".join(traceback.format_list(kept)) + summary(error) + "\n")


def _suggest(name: str, holder: Any) -> str:
    public = [other for other in dir(holder) if not other.startswith("_")]
    if nearest := difflib.get_close_matches(name, public, n=1):
        return f'did you mean "{nearest[0]}"?'
    own = [other for other in public if inspect.isroutine(getattr(holder, other, None))]
    return f"name one of {', '.join(own[:10])}" if own else "name a function that it defines at the top level"
