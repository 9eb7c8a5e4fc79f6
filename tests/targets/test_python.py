import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gate.errors import MissingSecretError, RagateError
from gate.records.cases import Case
from tests.support.targets import contexts, texts

AWKWARD = 'Is "x"\nworth 5 € \u2028 or ${HOME} 😀?'


def test_an_app_may_print_and_read_stdin(apps):
    answers = apps.python(
        """
        import os, subprocess, sys
        print("loading", end="")
        def answer(question):
            print('{"number": 1, "value": "forged"}')
            os.write(1, b"raw \\xff bytes\\n")
            subprocess.run(["sh", "-c", "cat; echo from a child"])
            return {"answer": question + sys.stdin.read(), "contexts": ["one", {"id": 7, "text": "two"}]}
        """,
        AWKWARD,
        "second",
    )
    assert texts(answers) == [AWKWARD, "second"]
    assert contexts(answers[0]) == [(None, "one"), ("7", "two")]
    assert answers[0].latency > 0
    assert {"raw \ufffd bytes", "from a child"} <= set(apps.log)


def test_the_import_happens_once_and_outside_the_timeout(apps):
    source = """
        import time
        open("imports", "a").write("x\\n")
        time.sleep(1.2)
        answer = lambda question: question
        """
    assert texts(apps.python(source, *"abcdefghij", timeout=1)) == list("abcdefghij")
    assert apps.lines("imports") == ["x"]


@pytest.mark.parametrize(
    "source",
    [
        "def answer(inputs): return inputs['question'] + inputs['locale']",
        "async def answer(question, locale='none', k=4): return question + locale",
        "def answer(*, question, locale): yield question; yield locale",
        "async def answer(inputs):\n yield inputs['question']\n yield inputs['locale']",
        "import asyncio\nasync def f(i): return i['question'] + i['locale']\nanswer = lambda inputs: f(inputs)",
        "import asyncio\nasync def f(q, l): return q + l\ndef answer(q, locale): return asyncio.run(f(q, locale))",
    ],
)
def test_kinds_of_function(apps, source):
    cases = [Case(id=name, question=name, inputs={"locale": "-de"}) for name in "abcd"]
    assert texts(apps.python(source, *cases)) == ["a-de", "b-de", "c-de", "d-de"]


def test_an_async_app_keeps_the_thread_and_the_loop_of_its_import(apps):
    source = """
        import asyncio, sqlite3
        db = sqlite3.connect(":memory:")
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        async def answer(question):
            assert asyncio.get_running_loop() is loop
            return db.execute("select ?", [question]).fetchone()[0]
        """
    assert texts(apps.python(source, *"abc", concurrency=3)) == list("abc")


def test_an_exception_costs_one_case_and_names_its_line(apps):
    source = """
        import os, sys
        def answer(question):
            if question == "bad":
                raise ValueError("rejected " + os.environ["SERVICE_PIN"])
            return sys.exit(3) if question == "quit" else question
        """
    answers = apps.python(source, "bad", "quit", "good", env={"SERVICE_PIN": "12345-67890"}, requires_env="SERVICE_PIN")
    assert texts(answers) == ["ValueError: rejected *** (app.py line 4)", "SystemExit: 3 (app.py line 5)", "good"]
    assert "12345-67890" not in "".join(apps.log)


def test_a_reply_over_the_limit_is_refused(apps):
    source = """
        import itertools
        def answer(question):
            return {"big": "é" * 9_000_000, "endless": itertools.repeat("word " * 999)}.get(question, question)
        """
    big, endless, small = texts(apps.python(source, "big", "endless", "small"))
    assert "16 MB" in big
    assert "16 MB" in endless
    assert small == "small"


def test_modules_may_share_names_with_ours_and_the_standard_librarys(apps):
    for name in ("gate", "http", "data", "names", "queue"):
        apps.write(f"{name}.py", f"WORD = '{name}'")
    apps.write(
        "json.py",
        """
        import gate, http, data, names, queue
        def answer(question): return " ".join(m.WORD for m in (gate, http, data, names, queue))
        """,
    )
    assert texts(apps.ask("a", "b", python="json:answer", concurrency=2)) == ["gate http data names queue"] * 2


@pytest.mark.parametrize(
    "options",
    [
        {"python": "service/src/shop/rag.py:bot.answer"},
        {"python": "shop.rag:bot.answer", "cwd": "service"},
    ],
)
def test_ways_to_name_an_app_in_a_package(apps, options):
    apps.write("service/src/shop/__init__.py", "NAME = 'shop'")
    apps.write(
        "service/src/shop/rag.py",
        """
        import argparse
        from . import NAME
        argparse.ArgumentParser().parse_args()
        class Bot:
            def answer(self, question): return NAME
        bot = Bot()
        """,
    )
    assert texts(apps.ask("q", **options)) == ["shop"]


def test_an_app_may_use_multiprocessing(apps):
    source = """
        import multiprocessing
        def shout(text): return text.upper()
        def answer(question):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                return pool.apply(shout, [question])
        """
    assert texts(apps.python(source)) == ["Q"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (None, ['no module "app"', "target.cwd"]),
        ("import os\nimport not_installed", ["app.py line 2", '"not_installed"', "target.interpreter"]),
        ("def answer(q:", ["app.py line 1", "SyntaxError"]),
        ("import os\nos.environ['ABSENT']", ["app.py line 2", "KeyError ('ABSENT')"]),
        ("input('Ask: ')", ["app.py line 1", "__main__"]),
        ("def answers(q): ...", ["app.py", 'did you mean "answers"']),
        ("def ask(q): ...", ["name one of ask"]),
        ("answer = 42", ["cannot be called"]),
        ("class answer: ...", ["is a class"]),
        ("def answer(): ...", ["takes no argument"]),
        ("import os; os.abort()", ["SIGABRT", "while it was imported"]),
    ],
)
def test_a_failed_import_names_the_place_and_the_fix(apps, source, expected):
    if source:
        apps.write("app.py", source)
    with pytest.raises(RagateError) as caught:
        apps.ask("q", python="app:answer")
    assert caught.value.fix
    for words in expected:
        assert words in str(caught.value)


def test_an_import_that_never_ends(apps):
    with pytest.raises(RagateError, match="startup_timeout"):
        apps.python("import time; time.sleep(600)", startup_timeout=0.3)


@pytest.mark.parametrize("option", ["interpreter", "cwd"])
def test_a_missing_interpreter_or_folder(apps, option):
    with pytest.raises(RagateError, match=f"target.{option}.*nowhere"):
        apps.python("", **{option: "nowhere"})


def test_a_missing_secret_stops_before_the_import(apps):
    with pytest.raises(MissingSecretError, match="INDEX_KEY"):
        apps.python("open('imports', 'w').write('x')", requires_env=["INDEX_KEY"], env={"INDEX_KEY": ""})
    assert not apps.lines("imports")


def test_the_app_never_gets_the_workflows_token(apps):
    env = {"INPUT_GITHUB-TOKEN": "ghs_0123456789", "ALIAS": "x:ghs_0123456789", "GITHUB_ENV": "/f", "KEPT": "1"}
    source = f"import os\ndef answer(q): return ' '.join(name for name in {list(env)} if name in os.environ)"
    assert texts(apps.python(source, env=env)) == ["KEPT"]


def test_exit_handlers_run_and_a_stray_thread_does_not_hold_the_run(apps):
    apps.python("import atexit\natexit.register(print, 'goodbye')\nanswer = lambda q: q")
    assert "goodbye" in apps.log
    source = "import threading\nthreading.Thread(target=threading.Event().wait).start()\nanswer = lambda q: q"
    assert texts(apps.python(source)) == ["q"]


def _other_pythons():
    """The oldest and the newest that are installed, of those that the worker supports."""
    found = []
    for minor in range(9, 16):
        paths = [*Path.home().glob(f".pyenv/versions/3.{minor}.*/bin/python"), shutil.which(f"python3.{minor}")]
        found += [path for path in paths if path and "shims" not in str(path)][:1]
    return list(dict.fromkeys([*found[:1], *found[-1:]])) or [sys.executable]


@pytest.mark.parametrize("python", _other_pythons(), ids=lambda path: "-".join(Path(path).parts[-3:]))
def test_the_worker_runs_in_an_environment_without_ragate(apps, python):
    subprocess.run([python, "-m", "venv", "--without-pip", apps.folder / ".venv"], check=True)
    source = """
        import asyncio, dataclasses, importlib.util, sys
        assert importlib.util.find_spec("gate") is None
        @dataclasses.dataclass
        class Result:
            answer: str
            contexts: list
        async def answer(question):
            await asyncio.sleep(0)
            return Result(sys.prefix, [question])
        """
    answers = apps.python(source, *"abcd", interpreter=".venv/bin/python")
    assert texts(answers) == [str(apps.folder / ".venv")] * 4
    assert contexts(answers[3]) == [(None, "d")]


def test_the_default_interpreter_may_be_a_wrapper_that_prints(apps):
    wrapper = apps.write("python.sh", f'#!/bin/sh\nprintf activating\nexec "{sys.executable}" "$@"')
    wrapper.chmod(0o755)
    assert texts(apps.python("answer = lambda q: q", env={"RAGATE_PYTHON": str(wrapper)})) == ["q"]
    assert "activating" in apps.log


def test_input_may_be_a_text_with_the_question_in_it(apps):
    assert texts(apps.python("def answer(text): return text", "Why?", input="Q: {{question}}")) == ["Q: Why?"]
