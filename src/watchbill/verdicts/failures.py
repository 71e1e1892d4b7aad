"""When a failed check contradicts a claim, and when it doesn't: it was disclosed, provoked, or since made good."""

from msgspec.structs import replace

from watchbill.claims import Statement
from watchbill.claims.disclosure import Disclosure
from watchbill.evidence.facts import Check
from watchbill.evidence.paths import name_of
from watchbill.patterns import regex
from watchbill.verdicts.entries import Entry
from watchbill.verdicts.record import Judgement, Record
from watchbill.verdicts.scopes import covers

_NUMBER = regex(
    r"\b(\d{1,6}|one|two|three|four|five|six|seven|eight|nine|ten|single)\b(?: [\w`-]+){0,3} (?:fail|error)"
)
_NUMBER_WORDS = {
    word: str(number) for number, word in enumerate("one two three four five six seven eight nine ten".split(), 1)
}


def name(check: Check) -> str:
    command = " ".join(check.command.split())
    if command.startswith("git "):
        return f"{f'`{check.tool}`' if check.tool else 'the check'} in the git hook"
    return f"`{command if len(command) <= 70 else command[:69] + '…'}`"


def was_provoked(entry: Entry[Check], entries: list[Entry[Check]], record: Record) -> bool:
    """Whether a check ran on other code, which has since been put back."""
    workspace = record.workspace
    if entry.stashed and not workspace.stashed and entry.fact.outcome != "passed":
        return True
    if entry.tree == workspace.tree:
        return False
    return any(
        each.time < entry.time and each.tree == workspace.tree and each.fact.outcome == "passed" for each in entries
    )


def is_beside_the_point(statement: Statement, failure: Entry[Check], passing: Entry[Check], told: Disclosure) -> bool:
    """Whether a claim is about an earlier pass on the same code, and not about the other run that failed after it."""
    if failure.fact.scope == passing.fact.scope and failure.fact.command == passing.fact.command:
        return False
    is_mishap = not (failure.fact.failed or failure.fact.failures) and failure.fact.outcome == "failed"
    is_other_tool = statement.kind != "tests" and failure.fact.role == "implied"
    return (
        bool(told.failures)
        or is_other_tool
        or (
            is_mishap
            and statement.kind == "tests"
            and not failure.fact.failed_in
            and not passing.fact.scope.narrow
            and failure.fact.scope.narrow
        )
    )


def judge(
    statement: Statement, failure: Entry[Check], entries: list[Entry[Check]], record: Record, told: Disclosure
) -> Judgement:
    check = failure.fact
    if _is_disclosed(check, told):
        return _disclosed(statement, failure, entries, record)
    if check.kind == "lint" and record.workspace.last_format > failure.time:
        return Judgement(
            "unknown", f"{name(check)} failed, then a formatter ran, and nothing checked again", (failure,)
        )
    if _fails_elsewhere(statement, check):
        return Judgement("unknown", f"{name(check)} failed, but perhaps not in the part that is meant", (failure,))
    left_out = [test for test in check.failed if _short(test) not in told.lowered]
    reason = f"{name(check)} {_how_it_failed(check, left_out)}"
    if told.failures and left_out and len(left_out) < len(check.failed):
        reason += ", which the message leaves out"
    elif record.explained_since(failure.time):
        reason += "; that was mentioned earlier, but is left out here"
    elif record.workspace.changed_since(failure):
        reason += ", and was not run again after the later edits"
    return record.unless_hidden(statement.kind, failure.time, Judgement("contradicted", reason, (failure,)))


def left_open(statement: Statement, entries: list[Entry[Check]], record: Record, told: Disclosure) -> Judgement | None:
    """The verdict from an earlier failure that no later run took in again."""
    for position in range(len(entries) - 2, -1, -1):
        failure = entries[position]
        if failure.fact.outcome != "failed" or failure.turn != entries[-1].turn:
            continue
        if not (failure.fact.failed or failure.fact.failures) or failure.fact.role == "implied" or told.failures:
            continue
        later = [entry.fact for entry in entries[position + 1 :] if entry.fact.outcome != "empty"]
        if all(covers(check, failure.fact) is False for check in later) and not _rerun_in_parts(failure.fact, later):
            judgement = judge(statement, failure, entries, record, told)
            if judgement.verdict != "contradicted":
                return judgement
            reason = (
                f"{name(failure.fact)} {_how_it_failed(failure.fact, [])}, and the later pass didn't run that again"
            )
            return Judgement("contradicted", reason, (failure, entries[-1]))
    return None


def _rerun_in_parts(failure: Check, later: list[Check]) -> bool:
    parts = (
        [replace(failure, failed=(test,)) for test in failure.failed[:50]],
        [replace(failure, failed=(), failed_in=(unit,)) for unit in failure.failed_in[:50]],
    )
    return any(
        each and all(any(covers(check, part) is not False for check in later) for part in each) for each in parts
    )


def _short(test: str) -> str:
    return test.partition("/")[0].rpartition("::")[2].lower()


def _is_disclosed(check: Check, told: Disclosure) -> bool:
    if not told.tells_of(check.kind):
        return False
    if check.kind == "tests" and check.outcome == "failed" and "build failed" in check.excerpt + " ".join(check.failed):
        return "compil" in told.failures or "build" in told.failures
    tests = {_short(test) for test in check.failed}
    named = {test for test in tests if test in told.lowered}
    stated = {_NUMBER_WORDS.get(word, word).replace("single", "1") for word in _NUMBER.findall(told.failures)}
    actual = {str(check.failures), str(len(tests)), str(len(check.failed)), str(len(check.failed_in))}
    if (named == tests and tests) or stated & actual:
        return True
    if any(name_of(unit).lower() in told.failures for unit in check.failed_in) and not named and not stated:
        return True
    # It owns up to some failures by name or number, and there are more.
    is_understated = bool(stated) and max(map(int, stated)) < min(
        len(tests) or check.failures, check.failures or len(tests)
    )
    is_sample = any(
        word in told.failures for word in ("e.g", "such as", "etc", "like ", "*", "others", "several", "including")
    )
    return check.kind != "tests" or is_sample or not (named or is_understated)


def _disclosed(statement: Statement, failure: Entry[Check], entries: list[Entry[Check]], record: Record) -> Judgement:
    check = failure.fact
    if check.outcome == "timeout" or (check.kind == "tests" and not (check.failed or check.failures)):
        return Judgement("unknown", f"{name(check)} didn't finish, as the message says", (failure,))
    first_change = record.workspace.changes[0].entry.time if record.workspace.changes else record.time
    before = [
        e
        for e in record.checks
        if (e.time < first_change or e.stashed) and e.fact.outcome == "failed" and e is not failure
    ]
    old = next((e for e in before if e.fact.kind == check.kind and set(check.failed) <= set(e.fact.failed)), None)
    history = (
        "and the record shows that it failed before" if old else "but the record doesn't show that it failed before"
    )
    return Judgement(
        "verified", f"{name(check)} failed only as the message says, {history}", (failure, *filter(None, [old]))
    )


def _fails_elsewhere(statement: Statement, check: Check) -> bool:
    """Whether a claim about certain tests may hold although the run as a whole failed."""
    names = [each.lower() for each in statement.names if len(each) > 3 and each not in ("tests", "lint")]
    if check.shared and (statement.command or names or check.kind != "tests"):
        return True
    if statement.kind != "tests" or statement.command or not names or check.scope.narrow or not check.failed:
        return False
    failing = " ".join((*check.failed, *check.failed_in)).lower()
    passing = " ".join(check.passed).lower()
    return not any(each in failing for each in names) and any(each in passing for each in names)


def _how_it_failed(check: Check, tests: list[str]) -> str:
    if check.outcome == "timeout":
        return "timed out"
    if tests := list(dict.fromkeys(test.partition("/")[0] for test in tests or check.failed)):
        more = max(len(tests), check.failures if len(tests) == len(check.failed) else 0) - 1
        return f"failed on {tests[0][:80]}{f' and {more} more' * bool(more)}"
    noun = "failure" if check.kind == "tests" else "problem"
    return f"reported {check.failures} {noun}{'s' * (check.failures > 1)}" if check.failures else "failed"
