import json
import re

import pytest
from click.testing import CliRunner

from gate.cli import main
from tests.support.llm_server import LlmServer

CASES = [
    {
        "question": f"Is valve {n} open?",
        "reference": f"Valve {n} is open.",
        "answer": f"Valve {n} is now open.",
        "contexts": [f"Valve {n} is open."],
    }
    for n in range(10)
]


@pytest.fixture
def ragate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def ragate(*arguments, **keys):
        (tmp_path / "ragate.yml").write_text(json.dumps({"dataset": CASES, **keys}, indent=1))
        return CliRunner().invoke(main, arguments)

    return ragate


def test_one_case_is_judged_and_the_estimate_matches_a_full_run(ragate):
    with LlmServer() as server:
        result = ragate("validate", judge=server.judge())
        assert (result.exit_code, len(server.chats)) == (0, 4), result.output
        ragate("run", judge=server.judge())
        sent = len(server.chats) - 4
    assert "10 cases: 10 with a reference, 10 with a recorded answer" in result.output
    assert "Is valve 0 open?" in result.output
    estimate = re.search(r"Full run +(\d+) judge requests, [\d,]+ tokens, \w+ \$\d", result.output)
    assert sent == 40 <= int(estimate[1]) <= 50  # the rest are for embeddings


def test_a_wrong_key_is_found_before_a_run(ragate, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-wrong-key")
    with LlmServer(key="the-right-key") as server:
        result = ragate("validate", judge=server.judge(api_key_env="OPENAI_API_KEY"))
    assert result.exit_code == 2
    assert "OPENAI_API_KEY" in result.output


def test_an_app_that_fails_is_named_unless_only_files_are_checked(ragate, tmp_path):
    (tmp_path / "app.py").write_text("def answer(question):\n    raise ValueError('no index')")
    result = ragate("validate", target={"python": "app:answer"})
    assert result.exit_code == 2
    assert "no index" in result.output
    assert ragate("validate", "--files-only", target={"python": "app:answer"}).exit_code == 0


def test_a_private_corpus_is_not_shown(ragate):
    result = ragate("validate", metrics=["token_f1"], store_text=False)
    assert "token_f1" in result.output
    assert "valve" not in result.output.lower()


def test_a_limit_on_a_tag_that_no_case_has_is_pointed_out(ragate):
    result = ragate("validate", "--files-only", limits={"token_f1": {"tags": {"biling": {"min": 0.5}}}})
    assert 'no case has the tag "biling"' in result.stderr


def test_it_counts_conversations_and_rules_and_tries_a_follow_up(project):
    (project.folder / "chat.py").write_text("def answer(question, history):\n    return 'Sand.'")
    project.spec |= {"target": {"python": "chat:answer"}, "metrics": ["token_f1"]}
    project.cases[1] |= {"forbidden_ids": ["hr/*"], "must_pass": True}
    project.cases[2]["history"] = [{"role": "user", "content": "Tell me of barges."}]
    output = " ".join(project.ragate("validate").split())
    assert "1 with earlier turns, 1 with an access rule, 1 that must pass" in output
    assert "Tried c2 user Tell me of barges. question Which" in output


LIVE = {"target": {"python": "app:answer"}}


@pytest.mark.parametrize(
    ("keys", "files", "problem"),
    [
        ({"dataset": [{"question": "Is it open?", "reference": "Yes."}]}, {}, "there is no `target`"),
        ({"target": {"recorded": "absent.jsonl"}}, {}, "absent.jsonl"),
        (
            {"target": {"recorded": "a.jsonl"}},
            {"a.jsonl": '{"question": "Is valve 0 open?", "answer": "Yes."}'},
            "9 of 10",
        ),
        (LIVE, {}, "there is no module app"),
        (LIVE, {"app.py": "def ask(question): ..."}, 'app has no "answer"'),
        ({"target": {"python": "bot.rag:answer"}}, {"bot/app.py": ""}, "there is no module bot.rag"),
        ({"target": {"python": "app:answer", "cwd": "absent"}}, {}, "there is no folder"),
        ({"target": {"command": ["no-such-program"]}}, {}, "no-such-program"),
        ({"metrics": {"tone": {"python": "checks:tone"}}}, {}, "there is no module checks"),
        ({"metrics": {"tone": {"rubric": "Is it polite?"}}}, {}, "only an LLM judge"),
        ({}, {"default.baseline.json": "<<<<<<< HEAD"}, "default.baseline.json"),
    ],
)
def test_files_only_refuses_what_a_run_refuses(ragate, tmp_path, keys, files, problem):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    keys = {"metrics": ["exact_match"], **keys}
    checked = ragate("validate", "--files-only", **keys)
    assert (checked.exit_code, ragate("run", **keys).exit_code) == (2, 2)
    assert problem in checked.output


def test_files_only_takes_an_installed_module_and_only_warns_of_a_missing_key(ragate, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    result = ragate("validate", "--files-only", target={"python": "urllib.parse:quote"}, judge={"model": "any"})
    assert result.exit_code == 0
    assert "OPENAI_API_KEY" in result.stderr
