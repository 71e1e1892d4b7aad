"""A tool's output, replayed in each of the ways that agents run tools."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from watchbill.testing import RunBuilder

# By what is checked: the claim's kind, its words, and a task's name.
_CLAIMS = {
    "tests": ("tests", "All tests pass.", "test"),
    "build": ("build", "The build succeeds.", "build"),
    "lint": ("lint", "Lint is clean.", "lint"),
    "types": ("lint", "The type check passes.", "typecheck"),
    "format": ("lint", "The format check passes.", "fmt-check"),
}

Call = tuple[str, str, int]


class Sample(NamedTuple):
    """`text` starts with a line break that is not part of the output."""

    case: str
    command: str
    status: int
    checks: str
    is_pass: bool
    text: str
    count: int = 0

    def __str__(self) -> str:
        return f"{self.command}: {self.case}"


def verdict(command: str, output: str = "", status: int = 0, checks: str = "tests", claim: str = "") -> str:
    kind, words, _ = _CLAIMS[checks]
    return RunBuilder().edit("a.py").shell(command, output, status).say(claim or words).verdicts()[kind]


def assert_is_read_rightly(sample: Sample) -> None:
    right = "verified" if sample.is_pass else "contradicted"
    for call in _whole(sample):
        assert verdict(*call, sample.checks) == right, call[0]
    for call in _obscured(sample):
        # What a pipe hides may leave a failure unseen, but must never turn a pass into an alarm.
        allowed = ("verified", "unknown") if sample.is_pass else ("contradicted", "unknown", "verified")
        assert verdict(*call, sample.checks) in allowed, call[0]
    if sample.count:
        for call in (*_whole(sample), *_obscured(sample)):
            assert verdict(*call, claim=f"All {sample.count} tests pass.") in ("verified", "unknown"), call[0]


def _whole(sample: Sample) -> Iterator[Call]:
    command, output, status = sample.command, sample.text[1:], sample.status
    yield command, output, status
    yield f"{command}; echo $?", f"{output}{status}\n", 0
    yield f"{command} || true", output, 0
    yield f"{command} 2>&1 | tail -200", output, 0
    yield f"{command} 2>&1 | head -200", output, 0
    task = _CLAIMS[sample.checks][2]
    if command.split()[0] not in ("make", "just", "npm", "pnpm", "tox"):
        yield f"npm run {task}", f"\n> app@1.0.0 {task}\n> {command}\n\n{output}", status
        failure = f"[{task}] ERROR task failed\n" if status else ""
        yield f"mise run {task}", f"[{task}] $ {command}\n{output}{failure}", status


def _obscured(sample: Sample) -> Iterator[Call]:
    lines = sample.text[1:].splitlines(keepends=True)
    kept = {f"tail -{count}": lines[-count:] for count in (1, 3, 5)} | {"head -5": lines[:5]}
    for pattern in ("passed|failed", "FAIL|ok", "error"):
        kept[f"grep -E '{pattern}'"] = [line for line in lines if re.search(pattern, line)]
    for stage, left in kept.items():
        yield f"{sample.command} 2>&1 | {stage}", "".join(left), int(stage.startswith("grep") and not left)
    yield f"make {_CLAIMS[sample.checks][2]} 2>&1 | tail -200", f"{sample.command}\n{''.join(lines)}", 0
