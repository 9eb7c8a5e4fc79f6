"""Fits the keyless judge's cut-offs to a user's labels, and writes them into the spec."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import yaml
from yaml import MappingNode

from gate.calibration.judged_rows import JudgedRow, JudgedRows
from gate.calibration.statistics import Confusion, assign_folds, best_cutoff
from gate.errors import RagateError
from gate.files import write_atomically
from gate.judges.keyless.options import LocalOptions
from gate.metrics import BUILT_IN
from gate.reading import decode, read_bytes
from gate.records.base import Record
from gate.spec import Spec, parse_spec

_CANDIDATES = [percent / 100 for percent in range(5, 96)]
_FOLDS, _REPEATS = 5, 10
_FEWEST_OF_A_LABEL = 10
_LEAST_GAIN = 0.01
_CUTOFF_OF = {
    name: entry.labelling.cutoff for name, entry in BUILT_IN.items() if entry.labelling and entry.labelling.cutoff
}


class CutoffFit(Record):
    """The result of fitting one cut-off."""

    name: str
    """The key under `cutoffs:`."""
    before: float
    cutoff: float
    """The value for the spec. It is `before`, unless another does better on held-out rows."""
    accuracy_before: float | None = None
    cross_validated: float | None = None
    """The balanced accuracy of a fitted cut-off, on groups that it was not fitted to."""
    kept_because: str | None = None


def require_fittable(spec: Spec) -> LocalOptions:
    """Returns the judge's options, or raises if it has no cut-offs or there is no spec to save them in."""
    if spec.path is None:
        raise RagateError("there is no spec to save the cut-offs in", fix="name one with --spec, or run `ragate init`")
    if not isinstance(spec.judge, LocalOptions):
        raise RagateError(
            "an LLM judge has no cut-offs to fit",
            place=spec.where("judge"),
            fix="leave out --fit, and steer the judge with `guidance`",
        )
    return spec.judge


def fit_cutoffs(judged: JudgedRows, spec: Spec) -> dict[str, CutoffFit]:
    """Fits the cut-off of each labelled metric. The labels of metrics that share a cut-off are pooled."""
    current = require_fittable(spec).cutoffs
    pooled: dict[str, dict[str, JudgedRow]] = {}
    for metric, rows in judged.by_metric.items():
        if metric in _CUTOFF_OF:
            scored = {one.row.place: one for one in rows if one.score.value is not None}
            pooled.setdefault(_CUTOFF_OF[metric], {}).update(scored)
    if not pooled:
        raise RagateError("no labelled metric has a cut-off", fix=f"label one of {', '.join(_CUTOFF_OF)}")
    fits = {name: _fit(name, list(rows.values()), getattr(current, name)) for name, rows in pooled.items()}
    return {metric: fits[_CUTOFF_OF[metric]] for metric in judged.by_metric if metric in _CUTOFF_OF}


def save_fits(fits: Mapping[str, CutoffFit], spec: Spec) -> bool:
    """Writes the cut-offs that moved into the spec, and returns whether any did."""
    if changed := {fit.name: fit.cutoff for fit in fits.values() if fit.cutoff != fit.before}:
        set_cutoffs(spec, changed)
    return bool(changed)


def _fit(name: str, rows: Sequence[JudgedRow], before: float) -> CutoffFit:
    labels, groups = [one.label for one in rows], [one.group for one in rows]
    present = Confusion.count(labels, [one.verdict for one in rows])
    kept = CutoffFit(name=name, before=before, cutoff=before, accuracy_before=present.balanced_accuracy)
    if min(present.good, present.bad) < _FEWEST_OF_A_LABEL or len(set(groups)) < _FOLDS:
        needs = f"{_FEWEST_OF_A_LABEL} true and {_FEWEST_OF_A_LABEL} false labels, from {_FOLDS} or more questions"
        return kept.replace(kept_because=f"fitting needs {needs}")
    scores = [one.strength for one in rows]
    held_out = fmean(_cross_validate(labels, scores, groups, seed) for seed in range(_REPEATS))
    if held_out < (present.balanced_accuracy or 0) + _LEAST_GAIN:
        return kept.replace(cross_validated=held_out, kept_because="a fitted one does no better on held-out rows")
    return kept.replace(cross_validated=held_out, cutoff=best_cutoff(labels, scores, _CANDIDATES))


def _cross_validate(labels: Sequence[bool], scores: Sequence[float], groups: Sequence[str], seed: int) -> float:
    """Returns the balanced accuracy when each fold is judged by a cut-off that was fitted to the other folds."""
    folds = assign_folds(groups, _FOLDS, seed)
    cutoffs = []
    for fold in range(_FOLDS):
        training = [position for position, own in enumerate(folds) if own != fold]
        cutoffs.append(best_cutoff([labels[i] for i in training], [scores[i] for i in training], _CANDIDATES))
    verdicts = [score >= cutoffs[fold] for score, fold in zip(scores, folds, strict=True)]
    return Confusion.count(labels, verdicts).balanced_accuracy or 0.0


def set_cutoffs(spec: Spec, cutoffs: Mapping[str, float]) -> None:
    """Splices the cut-offs into the spec's text, which a YAML library would lay out anew, and checks the result."""
    assert spec.path is not None
    data = read_bytes(spec.path, str(spec.path))
    try:
        text = data.decode()
        for name, value in cutoffs.items():
            text = _with_value(text, ("judge", "cutoffs", name), value)
        before, after = (parse_spec(decode(one, str(spec.path)).text, spec.path) for one in (data, text.encode()))
        judge = require_fittable(before)
        expected = before.replace(judge=judge.replace(cutoffs=judge.cutoffs.replace(**cutoffs)))
        is_right = expected.model_dump(warnings=False) == after.model_dump(warnings=False)
    except (UnicodeDecodeError, yaml.YAMLError, RagateError):
        is_right = False
    if not is_right:
        raise RagateError(
            "its layout or encoding is one that the cut-offs cannot be written into",
            place=str(spec.path),
            fix=f"add `cutoffs: {_flow(dict(cutoffs))}` under `judge:` by hand",
        )
    write_atomically(spec.path, text)


def _with_value(text: str, keys: Sequence[str], value: Any) -> str:
    """Sets the value under the keys. The mappings that are missing on the way are written on one line."""
    node: Any = yaml.compose(text, Loader=yaml.SafeLoader)
    while isinstance(node, MappingNode) and (entries := [child for key, child in node.value if key.value in keys[:1]]):
        node, keys = entries[0], keys[1:]
    for key in reversed(keys):
        value = {key: value}
    start, end = node.start_mark.index, node.end_mark.index
    if not (isinstance(node, MappingNode) and node.value):
        value = {"kind": node.value, **value} if node.value in ("local", "nli") else value
        return f"{text[:start]}{' ' * (start == end)}{_flow(value) if keys else value}{text[end:]}"
    entry, first = _flow(value)[1:-1], node.value[0][0].start_mark
    newline = "\r\n" if "\r\n" in text else "\n"
    if keys[0] == "judge" and not node.flow_style:
        return text[:end] + ("" if text[:end].endswith("\n") else newline) + entry + newline + text[end:]
    return (
        text[: first.index] + entry + (", " if node.flow_style else newline + " " * first.column) + text[first.index :]
    )


def _flow(value: dict[str, Any]) -> str:
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=1000).strip()
