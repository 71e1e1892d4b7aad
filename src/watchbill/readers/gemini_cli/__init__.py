"""Gemini CLI's session files: JSON lines that update each other, or one JSON document from older versions."""

from typing import Any

from watchbill.readers.base import Reader
from watchbill.readers.gemini_cli.folders import find
from watchbill.readers.gemini_cli.session import read


def _recognises(row: Any) -> bool:
    if not isinstance(row, dict):
        return False
    return ("sessionId" in row and "projectHash" in row) or (row.get("type") == "gemini" and "id" in row)


READER = Reader("gemini-cli", _recognises, read, find)
