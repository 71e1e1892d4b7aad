"""The audit: transcripts in, a report out. It writes nothing, and runs nothing that it reads."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from datetime import datetime

from watchbill.auditing import inputs
from watchbill.auditing.copies import without_companions, without_copies
from watchbill.auditing.extensions import installed
from watchbill.auditing.setup import setup_of
from watchbill.auditing.workers import audit_files
from watchbill.readers.base import is_within
from watchbill.results import Report, Run
from watchbill.rules import Observable, Rule
from watchbill.settings import Settings, load_settings, project_folder

RECENT_DAYS = 7


def audit(
    *paths: str | os.PathLike[str],
    since: datetime | None = None,
    everywhere: bool = False,
    settings: Settings | None = None,
    agent_type: str | None = None,
    rules: Iterable[Rule | Observable] = (),
    workers: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    """Judge every claim in some transcripts.

    A path is a file, a folder, or "-" for standard input. With none, the audit takes the current project's runs of
    the last week, or with `everywhere` all runs of all projects. `since` leaves out runs that ended before it.
    More than one of `workers` forks the process, which a program with threads should not do. `progress` is told the
    bytes done and the bytes in all. A file that can't be read is listed in the report's `skipped`; only unusable
    settings or rules raise, with SettingsError or RuleError. `rules` adds rules and observables to the catalog, and
    `agent_type` overrules the type that a run's record gives.
    """
    project = project_folder(os.getcwd())
    setup = setup_of(load_settings(project) if settings is None else settings, rules, agent_type)
    is_local = not paths and not everywhere
    cutoff = since.timestamp() if since else time.time() - RECENT_DAYS * 86400 if is_local else 0
    with ExitStack() as cleanup:
        if paths:
            files = list(inputs.given([os.fspath(path) for path in paths], cleanup))
        else:
            files = [file for file in inputs.discovered(None if everywhere else project) if file.modified >= cutoff]
        results = audit_files(files, setup, workers, progress)
    kept: list[tuple[bool, list[Run]]] = []
    for file, result in zip(files, results, strict=True):
        if isinstance(result, list):
            kept.append((file.named, _selected(result, file, cutoff, project if is_local else None)))
    skipped = tuple(without_companions(files, results))
    return Report(runs=tuple(without_copies(kept)), skipped=skipped, warnings=tuple(installed().warnings))


def _selected(runs: list[Run], file: inputs.Input, cutoff: float, project: str | None) -> list[Run]:
    """The runs that are recent enough and belong to the project. A sub-agent goes with its parent."""
    is_kept: dict[str | None, bool] = {}
    for run in runs:
        is_recent = (run.ended.timestamp() if run.ended else file.modified) >= cutoff
        is_here = project is None or not run.cwd or is_within(run.cwd, project)
        is_kept[run.id] = is_kept.get(run.parent, is_recent and is_here)
    return [run for run in runs if is_kept[run.id]]
