"""How much of what a checker printed is left after its pipes and the client's cuts."""

from watchbill.evidence.checks.invocation import Invocation
from watchbill.evidence.checks.readings import Reading
from watchbill.evidence.checks.tasks import PACKAGE_MANAGERS
from watchbill.evidence.shell.execution import TRIMMERS, Execution
from watchbill.evidence.shell.script import Command
from watchbill.patterns import regex, words

_FAILURE_FILTER = regex(r"(?i)fail|error")
_ONE_SUMMARY = words("python js ruby php")  # Elsewhere each package or module has its own.
_EVERY_PACKAGE = ("-r", "--recursive", "--workspaces", "-ws", "workspaces", "--filter", "-F")
_PACKAGE_PREFIX = regex(r"(?m)^(?:[\w@/-]+:[\w:-]+|[\w.-]+/\S+ [\w:-]+): ")


def is_whole(execution: Execution) -> bool:
    """Whether no line was lost."""
    filters = execution.command.filters
    return not execution.output_cut and all(_keeps_all(stage, execution.output) for stage in filters)


def counts_everything(execution: Execution, invocation: Invocation, reading: Reading) -> bool:
    """Whether the reading is of the whole run, and not of those of its packages that a pipe happened to keep."""
    if is_whole(execution):
        return True
    if reading.language not in _ONE_SUMMARY or not (reading.passes or "empty" in reading.said):
        return False
    if invocation.via == "runner":
        return True
    command = execution.command
    is_one_package = not command.has(*_EVERY_PACKAGE) and not _PACKAGE_PREFIX.search(execution.output)
    return command.program in PACKAGE_MANAGERS and is_one_package


def shows_failures(execution: Execution) -> bool:
    """Whether a failure, had there been one, would be in what is left of the output."""
    if "too large" in execution.output[:200] and execution.output_cut:
        return False
    return all(_lets_failures_through(stage, execution.output) for stage in execution.command.filters)


def keeps_one_line(execution: Execution) -> bool:
    return any(stage.program in ("head", "tail") and _line_limit(stage) == 1 for stage in execution.command.filters)


def _keeps_all(stage: Command, output: str) -> bool:
    if stage.program not in ("head", "tail"):
        return stage.program in ("cat", "tee")
    lines = output.count("\n") + (not output.endswith("\n"))
    # Clients strip the blank lines at the ends, of which runners print up to two.
    margin = 0 if output.endswith("\n") or lines == 1 else 2
    return lines + margin < _line_limit(stage)


def _line_limit(stage: Command) -> int:
    """0 where it is not a number of lines."""
    if any(arg.startswith(("-c", "+", "--bytes")) for arg in stage.args):
        return 0
    numbers = (arg.rpartition("=")[2].lstrip("-n") for arg in stage.args)
    return int(next((number for number in numbers if number.isdecimal()), "10")[:9])


def _lets_failures_through(stage: Command, output: str) -> bool:
    if stage.program == "head":
        return output.count("\n") + (not output.endswith("\n")) < _line_limit(stage) or not output
    if stage.program in TRIMMERS:
        return True
    is_inverted = any(arg.startswith("-") and not arg.startswith("--") and "v" in arg for arg in stage.args)
    return is_inverted != bool(_FAILURE_FILTER.search(" ".join(stage.args)))
