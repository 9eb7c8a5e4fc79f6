"""The table of other tools' layouts. Applying them leaves one row for each case, and one column for each part of it."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from gate.datasets import promptfoo
from gate.datasets.cells import read_exchange, text_key
from gate.datasets.choices import ROWS_SAMPLED, PathError, as_data, search
from gate.datasets.formats import open_groups, pick_rows, rows_in
from gate.datasets.regrouping import expand_turns
from gate.datasets.roles import TEXT_CHECKS, Role, any_role_of, role_of
from gate.datasets.rows import FileRow, Table
from gate.reading import Doubtful, fold

INPUTS = "inputs."
OUTPUTS = "outputs."
"""The prefixes of a LangSmith example's columns. Its outputs are the reference, not the app's."""

_LAST_TURN = "conversationTurns[-1]"
_EXPORTED = re.compile(r"(input|output|reference)s?[._](.+)", re.I | re.S)
_NUMBERED_CONTEXT = re.compile(r"(?:retrieved)?contexts?(\d{1,3})")
_MARKDOWN_RULE = re.compile(r"\| ?:?-{3,}+:? ?\||---:? ?\| ?:?---")
_DEEPEVAL_SOURCE = re.compile(r"deepeval_source=(?P<id>.*?),deepeval_context=(?P<text>.*)", re.S)

# A file is a log if it has one of these columns, or a date together with who asked.
_OF_A_LOG = re.compile(
    r"(?:user)?(?:feedback|thumbs?|vote)(?:up|down|stats|score|rating|type|text|comment)?|(?:is|was)?helpful"
    r"|(?:is|was|user)?(?:dis)?liked|(?:up|down)vote[sd]?|csat|(?:user)?(?:satisfaction|reaction|rating)"
    r"|expectations|referenceoutputs|runtype|(?:trace|span|parentrun|session|request)id|dottedorder|observations"
    r"|htmlpath|loglevel|levelname|statuscode|ts|latency|(?:latency|duration|elapsed|responsetime)(?:ms|s|sec|seconds)"
    r"|totalcost|(?:total|completion|prompt)tokens|faithfulness|groundedness|answerrelevanc[ey]"
)
_TIMES = {"timestamp", "loggedat", "starttime", "asctime", "requesttime", "time"}
_DATES = _TIMES | {"datetime", "date", "createdat", "created"}
_OF_A_REQUEST = {"conversationid", "threadid", "userid", "user", "model", "score"}
_VOTE = re.compile(r"thumbs?[ _-]?(?:up|down)|[👍👎].?|(?:dis)?liked?|(?:up|down)voted?|(?:un|not[ _-])?helpful", re.I)


@dataclass(frozen=True)
class Layout:
    """How a layout is recognised, and where its parts are. Several layouts may each read a part of one file."""

    keys: tuple[str, ...]
    """Patterns, each of which must match one of the file's columns."""
    when: str = ""
    """A path that must find something in one of the first rows."""
    rows: str | Callable[[Table], Iterable[FileRow]] | None = None
    """Leads to the cases, as `rows` in a spec does."""
    rewrite: Callable[[FileRow], FileRow] | None = None
    """Renames or opens a row's cells, where paths cannot."""
    columns: Mapping[Role, str] = field(default_factory=dict)
    """The path to each field, as `columns` in a spec has it. One that finds nothing is passed over."""
    gold: tuple[str, ...] = ()
    """Columns of gold text, whose names mean retrieved text elsewhere."""
    is_run: bool = False
    """The file holds the results of a run, so its answers are never references."""

    def fits(self, table: Table) -> bool:
        if not all(any(re.fullmatch(key, name, re.I) for name in table.columns) for key in self.keys):
            return False
        return not self.when or any(_finds(self.when, row) for row in table.rows[:ROWS_SAMPLED])


def _azure_result(row: FileRow) -> FileRow:
    """Reads `inputs.x` as the column `x`, and the target's `outputs.x` in its place. `outputs.x.y` is a score."""
    outputs = {
        name.removeprefix(OUTPUTS): row[name] for name in row if name.startswith(OUTPUTS) and name.count(".") == 1
    }
    inputs = {name.removeprefix(INPUTS): row[name] for name in row if not name.startswith(OUTPUTS)}
    replaced = {role_of(name) for name in outputs} & {"answer", "contexts"}
    if "answer" in inputs and "answer" in replaced:  # beside the target's answer, it is the right one
        inputs = {"ground_truth": inputs["answer"]} | inputs
    return row.rewritten({name: cell for name, cell in inputs.items() if role_of(name) not in replaced} | outputs)


def _azure_conversation(row: FileRow) -> FileRow:
    rest = {name: cell for name, cell in row.items() if name != "conversation"}
    return row.rewritten({**rest, "turns": (row.mapping("conversation") or {}).get("messages")})


def _deepeval_contexts(row: FileRow) -> FileRow:
    """Splits DeepEval's contexts. Its CSV and JSONL put a bare `|` between them, and their source before each."""
    column = next((name for name in row if fold(name) == "retrievalcontext"), "")
    contexts = row.decoded(column)
    if isinstance(contexts, str) and row.format in ("table", "jsonl") and "|" in contexts and contexts[0] != "[":
        if _MARKDOWN_RULE.search(contexts):
            problem = "holds a Markdown table, whose | cannot be told from the | that DeepEval puts between contexts"
            fix = 'export the dataset as JSON, or write the cell as ["a", "b"]'
            return row.rewritten({**row, column: Doubtful.of(contexts, problem, fix)})
        contexts = [text.strip() for text in contexts.split("|") if text.strip()]
    elif isinstance(contexts, str) and _DEEPEVAL_SOURCE.fullmatch(contexts):
        contexts = [contexts]
    if not isinstance(contexts, list):
        return row
    sourced = (_DEEPEVAL_SOURCE.fullmatch(item) if isinstance(item, str) else None for item in contexts)
    items = [parts.groupdict() if parts else item for parts, item in zip(sourced, contexts, strict=True)]
    return row.rewritten({**row, column: items})


def _langsmith_export(row: FileRow) -> FileRow:
    """Nests LangSmith's flat columns again: `input_question` in its CSV, `inputs.question` in its data frames."""
    if any(role_of(name) == "question" for name in row):
        return row
    nests = {"input": "inputs", "output": "outputs", "reference": "reference_outputs"}
    cells: dict[str, Any] = {}
    for column, value in row.items():
        if (parts := _EXPORTED.fullmatch(column)) and ("." in column or not role_of(column)):
            nest = nests[parts[1].lower()]
            cells[nest] = (row.with_cells(cells).mapping(nest) or {}) | {parts[2]: value}
        else:
            cells[column] = value
    return row.rewritten(cells)


def _langfuse_texts(row: FileRow) -> FileRow:
    """Decodes the texts that Langfuse exports as JSON, in quotes of their own."""
    cells = dict(row)
    for column in ("input", "output", "expectedOutput"):
        if isinstance(cell := row.get(column), str) and cell.startswith('"'):
            with suppress(ValueError, RecursionError):
                cells[column] = json.loads(cell)
    return row.rewritten(cells)


def _numbered_contexts(row: FileRow) -> FileRow:
    """Joins numbered columns into one list of contexts. An empty cell is only padding."""
    numbers = {name: int(found[1]) for name in row if (found := _NUMBERED_CONTEXT.fullmatch(fold(name)))}
    if not numbers or any(role_of(name) == "contexts" for name in row):
        return row
    contexts = [row[name] for name in sorted(numbers, key=numbers.__getitem__) if not row.is_blank(name)]
    return row.rewritten({name: cell for name, cell in row.items() if name not in numbers} | {"contexts": contexts})


LAYOUTS = {
    "promptfoo's results": Layout(("results",), "results.results[0].[vars, testCase][]", rows="results.results"),
    "promptfoo's result": Layout(
        ("gradingResult|promptIdx", "vars|testCase"),
        rows=promptfoo.results,
        columns={"answer": "response.output"},
        is_run=True,
    ),
    "promptfoo's results as a sheet": Layout(
        (promptfoo.OUTPUT_COLUMN, "Grader Reason"), rows=promptfoo.sheet_results, is_run=True
    ),
    "promptfoo's configuration": Layout(
        ("tests",), "defaultTest || prompts || tests[0].[vars, assert][]", rows=promptfoo.configured_tests
    ),
    "promptfoo's tests": Layout((r"vars|assert|__expected\d*",), rows=promptfoo.tests),
    "DeepEval's test run": Layout(
        ("testRunData|conversationalTestCases",),
        rows="(testRunData || @).[testCases, conversationalTestCases][]",
        is_run=True,
    ),
    "DeepEval": Layout(
        ("input|turns", "actual_?output|expected_?output|retrieval_?context"),
        rewrite=_deepeval_contexts,
        gold=("context",),
    ),
    "Azure AI evaluation's results": Layout(
        (r"inputs\..+", r"outputs\..+\..+|inputs\.(?:response|answer|ground_truth|conversation)"),
        'length(keys(@)[?starts_with(@, `"reference."`) || @ == `"question"`]) == `0`',
        rewrite=_azure_result,
        is_run=True,
    ),
    "Azure AI evaluation's conversations": Layout(
        ("conversation",), "conversation.messages[0].role && !question && !query", rewrite=_azure_conversation
    ),
    "OpenAI's evals": Layout(("item",), "type(item) == 'object'", rows="item"),
    "SQuAD": Layout(("paragraphs",), "paragraphs[0].qas", rows="paragraphs[].qas[]"),
    "SQuAD, a paragraph a row": Layout(("qas",), "qas[0].question", rows="qas"),
    "SQuAD's answers": Layout(
        ("answers",),
        "not_null(answers.answer_start, answers[0].answer_start) != null",
        columns={"reference": "answers.text || answers[].text"},
    ),
    "LlamaIndex's queries": Layout(
        ("queries", "relevant_docs|responses"),
        "type(queries) == 'object'",
        rows="{question: queries, relevant_ids: relevant_docs, reference: responses}",
    ),
    "Amazon Bedrock": Layout(
        ("conversationTurns",),
        columns={
            "question": f"{_LAST_TURN}.prompt.content[0].text",
            "reference": f"{_LAST_TURN}.referenceResponses[].content[].text",
            "history": "conversationTurns[:-1].{question: prompt.content[0].text, "
            "answer: output.text || referenceResponses[0].content[0].text}",
            "answer": f"{_LAST_TURN}.output.text",
            "contexts": f"{_LAST_TURN}.output | (retrievedPassages || retrievedResults).retrievalResults[]"
            ".{id: name, text: content.text, metadata: metadata}",
        },
    ),
    "Amazon Bedrock's model evaluation": Layout(("modelResponses",), columns={"answer": "modelResponses[0].response"}),
    "MLflow": Layout(
        ("expectations",),
        columns={
            "reference": "expectations[?name == 'expected_response'].value",
            "relevant_ids": "expectations.expected_retrieved_context[].doc_uri",
            "answer": "outputs.choices[0].message.content || outputs.messages[-1].content",
        },
    ),
    "Databricks' expected documents": Layout(
        ("expected_retrieved_context",), columns={"relevant_ids": "expected_retrieved_context[].doc_uri"}
    ),
    "Databricks' requests": Layout(
        ("request", "retrieved_context"),
        "retrieved_context[0].doc_uri",
        columns={"contexts": "retrieved_context[].{id: doc_uri, text: content}"},
    ),
    "MTRAG": Layout(
        ("task_id", "conversation_id", "input"),
        "input[0].speaker",
        columns={
            "id": "task_id",
            "group": "conversation_id",
            "reference": "targets[].text",
            "relevant_ids": "(!predictions && contexts || `[]`)[?reference != `false`].document_id",
            "unanswerable": "(answerability || Answerability)[0] == 'UNANSWERABLE'",
            "answer": "predictions[0].text",
        },
    ),
    "Inspect": Layout(("input", "target"), columns={"reference": "target"}),
    "BEIR": Layout(("_id", "text"), columns={"question": "text"}),
    "LangSmith's flat export": Layout((r"inputs?\..+|input_.+",), rewrite=_langsmith_export),
    "LangSmith's experiment": Layout(("example_id", "id"), columns={"id": "example_id"}),
    "Langfuse": Layout(("expectedOutput|projectId|sessionId|userId",), rewrite=_langfuse_texts),
    "numbered contexts": Layout((r"(?:retrieved)?[\W_]*contexts?[\W_]*\d+",), rewrite=_numbered_contexts),
}


def find_rows(table: Table, named: Collection[str]) -> None:
    """Replaces a document by the cases in it, unless a layout knows where they are."""
    if not table.is_document:
        return
    sure = (each for each in LAYOUTS.values() if each.rows or each.when or each.is_run or "question" in each.columns)
    is_known = any(each.fits(table) for each in sure)
    table.replace_rows(table.rows if is_known else (row for document in table.rows for row in rows_in(document, named)))


def apply_layouts(table: Table) -> dict[Role, str]:
    """Applies every layout that fits, in the table's order, and returns their paths to the fields."""
    paths: dict[Role, str] = {}
    for layout in (each for each in LAYOUTS.values() if each.fits(table)):
        if callable(layout.rows):
            table.replace_rows(list(layout.rows(table)))
        elif layout.rows and "question" not in table.chosen and not _asking(table):
            with suppress(PathError):
                table.replace_rows(pick_rows(table, layout.rows))
        if layout.rewrite:
            table.replace_rows(map(layout.rewrite, table.rows))
        paths |= layout.columns
        table.gold += layout.gold
        table.is_log |= layout.is_run
    if "question" not in paths and not table.is_log:
        open_groups(table)
    expand_turns(table)
    table.is_log = table.is_log or _is_log(table)
    asking = _asking(table) or [name for name in table.columns if any_role_of(name) == "question"]
    table.replace_rows(_spread(_open_question(row, asking), is_log=table.is_log) for row in table.rows)
    for column in [name for name in table.columns if role_of(name) == "reference"]:
        table.replace_rows(_with_further_expectations(row, column) for row in table.rows)
    return paths


def _asking(table: Table) -> list[str]:
    return [name for name in table.columns if role_of(name) == "question"]


def _finds(expression: str, row: FileRow) -> bool:
    try:
        return bool(search(expression, as_data(row)))
    except PathError:
        return False


def _is_log(table: Table) -> bool:
    names = {fold(name): name for name in table.columns if table.has_values(name)}
    if "datasetid" in names and "expectations" not in names:  # someone chose these examples, and their outputs
        return False
    is_lines = bool(table.rows) and table.rows[0].format == "jsonl"
    is_dated = bool(names.keys() & _DATES and names.keys() & _OF_A_REQUEST) or bool(is_lines and names.keys() & _TIMES)
    return is_dated or any(_OF_A_LOG.fullmatch(key) or _holds_votes(table, name) for key, name in names.items())


def _holds_votes(table: Table, column: str) -> bool:
    """Tells a column of users' votes by its cells, whatever it is called. A reference may be the word "like" too."""
    cells = (row[column] for row in table.filled(column))
    return not role_of(column) and all(isinstance(cell, str) and _VOTE.fullmatch(cell) for cell in cells)


def _open_question(row: FileRow, asking: list[str]) -> FileRow:
    """Reads a mapping in place of the question as the example's inputs, and a conversation's end as its answer."""
    for column in asking:
        value = row.decoded(column)
        if isinstance(value, dict) and "inputs" not in row:
            if "expectedOutput" in row or "question" in map(any_role_of, value):
                return row.rewritten({"inputs" if name == column else name: cell for name, cell in row.items()})
        elif (exchange := read_exchange(value)) and exchange.reply and "answer" not in map(role_of, row):
            return row.rewritten({**row, "answer": exchange.reply})
    return row


def _spread(row: FileRow, *, is_log: bool) -> FileRow:
    """Gives each key of an example's inputs and outputs, and each text check, a column of its own."""
    prefixes = {"inputs": INPUTS, "outputs": OUTPUTS, "referenceoutputs": OUTPUTS, "expectations": OUTPUTS}
    nests = [name for name in row if fold(name) in prefixes or fold(name) == "checks"]
    if not nests:
        return row
    if is_log or any(fold(name) in ("referenceoutputs", "expectations") for name in nests):
        prefixes["outputs"] = ""  # they are what the app said, and what was expected may stand beside them
    cells = dict(row)
    for column in nests:
        nested = row.mapping(column) if fold(column) in prefixes else _checks(row, column)
        if nested is not None:
            del cells[column]
            cells |= {prefixes.get(fold(column), "") + key: cell for key, cell in nested.items()}
    return row.rewritten(cells)


def _with_further_expectations(row: FileRow, column: str) -> FileRow:
    """Gives a column to each key of `expected: {...}` that is not the answer, so that none is dropped unseen."""
    nested = row.mapping(column) or {}
    answer = text_key(nested, "reference", "answer")
    if not answer and all(isinstance(cell, str) and not any_role_of(key) for key, cell in nested.items()):
        return row  # no mapping, or one of texts, about which the user is asked
    further = {f"{column}.{key}": cell for key, cell in nested.items() if key != answer}
    return row.rewritten({**row, **further, column: row[column] if answer else None})


def _checks(row: FileRow, column: str) -> dict[str, Any] | None:
    """Turns `checks: {contains: a}`, or a list of such mappings, into columns. Anything else is the user's own."""
    value = row.decoded(column)
    checks: dict[str, Any] = {}
    for entry in value if isinstance(value, list) else [value]:
        if not isinstance(entry, dict):
            return None
        for key, texts in entry.items():
            role = role_of(key)
            if role not in TEXT_CHECKS:
                raise row.error(column, f'has the unknown check "{key}"', "write it like {contains: two years}")
            own = next((name for name in row if role_of(name) == role), role)
            checks.setdefault(own, list(row.texts(own))).extend(texts if isinstance(texts, list) else [texts])
    return checks
