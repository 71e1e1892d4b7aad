"""The shape of a reader, and what several formats share."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from watchbill.events import Call, Event, Message, Prompt
from watchbill.readers.source import Source


class Reader(Struct, frozen=True):
    """Translates one format into events.

    `recognises` is asked about each of a file's first JSON values: a line, or the whole document.
    `find` lists the files that the client keeps on this machine: those of one project folder, or all for None.
    """

    format: str
    recognises: Callable[[Any], bool]
    read: Callable[[Source], Iterable[Event]]
    find: Callable[[str | None], Iterable[str]] | None = None


def text_of(content: object) -> str:
    """The text of a message body, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    if isinstance(content, dict):
        content = [content]
    if not isinstance(content, list):
        return ""
    parts = [part.get("text") if isinstance(part, dict) else part for part in content]
    return "\n".join([part for part in parts if isinstance(part, str)])


class Child:
    """A sub-agent's own transcript, let into its parent's one turn at a time.

    The files share no trustworthy clock, so a turn is placed where the parent hears its result.
    """

    def __init__(self, events: Iterable[Event]) -> None:
        self._events = iter(events)
        self._held: list[Event] = []

    def turn(self) -> Iterator[Event]:
        yield from self._held
        self._held, worked = [], False
        for event in self._events:
            if isinstance(event, Prompt) and event.human and worked:
                self._held = [event]
                return
            worked = worked or isinstance(event, Call | Message)
            yield event

    def rest(self) -> Iterator[Event]:
        yield from self._held
        yield from self._events


def is_within(folder: str, project: str) -> bool:
    return bool(folder) and os.path.normcase(os.path.join(folder, "")).startswith(
        os.path.normcase(os.path.join(project, ""))
    )
