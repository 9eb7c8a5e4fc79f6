"""Lists what was found in the project and settles each choice: by asking at a terminal, or else by the likeliest."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import click

from gate.cli.init.apps import App, find_methods
from gate.cli.init.environment import JudgeChoice, find_judges, find_requirements, find_variables, is_secret_name
from gate.cli.init.source import Module
from gate.cli.init.starter import ADAPTER, RECORDED, Starter
from gate.cli.init.survey import Project
from gate.errors import RagateError
from gate.records.cases import Dataset
from gate.report import as_log_text, wording
from gate.storage.git import Checkout, find_checkout
from gate.variables import unset

T = TypeVar("T")

_MOST_LISTED = 6
_USUAL_CASES = 50


class Interview:
    """Prints each choice with its alternatives. With `asks`, the user picks one."""

    def __init__(self, spec_path: Path, env: Mapping[str, str], *, asks: bool, prints: bool) -> None:
        self._spec_path, self._folder, self._env = spec_path, spec_path.parent, env
        self._asks, self._prints = asks, prints
        self._project = Project(self._folder)
        self._checkout = find_checkout(next(folder for folder in spec_path.parents if folder.is_dir()), env)
        self._root = self._checkout.root if self._checkout else self._folder

    def run(self, dataset_path: str | None, target: str | None, action: str) -> Starter:
        """Settles all that the user did not name in an option."""
        apps = self._project.find_apps()
        dataset_path, dataset = self._choose_dataset(dataset_path, has_app=bool(target) or any(a.usable for a in apps))
        app = self._choose_app(apps, target, dataset_path)
        branch = _default_branch(self._checkout) if self._checkout else "main"
        starter = Starter(self._spec_path, self._root, app, branch, action, dataset=dataset_path)
        # Where the app's own module is unknown, any of the project's may be part of it.
        modules = app.module.with_imports if app.module else self._project.modules
        if app is not RECORDED:
            starter = self._prepare_app(starter, modules)
        starter = self._choose_documents(starter, modules, dataset)
        return self._choose_judge(starter, modules, len(dataset.cases) if dataset else _USUAL_CASES)

    def _choose_dataset(self, given: str | None, *, has_app: bool) -> tuple[str | None, Dataset | None]:
        found = [given] if given else self._project.find_datasets(has_app=has_app)
        path = self._choose(
            "Dataset",
            {name: name for name in found},
            {} if given else {"none of these" if found else "none found": None},
        )
        if path is None:
            return None, None
        try:
            dataset = self._project.load(path, live=has_app or not self._project.holds_a_run(path))
        except RagateError as error:
            self._note(str(error))
            return path, None
        self._note(wording.count(len(dataset.cases), "case"), *dataset.notes)
        return path, dataset

    def _choose_app(self, apps: list[App], target: str | None, dataset_path: str | None) -> App:
        if target:
            app = next((app for app in apps if app.target.get("python") == target), App(target, {"python": target}))
            self._choose("App", {app.label: app}, {})
        else:
            fallbacks = [RECORDED, ADAPTER] if dataset_path and self._project.holds_a_run(dataset_path) else [ADAPTER]
            usable = {app.label: app for app in apps if app.usable}
            app = self._choose("App", usable, {app.label: app for app in fallbacks})
            skipped = {other.advice: other.label for other in reversed(apps) if not other.usable}
            self._note(*(f"Passed over {label}: {advice}" for advice, label in list(skipped.items())[-_MOST_LISTED:]))
        if app.advice:
            self._note(app.advice)
        return app

    def _prepare_app(self, starter: Starter, modules: Sequence[Module]) -> Starter:
        """Finds the app's packages and variables, and settles whether calls to it may overlap."""
        app = starter.app
        start = app.module.path.parent if app.module else self._folder
        folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(self._root)]
        requirements, variables = find_requirements(folders), find_variables(modules, folders)
        if requirements is None:
            self._note("No requirements file was found. If the app needs packages, give the workflow `requirements:`.")
        venv = next((folder / ".venv" for folder in folders if (folder / ".venv" / "pyvenv.cfg").is_file()), None)
        if venv and Path(sys.prefix).resolve() != venv:
            python = shlex.quote(os.path.relpath(venv / "bin" / "python", self._folder))
            self._note(f"To run it with its own packages here, set RAGATE_PYTHON={python}.")
        concurrent = app.concurrent
        if self._asks:
            question = "May calls to it overlap? Not if it keeps the question or the documents in a global or on `self`"
            concurrent = click.confirm(f"  {question}", default=concurrent)
        methods = ((module.dotted_name, method) for module in modules for method in find_methods(module))
        return replace(
            starter,
            concurrent=concurrent,
            requirements=requirements,
            variables=variables,
            # A key that is not set now may come from a .env file, and requiring it would stop the first run.
            required_variables=tuple(name for name in variables if is_secret_name(name) and self._env.get(name)),
            method=next(methods, None) if app is ADAPTER else None,
        )

    def _choose_documents(self, starter: Starter, modules: Sequence[Module], dataset: Dataset | None) -> Starter:
        found = self._project.find_documents(modules, dataset)
        if not found:
            return starter
        places = {f"{place.path} ({wording.count(len(place.files), 'document')})": place for place in found}
        documents = self._choose("Documents", places, {"none: the app answers from elsewhere": None})
        if documents is None:
            return starter
        # A guess is not enough: the app may answer from a private index, and this folder be the project's own manual.
        store_text = (documents.is_used or self._asks) and _are_in_repository(documents.files, self._checkout)
        if store_text:
            self._note("These are in the repository, so baselines and comments will quote them (`store_text: true`).")
        elif not self._asks and not documents.is_used:
            self._note("Not sure that the app answers from these.")
        # The spec's `corpus` serves to write cases, and to look for their quotes.
        has_quotes = dataset is not None and any(case.evidence for case in dataset.cases)
        is_needed = starter.dataset is None or (has_quotes and (documents.is_used or self._asks))
        return replace(starter, corpus=documents.path if is_needed else None, store_text=store_text)

    def _choose_judge(self, starter: Starter, modules: Sequence[Module], cases: int) -> Starter:
        packages = starter.requirements.read_text("utf-8", "replace") if starter.requirements else ""
        judges = find_judges(modules, starter.variables, packages, self._env)
        variables = {**dict.fromkeys(judges[0].variables if judges else ()), **starter.variables}
        labelled = {f"{judge.model or 'a model'} at {judge.title}": judge for judge in judges}
        judge: JudgeChoice | None = self._choose("Judge", labelled, {"the keyless judge: free, but less exact": None})
        if judge is None:
            return replace(starter, variables=variables)
        if judge.model is None and self._asks:
            judge = replace(
                judge, model=click.prompt("  Its deployment's name", default="", show_default=False).strip()
            )
        if not judge.model:
            self._note("Name its deployment under `judge` in the spec. Until then, the keyless judge is used.")
        else:
            cost = judge.cost(cases)
            price = "an unknown sum" if cost is None else f"about {wording.dollars(cost)}"
            self._note(
                f"It gets the questions, answers and contexts. A run of {wording.count(cases, 'case')} costs {price}.",
                "To stay keyless, delete `judge` from the spec.",
                *(f"Export {name} before you record a baseline here." for name in unset(judge.variables, self._env)),
            )
        variables = {**dict.fromkeys(judge.variables), **variables}
        return replace(starter, judge=judge, budget=judge.budget(cases), variables=variables)

    def _choose(self, heading: str, found: Mapping[str, T], fallbacks: Mapping[str, T]) -> T:
        """Lists the candidates, then the fallbacks, and returns the one that is picked. The default is the first."""
        options = dict([*list(found.items())[:_MOST_LISTED], *fallbacks.items()])
        labels, number = list(options), 1
        if self._asks and len(labels) > 1:
            self._print(f"{heading}:", *(f"  {index}. {label}" for index, label in enumerate(labels, 1)))
            number = click.prompt("  Which one", type=click.IntRange(1, len(labels)), default=1)
        else:
            self._print(f"{heading}: {labels[0]}", *(f"  or {label}" for label in labels[1:] if label in found))
        return options[labels[number - 1]]

    def _note(self, *lines: str) -> None:
        self._print(*(f"  {line}" for line in lines))

    def _print(self, *lines: str) -> None:
        if self._prints and lines:
            click.echo(as_log_text("\n".join(lines)))


def _default_branch(checkout: Checkout) -> str:
    local = next((name for name in ("main", "master") if checkout.resolve(f"refs/heads/{name}")), None)
    return checkout.default_branch() or local or checkout.git.ask("symbolic-ref", "--short", "HEAD") or "main"


def _are_in_repository(files: Sequence[Path], checkout: Checkout | None) -> bool:
    """Tells whether git tracks all the files. Before the first commit, it is enough that git does not ignore them."""
    if checkout is None:
        return False
    included = checkout.tracked() if checkout.resolve("HEAD") else checkout.uncommitted()
    return all(file.relative_to(checkout.root).as_posix() in included for file in files)
