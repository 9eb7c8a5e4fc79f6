"""The manual keeps up with the product."""

import re
import shlex
from itertools import takewhile
from pathlib import Path

import click
import pytest

from gate.cli import COMMANDS, main
from gate.metrics import BUILT_IN

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


def options_of(command):
    for parameter in command.params:
        yield from (name for name in parameter.opts if name.startswith("--"))
    for child in getattr(command, "commands", {}).values():
        yield from options_of(child)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    assert f"`ragate {name}" in (ROOT / "docs" / "cli.md").read_text()
    text = "".join(content for page in PAGES if f"ragate {name}" in (content := page.read_text()))
    assert [option for option in options_of(main.get_command(click.Context(main), name)) if option not in text] == []


def test_every_metric_is_documented():
    text = (ROOT / "docs" / "metrics.md").read_text()
    assert [name for name in BUILT_IN if f"`{name}`" not in text] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def commands_shown(page):
    """Yields the arguments of each `ragate` command in the page's shell examples."""
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S):
        for line in re.findall(r"^ragate (.*)", block.replace("\\\n", " "), re.M):
            yield list(
                takewhile(lambda word: word not in ("|", ">", "&&", "||", "&"), shlex.split(line, comments=True))
            )


@pytest.mark.parametrize("arguments", [shown for page in PAGES for shown in commands_shown(page)], ids=" ".join)
def test_the_commands_shown_exist_and_take_those_options(arguments):
    command, rest = main, arguments
    while isinstance(command, click.Group) and rest:
        command, rest = command.get_command(click.Context(command), rest[0]), rest[1:]
        assert command is not None
    _, left_over, _ = command.make_parser(click.Context(command)).parse_args(rest)
    assert left_over == []
