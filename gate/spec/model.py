"""The spec's keys, and the walk through their types."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, Field, JsonValue, field_validator, model_validator

from gate.datasets import DatasetOptions
from gate.errors import FilePlace, OptionError, RagateError
from gate.judges import JudgeBlock, LocalOptions
from gate.records.base import Options
from gate.records.rules import DEFAULT_WEIGHTS, OVERALL, GateOptions, Limit, MetricOptions, Rules
from gate.targets import TargetOptions

DEFAULT_BRANCH = "ragate-baselines"

Keys = tuple[str | int, ...]
"""The way to a value: `("limits", "faithfulness", "min")`."""

# A name becomes a file's and a folder's name on every system, and part of an HTML comment, which `--` could end.
_SAFE_NAME = re.compile(r"(?=.{1,64}$)[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.I)
# What `git check-ref-format --branch` forbids. The spec must load where git is not installed.
_BAD_BRANCH = re.compile(r"^[-/]|^(?:@|HEAD)$|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|(?:^|/)\.|\.lock(?:/|$)|[/.]$")


class BaselineOptions(Options):
    """Where baselines are kept. Name exactly one place."""

    branch: str | None = Field(default=None, min_length=1)
    """A data branch of this repository, created on first use, that holds a run for each commit."""
    file: str | None = Field(default=None, min_length=1)
    """One committed file. A pull request is compared with the file as its base commit has it."""
    dir: str | None = Field(default=None, min_length=1)
    """A folder, laid out like the data branch, that you sync yourself."""

    @field_validator("branch")
    @classmethod
    def _is_branch_name(cls, branch: str | None) -> str | None:
        if branch and _BAD_BRANCH.search(branch):
            fix = f"write one like {DEFAULT_BRANCH}"
            raise OptionError(f'is "{branch}", which git does not allow as a branch name', fix)
        return branch

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if sum(place is not None for place in (self.branch, self.file, self.dir)) != 1:
            raise OptionError(f"must name exactly one of branch, file and dir, as in {{branch: {DEFAULT_BRANCH}}}")
        return self


class SpecFile(Options):
    """A ragate spec. Paths are relative to it."""

    name: str = "default"
    """Each name has its own baseline, history and comment."""
    dataset: DatasetOptions | None = None
    """The cases: a file, its options, or the cases themselves."""
    target: TargetOptions | None = None
    """How to reach the app. Leave it out when the rows hold `answer` and `contexts`."""
    judge: JudgeBlock = LocalOptions()
    """What reads the answers: an LLM, or by default the keyless `local` judge."""
    metrics: dict[str, MetricOptions] | None = None
    """What to measure. Default: each of the nine judged metrics that the data allows."""
    limits: dict[str, Limit] = Field(default_factory=dict)
    """Plain thresholds, by metric or for `overall`. Naming a metric here adds it."""
    gate: GateOptions = GateOptions()
    """The regression test's settings."""
    weights: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=DEFAULT_WEIGHTS.copy)
    """Each metric's weight in `overall`, over the default ones. 0 leaves a metric out."""
    baseline: BaselineOptions | None = None
    """Where baselines are kept. Default: `NAME.baseline.json` if it exists, else the branch `ragate-baselines`."""
    corpus: tuple[str, ...] = ()
    """The app's documents: folders, files or patterns. They let a run tell a changed document from worse retrieval."""
    watch: tuple[str, ...] = ()
    """Patterns of files. The action skips the run when none of these, the spec or the dataset changed."""
    refusals: tuple[str, ...] = ()
    """Further phrases that mean a refusal, such as your app's fixed reply to a question that it cannot answer."""
    boilerplate: tuple[str, ...] = ()
    """Fixed texts of your app, such as a footer. They are never judged as claims, nor reported as new."""
    citation_pattern: str | None = Field(default=None, min_length=1)
    """A regular expression for your app's own form of citation mark. Its group holds the source's number or name."""
    store_text: bool | None = None
    """`true` keeps texts, `false` only hashes. Unset: texts on your machine and in a private repository only."""
    budget_usd: float | None = Field(default=None, gt=0)
    """Stop when the judge's requests in one run would cost more than this many US dollars."""
    cache_mb: int = Field(default=200, ge=0)
    """How large the cache of findings in `.ragate/` may grow, in megabytes, and the local history beside it."""
    comment_template: str | None = Field(default=None, min_length=1)
    """A Jinja template of your own for the comment."""

    @field_validator("name")
    @classmethod
    def _is_safe(cls, name: str) -> str:
        if not _SAFE_NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name):
            fix = f"use up to 64 ASCII letters and digits, joined by single - _ or ., such as {safe_name(name)}"
            raise OptionError("is not safe as a file name", fix)
        return name

    @field_validator("citation_pattern")
    @classmethod
    def _has_a_group(cls, pattern: str | None) -> str | None:
        try:
            groups = re.compile(pattern or "()").groups
        except re.error as error:
            fix = "put it in single quotes, and \\ before ( or ["
            raise OptionError(f"is not a regular expression ({error})", fix) from None
        if not groups:
            raise OptionError("has no group", r"put brackets around the source's number or name, as in '<ref (\w+)>'")
        return pattern

    @field_validator("weights")
    @classmethod
    def _over_the_defaults(cls, weights: dict[str, float]) -> dict[str, float]:
        return DEFAULT_WEIGHTS | weights


class Spec(SpecFile):
    """A spec as it was loaded: its keys, and where they came from."""

    path: Path | None = None
    folder: Path
    """The absolute path of the folder that the spec's paths are relative to."""
    lines: dict[Keys, int] = Field(default_factory=dict, exclude=True, repr=False)
    notes: tuple[str, ...] = Field(default=(), exclude=True)
    """What was assumed in order to read the file."""

    @property
    def rules(self) -> Rules:
        weighted = [name for name, weight in self.weights.items() if weight and weight != DEFAULT_WEIGHTS.get(name)]
        named = tuple(sorted({*(self.metrics or ()), *(weighted if OVERALL in self.limits else ())}))
        return Rules(
            gate=self.gate,
            limits=self.limits,
            weights=self.weights,
            named=named,
            refusals=self.refusals,
            boilerplate=self.boilerplate,
            citation_pattern=self.citation_pattern,
        )

    @property
    def has_evaluators(self) -> bool:
        """Whether a metric is a Python function of the user's, which may read more of an answer than ragate does."""
        return any(options.python for options in (self.metrics or {}).values())

    def where(self, *keys: str | int) -> FilePlace:
        """Finds the line of a key, or of the nearest block above it that the file has."""
        return place_of(keys, self.lines, file_name(self.path))

    @contextmanager
    def naming_lines(self) -> Iterator[None]:
        """Adds the file and line to an error about a key, since a judge or a target knows only the key."""
        try:
            yield
        except RagateError as error:
            if error.key and self.path:
                found = self.where(*error.key.split("."))
                error.place, error.key = FilePlace.of(found.file, found.line, f", {error.place}"), None
            raise


def safe_name(text: str) -> str:
    """Makes a valid `name` from any text."""
    name = "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:64].strip("-")
    return name if name and not _WINDOWS_DEVICE.fullmatch(name) else "my-app"


def file_name(path: Path | None) -> str:
    """Names the spec in messages. An absolute path is cut to its last part, since messages reach pull requests."""
    if path is None:
        return "the default spec"
    return path.name if path.is_absolute() else path.as_posix()


def dotted(keys: Keys) -> str:
    return ".".join(key for key in keys if isinstance(key, str))


def place_of(keys: Keys, lines: dict[Keys, int], file: str) -> FilePlace:
    while keys and keys not in lines:
        keys = keys[:-1]
    return FilePlace.of(file, lines.get(keys))


def alternatives(annotation: Any) -> list[Any]:
    """Lists the members of a union, without their constraints."""
    if annotation is JsonValue:
        return [JsonValue]
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for member in get_args(annotation) for each in alternatives(member)]
    return [annotation]


def fixed_keys(options: list[Any]) -> dict[str, Any]:
    """Lists the keys that a mapping may have, with their types. There are none if the user chooses its keys."""
    keys: dict[str, Any] = {}
    for option in options:
        if isinstance(option, type) and issubclass(option, BaseModel):
            own: dict[str, Any] = {
                name: field.annotation for name, field in option.model_fields.items() if not field.exclude
            }
            keys |= {name: keys[name] | kind if name in keys else kind for name, kind in own.items()}
        elif get_origin(option) is dict:
            key_type, value_type = get_args(option)
            keys |= dict.fromkeys(choices([key_type]), value_type)
    return keys


def element_type(options: list[Any], container: type) -> Any:
    """Finds the type of a dict's values or of a tuple's items."""
    for option in options:
        if get_origin(option) is container:
            return get_args(option)[1 if container is dict else 0]
    return None


def choices(options: list[Any]) -> list[str]:
    """Lists the values that the `Literal` types among `options` allow."""
    return [value for option in options if get_origin(option) is Literal for value in get_args(option)]


def every_key(annotation: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Yields the path to each key at any depth, with `NAME` for a name that the user chooses."""
    options = alternatives(annotation)
    keys = fixed_keys(options)
    for key, inner in keys.items():
        yield (*above, key)
        yield from every_key(inner, (*above, key))
    if not keys and (inner := element_type(options, dict)):
        yield from every_key(inner, (*above, "NAME"))
