"""What `ragate generate` takes by rule on 1,000 pages, in each format: python benchmarks/generation.py [FOLDER...]

The pages are invented, with about 700 words each. A folder of real documents is measured as it is.
"""

import itertools
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from gate.generation.corpus import find_documents

PAGES, SECTIONS, PARAGRAPHS, SENTENCES = 1000, 6, 2, 4
FORMATS: dict[str, tuple[Callable[[str], str], Callable[[str], str]]] = {
    ".md": ("## {}\n\n".format, "{}\n\n".format),
    ".rst": (lambda title: f"{title}\n{'=' * len(title)}\n\n", "{}\n\n".format),
    ".html": ("<h2>{}</h2>\n".format, "<p>{}</p>\n".format),
    ".txt": ("{}\n\n".format, "{}\n\n".format),
}


def invented_pages(suffix: str) -> Iterator[str]:
    chance, (heading, paragraph) = random.Random(0), FORMATS[suffix]
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(3, 9))) for _ in range(30_000)]
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def phrase(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=zipf, k=length)).capitalize()

    def section() -> str:
        texts = (" ".join(f"{phrase(chance.randint(8, 21))}." for _ in range(SENTENCES)) for _ in range(PARAGRAPHS))
        return heading(phrase(3)) + "".join(map(paragraph, texts))

    return ("".join(section() for _ in range(SECTIONS)) for _ in range(PAGES))


def measure(name: str, documents: Path) -> None:
    files = find_documents(["."], documents)
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "gate", "generate", str(documents), "--count", "1000"]
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"ragate generate failed on {name}")
    size = sum(file.stat().st_size for file in files) / 1e6
    spent = f"{usage.ru_utime + usage.ru_stime:5.1f} s of CPU, {usage.ru_maxrss / 1024:4.0f} MB"
    print(f"{name:12} {len(files):5,} pages, {size:5.1f} MB: {spent}", flush=True)


def main(folders: list[str]) -> None:
    for folder in map(Path, folders):
        measure(folder.name, folder.resolve())
    for suffix in () if folders else FORMATS:
        with tempfile.TemporaryDirectory() as scratch:
            for number, page in enumerate(invented_pages(suffix)):
                Path(scratch, f"{number}{suffix}").write_text(page, encoding="utf-8")
            measure(suffix, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
