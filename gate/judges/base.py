"""What every judge and its options offer. The defaults suit a judge that runs on this machine and costs nothing."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from gate.metrics.asking import JudgeRequest
from gate.records.base import Options
from gate.records.findings import Finding, JudgeIdentity, Usage


class JudgeOptions(Options):
    """The spec's `judge:` block. A subclass adds its keys, among them a `kind` that names its row of `JUDGES`."""

    if TYPE_CHECKING:  # as a field, it would come before the subclass's own keys wherever they are listed
        kind: str = ""

    @property
    def secret_names(self) -> tuple[str, ...]:
        """The variables whose values the judge sends, which must never be shown."""
        return ()

    @property
    def stand_in(self) -> str | None:
        """The kind of judge to use instead when a secret is absent."""
        return None

    @property
    def paid_model(self) -> str | None:
        """The model that texts are sent to, which the dashboard names before an upload is judged."""
        return None

    def address(self, env: Mapping[str, str]) -> str | None:
        """Returns the URL that the user gave for the judge, so that the action can forward a port on the runner."""
        return None


class Judge(ABC):
    """Reads text and returns typed findings. It caches none of them: the pipeline does.

    Making one must load no model and send nothing, because a run may find all that it needs in its baseline.
    """

    identity: JudgeIdentity
    """Says which requests it takes, and whether it is free and deterministic."""
    concurrency: int = 1
    """How many requests it works on at once. The pipeline keeps several times as many calls pending."""

    @abstractmethod
    async def judge(self, request: JudgeRequest) -> Finding:
        """Makes the finding. Many tasks call it at once. A `CaseError` fails the request, a `RagateError` the run."""

    async def warm_up(self) -> None:
        """Loads what its first request needs, off the event loop. It sends nothing, and leaves errors to `judge`."""
        return

    def notice(self, request: JudgeRequest) -> None:
        """Sees every request, also one whose finding is stored, so that its `notes` do not depend on the cache."""
        return

    @property
    def usage(self) -> Usage:
        """What it has spent so far."""
        return Usage(cost_usd=0.0)

    @property
    def notes(self) -> tuple[str, ...]:
        """Warnings for the report."""
        return ()

    def estimate(self, requests: Iterable[JudgeRequest]) -> Usage:
        """Returns what these requests would spend, without sending any."""
        return Usage(cost_usd=0.0)

    async def close(self) -> None:
        """Releases its connections and threads."""
        return
