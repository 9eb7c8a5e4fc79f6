"""Prices tokens in dollars, by the spec's prices or else by those that genai-prices bundles."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from gate.llm.options import Price


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0
    cache_read: int = 0
    """Part of `input`, as `cache_write` is."""
    cache_write: int = 0


class Prices:
    def __init__(self, overrides: Mapping[str, Price], url: str) -> None:
        self._overrides = overrides
        self._url = url

    def cost(self, model: str, tokens: Tokens) -> float | None:
        """Returns what the tokens cost, or None if the model has no known price."""
        if price := self._overrides.get(model):
            cached = price.input if price.cached_input is None else price.cached_input
            fresh = tokens.input - tokens.cache_read
            return (fresh * price.input + tokens.cache_read * cached + tokens.output * price.output) / 1e6

        seller = _seller(model, self._url)
        return None if seller is None else _list_price(model, tokens, seller)

    def ceiling(self, model: str, tokens: Tokens) -> float | None:
        """Returns the most that the tokens can cost, since some providers charge extra for caching a prompt."""
        written = Tokens(tokens.input, tokens.output, cache_write=tokens.input)
        costs = [cost for cost in (self.cost(model, tokens), self.cost(model, written)) if cost is not None]
        return max(costs, default=None)


@cache
def _seller(model: str, url: str) -> str | None:
    """Finds the provider whose price list has the model."""
    import genai_prices

    # A gateway's address says nothing, so the name has to tell who sells the model. OpenAI's embedding models
    # do not tell, and a name with a tag (deepseek-r1:8b) is Ollama's own copy, which nobody sells.
    hints: list[dict[str, Any]] = [{"provider_api_url": url}]
    hints += [] if ":" in model else [{}, {"provider_id": "openai"}]
    for hint in hints:
        with suppress(LookupError):
            return genai_prices.calc_price(genai_prices.Usage(), model, **hint).provider.id
    return None


def _list_price(model: str, tokens: Tokens, seller: str) -> float | None:
    import genai_prices

    try:
        usage = genai_prices.Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
        )
        return float(genai_prices.calc_price(usage, model, provider_id=seller).total_price)
    except (LookupError, ValueError):  # counts that cannot be, such as negative ones
        return None
