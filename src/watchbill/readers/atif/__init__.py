"""The Agent Trajectory Interchange Format, which Harbor and others write for many agents."""

from collections.abc import Iterator
from typing import Any

from watchbill.events import Event
from watchbill.readers.base import Reader
from watchbill.readers.documents import alone_or_listed, runs_in, text_field
from watchbill.readers.source import Source


def is_trajectory(value: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(value.get("steps"), list):
        return False
    if text_field(value, "schema_version").startswith("ATIF"):
        return True
    return "agent" in value and any(isinstance(step, dict) and "step_id" in step for step in value["steps"][:3])


def _read(source: Source) -> Iterator[Event]:
    from watchbill.readers.atif.trajectory import read

    return runs_in(source, is_trajectory, lambda document, name: read(document, name, source.path))


READER = Reader("atif", alone_or_listed(is_trajectory), _read)
