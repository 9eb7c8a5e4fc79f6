from functools import cache

import pytest
from hypothesis import given, settings

from gate.report.markdown import code, escape, fenced, link, prose
from gate.report.text import one_line
from tests.support.reports import Rendered, hostile

PLACES = [
    "{0}",
    "above\n{0}\nbelow",
    "### {0}",
    "- {0}\n- {0}",
    "> {0}",
    "| a | b |\n|--|--|\n| {0} | {0} |",
    "<details><summary>{0}</summary>\n\n{0}\n\n</details>",
    "{0}[label](/path)",
    "see {0}: this",
]


@cache
def tags_of(markdown):
    return Rendered(markdown).tags


def visible(text):
    return " ".join(one_line(text).replace("\u200b", "").split())


@pytest.mark.parametrize("convert", [escape, code, prose])
@settings(max_examples=250, deadline=None, derandomize=True)
@given(text=hostile.filter(visible))
def test_no_text_changes_the_structure_or_comes_alive(convert, text):
    for place in PLACES:
        page = Rendered(place.format(convert(text)))
        assert page.tags == tags_of(place.format(convert("word")))
        assert page.live == []


@pytest.mark.parametrize("convert", [escape, code])
@settings(max_examples=250, deadline=None, derandomize=True)
@given(text=hostile)
def test_the_reader_sees_the_text_as_it_was(convert, text):
    assert Rendered(convert(text)).text == visible(text)


def test_the_check_notices_text_that_is_not_escaped():
    page = Rendered("@octocat fixed #12 :tada: for $1 or $2 ![x](y)")
    assert page.live == ["@o", "#1", ":tada:", "$1 or $"]
    assert "img" in page.tags


@pytest.mark.parametrize("text", ["context_recall fell by 0.12 (p = 0.004).", "-0.09", "+0.10", 'It\'s "fine": 50%!?'])
def test_ordinary_text_stays_readable_in_the_file(text):
    assert escape(text) == text


def test_a_commit_hash_is_broken_in_text_and_whole_as_code():
    assert "a5c3785e" not in escape("see a5c3785ed8d6")
    assert code("a5c3785ed8d6") == "`a5c3785ed8d6`"


def test_prose_sets_commands_as_code():
    assert prose("Add `ragate:accept`, or run `ragate run --accept`.") == (
        "Add `ragate:accept`, or run `ragate run --accept`."
    )


def test_a_fence_outlasts_any_in_its_text():
    assert Rendered(fenced("a\n```\n<img src=x>", "yaml")).tags == ["pre", "/pre"]


def test_a_link_keeps_to_its_address():
    page = Rendered(link("report", "https://example.org/a (1)\n<b>?x=1#artifacts"))
    assert page.links == ["https://example.org/a%20%281%29%0A%3Cb%3E?x=1#artifacts"]
    assert link("report", "javascript:alert(1)") == "report"
