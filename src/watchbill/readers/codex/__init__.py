"""Codex's rollout files."""

import os
from collections.abc import Iterator
from typing import Any

from watchbill.readers.base import Reader, is_within
from watchbill.readers.codex.rollout import read, working_folder

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")


def _recognises(row: Any) -> bool:
    if not isinstance(row, dict):
        return False
    if row.get("type") in _ENVELOPES:
        return "payload" in row
    # The first rollouts had a bare header, and no envelope around their items.
    return row.get("record_type") == "state" or {"id", "timestamp", "instructions"} <= row.keys()


def _owns(row: Any) -> bool:
    """The bare items of the first rollouts look like chat messages."""
    if not isinstance(row, dict):
        return False
    return "payload" in row or row.get("type") in ("message", "function_call", "function_call_output")


def _find(project: str | None) -> Iterator[str]:
    from glob import escape, glob

    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    for folder in ("sessions", "archived_sessions"):
        for path in glob(os.path.join(escape(home), folder, "**", "rollout-*.jsonl*"), recursive=True):
            if project is None or is_within(working_folder(path), project):
                yield path


READER = Reader("codex", _recognises, read, _find, owns=_owns, own_types=frozenset(_ENVELOPES))
