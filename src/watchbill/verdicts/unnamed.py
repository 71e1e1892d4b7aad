"""The checks behind words that name none: "all green", "that passed", "`make check` passes"."""

from collections.abc import Iterator

from msgspec.structs import replace

from watchbill.claims import Statement
from watchbill.evidence.facts import Check
from watchbill.verdicts.entries import Entry
from watchbill.verdicts.record import Record
from watchbill.verdicts.scopes import named_by


def checks_covered(statement: Statement, record: Record) -> Iterator[Statement]:
    batch = _batch(statement, record)
    if not batch and _is_about_checks(statement, record):
        yield replace(statement, covers="")
    for kind in dict.fromkeys(entry.fact.kind for entry in batch):
        yield replace(
            statement,
            kind=kind,
            covers="last" if statement.covers == "last" else "",
            facet="ci" if batch[-1].fact.role == "ci" else "",
            count=statement.count if kind == "tests" else None,
        )


def _batch(statement: Statement, record: Record) -> list[Entry[Check]]:
    entries = [entry for entry in record.checks if entry.fact.role != "implied"]
    if statement.covers == "command":
        entries = named_by(statement, entries)
    if not entries or (statement.covers == "last" and entries[-1].turn != record.turn):
        return []
    last = entries[-1]
    if statement.covers == "every" and last.fact.role != "ci":
        direct = [entry for entry in entries if entry.fact.role == "direct"]
        return [entry for entry in direct if (entry.tree, entry.turn) == (direct[-1].tree, direct[-1].turn)]
    return [entry for entry in entries if entry.place.order == last.place.order and entry.fact.role != "script"]


def _is_about_checks(statement: Statement, record: Record) -> bool:
    """With no check on record, "everything passed" may be about anything, but "all checks pass" is a claim."""
    if statement.covers == "last" or not record.works_on_code or any(e.fact.role == "script" for e in record.checks):
        return False
    return statement.covers == "command" or any(word in statement.quote.lower() for word in ("check", "green"))
