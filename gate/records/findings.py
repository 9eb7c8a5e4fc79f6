"""What all findings have in common, and who made them at what cost."""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny

from gate.records.base import Record


class Judgement(Record):
    holds: bool
    reason: str = ""
    confidence: float | None = None
    """The number from 0 to 1 that a keyless judge held against its cut-off. An LLM gives none."""


_BARE = {holds: Judgement(holds=holds) for holds in (False, True)}
SharedJudgement = Annotated[Judgement, AfterValidator(lambda one: _BARE[one.holds] if one in _BARE.values() else one)]
"""A field that keeps one copy of a bare yes or no, which most of an LLM's judgements are."""


class Claim(Judgement):
    """A statement that stands alone. It `holds` when the contexts support it."""

    text: str
    quote: str = ""
    """The words of the judged text that make the claim, where they differ from `text`."""


class Finding(Record):
    """What came of one request. A subclass gives `kind` a default, under which stored findings are read back."""

    kind: str
    not_english: bool = False
    """The keyless judge read the texts with its multilingual model, and could not measure their topic or nearness."""

    by_kind: ClassVar[dict[str, type["Finding"]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        Finding.by_kind[vars(cls)["kind"]] = cls


def _as_its_kind(stored: object) -> object:
    if not isinstance(stored, dict):
        return stored
    if (kind := Finding.by_kind.get(str(stored.get("kind")))) is None:
        raise ValueError("this ragate does not know its kind of finding")
    return kind.model_validate(stored)


AnyFinding = Annotated[SerializeAsAny[Finding], BeforeValidator(_as_its_kind)]
"""The type of a stored finding, which is read and written as the subclass that its `kind` names."""


class JudgeIdentity(Record):
    kind: str
    """Its row in `gate.judges.JUDGES`."""
    label: str
    """How reports name it: "keyless", or the model."""
    fingerprints: dict[str, str]
    """For each kind of request that it takes, a hash of all that shapes the reply: model, prompt, options."""
    free: bool = Field(default_factory=lambda given: given.get("kind") in ("local", "nli"))
    """It charges nothing. The default is for stored runs that do not say, which can only have had these free judges."""
    deterministic: bool
    """Asking again gives the same finding, so trials share findings."""
    fallback: bool = False
    """It stands in for the spec's judge, whose key is absent."""
    details: dict[str, str] = Field(default_factory=dict)
    """For people: embedding model, parameters, prompt version. Never a secret or a URL's credentials."""


class Usage(Record):
    requests: int = 0
    """Sent to an endpoint, retries and embeddings included."""
    embedding_requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """`None` when a model has no known price."""
    saved_requests: int = 0
    """Findings taken from the baseline or the cache instead of being asked for."""
