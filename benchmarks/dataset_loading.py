"""How long a large dataset takes to load in each format: python benchmarks/dataset_loading.py"""

import csv
import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import openpyxl
import yaml

from gate.datasets import DatasetOptions, load_dataset

CASES = 10_000
YAML_CASES = 4_000  # a YAML file may be 50 MB
CONTEXTS = 5
# Quotes, accents and line breaks, because escaping them is what costs time.
WORDS = ["the", "hub's", "café", "sensor", '"probe"', "water\n", "zone,", "reading", "schedule", "valve"]


def make_rows() -> list[dict[str, Any]]:
    chance = random.Random(0)
    passages = [" ".join(chance.choices(WORDS, k=300)).strip() for _ in range(200)]
    return [
        {
            "question": f"Question {number}?",
            "answer": "An answer. " * 20,
            "contexts": [f"{number} {passage}" for passage in chance.sample(passages, CONTEXTS)],
        }
        for number in range(CASES)
    ]


def write_files(rows: list[dict[str, Any]], folder: Path) -> None:
    grid = [list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]
    (folder / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    text = yaml.dump(rows[:YAML_CASES], Dumper=yaml.CSafeDumper, allow_unicode=True)
    (folder / "cases.yaml").write_text(text, encoding="utf-8")
    with (folder / "cases.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(grid)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in grid:
        sheet.append(cells)
    book.save(folder / "cases.xlsx")


def main() -> None:
    rows = make_rows()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(rows, folder)
        for path in sorted(folder.iterdir()):
            started = time.process_time()
            dataset = load_dataset(DatasetOptions(path=path.name), folder, live=False)
            seconds = time.process_time() - started
            read = [[context.text for context in answer.contexts or ()] for answer in dataset.answers.values()]
            if read != [row["contexts"] for row in rows[: YAML_CASES if path.suffix == ".yaml" else CASES]]:
                raise SystemExit(f"{path.name} was misread")
            print(f"{path.name:12} {len(read):6,} cases {path.stat().st_size / 1e6:4.0f} MB {seconds:5.1f} s of CPU")


if __name__ == "__main__":
    main()
