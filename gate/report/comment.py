"""Renders report.md, the pull request's comment, from the built-in template or the user's."""

import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, partial
from types import ModuleType, SimpleNamespace
from typing import Any, Literal, TypeVar

import yaml
from jinja2 import Environment, Template, TemplateNotFound, TemplateSyntaxError, UndefinedError, meta, nodes
from jinja2.exceptions import SecurityError
from pydantic import BaseModel

from gate.errors import FilePlace, RagateError
from gate.records.outcomes import Outcome
from gate.rendering import environment
from gate.report import markdown, wording
from gate.report.history import Trend
from gate.report.markdown import Markdown
from gate.report.text import one_line
from gate.report.view import View

MAX_CHARACTERS = 60_000  # GitHub takes 65,536; the rest is for the action's marker
BUILT_IN = "comment/comment.md.j2"
_LONGEST_NAME = 60
_MOST_FLOORS = 30
_TREND_POINTS = 20

T = TypeVar("T")


@dataclass(frozen=True)
class CommentSize:
    """How much of each kind of thing the comment shows, and the filters that keep to it.

    Every printed value is shortened and escaped, unless it is `Markdown`.
    """

    cases: int
    rows: int
    """The most rows of a table or a list."""
    names: int
    """The most ids, scores or claims in one row."""
    characters: int
    """The greatest length of any one text."""

    def install(self, jinja: Environment) -> None:
        jinja.finalize = self.text
        # Jinja joins the output of a macro, `super()` or a `set` block with this. Each part is escaped already.
        jinja.concat = _join  # type: ignore[method-assign]
        filters: dict[str, Callable[..., Any]] = {
            "code": self.code,
            "codes": self.codes,
            "prose": self.prose,
            "take": self.take,
            "rest": self.rest,
            "link": markdown.link,
            "fenced": markdown.fenced,
            "safe": Markdown,
            "score": wording.score,
            "change": wording.change,
            "plural": wording.count,
        }
        jinja.filters.update(filters)

    def text(self, value: object) -> Markdown:
        if isinstance(value, Markdown):
            return value
        return markdown.escape(self._shorten(value, self.characters))

    def code(self, value: object) -> Markdown:
        return markdown.code(self._shorten(value, min(self.characters, _LONGEST_NAME)))

    def codes(self, values: Sequence[object]) -> Markdown:
        """Prints the first few names as code, and says how many more there are."""
        more = self.rest(values, "names")
        return Markdown(", ".join(map(self.code, self.take(values, "names"))) + (f" and {more:,} more" if more else ""))

    def prose(self, value: object) -> Markdown:
        """Prints one of ragate's own sentences, in which a word between backticks is a command or a key."""
        return markdown.prose(self._shorten(value, 2 * self.characters))

    def take(self, items: Sequence[T], kind: Literal["cases", "rows", "names"] = "rows") -> Sequence[T]:
        return items[: getattr(self, kind)]

    def rest(self, items: Sequence[object], kind: Literal["cases", "rows", "names"] = "rows") -> int:
        """Returns how many items `take` leaves out."""
        return len(items) - len(self.take(items, kind))

    @staticmethod
    def _shorten(value: object, length: int) -> str:
        return "" if value is None else one_line(wording.without_digests(str(value)), length)


def _join(parts: Iterable[str]) -> Markdown:
    return Markdown("".join(parts))


# These are tried in order. Escaping can turn one character into 14, and the last size fits even then.
_SIZES = (
    CommentSize(cases=10, rows=30, names=5, characters=500),
    CommentSize(cases=5, rows=25, names=5, characters=300),
    CommentSize(cases=3, rows=20, names=4, characters=160),
    CommentSize(cases=1, rows=8, names=3, characters=80),
    CommentSize(cases=0, rows=3, names=1, characters=50),
    CommentSize(cases=0, rows=1, names=1, characters=24),
)
_TOO_LONG = f"The custom template gave over {MAX_CHARACTERS:,} characters, so this is the built-in comment."
_EXTENDS = f'start the file with {{% extends "{BUILT_IN}" %}}'


@dataclass(frozen=True)
class UserTemplate:
    source: str
    place: str
    """The template's path, as error messages name it."""

    def compiled(self, jinja: Environment) -> Template:
        return jinja.from_string(self.source.removeprefix("\ufeff"))

    def check(self) -> None:
        """Raises for the faults that show without rendering, so that they are found before a run is paid for."""
        jinja = _environment(_SIZES[0])
        with _explained(self):
            self.compiled(jinja)
            tree = jinja.parse(self.source)
            for name in filter(None, meta.find_referenced_templates(tree)):
                jinja.get_template(name)
        known = jinja.get_template(BUILT_IN).blocks
        # Jinja passes over a block that the parent lacks without a word.
        for block in tree.body if tree.find(nodes.Extends) else ():
            if isinstance(block, nodes.Block) and block.name not in known:
                nearest = get_close_matches(block.name, known, n=1)
                raise RagateError(
                    f'the comment has no block "{block.name}"',
                    place=FilePlace.of(self.place, block.lineno),
                    fix=f'did you mean "{nearest[0]}"?' if nearest else f"use one of {', '.join(known)}",
                )


def render_comment(
    outcome: Outcome | View, *, template: UserTemplate | None = None, report_url: str | None = None
) -> str:
    """Returns GitHub Markdown of at most `MAX_CHARACTERS`. A long comment shows less; its markup is never cut."""
    context = _variables(View.of(outcome), report_url)
    if template:
        template.check()
        with _explained(template):
            if (comment := _fit(context, template)) is not None:
                return comment
        context["apology"] = _TOO_LONG
    comment = _fit(context, None)
    assert comment is not None, "the smallest size fits whatever the outcome"
    return comment


def _variables(view: View, report_url: str | None) -> dict[str, Any]:
    """Returns what a template reads. docs/reports.md promises all of it but the last five."""
    return {
        "decision": SimpleNamespace(**view.decision_fields()),
        "run": view.run,
        "baseline": view.baseline,
        "rows": view.rows,
        "headline": view.headline,
        "worse": view.cases.worse,
        "better": view.cases.better,
        "breaking_rules": view.cases.breaking_rules,
        "report_url": report_url,
        "view": view,
        "wording": wording,
        "trend": Trend(view.outcome.trend[-_TREND_POINTS:]),
        "floors": _floors(view.decision.suggested_floors),
        "apology": "",
    }


def _floors(floors: dict[str, float]) -> str:
    """Writes the limits as YAML to paste. A name cannot be shortened there, so a very long one is left out."""
    usable = [name for name in floors if name == one_line(name, _LONGEST_NAME)][:_MOST_FLOORS]
    limits = {name: {"min": floors[name]} for name in usable}
    text = yaml.safe_dump({"limits": limits}, default_flow_style=None, sort_keys=False, allow_unicode=True)
    return text if limits else ""


def _fit(context: dict[str, Any], template: UserTemplate | None) -> str | None:
    """Renders at the largest size that fits, or returns `None` if even the smallest does not."""
    for size in _SIZES:
        jinja, parts, length = _environment(size), [], 0
        for part in (template.compiled(jinja) if template else jinja.get_template(BUILT_IN)).generate(context):
            parts.append(part)
            length += len(part)
            if length >= MAX_CHARACTERS:
                break
        else:
            return re.sub(r"\n{3,}", "\n\n", "".join(parts)).strip() + "\n"
    return None


@cache
def _environment(size: CommentSize) -> Environment:
    jinja = environment()
    size.install(jinja)
    jinja.is_safe_attribute = partial(_is_data, jinja.is_safe_attribute)  # type: ignore[method-assign]
    return jinja


def _is_data(is_safe: Callable[[object, str, object], bool], owner: object, name: str, value: object) -> bool:
    """Keeps a template from pydantic's methods, which Jinja's sandbox allows but which can read and unpickle files."""
    inherited = isinstance(owner, BaseModel) and hasattr(BaseModel, name)
    return not inherited and not isinstance(value, ModuleType | type) and is_safe(owner, name, value)


@contextmanager
def _explained(template: UserTemplate) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a template is a program, and can raise anything
        problem, fix = _problem_and_fix(error)
        line = _line(error)
        raise RagateError(problem, place=FilePlace.of(template.place, line), fix=fix) from error


def _problem_and_fix(error: Exception) -> tuple[str, str]:
    match error:
        case TemplateSyntaxError():
            return f"is not a valid template ({str(error.message).rstrip('.')})", "correct the Jinja syntax there"
        case TemplateNotFound():
            return f'there is no template "{error.name}"', _EXTENDS
        case SecurityError():
            return (
                f"the sandbox refused it ({error})",
                "read the variables only; a template cannot change or run things",
            )
        case UndefinedError():
            fix = "use the variables in docs/reports.md, and test `{% if run %}` first: a run can be absent"
            return str(error), fix
        case _:
            return f"the template raised {type(error).__name__} ({error})", "correct the expression there"


def _line(error: Exception) -> int | None:
    """Finds the template's line at fault. Jinja names the frames of a template that has no file "<template>"."""
    if isinstance(error, TemplateSyntaxError):
        return error.lineno
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
    return frames[-1].lineno if frames else None
