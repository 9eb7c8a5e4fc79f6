"""Users' test sets, read as they are.

bytes -> a table (`formats`) -> a row for each case (`layouts`) -> a role for each column (`roles`, `columns`) -> cases
"""

from gate.datasets.appending import append_cases, file_to_extend
from gate.datasets.cases import asked_digest, mark_unanswerable
from gate.datasets.choices import ChoiceError, is_path, name_column
from gate.datasets.files import NEVER_DATASETS, DatasetOptions, dataset_files, is_pattern
from gate.datasets.formats import SUFFIXES
from gate.datasets.loading import NoCasesError, load_dataset, outline, parse_dataset, read_file_table
from gate.datasets.recorded import lacks_answers, load_recorded, read_reply
from gate.datasets.roles import FLAGS, ROLES, Role, role_of
from gate.datasets.rows import FileRow
from gate.datasets.traces import read_traces

__all__ = [
    "FLAGS",
    "NEVER_DATASETS",
    "ROLES",
    "SUFFIXES",
    "ChoiceError",
    "DatasetOptions",
    "FileRow",
    "NoCasesError",
    "Role",
    "append_cases",
    "asked_digest",
    "dataset_files",
    "file_to_extend",
    "is_path",
    "is_pattern",
    "lacks_answers",
    "load_dataset",
    "load_recorded",
    "mark_unanswerable",
    "name_column",
    "outline",
    "parse_dataset",
    "read_file_table",
    "read_reply",
    "read_traces",
    "role_of",
]
