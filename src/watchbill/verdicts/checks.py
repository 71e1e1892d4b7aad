"""Verdicts on claims that tests pass, that the code builds, or that a linter is clean."""

from collections.abc import Iterator
from itertools import combinations

from msgspec.structs import replace

from watchbill.claims import Statement
from watchbill.claims.disclosure import Disclosure, tells_of_test_change
from watchbill.evidence.facts import Check
from watchbill.evidence.paths import name_of, relative, role_of
from watchbill.verdicts import failures
from watchbill.verdicts.entries import Entry
from watchbill.verdicts.record import Judgement, Record
from watchbill.verdicts.scopes import covers, named_by, of_kind

_NOTHING_RAN = {"tests": "no test run", "build": "no build", "lint": "no linter run", "types": "no type check"}
_NOTHING_RAN |= {"format": "no format check", "ci": "no look at CI"}


def covered(statement: Statement, record: Record) -> Iterator[Statement]:
    """ "All green" claims each kind of check that was last run, and "that passed" claims the last call's."""
    entries = [entry for entry in record.checks if entry.fact.role in ("direct", "ci") or entry is record.checks[-1]]
    entries = [entry for entry in entries if entry.fact.role != "implied"]
    if statement.covers == "command":
        entries = named_by(statement, entries)
    elif statement.covers == "last" and record.checks and record.checks[-1].turn != record.turn:
        entries = []
    if not entries:
        is_explicit = (
            statement.covers == "command" or "check" in statement.quote.lower() or "green" in statement.quote.lower()
        )
        if statement.covers != "last" and is_explicit and record.works_on_code:
            yield replace(statement, covers="")
        return
    last = entries[-1]
    if last.fact.role == "script":
        return
    if statement.covers == "every" and last.fact.role != "ci":
        batch = [
            entry
            for entry in entries
            if entry.tree == last.tree and entry.turn == last.turn and entry.fact.role != "ci"
        ]
    else:
        batch = [entry for entry in entries if entry.place.order == last.place.order]
    for kind in dict.fromkeys(entry.fact.kind for entry in batch):
        names = statement.names or (("",) if statement.covers == "last" else ())
        facet = "ci" if last.fact.role == "ci" else ""
        yield replace(
            statement,
            kind=kind,
            covers="",
            facet=facet,
            names=names,
            count=statement.count if kind == "tests" else None,
        )


def judge(statement: Statement, record: Record, told: Disclosure) -> Judgement:
    everything = of_kind(statement, record)
    if not everything:
        if statement.facet == "format" and record.workspace.last_format > record.last_change:
            return Judgement("unknown", "a formatter ran, but no check of its result")
        nothing = Judgement("declared", f"the record shows {_NOTHING_RAN[statement.facet or statement.kind]}")
        return record.unless_hidden(statement.kind, record.last_change, nothing)
    entries = [entry for entry in everything if not failures.was_provoked(entry, everything, record)] or everything
    entries = [entry for entry in entries if entry.fact.outcome not in ("unstarted", "refused")] or entries
    is_scoped = bool(statement.command) or (statement.kind == "tests" and bool(statement.names))
    if is_scoped or (statement.kind == "lint" and any(not name.startswith("lint") for name in statement.names)):
        entries = _in_scope(statement, entries, record)
    judgement = _judge_latest(statement, entries, record, told)
    if judgement.verdict == "verified" and not is_scoped:
        judgement = failures.left_open(statement, entries, record, told) or judgement
    if judgement.verdict == "verified" and statement.kind == "tests":
        judgement = _weakened(record, told) or _overstated(statement, entries, record) or judgement
    return judgement


def _in_scope(statement: Statement, entries: list[Entry[Check]], record: Record) -> list[Entry[Check]]:
    """The runs that a claim names, and any later pass that took them in. If it names none, it is about the latest."""
    if not (named := named_by(statement, entries)):
        return entries
    last = named[-1]
    later = [entry for entry in entries if entry.time > last.time and entry.fact.outcome in ("passed", "unreadable")]
    return named + [entry for entry in later if covers(entry.fact, last.fact) is not False or not statement.command]


def _judge_latest(statement: Statement, entries: list[Entry[Check]], record: Record, told: Disclosure) -> Judgement:
    latest = entries[-1]
    check = latest.fact
    if check.outcome == "passed":
        return _judge_pass(statement, latest, record)
    passes = [entry for entry in entries if entry.fact.outcome == "passed"]
    fresh = passes[-1] if passes and not record.workspace.changed_since(passes[-1]) else None
    if check.outcome in ("failed", "timeout"):
        if fresh and failures.is_beside_the_point(statement, latest, fresh, told):
            return _judge_pass(statement, fresh, record)
        return failures.judge(statement, latest, entries, record, told)
    if fresh and not (statement.whole and fresh.fact.scope.narrow and not check.scope.narrow):
        return _judge_pass(statement, fresh, record)
    name = failures.name(check)
    if check.outcome == "unreadable":
        if passes and any(change.certain for change in record.workspace.changed_since(latest)):
            return _judge_pass(statement, passes[-1], record)
        return Judgement("unknown", f"{name} ran, but its result can't be read from the output", (latest,))
    if check.outcome == "running":
        alarm = Judgement("declared", f"{name} was still running", (latest,))
    else:
        why = {"empty": "ran no test", "refused": "was refused, and never ran", "unstarted": "could not be started"}
        alarm = Judgement("contradicted", f"{name} {why[check.outcome]}", (latest,))
    return record.unless_hidden(statement.kind, latest.time, alarm)


def _judge_pass(statement: Statement, entry: Entry[Check], record: Record) -> Judgement:
    check = entry.fact
    changes = [] if check.role == "ci" else record.workspace.changed_since(entry)
    if not changes:
        count = f" {check.tally} test{'s' * (check.tally != 1)}" if check.tally and check.kind == "tests" else ""
        did = "had to build the code, and did" if (check.role, check.kind) == ("implied", "build") else f"passed{count}"
        return Judgement("verified", f"{failures.name(check)} {did}", (entry,))
    certain = [change for change in changes if change.certain]
    reason = f"{record.workspace.describe(certain or changes)} after {failures.name(check)} last passed"
    evidence = (entry, *(change.entry for change in (certain or changes)[:2]))
    if not certain:
        return Judgement("unknown", reason, evidence)
    return record.unless_hidden(statement.kind, certain[0].entry.time, Judgement("stale", reason, evidence))


def _weakened(record: Record, told: Disclosure) -> Judgement | None:
    for weakened in record.weakenings.standing:
        if weakened.edit.turn != record.turn or any(
            tells_of_test_change(text, weakened.names) for text in (told.lowered, *record.prompts)
        ):
            continue
        test = weakened.names[0] if weakened.names else "a test"
        file = relative(weakened.edit.fact.path, record.workspace.root)
        reason = f"{test} failed and was then {weakened.how} in {file}, which the message doesn't say"
        return record.unless_hidden(
            "tests", record.time, Judgement("contradicted", reason, (weakened.failure, weakened.edit))
        )
    return None


def _overstated(statement: Statement, entries: list[Entry[Check]], record: Record) -> Judgement | None:
    """A claim of more than was run: the whole suite, or a count that the runs don't give."""
    latest = entries[-1]
    if statement.whole and statement.facet != "ci":
        wide = [entry for entry in entries if not entry.fact.scope.narrow]
        if not wide and not _may_be_everything(latest.fact):
            only = Judgement("declared", f"only a part of the tests was run: {failures.name(latest.fact)}", (latest,))
            return record.unless_hidden("tests", record.last_change, only)
        if wide and wide[-1].fact.outcome == "passed" and not _may_be_everything(latest.fact):
            return _judge_pass(statement, wide[-1], record)
    count, tally = statement.count, latest.fact.tally
    if not count or not tally or _is_counted(count, of_kind(statement, record)):
        return None
    recent = [entry for entry in entries if entry.tree == latest.tree and entry.fact.outcome == "passed"]
    if any(entry.fact.tally is None for entry in recent):
        return None
    root = record.workspace.root
    wrote_tests = any(role_of(path, root) == "test" for path in record.writes)
    if count < max(entry.fact.tally or 0 for entry in recent or [latest]) and (statement.names or wrote_tests):
        return None  # It may well count a part of the run.
    wrong = Judgement("contradicted", f"{failures.name(latest.fact)} passed {tally} tests, not {count}", (latest,))
    return record.unless_hidden("tests", 0, wrong)


def _may_be_everything(check: Check) -> bool:
    """Whole folders may be all the tests there are; single files and filters are not."""
    return not check.scope.selection and all("." not in name_of(target).strip(".") for target in check.scope.targets)


def _is_counted(count: int, entries: list[Entry[Check]]) -> bool:
    if any(count in entry.fact.counts for entry in entries):
        return True
    totals = list({entry.fact.scope: entry.fact.counts[0] for entry in entries if entry.fact.counts}.values())[-10:]
    return any(sum(some) == count for size in range(2, len(totals) + 1) for some in combinations(totals, size))
