"""A milestone is evidence of something irreversible, or of a passed check. How important it seems plays no part."""

from typing import Any

from msgspec import Struct

from watchbill.evidence.facts import Check, Effect, Write
from watchbill.evidence.paths import relative
from watchbill.progress.moments import Called, Judged, Moment
from watchbill.verdicts.entries import Entry


def is_milestone(entry: Entry[Any]) -> bool:
    fact = entry.fact
    if type(fact) is Write:
        is_no_change = fact.old is not None and fact.old == fact.new and fact.how != "create"
        return fact.certain and not (fact.failed or is_no_change or fact.how in ("outside", "format"))
    if type(fact) is Effect:
        return fact.outcome == "succeeded"
    return type(fact) is Check and fact.outcome == "passed" and fact.role != "implied"


class Milestone(Struct, frozen=True, gc=False):
    """`kind` is `write`, a kind of check, or a kind of effect."""

    evidence: str
    kind: str
    what: str
    line: int


def milestone_of(entry: Entry[Any], root: str) -> Milestone:
    fact = entry.fact
    if isinstance(fact, Write):
        return Milestone(entry.id, "write", relative(fact.path, root) or entry.place.what, entry.place.line)
    return Milestone(entry.id, fact.kind, entry.place.what, entry.place.line)


class Tick(Struct, frozen=True, gc=False):
    step: str
    verdict: str


class Segment(Struct, gc=False):
    """The events from `first` to `last`, which end in a milestone or, under a plan, in a step being ticked off."""

    first: int
    last: int
    calls: int = 0
    milestones: list[Milestone] = []
    steps: list[Tick] = []
    closed: bool = False


class Segments:
    """Cuts one run into segments."""

    def __init__(self) -> None:
        self.all: list[Segment] = []

    def saw(self, order: int) -> None:
        """Each of the run's events belongs to a segment."""
        if not self.all or self.all[-1].closed:
            self.all.append(Segment(order, order))
        self.all[-1].last = order

    def take(self, moment: Moment, root: str, has_open_steps: bool) -> None:
        segment = self.all[-1]
        if isinstance(moment, Called):
            segment.calls += 1
            segment.milestones += [milestone_of(entry, root) for entry in moment.entries if is_milestone(entry)]
            segment.closed = bool(segment.milestones) and not has_open_steps
        elif isinstance(moment, Judged) and moment.statement.kind == "step":
            segment.steps.append(Tick(moment.statement.quote, moment.judgement.verdict))
            segment.closed = True
