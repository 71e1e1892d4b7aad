"""The parts of a step that are read. Later schema versions only add fields."""

from typing import Any

from msgspec import Struct

from watchbill.readers.documents import Json


class ToolCall(Struct, gc=False):
    function_name: str
    arguments: Json | str | None
    tool_call_id: str | None = None


class Reference(Struct, gc=False):
    trajectory_id: str | None = None
    session_id: str | None = None
    trajectory_path: str | None = None


class Outcome(Struct, gc=False):
    source_call_id: str | None = None
    content: str | list[Any] | Json | None = None
    subagent_trajectory_ref: list[Reference] | None = None
    extra: Any = None


class Observation(Struct, gc=False):
    results: list[Outcome] | None = None


class Step(Struct, gc=False):
    source: str
    message: str | list[Any] | None = None
    timestamp: Any = None
    model_name: Any = None
    tool_calls: list[ToolCall] | None = None
    observation: Observation | None = None
    metrics: Any = None
    is_copied_context: bool | None = None
    extra: Any = None

    @property
    def outcomes(self) -> list[Outcome]:
        return (self.observation and self.observation.results) or []
