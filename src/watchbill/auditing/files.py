"""One file, audited."""

from collections.abc import Iterable, Iterator

from watchbill.engine import Fold
from watchbill.events import Event, RunStarted
from watchbill.evidence.stream import EvidenceStream
from watchbill.readers import Source, UnreadableError, reader_for
from watchbill.results import Run, Skipped


def audit_file(path: str, name: str | None = None) -> list[Run] | Skipped:
    source = Source(path, name)
    try:
        reader = reader_for(source)
        runs = list(judge_events(reader.read(source), source.name, reader.format))
    except UnreadableError as error:
        return Skipped(source.name, str(error))
    except OSError as error:
        return Skipped(source.name, (error.strerror or str(error)).lower())
    return runs or Skipped(source.name, "it holds no run")


def judge_events(events: Iterable[Event], source: str, format: str) -> Iterator[Run]:
    """A run that names no parent among those before it ends them, so a file of many runs is never held whole."""
    fold: Fold | None = None
    for event in events:
        if type(event) is RunStarted and not (fold and fold.knows(event.parent)):
            yield from fold.runs() if fold else ()
            fold = Fold(source, format, EvidenceStream())
        if fold:
            fold.take(event)
    yield from fold.runs() if fold else ()
