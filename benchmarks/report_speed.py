"""The size and speed of report.html at 10,000 cases. Needs the dev extra and Chromium.

python -m benchmarks.report_speed
"""

import gzip
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from gate.metrics.requests import GroundingFinding, ReferenceFinding, RetrievalFinding
from gate.records.cases import Context
from gate.records.findings import Claim, Finding, Judgement
from gate.records.outcomes import Outcome
from gate.records.runs import Trial
from gate.report.html import render_html
from tests.support.browser import OFFLINE
from tests.support.pages import decided
from tests.support.runs import entry, run_of, trial

CASES = 10_000
CONTEXTS = 5
CHANGED = 0.2
REPEATS = 5
CORPORA = {"2,000 passages in all": 2_000, "no passage shared by two cases": None}
METRICS = (
    *("context_precision", "context_recall", "faithfulness", "answer_relevancy", "answer_correctness"),
    *("correctness", "relevance", "groundedness", "retrieval_relevance"),
)
WORDS = ["".join(random.Random(n).choices("etaoinshrdlucmfw", k=2 + n % 7)) for n in range(5_000)]
ACTIONS = {
    "filter": 'document.querySelector("#show [value=worse]").click()',
    "first search": 'search.value = "question 7"; search.dispatchEvent(new Event("input"))',
    "next search": 'search.value = "question"; search.dispatchEvent(new Event("input"))',
    "sort": 'document.querySelector("#show button").click(); document.querySelectorAll("thead button")[1].click()',
    "open a case": 'document.querySelector(".question").click()',
}
PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words)) + "."


def judged(seed: str, corpus: Sequence[Context], findings: dict[str, Finding]) -> Trial:
    """An answer of three claims, with a reason for every judgement, as an LLM judge gives them."""
    chance = random.Random(seed)

    def judgement() -> Judgement:
        return Judgement(holds=chance.random() < 0.85, reason=prose(chance, 12))

    def claims(count: int) -> tuple[Claim, ...]:
        return tuple(Claim(text=prose(chance, 15), **dict(judgement())) for _ in range(count))

    said, useful = claims(3), tuple(judgement() for _ in range(CONTEXTS))
    found: dict[str, Finding] = {
        "grounding": GroundingFinding(refusal=False, claims=said, grounded=judgement(), relevant=judgement()),
        "retrieval": RetrievalFinding(relevant=judgement(), useful=useful, statements=(claims(2),)),
        "reference": ReferenceFinding(refusal=False, correct=judgement(), overlaps=()),
    }
    findings |= {f"{slot} {seed}": finding for slot, finding in found.items()}
    own = (Context(id=f"{seed}/{rank}", text=prose(chance, 100)) for rank in range(CONTEXTS))
    return trial(
        {name: round(chance.betavariate(5, 1), 4) for name in METRICS},
        text=" ".join(claim.text for claim in said),
        contexts=chance.sample(corpus, CONTEXTS) if corpus else tuple(own),
        findings={slot: f"{slot} {seed}" for slot in found},
    )


def make_outcome(passages: int | None) -> Outcome:
    chance = random.Random(0)
    corpus = [Context(id=f"page/{number}", text=prose(chance, 100)) for number in range(passages or 0)]
    findings: dict[str, Finding] = {}
    before, after = [], []
    for number in range(CASES):
        case = {"question": f"Question {number}: {prose(chance, 10)}", "reference": (prose(chance, 25),)}
        old = judged(f"old {number}", corpus, findings)
        new = judged(f"new {number}", corpus, findings) if chance.random() < CHANGED else old
        for side, answer in ((before, old), (after, new)):
            side.append(entry(f"case-{number}", answer, tags=(f"topic-{number % 20}",), **case))
    return decided(run_of(after, findings=findings), run_of(before, findings=findings))


def visit(browser: Browser, report: Path) -> dict[str, float]:
    """The CPU seconds of a new tab's main thread for each step, which other work on the machine hardly changes."""
    with browser.new_context() as context:
        tab = context.new_page()
        tools = context.new_cdp_session(tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        tab.goto(report.as_uri(), timeout=300_000)
        times: dict[str, float] = {}
        for name, action in {"load": "", **ACTIONS}.items():
            tab.evaluate(f"async () => {{ {action}; {PAINTED} }}")
            counters = {one["name"]: one["value"] for one in tools.send("Performance.getMetrics")["metrics"]}
            times[name] = counters["TaskDuration"] - sum(times.values())
        if not tab.locator("#case-place").inner_text().endswith(f"of {CASES:,}"):
            raise SystemExit("the page did not open a case")
    return times


def measure(browser: Browser, outcome: Outcome, report: Path) -> dict[str, str]:
    started = time.process_time()
    report.write_text(render_html(outcome), "utf-8")
    seconds = time.process_time() - started
    content = report.read_bytes()
    visits = [visit(browser, report) for _ in range(REPEATS)]
    return {
        "size": f"{len(content) / 1e6:.0f} MB, {len(gzip.compress(content, 6)) / 1e6:.0f} MB zipped",
        "write": f"{seconds:.1f} s of CPU",
        **{name: f"{statistics.median(one[name] for one in visits):.2f} s of CPU" for name in visits[0]},
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        for title, passages in CORPORA.items():
            print(f"{CASES:,} cases, {title}")
            for name, figure in measure(browser, make_outcome(passages), Path(folder, "report.html")).items():
                print(f"  {name:13} {figure}", flush=True)
        browser.close()


if __name__ == "__main__":
    main()
