"""Has a model write and check cases, round by round, and keeps its replies in case the run is killed."""

import asyncio
import itertools
import json
import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from gate.answers.quotes import words_of
from gate.errors import CaseError, RagateError
from gate.files import discard, state_folder
from gate.generation import prompts
from gate.generation.drafts import Asked, Batch, Draft, DropReason, Kind
from gate.generation.passages import Material, Passage
from gate.generation.prompts import Audience, Review, WriterPrompt
from gate.llm import Llm, ReplyT
from gate.records.base import digest
from gate.records.cases import Case, Quote
from gate.records.findings import Usage

_UNANSWERABLE = 0.1
_TWO_PASSAGES = 0.25
"""Of the orders. The model may find no natural question for a pair, and then writes a plain fact."""
_CANDIDATES = 12
_REQUESTS_A_CASE = 2
_GRACE = 16
"""Requests beyond two for each kept case, after which a model that is not up to the work is asked no more."""
_ROUND = 48
_REVIEWED_AT_ONCE = 8
_NEAREST = 8
_ALL_SHOWN_UP_TO = 10_000
"""Characters. An unanswerable question is checked against the whole of documents that are no longer than this."""

Result = Draft | DropReason | None
"""`None` stands for a case that was left unfinished when the run had to stop."""


class Journal:
    """Keeps the model's replies on disk as they arrive, so that a run which was killed does not pay for them again."""

    def __init__(self, folder: Path, model: str, out: Path) -> None:
        """Opens the journal of this model's cases for the file `out`, in `.ragate/` under the spec's folder."""
        self._path = state_folder(folder) / f"generate-{digest(model, str(out.resolve()))[:12]}.jsonl"
        self._replies: dict[str, object] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError):  # a kill may have cut the line short
                self._replies.update(json.loads(line))

    def __len__(self) -> int:
        return len(self._replies)

    def get(self, key: str, kind: type[ReplyT]) -> ReplyT | None:
        with suppress(KeyError, ValidationError):
            return kind.model_validate(self._replies[key])
        return None

    def put(self, key: str, reply: ReplyT) -> ReplyT:
        self._replies[key] = reply.model_dump()
        with self._path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps({key: self._replies[key]}))
        return reply

    def discard(self) -> None:
        discard(self._path)


class Order(NamedTuple):
    kind: Kind
    passages: tuple[Passage, ...]


class Orders:
    """Hands out the orders, so that passages take turns and some of the cases are unanswerable."""

    def __init__(self, material: Material) -> None:
        self._material = material
        self._turns = deque(material.turns)
        self._unpaired = set(material.uncovered)
        self._made = Counter[Kind]()

    def take(self, size: int, kept: Sequence[Draft]) -> list[Order]:
        """Returns up to `size` orders. A passage has one turn among them, so its next can avoid the same question."""
        orders: list[Order] = []
        gaps = sum(draft.kind == "unanswerable" for draft in kept)
        while self._turns and len(orders) < size:
            passage = self._turns[0]
            if any(order.passages[0] is passage and order.kind != "unanswerable" for order in orders):
                break
            due = int(_UNANSWERABLE * (len(kept) + len(orders) + 1) + 0.5)
            # Documents that answer everything must not use up the requests, so each place gets two tries.
            if gaps < due and self._made["unanswerable"] < 2 * due:
                orders.append(Order("unanswerable", (passage,)))
                gaps += 1
            else:
                orders.append(self._answerable(self._turns.popleft()))
            self._made[orders[-1].kind] += 1
        return orders

    def _answerable(self, passage: Passage) -> Order:
        is_due = self._made["two passages"] + 1 <= _TWO_PASSAGES * (self._made.total() + 1)
        if is_due and passage in self._unpaired:
            for other in self._material.search(words_of(" ".join((*passage.headings, passage.text))), _CANDIDATES):
                if other in self._unpaired and other.place != passage.place:
                    self._unpaired -= {passage, other}
                    return Order("two passages", (passage, other))
        return Order("fact", (passage,))


@dataclass(frozen=True)
class Commission:
    """How many cases are wanted, of which model, and for whom."""

    count: int
    model: str
    audience: Audience
    budget_usd: float | None = None


class Writer:
    """Has the model write cases and check them, round by round, until there are enough."""

    def __init__(
        self, llm: Llm, commission: Commission, material: Material, existing: Sequence[Case], journal: Journal
    ) -> None:
        self._llm, self._commission, self._material, self._journal = llm, commission, material, journal
        self._asked = Asked(existing)
        self._questions: dict[Passage, list[str]] = defaultdict(list)
        self._batch = Batch()

    def estimate(self) -> tuple[int, Usage]:
        """Returns how many cases the passages allow, and what they would cost if none were dropped."""
        source, orders = Orders(self._material), list[Order]()
        drafts: list[Draft] = []
        while more := source.take(min(_ROUND, self._commission.count - len(orders)), drafts):
            orders += more
            drafts += map(_stand_in, more)
        quoting = [draft for draft in drafts if draft.evidence]
        sizes = [
            *(self._prompt(order).tokens for order in orders),
            *(prompts.review(part).tokens for part in _parts(quoting)),
            *(prompts.review_gap(draft, self._nearest(draft)).tokens for draft in drafts if not draft.evidence),
        ]
        costs = [self._llm.prices.cost(self._commission.model, size) for size in sizes]
        return len(orders), Usage(
            requests=len(sizes),
            input_tokens=sum(size.input for size in sizes),
            output_tokens=sum(size.output for size in sizes),
            cost_usd=None if None in costs else sum(filter(None, costs)),
        )

    async def write(self, usd_a_case: float | None, progress: Callable[[int, bool], None]) -> Batch:
        """Makes the cases. An error that ends the run is returned in the batch, with the cases that were finished.

        `progress` is told how many cases are written and not dropped, and whether a round of checks has just ended.
        """
        batch, source = self._batch, Orders(self._material)
        while batch.ended == "count" and len(batch.kept) < self._commission.count:
            drafts: list[Draft] = []
            # Dropped cases are replaced before the check, so that it is shared by as many as it can be.
            while len(drafts) < _REVIEWED_AT_ONCE and (size := self._round_size(drafts, usd_a_case)):
                if not (orders := source.take(size, [*batch.kept, *drafts])):
                    break
                drafts += await self._write_round(orders, len(batch.kept) + len(drafts), progress)
            if drafts:
                await self._check_round(drafts)
                progress(len(batch.kept), True)
            elif batch.ended == "count":
                batch.ended = "passages" if size else "requests"
        return batch

    def _round_size(self, unchecked: Sequence[Draft], usd_a_case: float | None) -> int:
        """Sizes a round so that its cases can be checked too, within the requests and the budget that are left."""
        if isinstance(self._batch.ended, RagateError):
            return 0
        made, count, usage = len(self._batch.kept) + len(unchecked), self._commission.count, self._llm.usage
        quoting = [draft for draft in unchecked if draft.evidence]
        requests = usage.requests + len(_parts(quoting)) + len(unchecked) - len(quoting)
        size = min(
            count - made,
            _ROUND,
            count - math.ceil(requests / _REQUESTS_A_CASE),
            _REQUESTS_A_CASE * made + _GRACE - requests,
        )
        if self._commission.budget_usd and usd_a_case:
            affordable = (self._commission.budget_usd - (usage.cost_usd or 0)) / usd_a_case
            size = min(size, max(1, int(affordable / 2)) - len(unchecked))
        return max(size, 0)

    async def _write_round(
        self, orders: Sequence[Order], done: int, progress: Callable[[int, bool], None]
    ) -> list[Draft]:
        written = itertools.count(done + 1)

        async def drafted(order: Order) -> Result:
            result = await self._draft(order)
            if isinstance(result, Draft):
                progress(next(written), False)
            return result

        drafts = []
        for draft in self._passing(await asyncio.gather(*map(drafted, orders))):
            for passage in draft.passages:
                self._questions[passage].append(draft.question)
            if self._asked.admit(draft):
                drafts.append(draft)
            else:
                self._batch.dropped["near duplicate"] += 1
        return drafts

    async def _check_round(self, drafts: Sequence[Draft]) -> None:
        quoting = [draft for draft in drafts if draft.evidence]
        unreviewed = [draft for draft in quoting if self._stored_review(draft) is None]
        gaps, _ = await asyncio.gather(
            asyncio.gather(*(self._review_gap(draft) for draft in drafts if not draft.evidence)),
            asyncio.gather(*(self._review_together(part) for part in _parts(unreviewed) if len(part) > 1)),
        )
        self._batch.kept += self._passing([*await asyncio.gather(*map(self._reviewed, quoting)), *gaps])

    def _passing(self, results: Sequence[Result]) -> list[Draft]:
        self._batch.dropped.update(result for result in results if isinstance(result, str))
        return [result for result in results if isinstance(result, Draft)]

    def _prompt(self, order: Order) -> WriterPrompt[Any]:
        asked = [question for passage in order.passages for question in self._questions.get(passage, ())]
        if order.kind == "unanswerable":
            return prompts.write_gap(order.passages[0], self._commission.audience, asked)
        return prompts.write(order.kind, order.passages, self._commission.audience, asked)

    async def _draft(self, order: Order) -> Result:
        reply = await self._ask_once(self._prompt(order))
        if isinstance(reply, prompts.Written):
            return prompts.read_written(reply, order.passages)
        if isinstance(reply, prompts.WrittenGap):
            return prompts.read_gap(reply, order.passages[0])
        return self._failure()

    async def _review_together(self, drafts: Sequence[Draft]) -> None:
        """Stores each case's review by itself, so that a resumed run finds it whatever cases it is then among."""
        if reply := await self._ask(prompts.review(drafts)):
            for review in reply.reviews:
                if 1 <= review.case <= len(drafts):
                    self._journal.put(_key(prompts.review([drafts[review.case - 1]])), review)

    def _stored_review(self, draft: Draft) -> Review | None:
        return self._journal.get(_key(prompts.review([draft])), Review)

    async def _reviewed(self, draft: Draft) -> Result:
        """Asks about a case alone if its shared review failed, so that a failed request costs one case at most."""
        if self._stored_review(draft) is None:
            await self._review_together([draft])
        review = self._stored_review(draft)
        return prompts.apply_review(draft, review) if review else self._failure()

    async def _review_gap(self, draft: Draft) -> Result:
        review = await self._ask_once(prompts.review_gap(draft, self._nearest(draft)))
        return prompts.apply_gap_review(draft, review) if review else self._failure()

    def _nearest(self, draft: Draft) -> list[Passage]:
        """Searches all documents for the passages that might answer a question which is meant to have no answer."""
        every = self._material.passages
        if len(every) <= _NEAREST or sum(len(passage.text) for passage in every) <= _ALL_SHOWN_UP_TO:
            return every
        by_question = self._material.search(words_of(draft.question), _NEAREST // 2)
        by_synonyms = self._material.search(words_of(f"{draft.question} {draft.search_words}"), _NEAREST)
        return list(dict.fromkeys([*draft.passages, *by_question, *by_synonyms]))[: _NEAREST + 1]

    async def _ask_once(self, prompt: WriterPrompt[ReplyT]) -> ReplyT | None:
        if stored := self._journal.get(_key(prompt), prompt.reply):
            return stored
        reply = await self._ask(prompt)
        return reply and self._journal.put(_key(prompt), reply)

    async def _ask(self, prompt: WriterPrompt[ReplyT]) -> ReplyT | None:
        """Returns the reply, or `None` if the request failed. After an error that ends the run, nothing is sent."""
        try:
            if not isinstance(self._batch.ended, RagateError):
                return await self._llm.ask(prompt.messages, prompt.reply, reply_tokens=prompt.reply_tokens)
        except CaseError as error:
            self._batch.first_failure = self._batch.first_failure or str(error)
        except RagateError as error:
            self._batch.ended = error
        return None

    def _failure(self) -> Result:
        return None if isinstance(self._batch.ended, RagateError) else "request failed"


def _key(prompt: WriterPrompt[ReplyT]) -> str:
    return digest(prompt.messages)


def _parts(drafts: Sequence[Draft]) -> list[Sequence[Draft]]:
    count = math.ceil(len(drafts) / _REVIEWED_AT_ONCE)
    return [drafts[start::count] for start in range(count)]


def _stand_in(order: Order) -> Draft:
    """Makes a draft of about the size that the order's will have."""
    quotes = tuple(Quote(text=passage.blocks[0].text[:200]) for passage in order.passages)
    words = quotes[0].text[:100]
    return Draft(words, order.passages, () if order.kind == "unanswerable" else quotes, words)
