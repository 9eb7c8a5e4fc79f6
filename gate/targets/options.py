"""The `target:` block of the spec, and the placeholders in its templates."""

import json
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from gate.errors import CaseError, OptionError
from gate.records.base import Options
from gate.variables import VARIABLE, expand, variables_in

_KINDS = ("python", "command", "http", "recorded")
_ONLY_FOR = {"input": "python", "config": "python", "context": "python", "reuse": "command"}
_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", "2>&1", "2>/dev/null"}
_BARE_VARIABLE = re.compile(r"(?:^|\s)\$[A-Z][A-Z0-9_]+$")

_PLACEHOLDER = re.compile(VARIABLE.pattern + r"|\{\{\s*(?P<field>[\w-]+)\s*\}\}|\{(?P<question>question)\}")
_LOOKALIKE = re.compile(r"\$\{|\{\{\s*\w[^{}]*\}\}")


def _checked_template(template: Any) -> Any:
    """Refuses another tool's placeholder, such as `${{ secrets.KEY }}`, which would be sent as typed."""
    text = json.dumps(template)
    if "${{" in text or _LOOKALIKE.search(_PLACEHOLDER.sub("", text)):
        raise OptionError(
            "holds a placeholder that ragate does not fill",
            "write ${NAME} for an environment variable, "
            "{{question}}, {{history}} or {{messages}} for what is asked, or {{name}} for one of the case's `inputs`",
        )
    return template


class HttpOptions(Options):
    url: str
    """Where the app answers. It may hold `${VAR}` and `{{question}}`."""
    method: Literal["GET", "POST"] = "POST"
    """With GET, the fields of `body` go into the query string."""
    headers: dict[str, str] = Field(default_factory=dict)
    """Write a secret as `${VAR}`."""
    body: JsonValue = None
    """The JSON to send, with `{{question}}` or `{{messages}}` in it. Default: the question and the case's inputs."""
    retries: int = Field(default=2, ge=0, le=10)
    """Further tries after a 408, 429, 5xx or a lost connection, within the case's timeout."""
    start: str | None = Field(default=None, min_length=1)
    """A shell command that runs the service in `cwd`. ragate starts it, waits until it is ready, and stops it."""
    ready: str | None = None
    """A URL or path that answers 2xx once the app is ready. Default: wait until the port is open."""

    @model_validator(mode="before")
    @classmethod
    def _from_url(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        if not url.strip().lower().startswith(("http://", "https://", "${")):
            raise OptionError("must start with http:// or https://")
        return url.strip()

    @field_validator("headers")
    @classmethod
    def _has_no_bare_variable(cls, headers: dict[str, str]) -> dict[str, str]:
        if any(map(_BARE_VARIABLE.search, headers.values())):
            raise OptionError("holds a variable without braces, which is not filled", "write it as ${NAME}")
        return headers

    _has_known_placeholders = field_validator("url", "headers", "body", "ready")(_checked_template)

    @field_validator("start", mode="before")
    @classmethod
    def _join_words(cls, command: Any) -> Any:
        return shlex.join(map(str, command)) if isinstance(command, list) else command

    @field_validator("method", mode="before")
    @classmethod
    def _upper_case(cls, method: Any) -> Any:
        return method.upper() if isinstance(method, str) else method

    @field_validator("body")
    @classmethod
    def _parse_text(cls, body: JsonValue) -> JsonValue:
        """A body written as text is parsed before it is filled, so no question can break out of its string."""
        if not isinstance(body, str):
            return body
        try:
            parsed: JsonValue = json.loads(body)
        except ValueError:
            raise OptionError("is not JSON", 'write it as a mapping, such as {query: "{{question}}"}') from None
        return parsed

    @model_validator(mode="after")
    def _sends_the_question(self) -> Self:
        if self.body is not None and not fields_in([self.url, self.body]):
            raise OptionError("has a `body` that never sends the question", 'put "{{question}}" where it belongs')
        if self.method == "GET" and not isinstance(self.body, dict | None):
            raise OptionError("sends its `body` as the query string with GET", "write the body as a mapping")
        return self


class TargetOptions(Options):
    python: str | None = None
    """`module:name` or `path/file.py:name`: a function, a LangChain chain, a LangGraph graph or a LlamaIndex app."""
    command: tuple[str, ...] | None = Field(default=None, min_length=1)
    """A program and its arguments. It reads a JSON line and writes one."""
    http: HttpOptions | None = None
    """An app behind HTTP."""
    recorded: str | None = None
    """A file of answers that an earlier step wrote."""
    timeout: float = Field(default=60, gt=0, le=86_400)
    """Seconds a case may take. Importing the app and waiting for a turn do not count."""
    startup_timeout: float | None = Field(default=None, ge=0, le=86_400)
    """Seconds the app may take to start. Default: 600 for `python`, 20 for `http` (120 with `start`), else 0."""
    concurrency: int | None = Field(default=None, ge=1, le=256)
    """Cases in flight. Default: 1 for a plain Python function, 4 for `command`, and 8 for any other app."""
    interpreter: str | None = None
    """The Python that has the app's packages, such as `.venv/bin/python`. Default: the one that runs ragate."""
    cwd: str | None = None
    """The folder that the app runs in and is imported from. Default: the spec's."""
    answer: str | None = None
    """JMESPath to the answer in what the app returns."""
    contexts: str | None = None
    """JMESPath to the retrieved contexts in what the app returns."""
    context_id: str | None = None
    """JMESPath to the id in one context, such as `metadata.source`."""
    input: str | dict[str, JsonValue] | None = None
    """The key under which a chain or graph takes the question, or its whole input with `{{question}}` in it."""
    config: dict[str, JsonValue] | None = None
    """The `config` of each call of a chain or graph. It may hold `${VAR}`."""
    context: dict[str, JsonValue] | None = None
    """The runtime context of a LangGraph graph that has a `context_schema`. It may hold `${VAR}`. Default: `{}`."""
    reuse: bool | None = None
    """Whether one process of a `command` answers line after line. Default: found out from the first cases."""
    requires_env: tuple[str, ...] = ()
    """Variables that the app needs. Without them a fork's pull request is skipped, and any other run stops."""

    @property
    def secret_names(self) -> tuple[str, ...]:
        request = self.http.model_dump(exclude={"start"}) if self.http else None  # the shell fills in `start`
        templates = [self.input, self.config, self.context, request]
        return tuple(dict.fromkeys((*self.requires_env, *variables_in(json.dumps(templates)))))

    @property
    def paths(self) -> dict[str, str]:
        """The JMESPaths that are set, by what they point at."""
        return self.model_dump(include={"answer", "contexts"}, exclude_none=True)

    @property
    def is_run_by_ragate(self) -> bool:
        return bool(self.python or self.command or (self.http and self.http.start))

    @field_validator("python")
    @classmethod
    def _names_an_object(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[^:]+:[\w.]+", name):
            raise OptionError("must be module:name, such as app.rag:answer")
        return name

    @field_validator("command", mode="before")
    @classmethod
    def _split_words(cls, command: Any) -> Any:
        if not isinstance(command, str):
            return command
        words = shlex.split(command)
        if _SHELL_OPERATORS.intersection(command.split(), words):
            raise OptionError("is not run by a shell", 'for one, write [sh, -c, "..."]')
        return words

    @field_validator("command")
    @classmethod
    def _has_no_question(cls, command: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if any("{{question}}" in word.replace(" ", "") for word in command or ()):
            raise OptionError(
                "holds a placeholder, but arguments are not filled",
                'the program reads a line such as {"question": "..."} on stdin',
            )
        return command

    _has_known_placeholders = field_validator("input", "config", "context")(_checked_template)

    @field_validator("requires_env", mode="before")
    @classmethod
    def _split_names(cls, names: Any) -> Any:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("requires_env")
    @classmethod
    def _are_bare_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        # A name that no variable can have would skip every fork's pull request, and a pasted key would be printed.
        if not all(name.isidentifier() for name in names):
            raise OptionError("must list bare names of variables", "write it like [OPENAI_API_KEY]")
        return names

    @field_validator("answer", "contexts", "context_id")
    @classmethod
    def _is_jmespath(cls, path: str | None) -> str | None:
        if path is None:
            return None
        import jmespath

        try:
            jmespath.compile(path)
        except jmespath.exceptions.JMESPathError:
            raise OptionError("is not JMESPath", "write a path such as data.answer or hits[*].text") from None
        return path

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        kinds = [kind for kind in _KINDS if getattr(self, kind) is not None]
        if len(kinds) != 1:
            found = f"has both {' and '.join(kinds)}" if kinds else "does not say how to reach the app"
            raise OptionError(found, f"give exactly one of {', '.join(_KINDS)}")
        for option, kind in _ONLY_FOR.items():
            if getattr(self, option) is not None and kind not in kinds:
                raise OptionError(f"has `{option}`, which is only for a `{kind}` target", "remove it")
        if self.recorded and self.context_id:
            raise OptionError(
                "has `context_id`, which is not for recorded answers", "write `contexts: hits[*].{id: key, text: body}`"
            )
        if isinstance(self.input, dict) and not fields_in(self.input):
            raise OptionError("has an `input` that never passes the question", 'put "{{question}}" where it belongs')
        return self


def fields_in(template: object) -> set[str]:
    """Returns the names of the case's fields that the template asks for."""
    return set(filter(None, map(_field, _PLACEHOLDER.finditer(json.dumps(template)))))


def fill(template: JsonValue, fields: Mapping[str, JsonValue], env: Mapping[str, str]) -> JsonValue:
    """Fills every text in `template`. A text that is one field and nothing else takes that field's type.

    In a list, `{{history}}` and `{{messages}}` give their messages one by one, so that others can stand beside them.
    """
    if isinstance(template, dict):
        return {key: fill(value, fields, env) for key, value in template.items()}
    if isinstance(template, list):
        return [item for value in template for item in _items(value, fill(value, fields, env))]
    if not isinstance(template, str):
        return template
    whole = _PLACEHOLDER.fullmatch(template)
    return _value(whole, fields) if whole and _field(whole) else fill_text(template, fields, env)


def fill_text(
    template: str, fields: Mapping[str, JsonValue], env: Mapping[str, str], escape: Callable[[str], str] = str
) -> str:
    """Fills one text. `escape` is applied to a case's fields, and not to variables, which may hold a whole URL."""

    def replace(match: re.Match[str]) -> str:
        if match["variable"]:
            return expand(match[0], env)
        value = _value(match, fields)
        return escape(value if isinstance(value, str) else json.dumps(value))

    return _PLACEHOLDER.sub(replace, template)


def _items(template: JsonValue, filled: JsonValue) -> list[JsonValue]:
    is_turns = isinstance(template, str) and fields_in(template) & {"history", "messages"}
    return filled if is_turns and isinstance(filled, list) else [filled]


def _field(match: re.Match[str]) -> str:
    return match["field"] or match["question"] or ""


def _value(match: re.Match[str], fields: Mapping[str, JsonValue]) -> JsonValue:
    if _field(match) not in fields:
        raise CaseError(
            f"the target's template asks for {match[0]}, but this case has only {', '.join(fields)}; "
            "write {{question}}, or add it to the case's `inputs`"
        )
    return fields[_field(match)]
