"""Finds the cases that call for a refusal without saying `unanswerable: true`."""

from collections.abc import Sequence

from gate.answers.preparation import claimed_text
from gate.answers.refusals import read_refusal
from gate.datasets.rows import as_flag
from gate.reading import fold
from gate.records.cases import Case, Dataset

_COLUMNS = ("answerable", "isanswerable")
_NAMED = 3


def mark_unanswerable(dataset: Dataset, refusals: Sequence[str] = ()) -> Dataset:
    """Marks each case that has `answerable: false`, or no such column and only refusals as its references.

    `refusals` are the spec's own phrases.
    """
    cases, by_reference, unclear = list[Case](), list[str](), list[str]()
    for case in dataset.cases:
        cell = next((value for name, value in case.metadata.items() if fold(name) in _COLUMNS), None)
        answerable = as_flag(cell)
        if answerable is None and cell is not None:
            unclear.append(case.id)
        if answerable is None and not case.unanswerable and _expects_refusal(case, tuple(refusals)):
            answerable = False
            by_reference.append(case.id)
        cases.append(case.replace(unanswerable=True) if answerable is False else case)
    notes = list(dataset.notes)
    if by_reference:
        notes.append(
            f"A case whose reference is a refusal counts as unanswerable: {_listed(by_reference)}. "
            "To settle it yourself, give the case `answerable: false` or `answerable: true`."
        )
    if unclear:
        notes.append(f"`answerable` is neither true nor false, so it is only kept as metadata: {_listed(unclear)}.")
    return dataset.replace(cases=tuple(cases), notes=tuple(notes))


def _expects_refusal(case: Case, refusals: tuple[str, ...]) -> bool:
    """Tells whether each reference can only be read as a refusal. "Not found." may be the answer."""
    readings = (read_refusal(claimed_text(reference), case.question, refusals) for reference in case.reference)
    return bool(case.reference) and all(reading and not reading.is_ambiguous for reading in readings)


def _listed(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_NAMED]) + (f" and {len(ids) - _NAMED} more" if len(ids) > _NAMED else "")
