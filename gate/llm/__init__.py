"""Asks a language model for structured replies and embeddings, with a limiter, retries and a budget.

The package knows nothing of what is asked. Its messages speak of "the judge" only because the spec names its model in
the `judge:` block, which is where a user mends a fault.
"""

from gate.llm.meter import BudgetError
from gate.llm.model import Llm
from gate.llm.prices import Prices, Tokens
from gate.llm.prompts import Message, ReplyT, json_schema
from gate.llm.providers import PROVIDERS, Provider

__all__ = ["PROVIDERS", "BudgetError", "Llm", "Message", "Prices", "Provider", "ReplyT", "Tokens", "json_schema"]
