"""Outcomes for the pages' tests, and a page's markup and data without a browser."""

import json
from html.parser import HTMLParser

from gate.metrics import diagnose, summarize
from gate.metrics.requests import GroundingFinding, RetrievalFinding
from gate.records.cases import Context
from gate.records.findings import Claim, Judgement
from gate.records.outcomes import Baseline, Outcome
from gate.verdict import decide
from tests.support.runs import ERROR, entry, run_of, trial

YES, NO = Judgement(holds=True, reason="it says so"), Judgement(holds=False, reason="it is about something else")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self._parts, self._inside = [], [], {"": []}, ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs
        self._inside = dict(attrs).get("id", tag) if tag in ("script", "style") else ""

    def handle_endtag(self, tag):
        self._inside = ""

    def handle_data(self, data):
        self._parts.setdefault(self._inside, []).append(data)

    @property
    def text(self):
        return " ".join("".join(self._parts[""]).split())

    @property
    def data(self):
        return json.loads("".join(self._parts["data"]))

    def cases(self):
        """By id, in the table's order."""
        table = self.data["table"]
        return {table["texts"][case["id"]]: case for case in table["cases"]}


def decided(run, before=None):
    return Outcome(
        name=run.name,
        decision=decide(run, before),
        run=run,
        baseline=before and Baseline(run=before, source="default.baseline.json"),
        compared=before,
        diagnosis=diagnose(run),
        trend=(summarize(before),) if before else (),
    )


def ferries(size=60, text=str):
    """Of each ten cases, number 1 got worse, 2 got better, 3 errored and 4 fails on both sides.

    `text` is applied to every string of the user's, the app's and the judge's.
    """
    return decided(_ferry_run(size, text, is_new=True), _ferry_run(size, text, is_new=False))


def _ferry_run(size, text, is_new):
    entries, findings = [], {}
    for number in range(size):
        kind = number % 10
        is_bad = kind == 4 or kind == (1 if is_new else 2)
        own, spare, wrong = (
            Context(id=text(name), text=text(f"The {name} page of the timetable. " * 5))
            for name in (f"pier-{number % 200}", "fares", "cafe")
        )
        claims = [f"Ferry {number} leaves at {'ten' if is_bad else 'nine'}.", "Bicycles go free."]
        keys = {slot: f"{slot}-{number}-{is_bad}" for slot in ("grounding", "retrieval")}
        findings[keys["grounding"]] = GroundingFinding(
            refusal=False,
            claims=tuple(
                Claim(text=text(claim), holds=holds, reason=text(f"a reason about ferry {number}"))
                for claim, holds in zip(claims, (not is_bad, True), strict=True)
            ),
            grounded=NO if is_bad else YES,
            relevant=YES.replace(reason=text("it is on the question")),
        )
        findings[keys["retrieval"]] = RetrievalFinding(relevant=YES, useful=(NO, NO) if is_bad else (YES, NO))
        scores = {"faithfulness": 0.25 if is_bad else 1 - number / size / 20, "context_recall": float(not is_bad)}
        if kind == 3 and is_new:
            scores["faithfulness"] = ERROR.replace(error=text("the judge timed out"))
        contexts = (spare, wrong) if is_bad else (own, spare)
        answer = trial(scores, text=text(" ".join(claims)), contexts=contexts, findings=keys)
        case = {
            "question": text(f"When does ferry {number} leave?"),
            "reference": (text("At nine."),),
            "tags": (text("north" if number < size / 2 else "south"),),
            "metadata": {text("deck"): text("upper")},
        }
        entries.append(entry(text(f"f{number}"), answer, **case))
    return run_of(
        entries, findings=findings, gate={"max_errors": 0.2}, label=text("label"), meta={text("k"): text("v")}
    )
