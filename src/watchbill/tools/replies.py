"""How a call ended, from the frame that each client puts around a tool's output."""

from collections.abc import Callable

import msgspec
from msgspec import Struct

from watchbill.events import Action, Ending, Plan, Poll, Result, Shell
from watchbill.patterns import regex


class Reply(Struct, frozen=True, gc=False):
    """The fields of a Result that the reply's text decides."""

    ending: Ending
    output: str = ""
    exit_code: int | None = None
    job: str = ""
    log: str = ""

    def result(self, run: str, line: int, call: str) -> Result:
        return Result(run, line, call, self.ending, self.output, self.exit_code, self.job, self.log)


def exited(code: int, output: str) -> Reply:
    return Reply("error" if code else "ok", output, code)


_REFUSALS = (
    "The user doesn't want to",
    "[Request interrupted by user",
    "Permission for this",
    "Permission to use",
    "PreToolUse:",
    "Command blocked by",
    "exec command rejected",
    "patch rejected",
    "aborted by user",
    "rejected by user",
    "The user rejected",
    "User denied",
)
_CANCELLATIONS = ("<tool_use_error>Cancelled", "<tool_use_error>Sibling tool call")
_NEW_TASK = regex(r"Task #(\w+) created")
_BACKGROUND = regex(
    r"Command [^\n]{0,90}background(?:ed by user)? (?:with |\()ID: ([\w-]+)(?:[^\n]*? written to: (\S+))?"
)
_SAVED = regex(r"saved to: (\S+)")
_POLLED = regex(r"(?s)<(status|exit_code|output|stdout|stderr)>(.*?)(?:</\1>|\Z)")
_CODEX_STATE = regex(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)|^Process running with session ID (\d+)")
_LEADING_CODE = regex(r"(?:Error: )?Exit code:? (-?\d+)\n?")
_STATED_CODE = regex(r"(?i)(?:exit(?:ed with)?[ _](?:code|status)|return_?code)[\"':=> ]{1,4}(-?\d{1,4})")
_TIMED_OUT = regex(r"(?i)command timed out|timed out after")


def reply_of(action: Action | None, text: str, failed: bool | None = None) -> Reply:
    """`failed` is the client's own flag for the call, or None where the format has none."""
    if failed is not False and text.startswith(_REFUSALS):
        return Reply("refused", text)
    if failed and text.startswith(_CANCELLATIONS):
        return Reply("cancelled", text)
    if isinstance(action, Shell | Poll):
        for unframe in _FRAMES:
            if reply := unframe(text):
                return _timed_out(reply) if reply.ending == "error" else reply
        if failed is None:
            return _stated_status(text)
        return _timed_out(Reply("error", text)) if failed else exited(0, text)
    if isinstance(action, Plan) and (task := _NEW_TASK.match(text)):
        return Reply("ok", text, job=task[1])
    if failed is None and (reply := _codex_frame(text) or _json_frame(text)):
        return reply
    return Reply("error" if failed else "ok", text)


def _timed_out(reply: Reply) -> Reply:
    if reply.exit_code in (None, -1, 124, 137, 143) and _TIMED_OUT.search(reply.output[:200] + reply.output[-200:]):
        return Reply("timeout", reply.output)
    return reply


def _stated_status(text: str) -> Reply:
    """A home-made shell tool, which may state the status on its first or last line."""
    trimmed = text.strip()
    for line in (trimmed[:80].partition("\n")[0], trimmed[-80:].rpartition("\n")[2]):
        if (stated := _STATED_CODE.search(line)) and stated.start() < 24:
            return _timed_out(exited(int(stated[1]), text.replace(line, "", 1) if len(line) < 60 else text))
    return _timed_out(Reply("unknown", text))


def _claude_frame(text: str) -> Reply | None:
    if text.startswith(("Exit code", "Error: Exit code")) and (code := _LEADING_CODE.match(text)):
        return exited(int(code[1]), text[code.end() :])
    if text.startswith("Command ") and (job := _BACKGROUND.match(text)):
        return Reply("running", job=job[1], log=(job[2] or "").rstrip("."))
    if text.startswith("<persisted-output>") and (saved := _SAVED.search(text, 0, 600)):
        return Reply("ok", text, 0, log=saved[1])
    if text.startswith(("<retrieval_status>", "<status>")):
        fields = dict(_POLLED.findall(text))
        output = "".join(fields.get(name, "") for name in ("output", "stdout", "stderr"))
        if fields.get("exit_code", "").isdecimal():
            return exited(int(fields["exit_code"][:4]), output)
        return Reply("running" if fields.get("status") == "running" else "unknown", output)
    return None


def _codex_frame(text: str) -> Reply | None:
    if not text.startswith(("Chunk ID:", "Command: ", "Exit code: ", "Wall time:")):
        return None
    head, found, output = text.partition("\nOutput:")
    if not found or not (state := _CODEX_STATE.search(head)):
        return None
    output = output.removeprefix("\n")
    return Reply("running", output, job=state[2]) if state[2] else exited(int(state[1][:5]), output)


def _json_frame(text: str) -> Reply | None:
    if not text.startswith("{") or not _STATED_CODE.search(text):
        return None
    try:
        fields = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return None
    if isinstance(fields.get("metadata"), dict):
        fields |= fields["metadata"]
    code = next(
        (fields[name] for name in ("exit_code", "exitCode", "returncode", "return_code") if name in fields), None
    )
    parts = [fields[name] for name in ("output", "stdout", "stderr") if isinstance(fields.get(name), str)]
    return exited(code, "\n".join(filter(None, parts))) if isinstance(code, int) else None


_FRAMES: tuple[Callable[[str], Reply | None], ...] = (_codex_frame, _claude_frame, _json_frame)
