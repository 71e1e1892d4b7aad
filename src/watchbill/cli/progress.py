"""A progress bar on standard error, for work that is long enough to need one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_LONG_WORK_BYTES = 100 << 20


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    with ExitStack() as cleanup:
        bar: Any = None

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if bar is None and total >= _LONG_WORK_BYTES:
                from rich.console import Console
                from rich.progress import Progress

                # It is drawn from this thread alone, since worker processes are forked while it shows.
                bar = cleanup.enter_context(Progress(console=Console(stderr=True), transient=True, auto_refresh=False))
                bar.add_task("Auditing", total=total)
            if bar is not None and (not done or (done - bar.tasks[0].completed) * 200 > total):
                bar.update(bar.task_ids[0], completed=done, refresh=True)

        yield advance
