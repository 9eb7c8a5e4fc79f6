"""Calls an app object through the worker's code in this process, so that its framework is imported once."""

import asyncio
import json
from contextlib import closing

from gate.answers.replies import ReplyReader
from gate.pipeline.answer import Conversations
from gate.records.cases import Case, ChatMessage
from gate.targets import TargetOptions, new_conversation
from gate.targets.python import NAMES, call_arguments
from gate.targets.worker.apps import App, AppError

QUESTION = "When does the ferry leave?"


def chat(*texts):
    """Turns in which the user and the assistant alternate."""
    return tuple(ChatMessage(role=("user", "assistant")[at % 2], content=text) for at, text in enumerate(texts))


def turns_of(*questions, name="talk", history=()):
    """The cases of one played conversation."""
    asked = [ChatMessage(role="user", content=question) for question in questions]
    return [
        Case(id=f"{name}-{at}", question=question, conversation=name, history=(*history, *asked[:at]))
        for at, question in enumerate(questions)
    ]


def ask(app, question=QUESTION, history=(), **options):
    case = Case(id="it", question=question, history=history)
    return _caller(app, options)(case, new_conversation(history, in_use=bool(history)))


def play(app, cases, **options):
    """The text of the answer to each case, asked one by one as a run would."""
    call = _caller(app, options)
    conversations = Conversations(cases, lambda case, conversation: asyncio.to_thread(call, case, conversation))
    return [asyncio.run(conversations.answer(case, 0)).text for case in cases]


def _caller(app, options):
    with_callbacks = options.pop("with_callbacks", True)
    worker = App(app, "app:it", configured=(), limit=10**6, names=NAMES)
    target = TargetOptions(python="app:it", **options)

    def call(case, conversation):
        arguments = json.loads(json.dumps(call_arguments(case, conversation, target, {"TENANT": "acme"})))
        with closing(asyncio.new_event_loop()) as loop:
            try:
                result = json.loads(json.dumps(worker(arguments, loop.run_until_complete)))
            except AppError as failed:
                raise failed.error from None
        observed = result["observed"] if with_callbacks else None
        reader = ReplyReader(answer_path=target.answer, keep_outputs=True)
        return reader.read(result["returned"], observed=observed, case=case)

    return call
