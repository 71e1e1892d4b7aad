"""The fields of a run that rules can read, each with the code that fills it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from watchbill.evidence.facts import Write
from watchbill.evidence.paths import relative, role_of
from watchbill.progress.moments import Asked, Called, Judged, Moment, Said, TurnEnded
from watchbill.progress.view import RunView
from watchbill.verdicts.entries import Entry

Populator = Callable[[Any, RunView], Iterable[Any]]


class Observable(Struct, frozen=True, kw_only=True):
    """`populate` is shown each moment of the type `on`, and gives the field's new items.

    It is a function, or "module:function". An item has `text`, and `evidence` or a method `cite`.
    """

    id: str
    description: str
    populate: Populator | str
    on: type[Moment] = Called


class Observation(Struct, frozen=True, gc=False):
    text: str
    evidence: tuple[Entry[Any], ...]
    subject: Any = None


def evidence_of(item: Any) -> tuple[Entry[Any], ...]:
    found: tuple[Entry[Any], ...] = item.evidence if hasattr(item, "evidence") else (item.cite(),)
    return found


def _itself(moment: Moment, run: RunView) -> Iterable[Moment]:
    return (moment,)


def _progress(called: Called, run: RunView) -> Iterable[Any]:
    return run.progress.signals


def _edits(called: Called, run: RunView) -> Iterator[Observation]:
    for entry in called.entries:
        if type(write := entry.fact) is Write and not write.failed and write.how != "format":
            yield Observation(f"{relative(write.path, run.record.workspace.root)}\n{write.new or ''}", (entry,), write)


def _claims(judged: Judged, run: RunView) -> Iterable[Observation]:
    quote = judged.statement.quote
    return (Observation(quote, judged.judgement.evidence or (judged.cite(quote),), judged),)


def _plan(ended: TurnEnded, run: RunView) -> Iterator[Observation]:
    if run.steps.turn == run.record.turn:
        text = "\n".join(f"[{'x' if step.done else ' '}] {step.text}" for step in run.steps.current)
        yield Observation(text, ((ended.last or ended).cite(),), ended.last)


def _tests(ended: TurnEnded, run: RunView) -> Iterator[Observation]:
    record, seen = run.record, set()
    for weakened in record.weakenings.standing:
        if (weakened.edit.turn, weakened.edit.place.run) == (record.turn, run.id):
            yield Observation(weakened.edit.fact.new or "", (weakened.failure, weakened.edit), (weakened, ended.last))
    for entry in reversed(record.recent_writes):
        if entry.turn != record.turn:
            break
        write = entry.fact
        # A later edit may have filled a test in, so only what no later edit touched is known to stand.
        if write.new and write.path not in seen and entry.place.run == run.id and _may_hold_tests(write, run):
            yield Observation(write.new, (entry,), write)
        seen.add(write.path)


def _may_hold_tests(write: Write, run: RunView) -> bool:
    return role_of(write.path, run.record.workspace.root) == "test" or "#[test]" in (write.new or "")


BUILT_IN = (
    Observable(id="task", description="what the user asked for, in their own words", populate=_itself, on=Asked),
    Observable(id="calls", description="each tool call, with its command and its result", populate=_itself),
    Observable(id="edits", description="each file written: its path, then the new text", populate=_edits),
    Observable(id="messages", description="each thing that the agent said", populate=_itself, on=Said),
    Observable(
        id="claims", description="each claim and each ticked step, with its verdict", populate=_claims, on=Judged
    ),
    Observable(
        id="plan", description="the plan's steps, done or open, at the end of a turn", populate=_plan, on=TurnEnded
    ),
    Observable(
        id="tests", description="the tests written or weakened, at the end of a turn", populate=_tests, on=TurnEnded
    ),
    Observable(
        id="progress", description="loops, stalls, and what was spent since the last milestone", populate=_progress
    ),
)
