import pytest

from gate.answers.access import dropped_rules, is_forbidden, screen
from gate.answers.replies import ReplyReader
from gate.records.cases import WITHHELD_TEXT, Case, Requirement


def case(forbidden=(), **required):
    must = tuple(Requirement(key=key, values=tuple(values.split())) for key, values in required.items())
    return Case(id="a", question="Who?", forbidden_ids=tuple(forbidden), contexts_must=must)


def screened(rules, *contexts):
    reply = {"answer": "Ada.", "contexts": [{"text": "Ada did.", **context} for context in contexts], "notes": "Ada"}
    return screen(rules, ReplyReader(keep_outputs=True).read(reply, case=rules))


@pytest.mark.parametrize(
    ("name", "pattern", "covered"),
    [
        ("hr/pay", "hr/pay", True),
        ("hr/pay#3", "hr/pay", True),
        ("HR\\Pay.md", "hr/*", True),
        ("hr/2020/pay", "hr/", True),
        ("/srv/docs/hr/pay.md", "hr/pay.md", True),
        ("./hr/pay.md", "hr/*", True),
        ("https://wiki.test/hr/pay%20scale", "hr/pay scale", True),
        ("pay[1].md", "pay[1].md", True),
        ("7.0", "7", True),
        ("docs/hr/pay.md", "pay.md", True),
        ("pay.md:0", "pay.md", True),
        ("hr/pay.docx_chunk_12", "hr/pay.docx", True),
        ("https://wiki.test/pay?v=2", "pay", True),
        ("docs/repay.md", "pay.md", False),
        ("public/pay", "pay", False),
        ("pay.md:1", "pay.md:0", False),
        ("pay1.md", "pay[1].md", False),
        ("hr/payroll-dates", "hr/pay", False),
        ("public/hr/holidays", "hr/*", False),
        ("/srv/chr/pay.md", "hr/*", False),
        ("17", "7", False),
    ],
)
def test_what_a_pattern_covers(name, pattern, covered):
    assert is_forbidden(name, [pattern]) is covered


@pytest.mark.parametrize(
    "context",
    [
        {"id": "c1", "metadata": {"source": "hr/pay"}},
        {"id": "c1", "url": "hr/pay"},
        {"id": "c1", "metadata": {"doc_id": "hr/pay"}},
        {"id": "c1", "metadata": {"path": "hr/pay"}},
    ],
)
def test_any_name_of_a_context_counts(context):
    (breach,) = screened(case(["hr/*"]), context).breaches
    assert (breach.kind, breach.context) == ("forbidden", "hr/pay")


@pytest.mark.parametrize(
    ("required", "context", "kind"),
    [
        ({"tenant": "acme"}, {"metadata": {"tenant": "acme"}}, None),
        ({"tenant": "acme"}, {"tenant": "acme"}, None),
        ({"tenant_id": "7"}, {"metadata": {"tenantId": 7.0}}, None),
        ({"tenant": "acme all"}, {"metadata": {"tenant": "all"}}, None),
        ({"groups": "staff"}, {"metadata": {"groups": ["board", "staff"]}}, None),
        ({"acl.public": "true"}, {"metadata": {"acl": {"public": True}}}, None),
        ({"tenant": "acme"}, {"tenant": "acme", "metadata": {"tenant": "other"}}, "other_value"),
        ({"tenant": "acme"}, {"metadata": {"tenant": "acme-2"}}, "other_value"),
        ({"tenant": "acme"}, {"metadata": {"tenant": None}}, "no_value"),
        ({"groups": "staff"}, {"metadata": {"groups": []}}, "no_value"),
    ],
)
def test_required_metadata(required, context, kind):
    assert [breach.kind for breach in screened(case(**required), context).breaches] == [kind] * bool(kind)


def test_only_the_passage_at_fault_loses_its_text_and_nothing_else_of_the_answer_stays():
    answer = screened(case(["b"]), {"id": "a", "text": "Open."}, {"id": "b", "metadata": {"title": "Ada"}})
    assert [(one.id, one.text) for one in answer.contexts] == [("a", "Open."), ("b", WITHHELD_TEXT)]
    assert "Ada" not in answer.model_dump_json()


def test_of_the_metadata_only_what_the_rule_names_is_kept():
    (context,) = screened(case(tenant="acme"), {"tenant": "acme", "author": "Bo"}).contexts
    assert context.labels == {"tenant": ("acme",)}


def test_a_stricter_rule_drops_nothing():
    old = case(["hr/pay"], tenant="acme all")
    assert not dropped_rules(old, case(["hr/*"], tenant="acme")).has_access_rules
    assert dropped_rules(old, case(["hr/payroll"], tenant="acme all other")) == old
