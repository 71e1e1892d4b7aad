from typing import Generic, TypeVar

from msgspec import Struct

from watchbill.evidence.facts import Fact

F = TypeVar("F", bound=Fact, covariant=True)


class Place(Struct, frozen=True, gc=False):
    """The event that a fact came from. `order` counts the events of a run and its sub-agents."""

    order: int
    run: str
    line: int
    what: str


class Entry(Struct, Generic[F], frozen=True, gc=False):
    """A fact in its place. `number` is its own; `time` orders the facts, and `tree` sums up the files as they were."""

    fact: F
    place: Place
    number: int
    time: int
    turn: int
    tree: int = 0
    stashed: bool = False
    key: tuple[int, int] = (0, 0)
