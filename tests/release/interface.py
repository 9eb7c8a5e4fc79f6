"""Describes the installed ragate's public interface as lines of text, so that two releases can be compared.

`record.py` runs this with a release and the tests run it with the working tree, so it imports nothing internal.
"""

import inspect
import json
import re
from importlib.metadata import entry_points

import click
import yaml
from click.testing import CliRunner

import gate

ACTIONS = ("action.yml", "host/action.yml")

_LISTS = {"rows", "worse", "better", "breaking_rules"}
_KEYED_BY_USER = {"metrics", "scores", "skipped", "errors", "suggested_floors", "meta", "details", "means"}
_ROW = {
    "query": "Who founded the line?",
    "ground_truth": "Ingrid Halvorsen founded the line.",
    "contexts": ["Ingrid Halvorsen founded the line."],
    "answer": "Ingrid Halvorsen founded the line.",
}

# Prints "y" where the path leads to something, and "n" where its last name is lacking. An empty list prints nothing.
_FOLLOW = """
{% macro follow(value, path) %}
{% if value is undefined %}{{ "" if path else "n" }}
{% elif not path %}y
{% elif path[0] == "*" and value is iterable %}
{% for item in (value.values() if value is mapping else value) if value is not string %}
{{ follow(item, path[1:]) }}
{% endfor %}
{% elif value is not none %}{{ follow(value[path[0]], path[1:]) }}
{% endif %}
{% endmacro %}
"""


def program():
    (script,) = entry_points(group="console_scripts", name="ragate")
    return script.load()


def ragate(*arguments, exits=0):
    """Runs the command in this process, in the current folder, and returns its standard output."""
    done = CliRunner().invoke(program(), [str(argument) for argument in arguments], catch_exceptions=False)
    assert done.exit_code == exits, done.output
    return done.stdout


def commands(command=None, name="ragate"):
    """Yields each command, and each flag with whether it takes a value."""
    command = command or program()
    context = click.Context(command)
    yield name
    for option in command.params:
        if isinstance(option, click.Option):
            value = "" if option.is_flag else " VALUE" + "..." * option.multiple
            yield from (f"{name} {flag}{value}" for flag in [*option.opts, *option.secondary_opts])
    if isinstance(command, click.Group):
        for inner in command.list_commands(context):
            yield from commands(command.get_command(context, inner), f"{name} {inner}")


def spec_keys():
    """Yields the path of each key in `ragate schema`, and each word that a key accepts."""
    schema = json.loads(ragate("schema"))

    def walk(node, path, entered):
        if not isinstance(node, dict):
            return
        if (reference := node.get("$ref")) and reference not in entered:
            yield from walk(schema["$defs"][reference.rpartition("/")[2]], path, {*entered, reference})
        for word in [*node.get("enum", ()), *([node["const"]] if "const" in node else ())]:
            yield f"{'.'.join(path)}: {word}"
        for key, inner in node.get("properties", {}).items():
            yield ".".join([*path, key])
            yield from walk(inner, [*path, key], entered)
        for inner in (node.get("items"), node.get("additionalProperties"), node.get("propertyNames")):
            yield from walk(inner, [*path, "*"], entered)
        for inner in (*node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ())):
            yield from walk(inner, path, entered)

    return walk(schema, [], set())


def action_keys(source):
    """Yields the inputs, with their defaults, and the outputs of the actions in the checkout `source`."""
    for name in ACTIONS:
        action = yaml.safe_load((source / name).read_text())
        yield from (f"{name} input {key} = {value.get('default')!r}" for key, value in action["inputs"].items())
        yield from (f"{name} output {key}" for key in action["outputs"])


def python_names(result):
    """Yields what `gate.__all__` offers. Attributes are set on instances, so this needs a `result` of `gate.run`."""
    instances = {"Result": result, "RagateError": gate.RagateError("problem")}
    for name in gate.__all__:
        yield name
        yield from _signature(name, getattr(gate, name))
        for attribute in set(dir(instances.get(name))) - set(dir(Exception)):
            if not attribute.startswith("_"):
                yield f"{name}.{attribute}"
                yield from _signature(f"{name}.{attribute}", getattr(instances[name], attribute))


def _signature(name, function):
    if not callable(function):
        return
    parameters = inspect.signature(function).parameters.values()
    yield f"{name} requires ({', '.join(one.name for one in parameters if one.default is one.empty)})"
    for position, one in enumerate(parameters):
        default = "" if one.default is one.empty else f" = {one.default!r}"
        yield f"{name} takes {one.name}{default}" + ("" if one.kind is one.KEYWORD_ONLY else f" at {position}")


def json_keys(value, path=()):
    """Yields the path of each key. A `*` stands for a list's items, and for keys that the user's spec chooses."""
    if isinstance(value, list):
        for inner in value:
            yield from json_keys(inner, (*path, "*"))
    elif isinstance(value, dict):
        is_users = bool(path) and path[-1] in _KEYED_BY_USER
        for key, inner in value.items():
            if not is_users:
                yield ".".join((*path, key))
            yield from json_keys(inner, (*path, "*" if is_users else key))


def template_names(manual, result):
    """Returns the blocks, filters and variables that the manual shows, some by way of `result`, a result.json."""
    blocks, variables, filters = re.search(
        r"The blocks, in order, are(.*?)\.\s.*?\| Variable(.*?)\| Filter(.*?)\n\n", manual, re.S
    ).groups()
    keys = set(json_keys(result))
    paths = set()
    for names, holds in _rows(variables):
        for name in names:
            owner = f"{name}.*" if name in _LISTS else name
            paths |= {name, *(f"{owner}.{field}" for field in holds)}
    paths |= {f"decision.{key}" for key in keys} | {f"run.{key}" for key in keys if key.startswith("usage.")}
    paths |= {key for key in keys if key.startswith(("run.commit.", "run.judge."))}
    return {
        "blocks": re.findall(r"`(\w+)`", blocks),
        "filters": [name for names, _ in _rows(filters) for name in names],
        "variables": sorted(paths),
    }


def _rows(table):
    """Yields the names in code in each row's two cells."""
    for cells in re.findall(r"^\| (`.*?) \| (.*) \|$", table, re.M):
        yield [re.findall(r"`(\w+)[`(]", cell) for cell in cells]


def probe(paths):
    """Returns a template that prints for each path whether it is "found", "lost", or lies under something "empty"."""
    variables = ", ".join(f'"{name}": {name}' for name in paths if "." not in name)
    return f"""{_FOLLOW}
{{% for path in {json.dumps(paths)} %}}
{{% set marks = follow({{{variables}}}, path.split(".")) %}}
{{{{ "found" if "y" in marks else "lost" if "n" in marks else "empty" }}}}
{{% endfor %}}
"""


def routes(client):
    """Yields each public route's status, and the keys or columns of its reply. The history must hold a run."""
    run = json.loads(ragate("history", "--json", "--local"))[0]["id"]
    replies = {"POST /evaluate": client.post("/evaluate", json={"evaluation_id": "release", "dataset": [_ROW]})}
    for path in ("/", "/runs/{run}", "/docs", "/history.json", "/history.csv", "/openapi.json"):
        replies[f"GET {path}"] = client.get(path.format(run=run))
    for route, reply in replies.items():
        yield f"{route} answers {reply.status_code} {reply.headers['content-type'].partition(';')[0]}"
    for route in ("POST /evaluate", "GET /history.json"):
        yield from (f"{route} gives {key}" for key in json_keys(replies[route].json()))
    header = replies["GET /history.csv"].content.decode("utf-8-sig").splitlines()[0]
    yield from (f"GET /history.csv gives {column}" for column in header.split(","))
