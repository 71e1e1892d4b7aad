"""Copies of one run count once: a backup, an earlier save, or a sub-agent that was also read with its parent."""

from watchbill.results import Run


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
