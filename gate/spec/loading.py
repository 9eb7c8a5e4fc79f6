"""Reading a spec."""

from pathlib import Path

from pydantic import ValidationError

from gate.errors import FilePlace, NoSuchFileError, RagateError
from gate.reading import Entries, decode, parse_yaml, read_bytes
from gate.spec.coercion import Coercer
from gate.spec.invalid_values import explain
from gate.spec.metrics import check_metrics, check_rubrics, expand_metrics, with_rubric_files
from gate.spec.model import Spec, SpecFile, file_name

MAX_SPEC_BYTES = 10_000_000


def load_spec(path: Path | str) -> Spec:
    """Reads and validates the spec at `path`."""
    path = Path(path)
    try:
        data = read_bytes(path, str(path), limit=MAX_SPEC_BYTES)
    except NoSuchFileError as error:
        if error.similar:
            raise
        fix = "run `ragate init` to write one, or name yours with --spec"
        raise NoSuchFileError("no such spec", place=str(path), fix=fix) from None
    text, notes = decode(data, file_name(path))
    return with_rubric_files(parse_spec(text, path).replace(notes=notes))


def parse_spec(text: str, path: Path | str) -> Spec:
    """Validates `text` as if it stood at `path`, which is not opened."""
    path = Path(path)
    file = file_name(path)
    coercer = Coercer(file)
    data = coercer.coerce(expand_metrics(_only_document(text.lstrip("\ufeff"), file), file), SpecFile)
    try:
        spec = Spec.model_validate({**data, "path": path, "folder": path.parent.resolve(), "lines": coercer.lines})
    except ValidationError as error:
        raise explain(error, coercer.lines, file) from None
    check_rubrics(spec)
    check_metrics(spec)
    return spec.replace(dataset=spec.dataset.replace(source=file)) if spec.dataset else spec


def default_spec(folder: Path) -> Spec:
    """Makes the spec of a folder that has none, with no dataset and the keyless judge."""
    return Spec(folder=folder.resolve())


def _only_document(text: str, file: str) -> Entries:
    documents = parse_yaml(text, file)
    if not documents:
        raise RagateError("is empty", place=file, fix="add a line such as `dataset: cases.jsonl`")
    if len(documents) > 1:
        fix = "remove the `---` above it, or give each spec a file of its own"
        raise RagateError("a second YAML document starts here", place=FilePlace.of(file, documents.lines[1]), fix=fix)
    if not isinstance(documents[0], Entries):
        fix = "write lines such as `dataset: cases.jsonl`, with a space after the colon"
        raise RagateError("is not a mapping of keys", place=FilePlace.of(file, documents.lines[0]), fix=fix)
    return documents[0]
