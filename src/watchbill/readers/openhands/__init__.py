"""OpenHands: event lists of the application and of the newer SDK, evaluation output, and stored conversations."""

from collections.abc import Iterator
from typing import Any

from watchbill.events import Event
from watchbill.readers.base import Reader
from watchbill.readers.source import Source

_EVENT_LISTS = ("history", "trajectory", "events", "items")
_SDK_KINDS = ("SystemPromptEvent", "MessageEvent", "ActionEvent", "ObservationEvent", "ConversationStateUpdateEvent")


def is_event(value: Any) -> bool:
    if not isinstance(value, dict) or "source" not in value:
        return False
    if "action" in value and "args" in value:
        return True
    return ("observation" in value and "extras" in value) or value.get("kind") in _SDK_KINDS


def event_list(value: Any) -> list[Any] | None:
    """The events in a document. The first evaluation files hold them in pairs of action and observation."""
    for items in [value.get(name) for name in _EVENT_LISTS] if isinstance(value, dict) else [value]:
        if isinstance(items, list) and items:
            if any(map(is_event, items[:3])):
                return items
            if isinstance(items[0], list) and len(items[0]) == 2 and any(map(is_event, items[0])):
                return [event for pair in items for event in (pair if isinstance(pair, list) else [pair])]
    return None


def _recognises(value: Any) -> bool:
    if is_event(value) or event_list(value):
        return True
    return isinstance(value, list) and any(isinstance(each, dict) and event_list(each) for each in value[:3])


def _read(source: Source) -> Iterator[Event]:
    from watchbill.readers.openhands.files import read

    return read(source)


def _companions(path: str) -> Iterator[str]:
    from watchbill.readers.openhands.files import companions

    return companions(path)


READER = Reader("openhands", _recognises, _read, companions=_companions)
