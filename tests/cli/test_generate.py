import itertools
import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest
import yaml

from tests.support.cli import ragate
from tests.support.library import FOOTER, PLACES, fact, request_kind, script, write_app, write_library
from tests.support.llm_server import STALL, error


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_library(tmp_path)
    return tmp_path


@pytest.fixture
def model(folder, llm):
    write_spec(folder, judge=llm.judge())
    llm.script = script()
    return llm


def write_spec(folder, **keys):
    (folder / "ragate.yml").write_text(json.dumps({"dataset": "cases.yaml", "corpus": "docs", **keys}))


def cases(folder, name="cases.yaml"):
    return yaml.safe_load((folder / name).read_text())


def test_four_commands_give_a_gate_that_passes_rechunking_and_fails_lost_pages(folder):
    write_app(folder)
    assert "ragate generate" in ragate("init")
    assert "cannot rank retrievers" in ragate("generate")
    ragate("validate")
    ragate("baseline", "update")

    def outcome(exits):
        ragate("run", exits=exits)
        result = json.loads((folder / ".ragate/out/result.json").read_text())
        return result["verdict"], result["cause"]

    write_app(folder, chunk_words=35)
    assert outcome(0) == ("warn", None)  # this app answers with its chunks, so its wording has changed too
    assert json.loads((folder / ".ragate/out/result.json").read_text())["metrics"]["evidence_recall"]["current"] > 0.9
    write_app(folder, indexed=len(PLACES) // 2)
    assert outcome(1) == ("fail", "retrieval")
    assert json.loads((folder / ".ragate/out/result.json").read_text())["verdict_overall"] is None
    write_app(folder)
    for place in PLACES[::2]:
        (folder / "docs" / f"{place.lower()}.md").unlink()
    assert outcome(1) == ("fail", "corpus")


def test_by_rule_every_page_gets_a_case_before_any_gets_two_and_boilerplate_gets_none(folder):
    ragate("generate", "docs", "--count", "10", "--out", "ten.yml")
    ragate("generate", "docs", "--out", "all.yml")

    assert len({case["tags"][0] for case in cases(folder, "ten.yml")}) == 10
    quotes = {case["evidence"][0]["text"] for case in cases(folder, "all.yml")}
    assert quotes == {fact(place, topic) for place in PLACES for topic in ("Mooring", "Fuel", "Repairs")}
    assert "cannot rank retrievers" in (folder / "all.yml").read_text().split("\n- ")[0]


def test_a_page_whose_first_passage_gives_nothing_keeps_its_turn(folder):
    questions = "".join(f"## Riddle {n}\n\n{'Who would know the way to the showers? ' * (4 + n)}\n\n" for n in range(3))
    (folder / "docs" / "alder.md").write_text(f"{questions}## Fuel\n\n{fact('Alder', 'Fuel')}")
    ragate("generate", "docs", "--count", "10", "--out", "ten.yml")

    assert len({case["tags"][0] for case in cases(folder, "ten.yml")}) == 10


def test_the_seed_alone_decides_the_file(folder):
    for name, seed in (("a", "1"), ("b", "1"), ("c", "2")):
        ragate("generate", "docs", "--count", "5", "--out", f"{name}.yml", "--seed", seed)

    assert cases(folder, "a.yml") == cases(folder, "b.yml") != cases(folder, "c.yml")


def test_a_second_run_keeps_edits_and_covers_only_what_is_new(folder):
    write_spec(folder)
    ragate("generate")
    edited = (folder / "cases.yaml").read_text().replace("what is said about", "tell me of", 1) + "# reviewed\n"
    (folder / "cases.yaml").write_text(edited)
    assert "nothing to cases.yaml" in ragate("generate")

    (folder / "docs" / "new.md").write_text("# Showers\n\nHot showers take tokens from the harbour office machine.")
    ragate("generate")
    assert [case["tags"] for case in cases(folder)[30:]] == [["docs/new.md"]]
    assert (folder / "cases.yaml").read_text().startswith(edited.removesuffix("# reviewed\n"))


def test_cases_that_people_wrote_keep_their_own_file(folder):
    write_spec(folder, dataset="mine.jsonl", target={"python": "app:answer"})
    (folder / "mine.jsonl").write_text(json.dumps({"question": "Fuel?", "evidence": fact("Alder", "Fuel")}))

    assert 'path: ["mine.jsonl", "generated.yaml"]' in ragate("generate")
    assert len(cases(folder, "generated.yaml")) == 29


@pytest.mark.parametrize("dataset", ["unwritten.yaml", "mine.jsonl", [{"question": "Is there a sauna?"}]])
def test_the_lines_that_it_proposes_bring_the_cases_and_their_documents_in(folder, dataset):
    spec = {"dataset": dataset, "corpus": "docs/alder.md", "target": {"python": "app:answer"}}
    write_spec(folder, **spec)
    write_app(folder)
    (folder / "mine.jsonl").write_text('{"question": "Is there a sauna?"}')
    said = ragate("generate", "docs/birch.md", "--out", "more.jsonl")
    line = yaml.safe_load(re.search("this line: (.*)", said)[1])
    write_spec(
        folder, **spec | yaml.safe_load(re.search("`(corpus: .*?)`", said)[1]) | {"dataset": line.get("dataset", line)}
    )

    checked = ragate("validate", "--files-only")
    assert f"{3 + (dataset == 'mine.jsonl')} cases" in checked and "0 stale cases" in checked


def test_a_missing_key_falls_back_to_rules_and_says_so(folder):
    write_spec(folder, judge={"model": "gpt-6-luna"})

    assert "OPENAI_API_KEY, is not set, so the questions are made by rule" in ragate("generate")
    assert {case["metadata"]["origin"] for case in cases(folder)} == {"rule-generated"}


def test_a_model_writes_a_checked_mix_within_two_requests_a_case(folder, model):
    (folder / "real.txt").write_text("wheres the diesel\n")
    said = ragate("generate", "--count", "20", "--users", "Weekend sailors", "--examples", "real.txt")
    written = cases(folder)

    assert said.index("Estimate   20 cases") < said.index("Writing cases") < said.index("Added      20 cases")
    assert len(model.chats) <= 2 * len(written) == 40
    kinds = Counter(case["metadata"]["kind"] for case in written)
    assert (kinds["unanswerable"], kinds["two passages"] >= 3) == (2, True)
    assert {case["metadata"]["origin"] for case in written} == {"model-generated"}
    sharing = {}
    for case in written:
        assert case.get("unanswerable", False) != ("evidence" in case) == ("reference" in case)
        for quote in case.get("evidence", ()):
            assert quote["text"] in (folder / quote["source"]).read_text()
            assert quote["source"] in case["tags"]
            sharing.setdefault(quote["text"], []).append(case.get("group"))
    assert all(len(groups) == 1 or (groups[0] and len(set(groups)) == 1) for groups in sharing.values())
    assert any(len(groups) > 1 for groups in sharing.values())
    for call in model.chats:
        if request_kind(call).startswith("write"):
            assert (call.texts["users"], call.texts["examples"]) == ("Weekend sailors", "wheres the diesel")
            assert FOOTER not in call.prompt
        elif request_kind(call) == "review_gap":
            assert all(fact(place, "Fuel") in call.prompt for place in PLACES)


def spoil_review(key):
    def change(call, reply):
        for review in reply.get("reviews", ()):
            review[key] = "Question: Alder Fuel:" not in call.texts[f"case_{review['case']}"]
        return reply

    return change


def spoil_write(**changes):
    def change(call, reply):
        return reply | changes if reply.get("question") == "Alder Fuel: how much?" else reply

    return change


@pytest.mark.parametrize(
    ("reason", "change"),
    [
        ("quote not found", spoil_write(quotes=["The diesel pump delivers 102 litres a day."])),
        ("nothing to ask", spoil_write(quotes=[], question="")),
        ("question copies its quote", spoil_write(question="What does the diesel pump behind the Alder boathouse do?")),
        ("question does not stand alone", spoil_write(question="What flow does the passage give?")),
        ("question does not stand alone", spoil_review("stands_alone")),
        ("reference unsupported", spoil_write(reference="1,020 litres.")),
        ("reference unsupported", spoil_review("supported")),
        ("near duplicate", spoil_write(question="When is slack water at the harbours?")),
        ("request failed", lambda call, reply: error(400) if "Alder Fuel" in f"{reply}" else reply),
        ("request failed", lambda call, reply: error(400) if "Question: Alder Fuel" in call.prompt else reply),
    ],
)
def test_a_fault_costs_its_own_case_and_is_counted(folder, model, reason, change):
    (folder / "cases.yaml").write_text("- question: When is slack water at a harbour?\n")
    model.script = script(change)
    said = ragate("generate", "docs/alder.md", "--out", "cases.yaml")

    assert f"Dropped    1: {reason} 1" in said
    assert sorted(case["question"] for case in cases(folder)[1:]) == [
        "Alder Mooring: how much?",
        "Alder Repairs: how much?",
    ]


def test_an_unanswerable_question_is_held_against_a_search_of_every_document(folder, model):
    filler = "\n\n".join(f"## Buoy {n}\n\n```\n{f'bearing{n} ' * 60}\n```" for n in range(30))
    (folder / "docs" / "zz.md").write_text(f"{filler}\n\n## Past\n\nEstablished by Ada.")
    model.script = script(lambda call, reply: reply | {"answered": True} if "by Ada" in call.prompt else reply)

    assert "answerable after all 2" in ragate("generate", "--count", "10")
    assert not any(case.get("unanswerable") for case in cases(folder))


def test_a_short_line_that_many_pages_have_still_reaches_the_model(folder, model):
    for page in (folder / "docs").iterdir():
        page.write_text(page.read_text().replace("## Repairs", "Cards: accepted\n\n## Repairs"))
    ragate("generate", "--count", "5")

    (check,) = [call for call in model.chats if request_kind(call) == "review_gap"]
    assert check.prompt.count("Cards: accepted") == len(PLACES)


def test_a_model_that_fails_every_check_is_not_asked_on(folder, model):
    model.script = script(lambda call, reply: reply | {"quotes": ["Invented."], "question": ""})
    said = ragate("generate", "--count", "1000", exits=2)

    assert "try a stronger `judge.model`" in said
    assert len(model.chats) <= 16
    assert not (folder / "cases.yaml").exists()


def test_the_budget_holds_and_what_was_finished_is_saved(folder, model):
    prices = {"gpt-6-luna": {"input": 100}, "text-embedding-3-small": {"input": 0}}
    write_spec(folder, judge=model.judge(prices=prices), budget_usd=0.5)
    said = ragate("generate")

    assert "stopped before overspending" in said
    assert sum(len(call.prompt) // 4 + 1 for call in model.chats) * 100 / 1e6 <= 0.5
    assert 0 < len(cases(folder)) < 20


def test_a_dry_run_sends_and_writes_nothing(folder, model):
    assert "Estimate" in ragate("generate", "--dry-run")
    assert (model.calls, (folder / "cases.yaml").exists()) == ([], False)


def test_a_killed_run_resumes_without_paying_twice(folder, model):
    reviewing = threading.Event()
    model.script = script(lambda call, reply: reviewing.set() or STALL if "review" in request_kind(call) else reply)
    command = [sys.executable, "-m", "gate", "generate", "--count", "8"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not reviewing.wait(0.1):
            assert process.poll() is None
        os.kill(process.pid, signal.SIGKILL)
    model.script = script()

    assert "Resuming" in ragate("generate", "--count", "8")
    assert sum("write" in request_kind(call) for call in model.chats) == len(cases(folder)) == 8
    assert not list(folder.glob(".ragate/generate-*"))


@pytest.mark.parametrize("count", [6, 12, 20])
def test_two_requests_a_case_are_enough_when_every_third_is_dropped(folder, model, count):
    turns = itertools.cycle([{}, {}, {"quotes": ["Invented."]}])
    model.script = script(lambda call, reply: reply | next(turns) if "quotes" in reply else reply)
    ragate("generate", "--count", count)

    assert len(model.chats) <= 2 * len(cases(folder)) == 2 * count


def test_a_generated_sheet_takes_later_cases_of_every_kind(folder, model):
    ragate("generate", "--count", "1", "--out", "cases.csv")

    assert "unanswerable 1" in ragate("generate", "--count", "10", "--out", "cases.csv")


def test_cases_that_are_added_while_the_model_writes_are_kept_and_not_repeated(folder, model):
    def add_meanwhile(call, reply):
        (folder / "cases.yaml").write_text("- question: Is there a sauna?\n- question: 'Alder Fuel: how much?'\n")
        return reply

    model.script = script(add_meanwhile)
    ragate("generate", "docs/alder.md", "--out", "cases.yaml")

    questions = [case["question"] for case in cases(folder)]
    assert (questions[0], len(questions), len(set(questions))) == ("Is there a sauna?", 4, 4)


def test_by_rule_templates_and_sentences_about_the_page_give_no_case(folder):
    (folder / "site").mkdir()
    (folder / "site" / "base.html").write_text(
        '{% extends "skeleton.html" %}\n{% set heading = "harbour-banner harbour-banner-wide" %}\n'
        "<p>{{ page.title }}</p>"
    )
    sentence = "The chandlery sells charts of the northern skerries."
    (folder / "site" / "shops.md").write_text(f"# Shops\n\nThis guide describes every shop along the quay. {sentence}")
    ragate("generate", "site", "--out", "made.yml")

    assert [case["evidence"][0]["text"] for case in cases(folder, "made.yml")] == [sentence]
