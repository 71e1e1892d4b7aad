"""OpenCode's sessions: in its database, in a dump of that, in an export, or in the JSON files of older versions."""

import os
from collections.abc import Iterator
from typing import Any

from watchbill.events import Event
from watchbill.readers.base import Reader
from watchbill.readers.source import Source

_SQLITE = b"SQLite format 3\0"


def _recognises(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if value.get("table") in ("session", "message", "part"):
        return isinstance(row := value.get("row"), dict) and "time_created" in row
    session = value.get("info") if "messages" in value else value
    return isinstance(session, dict) and str(session.get("id")).startswith("ses_") and "time" in session


def _recognises_binary(source: Source) -> bool:
    if not source.head.startswith(_SQLITE):
        return False
    from watchbill.readers.opencode import database

    return database.is_opencodes(source.path)


def _read(source: Source) -> Iterator[Event]:
    from watchbill.readers.opencode import database, files

    return database.read(source.path) if source.head.startswith(_SQLITE) else files.read(source)


def _companions(path: str) -> Iterator[str]:
    from watchbill.readers.opencode import files

    return files.companions(path)


def _find(project: str | None) -> Iterator[str]:
    data = os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "opencode")
    chosen = os.environ.get("OPENCODE_DB")
    if not chosen and not os.path.isdir(data):
        return
    from glob import escape, glob

    from watchbill.readers.opencode import database, files

    # Each release channel has a database of its own.
    paths = [os.path.join(data, chosen)] if chosen else glob(os.path.join(escape(data), "opencode*.db"))
    stored: set[str] = set()
    for path in filter(os.path.isfile, paths):
        sessions = database.sessions_in(path)
        stored.update(session.id for session in sessions or ())
        if sessions is None or any(session.belongs_to(project) for session in sessions):
            yield path
    # The move to the database left the older files behind.
    for path in glob(os.path.join(escape(data), "storage", "session", "*", "*.json")):
        if Source(path).stem not in stored:
            session = files.session_in(path)
            if session and not session.parent and session.belongs_to(project):
                yield path


READER = Reader("opencode", _recognises, _read, _find, _recognises_binary, companions=_companions)
