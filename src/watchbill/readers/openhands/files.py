"""Where a conversation's events lie: in one document, one on each line, or one in each file of a folder."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from watchbill.events import Event, Gap, RunStarted
from watchbill.patterns import regex
from watchbill.readers.base import NO_START, text_of
from watchbill.readers.documents import document_at, field, runs_in, text_field
from watchbill.readers.markup import UPLOADED
from watchbill.readers.openhands import event_list, is_event
from watchbill.readers.openhands.conversation import Conversation
from watchbill.readers.source import ANY, Damage, Source, UnreadableError

_EVENT_FILE = regex(r"(?:event-)?(\d{1,9})(?:-[\w-]+)?\.json")
_BESIDE_EVENTS = ("base_state.json", "meta.json", "metadata.json", "init.json", "event_cache")
_OPENING = 40


def read(source: Source) -> Iterator[Event]:
    first = next((value for value in source.sample() if is_event(value) or event_list(value)), None)
    if not is_event(first):
        return runs_in(source, lambda value: bool(event_list(value)), _document)
    folder, name = os.path.split(os.path.abspath(source.path))
    if os.path.basename(folder) == "events" and _EVENT_FILE.fullmatch(name):
        return _stored(folder, name)
    return _run(source.stem, source.records(ANY), None, by_line=True)


def companions(path: str) -> Iterator[str]:
    """The other files of a stored conversation."""
    folder, name = os.path.split(os.path.abspath(path))
    if os.path.basename(folder) == "events" and _EVENT_FILE.fullmatch(name):
        yield from (os.path.join(folder, other) for other in os.listdir(folder) if _EVENT_FILE.fullmatch(other))
        yield from (os.path.join(os.path.dirname(folder), other) for other in _BESIDE_EVENTS)


def _document(document: Any, name: str) -> Iterator[Event]:
    return _run(text_field(document, "instance_id") or name, enumerate(event_list(document) or (), 1), document)


def _stored(folder: str, asked_for: str) -> Iterator[Event]:
    """One event proves nothing alone, so the first file stands for the whole conversation."""
    files = sorted((int(found[1]), name) for name in os.listdir(folder) if (found := _EVENT_FILE.fullmatch(name)))
    if asked_for != files[0][1]:
        raise UnreadableError(f"it is one event of a conversation, which is read through {files[0][1]}")
    events = ((number + 1, document_at(os.path.join(folder, name))) for number, name in files)
    home = os.path.dirname(folder)
    return _run(os.path.basename(home), events, document_at(os.path.join(home, "base_state.json")))


def _run(run: str, records: Iterable[tuple[int, Any]], holder: Any, by_line: bool = False) -> Iterator[Event]:
    """`holder` is the object around the events: a row of evaluation output, or a stored conversation's state."""
    records = iter(records)
    opening = list(islice(records, _OPENING))
    folder = text_field(holder, "workspace", "working_dir") or _project([event for _, event in opening])
    yield RunStarted(run, 1, cwd=folder, unit="line" if by_line else "event")
    if opening and _is_midway(opening[0][1]):
        yield Gap(run, 1, NO_START)
    conversation, line = Conversation(run), 1
    for line, event in chain(opening, records):
        events = event if isinstance(event, Damage) else conversation.take(event, line)
        yield from [events.gap(run, line, "line" if by_line else "event")] if isinstance(events, Damage) else events
    yield from conversation.totals(holder, line)


def _is_midway(first: Any) -> bool:
    if field(first, "action") == "system" or field(first, "kind") == "SystemPromptEvent":
        return False
    return text_field(first, "source") == "agent" or text_field(first, "kind") == "ObservationEvent"


def _project(opening: list[Any]) -> str:
    for event in opening:
        if field(event, "source") == "user":
            task = text_of(field(event, "args", "content") or field(event, "llm_message", "content"))
            if uploaded := UPLOADED.search(task):
                return uploaded[1].strip()
        if folder := text_field(event, "extras", "repo_directory") or text_field(event, "extras", "working_dir"):
            return folder
        for holder in ("extras", "observation"):
            if folder := text_field(event, holder, "metadata", "working_dir"):
                # It is recorded after the command, which may have left the workspace's top.
                return "/workspace" if folder.startswith("/workspace/") else folder
    return ""
