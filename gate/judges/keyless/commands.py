"""Compares commands word for word, since one with other words does something else, however alike the two look."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from gate.judges.keyless.lexicon import FUNCTION_WORDS

_BLOCK = re.compile(r"^[ \t]*(```|~~~)[ \t]*(\w*)[^\n`]*\n(.*?)(?:^[ \t]*\1|\Z)", re.M | re.S)
_SHELLS = frozenset({"", "bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "cmd", "text"})
_INLINE = re.compile(r"`+([^`\n]+)`+")
_INDENTED = re.compile(r"(?<=:\n\n)(?:(?: {4}|\t).*\n?)+")
_TOLD_TO_RUN = re.compile(r"\b(?:[Rr]un|[Ee]xecute|[Tt]ype):? ([a-z][\w./-]*) ")
_COMMAND = re.compile(r"\s*(?:[$>] )?(?:sudo )?([a-z.][\w./-]*(?: +[^\s=#]\S*)+)(?: +#.*)?\s*")
_FLAG = re.compile(r"--?[A-Za-z]")
_SETTING = re.compile(r"(?<= )(--?[A-Za-z][\w-]*)[ =]([^\s-]\S*)")
_PLACEHOLDER = re.compile(r"[<{\[$\"'…]|\.\.\.|^[A-Z][A-Z_-]+$|\b(?:your|my|example)[-_.]")


class Command(NamedTuple):
    text: str
    is_marked: bool
    """It is written as code, so its end is known. In prose it is taken to end with the clause."""

    @property
    def program(self) -> str:
        return self.text.split()[0]

    @property
    def flags(self) -> frozenset[str]:
        """Its options, without their values. "-rf" is "-r" and "-f"."""
        names = [word.partition("=")[0] for word in self.text.split() if _FLAG.match(word)]
        return frozenset(
            flag for name in names for flag in ([name] if name[1] == "-" else [f"-{letter}" for letter in name[1:]])
        )

    @property
    def arguments(self) -> list[str]:
        return list(takewhile(lambda word: not _FLAG.match(word), self.text.split()[1:]))

    @property
    def settings(self) -> dict[str, str]:
        """The value of each option that has one, and stands only once."""
        found = _SETTING.findall(self.text)
        return {flag: value for flag, value in found if [other for other, _ in found].count(flag) == 1}

    def agrees_with(self, other: "Command", given: str) -> bool:
        """Tells whether the arguments and the options' values match as far as both go.

        A placeholder, or a word of `given`, matches any.
        """
        free = set(re.findall(r"[\w./-]*\w", given)) - {*self.arguments[:1], *other.arguments[:1]}
        values = [(value, other.settings.get(flag, value)) for flag, value in self.settings.items()]
        return all(
            one == two or any(_PLACEHOLDER.search(word) for word in (one, two)) or (one in free and two not in free)
            for one, two in (*zip(self.arguments, other.arguments, strict=False), *values)
        )


def unsupported_commands(answer: str, contexts: str, question: str) -> dict[str, str]:
    """Returns each command of the answer that the contexts give otherwise, with the reason."""
    faults = {}
    for command in (*_marked(answer), *_told_to_run(answer)):
        known = list(_mentions(command.program, contexts))
        if command.is_marked and (other := _by_other_program(command, contexts, question)):
            faults[command.text] = f'the contexts have "{other}", and not this command'
        is_documented = any(other.is_marked or other.flags for other in known)
        if is_documented and not any(command.agrees_with(other, question) for other in known):
            faults[command.text] = f'the contexts have "{known[0].text}", and not this command'
        elif is_documented and (
            unknown := command.flags - Command(re.sub(r"[`,.()\[\]|]", " ", contexts), False).flags
        ):
            faults[command.text] = f'the option "{min(unknown)}" is not in the contexts'
    return faults


def other_command(reference: str, answer: str, question: str) -> str | None:
    """Describes where the answer has another command than the reference, if it does."""
    written = list(_marked(answer))
    others = [_by_other_program(command, reference, question) for command in written]
    if other := next((one for one in others if one and not _has_word(answer, one.split()[0])), None):
        return f'the answer has "{written[others.index(other)].text}" where the reference has "{other}"'
    programs = dict.fromkeys(command.program for command in (*_marked(reference), *written, *_told_to_run(answer)))
    for wanted in (command for program in programs for command in _mentions(program, reference)):
        if not (wanted.is_marked or wanted.flags or reference.rstrip(". ").endswith(wanted.text)):
            continue
        offered = list(_mentions(wanted.program, answer)) or written
        if offered and not any(_gives(command, wanted, question) for command in offered):
            return f'the answer has "{offered[0].text}" where the reference has "{wanted.text}"'
    return None


def _by_other_program(command: Command, text: str, question: str) -> str | None:
    """Returns the text's command with the same arguments, if it never names this program: pip's, for npm's."""
    if len(command.arguments) < 2 or _has_word(f"{text} {question}", command.program):
        return None
    found = re.search(rf"(?<![\w./-])([a-z][\w./-]*) {re.escape(' '.join(command.arguments))}(?![\w-])", text)
    return found[0] if found and found[1] not in FUNCTION_WORDS else None


def _has_word(text: str, word: str) -> bool:
    """Passes over a folder before a program and a version after it, as in ./gradlew and pip3."""
    return bool(re.search(rf"\b{re.escape(word.rpartition('/')[2].rstrip('0123456789.'))}\d*\b", text, re.I))


def _told_to_run(text: str) -> Iterator[Command]:
    """Yields the commands that prose gives after "run", with no Markdown."""
    for found in _TOLD_TO_RUN.finditer(_INLINE.sub(";", _BLOCK.sub(";", text))):
        if found[1] not in FUNCTION_WORDS:
            yield from islice(_mentions(found[1], found.string[found.start(1) :]), 1)


def _gives(command: Command, wanted: Command, question: str) -> bool:
    needed = [word for word in wanted.arguments if not _PLACEHOLDER.search(word)]
    is_whole = wanted.flags <= command.flags and len(command.arguments) >= len(needed)
    return command.program == wanted.program and is_whole and command.agrees_with(wanted, question)


def _marked(text: str) -> Iterator[Command]:
    """Yields the commands in a text's shell blocks and inline code."""
    blocks = [code for _, language, code in _BLOCK.findall(text) if language.casefold() in _SHELLS]
    for code in (*blocks, *_INDENTED.findall(text), *_INLINE.findall(_BLOCK.sub("", text))):
        for line in re.split(r"\n|&&|;|\|", re.sub(r"\\\r?\n", " ", code)):
            if command := _COMMAND.fullmatch(line):
                yield Command(" ".join(command[1].split()), is_marked=True)


def _mentions(program: str, text: str) -> Iterator[Command]:
    """Yields each command of a program in a text, whether it is written as code or in prose."""
    yield from (command for command in _marked(text) if command.program == program)
    prose = _INLINE.sub(lambda code: ";" if " " in code[1] else code[1], _BLOCK.sub(";", text))
    for clause in re.findall(rf"(?<![\w./-]){re.escape(program)} ((?:[^\s,;:.()]|[.:](?=\S)| )+)", prose):
        if words := list(takewhile(lambda word: word not in FUNCTION_WORDS - {"get", "up", "down"}, clause.split())):
            yield Command(" ".join([program, *words]), is_marked=False)
