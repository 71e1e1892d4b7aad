"""All that a third-party reader or evidence detector needs."""

from watchbill import events
from watchbill.evidence.detector import Detector, ToolUse
from watchbill.evidence.facts import Check, Effect, Fact, Hole, Scope, Write
from watchbill.evidence.shell.execution import Execution
from watchbill.readers import Damage, Reader, Source, UnreadableError
from watchbill.readers.source import ANY
from watchbill.tools import action_of, reply_of

__all__ = [
    "ANY",
    "Check",
    "Damage",
    "Detector",
    "Effect",
    "Execution",
    "Fact",
    "Hole",
    "Reader",
    "Scope",
    "Source",
    "ToolUse",
    "UnreadableError",
    "Write",
    "action_of",
    "events",
    "reply_of",
]
