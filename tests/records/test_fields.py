from typing import Annotated

import pytest
from pydantic import create_model

from gate.records.base import DROPPED, HASHED, PUBLIC, WITHHELD, Declared, Record, Use
from gate.records.cases import Answer, Case, Context
from gate.records.digests import case_digest, question_digest
from gate.records.privacy import hide
from gate.records.runs import CaseRun, Score, Trial

UNUSED = Use(sent=False, shapes=())


class Undeclared(Record):
    text: str


class Turn(Declared):
    role: Annotated[str, PUBLIC] = "user"
    content: Annotated[str, HASHED]


class GrownCase(Case):
    history: Annotated[tuple[Turn, ...], HASHED, Use(sent=True, shapes="everything")] = ()
    facts: Annotated[tuple[str, ...], HASHED, Use(sent=False, shapes=("reference",))] = ()
    owner: Annotated[str, PUBLIC, UNUSED] = ""


@pytest.mark.parametrize("record", [Case, Answer, Context, Score, Trial, CaseRun])
def test_a_field_must_declare_its_privacy(record):
    with pytest.raises(TypeError, match=r"Grown\.notes must declare one Privacy"):
        create_model("Grown", __base__=record, notes=(str, ""))


@pytest.mark.parametrize(
    ("field", "problem"),
    [
        ((Annotated[str, HASHED], ""), "must declare one Use"),
        ((Annotated[str, HASHED, PUBLIC, UNUSED], ""), "must declare one Privacy"),
        ((Annotated[str, DROPPED, Use(sent=True, shapes=())], ""), "must be HASHED for an edit to show"),
        ((Annotated[str, DROPPED, UNUSED], ...), "needs a default"),
        ((Annotated[int, WITHHELD, UNUSED], 0), "must be a text"),
        ((Annotated[dict[str, int], HASHED, UNUSED], {}), "must hold texts"),
        ((Annotated[tuple[Undeclared, ...], HASHED, UNUSED], ()), "must hold texts"),
    ],
)
def test_a_declaration_that_cannot_be_kept_is_refused(field, problem):
    with pytest.raises(TypeError, match=problem):
        create_model("Grown", __base__=Case, notes=field)


def test_a_new_field_leaves_the_digests_of_cases_without_it(full_case):
    grown = GrownCase(**dict(full_case))
    assert (question_digest(grown), case_digest(grown)) == (question_digest(full_case), case_digest(full_case))
    assert grown.app_inputs() == {"lang": "de", "question": "Wie spät?"}


@pytest.mark.parametrize(
    ("field", "asks_anew", "scores_anew", "sent"),
    [
        ({"history": [{"content": "Secret."}]}, True, True, {"history": [{"role": "user", "content": "Secret."}]}),
        ({"facts": ["Secret."]}, False, True, {}),
        ({"owner": "Ada"}, False, False, {}),
    ],
)
def test_all_else_follows_from_a_new_fields_declaration(field, asks_anew, scores_anew, sent):
    plain, grown = GrownCase(id="1", question="Why?"), GrownCase(id="1", question="Why?", **field)
    assert (question_digest(grown) != question_digest(plain)) == asks_anew
    assert (case_digest(grown) != case_digest(plain)) == scores_anew
    assert grown.app_inputs() == {"question": "Why?", **sent}
    stored = hide(grown).model_dump_json()
    assert "Secret" not in stored
    read = GrownCase.model_validate_json(stored)
    assert (question_digest(read), case_digest(read)) == (question_digest(grown), case_digest(grown))
