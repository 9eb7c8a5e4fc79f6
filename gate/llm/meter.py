"""Counts the requests, tokens and dollars spent, and keeps them within the budget."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from gate.errors import RagateError
from gate.llm.prices import Prices, Tokens
from gate.records.findings import Usage


class BudgetError(RagateError):
    """The next request might cost more than is left."""


@dataclass(frozen=True)
class PlannedRequest:
    """A request about to be sent."""

    model: str
    most: Tokens
    """The most tokens that it can use."""
    embedding: bool = False
    is_limited: bool = True
    """The endpoint is told how many tokens the reply may have."""

    @property
    def model_key(self) -> str:
        """The spec's key that names the model."""
        return "judge.embeddings" if self.embedding else "judge.model"


class BilledReply(Protocol):
    """A reply that says how many tokens it used, and of which model."""

    @property
    def tokens(self) -> Tokens | None: ...

    @property
    def model(self) -> str: ...


class Meter:
    """Reserves the most that a request can cost before it is sent, so that parallel requests cannot overspend.

    Some endpoints ignore a token limit. Under a budget, requests therefore go one at a time until the model has
    replied, and a reply beyond its limit raises every later reservation.
    """

    def __init__(self, prices: Prices, models: Mapping[str, str], budget_usd: float | None) -> None:
        """`models` holds each model that may be paid for, with the spec's key that names it."""
        self._prices, self._models, self._budget = prices, models, budget_usd
        self._requests = self._embedding_requests = self._input_tokens = self._output_tokens = 0
        self._cost: float | None = 0.0
        self._charged = 0.0
        """What counts against the budget: the cost, plus the most that requests of unknown outcome can have cost."""
        self._held: list[float] = []
        self._has_replied = False
        self._overrun = 0
        """The tokens of the longest reply that passed its limit."""
        self._settled = asyncio.Event()
        self.notes: dict[str, None] = {}
        if budget_usd is not None and (model := self._unpriced()):
            raise RagateError(
                f'budget_usd cannot be kept, because "{model}" has no known price',
                key=models[model],
                fix=f'add `prices: {{"{model}": {{input: 0.5, output: 2}}}}` to judge, in dollars for a million tokens',
            )

    @property
    def usage(self) -> Usage:
        # Sending nothing costs nothing at any price, and a run that sent nothing need not load the prices.
        known = self._input_tokens > 0 or not self._requests or not self._unpriced()
        return Usage(
            requests=self._requests,
            embedding_requests=self._embedding_requests,
            input_tokens=self._input_tokens,
            output_tokens=self._output_tokens,
            cost_usd=self._cost if known else None,
        )

    @property
    def has_budget(self) -> bool:
        return self._budget is not None

    def reserve(self, planned: PlannedRequest) -> float | None:
        """Holds the most that the request can cost, and returns that amount.

        Returns None if it must wait for the requests in flight, which mostly cost less than they hold.
        """
        hold = 0.0
        if self._budget is not None:
            hold = self._ceiling(planned)
            fits = self._charged + sum(self._held) + hold <= self._budget
            if self._held and not (fits and (self._has_replied or planned.embedding)):
                return None
            if not fits:
                raise self._exhausted(self._budget, hold)
        self._held.append(hold)
        return hold

    async def next_settlement(self) -> None:
        self._settled.clear()
        await self._settled.wait()

    def count(self, planned: PlannedRequest) -> None:
        self._requests += 1
        self._embedding_requests += planned.embedding

    def settle(self, hold: float, charge: float) -> None:
        """Releases what `reserve` held, and charges the budget."""
        self._held.remove(hold)
        self._charged += charge
        self._settled.set()

    def record(self, planned: PlannedRequest, reply: BilledReply) -> float | None:
        """Adds a reply's tokens, and returns their cost if it is known."""
        cost = None
        self._has_replied |= not planned.embedding
        if (tokens := reply.tokens) is None:
            self.notes[f'The endpoint reports no token counts for "{planned.model}", so the cost is unknown.'] = None
        else:
            self._input_tokens += tokens.input
            self._output_tokens += tokens.output
            if tokens.output > planned.most.output:
                self._overrun = max(self._overrun, tokens.output)
            cost = self._prices.cost(planned.model, tokens)
            if cost is None and reply.model:  # an Azure deployment's reply names the model behind it
                cost = self._prices.cost(reply.model, tokens)
        self._cost = None if cost is None or self._cost is None else self._cost + cost
        return cost

    def _ceiling(self, planned: PlannedRequest) -> float:
        if not planned.is_limited:
            raise RagateError(
                "cannot be kept without a limit on reply tokens, which the endpoint rejects or the spec turns off",
                key="budget_usd",
                fix="remove it, or give judge.parameters a max_completion_tokens that the endpoint takes",
            )
        longest = 0 if planned.embedding else max(planned.most.output, 2 * self._overrun)
        return self._prices.ceiling(planned.model, replace(planned.most, output=longest)) or 0.0

    def _unpriced(self) -> str | None:
        return next((model for model in self._models if self._prices.cost(model, Tokens(input=1)) is None), None)

    def _exhausted(self, budget: float, hold: float) -> BudgetError:
        return BudgetError(
            f"stopped before overspending the budget of ${budget:g}: ${self._charged:.4f} is spent, "
            f"and the next request could cost up to ${hold:.4f}",
            key="budget_usd",
            fix="raise it, or run again with the same cache, which holds what was paid for",
        )
