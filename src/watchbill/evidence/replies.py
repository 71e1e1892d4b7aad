"""Errors inside replies that a client calls successful."""

from typing import Any

import msgspec

from watchbill.evidence.detector import line_at
from watchbill.patterns import regex, words

_ERROR_TEXT = regex(
    r"(?i)\s*(?:<tool_use_error>|\w{0,30}(?:error|exception)\b ?[:(-]|error\b|fail(?:ed|ure)\b|traceback \(|unable to "
    r"|could not |cannot |(?:permission|access) denied|unauthori[sz]ed|forbidden|invalid |not found|mcp error|❌"
    r"|(?:HTTP(?:/[\d.]+)?|status(?: code)?:?) [45]\d\d\b|[45]\d\d [a-z]{3})"
)
_FAILED_STATES = words("error failed failure rejected denied declined bounced unauthorized forbidden invalid")
_ENVELOPES = ("body", "result", "data", "response", "content", "text")


def failure_in(reply: str) -> str:
    """The part of a reply that says it failed, or nothing."""
    if error := _ERROR_TEXT.match(reply, 0, 400):
        return line_at(reply, error.end() - 1)
    value = decoded(reply)
    return " ".join(reply[:300].split()) if _is_failure(value, 0) else ""


def decoded(text: str) -> Any:
    text = text.strip()
    if text.startswith("{'"):  # A Python dictionary, printed.
        text = (
            text.replace("'", '"').replace(": True", ": true").replace(": False", ": false").replace(": None", ": null")
        )
    try:
        return msgspec.json.decode(text) if text.startswith("{") else None
    except (msgspec.DecodeError, RecursionError):
        return None


def _is_failure(value: Any, depth: int) -> bool:
    if isinstance(value, str):
        value = decoded(value)
    if not isinstance(value, dict) or depth > 3:
        return False
    if any(value.get(name) is False for name in ("success", "ok", "succeeded", "sent", "accepted")):
        return True
    if any(
        value.get(name) not in (None, False, "", [], {}, "none") for name in ("error", "errors", "isError", "is_error")
    ):
        return True
    if any(value.get(name) == 0 for name in ("rows_affected", "rowsAffected", "affected_rows", "affectedRows")):
        return True
    for name in ("status", "status_code", "statusCode", "code", "result"):
        state = str(value.get(name)).lower()
        if state in _FAILED_STATES or (len(state) == 3 and state.isdecimal() and state[0] in "45"):
            return True
    return any(_is_failure(value.get(name), depth + 1) for name in _ENVELOPES)
