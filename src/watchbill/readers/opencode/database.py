"""OpenCode's SQLite database. It holds credentials too, so only three tables are read and no copy is saved."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from msgspec import Raw

from watchbill.events import Event
from watchbill.readers.opencode.readonly import connect
from watchbill.readers.opencode.rows import Session, Stored
from watchbill.readers.opencode.sessions import Store
from watchbill.readers.source import Damage, UnreadableError

_TABLES = "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('session', 'message', 'part')"
_SESSIONS = "SELECT id, parent_id, directory FROM session ORDER BY time_created, id"
_MESSAGES = "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"


def is_opencodes(path: str) -> bool:
    try:
        with closing(connect(path)) as database:
            return bool(database.execute(_TABLES).fetchone()[0] == 3)
    except sqlite3.Error as error:
        raise _unreadable(error) from None


def sessions_in(path: str) -> list[Session] | None:
    """None for a database that can't be read."""
    try:
        with closing(connect(path)) as database:
            return _sessions(database)
    except (sqlite3.Error, OSError):
        return None


def read(path: str) -> Iterator[Event]:
    try:
        with closing(connect(path)) as database:
            database.execute("BEGIN")  # The client may be writing: see one state of the file.
            yield from events_in(database)
    except sqlite3.Error as error:
        raise _unreadable(error) from None


def events_in(database: sqlite3.Connection) -> Iterator[Event]:
    return Store(_sessions(database), partial(_messages, database)).events()


def _unreadable(error: sqlite3.Error) -> UnreadableError:
    return UnreadableError(f"the database can't be read ({error})")


def _sessions(database: sqlite3.Connection) -> list[Session]:
    rows = database.execute(_SESSIONS)
    return [Session(str(id), str(parent) if parent else None, str(folder or "")) for id, parent, folder in rows]


def _messages(database: sqlite3.Connection, session: str) -> Iterator[Stored | Damage]:
    try:
        for message, info in database.execute(_MESSAGES, (session,)):
            yield Stored(Raw(info or b""), [Raw(part or b"") for (part,) in database.execute(_PARTS, (message,))])
    except sqlite3.DatabaseError as error:
        yield Damage(f"can't be read, nor can any later one ({error})")
