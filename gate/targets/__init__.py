"""The user's app, however it is reached: question in, answer and retrieved contexts out."""

from gate.targets.opening import RecordedTarget, check_python_name, check_target, open_target
from gate.targets.options import HttpOptions, TargetOptions
from gate.targets.process import app_environment, check_secrets
from gate.targets.python import Evaluators, open_evaluators
from gate.targets.target import USUAL_CONCURRENCY, LiveTarget, Target, new_conversation
from gate.targets.worker.protocol import Conversation

__all__ = [
    "USUAL_CONCURRENCY",
    "Conversation",
    "Evaluators",
    "HttpOptions",
    "LiveTarget",
    "RecordedTarget",
    "Target",
    "TargetOptions",
    "app_environment",
    "check_python_name",
    "check_secrets",
    "check_target",
    "new_conversation",
    "open_evaluators",
    "open_target",
]
