"""Telling whether a change can have moved the scores, by the spec's `watch`. In doubt, it can."""

import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path

from gate.datasets import dataset_files, is_pattern
from gate.errors import RagateError
from gate.records.outcomes import Baseline
from gate.records.runs import Commit
from gate.spec import Spec
from gate.spec.metrics import rubric_files
from gate.spec.overrides import overrides_file
from gate.storage.baselines import Baselines, baseline_file
from gate.storage.git import Checkout
from gate.storage.repository import Node


class WatchPatterns:
    """Patterns as in a `.gitignore` beside the spec, which may also start with `../`. The last match decides."""

    def __init__(self, patterns: Iterable[str], folder: str) -> None:
        """Compiles the patterns. `folder` is the spec's folder from the repository's root, or "." for the root."""
        from pathspec import GitIgnoreSpec  # most runs watch nothing

        self._patterns = GitIgnoreSpec.from_lines(_from_root(pattern, folder) for pattern in patterns)

    def __contains__(self, path: str) -> bool:
        return self._patterns.match_file(path)


def _from_root(pattern: str, folder: str) -> str:
    pattern = pattern.strip().replace("\\", "/")  # as typed on Windows
    sign, pattern = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    at_any_depth = "/" not in pattern.rstrip("/") and pattern.rstrip("/") not in (".", "..")
    literal_folder = "".join(f"\\{char}" if char in "*?[]\\" else char for char in folder)
    path = posixpath.normpath(f"{literal_folder}/{'**/' * at_any_depth}{pattern}")
    if path == ".":
        return f"{sign}**"
    return f"{sign}/{path}{'/' * pattern.endswith('/')}"


def unchanged_since(baselines: Baselines, baseline: Baseline, commit: Commit | None) -> bool:
    """Tells whether nothing watched differs between the commit that the baseline evaluated and the work tree."""
    evaluated = baseline.run.commit
    if not baselines.spec.watch or commit is None or evaluated is None or evaluated.dirty:
        return False
    try:
        checkout = baselines.repository.checkout
        return checkout is not None and _unchanged(baselines, checkout, evaluated.sha, commit.sha)
    except (RagateError, ValueError):  # a commit that is gone, or a pattern that is none; the run will say the rest
        return False


def _unchanged(baselines: Baselines, checkout: Checkout, before: str, now: str) -> bool:
    spec = baselines.spec
    watch = WatchPatterns(spec.watch, baselines.locate(spec.folder) or ".")
    tracked = checkout.tracked()
    inputs = {baselines.locate(form) for path in _input_files(spec) for form in (path, path.resolve())}
    # Git cannot tell whether a generated file changed, and patterns that match nothing are a typo.
    if not inputs <= tracked or not any(path in watch for path in tracked):
        return False
    differences = baselines.repository.tree(before).differences(baselines.repository.tree(now))
    if "commit" in differences.values():  # which of a submodule's files changed is not in this repository
        return False
    # The file always differs from what the evaluated commit had. If this change edits it, main must write it anew.
    own_file = baselines.locate(baseline_file(spec))
    base = baselines.origin.base
    if own_file and base and _node(baselines, base, own_file) != _node(baselines, now, own_file):
        return False
    changed = {*differences, *checkout.uncommitted()} - {own_file}
    # A file of cases that was deleted is among no inputs, but a pattern of the dataset still matches it.
    patterns = (f"./{path}" for path in (spec.dataset.paths if spec.dataset else ()) if is_pattern(path, spec.folder))
    cases = WatchPatterns(patterns, baselines.locate(spec.folder) or ".")
    inputs |= {path for path in changed if path in cases}
    inputs.add(baselines.locate(overrides_file(spec)))  # the file need not exist, and deleting it counts
    if spec.corpus and _corpus_changed(spec, baselines, changed):
        return False
    evaluators = tuple(_evaluator_endings(spec))
    return not any(path in inputs or path in watch or f"/{path}".endswith(evaluators) for path in changed)


def _corpus_changed(spec: Spec, baselines: Baselines, changed: Iterable[str | None]) -> bool:
    """Matches by pattern and not by the files that exist, since a deleted page must count too."""
    corpus = WatchPatterns(spec.corpus, baselines.locate(spec.folder) or ".")
    return any(path in corpus for path in changed if path)


def _node(baselines: Baselines, sha: str, path: str) -> Node | None:
    return baselines.repository.tree(sha).nodes([posixpath.dirname(path)]).get(path)


def _input_files(spec: Spec) -> Iterator[Path]:
    if spec.path:
        yield spec.folder / spec.path.name
    if spec.dataset:
        yield from dataset_files(spec.dataset, spec.folder)
    yield from rubric_files(spec)
    if spec.target and spec.target.recorded:
        yield spec.folder / spec.target.recorded


def _evaluator_endings(spec: Spec) -> Iterator[str]:
    """Yields how the path of each evaluator's file ends, wherever the app's interpreter imports it from."""
    for options in (spec.metrics or {}).values():
        module = (options.python or "").rpartition(":")[0]
        if module.endswith(".py"):
            yield f"/{Path(module).name}"
        elif module:
            yield f"/{module.replace('.', '/')}.py"
            yield f"/{module.replace('.', '/')}/__init__.py"
