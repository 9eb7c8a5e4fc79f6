"""The table of judges, through which the spec's `judge:` block is read and its judge is opened."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Union

from pydantic import BeforeValidator

from gate.errors import MissingSecretError, OptionError
from gate.judges.base import Judge, JudgeOptions
from gate.judges.keyless.options import LocalOptions
from gate.judges.llm.options import LlmOptions


class JudgeKind(NamedTuple):
    options: type[JudgeOptions]
    open: Callable[[Any, Mapping[str, str], float | None], Judge]
    """Makes the judge from its options, the environment and the run's budget in US dollars."""


def _open_llm(options: LlmOptions, env: Mapping[str, str], budget_usd: float | None) -> Judge:
    from gate.judges.llm.judge import LlmJudge  # not at the top: reading a spec must stay quick

    return LlmJudge(options, env, budget_usd=budget_usd)


def _open_keyless(options: LocalOptions, env: Mapping[str, str], budget_usd: float | None) -> Judge:
    from gate.judges.keyless.judge import LocalJudge

    return LocalJudge(options)


JUDGES = {
    "llm": JudgeKind(LlmOptions, _open_llm),
    "local": JudgeKind(LocalOptions, _open_keyless),
    "nli": JudgeKind(LocalOptions, _open_keyless),
}

_NEED_NO_OPTIONS = tuple(
    kind for kind, row in JUDGES.items() if not any(key.is_required() for key in row.options.model_fields.values())
)


def open_judge(
    options: JudgeOptions, env: Mapping[str, str], *, allow_fallback: bool = True, budget_usd: float | None = None
) -> Judge:
    """Makes the judge that the options name or, when its secret is absent, the one that they name as a stand-in."""
    try:
        return JUDGES[options.kind].open(options, env, budget_usd)
    except MissingSecretError:
        if options.stand_in is None or not allow_fallback:
            raise
        return open_fallback(options, env)


def open_fallback(options: JudgeOptions, env: Mapping[str, str]) -> Judge:
    """Makes the judge that the options name as their stand-in."""
    judge = open_judge(_read_block(options.stand_in), env)
    judge.identity = judge.identity.replace(fallback=True)
    return judge


def _read_block(block: object) -> JudgeOptions:
    """Validates the block against one judge's options only, so that an error speaks of the judge that was meant."""
    if isinstance(block, JudgeOptions):
        return block
    if block is None or block in _NEED_NO_OPTIONS:
        block = {"kind": block or "local"}
    if not isinstance(block, Mapping):
        names = ", ".join(f"`{kind}`" for kind in _NEED_NO_OPTIONS)
        raise OptionError(f"must be {names}, or a mapping such as {{model: NAME}}")
    kind = block.get("kind", _implied_kind(block))
    if not isinstance(kind, str) or kind not in JUDGES:
        raise OptionError("has an unknown `kind`", f"use one of {', '.join(JUDGES)}")
    return JUDGES[kind].options.model_validate({**block, "kind": kind})


def _implied_kind(block: Mapping[str, object]) -> str:
    is_local = "model" not in block and (not block or not LocalOptions.model_fields.keys().isdisjoint(block))
    return "local" if is_local else "llm"


if TYPE_CHECKING:
    JudgeBlock = JudgeOptions
else:
    _AnyOptions = Union[*(row.options for row in JUDGES.values())]
    JudgeBlock = Annotated[
        _AnyOptions,
        BeforeValidator(_read_block, json_schema_input_type=Literal[*_NEED_NO_OPTIONS] | _AnyOptions | None),
    ]
