"""Many files on several cores."""

import os
from collections.abc import Iterator
from functools import partial

from watchbill.auditing.files import Outcome, audit_file
from watchbill.auditing.inputs import Input
from watchbill.settings import Settings

_BYTES_WORTH_A_WORKER = 6 << 20


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def outcomes(files: list[Input], settings: Settings, workers: int) -> Iterator[tuple[int, Outcome]]:
    """Each file's outcome with its position, in the order in which they finish."""
    workers = min(workers, len(files), sum(file.size for file in files) // _BYTES_WORTH_A_WORKER)
    if workers < 2:
        yield from ((position, audit_file(file, settings)) for position, file in enumerate(files))
        return
    from concurrent.futures import ProcessPoolExecutor

    order = sorted(range(len(files)), key=lambda position: -files[position].size)
    with ProcessPoolExecutor(workers) as pool:
        yield from zip(
            order, pool.map(partial(audit_file, settings=settings), [files[at] for at in order]), strict=True
        )
