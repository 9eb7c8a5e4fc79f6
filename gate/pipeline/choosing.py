"""Finding the cases that a person names: by id or tag, as copied from a comment, or as `worse`."""

import html
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from gate.errors import RagateError
from gate.records.cases import Case
from gate.records.outcomes import Outcome
from gate.report.cases import Cases
from gate.spec import Spec
from gate.storage.database import open_database
from gate.storage.history import History, StoredRun

WORSE = "worse"


def as_copied(text: str) -> str:
    """Removes what a comment adds to a name: invisible characters, HTML references, backticks and spacing."""
    visible = "".join(char for char in html.unescape(text) if unicodedata.category(char) != "Cf")
    spaced = " ".join(unicodedata.normalize("NFC", visible).split()).strip("`")
    return re.sub(": (?=:)", ":", spaced)  # the terminal parts "::", which a runner would obey


def find_name(typed: str, names: Collection[str]) -> str | None:
    """Returns the one name that was typed or copied. A report ends a name that is too long with an ellipsis."""
    if typed in names:
        return typed
    wanted, plain = as_copied(typed), {name: as_copied(name) for name in names}
    found = [name for name, own in plain.items() if own == wanted]
    if not found and wanted.endswith("…"):
        found = [name for name, own in plain.items() if own.startswith(wanted[:-1])]
    if len(found) > 1:
        first, second = sorted(found)[:2]
        raise RagateError(f'"{wanted}" could be "{first}" or "{second}"', fix="give it as the dataset spells it")
    return found[0] if found else None


def unknown_name(typed: str, names: Collection[str], kind: str, place: str | None) -> RagateError:
    nearest = get_close_matches(as_copied(typed), names, n=1)
    fix = f'did you mean "{nearest[0]}"?' if nearest else "result.json lists the ids"
    return RagateError(f'no case has the {kind} "{as_copied(typed)}"', place=place, fix=fix)


def choose_cases(cases: Sequence[Case], only: Sequence[str], spec: Spec) -> Sequence[Case]:
    """Keeps the cases that `--only` names. An id or a tag goes before the word `worse`."""
    if not only:
        return cases
    names = {name for case in cases for name in _names(case)}
    wanted: set[str] = set()
    worse: set[str] = set()
    for given in only:
        for part in [given] if find_name(given, names) else [*filter(as_copied, given.split(","))] or [given]:
            if name := find_name(part, names):
                wanted.add(name)
            elif as_copied(part) == WORSE:
                worse = _worse_cases(spec, {case.id for case in cases})
            else:
                raise unknown_name(part, names, "id or tag", "--only")
    return [case for case in cases if case.id in worse or wanted.intersection(_names(case))]


def _names(case: Case) -> tuple[str, ...]:
    return (case.id, *case.tags, *filter(None, [case.conversation]))


def recent_runs(spec: Spec) -> Iterator[StoredRun]:
    """Yields this machine's runs of the spec with the newest first, and reads each only when it is asked for."""
    with open_database(spec.folder) as db:
        history = History(db)
        for summary in history.summaries(spec.name):
            if entry := history.find(summary.id):
                yield entry


def _worse_cases(spec: Spec, ids: set[str]) -> set[str]:
    """Finds the cases that were worse when each was last run, going back no further than the last whole run.

    Once partial runs have cleared them all, it gives those that got worse in between, so that the command still works.
    """
    still: set[str] = set()
    once: set[str] = set()
    seen: set[str] = set()
    for run, decision, _ in recent_runs(spec):
        if run.shard:
            continue
        worse = {case.id for case in Cases(Outcome(name=run.name, decision=decision, run=run)).worst}
        still |= (worse & ids) - seen
        once |= worse & ids
        seen |= {entry.case.id for entry in run.cases}
        if not run.partial:
            break
    if not seen:
        fix = "run `ragate run` first, or name the cases as the pull request's comment does"
        raise RagateError("this machine has no run to take the cases from", place="--only worse", fix=fix)
    if not once:
        raise RagateError("no case got worse in the last run", place="--only worse", fix="leave out --only")
    return still or once
