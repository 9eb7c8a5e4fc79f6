"""The cases of a test set, their access rules, and the answers that an app gives to them."""

from typing import Annotated, Literal
from weakref import WeakValueDictionary

from pydantic import AfterValidator, Field, JsonValue

from gate.records.base import DROPPED, HASHED, PUBLIC, WITHHELD, Declared, DeclaredWithUse, Record, Use

WITHHELD_TEXT = "(withheld: an access rule forbids what was retrieved, or cannot be checked)"
"""Stands in for such a passage and for the answer that was written from it, in every report and stored file."""


class Requirement(Declared):
    """A key of metadata that every context must have, with one of these values."""

    key: Annotated[str, HASHED]
    values: Annotated[tuple[str, ...], HASHED]


class Breach(Declared):
    """One way in which an answer's contexts break an access rule, or cannot be shown to keep it."""

    kind: Annotated[Literal["forbidden", "other_value", "no_value", "no_id", "no_contexts", "unknown"], PUBLIC]
    """`unknown` is for a passage whose rule or whose metadata was not stored, so that nobody can tell."""
    context: Annotated[str | None, HASHED] = None
    """The id or source of the passage."""
    required: Annotated[Requirement | None, HASHED] = None
    found: Annotated[tuple[str, ...], HASHED] = ()
    """The values that the passage has under the required key."""
    by_main: Annotated[bool, PUBLIC] = False
    """The rule is one that main has, and that this change removes."""
    turn: Annotated[str | None, PUBLIC] = None
    """The id of an earlier turn of the conversation, if it happened there."""


JsonMapping = dict[str, JsonValue]
Speaker = Literal["user", "assistant", "system"]

BY_MODEL, BY_RULE = "model-generated", "rule-generated"
"""What `ragate generate` writes as the `origin` in a case's metadata."""

_LABEL = Use(sent=False, shapes=())
_ASKED = Use(sent=True, shapes="everything")
_READ_REFERENCE = ("retrieval", "reference", "similarity", "rubric", "function", "exact_match", "token_f1")
_READ_RELEVANT_IDS = ("function", "recall_at_k", "precision_at_k", "mrr", "ndcg")


class Checks(Declared):
    """What an answer's text must and must not hold. `contains` and `not_contains` ignore letter case."""

    contains: Annotated[tuple[str, ...], HASHED] = ()
    not_contains: Annotated[tuple[str, ...], HASHED] = ()
    regex: Annotated[tuple[str, ...], HASHED] = ()


class ChatMessage(Declared):
    """One earlier turn of a conversation."""

    role: Annotated[Speaker, PUBLIC]
    content: Annotated[str, HASHED]


class Quote(Declared):
    """Words from the documents that answer a case's question."""

    text: Annotated[str, HASHED]
    source: Annotated[str | None, HASHED] = None
    """The document that they come from."""


class ToolCall(Declared):
    """A call of one of the app's tools. In a case's `expected_tools`, only the arguments that are given must match."""

    name: Annotated[str, PUBLIC]
    args: Annotated[JsonMapping, HASHED] = Field(default_factory=dict)


class AppUsage(Record):
    """What the app spent on one model for one answer. What it does not report is `None`."""

    model: str | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    """The part of `input_tokens` that was read from the provider's cache."""
    output_tokens: int | None = None
    total_tokens: int | None = None
    cost_usd: float | None = None
    """As the app reports it, or else priced as the judge's tokens are."""


class Case(DeclaredWithUse):
    """A question, and what is expected of its answer. Each field declares its `Privacy` and its `Use`.

    A field that is added needs a default. It enters a case's digests only where it differs from that default, so the
    digests in stored baselines stay valid.
    """

    id: Annotated[str, PUBLIC, _LABEL]
    question: Annotated[str, HASHED, _ASKED]
    history: Annotated[tuple[ChatMessage, ...], HASHED, _ASKED] = ()
    """The turns before the question. In a played conversation it lacks the replies, which the app has yet to give."""
    conversation: Annotated[str | None, PUBLIC, _LABEL] = None
    """The name of the conversation that is played to the app, turn by turn, with this case as one of its turns."""
    reference: Annotated[tuple[str, ...], HASHED, Use(sent=False, shapes=_READ_REFERENCE)] = ()
    """Accepted answers; the best match counts."""
    relevant_ids: Annotated[tuple[str, ...], HASHED, Use(sent=False, shapes=_READ_RELEVANT_IDS)] = ()
    grades: Annotated[tuple[float, ...], PUBLIC, Use(sent=False, shapes=("ndcg",))] = ()
    """How relevant each of `relevant_ids` is, in their order. Empty when all are equally so."""
    evidence: Annotated[tuple[Quote, ...], HASHED, Use(sent=False, shapes=("evidence_recall",))] = ()
    facts: Annotated[tuple[str, ...], HASHED, Use(sent=False, shapes=("facts",))] = ()
    """Statements that the answer must all make."""
    forbidden_ids: Annotated[tuple[str, ...], HASHED, Use(sent=False, shapes=("access",))] = ()
    """Ids or sources that must not be retrieved. A `*` stands for any characters."""
    contexts_must: Annotated[tuple[Requirement, ...], HASHED, Use(sent=False, shapes=("access",))] = ()
    expected_tools: Annotated[tuple[ToolCall, ...], HASHED, Use(sent=False, shapes=("tool_recall",))] = ()
    """Calls that the app should make, in any order."""
    forbidden_tools: Annotated[tuple[str, ...], PUBLIC, _LABEL] = ()
    """Names of tools that the app must not call. A `*` stands for any characters."""
    must_pass: Annotated[bool, PUBLIC, _LABEL] = False
    by_rule: Annotated[bool, PUBLIC, Use(sent=False, shapes="everything")] = False
    """The question was made by rule from its quote's own words, as `origin: rule-generated` in the metadata says."""
    tags: Annotated[tuple[str, ...], PUBLIC, _LABEL] = ()
    group: Annotated[str | None, PUBLIC, _LABEL] = None
    critical: Annotated[bool, PUBLIC, _LABEL] = False
    unanswerable: Annotated[bool, PUBLIC, Use(sent=False, shapes="everything")] = False
    checks: Annotated[Checks | None, HASHED, Use(sent=False, shapes=("function", "checks"))] = None
    metadata: Annotated[JsonMapping, HASHED, _LABEL] = Field(default_factory=dict)
    """The user's own columns. An edit counts only for an evaluator that takes it, and not in the case's digest."""
    inputs: Annotated[JsonMapping, HASHED, _ASKED] = Field(default_factory=dict)
    """A LangSmith example's inputs, under their own keys. The app gets them along with `question`."""
    reference_outputs: Annotated[JsonMapping, HASHED, Use(sent=False, shapes=("function",))] = Field(
        default_factory=dict
    )
    """A LangSmith example's outputs, under their own keys, for users' evaluators."""

    @property
    def has_access_rules(self) -> bool:
        return bool(self.forbidden_ids or self.contexts_must)

    @property
    def has_hard_rules(self) -> bool:
        return self.has_access_rules or self.must_pass or bool(self.forbidden_tools)

    def further_inputs(self) -> JsonMapping:
        """Returns the fields that are sent beside `question` and `inputs`, leaving out those at their default."""
        fields = type(self).model_fields
        names = {
            name
            for name, use in self.uses.items()
            if use.sent
            and name not in ("question", "inputs")
            and getattr(self, name) != fields[name].get_default(call_default_factory=True)
        }
        return self.model_dump(mode="json", include=names) if names else {}

    def app_inputs(self, question_key: str = "question") -> JsonMapping:
        """Returns all that the app is told of this case: the fields that are declared as sent, and no others."""
        return {**self.inputs, **self.further_inputs(), question_key: self.question}


class Context(Declared):
    """One passage that the app retrieved."""

    id: Annotated[str | None, HASHED] = None
    text: Annotated[str, HASHED]
    metadata: Annotated[JsonMapping, DROPPED] = Field(default_factory=dict)
    """Kept only when the spec has a Python evaluator, which may read it."""
    names: Annotated[tuple[str, ...], DROPPED] = ()
    """Its other ids and its sources, kept only for a case that has access rules."""
    labels: Annotated[dict[str, tuple[str, ...]], DROPPED] = Field(default_factory=dict)
    """Its metadata as texts. Only the keys that the case's `contexts_must` names are stored."""
    digest: Annotated[str | None, DROPPED] = None
    """Of a passage that breached a rule: a hash of the text that was withheld, by which it is found in other runs."""


_PASSAGES: WeakValueDictionary[str, Context] = WeakValueDictionary()


def shared_contexts(contexts: tuple[Context, ...] | None) -> tuple[Context, ...] | None:
    """Keeps one copy of a passage in memory, however many answers of a run and its baseline retrieved it."""
    return contexts and tuple(
        known if (known := _PASSAGES.setdefault(one.text, one)) == one else one for one in contexts
    )


class Citation(Declared):
    """One source in the `citations` that an app returned beside its answer."""

    names: Annotated[tuple[str, ...], HASHED] = Field(min_length=1)
    """What the app calls it: a number, an id, a file, an address, a title or a quote."""
    sentence: Annotated[str, HASHED] = ""
    """The words of the answer that it backs. Without them, it backs the whole answer."""
    label: Annotated[str, HASHED] = ""
    """The number by which marks in the answer refer to it."""


class Answer(Declared):
    """What the app said to one question, or why it said nothing."""

    text: Annotated[str, HASHED] = ""
    contexts: Annotated[tuple[Context, ...] | None, HASHED, AfterValidator(shared_contexts)] = None
    """In rank order. `None`: the app does not say what it retrieved. Empty: it retrieved nothing."""
    latency: Annotated[float | None, PUBLIC] = None
    error: Annotated[str | None, WITHHELD] = None
    """Why the app gave no answer: it raised, hung or died."""
    refused: Annotated[bool | None, PUBLIC] = None
    """The app's own word on whether it declined. Without it, the wording tells."""
    citations: Annotated[tuple[Citation, ...], HASHED] = ()
    source_names: Annotated[tuple[tuple[str, ...], ...], HASHED] = ()
    """For each context, the names other than its id by which this answer may be citing it, such as its file."""
    history: Annotated[tuple[ChatMessage, ...], HASHED] = ()
    """In a played conversation, the turns that led to this answer, with the app's own replies."""
    outputs: Annotated[JsonMapping, DROPPED] = Field(default_factory=dict)
    """The app's further outputs, kept only when the spec has a Python evaluator."""
    tool_calls: Annotated[tuple[ToolCall, ...] | None, HASHED] = None
    """In the order made, also before an error. `None`: the app does not say. Empty: it called no tool."""
    usage: Annotated[tuple[AppUsage, ...], PUBLIC] = ()
    """One entry for each model that the app used."""
    breaches: Annotated[tuple[Breach, ...], HASHED] = ()
    """An answer that has any is withheld: it has lost its text, and that of the passages at fault."""
    censored: Annotated[bool, PUBLIC] = False
    """A secret was masked or a passage withheld, so this is not the text that was scored, and is not scored again."""


class Dataset(Record):
    """A test set as it was read from a file."""

    cases: tuple[Case, ...]
    answers: dict[str, Answer] = Field(default_factory=dict)
    """Answers that the rows hold, by case id."""
    notes: tuple[str, ...] = ()
    """Choices that the reader made and the user should know of."""
    columns: dict[str, str] = Field(default_factory=dict)
    """The column that each field was read from, in the first file."""
    unused: tuple[str, ...] = ()
    """The columns that have values, and neither play a role nor reach the app."""
    suggested: dict[str, str] = Field(default_factory=dict)
    """For a field that no column plays, an unused column that may hold it."""
    reading: str = ""
    """One line that says which column was read as what, and which were not used."""
    retrieval_only: bool = False
    """Whether the rows hold what the app retrieved, and not what it said."""
