"""A file's spans, gathered into conversations. They may come in any order, and on any line."""

import os
from collections.abc import Iterable, Iterator
from itertools import count

from msgspec import Struct

from watchbill.events import Event, Gap
from watchbill.readers.archives import is_archive
from watchbill.readers.otlp.exports import spans_in
from watchbill.readers.otlp.spans import Span, conversation_of
from watchbill.readers.otlp.translation import events_of
from watchbill.readers.source import ANY, Damage, Source, UnreadableError

_HELD_WHOLE = 32 << 20


class _Trace(Struct, gc=False):
    """`conversation` is that of the earliest span to name one: a sub-agent may have its own."""

    conversation: tuple[int, str] | None = None
    last: int = 0
    is_closed: bool = False


def read(source: Source) -> Iterator[Event]:
    """A large file is read twice, first to learn where each conversation ends, so that only open ones are held."""
    is_small = os.path.getsize(source.path) < _HELD_WHOLE and not is_archive(source.head)
    kept = list(_spans(source)) if is_small else None
    traces, lost = _outline(kept or _spans(source))
    names = {key: trace.conversation[1] if trace.conversation else key for key, trace in traces.items()}
    ends = {names[key]: trace for key, trace in sorted(traces.items(), key=lambda each: each[1].last)}
    held: dict[str, list[Span]] = {}
    run, reported = "", 0
    for span in kept or _spans(source):
        if isinstance(span, Gap) or (name := names.get(span.trace)) is None:
            continue
        held.setdefault(name, []).append(span)
        if span.number == (end := ends[name]).last:
            # A root span is exported last, so what is lost after it belongs to another trace.
            doubts = [gap for gap in lost if gap.line < end.last or not end.is_closed]
            for event in events_of(held.pop(name), name, doubts):
                run, reported = name, max(reported, len(doubts))
                yield event
    if not run:
        raise UnreadableError("it is a trace, but has no span of a model, a tool or an agent")
    yield from (Gap(run, gap.line, gap.reason, damage=True) for gap in lost[reported:])


def _spans(source: Source) -> Iterator[Span | Gap]:
    numbers = count(1)
    for line, value in source.records(ANY):
        if isinstance(value, Damage):
            yield Gap("", next(numbers), value.gap("", line).reason)
            continue
        for number, span in spans_in(value, numbers):
            yield span.gap("", number, "span") if isinstance(span, Damage) else span


def _outline(spans: Iterable[Span | Gap]) -> tuple[dict[str, _Trace], list[Gap]]:
    traces: dict[str, _Trace] = {}
    lost = []
    for span in spans:
        if isinstance(span, Gap):
            lost.append(span)
            continue
        trace = traces.get(span.trace) or traces.setdefault(span.trace, _Trace())
        trace.last, trace.is_closed = span.number, not span.parent
        if (name := conversation_of(span)) and not (trace.conversation and trace.conversation[0] <= span.start):
            trace.conversation = span.start, name
    return traces, lost
