"""What still fails, and what was tried without success."""

from msgspec import Struct

from watchbill.events import Shell
from watchbill.evidence.facts import Check, Effect, Write
from watchbill.evidence.paths import relative
from watchbill.evidence.recent import Recent
from watchbill.patterns import regex
from watchbill.progress.brief.excerpts import excerpt
from watchbill.progress.moments import Called
from watchbill.verdicts import Record
from watchbill.verdicts.entries import Entry
from watchbill.verdicts.failures import name
from watchbill.verdicts.scopes import covers

# These only look, and a status of 1 is their answer.
_ASKING = (
    "sed -n",
    "head ",
    "tail ",
    "grep",
    "rg ",
    "diff",
    "test ",
    "[ ",
    "which",
    "command -v",
    "pgrep",
    "ls ",
    "find ",
    "cat ",
    "git diff",
)
_TROUBLE = regex(r"(?i)error|fatal|fail|exception|denied|not found|no such|no module|no matching|cannot|can't|invalid")
_KEPT = 20


class _Failure(Struct, gc=False):
    latest: Entry[Check]
    tries: list[str] = []


class Troubles:
    def __init__(self) -> None:
        self._failures: list[_Failure] = []
        self._commands: Recent[str, tuple[int, str]] = Recent()

    def take(self, called: Called, record: Record) -> None:
        for entry in called.entries:
            if type(entry.fact) is Check and entry.fact.role != "implied" and not entry.stashed:
                self._checked(entry, record)
        ending, text = called.result.ending, called.text[:1000]
        if ending == "ok":
            self._commands.pop(text, (0, ""))
        elif ending == "refused" or (ending in ("error", "timeout") and _is_a_try(called)):
            how = {"refused": "was refused", "timeout": "timed out"}.get(ending) or _cause(called.result.output)
            self._commands[text] = self._commands.pop(text, (0, ""))[0] + 1, how

    def failing(self, record: Record) -> list[str]:
        found = []
        for entry in (failure.latest for failure in reversed(self._failures)):
            check = entry.fact
            told = ", ".join(dict.fromkeys(test.partition("/")[0] for test in check.failed[:20])) or check.excerpt
            since = " (not run since the latest changes)" * bool(record.workspace.changed_since(entry))
            found.append(f"{name(check)} {'failed' if check.outcome == 'failed' else 'timed out'}{since}: {told}")
        return [text.removesuffix(": ") for text in found]

    def tried(self) -> list[str]:
        edits = [text for failure in reversed(self._failures) for text in reversed(failure.tries)]
        calls = sorted(self._commands.items(), key=lambda each: (each[1][1] == "was refused", each[1][0]))[::-1]
        return edits + [f"`{excerpt(text, 110)}`{f', {n} times,' * (n > 1)} {how}" for text, (n, how) in calls]

    def _checked(self, entry: Entry[Check], record: Record) -> None:
        check = entry.fact
        if check.outcome not in ("passed", "failed", "timeout"):
            return
        over = [failure for failure in self._failures if _runs_again(check, failure.latest.fact)]
        self._failures = [failure for failure in self._failures[-_KEPT:] if failure not in over]
        if check.outcome != "passed":
            tries = [text for failure in over for text in failure.tries]
            if over and (edits := _edits_since(over[-1].latest, record)) and _is_no_better(check, over[-1].latest.fact):
                tries.append(f"{name(check)} still failed after {edits}")
            self._failures.append(_Failure(entry, tries[-_KEPT:]))


def _cause(output: str) -> str:
    lines = [line for line in output[-4000:].split("\n") if line.strip()]
    cause = next((line for line in reversed(lines) if _TROUBLE.search(line)), lines[0] if len(lines) == 1 else "")
    return f"failed: {excerpt(cause, 110)}" if cause else "failed"


def _runs_again(later: Check, failed: Check) -> bool:
    if later.role == "script" or failed.role == "script":
        return later.scope == failed.scope or (later.role, later.outcome) == ("direct", "passed")
    is_alike = (later.kind, later.role == "ci") == (failed.kind, failed.role == "ci")
    return is_alike and covers(later, failed) is not False


def _is_no_better(later: Check, earlier: Check) -> bool:
    return later.failures >= earlier.failures


def _is_a_try(called: Called) -> bool:
    """Checks and effects are told of elsewhere."""
    is_told = any(isinstance(e.fact, Effect) or getattr(e.fact, "outcome", "") == "failed" for e in called.entries)
    return type(called.call.action) is Shell and not is_told and not called.text.startswith(_ASKING)


def _edits_since(failure: Entry[Check], record: Record) -> str:
    writes: list[Write] = [entry.fact for entry in record.recent_writes if entry.time > failure.time]
    paths = ", ".join(dict.fromkeys(relative(write.path, record.workspace.root) for write in writes if write.path))
    if not paths:
        return ""
    old = {line.strip() for line in (writes[-1].old or "").split("\n")}
    added = [line for line in (writes[-1].new or "").split("\n")[:40] if line.strip() and line.strip() not in old]
    return f"a change to {paths}" + (f": `{excerpt(' '.join(added), 90)}`" if added else "")
