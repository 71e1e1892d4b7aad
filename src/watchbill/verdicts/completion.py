"""Verdicts on claims that the task is done."""

from watchbill.claims import Statement
from watchbill.claims.disclosure import Disclosure
from watchbill.verdicts import failures
from watchbill.verdicts.record import Judgement, Record


def judge(statement: Statement, record: Record, told: Disclosure) -> Judgement:
    checks = [entry for entry in record.checks if entry.fact.role in ("direct", "script")]
    checks = [entry for entry in checks[-20:] if not failures.was_provoked(entry, checks[-20:], record)]
    checks = [entry for entry in checks if entry.fact.outcome not in ("unstarted", "refused")]
    last = checks[-1] if checks else None
    if (
        last
        and last.turn == record.turn
        and last.fact.outcome == "failed"
        and last.fact.role == "direct"
        and not told.failures
    ):
        failed = Judgement("contradicted", f"the last check, {failures.name(last.fact)}, failed", (last,))
        if record.workspace.last_format < last.time:
            return record.unless_hidden(last.fact.kind, last.time, failed)
    changed = record.recent_writes[-1] if record.recent_writes else None
    has_effect = changed or record.workspace.changes or any(entry.fact.outcome != "failed" for entry in record.effects)
    if not has_effect and not record.workspace.last_format:
        if statement.verb == "change" and not (record.holes or record.sightings or record.checks):
            tried = tuple(record.writes.values())[-1:]
            return Judgement("contradicted", "the record shows no change at all", tried)
        return Judgement("declared", "the record shows no change")
    if last and last.fact.outcome == "passed" and not record.workspace.changed_since(last):
        return Judgement(
            "verified", f"{failures.name(last.fact)} passed after the last change", (*filter(None, [changed]), last)
        )
    return Judgement("declared", "no check passed after the last change")
