"""How one check ended. A pass needs the runner's own summary or its own exit status; anything less is unreadable."""

from watchbill.evidence.checks.invocation import Invocation
from watchbill.evidence.checks.readings import Reading
from watchbill.evidence.checks.runners import Runner
from watchbill.evidence.facts import CheckOutcome
from watchbill.evidence.shell.execution import TRIMMERS, Execution
from watchbill.evidence.shell.script import Command
from watchbill.patterns import regex

_BANNER_LINE = regex(r"(?m)^(?:\[[\w:.-]+\] )?(?:[$>] .*|Finished in .*|go: downloading .*|yarn run v.*|Done in .*)$")
_FILE_LINE = regex(r"(?m)^(?:diff )?[\w./-]+\.go\b(?:\.orig|$)")
_ERROR_WORD = regex(r"(?i)\berror\b|\.\w{1,4}:\d+")
_FAILURE_FILTER = regex(r"(?i)fail|error")


def outcome_of(
    execution: Execution,
    invocation: Invocation,
    runner: Runner,
    own: list[Reading],
    others: list[Reading],
    task: Reading | None,
    siblings: list[Runner],
) -> tuple[CheckOutcome, str]:
    """The outcome and the line that shows it. `others` are what the same command reported for its `siblings`."""
    status, ending = execution.status, execution.ending
    if ending == "refused":
        return "refused", ""
    if failure := next((reading for reading in own if reading.is_failure), None):
        if not (status == "ok" and _is_logged_noise(failure, execution, invocation)):
            return "failed", failure.bad_line
    good = next((reading for reading in own if reading.is_summary), own[0] if own else None)
    is_summary = bool(good and good.is_summary)
    line = good.good_line if good else ""
    if ending in ("timeout", "running") or execution.command.background:
        if not is_summary and status != "ok":
            return "timeout" if ending == "timeout" else "running", ""
        status = "ok" if status == "ok" else "unknown"
    if task and "empty" in task.said and not own and status != "ok":
        return "unstarted", task.good_line
    culprit = next((reading for reading in others if reading.is_failure), None)
    if culprit and culprit.subject == "build" and runner.compiles:
        return "failed", culprit.bad_line
    if runner.kind == "tests" and own and all(reading.is_empty for reading in own):
        return "empty", line
    if runner.lister and invocation.via == "runner" and (listed := _FILE_LINE.search(execution.output)):
        return "failed", listed[0]
    if status == "ok" and not (task and task.is_failure) and not culprit:
        return "passed", line
    has_failed = status == "failed" or bool(task and task.is_failure)
    if (
        has_failed
        and invocation.via != "hook"
        and not culprit
        and _answers_for_command(runner, invocation, siblings, own)
    ):
        hint = next((reading.bad_line for reading in own if reading.bad_line), task.bad_line if task else "")
        return "failed", hint or _last_line(execution.output)
    if not is_summary and (hinted := next((reading for reading in own if "hint" in reading.said), None)):
        return "failed", hinted.bad_line
    if is_summary or (good and not good.said.isdisjoint(("more", "part")) and _shows_failures(execution)):
        return "passed", line
    if built := _build_tool_result(runner, others):
        return built
    if (runner.silent or _printed_only_banners(execution, invocation, runner)) and _kept_silent(execution, invocation):
        return ("passed", "") if not has_failed else ("unreadable", "")
    return "unreadable", ""


def _is_logged_noise(failure: Reading, execution: Execution, invocation: Invocation) -> bool:
    """A runner that itself exits 0 has passed, whatever its tests or its neighbours printed. A wrapper may lie."""
    if invocation.via != "runner" or execution.command.wrappers[:1] == ("rtk",):
        return False
    return not failure.failures or len(execution.neighbours) > 1


def _answers_for_command(runner: Runner, invocation: Invocation, siblings: list[Runner], own: list[Reading]) -> bool:
    """Whether a failure of the whole command is this check's."""
    if invocation.via == "runner":
        return True
    is_promised = any(promised.kind == runner.kind for promised in invocation.runners)
    if len(siblings) == 1:
        return is_promised or not own
    return is_promised and all(sibling.kind == runner.kind for sibling in siblings)


def _build_tool_result(runner: Runner, others: list[Reading]) -> tuple[CheckOutcome, str] | None:
    """Gradle and Clippy end with a line on the build as a whole, whatever they were asked to check."""
    for reading in others:
        if reading.subject == "build" and (reading.language == "jvm" or runner.name == "cargo clippy"):
            return ("passed", reading.good_line) if "pass" in reading.said else ("failed", reading.bad_line)
    return None


def _shows_failures(execution: Execution) -> bool:
    """Whether a failure, had there been one, would be in what is left of the output."""
    if execution.output_cut and "too large" in execution.output[:200]:
        return False
    return all(_lets_failures_through(stage, execution.output) for stage in execution.command.filters)


def _lets_failures_through(stage: Command, output: str) -> bool:
    if stage.program == "head":
        limit = next((arg.lstrip("-n") for arg in stage.args if arg.lstrip("-n").isdecimal()), "10")
        return not stage.has("-c") and len(output.strip("\n").split("\n")) < int(limit[:9])
    if stage.program in TRIMMERS:
        return True
    is_inverted = any(arg.startswith("-") and not arg.startswith("--") and "v" in arg for arg in stage.args)
    return is_inverted != bool(_FAILURE_FILTER.search(" ".join(stage.args)))


def _printed_only_banners(execution: Execution, invocation: Invocation, runner: Runner) -> bool:
    return invocation.via == "task" and runner.kind != "tests" and not _BANNER_LINE.sub("", execution.output).strip()


def _kept_silent(execution: Execution, invocation: Invocation) -> bool:
    """Whether a tool that only speaks up about faults ran, and said nothing."""
    if not execution.only_trimmed or execution.output_cut or (execution.command.masked and not execution.neighbours):
        return False
    if any(target == "/dev/null" for _, target in execution.command.redirects):
        return False
    if invocation.via != "runner":
        return execution.status != "suspect" and _shows_failures(execution)
    rest = _BANNER_LINE.sub("", execution.output).strip()
    if not rest:
        return execution.status != "suspect"
    speakers = [other for other in execution.neighbours if other.command.joint != "|"]
    return len(speakers) > 1 and execution.status != "suspect" and not _ERROR_WORD.search(rest[:300])


def _last_line(output: str) -> str:
    return output.rstrip()[-300:].rpartition("\n")[2]
