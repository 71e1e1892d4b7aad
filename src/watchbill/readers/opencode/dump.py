"""A dump of OpenCode's database, one `{"table": …, "row": …}` on each line.

It lists table after table, so it can't be judged as it streams by. It goes into a temporary database, which keeps
memory flat and is then read like the real one.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import msgspec
from msgspec import Raw, Struct

from watchbill.events import Event
from watchbill.readers.base import decode_item
from watchbill.readers.figures import number_of
from watchbill.readers.opencode.database import events_in
from watchbill.readers.source import Damage, Source

_SCHEMA = """
CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_created);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
CREATE TABLE part (id INTEGER PRIMARY KEY, message_id, session_id, time_created, data);
"""
# A row whose owner's line is damaged gets a blank owner, so that it isn't lost too.
_FINISH = """
CREATE INDEX parts ON part (message_id);
INSERT INTO message SELECT message_id, session_id, min(time_created), NULL FROM part
    WHERE message_id NOT IN (SELECT id FROM message) GROUP BY message_id;
CREATE INDEX messages ON message (session_id, time_created, id);
INSERT OR IGNORE INTO session SELECT session_id, NULL, '', min(time_created) FROM message GROUP BY session_id;
"""
_ADD_PART = "INSERT INTO part VALUES (?, ?, ?, ?, ?)"


class _Row(Struct, gc=False):
    id: str = ""
    parent_id: str | None = None
    directory: str = ""
    session_id: str = ""
    message_id: str = ""
    time_created: Any = 0
    data: Raw = Raw()


class _Line(Struct, gc=False):
    table: str
    row: _Row


_LINE = msgspec.json.Decoder(_Line)
_TEXT = msgspec.json.Decoder(str)


def read(source: Source) -> Iterator[Event]:
    with closing(sqlite3.connect("")) as database:
        database.executescript(_SCHEMA)
        _load(source, database)
        database.executescript(_FINISH)
        yield from events_in(database)


def _load(source: Source, database: sqlite3.Connection) -> None:
    damaged: list[int] = []
    part = _Row()
    time = 0.0

    def place_damage() -> None:
        """A damaged line may have been a part. It counts as one, beside its neighbour."""
        database.executemany(
            _ADD_PART, [(at, part.message_id, part.session_id, part.time_created, b"") for at in damaged]
        )
        damaged.clear()

    for number, line in source.records(_LINE):
        if isinstance(line, Damage):
            damaged.append(number)
            continue
        row = line.row
        # A row with an odd time keeps its place after the row before it.
        time = row.time_created = float(number_of(row.time_created) or time)
        if line.table == "part":
            part = row
            if damaged:
                place_damage()
            database.execute(_ADD_PART, (number, row.message_id, row.session_id, row.time_created, _json(row.data)))
        elif line.table == "message":
            values = (row.id, row.session_id, row.time_created, _json(row.data))
            database.execute("REPLACE INTO message VALUES (?, ?, ?, ?)", values)
        elif line.table == "session":
            database.execute(
                "REPLACE INTO session VALUES (?, ?, ?, ?)", (row.id, row.parent_id, row.directory, row.time_created)
            )
    part.session_id = part.session_id or source.stem
    place_damage()


def _json(data: Raw) -> bytes:
    """The column holds JSON text, which a dump may or may not have parsed."""
    content = bytes(data)
    text = decode_item(content, _TEXT) if content.startswith(b'"') else None
    return text.encode() if isinstance(text, str) else content
