"""Hiding users' texts for `store_text: false`. A text becomes its digest, so that a change to it still shows."""

import re
from pathlib import PurePath
from typing import Any, TypeVar

from gate.records.base import DROPPED, HASHED, PUBLIC, Declared, Record, digest
from gate.records.cases import BY_MODEL, BY_RULE
from gate.records.runs import CaseRun, CorpusState, Run
from gate.version import VERSION

R = TypeVar("R", bound=Record)
D = TypeVar("D", bound=Declared)

HIDDEN_ERROR = "the message is not stored; run ragate on your machine, or set `store_text: true`"

_PREFIX = "digest:"
_HIDDEN = re.compile(_PREFIX + "[0-9a-f]{32}")


def hide_run(run: Run) -> Run:
    """Returns the run as it may be stored under `store_text: false`."""
    run = run.replace(overrides=tuple(map(hide, run.overrides)))
    findings = {key: hide_finding(finding) for key, finding in run.findings.items()}
    corpus = run.corpus and run.corpus.replace(
        pages=_hashed(run.corpus.pages), quotes={case: _hashed(places) for case, places in run.corpus.quotes.items()}
    )
    cases = _without_page_names(tuple(map(hide, run.cases)), corpus, run)
    # This release words its notes for the public. Another's may name a page or quote a cell.
    notes = run.notes if run.version == VERSION else ()
    return run.replace(store_text=False, cases=cases, findings=findings, corpus=corpus, notes=notes)


def _without_page_names(cases: tuple[CaseRun, ...], corpus: CorpusState | None, run: Run) -> tuple[CaseRun, ...]:
    """Hashes the tags that name a page, as a generated case's do. A tag that the spec names is public already."""
    pages = {quote.source for entry in cases for quote in entry.case.evidence}
    pages |= {page.name for page in corpus.pages} if corpus else set()
    generated = (entry.case for entry in run.cases if entry.case.metadata.get("origin") in (BY_MODEL, BY_RULE))
    pages |= {_hashed(tag) for case in generated for tag in case.tags if PurePath(tag).suffix}
    if not pages:
        return cases
    pages -= {_hashed(tag) for limit in run.rules.limits.values() for tag in limit.tags}

    def label(text: Any) -> Any:
        return hashed if (hashed := _hashed(text)) in pages else text

    return tuple(
        entry.replace(case=entry.case.replace(tags=tuple(map(label, entry.case.tags)), group=label(entry.case.group)))
        for entry in cases
    )


def hide(record: D) -> D:
    """Hides each field of a record as the field declares. Hiding a record twice changes nothing."""
    changes, values = {}, vars(record)
    for name, privacy in record.privacy.items():
        if privacy is PUBLIC or not (value := values[name]):
            continue
        if privacy is HASHED:
            changes[name] = _hashed(value)
        elif privacy is DROPPED:
            changes[name] = type(record).model_fields[name].get_default(call_default_factory=True)
        else:
            changes[name] = HIDDEN_ERROR
    return record.replace(**changes) if changes else record


def _hashed(value: Any) -> Any:
    """Replaces each text or JSON mapping in a value by its digest. What is blank stays blank."""
    if isinstance(value, str):
        if not value.strip():
            return ""
        return value if _HIDDEN.fullmatch(value) else _PREFIX + digest(value)
    if isinstance(value, tuple):
        return tuple(map(_hashed, value))
    if not isinstance(value, dict):
        return None if value is None else hide(value)
    if all(isinstance(item, Declared) for item in value.values()):
        return {key: hide(item) for key, item in value.items()}
    return value if set(value) == {_PREFIX} else {_PREFIX: digest(value)}


def hide_finding(finding: R) -> R:
    """Blanks every text in a finding. Its verdicts and counts stay, so it gives the same scores."""
    return finding.replace(**{name: _blank(value) for name, value in finding if name != "kind"})


def _blank(value: object) -> object:
    if isinstance(value, Record):
        return hide_finding(value)
    if isinstance(value, tuple):
        return tuple(map(_blank, value))
    return "" if isinstance(value, str) else value
