"""GitHub Copilot CLI's event logs."""

import os
from collections.abc import Iterator
from typing import Any

from watchbill.readers.base import Reader, is_within
from watchbill.readers.copilot_cli.session import read, working_folder

_OPENING_TYPES = ("session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start")


def _recognises(row: Any) -> bool:
    return isinstance(row, dict) and row.get("type") in _OPENING_TYPES and isinstance(row.get("data"), dict)


def _owns(row: Any) -> bool:
    return isinstance(row, dict) and "." in str(row.get("type")) and isinstance(row.get("data"), dict)


def _find(project: str | None) -> Iterator[str]:
    from glob import escape, glob

    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    # Early versions had one file for each session, and no folder.
    for pattern in (os.path.join("*", "events.jsonl"), "*.jsonl"):
        for path in glob(os.path.join(escape(home), "session-state", pattern)):
            if project is None or is_within(working_folder(path), project):
                yield path


READER = Reader("copilot-cli", _recognises, read, _find, owns=_owns)
