"""The kinds of request, one module each: what a judge is asked, and the finding that comes back.

Importing this package imports every module in it, which is what makes their findings readable from stored runs.
"""

import importlib
import pkgutil

from gate.metrics.requests.requests import ChatRequest, JudgeRequest, Request

__all__ = ["JUDGE_REQUESTS", "ChatRequest", "JudgeRequest", "Request"]

JUDGE_REQUESTS: dict[str, type[JudgeRequest]] = {
    member.kind: member
    for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    for member in vars(importlib.import_module(module.name)).values()
    if isinstance(member, type) and issubclass(member, JudgeRequest) and "kind" in vars(member)
}
"""Every request that a judge can be given, by kind."""
