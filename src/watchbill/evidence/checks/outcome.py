"""How one check ended. A pass needs the runner's own summary or its own exit status; anything less is unreadable."""

from msgspec import Struct

from watchbill.evidence.checks import visibility
from watchbill.evidence.checks.invocation import Invocation
from watchbill.evidence.checks.readings import Reading
from watchbill.evidence.checks.runners import Runner, runners
from watchbill.evidence.facts import CheckOutcome
from watchbill.evidence.shell.execution import Execution
from watchbill.patterns import regex

Outcome = tuple[CheckOutcome, str]  # with the line that shows it

_BANNER_LINE = regex(r"(?m)^(?:\[[\w:.-]+\] )?(?:[$>] .*|Finished in .*|go: downloading .*|yarn run v.*|Done in .*)$")
_FILE_LINE = regex(r"(?m)^(?:diff )?[\w./-]+\.go\b(?:\.orig|$)")
_ERROR_WORD = regex(r"(?i)\berror\b|\.\w{1,4}:\d+")


class Trace(Struct, gc=False):
    """What one runner left in the record. `others` are what the same command reported for its `siblings`."""

    execution: Execution
    invocation: Invocation
    runner: Runner
    siblings: list[Runner]
    own: list[Reading]
    others: list[Reading]
    task: Reading | None

    @property
    def has_summary(self) -> bool:
        return any(reading.is_summary for reading in self.own)

    @property
    def best(self) -> Reading | None:
        """The reading that speaks best for a pass."""
        return max(self.own, key=lambda reading: (reading.is_summary, bool(reading.good_line)), default=None)

    @property
    def good_line(self) -> str:
        return best.good_line if (best := self.best) else ""

    @property
    def culprit(self) -> Reading | None:
        """Another check's failure, which would explain that of the command."""
        return next((reading for reading in self.others if reading.is_failure), None)

    @property
    def command_failed(self) -> bool:
        return self.execution.status == "failed" or bool(self.task and self.task.is_failure)

    @property
    def is_alone(self) -> bool:
        """Whether no other command can have printed into its output."""
        return sum(other.command.joint != "|" for other in self.execution.neighbours) <= 1


def outcome_of(trace: Trace) -> Outcome:
    if trace.execution.ending == "refused":
        return "refused", ""
    for rule in (_reported_failure, _unfinished, _never_ran, _no_tests, _by_status, _by_output, _by_silence):
        if outcome := rule(trace):
            return outcome
    return "unreadable", ""


def _reported_failure(trace: Trace) -> Outcome | None:
    for reading in trace.own:
        if reading.is_failure and not _is_logged_noise(reading, trace):
            return "failed", reading.bad_line
    listed = _FILE_LINE.search(trace.execution.output) if trace.runner.lister else None
    if listed and (trace.invocation.via == "runner" or len(trace.siblings) == 1):
        return "failed", listed[0]
    return None


def _is_logged_noise(failure: Reading, trace: Trace) -> bool:
    """A runner that itself exits 0 has passed, whatever its tests or its neighbours printed. A wrapper may lie."""
    execution = trace.execution
    if execution.status != "ok" or trace.invocation.via != "runner" or execution.command.wrappers[:1] == ("rtk",):
        return False
    return not failure.failures or len(execution.neighbours) > 1


def _unfinished(trace: Trace) -> Outcome | None:
    execution = trace.execution
    was_cut_short = execution.ending in ("timeout", "running") or execution.command.background
    if not was_cut_short or execution.status == "ok" or trace.has_summary:
        return None
    if execution.ending not in ("timeout", "running") and any(reading.good_line for reading in trace.own):
        return "unreadable", ""  # Nothing tells when a command that was started with `&` has ended.
    return "timeout" if execution.ending == "timeout" else "running", ""


def _never_ran(trace: Trace) -> Outcome | None:
    """The tool is missing, or the code that it needs doesn't build."""
    task, culprit = trace.task, trace.culprit
    if task and "empty" in task.said and not trace.own and trace.execution.status != "ok":
        return "unstarted", task.good_line
    if not culprit or culprit.subject != "build":
        return None
    is_all_that_was_asked = [promised.kind for promised in trace.invocation.runners] == [trace.runner.kind]
    was_stopped = is_all_that_was_asked and trace.command_failed and not trace.own
    return ("failed", culprit.bad_line) if trace.runner.compiles or was_stopped else None


def _no_tests(trace: Trace) -> Outcome | None:
    telling = [reading for reading in trace.own if not reading.is_aside or reading.skipped]
    if trace.runner.kind != "tests" or not telling or not all(reading.is_empty for reading in telling):
        return None
    if all(visibility.counts_everything(trace.execution, trace.invocation, reading) for reading in telling):
        return "empty", trace.good_line
    return None if trace.command_failed else ("unreadable", "")


def _by_status(trace: Trace) -> Outcome | None:
    if trace.culprit:
        return None
    if not trace.command_failed:
        return ("passed", trace.good_line) if trace.execution.status == "ok" else None
    if not _answers_for_command(trace):
        return None
    readings = [*trace.own, *filter(None, [trace.task])]
    line = next((reading.bad_line for reading in readings if reading.bad_line), "")
    return "failed", line or trace.execution.output.rstrip()[-300:].rpartition("\n")[2]


def _answers_for_command(trace: Trace) -> bool:
    """Whether a failure of the whole command is this check's."""
    invocation, kind = trace.invocation, trace.runner.kind
    if invocation.via in ("runner", "hook"):
        return invocation.via == "runner"
    is_promised = any(promised.kind == kind for promised in invocation.runners)
    if len(trace.siblings) == 1:
        return is_promised or not trace.own
    return is_promised and all(sibling.kind == kind for sibling in trace.siblings)


def _by_output(trace: Trace) -> Outcome | None:
    if trace.has_summary:
        return "passed", trace.good_line
    if hinted := next((reading for reading in _hint_sources(trace) if "hint" in reading.said), None):
        return "failed", hinted.bad_line
    has_passes = any("more" in reading.said or "part" in reading.said for reading in trace.own)
    if has_passes and visibility.shows_failures(trace.execution):
        return "passed", trace.good_line
    return _by_build_tool(trace)


def _hint_sources(trace: Trace) -> list[Reading]:
    """`go vet` words its findings as the compiler does. A line in another language's style is some test's log."""
    runner = trace.runner
    if runner.silent and runner.compiles and len(trace.siblings) == 1 and trace.is_alone:
        return trace.own + [reading for reading in trace.others if reading.language == runner.language]
    if trace.invocation.via == "runner" and runner.language:
        return [reading for reading in trace.own if reading.language in (runner.language, "")]
    return [reading for reading in trace.own if not reading.is_aside] or trace.own


def _by_build_tool(trace: Trace) -> Outcome | None:
    """Gradle and Clippy end with a line on the build as a whole, whatever they were asked to check."""
    for reading in trace.others:
        is_clippy = reading.language == "rust" and trace.runner.name == "cargo clippy"
        if reading.subject != "build" or not (reading.language == "jvm" or is_clippy):
            continue
        if "pass" in reading.said:
            return "passed", reading.good_line
        if len(trace.siblings) == 1:
            return "failed", reading.bad_line
    return None


def _by_silence(trace: Trace) -> Outcome | None:
    """A tool that only speaks up about faults ran, and said nothing."""
    execution, via = trace.execution, trace.invocation.via
    is_quiet_task = via == "task" and trace.runner.kind != "tests"
    if not (trace.runner.silent or is_quiet_task) or not _would_be_heard(trace):
        return None
    if via != "runner" and not visibility.shows_failures(execution):
        return None
    if not (said := _without_banners(execution)):
        return "passed", ""
    if not trace.runner.silent:
        return None
    if via == "runner":
        is_someone_else = not trace.is_alone and not _ERROR_WORD.search(said[:300])
    else:
        is_someone_else = len(trace.siblings) > 1 and (bool(trace.others) or not _ERROR_WORD.search(said))
    return ("passed", "") if is_someone_else else None


def _would_be_heard(trace: Trace) -> bool:
    execution, command = trace.execution, trace.execution.command
    if trace.command_failed or execution.status == "suspect":
        return False
    if not execution.only_trimmed or execution.output_cut or (command.masked and not execution.neighbours):
        return False
    may_keep_a_blank = trace.runner.padded or trace.invocation.via != "runner"
    if may_keep_a_blank and visibility.keeps_one_line(execution):
        return False
    return all(target != "/dev/null" for _, target in command.redirects)


def _without_banners(execution: Execution) -> str:
    said = _BANNER_LINE.sub("", execution.output).strip()
    if execution.command.program not in ("make", "gmake", "just"):
        return said
    # These echo each command with no mark before it.
    return "\n".join(line for line in said.split("\n") if line.partition(" ")[0] not in runners())
