"""Runs `Project`'s stock app inside the test's process, since starting a worker takes most of a short run."""

import runpy
from contextlib import asynccontextmanager

import pytest

from gate.answers.replies import ReplyReader
from gate.errors import CaseError
from gate.targets import open_target
from gate.targets.target import failed_answer
from tests.support.project import APP


class _InlineApp:
    parameters, concurrency, may_allow_more = ("question",), 1, True

    def __init__(self, path, reader):
        self._answer, self._reader = runpy.run_path(str(path))["answer"], reader

    async def answer(self, case, conversation):
        try:
            return self._reader.read(self._answer(case.question), case.relevant_ids, case=case).replace(latency=0.001)
        except RuntimeError as error:
            return failed_answer(CaseError(f"RuntimeError: {error}"))
        except CaseError as error:
            return failed_answer(error)


@asynccontextmanager
async def _open(options, folder, env, **settings):
    path = folder / "app.py"
    if options.model_dump(exclude_defaults=True) == {"python": "app:answer"} and path.read_text() == APP:
        yield _InlineApp(path, ReplyReader(keep_outputs=settings["keep_outputs"]))
    else:
        async with open_target(options, folder, env, **settings) as target:
            yield target


@pytest.fixture(autouse=True)
def inline_app(monkeypatch):
    """Any other app, and any other setting of the target, still gets its real process."""
    monkeypatch.setattr("gate.pipeline.answer.open_target", _open)
