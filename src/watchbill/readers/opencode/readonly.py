"""Opens another program's SQLite database, with what its write-ahead log holds, and writes nothing beside it.

A plain read-only connection would create the log and its shared-memory index, and leave both behind.
"""

import os
import sqlite3
from pathlib import Path

_LOG_HEADER, _FRAME_HEADER = 32, 24


def connect(path: str) -> sqlite3.Connection:
    file = Path(path).resolve()
    log = f"{file}-wal"
    has_log = os.path.isfile(log)
    if has_log and os.path.isfile(f"{file}-shm"):
        database = sqlite3.connect(f"{file.as_uri()}?mode=ro&readonly_shm=1", uri=True)
    elif has_log and os.path.getsize(log) > _LOG_HEADER:
        database = sqlite3.connect(":memory:")
        database.deserialize(_with_log(bytearray(file.read_bytes()), Path(log).read_bytes()))
    else:
        database = sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)
    database.text_factory = lambda data: data.decode(errors="replace")
    return database


def _with_log(image: bytearray, log: bytes) -> bytearray:
    """Apply the committed pages of a log that was copied without its index, which SQLite can't read in place."""
    size, salt = int.from_bytes(log[8:12]), log[16:24]
    last_page = (len(image) + len(log)) // max(size, 1)
    pending: dict[int, bytes] = {}
    for start in range(_LOG_HEADER, len(log) - _FRAME_HEADER - size + 1, _FRAME_HEADER + size):
        header = log[start : start + _FRAME_HEADER]
        page = int.from_bytes(header[:4])
        if header[8:16] != salt or not 0 < page <= last_page:  # What follows is left over from an earlier log.
            break
        pending[page] = log[start + _FRAME_HEADER : start + _FRAME_HEADER + size]
        if any(header[4:8]):  # The last frame of a transaction.
            image += bytes(max(0, max(pending) * size - len(image)))
            for number, content in pending.items():
                image[(number - 1) * size : number * size] = content
            pending.clear()
    image[18:20] = b"\1\1"  # The mark of a database without a log.
    return image
