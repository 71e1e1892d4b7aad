"""All that is known of a transcript's runs, as flat records with secrets masked."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from watchbill.auditing.files import audit_file
from watchbill.auditing.inputs import Input
from watchbill.engine import Setup
from watchbill.events import Event
from watchbill.progress.milestones import Segments
from watchbill.progress.moments import Moment
from watchbill.progress.view import RunView
from watchbill.redaction import MASK, mask
from watchbill.results import Skipped

Record = dict[str, Any]

_LISTS = {"claims": "verdict", "findings": "finding", "evidence": "evidence"}


def export_file(file: Input, setup: Setup, write: Callable[[Record], None]) -> Skipped | None:
    """Events are written as they are read. What was made of them follows, run by run."""
    segments: defaultdict[str, Segments] = defaultdict(Segments)

    def put(kind: str, run: str, fields: Record) -> None:
        write({"type": kind, "source": file.name, "run": run} | fields)

    def record(event: Event, order: int) -> None:
        fields = msgspec.to_builtins(event)
        own = {"id": f"e{order}", "event": fields.pop("type"), "line": fields.pop("line")}
        put("event", fields.pop("run"), own | {"data": _masked(fields)})
        segments[event.run].saw(order)

    def listen(moment: Moment, run: RunView) -> None:
        segments[run.id].take(moment, run.record.workspace.root, run.steps.has_open_steps)

    runs = audit_file(file, replace(setup, listener=listen, recorder=record))
    if isinstance(runs, Skipped):
        return runs
    for run in runs:
        fields = msgspec.to_builtins(run)
        lists = {kind: fields.pop(name) for name, kind in _LISTS.items()}
        lists["segment"] = [
            _masked(msgspec.to_builtins(each)) | {"first": f"e{each.first}", "last": f"e{each.last}"}
            for each in segments.pop(run.id, Segments()).all
        ]
        put("run", fields.pop("id"), fields)
        for kind, items in lists.items():
            for item in items:
                put(kind, run.id, item)
    return None


def _masked(value: Any, name: str = "") -> Any:
    """A field's name may be all that marks its value as a secret."""
    if isinstance(value, dict):
        return {key: _masked(each, str(key)) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(each, name) for each in value]
    if not isinstance(value, str) or len(value) < 4:
        return value
    is_secret = len(name) > 4 and mask(f"{name}=value1") != f"{name}=value1"
    return MASK if is_secret else mask(value)
