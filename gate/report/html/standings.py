"""The page for three or more runs side by side."""

from collections.abc import Sequence

from gate.records.outcomes import Standings
from gate.records.runs import CaseRun
from gate.report.html.page import render_page
from gate.report.standings import caveats, conclusion, expense_rows, score_rows

_MOST_CASES = 500


def render_standings(standings: Standings, names: Sequence[str]) -> str:
    entries = [{entry.case.id: entry for entry in run.cases} for run in standings.runs]
    readable = standings.runs[0].store_text
    differing = [
        {
            "id": case.id,
            "question": entries[-1][case.id].case.question if readable else None,
            "scores": case.scores,
            "answers": [_said(own[case.id]) for own in entries] if readable else [],
        }
        for case in standings.differing[:_MOST_CASES]
    ]
    context = {
        "standings": standings,
        "names": names,
        "conclusion": conclusion(standings, names),
        "caveats": [*caveats(standings, names)],
        "scores": score_rows(standings),
        "expenses": expense_rows(standings),
        "differing": differing,
    }
    return render_page("compare", context, {}, served=False)


def _said(entry: CaseRun) -> str:
    answer = entry.trials[0].answer
    return f"(no answer: {answer.error})" if answer.error is not None else answer.text.strip() or "(an empty answer)"
