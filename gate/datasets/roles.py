"""The table of column names: what a column can be for, and what it may be called."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from gate.answers.shapes import CONTEXT_ID_KEYS, REFUSED
from gate.reading import fold, nearest

Role = Literal[
    "id", "question", "history", "turns", "reference", "relevant_ids", "evidence", "facts", "expected_tools",
    "forbidden_ids", "contexts_must", "forbidden_tools", "must_pass",
    "tags", "group", "critical", "unanswerable", "contains", "not_contains", "regex", "metadata",
    "answer", "contexts", "context_ids", "tool_calls", "usage", "latency",
]  # fmt: skip

OF_THE_REPLY: tuple[Role, ...] = ("answer", "contexts", "context_ids", "tool_calls", "usage", "latency")
"""The roles that record what an app did. They are not read when the spec has a target."""
HARD_RULES: tuple[Role, ...] = ("forbidden_ids", "contexts_must", "forbidden_tools", "must_pass")
TEXT_CHECKS: tuple[Role, ...] = ("contains", "not_contains", "regex")
COMMON_WORDS: tuple[Role, ...] = ("history", "evidence", "facts", "expected_tools", "tool_calls", "usage", "latency")
"""Files also use these names for other things, so a column in which no cell can be read is only metadata."""


class RoleNames(NamedTuple):
    """What one role's column holds, and its names. Letter case, spaces and punctuation do not count."""

    description: str
    """Shown by editors, for a key of an inline case."""
    names: str
    """The usual one comes first."""
    likely: str = ""
    """A pattern of further names. They count if just one column has such a name, and its cells fit the role."""
    similar: str = ""
    """A pattern of names that may also mean something else. The user is asked about such a column."""


_RIGHT = (
    "(?:gold|golden|goldstandard|groundtruth|gt|true|correct|right|ideal|ref|reference|expected|target|desired"
    "|accepted|acceptable|canonical|human|expert)"
)
_OF_AN_APP = "(?:model|llm|rag|bot|chatbot|ai|app|agent|assistant|system|generated|predicted|pred|actual|candidate)"
_FOUND = "(?:retrieved|ranked|returned|predicted|top(?:k|[0-9]+)?)"
_REPLY = "(?:answers?|responses?|outputs?|completions?|reply)"
_PASSAGE = "(?:doc|document|chunk|passage|context|node|source)"
_PASSAGES = f"(?:(?:{_PASSAGE}|file|url|path)(?:id)?s?|ids?|list)"
_BARRED = "(?:forbid(?:den)?|denied|deny|blocked|banned|excluded?|restricted|disallowed|prohibited|unauthori[sz]ed)"
_MUST_NOT = "(?:must|should|do)(?:not|never)"
_NEEDED = "(?:required|expect(?:ed)?|key|gold|reference|atomic|essential|mandatory|answer)"
_WORDS = "(?:answer)?(?:(?:key)?words?|(?:key)?phrases|terms|(?:sub)?strings?|contains)"

ROLES: dict[Role, RoleNames] = {
    "id": RoleNames(
        "Ties the case to its baseline. Default: a hash of the question.", "id case_id question_id query_id qid test_id"
    ),
    "question": RoleNames(
        "What the app is asked.",
        "question questions query user_input input user_question user_query prompt",
        likely="q|inputs|request|instruction|utterance|(?:question|query|input)text|(?:test|eval|search)(?:question|query)"
        "|user(?:message|prompt|request)|messages|conversations?",
    ),
    "history": RoleNames(
        "The turns before the question, as [{role, content}].",
        "history chat_history conversation_history message_history previous_turns previous_messages",
        likely="messages|conversation",
    ),
    "turns": RoleNames("Cases that are played in order, with the app's own answers as the history.", "turns"),
    "reference": RoleNames(
        "The right answer, or a list of accepted ones.",
        "reference references reference_answer reference_answers ground_truth ground_truths ground_truth_answer "
        "gt_answer expected expected_answer expected_output expected_response expected_result gold_answer "
        "golden_answer golden_answers correct_answer ideal_answer",
        likely=f"truth|gold|golden|gt|ideal|{_RIGHT}{_REPLY}|{_REPLY}(?:gt|gold|true|expected)|answerkey|generationgt",
    ),
    "relevant_ids": RoleNames(
        "The ids of the documents that should be retrieved, or {id: grade}.",
        "relevant_ids relevant_id reference_context_ids relevant_doc_ids expected_ids",
        likely=f"qrels|(?:relevant|positive|{_RIGHT}){_PASSAGE}?ids?",
        similar=f"relevant|(?:relevant|positive|{_RIGHT}){_PASSAGES}",
    ),
    "evidence": RoleNames("Quotes from the documents that answer the question: texts, or {text, source}.", "evidence"),
    "facts": RoleNames(
        "Statements that the answer must all make.",
        "facts expected_facts",
        similar=f"{_NEEDED}?(?:facts?|nuggets)|{_NEEDED}(?:points|claims|statements)|must(?:mention|state|say)",
    ),
    "expected_tools": RoleNames(
        "The tools that the app should call: names, or {name, args}.",
        "expected_tools expected_tool_calls reference_tool_calls",
        likely="expectedtool",
    ),
    "forbidden_ids": RoleNames(
        "Ids or sources that must not be retrieved. A * stands for any characters.",
        "forbidden_ids forbidden_id",
        similar=f"forbidden|{_BARRED}{_PASSAGES}|{_MUST_NOT}(?:retrieve|see){_PASSAGES}?",
    ),
    "contexts_must": RoleNames(
        "Metadata that every context must have, as in {tenant: acme}.",
        "contexts_must context_must",
        similar=f"{_PASSAGES}(?:must|should)(?:have|match|be)?|(?:required|allowed)(?:metadata|tenants?)|acl",
    ),
    "forbidden_tools": RoleNames(
        "Tools that the app must not call. A * stands for any characters.",
        "forbidden_tools forbidden_tool",
        similar=f"{_BARRED}tool(?:call)?s?|{_MUST_NOT}call(?:tools?)?",
    ),
    "must_pass": RoleNames(
        "The gate fails while this case is wrong, whatever main did.",
        "must_pass",
        similar="(?:must|should|has|needs?|required|always)(?:to)?(?:pass|be(?:right|correct))|blocking|blocker",
    ),
    "tags": RoleNames("Names of slices, for reports, `limits` and `--only`.", "tags tag category"),
    "group": RoleNames("Cases of one group count as one in the regression test.", "group"),
    "critical": RoleNames("The gate fails if this case breaks or errors.", "critical"),
    "unanswerable": RoleNames(
        "The right response is to refuse.",
        "unanswerable is_impossible",
        similar="(?:must|should|expect(?:ed|s)?)(?:refus|abstain|abstent|declin|noanswer).*|(?:is)?outofscope",
    ),
    "contains": RoleNames(
        "Texts that the answer must hold.",
        "contains must_contain must_include should_contain",
        similar=f"{_NEEDED}{_WORDS}",
    ),
    "not_contains": RoleNames(
        "Texts that the answer must not hold.",
        "not_contains must_not_contain must_not_include should_not_contain does_not_contain",
        similar=f"{_BARRED}{_WORDS}|{_MUST_NOT}(?:say|mention|state|include)",
    ),
    "regex": RoleNames("Patterns that the answer must match.", "regex"),
    "metadata": RoleNames("Anything else, for your own evaluators.", "metadata additional_metadata"),
    "answer": RoleNames(
        "What the app said, when the spec has no target.",
        "answer answers response actual_output actual_answer generated_answer output",
        likely=f"outputs|responses|reply|predictions?|pred|generation|completion|finalanswer|{_OF_AN_APP}{_REPLY}",
    ),
    "contexts": RoleNames(
        "What the app retrieved, when the spec has no target: texts, or {id, text}.",
        "contexts retrieved_contexts retrieved_context retrieval_context retrieved_docs retrieved_documents "
        "retrieved_chunks source_documents documents context",
        likely=f"retrieved{_PASSAGE}s?|retrieved(?:texts|results)?|retrievalresults",
        similar="docs|passages|chunks|sources|citations",
    ),
    "context_ids": RoleNames(
        "The ids of `contexts`, in the same order.", " ".join(CONTEXT_ID_KEYS), likely=f"{_FOUND}{_PASSAGE}?ids"
    ),
    "tool_calls": RoleNames("The tools that the recorded answer called, as [{name, args}].", "tool_calls tools_called"),
    "usage": RoleNames("The tokens and the cost of the recorded answer.", "usage token_usage token_cost"),
    "latency": RoleNames(
        "How many seconds the recorded answer took.", "latency completion_time", likely="latency(?:s|sec|seconds)"
    ),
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
    return bool(column and re.fullmatch(ROLES[role].likely, fold(column)))


def may_be(role: Role, column: str) -> bool:
    return bool(column and re.fullmatch(ROLES[role].similar, fold(column)))


@lru_cache(maxsize=4096)
def any_role_of(column: str) -> Role | None:
    """Returns the role for which the name is usual, or else likely."""
    return role_of(column) or next((role for role in ROLES if is_likely(role, column)), None)


def names_an_app(column: str) -> bool:
    """Tells whether the name says that an app wrote the answer, as `model_answer` does and `response` does not."""
    return any_role_of(column) == "answer" and re.match(f"{_OF_AN_APP}|generation", fold(column)) is not None


def misspelt_role(column: str) -> Role | None:
    """Returns the role whose name is a slip of the finger away, as `reference` is from `refrence`."""
    match = nearest(column, [name for name in NAMES if len(name) > 3], cutoff=0.89)
    is_own_word = fold(column) == "turn" or any_role_of(column)
    return NAMES[match] if match and abs(len(fold(match)) - len(fold(column))) < 2 and not is_own_word else None
