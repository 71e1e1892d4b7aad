"""The facts in one shell call, in the order of its commands."""

from collections.abc import Iterator

from msgspec.structs import replace

from watchbill.events import Result
from watchbill.evidence import files
from watchbill.evidence.checks.detect import Checker, checkers_in, facts_of
from watchbill.evidence.facts import Fact, Hole, Write
from watchbill.evidence.panel import Panel
from watchbill.evidence.paths import resolve
from watchbill.evidence.programs import INERT, READERS, is_understood
from watchbill.evidence.recent import Recent
from watchbill.evidence.shell.execution import Execution, executions_of
from watchbill.evidence.shell.script import Command, commands_of
from watchbill.evidence.shell.syntax import TooComplexError
from watchbill.evidence.teaching import Teaching


class Scripts:
    def __init__(self, panel: Panel, teaching: Teaching) -> None:
        self._panel = panel
        self._teaching = teaching
        self._own_files: Recent[str, str] = Recent()

    def note(self, fact: Fact) -> None:
        """Keep the text of what the agent writes, in case it runs it."""
        if type(fact) is Write and fact.how in ("write", "create") and fact.new is not None and not fact.failed:
            self._own_files[fact.path] = fact.new[:50_000]

    def facts(self, commands: tuple[Command, ...], result: Result) -> Iterator[tuple[int, Fact]]:
        """Each fact with the position of its command."""
        if all(map(self._is_idle, commands)):
            return
        executions = executions_of(commands, result.ending, result.output)
        checkers = checkers_in(executions, self._teaching)
        for position, execution in enumerate(executions):
            facts = self._checker_facts(checkers[position]) if position in checkers else _side_effects(execution)
            for fact in facts + self._command_facts(execution):
                self.note(fact)
                yield position, fact

    def _is_idle(self, command: Command) -> bool:
        if command.program not in INERT or any(operator[0] != "2" for operator, _ in command.redirects):
            return False
        if command.program == "test" and "/" in command.word:  # A project's script, not the shell's `test`.
            return False
        only_prints = command.program == "sed" and command.args[:1] == ["-n"] and "-i" not in command.args
        return only_prints or not self._panel.readers_of(Execution, command.program)

    def _command_facts(self, execution: Execution) -> list[Fact]:
        facts = self._panel.detect(execution, execution.command.program)
        return [*facts, *files.redirections(execution)] if execution.command.redirects else facts

    def _checker_facts(self, checker: Checker) -> list[Fact]:
        path = checker.invocation.script
        text = self._own_files.get(path)
        written = list(self._own_script_facts(checker.execution, path, text)) if text else []
        return [*written, *facts_of(checker, is_own_script=text is not None)]

    def _own_script_facts(self, execution: Execution, path: str, text: str) -> Iterator[Fact]:
        if not files.is_shell_script(execution.command, path):
            yield from files.script_writes(execution, text)
            return
        try:
            commands = commands_of(text, execution.command.folder)
        except TooComplexError:
            return
        for command in commands:
            yield from self._command_facts(replace(execution, command=command, status="unknown"))


def _side_effects(execution: Execution) -> list[Fact]:
    """A package manager or a framework's own command writes files that its words don't name."""
    command = execution.command
    if is_understood(command.program) or execution.status == "skipped":
        return []
    return [Hole(f"`{command.text[:80]}` may have written files", ("file",))]


def logs_written(commands: tuple[Command, ...]) -> Iterator[str]:
    """The files that a script saves a program's output to."""
    for command in commands:
        if (command.redirects or command.filters) and command.program not in INERT:
            copies = [stage for stage in command.filters if stage.program == "tee" and stage.args]
            yield from filter(None, [command.saves_to, *(resolve(stage.args[-1], stage.folder) for stage in copies)])


def files_read(commands: tuple[Command, ...]) -> Iterator[str]:
    for command in commands:
        if command.program in READERS and command.joint != "|":
            yield from (resolve(arg, command.folder) for arg in command.args)
