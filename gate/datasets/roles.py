"""The table of column names: what a column can be for, what it may be called, and how its cells are read."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from gate.answers.shapes import CONTEXT_ID_KEYS, REFUSED
from gate.datasets import cells
from gate.datasets.messages import read_history
from gate.datasets.rows import FileRow
from gate.reading import fold

Role = Literal[
    "id",
    "question",
    "history",
    "turns",
    "reference",
    "relevant_ids",
    "evidence",
    "facts",
    "expected_tools",
    "forbidden_ids",
    "contexts_must",
    "forbidden_tools",
    "must_pass",
    "tags",
    "group",
    "critical",
    "unanswerable",
    "contains",
    "not_contains",
    "regex",
    "metadata",
    "answer",
    "contexts",
    "context_ids",
    "tool_calls",
    "usage",
    "latency",
]

OF_THE_REPLY: tuple[Role, ...] = ("answer", "contexts", "context_ids", "tool_calls", "usage", "latency")
"""The roles that record what an app did. They are not read when the spec has a target."""
HARD_RULES: tuple[Role, ...] = ("forbidden_ids", "contexts_must", "forbidden_tools", "must_pass")


@dataclass(frozen=True)
class RoleDefinition:
    """What one role's column holds, and how it is found and read."""

    description: str
    """Shown by editors, for a key of an inline case."""
    names: str
    """The names of its column, the usual one first. Letter case, spaces and underscores do not count."""
    read: Callable[[FileRow, str], object] | None = None
    """Reads the cell into the field that has the role's name. A role without one has code of its own."""
    likely: str = ""
    """A pattern of further names, in folded form. They count if one column has them, and none has one of `names`."""
    maybe: str = ""
    """A pattern of names that as often hold something else. Such a column is only suggested."""
    is_common_word: bool = False
    """Files may use these names for something else, so a column in which no cell can be read is only metadata."""


_RIGHT = (
    "(?:gold|golden|goldstandard|groundtruth|gt|true|correct|right|ideal|ref|reference|expected|target|desired"
    "|accepted|acceptable|canonical|human|expert)"
)
_OF_AN_APP = "(?:model|llm|rag|bot|chatbot|ai|app|agent|assistant|system|generated|predicted|pred|actual|candidate)"
_FOUND = "(?:retrieved|ranked|returned|predicted|top(?:k|[0-9]+)?)"
_REPLY = "(?:answers?|responses?|outputs?|completions?|reply)"
_PASSAGE = "(?:doc|document|chunk|passage|context|node|source)"

ROLES: dict[Role, RoleDefinition] = {
    "id": RoleDefinition(
        "Ties the case to its baseline. Default: a hash of the question.", "id case_id question_id query_id qid test_id"
    ),
    "question": RoleDefinition(
        "What the app is asked.",
        "question questions query user_input input user_question user_query prompt",
        likely="q|inputs|request|instruction|utterance|(?:question|query|input)text|(?:test|eval|search)(?:question|query)"
        "|user(?:message|prompt|request)|messages|conversations?",
    ),
    "history": RoleDefinition(
        "The turns before the question, as [{role, content}].",
        "history chat_history conversation_history message_history previous_turns previous_messages",
        read_history,
        likely="messages|conversation",
        is_common_word=True,
    ),
    "turns": RoleDefinition(
        "Cases that are played in order, in one conversation, with the app's own answers as the history.", "turns"
    ),
    "reference": RoleDefinition(
        "The right answer, or a list of accepted ones.",
        "reference references reference_answer reference_answers ground_truth ground_truths ground_truth_answer "
        "gt_answer expected expected_answer expected_output expected_response expected_result gold_answer "
        "golden_answer golden_answers correct_answer ideal_answer",
        likely=f"truth|gold|golden|gt|ideal|{_RIGHT}{_REPLY}|{_REPLY}(?:gt|gold|true|expected)|answerkey|generationgt",
    ),
    "relevant_ids": RoleDefinition(
        "The ids of the documents that should be retrieved, or {id: grade}.",
        "relevant_ids relevant_id reference_context_ids relevant_doc_ids expected_ids",
        likely=f"qrels|(?:relevant|positive|{_RIGHT}){_PASSAGE}?ids?",
        maybe=f"relevant|(?:relevant|positive|{_RIGHT})(?:{_PASSAGE}|file)s?",
    ),
    "evidence": RoleDefinition(
        "Quotes from the documents that answer the question: texts, or {text, source}.",
        "evidence",
        cells.read_evidence,
        is_common_word=True,
    ),
    "facts": RoleDefinition(
        "Statements that the answer must all make.", "facts expected_facts", cells.read_facts, is_common_word=True
    ),
    "expected_tools": RoleDefinition(
        "The tools that the app should call: names, or {name, args}.",
        "expected_tools expected_tool_calls reference_tool_calls",
        cells.read_tool_calls,
        likely="expectedtool",
        is_common_word=True,
    ),
    "forbidden_ids": RoleDefinition(
        "Ids or sources that must not be retrieved. A * stands for any characters.",
        "forbidden_ids forbidden_id",
        cells.read_forbidden,
    ),
    "contexts_must": RoleDefinition(
        "Metadata that every context must have, as in {tenant: acme}.",
        "contexts_must context_must",
        cells.read_contexts_must,
    ),
    "forbidden_tools": RoleDefinition(
        "Tools that the app must not call. A * stands for any characters.",
        "forbidden_tools forbidden_tool",
        cells.read_forbidden,
    ),
    "must_pass": RoleDefinition(
        "The gate fails while this case is wrong, whatever main did.", "must_pass", FileRow.flag
    ),
    "tags": RoleDefinition("Names of slices, for reports, `limits` and `--only`.", "tags tag category", FileRow.names),
    "group": RoleDefinition(
        "Cases of one group count as one in the regression test.", "group", cells.read_optional_text
    ),
    "critical": RoleDefinition("The gate fails if this case breaks or errors.", "critical", FileRow.flag),
    "unanswerable": RoleDefinition("The right response is to refuse.", "unanswerable is_impossible", FileRow.flag),
    "contains": RoleDefinition("Texts that the answer must hold.", "contains must_contain must_include should_contain"),
    "not_contains": RoleDefinition(
        "Texts that the answer must not hold.",
        "not_contains must_not_contain must_not_include should_not_contain does_not_contain",
    ),
    "regex": RoleDefinition("Patterns that the answer must match.", "regex"),
    "metadata": RoleDefinition("Anything else, for your own evaluators.", "metadata additional_metadata"),
    "answer": RoleDefinition(
        "What the app said, when the spec has no target.",
        "answer answers response actual_output actual_answer generated_answer output",
        likely=f"outputs|responses|reply|predictions?|pred|generation|completion|finalanswer|{_OF_AN_APP}{_REPLY}",
    ),
    "contexts": RoleDefinition(
        "What the app retrieved, when the spec has no target: texts, or {id, text}.",
        "contexts retrieved_contexts retrieved_context retrieval_context retrieved_docs retrieved_documents "
        "retrieved_chunks source_documents documents context",
        likely=f"retrieved{_PASSAGE}s?|retrieved(?:texts|results)?|retrievalresults",
        maybe="docs|passages|chunks|sources|citations",
    ),
    "context_ids": RoleDefinition(
        "The ids of `contexts`, in the same order.", " ".join(CONTEXT_ID_KEYS), likely=f"{_FOUND}{_PASSAGE}?ids"
    ),
    "tool_calls": RoleDefinition(
        "The tools that the app called, when the spec has no target, as [{name, args}].",
        "tool_calls tools_called",
        cells.read_tool_calls,
        is_common_word=True,
    ),
    "usage": RoleDefinition(
        "The tokens and the cost of the recorded answer.",
        "usage token_usage token_cost",
        cells.read_usage,
        is_common_word=True,
    ),
    "latency": RoleDefinition("How many seconds the recorded answer took.", "latency completion_time"),
}

FLAGS = {
    "answerable": "`false` is the same as `unanswerable: true`.",
    REFUSED: "Whether the recorded answer declines, whatever its wording.",
}
"""Columns of true or false that have a meaning, and stay in `metadata` too, with their descriptions."""

NAMES = {name: role for role, definition in ROLES.items() for name in definition.names.split()}
_BY_FOLDED_NAME = {fold(name): role for name, role in NAMES.items()}


def role_of(column: str) -> Role | None:
    """Returns what a column of this name usually holds."""
    return _BY_FOLDED_NAME.get(fold(column))


def is_likely(role: Role, column: str) -> bool:
    return bool(ROLES[role].likely and re.fullmatch(ROLES[role].likely, fold(column)))


def names_an_app(column: str) -> bool:
    """Tells whether the name says that an app wrote the answer, as `model_answer` does and `response` does not."""
    return any_role_of(column) == "answer" and re.match(f"{_OF_AN_APP}|generation", fold(column)) is not None


def may_be(role: Role, column: str) -> bool:
    return bool(ROLES[role].maybe and re.fullmatch(ROLES[role].maybe, fold(column)))


@lru_cache(maxsize=4096)
def any_role_of(column: str) -> Role | None:
    """Returns the role for which the name is usual, or else likely."""
    return role_of(column) or next((role for role in ROLES if is_likely(role, column)), None)
