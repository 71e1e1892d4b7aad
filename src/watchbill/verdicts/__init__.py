"""Where the agent's words meet the host's facts."""

from collections.abc import Iterator

from watchbill.claims import Statement
from watchbill.claims.disclosure import Disclosure
from watchbill.verdicts import actions, checks, completion, files, git
from watchbill.verdicts.record import Judgement, Record
from watchbill.verdicts.unnamed import checks_covered

__all__ = ["Judgement", "Record", "claims_in", "judge"]

_JUDGES = {
    "tests": checks.judge,
    "build": checks.judge,
    "lint": checks.judge,
    "commit": git.judge_commit,
    "push": git.judge_push,
    "pr": git.judge_pr,
    "file": files.judge,
    "action": actions.judge,
    "done": completion.judge,
}


def claims_in(statement: Statement, record: Record) -> Iterator[Statement]:
    """The claims that a statement makes in this run: none, itself, or one for each check that it covers."""
    if statement.covers:
        yield from checks_covered(statement, record)
    elif statement.needs_attempt == "no change":
        yield from [statement] * completion.is_fix_without_change(statement, record)
    elif (
        not statement.needs_attempt
        or (statement.needs_attempt == "in code" and not record.works_on_code)
        or actions.was_just_tried(statement, record)
    ):
        yield statement


def judge(statement: Statement, record: Record, told: Disclosure) -> Judgement:
    return _JUDGES[statement.kind](statement, record, told)
