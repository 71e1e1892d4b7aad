"""The one evidence stream: it pairs calls with their results, however late, and shows each pair to the detectors."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from watchbill.events import Call, Delegate, Edit, Event, Gap, Look, Other, OutsideChange, Poll, Prompt, Result, Shell
from watchbill.evidence import files, forge, git, services
from watchbill.evidence.checks.detect import Checker, checkers_in, facts_of
from watchbill.evidence.checks.readings import read_output
from watchbill.evidence.detector import Detector, ToolUse
from watchbill.evidence.facts import Check, Effect, Fact, Hole, Write
from watchbill.evidence.paths import resolve
from watchbill.evidence.programs import INERT, READERS
from watchbill.evidence.shell.execution import Execution, executions_of
from watchbill.evidence.shell.script import Command, commands_of
from watchbill.evidence.shell.syntax import TooComplexError
from watchbill.evidence.teaching import Teaching
from watchbill.patterns import regex

BUILT_IN: tuple[Detector[Any], ...] = (*files.DETECTORS, *git.DETECTORS, *forge.DETECTORS, *services.DETECTORS)

_MAX_JOB_OUTPUT = 1 << 20
_REMEMBERED = 200
_LINE_NUMBER = regex(r"(?m)^ *\d+(?:→|\t|: )")
_PASTED_PASS = regex(r"\b(?:pass(?:ed|ing)?|ok|OK|PASS|0 issues|[Ss]uccess\w*|SUCCESS\w*|failures)\b")


class Found(Struct, frozen=True, gc=False):
    """A fact, with the call that it came from. A later one with the same `key` is a better reading of it."""

    fact: Fact
    what: str
    key: tuple[int, int] | None = None


class _Open(Struct, gc=False):
    """A call whose result may still come, or may be read from a log."""

    call: Call
    folder: str
    serial: int
    result: Result | None = None
    is_reported: bool = False


class EvidenceStream:
    def __init__(self, detectors: Sequence[Detector[Any]], teaching: Teaching) -> None:
        self.crashes: list[str] = []
        self._detectors = (*detectors, *teaching.detectors())
        self._teaching = teaching
        self._by_name: dict[tuple[type, str], list[Detector[Any]]] = {}
        self._folders: dict[str, str] = {}
        self._serial = 0
        self._open: dict[tuple[str, str], _Open] = {}
        self._jobs: dict[str, _Open] = {}
        self._logs: dict[str, _Open] = {}
        self._own_files: dict[str, str] = {}

    def start(self, run: str, folder: str) -> None:
        self._folders[run] = folder

    def call(self, call: Call) -> None:
        self._serial += 1
        call = self._teaching.translate(call)
        folder = self._folders.get(call.run, "")
        if type(call.action) is Shell and call.action.cwd:
            folder = resolve(call.action.cwd, folder)
        self._open[call.run, call.id] = _Open(call, folder, self._serial)

    def result(self, result: Result) -> Iterable[Found]:
        opened = (
            self._open.pop((result.run, result.call), None) or self._jobs.get(result.job) or self._jobs.get(result.call)
        )
        if opened is None:
            return [Found(Hole(f"the call behind the result on line {result.line} is not in the record"), "")]
        action = opened.call.action
        if type(action) is Look:
            log = self._logs.get(resolve(action.path, opened.folder)) if self._logs else None
            return self._reread(log, _LINE_NUMBER.sub("", result.output)) if log and result.ending == "ok" else ()
        if type(action) is Poll:
            job = self._jobs.get(action.job)
            return self._continue(job, result) if job else ()
        if type(action) is Shell:
            return self._continue(opened, result)
        return self._tool_facts(opened, result)

    def unanswered(self, run: str) -> Iterator[Found]:
        """What the calls without a result may have done. They stay open, as the result may yet come."""
        for opened in self._open.values():
            if opened.call.run == run and opened.result is None and not opened.is_reported:
                opened.is_reported = True
                lost = Result(run, opened.call.line, opened.call.id, "unknown")
                if type(opened.call.action) is Delegate:
                    yield Found(Hole("a sub-agent's result is not in the record"), opened.call.tool)
                elif type(opened.call.action) is Shell:
                    for found in self._shell_facts(opened, lost):
                        yield replace(found, fact=_in_doubt(found.fact))
                else:
                    yield from self._tool_facts(opened, lost)

    def aside(self, event: Event) -> Iterator[Found]:
        """Facts that no call of the agent's brought."""
        if isinstance(event, Gap):
            yield Found(Hole(event.reason, damage=event.damage), "")
        elif isinstance(event, OutsideChange):
            yield Found(Write(resolve(event.path, self._folders.get(event.run, "")), "outside"), "")
        elif isinstance(event, Prompt) and "\n" in event.text and _PASTED_PASS.search(event.text):
            for reading in read_output(event.text):
                if reading.good_line and not reading.is_failure and reading.subject != "task":
                    kind = reading.subject if reading.subject in ("tests", "build") else "lint"
                    yield Found(Hole("the result was given to the agent as text, not by a tool", (kind,)), "")

    def _continue(self, opened: _Open, result: Result) -> Iterable[Found]:
        """A background job's results add up, until one of them ends it."""
        if before := opened.result:
            output = result.output if result.output.startswith(before.output) else before.output + result.output
            ending, code = (
                (result.ending, result.exit_code) if before.ending == "running" else (before.ending, before.exit_code)
            )
            result = replace(result, output=output[-_MAX_JOB_OUTPUT:], ending=ending, exit_code=code, job=before.job)
        opened.result = result
        if result.job:
            _remember(self._jobs, result.job, opened)
            _remember(self._jobs, opened.call.id, opened)  # The host may report its end again, after a poll did.
        if result.log:
            _remember(self._logs, resolve(result.log, ""), opened)
        if result.ending == "running":
            self._open[opened.call.run, opened.call.id] = opened
        else:
            self._open.pop((opened.call.run, opened.call.id), None)
        is_repeat = bool(before and before.ending != "running")
        found = list(self._shell_facts(opened, result))
        if is_repeat or result.ending == "running":
            return [each for each in found if isinstance(each.fact, Check | Effect | Hole)]
        return found

    def _reread(self, opened: _Open, text: str) -> list[Found]:
        """A log tells what the command that wrote it printed."""
        result = replace(opened.result, output=text) if opened.result else None
        found = self._shell_facts(opened, result) if result else ()
        return [each for each in found if isinstance(each.fact, Check) and each.fact.outcome != "unreadable"]

    def _shell_facts(self, opened: _Open, result: Result) -> Iterator[Found]:
        action = opened.call.action
        assert isinstance(action, Shell)
        try:
            commands = commands_of(action.command, opened.folder)
        except TooComplexError:
            yield Found(Hole("a command is too long or too deeply nested to be understood"), "")
            return
        if self._logs:
            yield from self._log_reads(opened, commands, result)
        if all(self._is_idle(command) for command in commands):
            return
        executions = executions_of(commands, result.ending, result.output)
        checkers = checkers_in(executions, self._teaching)
        for position, execution in enumerate(executions):
            for fact in self._command_facts(opened, execution, checkers.get(position)):
                yield Found(fact, execution.command.text, (opened.serial, position))

    def _is_idle(self, command: Command) -> bool:
        if command.program not in INERT or any(operator[0] != "2" for operator, _ in command.redirects):
            return False
        return not self._detectors_of(Execution, command.program) or (command.program == "sed" and "-n" in command.args)

    def _log_reads(self, opened: _Open, commands: tuple[Command, ...], result: Result) -> Iterator[Found]:
        for command in commands:
            for arg in command.args if command.program in READERS and command.joint != "|" else ():
                if (log := self._logs.get(resolve(arg, command.folder))) and log is not opened:
                    yield from self._reread(log, result.output)

    def _command_facts(self, opened: _Open, execution: Execution, checker: Checker | None) -> list[Fact]:
        command = execution.command
        facts: list[Fact] = []
        if checker:
            script = self._own_files.get(checker.invocation.script)
            facts += facts_of(checker, is_own_script=script is not None)
            if script:
                facts += self._script_facts(execution, checker.invocation.script, script)
            logs = [
                command.saves_to,
                *(
                    resolve(stage.args[-1], stage.folder)
                    for stage in command.filters
                    if stage.program == "tee" and stage.args
                ),
            ]
            for log in filter(None, logs):
                _remember(self._logs, log, opened)
        facts += self._detect(execution, command.program)
        if command.redirects:
            facts += files.redirections(execution)
        self._note_writes(facts)
        return facts

    def _script_facts(self, execution: Execution, path: str, script: str) -> Iterator[Fact]:
        """What a script that the agent wrote does to files."""
        if not files.is_shell_script(execution.command, path):
            yield from files.script_writes(execution, script)
            return
        try:
            commands = commands_of(script, execution.command.folder)
        except TooComplexError:
            commands = ()
        for command in commands:
            inner = replace(execution, command=command, status="unknown")
            yield from self._detect(inner, command.program)
            yield from files.redirections(inner)

    def _tool_facts(self, opened: _Open, result: Result) -> list[Found]:
        call = opened.call
        if not isinstance(call.action, Edit | Other):
            return []
        facts = self._detect(ToolUse(call.tool, call.action, result, opened.folder), call.tool)
        self._note_writes(facts)
        return [Found(fact, call.tool, (opened.serial, 0)) for fact in facts]

    def _note_writes(self, facts: list[Fact]) -> None:
        for fact in facts:
            if type(fact) is Write and fact.new is not None and not fact.failed:
                self._logs.pop(fact.path, None)
                if fact.how in ("write", "create"):
                    _remember(self._own_files, fact.path, fact.new[:50_000])

    def _detectors_of(self, reads: type, name: str) -> list[Detector[Any]]:
        if (reads, name) not in self._by_name:
            suited = [
                each for each in self._detectors if each.reads is reads and (each.names is None or name in each.names)
            ]
            # A detector that names a tool knows it better than the one that guesses from names.
            is_named = any(each.names for each in suited)
            self._by_name[reads, name] = [each for each in suited if not (is_named and each is services.OTHER_TOOLS)]
        return self._by_name[reads, name]

    def _detect(self, seen: Execution | ToolUse, name: str) -> list[Fact]:
        facts: list[Fact] = []
        for detector in self._detectors_of(type(seen), name):
            try:
                facts += [_checked(fact) for fact in detector.detect(seen)]
            except Exception as error:  # A crashed detector is no verdict: it leaves a hole, and is reported.
                self.crashes.append(f"the detector '{detector.name}' crashed ({type(error).__name__}: {error})")
                facts.append(Hole(f"the detector '{detector.name}' crashed", damage=True))
        return facts


def _checked(fact: object) -> Fact:
    if not isinstance(fact, Fact):
        raise TypeError(f"it returned a {type(fact).__name__}, not a fact")
    return fact


def _in_doubt(fact: Fact) -> Fact:
    """With no result, silence is no pass and an edit may not have happened."""
    if isinstance(fact, Check):
        return replace(fact, outcome="unreadable")
    return replace(fact, certain=False) if isinstance(fact, Write) else fact


def _remember(recent: dict[str, Any], key: str, value: object) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > _REMEMBERED:
        del recent[next(iter(recent))]
