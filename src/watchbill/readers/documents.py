"""For formats that save a run as one JSON document: each run of a file, and each item of a run."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from watchbill.events import Event
from watchbill.readers.source import ANY, Damage, Source, UnreadableError

T = TypeVar("T")
Json = dict[str, Any]


def runs_in(
    source: Source, is_run: Callable[[Any], bool], read: Callable[[Any, str], Iterator[Event]]
) -> Iterator[Event]:
    """A file holds one document, a list of them, or one on each line. `read` gets a name for a run that has none."""
    damaged: list[tuple[int, Damage]] = []
    run, count = "", 0
    for line, value in source.records(ANY):
        if isinstance(value, Damage):
            damaged.append((line, value))
            continue
        for document in filter(is_run, value if isinstance(value, list) and not is_run(value) else [value]):
            count += 1
            events = read(document, source.stem if count == 1 else f"{source.stem}#{count}")
            yield (start := next(events))
            yield from events
            run = start.run
    # A lost line was a run of its own, so it is reported where it can't touch another's verdicts.
    yield from (damage.gap(run, line) for line, damage in damaged if run)


def alone_or_listed(is_run: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: is_run(value) or (isinstance(value, list) and any(map(is_run, value[:3])))


def shaped(value: object, shape: type[T]) -> T | Damage:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        return Damage(f"has an unexpected shape ({error})")


def items_of(values: Iterable[object], shape: type[T]) -> list[tuple[int, T | Damage]]:
    """Each item is checked by itself, so that a broken one costs no other."""
    return [(number, shaped(value, shape)) for number, value in enumerate(values, 1)]


def document_at(path: str) -> Any:
    """The value in a file that belongs to the one being read, or None if it can't be had."""
    try:
        return next(Source(path).sample(), None)
    except (UnreadableError, OSError):
        return None


def field(value: Any, *path: str) -> Any:
    """For details that a run can do without: None unless every key on the way is there."""
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def first_of(fields: Json, names: tuple[str, ...]) -> Any:
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None


def text_field(value: Any, *path: str) -> str:
    return found if isinstance(found := field(value, *path), str) else ""


def objects_in(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def json_in(text: Any) -> Any:
    """The object or list that a string spells out. Anything else is returned as it is."""
    if isinstance(text, str) and text.startswith(("{", "[")):
        try:
            return ANY.decode(text)
        except (ValueError, msgspec.DecodeError, RecursionError):
            pass
    return text
