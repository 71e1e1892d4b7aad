"""The checks that one script ran, from what its commands ask for and what their output reports."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from watchbill.evidence.checks.invocation import Invocation, invocation_of
from watchbill.evidence.checks.outcome import outcome_of
from watchbill.evidence.checks.readings import Reading, read_output
from watchbill.evidence.checks.runners import Runner, runner_for
from watchbill.evidence.facts import Check, Fact, Hole, Scope, Write
from watchbill.evidence.paths import is_temporary, name_of
from watchbill.evidence.shell.execution import Execution, blame, clear_up_to
from watchbill.evidence.shell.script import commands_of
from watchbill.evidence.shell.syntax import TooComplexError
from watchbill.evidence.teaching import Teaching
from watchbill.patterns import regex

_BANNER = regex(r"\n(?:\[[\w:.-]+\] |[\w@/-]+:[\w:-]+: )?[$>] ([a-z][^\n]{1,200})")
_MEANING_OF_SUBJECT = {"format": "formatter"}
_ANY_CHECK = ("tests", "build", "lint")


class Checker(Struct, gc=False):
    """A command that may have checked something, with the readings that are its own."""

    execution: Execution
    invocation: Invocation
    readings: list[Reading] = []
    task: Reading | None = None
    shared: bool = False


def checkers_in(executions: list[Execution], teaching: Teaching) -> dict[int, Checker]:
    """By position in the script. Where the output shows which command broke an && chain, statuses are corrected."""
    checkers = {
        position: Checker(execution, invocation)
        for position, execution in enumerate(executions)
        if (invocation := teaching.invocation_of(execution.command) or invocation_of(execution.command))
    }
    shares: dict[int, list[Checker]] = {}
    for checker in checkers.values():
        if checker.execution.status != "skipped":
            shares.setdefault(id(checker.execution.neighbours), []).append(checker)
    for sharing in shares.values():
        for reading in read_output(sharing[0].execution.output):
            owners = _owners(reading, sharing)
            for owner in owners:
                owner.shared = owner.shared or (len(owners) > 1 and reading.is_failure and bool(reading.good_line))
                if reading.subject == "task":
                    owner.task = reading
                else:
                    owner.readings.append(reading)
    for checker in checkers.values():
        if checker.readings:
            clear_up_to(checker.execution)
    for checker in checkers.values():
        if checker.execution.status == "suspect" and any(reading.is_failure for reading in checker.readings):
            blame(checker.execution)
    return checkers


def _fit(reading: Reading, runner: Runner) -> int:
    """How well a reading suits a runner: 0 is not at all."""
    if reading.language and runner.language and reading.language != runner.language and reading.subject != "tests":
        return 0
    if reading.subject == (runner.facet or runner.kind):
        return 3 if reading.language in (runner.language, "") or not runner.language else 2
    if reading.subject == "types" and reading.language == "js" and runner.kind == "build":
        return 2  # One run of tsc is a build and a type check.
    return int(reading.subject == "build" and runner.compiles)


def _owners(reading: Reading, sharing: list[Checker]) -> list[Checker]:
    if reading.subject == "task":
        if "empty" in reading.said:
            named = [c for c in sharing if c.execution.command.program in reading.good_line]
            return named or sharing[:1]
        return [checker for checker in sharing if checker.invocation.via != "runner"]
    candidates = [checker for checker in sharing if not _only_formats(checker.invocation)] or sharing
    fits = [max((_fit(reading, runner) for runner in checker.invocation.runners), default=0) for checker in candidates]
    if best := max(fits):
        return [checker for checker, fit in zip(candidates, fits, strict=True) if fit == best]
    return [checker for checker in candidates if checker.invocation.via != "runner"][-1:]


def _only_formats(invocation: Invocation) -> bool:
    return invocation.formats and all(runner.facet == "format" for runner in invocation.runners)


def facts_of(checker: Checker, is_own_script: bool) -> Iterator[Fact]:
    execution, invocation = checker.execution, checker.invocation
    command = execution.command
    if execution.status == "skipped" and execution.ending != "refused":
        return
    if invocation.formats and execution.status != "skipped":
        yield Write(command.folder, "format", certain=False)
    scope = invocation.scope
    is_test_file = name_of(invocation.script).lower().startswith("test") or "_test." in invocation.script
    if invocation.via == "script" and is_test_file and "." in name_of(invocation.script):
        scope = replace(scope, targets=(name_of(invocation.script), *scope.targets))
    runners = _runners(checker)
    if (
        invocation.via == "script"
        and (is_own_script or (not invocation.script and command.word != ""))
        and not checker.readings
    ):
        if is_own_script or command.stdin is not None or command.has("-c", "-e"):
            own = runner_for(command.program, "", "tests")
            check = _check(checker, own, Scope(command.folder, "", (name_of(invocation.script),)), [own])
            yield replace(check, role="script")
            return
    for runner in runners:
        check = _check(checker, runner, scope, runners)
        yield replace(check, role="implied") if invocation.formats and runner.facet == "format" else check
        if runner.compiles and runner.kind != "build" and all(other.kind != "build" for other in runners):
            yield from _implied_build(checker, check)
    if invocation.via != "runner" and not runners and execution.status != "skipped":
        if invocation.via == "hook" or is_temporary(invocation.script or "/"):
            return
        yield Hole(
            f"`{command.text[:80]}` ran, and what it did can't be told from its output", _kinds_at_stake(invocation)
        )


def _kinds_at_stake(invocation: Invocation) -> tuple[str, ...]:
    name = f"{invocation.scope.task} {' '.join(invocation.scope.targets[:1])}"
    ships = any(word in name for word in ("release", "deploy", "publish", "ship", "commit", "push", "sync", "land"))
    return (*_ANY_CHECK, "commit", "push", "pr") if ships else _ANY_CHECK


def _runners(checker: Checker) -> list[Runner]:
    """What the command's name promises, made exact by the commands that it echoes and the reports that it prints."""
    invocation = checker.invocation
    if invocation.via == "runner":
        return list(invocation.runners)
    runners = list(_announced(checker.execution.output))
    for reading in checker.readings:
        is_aside = reading.said <= {"hint", "count"} or (
            reading.subject == "build" and not reading.is_failure and runners
        )
        if not is_aside and all(_fit(reading, runner) == 0 for runner in [*runners, *invocation.runners]):
            meaning = _MEANING_OF_SUBJECT.get(reading.subject, reading.subject)
            compiles = "compiles" if reading.language in ("go", "rust", "jvm", "dotnet", "swift", "c") else ""
            runners.append(runner_for("", reading.language, meaning, compiles))
    for promised in invocation.runners:
        if all((runner.kind, runner.facet) != (promised.kind, promised.facet) for runner in runners):
            language = next((r.language for r in checker.readings if _fit(r, promised) > 1), promised.language)
            compiles = promised.compiles or (promised.kind == "tests" and language in ("go", "rust", "dotnet", "c"))
            runners.append(replace(promised, language=language, compiles=compiles))
    return runners


def _announced(output: str) -> Iterator[Runner]:
    seen = set()
    for banner in _BANNER.findall("\n" + output)[:40]:
        try:
            commands = commands_of(banner, "")
        except TooComplexError:
            continue
        for command in commands:
            invocation = invocation_of(command)
            if invocation and invocation.via == "runner" and not _only_formats(invocation):
                for runner in invocation.runners:
                    if runner.name not in seen:
                        seen.add(runner.name)
                        yield runner


def _check(checker: Checker, runner: Runner, scope: Scope, siblings: list[Runner]) -> Check:
    execution = checker.execution
    own = [reading for reading in checker.readings if _fit(reading, runner) > 1]
    others = [reading for reading in checker.readings if _fit(reading, runner) <= 1]
    outcome, excerpt = outcome_of(execution, checker.invocation, runner, own, others, checker.task, siblings)
    return Check(
        runner.kind,
        outcome,
        execution.command.text,
        runner.name,
        runner.language,
        scope,
        runner.facet,
        counts=tuple([count for reading in own for count in reading.counts]),
        tally=_tally(execution, own),
        failures=sum([reading.failures for reading in own]),
        failed=tuple([name for reading in own for name in reading.failed]),
        failed_in=tuple([name for reading in own for name in reading.failed_in]),
        passed=tuple([name for reading in own for name in (*reading.passed_names, *reading.passed_units)]),
        excerpt=excerpt.strip()[:300],
        shared=checker.shared and execution.status != "failed",
    )


def _tally(execution: Execution, own: list[Reading]) -> int | None:
    is_whole = not execution.command.filters and not execution.output_cut
    for reading in own:
        # Some runners print a summary for each module, of which a pipe may have kept only a few.
        if reading.passes and (is_whole or reading.language in ("python", "js", "ruby", "php")):
            return sum(reading.passes)
        if reading.passed_names and is_whole:
            return len(reading.passed_names)
    return None


def _implied_build(checker: Checker, check: Check) -> Iterator[Check]:
    """Tests of compiled code that ran at all were built first."""
    broken = next((r for r in checker.readings if r.subject == "build" and r.is_failure), None)
    implied = replace(check, kind="build", role="implied", facet="", counts=(), failed=(), passed=(), failures=0)
    if broken or (check.facet == "types" and check.outcome == "failed"):
        yield replace(implied, outcome="failed", excerpt=broken.bad_line[:300] if broken else check.excerpt)
    elif check.outcome in ("passed", "empty") or (check.outcome == "failed" and (check.failed or check.failures)):
        yield replace(implied, outcome="passed", failed_in=())
    elif check.outcome in ("unreadable", "running"):
        yield replace(implied, outcome="unreadable")
