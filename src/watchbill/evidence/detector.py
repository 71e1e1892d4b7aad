"""The shape of an evidence detector. The built-in ones have the same shape as anyone else's."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from msgspec import Struct

from watchbill.events import Action, Result
from watchbill.evidence.facts import EffectOutcome, Fact
from watchbill.evidence.shell.execution import Execution


class ToolUse(Struct, frozen=True, gc=False):
    """A call of any tool but the shell, with its result."""

    tool: str
    action: Action
    result: Result
    folder: str


Seen = TypeVar("Seen", Execution, ToolUse)


class Detector(Struct, Generic[Seen], frozen=True):
    """`reads` is Execution, for one command of a shell script, or ToolUse.

    `names` are the programs or tools that it is shown; None shows it all.
    """

    name: str
    reads: type[Seen]
    detect: Callable[[Seen], Iterable[Fact]]
    names: frozenset[str] | None = None


def effect_outcome(execution: Execution, succeeded: bool = False, failed: bool = False) -> EffectOutcome:
    """By the command's own words where it printed any, since a pipe or a wrapper hides its status."""
    if succeeded:
        return "succeeded"
    if failed or execution.status in ("failed", "skipped"):
        return "unreadable" if execution.ending == "cancelled" else "failed"
    return "succeeded" if execution.status == "ok" else "unreadable"


def line_at(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 :][:300].partition("\n")[0].strip()
