"""Concurrency, hangs and crashes of a Python target."""

import pytest

from tests.support.targets import texts

LETTERS = list("abcdef")


def test_stated_concurrency_is_reached_and_never_passed(apps):
    source = """
        import threading
        meeting, seats = threading.Barrier(3, timeout=20), threading.Semaphore(3)
        def answer(question):
            assert seats.acquire(blocking=False)
            meeting.wait()
            seats.release()
            return question
        """
    assert texts(apps.python(source, *LETTERS, concurrency=3)) == LETTERS


def test_by_default_an_async_app_gets_eight_at_once_after_building_its_index_alone(apps):
    source = """
        import asyncio
        meeting, index = asyncio.Barrier(8), None
        async def answer(question):
            global index
            if index is None:
                print("building")
                await asyncio.sleep(0.05)
                index = {"a": 1}
            if question == "meet":
                await meeting.wait()
            return question
        """
    questions = ["first", *["meet"] * 8]
    assert texts(apps.python(source, *questions, timeout=20)) == questions
    assert apps.log.count("building") == 1


def test_by_default_a_plain_function_gets_one_case_at_a_time_on_the_thread_that_imported_it(apps):
    source = """
        import queue, sqlite3, time
        asked, db = queue.LifoQueue(), sqlite3.connect(":memory:")
        def answer(question):
            asked.put(question)
            time.sleep(0.02)
            return db.execute("select ?", [asked.get()]).fetchone()[0]
        """
    assert texts(apps.python(source, *LETTERS)) == LETTERS
    assert apps.log == []


@pytest.mark.parametrize(
    "body",
    [
        "db.execute('select 1')",
        "signal.signal(signal.SIGALRM, signal.SIG_DFL)",
        "asyncio.get_event_loop().run_until_complete(asyncio.sleep(0))",
    ],
)
def test_a_thread_bound_app_works_even_when_concurrency_is_asked_for(apps, body):
    source = f"""
        import asyncio, signal, sqlite3
        db = sqlite3.connect(":memory:")
        def answer(question):
            {body}
            return question
        """
    assert texts(apps.python(source, *LETTERS, concurrency=4)) == LETTERS


@pytest.mark.parametrize(
    ("keyword", "fault", "expected"),
    [
        ("def", "time.sleep(600)", "timed out"),
        ("async def", "time.sleep(600)", "timed out"),
        ("def", "re.match('(a+)+$', 'a' * 64 + '!')", "timed out"),
        ("def", "os._exit(7)", "exited with code 7"),
        ("def", "os.kill(os.getpid(), 9)", "killed by SIGKILL"),
    ],
)
def test_a_hang_or_crash_costs_only_its_own_case(apps, keyword, fault, expected):
    pause = "await asyncio.sleep" if keyword.startswith("async") else "time.sleep"
    source = f"""
        import asyncio, os, re, time
        {keyword} answer(question):
            if question == "bad":
                {fault}
            {pause}(0.05)
            return question
        """
    first, bad, *rest = texts(apps.python(source, "a", "bad", "c", "d", "e", concurrency=3, timeout=0.8))
    assert [first, *rest] == list("acde")
    assert expected in bad


def test_an_app_that_cannot_start_again_fails_its_cases_and_is_given_up_on(apps, monkeypatch):
    monkeypatch.setattr("gate.targets.target._MOST_STALLS", 3)
    source = """
        import os
        os.mkdir("lock")
        def answer(question): os._exit(1)
        """
    errors = texts(apps.python(source, *"abcde"))
    assert "exited with code 1" in errors[0]
    assert "did not start again" in errors[1]
    assert errors[4].startswith("not tried")
