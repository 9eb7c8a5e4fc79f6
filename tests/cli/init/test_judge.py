"""`ragate init` writes an LLM judge at the app's own provider, and at no other."""

import re

import pytest

from gate.llm import PROVIDERS
from tests.support.starter import ANSWER, CASES, ragate_step


@pytest.mark.parametrize(
    ("code", "files", "provider", "key"),
    [
        ("from openai import OpenAI", {}, "openai", "OPENAI_API_KEY"),
        ("import langchain_anthropic, langchain_openai", {}, "anthropic", "ANTHROPIC_API_KEY"),
        ("llm = init_chat_model('anthropic:claude')", {}, "anthropic", "ANTHROPIC_API_KEY"),
        ("from google import genai", {".env.example": "GOOGLE_API_KEY="}, "gemini", "GOOGLE_API_KEY"),
        ("", {"requirements.txt": "langchain-aws==1.0"}, "bedrock", "AWS_BEARER_TOKEN_BEDROCK"),
        ("import openai", {".env.example": "OPENROUTER_API_KEY="}, "openrouter", "OPENROUTER_API_KEY"),
    ],
)
def test_the_apps_provider_judges_within_a_budget(init, code, files, provider, key):
    said, spec = init({"app.py": f"{code}\n{ANSWER}", "cases.csv": CASES, **files})

    assert (spec.judge.provider, spec.judge.model) == (provider, PROVIDERS[provider].model)
    assert (spec.judge.key_variable({}), spec.judge.fallback, spec.budget_usd) == (key, "local", 1)
    assert ragate_step()["env"][key] == "${{ secrets." + key + " }}"
    assert re.search(r"A run of 1 case costs .*\$", said) and "To stay keyless" in said


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("import ollama", {}),
        ("from openai import OpenAI\nclient = OpenAI(base_url='http://localhost:1234/v1')", {}),
        ("import openai", {".env.example": "OPENAI_BASE_URL=https://llm.example/v1"}),
        ("from openai import AzureOpenAI", {}),
        ("from langchain_ollama import ChatOllama", {"requirements.txt": "langchain-ollama\nopenai==3.1"}),
        ("from groq import Groq", {"requirements.txt": "groq\nopenai==3.1"}),
    ],
)
def test_an_app_that_sends_its_text_elsewhere_keeps_the_keyless_judge(init, code, files):
    _, spec = init({"app.py": f"{code}\n{ANSWER}", **files})
    assert (spec.judge.kind, spec.budget_usd) == ("local", None)


def test_a_provider_whose_key_is_set_comes_first(init, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
    said, spec = init({"app.py": ANSWER, ".env.example": "ANTHROPIC_API_KEY=\nOPENAI_API_KEY="})
    assert (spec.judge.provider, "at Anthropic" in said) == ("openai", True)
