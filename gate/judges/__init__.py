"""Judges read text and return typed findings: an LLM, or the keyless one on this machine."""

from gate.judges.base import Judge, JudgeOptions
from gate.judges.keyless.options import LocalOptions
from gate.judges.llm.options import LlmOptions
from gate.judges.table import JUDGES, JudgeBlock, open_judge

__all__ = ["JUDGES", "Judge", "JudgeBlock", "JudgeOptions", "LlmOptions", "LocalOptions", "open_judge"]
