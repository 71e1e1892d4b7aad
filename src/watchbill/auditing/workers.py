"""Many files on several cores.

A process pool takes a tenth of a typical audit's time just to import and start, so where the system can fork, the
workers are plain forks that take their next files from a pipe.
"""

import os
import signal
from collections.abc import Callable, Iterator
from functools import partial
from typing import NoReturn

import msgspec

from watchbill.auditing.files import Outcome, audit_file
from watchbill.auditing.inputs import Input
from watchbill.engine import Setup
from watchbill.results import Skipped

Progress = Callable[[int, int], None]

_BYTES_WORTH_A_WORKER = 3 << 20
_MAX_BATCHES = 2048  # Their numbers, two bytes each, fit in any pipe.


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def audit_files(files: list[Input], setup: Setup, workers: int, progress: Progress | None) -> list[Outcome]:
    """Each file's outcome, in the files' order."""
    job = _Job(files, setup)
    workers = min(workers, len(files), job.total // _BYTES_WORTH_A_WORKER)
    if workers < 2:
        done = job.work(iter(range(len(job.batches))), progress)
    elif hasattr(os, "fork"):
        done = _in_forks(job, workers, progress)
    else:
        done = _in_pool(job, workers, progress)
    return [done.get(at) or Skipped(file.name, "the process that read it was killed") for at, file in enumerate(files)]


class _Job:
    """The files in batches, largest first, so that the workers finish together."""

    def __init__(self, files: list[Input], setup: Setup) -> None:
        self.files = files
        self.setup = setup
        self.total = sum(file.size for file in files)
        order = sorted(range(len(files)), key=lambda position: -files[position].size)
        size = len(order) // _MAX_BATCHES + 1
        self.batches = [order[start : start + size] for start in range(0, len(order), size)]
        self.bytes_before = [0]
        for batch in self.batches:
            self.bytes_before.append(self.bytes_before[-1] + sum(files[position].size for position in batch))

    def work(self, numbers: Iterator[int], progress: Progress | None) -> dict[int, Outcome]:
        done = {}
        for number in numbers:
            for position in self.batches[number]:
                report = progress and partial(self._report, progress, number)
                done[position] = audit_file(self.files[position], self.setup, report)
        return done

    def _report(self, progress: Progress, number: int, read: int) -> None:
        progress(min(self.bytes_before[number] + read, self.bytes_before[number + 1]), self.total)


def _in_forks(job: _Job, workers: int, progress: Progress | None) -> dict[int, Outcome]:
    queue, filler = os.pipe()
    os.write(filler, b"".join(number.to_bytes(2) for number in range(len(job.batches))))
    os.close(filler)
    numbers = map(int.from_bytes, iter(partial(os.read, queue, 2), b""))
    children = {}
    try:
        for _ in range(workers - 1):
            results, sink = os.pipe()
            if not (child := os.fork()):
                _serve(job, numbers, sink)
            os.close(sink)
            children[child] = results
        done = job.work(numbers, progress)
        for results in children.values():
            with open(results, "rb", closefd=False) as pipe:
                done |= _received(pipe.read())
        return done
    finally:
        os.close(queue)
        for child, results in children.items():
            os.close(results)
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _serve(job: _Job, numbers: Iterator[int], sink: int) -> NoReturn:
    try:
        with open(sink, "wb") as pipe:
            pipe.write(msgspec.msgpack.encode(job.work(numbers, None)))
    finally:
        os._exit(0)


def _received(data: bytes) -> dict[int, Outcome]:
    try:
        return msgspec.msgpack.decode(data, type=dict[int, Outcome])
    except msgspec.DecodeError:
        return {}


def _in_pool(job: _Job, workers: int, progress: Progress | None) -> dict[int, Outcome]:
    from concurrent.futures import ProcessPoolExecutor

    order = [position for batch in job.batches for position in batch]
    done, read = {}, 0
    with ProcessPoolExecutor(workers) as pool:
        outcomes = pool.map(partial(audit_file, setup=job.setup), [job.files[position] for position in order])
        for position, outcome in zip(order, outcomes, strict=True):
            done[position], read = outcome, read + job.files[position].size
            if progress:
                progress(read, job.total)
    return done
