"""Measures or fits the keyless judge: python -m benchmarks.judges DATA PART... [--share 0.5] [--only TEXT]"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import fmean

import numpy as np

import gate.judges.keyless
from benchmarks.judges import data
from benchmarks.judges.agreement import COLUMNS, figures, held_out
from benchmarks.judges.fitting import Example, fit_metric, fit_small_talk, read_examples
from benchmarks.judges.models import Models
from benchmarks.judges.moved_marks import from_corpus, from_labelled
from benchmarks.judges.planted import plant
from benchmarks.judges.situations import judge_situations
from gate.answers.preparation import claimed_text
from gate.files import state_folder, write_atomically
from gate.judges.keyless.options import DEFAULT_NLI_MODEL
from gate.judges.keyless.rules import examine_grounding
from gate.metrics.requests import GroundingRequest

WEIGHTS = Path(gate.judges.keyless.__file__).with_name("weights.json")


@dataclass(frozen=True)
class Bench:
    """Each public method is a part, and yields the lines that it prints."""

    folder: Path
    models: Models
    model: str
    share: float
    only: str

    def agreement(self) -> Iterator[str]:
        yield from _header(*COLUMNS)
        for metric, fitted_to in data.FITTED_TO.items():
            names = (*fitted_to, *(name for name in data.MEASURED_ONLY if name.startswith(f"{metric}-")))
            sources = [name for name in names if self.only in name]
            examples = self._examples(metric) if set(sources) & set(fitted_to) else {}
            for source in sources:
                rows = self._rows(source)
                examiner = self.models.examiner(self.model, is_english="memerag" not in source)
                how, examiners = "nothing here", [examiner] * len(rows)
                if source in fitted_to:
                    how, examiners = held_out(metric, source, rows, examples, examiner)
                yield _line(source, len(rows), how, *figures(metric, rows, examiners))

    def planted(self) -> Iterator[str]:
        outcomes, examiner = defaultdict(list), self.models.examiner(self.model)
        for one in plant(data.load_corpus(self.folder), per_kind=round(200 * self.share)):
            request = GroundingRequest(question="", contexts=one.contexts, answer=claimed_text(one.answer))
            outcomes[one.kind].append(examine_grounding(request, examiner).grounded.holds == one.faithful)
        yield from _shares("Planted", outcomes)

    def situations(self) -> Iterator[str]:
        corpus = data.load_corpus(self.folder)
        outcomes = judge_situations(
            corpus, corpus.questions[:: round(2 / self.share)], self.models.examiner(self.model)
        )
        yield from _shares("Situation", dict(sorted(outcomes.items())))

    def marks(self) -> Iterator[str]:
        outcomes, examiner = defaultdict(list), self.models.examiner(self.model)
        labelled = from_labelled(self._rows(data.FITTED_TO["citation_support"][0]))
        for one in (*from_corpus(data.load_corpus(self.folder), round(4 / self.share)), *labelled):
            outcomes[one.kind].append(examine_grounding(one.request, examiner).citations[0].holds == one.supported)
        yield from _shares("Answer", outcomes)

    def footers(self) -> Iterator[str]:
        """Judges each as new fixed text beside a passage on something else. A lead-in is never judged."""
        examiner, (talk, claims) = self.models.examiner(self.model), data.load_sentences("footers.yml")
        asked = GroundingRequest(question="What colour is the box?", contexts=("The box is blue.",), answer="")

        def blocks(text: str) -> bool:
            found = examine_grounding(asked.replace(answer=text, is_fixed_text=True), examiner)
            return not (text.endswith(":") or all(claim.holds for claim in found.claims))

        yield from _shares("Footer", {"no claim": [not blocks(one) for one in talk], "a claim": [*map(blocks, claims)]})

    def fit(self) -> Iterator[str]:
        """Rewrites weights.json, whose features it keeps, and small_talk.npy. After new sentences, run it twice."""
        examiner = self.models.examiner(self.model)
        metrics = dict(examiner.weights.metrics)
        for metric in (name for name in metrics if self.only in name):
            examples = list(chain(*self._examples(metric).values()))
            metrics[metric] = fit_metric(metric, list(metrics[metric].weights), examples)
            yield f"{metric}: {metrics[metric]}"
        lines = ",\n".join(f'    "{name}": {json.dumps(one.model_dump())}' for name, one in metrics.items())
        typical, small_talk = fit_small_talk(data.load_corpus(self.folder), examiner)
        np.save(WEIGHTS.with_name("small_talk.npy"), typical.astype(np.float16))
        write_atomically(WEIGHTS, f'{{\n  "metrics": {{\n{lines}\n  }},\n  "small_talk": {small_talk}\n}}\n')

    def _rows(self, source: str) -> list[data.Row]:
        return data.sample(data.load_rows(self.folder, source), self.share)

    def _examples(self, metric: str) -> dict[str, list[Example]]:
        examiner = self.models.examiner(self.model)
        return {source: read_examples(metric, self._rows(source), examiner) for source in data.FITTED_TO[metric]}


def _shares(title: str, outcomes: Mapping[str, list[bool]]) -> Iterable[str]:
    rows = (_line(name, len(cases), f"{fmean(cases):.0%}") for name, cases in outcomes.items())
    return (*_header(title, "Cases", "Judged right"), *rows)


def _header(*titles: str) -> tuple[str, str]:
    return _line(*titles), _line(*["---"] * len(titles))


def _line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.judges", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds labelled/ and corpus/ (docs/benchmarks.md)")
    parser.add_argument("parts", nargs="+", choices=["agreement", "planted", "situations", "marks", "footers", "fit"])
    parser.add_argument("--model", default=DEFAULT_NLI_MODEL, help="the entailment model for English")
    parser.add_argument("--share", type=float, default=1.0, help="use only this share of the data")
    parser.add_argument("--only", default="", help="use only the sources or metrics whose names have this text")
    parser.add_argument("--cache", type=Path, help="a file for the models' outputs (default: in .ragate/)")
    arguments = parser.parse_args()
    if not (arguments.folder / "labelled").is_dir():
        parser.error(f"{arguments.folder} has no labelled/ folder")
    if not 0 < arguments.share <= 1:
        parser.error("--share must be over 0 and at most 1")
    models = Models(arguments.cache or state_folder(Path.cwd()) / "judges-benchmark.db")
    bench = Bench(arguments.folder, models, arguments.model, arguments.share, arguments.only)
    for part in arguments.parts:
        for line in chain(getattr(bench, part)(), [""]):
            print(line, flush=True)


if __name__ == "__main__":
    main()
