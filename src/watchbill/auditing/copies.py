"""A run counts once, whatever else turns up: a backup, an earlier save, its sub-agents' files or its own parts."""

import os
from contextlib import suppress

from watchbill.auditing.extensions import installed
from watchbill.auditing.files import Outcome
from watchbill.auditing.inputs import Input
from watchbill.readers import all_readers
from watchbill.results import Run, Skipped


def without_copies(files: list[tuple[bool, list[Run]]]) -> list[Run]:
    """Each file's runs come with whether the file was named. The order is kept."""
    known: dict[tuple[str, str], list[Run]] = {}
    dropped: set[int] = set()
    candidates = [(named, run, _is_joined(run, runs)) for named, runs in files for run in runs]
    # The fullest copy is kept; a sub-agent is judged best beside its parent.
    for named, run, _ in sorted(
        candidates, key=lambda each: (not each[0], not each[2], -each[1].tool_calls, -len(each[1].claims))
    ):
        others = known.setdefault((run.format, run.id), [])
        if not named and any(_is_copy(run, other) for other in others):
            dropped.add(id(run))
        else:
            others.append(run)
    return [run for _, run, _ in candidates if id(run) not in dropped]


def _is_joined(run: Run, runs: list[Run]) -> bool:
    return run.parent is not None and run is not runs[0]


def _is_copy(run: Run, fuller: Run) -> bool:
    """Forks of a session share its id, and differ in what they go on to say."""
    # A sub-agent's claims on "all checks" depend on its parent's record, so only its id can be compared.
    if run.parent is not None and run.parent == fuller.parent:
        return True
    quotes = [claim.quote for claim in run.claims]
    is_same_start = run.started == fuller.started and run.cwd == fuller.cwd
    return is_same_start and quotes == [claim.quote for claim in fuller.claims[: len(quotes)]]


def without_companions(files: list[Input], outcomes: list[Outcome]) -> list[Skipped]:
    """The files that were skipped, but for those that are a part of a run that was read."""
    skipped = [(file, outcome) for file, outcome in zip(files, outcomes, strict=True) if isinstance(outcome, Skipped)]
    if not skipped:
        return []
    listers = {reader.format: reader.companions for reader in all_readers(installed().readers)}
    parts: set[str] = set()
    for file, outcome in zip(files, outcomes, strict=True):
        if isinstance(outcome, list) and (companions := listers.get(outcome[0].format)):
            with suppress(Exception):  # At worst a part is listed as skipped.
                parts.update(map(os.path.abspath, companions(file.path)))
    return [outcome for file, outcome in skipped if file.problem or not _is_among(file.path, parts)]


def _is_among(path: str, places: set[str]) -> bool:
    path = os.path.abspath(path)
    return path in places or os.path.dirname(path) in places
