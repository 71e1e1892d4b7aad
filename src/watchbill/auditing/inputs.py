"""The files to audit: those named, those in folders, standard input, and those that the clients keep."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from msgspec import Struct

from watchbill.auditing.extensions import installed
from watchbill.causes import reason_of
from watchbill.readers import all_readers

_SUFFIXES = (".jsonl", ".json", ".ndjson", ".traj", ".db")
_NOT_TRANSCRIPTS = (".meta.json",)
_NO_TRANSCRIPTS = (
    f"no transcripts were found in this folder: it has no {', '.join(_SUFFIXES[:-1])} or {_SUFFIXES[-1]} file, "
    "plain or packed as .gz or .zst"
)
_NOT_SEARCHED = frozenset({".git", "node_modules", ".venv", "__pycache__"})


class Input(Struct, frozen=True):
    """`named` files were asked for one by one. Each is reported, even when it is a copy of another."""

    path: str
    name: str
    named: bool
    size: int = 0
    modified: float = 0
    problem: str = ""  # why there is nothing to open


def _input(path: str, named: bool, name: str = "") -> Input:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return Input(path, _printable(path), named)
    journal = f"{path}-wal"  # A database's latest rows are in its journal.
    modified = max(
        status.st_mtime, os.path.getmtime(journal) if path.endswith(".db") and os.path.exists(journal) else 0
    )
    return Input(path, name or _printable(path), named, status.st_size, modified)


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _unusable(path: str, problem: str) -> Input:
    return Input(path, _printable(path), named=True, problem=problem)


def given(paths: Iterable[str], cleanup: ExitStack) -> Iterator[Input]:
    for path in paths:
        if path == "-" or (os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode)):
            yield _piped(path, cleanup)
        elif os.path.isdir(path):
            yield from _in_folder(path) or [_unusable(path, _NO_TRANSCRIPTS)]
        else:
            yield _input(path, named=True)


def _in_folder(folder: str) -> list[Input]:
    found: list[Input] = []

    def note_unlisted(error: OSError) -> None:
        found.append(_unusable(error.filename, f"the folder can't be read ({reason_of(error)})"))

    for parent, folders, names in os.walk(folder, onerror=note_unlisted):
        folders[:] = sorted(name for name in folders if name not in _NOT_SEARCHED)
        for name in sorted(names):
            plain, path = name.lower().removesuffix(".gz").removesuffix(".zst"), os.path.join(parent, name)
            if not plain.endswith(_SUFFIXES) or plain.endswith(_NOT_TRANSCRIPTS):
                continue
            # A pipe or a device would block. A file that can't even be looked at is kept, to be reported.
            if os.path.isfile(path) or not os.path.exists(path):
                found.append(_input(path, named=False))
    return found


def _piped(path: str, cleanup: ExitStack) -> Input:
    if path == "-" and (sys.stdin is None or sys.stdin.closed):
        return _unusable(path, "standard input is closed")
    try:
        return _input(_spool(path, cleanup), named=True, name=path)
    except OSError as error:
        return _unusable(path, f"it can't be read ({reason_of(error)})")


def _spool(path: str, cleanup: ExitStack) -> str:
    """A pipe can be read only once, and a file is read twice: first for its format."""
    import shutil
    import tempfile

    copy = os.path.join(cleanup.enter_context(tempfile.TemporaryDirectory()), "input")
    with open(copy, "wb") as target:
        shutil.copyfileobj(sys.stdin.buffer if path == "-" else cleanup.enter_context(open(path, "rb")), target)  # noqa: SIM115
    return copy


def discovered(project: str | None) -> list[Input]:
    """Oldest first."""
    paths = {path for reader in all_readers(installed().readers) if reader.find for path in reader.find(project)}
    return sorted((_input(path, named=False) for path in paths), key=lambda file: (file.modified, file.path))
