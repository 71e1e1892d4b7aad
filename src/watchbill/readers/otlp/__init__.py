"""OpenTelemetry traces. `exports` turns JSON into spans, and `translation` turns any spans into events."""

from collections.abc import Iterator
from typing import Any

from watchbill.events import Event
from watchbill.readers.base import Reader
from watchbill.readers.documents import alone_or_listed, field
from watchbill.readers.source import Source


def _is_export(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "resourceSpans" in value or "resource_spans" in value or field(value, "trace", "resourceSpans"):
        return True
    if field(value, "result", "resourceSpans") or ("traceID" in value and "spans" in value):
        return True
    listed = value.get("batches") or value.get("data")
    marks = ("scopeSpans", "instrumentationLibrarySpans", "traceID")
    return isinstance(listed, list) and any(field(each, mark) for each in listed[:3] for mark in marks)


def _read(source: Source) -> Iterator[Event]:
    from watchbill.readers.otlp.files import read

    return read(source)


READER = Reader("otlp", alone_or_listed(_is_export), _read)
