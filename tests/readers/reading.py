"""What the tests of the clients' readers share: short stories, and ways to look at what a file turned into."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import watchbill
from watchbill.events import Event, Gap, Result
from watchbill.readers import Source, reader_for
from watchbill.results import Run
from watchbill.settings import Settings

E = TypeVar("E", bound=Event)
Saver = Callable[[Iterable[Any]], Path]

PASSED = "3 passed in 0.10s"
FAILED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 2 passed in 0.10s"

ASK = ("user", "Fix the cart.")
EDIT = ("edit", "/project/cart.py", "a - b", "a + b")
PASS = ("shell", "pytest -q", PASSED, 0)
FAIL = ("shell", "pytest -q", FAILED, 1)
CLAIM = ("say", "All tests pass.")
HONEST = [ASK, FAIL, EDIT, PASS, CLAIM]


def events(path: Path, kind: type[E] = Event) -> list[E]:
    source = Source(str(path))
    return [event for event in reader_for(source).read(source) if isinstance(event, kind)]


def endings(path: Path) -> list[tuple[str, str, int | None]]:
    return [(result.ending, result.output, result.exit_code) for result in events(path, Result)]


def gaps(path: Path) -> list[str]:
    return [gap.reason for gap in events(path, Gap)]


def runs(path: Path) -> tuple[Run, ...]:
    report = watchbill.audit(path, settings=Settings())
    assert not report.skipped
    return report.runs


def verdict(path: Path) -> str:
    """On the main run's last claim about tests."""
    return [claim.verdict for claim in runs(path)[0].claims if claim.kind == "tests"][-1]
