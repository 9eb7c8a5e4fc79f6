"""Users' own templates for the comment."""

import pytest

from gate.errors import RagateError
from gate.report import UserTemplate, render_comment
from gate.report.comment import MAX_CHARACTERS
from tests.support.reports import SKIPPED, Rendered, crowded, unevaluated

EXTENDS = '{% extends "comment/comment.md.j2" %}\n'
NASTY = "@octocat <img src=x> **#12** | https://example.org"


def render(source, outcome=None):
    return render_comment(outcome or crowded(), template=UserTemplate(source, "ci/comment.j2"))


def test_a_template_adds_replaces_and_removes_blocks():
    comment = render(
        EXTENDS + "{% block extra %}Ask **search** about {{ view.name }}.{% endblock %}\n"
        "{% block title %}{{ super() }}\nNightly\n{% endblock %}\n{% block trend %}{% endblock %}"
    )
    assert comment.startswith("### ❌ ragate: fail · name\n\nNightly")
    assert "Ask **search** about name." in comment
    assert "| Metric |" in comment
    assert "Trend" not in comment


def test_a_template_saved_on_windows_works():
    source = "\ufeff" + EXTENDS.replace("\n", "\r\n") + "{% block extra %}{% endblock %}\r\n"
    assert render(source) == render_comment(crowded())


@pytest.mark.parametrize(
    "source",
    [
        "{{ view.name }}",
        "{{ view.name | upper }}",
        "{{ [view.name] }}",
        "{{ ('a' | code) ~ view.name }}",
        "{{ ('a' | code) + view.name }}",
        "{{ ('%s' | safe) % view.name }}",
        "{{ ('a' | safe).replace('a', view.name) }}",
        "{{ ['a' | code, view.name] | join(' ') }}",
        "{{ view.name | e }}",
        "{{ view.name | tojson }}",
        "{{ view.name | urlize }}",
        "{% set kept %}{{ view.name }}{% endset %}{{ kept }}",
        "{% macro show(text) %}{{ text }}{% endmacro %}{{ show(view.name) }}",
    ],
)
def test_whatever_a_template_prints_is_escaped(source):
    page = Rendered(render(source, unevaluated(SKIPPED, NASTY)))
    assert "octocat" in page.text.lower()
    assert (page.tags, page.live) == (["p", "/p"], [])


def test_a_macro_escapes_once():
    source = "{% macro show(text) %}**{{ text }}**{% endmacro %}{{ show('a < b') }}"
    assert render(source) == "**a &lt; b**\n"


@pytest.mark.parametrize(
    ("line", "problem", "fix"),
    [
        ("{% if %}", "is not a valid template", "Jinja syntax"),
        ("{{ run | nope }}", "No filter named 'nope'", "Jinja syntax"),
        ("{{ verdikt }}", "'verdikt' is undefined", "docs/reports.md"),
        ("{{ 1 / 0 }}", "ZeroDivisionError", "expression"),
        ("{{ view.__class__.__mro__ }}", "sandbox refused", "read the variables only"),
        ("{{ rows.clear() }}", "sandbox refused", "read the variables only"),
        ("{{ run.parse_file('ragate.yml') }}", "sandbox refused", "read the variables only"),
        ("{{ wording.re }}", "sandbox refused", "read the variables only"),
    ],
)
def test_a_broken_template_gets_its_place_and_a_fix(line, problem, fix):
    with pytest.raises(RagateError) as raised:
        render(f"{EXTENDS}{{% block extra %}}\n{line}\n{{% endblock %}}")
    assert raised.value.place == "ci/comment.j2 line 3"
    assert problem in raised.value.problem
    assert fix in raised.value.fix


@pytest.mark.parametrize(
    ("source", "fix"),
    [
        ('{% extends "comment.md" %}', 'extends "comment/comment.md.j2"'),
        ('{% include "../pyproject.toml" %}', 'extends "comment/comment.md.j2"'),
        (EXTENDS + "{% block foter %}x{% endblock %}", 'did you mean "footer"'),
    ],
)
def test_a_wrong_name_is_found_before_any_run(source, fix):
    with pytest.raises(RagateError, match=fix):
        UserTemplate(source, "ci/comment.j2").check()


def test_a_template_that_prints_too_much_gives_way_to_the_built_in_one():
    comment = render("{% for _ in range(9999) %}{{ view.name }} and some more words.{% endfor %}")
    assert len(comment) <= MAX_CHARACTERS
    assert comment.startswith("### ❌ ragate: fail")
    assert "so this is the built-in comment" in comment
