"""`ragate init`: lists what the project has, settles each choice, and writes the first files."""

import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import click

from gate.cli.init import environment
from gate.cli.init.apps import App
from gate.cli.init.source import Module, last_name
from gate.cli.init.starter import ADAPTER, PLACEHOLDER, RECORDED, Starter, choose_action
from gate.cli.init.survey import Project
from gate.cli.session import spec_arguments, spec_option
from gate.datasets import ChoiceError
from gate.errors import RagateError
from gate.files import write_atomically
from gate.records.cases import Dataset
from gate.report import as_log_text, wording
from gate.spec import parse_spec
from gate.storage.git import Checkout, find_checkout
from gate.variables import unset, variables_in

T = TypeVar("T")

_MOST_LISTED = 6
_USUAL_CASES = 50
_STREAMLIT_SECRETS = "STREAMLIT_SECRETS"


@click.command("init")
@spec_option
@click.option("--dataset", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The file of questions.")
@click.option("--target", metavar="MODULE:NAME", help="The app's function or chain.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Your copy of ragate on GitHub, for the workflow.")
def command(spec_path: Path, dataset: Path | None, target: str | None, action: str | None) -> None:
    """Look for the app, a dataset and documents, and write a spec and a GitHub workflow. No file is overwritten.

    At a terminal it asks which candidates to use. Elsewhere it takes the likeliest, and lists the others.
    """
    if target is not None and ":" not in target:
        raise RagateError("must be module:name", place="--target", fix="write it like app.rag:answer")
    folder, is_new = spec_path.parent.resolve(), not os.path.lexists(spec_path)
    interview = _Interview(folder / spec_path.name, choose_action(action, os.environ), is_quiet=not is_new)
    starter = interview.run(os.path.relpath(dataset.resolve(), folder) if dataset else None, target)
    spec_text = starter.spec_text()
    parse_spec(spec_text, spec_path)  # a bad --target stops here, before anything is written
    lines = [""] * is_new + [_create(starter.spec_path, spec_text)]
    if is_new and starter.has_adapter:
        lines.append(_create(starter.adapter_path, starter.adapter_text()))
    about_action = [] if os.path.lexists(starter.workflow_path) else [_about_action(starter.action)]
    lines += [_create(starter.workflow_path, starter.workflow_text()), *about_action]
    click.echo(as_log_text("\n".join([*lines, "", *_next_steps(starter, spec_path, is_new=is_new)])))


def _create(path: Path, text: str) -> str:
    if os.path.lexists(path):
        return f"Kept {os.path.relpath(path)}, which already exists."
    write_atomically(path, text)
    return f"Wrote {os.path.relpath(path)}"


def _about_action(action: str) -> str:
    if action == PLACEHOLDER:
        return (
            f"  It cannot run yet: replace the placeholder {action} with the repository and tag of your copy of ragate."
        )
    return f"  It uses {action}. If that repository is private, allow it under its Settings, Actions, Access."


def _next_steps(starter: Starter, spec_path: Path, *, is_new: bool) -> Iterator[str]:
    steps = {"validate": "try one case, and estimate a full run", "baseline update": "score the app as it is"}
    if is_new and starter.corpus and starter.dataset is None:
        steps = {"generate": "write cases from the documents", **steps}
    is_unfinished = is_new and starter.app is ADAPTER
    yield f"Next, fill in {os.path.relpath(starter.adapter_path)} and run:" if is_unfinished else "Next:"
    commands = {shlex.join(["ragate", *name.split(), *spec_arguments(spec_path)]): why for name, why in steps.items()}
    yield from (f"  {command.ljust(max(map(len, commands)))}  # {why}" for command, why in commands.items())
    if secrets := [name for name, example in starter.variables.items() if not example]:
        yield f"The workflow passes these repository secrets, so add those that are needed: {', '.join(secrets)}."
    yield f"Then commit the cases and the new files. A push to {starter.branch} records the baseline for CI."


class _Interview:
    """Prints each choice with its alternatives. At a terminal the user picks one, and elsewhere the first is taken."""

    def __init__(self, spec_path: Path, action: str, *, is_quiet: bool) -> None:
        self._is_quiet, self._asks = is_quiet, not is_quiet and sys.stdin.isatty() and sys.stdout.isatty()
        self._project = Project(spec_path.parent)
        checkout = find_checkout(next(folder for folder in spec_path.parents if folder.is_dir()), os.environ)
        root, branch = (checkout.root, _default_branch(checkout)) if checkout else (spec_path.parent, "main")
        self._starter = Starter(spec_path, root, branch=branch, action=action)
        self._tracked: set[str] = set()
        if checkout:  # before the first commit, it is enough that git does not ignore a file
            self._tracked = checkout.tracked() if checkout.resolve("HEAD") else checkout.uncommitted()

    def run(self, dataset_path: str | None, target: str | None) -> Starter:
        """Settles all that the user did not name in an option."""
        starter, apps = self._starter, self._project.find_apps()
        dataset = self._choose_dataset(dataset_path, has_app=bool(target) or any(app.usable for app in apps))
        starter.app = self._choose_app(apps, target)
        # Where the app's own module is unknown, any of the project's may be part of it.
        modules = starter.app.module.with_imports if starter.app.module else self._project.modules
        if starter.app is not RECORDED:
            self._find_setup(modules)
            question = "May calls to it overlap? Not if it keeps the question or the documents in a global or on `self`"
            starter.concurrent = self._confirm(question, default=starter.app.concurrent)
        self._choose_documents(modules, dataset)
        if starter.app.module:
            self._add_index_step(modules)
        self._choose_judge(modules, len(dataset.cases) if dataset else _USUAL_CASES)
        return starter

    def _choose_dataset(self, given: str | None, *, has_app: bool) -> Dataset | None:
        found = [given] if given else self._project.find_datasets(has_app=has_app)
        none = {} if given else {"none of these" if found else "none found": None}
        path = self._starter.dataset = self._choose("Dataset", {name: name for name in found}, none)
        try:
            dataset = self._read(path, live=has_app or not self._project.holds_a_run(path)) if path else None
        except RagateError as error:
            self._note(str(error))
            return None
        if dataset:
            self._note(wording.count(len(dataset.cases), "case"), *dataset.notes)
        return dataset

    def _read(self, path: str, *, live: bool) -> Dataset:
        """Reads the dataset, and settles each choice that the reader needs, such as which column is the reference."""
        options = self._starter.dataset_options
        try:
            return self._project.load(path, live=live, **options)
        except ChoiceError as error:
            key, chosen = (error.role, options.setdefault("columns", {})) if error.role else (error.setting, options)
            if key in chosen or not (self._asks or len(error.candidates) == 1):
                raise
            self._note(f"{error.place}: {error.problem}")
            chosen[key] = self._choose(f"  Its {key}", {each or "none": each for each in error.candidates}, {})
        return self._read(path, live=live)

    def _choose_app(self, apps: list[App], target: str | None) -> App:
        if target:
            app = next((app for app in apps if app.target.get("python") == target), App(target, {"python": target}))
            self._choose("App", {app.label: app}, {})
        else:
            dataset = self._starter.dataset
            fallbacks = [RECORDED, ADAPTER] if dataset and self._project.holds_a_run(dataset) else [ADAPTER]
            usable = {app.label: app for app in apps if app.usable}
            app = self._choose("App", usable, {app.label: app for app in fallbacks})
            rivals = [other for other in apps if not other.usable and other.likelihood >= app.likelihood]
            self._starter.passed_over = [f"{other.label}: {other.advice}" for other in rivals[:_MOST_LISTED]]
            self._note(*(f"Passed over {line}" for line in self._starter.passed_over))
        if app.advice:
            self._note(app.advice)
        return app

    def _find_setup(self, modules: Sequence[Module]) -> None:
        """Finds the app's packages, variables and databases."""
        starter, folder = self._starter, self._project.folder
        start = starter.app.module.path.parent if starter.app.module else folder
        folders = [each for each in (start, *start.parents) if each.is_relative_to(starter.root)]
        starter.requirements = environment.find_requirements(folders)
        starter.python_version = environment.find_python_version(folders)
        starter.variables = environment.find_variables(modules, folders)
        starter.variables |= dict.fromkeys(variables_in(str(starter.app.target)))
        # A key that is not set now may come from a .env file, and requiring it would stop the first run.
        starter.required_variables = [name for name in starter.secrets if os.environ.get(name)]
        venvs = (config.parent for each in folders for config in sorted(each.glob("*/pyvenv.cfg")))
        venv = next((each for each in venvs if (each / "bin" / "python").exists()), None)
        if starter.requirements is None:
            self._note("No requirements file was found. If the app needs packages, give the workflow `requirements:`.")
        elif venv and Path(sys.prefix).resolve() != venv:
            starter.interpreter = os.path.relpath(venv / "bin" / "python", folder)
        if command := environment.compose_command(modules, starter.variables, folders, starter.root):
            starter.preparation.append(command)
            starter.on_runner = True
            self._note(f"The workflow runs `{command}`. If that starts empty, add the command that fills it.")
        elif "ollama" in environment.client_names(modules).lower():
            starter.on_runner = True
            self._note("It uses Ollama. In the workflow, start that and pull its models in a step before ragate's.")
        if any(last_name(node) == "secrets" for module in modules if module.is_streamlit for node in module.nodes):
            secrets = (folder / str(starter.app.target.get("cwd", "")) / ".streamlit").relative_to(starter.root)
            place = shlex.quote(secrets.as_posix())
            starter.preparation.append(f'mkdir -p {place} && echo "${_STREAMLIT_SECRETS}" >> {place}/secrets.toml')
            starter.variables[_STREAMLIT_SECRETS] = None
            self._note(f"It reads `st.secrets`. Give the text of secrets.toml as the secret {_STREAMLIT_SECRETS}.")

    def _add_index_step(self, modules: Sequence[Module]) -> None:
        starter = self._starter
        if script := environment.find_indexer(modules, self._project.modules, self._tracked):
            name = os.path.relpath(script.path)
            command = starter.requirements and environment.script_command(script, starter.requirements, starter.root)
            if command and starter.store_text and self._confirm(f"Have the workflow run {name} first?", default=True):
                starter.preparation.append(command)
                self._note(f"The index is not in git, so the workflow builds it with {name}.")
            else:
                self._note(f"The index is not in git. In the workflow, build it before ragate's step, as {name} does.")

    def _choose_documents(self, modules: Sequence[Module], dataset: Dataset | None) -> None:
        starter, found = self._starter, self._project.find_documents(modules, dataset)
        places = {f"{place.path} ({wording.count(len(place.files), 'document')})": place for place in found}
        documents = self._choose("Documents", places, {"none: the app answers from elsewhere": None}) if found else None
        if documents is None:
            return
        # A guess is not enough: the app may answer from a private index, and this folder be the project's own manual.
        is_sure = documents.is_used or self._confirm("Does the app answer from these, and no others?", default=False)
        paths = {file.relative_to(starter.root).as_posix() for file in documents.files}
        starter.store_text = is_sure and paths <= self._tracked
        if starter.store_text:
            self._note("These are in the repository, so baselines and comments will quote them (`store_text: true`).")
        elif not is_sure:
            self._note("Not sure that the app answers from these.")
        # The spec's `corpus` serves to write cases, and to look for their quotes.
        if starter.dataset is None or (is_sure and dataset and any(case.evidence for case in dataset.cases)):
            starter.corpus = documents.path

    def _choose_judge(self, modules: Sequence[Module], cases: int) -> None:
        starter = self._starter
        packages = starter.requirements.read_text("utf-8", "replace") if starter.requirements else ""
        judges = environment.find_judges(modules, starter.variables, packages, os.environ)
        keyless = {"the keyless judge: free, but less exact": None}
        judge = starter.judge = self._choose("Judge", {judge.label: judge for judge in judges}, keyless)
        if judge is None:
            return
        if judge.model is None and self._asks:
            judge.model = click.prompt("  Its deployment's name", default="", show_default=False).strip()
        if judge.model:
            cost = judge.cost(cases)
            price = "an unknown sum" if cost is None else f"about {wording.dollars(cost)}"
            self._note(
                f"It gets the questions, answers and contexts. A run of {wording.count(cases, 'case')} costs {price}.",
                "To stay keyless, delete `judge` from the spec.",
                *(f"Export {name} before you record a baseline here." for name in unset(judge.variables, os.environ)),
            )
        else:
            self._note("Name its deployment under `judge` in the spec. Until then, the keyless judge is used.")
        starter.budget = judge.budget(cases)
        starter.variables = {**dict.fromkeys(judge.variables), **starter.variables}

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

    def _confirm(self, question: str, *, default: bool) -> bool:
        return click.confirm(f"  {question}", default=default) if self._asks else default

    def _note(self, *lines: str) -> None:
        self._print(*(f"  {line}" for line in lines))

    def _print(self, *lines: str) -> None:
        if lines and not self._is_quiet:
            click.echo(as_log_text("\n".join(lines)))


def _default_branch(checkout: Checkout) -> str:
    local = next((name for name in ("main", "master") if checkout.resolve(f"refs/heads/{name}")), None)
    return checkout.default_branch() or local or checkout.git.ask("symbolic-ref", "--short", "HEAD") or "main"
