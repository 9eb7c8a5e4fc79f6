"""Frames every page: it escapes values, inlines the styles and the script, and sets a policy that runs nothing else."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment
from markupsafe import Markup, escape

from gate.rendering import environment
from gate.report import wording
from gate.report.result import json_chunks
from gate.report.text import printable
from gate.version import VERSION

_DATA = "<the data>"  # a user's text is escaped, and so cannot hold this
_STYLES = ("base.css", "summary.css", "cases.css", "server.css", "compare.css")
_SCRIPTS = {
    "report": ("page.js", "trend.js", "answers.js", "case.js", "address.js", "cases.js"),
    "history": ("page.js", "trend.js", "server.js", "history.js"),
    "evaluate": ("page.js", "server.js", "choices.js", "evaluate.js"),
    "compare": ("page.js",),
    "problem": ("page.js",),
}


def render_page(page: str, context: Mapping[str, Any], data: Mapping[str, Any], *, served: bool) -> str:
    return "".join(page_chunks(page, context, data, served=served))


def page_chunks(page: str, context: Mapping[str, Any], data: Mapping[str, Any], *, served: bool) -> Iterator[str]:
    """Yields a page in pieces. `data` is for its script. A `served` page links to the server, and may call it."""
    style, script = _joined(_STYLES), f'"use strict";\n{_joined(_SCRIPTS[page])}'
    own = "'self'" if served else "'none'"
    policy = (
        f"default-src 'none'; style-src {_allow(style)}; script-src {_allow(script)}; img-src data:; "
        f"connect-src {own}; form-action {own}; base-uri 'none'; require-trusted-types-for 'script'"
    )
    inlined = {"policy": policy, "style": style, "script": script, "data": _DATA}
    template = _environment().get_template(f"html/{page}.html.j2")
    frame = template.render(context, page=page, served=served, **{key: Markup(text) for key, text in inlined.items()})
    before, _, after = frame.partition(_DATA)
    yield before
    # With no "<" in it, no text can end the element that holds the data.
    yield from (chunk.replace("<", "\\u003c") for chunk in json_chunks(data, compact=True))
    yield after


def shown(text: str) -> str:
    """Makes a user's text fit for a page, which still has to escape it."""
    return printable(wording.without_digests(text))


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


@cache
def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((files("gate.templates") / "html" / name).read_text("utf-8") for name in names)


def _allow(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _environment() -> Environment:
    jinja = environment(autoescape=True, finalize=_finalize)
    jinja.filters.update(prose=_prose, breakable=_breakable, moment=moment, plural=wording.count, score=wording.score)
    jinja.globals.update(wording=wording, version=VERSION)
    return jinja


def _finalize(value: object) -> object:
    if isinstance(value, Markup):
        return value
    return "" if value is None else shown(str(value))


def _prose(text: str) -> Markup:
    """Prints one of ragate's own sentences, in which a word between backticks is a command or a key."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(shown(text)))))


def _breakable(name: str) -> Markup:
    """Lets a metric's name wrap at its underscores."""
    return Markup("_<wbr>").join(shown(name).split("_"))
