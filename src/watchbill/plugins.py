"""All that a third-party reader, evidence detector, rule or observable needs."""

from watchbill import events
from watchbill.evidence.detector import Detector, ToolUse
from watchbill.evidence.facts import Check, Effect, Fact, Hole, Scope, Write
from watchbill.evidence.shell.execution import Execution
from watchbill.progress.moments import Asked, Called, Judged, Said, TurnEnded
from watchbill.progress.view import RunView
from watchbill.readers import Damage, Reader, Source, UnreadableError
from watchbill.readers.source import ANY
from watchbill.rules import Breach, Observable, Observation, Rule, RuleError
from watchbill.tools import action_of, reply_of

__all__ = [
    "ANY",
    "Asked",
    "Breach",
    "Called",
    "Check",
    "Damage",
    "Detector",
    "Effect",
    "Execution",
    "Fact",
    "Hole",
    "Judged",
    "Observable",
    "Observation",
    "Reader",
    "Rule",
    "RuleError",
    "RunView",
    "Said",
    "Scope",
    "Source",
    "ToolUse",
    "TurnEnded",
    "UnreadableError",
    "Write",
    "action_of",
    "events",
    "reply_of",
]
