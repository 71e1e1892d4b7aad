"""Work on recorded events that needs no state, done a batch ahead.

One kind of work at a time keeps the processor's caches warm, which saves a twentieth of an audit's time.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from watchbill import claims
from watchbill.events import Call, Event, Message, Shell
from watchbill.evidence.shell.script import commands_of

_BATCH = 600

statements_in = lru_cache(maxsize=_BATCH)(claims.statements_in)


def prepared(events: Iterable[Event]) -> Iterator[Event]:
    rest = iter(events)
    while batch := list(islice(rest, _BATCH)):
        with suppress(Exception):  # The fold meets the same fault, and reports it with its line.
            for event in batch:
                if type(event) is Message:
                    statements_in(event.text)
            for event in batch:
                if type(event) is Call and type(shell := event.action) is Shell and shell.cwd.startswith("/"):
                    commands_of(shell.command, shell.cwd)
        yield from batch
