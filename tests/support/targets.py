"""Apps in a temporary folder, and a way to put questions to them."""

import asyncio
import os
import socket
import textwrap
import time
from pathlib import Path

from gate.records.cases import Case
from gate.targets import TargetOptions, new_conversation, open_target


class Apps:
    def __init__(self, folder: Path):
        self.folder = folder
        self.log = []

    def write(self, name, source):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        return path

    def open(self, *, env=None, keep_outputs=False, is_private=False, **options):
        options = TargetOptions.model_validate(options)
        env = {**os.environ, **(env or {})}
        return open_target(
            options, self.folder, env, log=self.log.append, keep_outputs=keep_outputs, is_private=is_private
        )

    def ask(self, *questions, **options):
        """The answers to all of `questions` (texts or cases), asked at once."""
        cases = [q if isinstance(q, Case) else Case(id=f"c{i}", question=q) for i, q in enumerate(questions)]

        async def ask_all():
            async with self.open(**options) as target:
                return await asyncio.gather(*(answer_of(target, case) for case in cases))

        return asyncio.run(ask_all())

    def python(self, source, *questions, **options):
        self.write("app.py", source)
        return self.ask(*(questions or ["q"]), **{"python": "app:answer", **options})

    def lines(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []


def answer_of(target, case):
    return target.answer(case, new_conversation(case.history, in_use=bool(case.history)))


def texts(answers):
    """Each answer's text, or its error."""
    return [answer.error or answer.text for answer in answers]


def contexts(answer):
    assert answer.error is None
    return None if answer.contexts is None else [(context.id, context.text) for context in answer.contexts]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_running(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def calls(answer):
    return None if answer.tool_calls is None else [(call.name, call.args) for call in answer.tool_calls]


def tokens(answer):
    return sum(used.total_tokens for used in answer.usage)
