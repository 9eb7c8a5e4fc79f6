"""The phrases that sentences share, and the filling of a sentence's template."""

from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any

from gate.metrics import BUILT_IN
from gate.records.decisions import Fact, Reason
from gate.records.rules import ANSWERED
from gate.report import wording
from gate.report.text import shortened

LONGEST_QUOTE = 160
_LARGE = 100  # a figure that needs no decimals


def figures(*values: float) -> list[str]:
    """Writes the values with enough decimals to keep them apart, so that 0.85 is never "under 0.85"."""
    distinct = len({round(value, 8) for value in values})
    fewest = 0 if max(values) >= _LARGE else 2
    decimals = next((d for d in range(fewest, 8) if len({f"{value:.{d}f}" for value in values}) >= distinct), 8)
    return [f"{value:,.{decimals}f}" for value in values]


def questions(number: int | Sequence[str]) -> str:
    """Counts cases in the word of a reader who does not know the term."""
    return wording.count(number if isinstance(number, int) else len(number), "question")


def quoted(text: str) -> str:
    """Puts the text in quotation marks, on one line, and cut to `LONGEST_QUOTE` characters."""
    line = " ".join(text.split())
    return f'"{shortened(line, LONGEST_QUOTE)}"'


def threshold(value: float) -> str:
    """Writes a number from the spec as the user did, but with at least the two decimals that scores have."""
    return f"{value:.2f}" if round(value, 2) == value < _LARGE else f"{value:,.10g}"


def closed(clause: str) -> str:
    """Makes a sentence of a clause. A metric's name keeps its own spelling, even where it comes first."""
    opened = f"T{clause[1:]}" if clause.startswith("the ") else clause
    return opened if opened.endswith(('."', '?"', '!"')) else f"{opened}."


def continued(sentence: str) -> str:
    """Drops the opening capital of a sentence that follows other words. A metric's name keeps its own spelling."""
    is_a_word = sentence.startswith(("The ", "This ", "With ", "Only ", "A ", "None "))
    return sentence[0].lower() + sentence[1:] if is_a_word else sentence


def unit(metric: str | None) -> str:
    """Returns what follows a figure of the metric, such as " s"."""
    name = BUILT_IN[metric].unit if metric and metric in BUILT_IN else ""
    return " s" if name == "seconds" else name and f" {name}"


def subject(metric: str | None, tag: str | None = None) -> str:
    name = "the share of questions answered" if metric == ANSWERED else metric or ""
    return name if tag is None else f"{name} on the questions tagged {quoted(tag)}"


def moved(movement: Mapping[str, Any]) -> str:
    """Returns a clause such as "correctness fell from 0.90 to 0.78"."""
    verb = "fell" if movement["after"] < movement["before"] else "rose"
    name, values = movement["metric"], (movement["before"], movement["after"])
    if unit(name) == " dollars":
        return f"{name} {verb} from {' to '.join(map(wording.dollars, values))}"
    before, after = (f"{value:,.0f}" for value in values) if unit(name) == " tokens" else figures(*values)
    return f"{subject(name)} {verb} from {before} to {after}{unit(name)}"


_FORMATS: dict[str, Callable[[Any], str]] = {
    "questions": questions,
    "list": wording.listed,
    "quoted": quoted,
    "threshold": threshold,
    "moved": moved,
}


class _Filler(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return _FORMATS[format_spec](value) if format_spec in _FORMATS else format(value, format_spec)


def fill(template: str, fact: Fact) -> str:
    """Puts a fact's details into a template such as "{cases:questions} broke: {cases:list}"."""
    own = {"cases": fact.cases, "metric": fact.metric} if isinstance(fact, Reason) else {}
    return _Filler().vformat(template, (), own | fact.data)
