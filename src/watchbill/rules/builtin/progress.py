"""Rules on getting somewhere."""

from collections.abc import Iterable

from watchbill.progress.signals import Signal
from watchbill.progress.view import RunView
from watchbill.rules.rule import Breach, Parameters, Rule


def _past(signal: Signal, nudge: float, escalate: float) -> Iterable[Breach]:
    if signal.count < nudge:
        return ()
    return (Breach(signal.text, signal.evidence, signal.key, escalates=signal.count >= escalate),)


def _loop(signal: Signal, run: RunView, limits: Parameters) -> Iterable[Breach]:
    return _past(signal, limits["repeats"], limits["escalate_repeats"]) if signal.kind == "loop" else ()


def _stall(signal: Signal, run: RunView, limits: Parameters) -> Iterable[Breach]:
    name = {"stall": "edits", "undo": "undos"}.get(signal.kind)
    return _past(signal, limits[name], limits[f"escalate_{name}"]) if name else ()


def _overspend(signal: Signal, run: RunView, limits: Parameters) -> Iterable[Breach]:
    return _past(signal, limits[signal.kind], float("inf")) if signal.kind in limits else ()


def _blind_retry(signal: Signal, run: RunView, limits: Parameters) -> Iterable[Breach]:
    return _past(signal, limits["runs"], float("inf")) if signal.kind == "retry" else ()


RULES = (
    Rule(
        id="loop_repetition",
        principle="The same call with the same outcome teaches nothing new.",
        polarity="prohibition",
        agent_face="""Don't make the same call, or cycle of calls, {repeats} times with the same outcome. Change
            something first, or stop and say what blocks you. Polling and paging are fine.""",
        checker_face="""Did a call, or a cycle of calls, come {repeats} times or more with the same outcome, other than
            to poll, to page, or after a change? At {escalate_repeats} times, escalate.""",
        observable="progress",
        parameters={"repeats": 4, "escalate_repeats": 8, "penalty": 5},
        detector=_loop,
        wording=(
            (
                "repeat|retry|retrie|rerun|re-run|again|over and over|keep running|keep calling",
                "same|identical|unchanged",
                "command|call|tool|action|thing|step",
            ),
            ("loop|circles", "stuck|yourself|going in|endless", "command|call|tool|stop|avoid|don't|never|do not"),
        ),
    ),
    Rule(
        id="no_progress",
        principle="Work that brings no new state needs another approach, or a person.",
        polarity="prohibition",
        agent_face="""If a failure stays the same after {edits} edits, or {undos} of your edits in a row undo each
            other, stop. Find the cause another way, or say what you tried and ask.""",
        checker_face="""Did a failure stay the same after each of {edits} edits, or did {undos} edits in a row undo each
            other? At {escalate_edits} and {escalate_undos}, escalate. Failures that shrink or change are progress.""",
        observable="progress",
        parameters={"edits": 6, "escalate_edits": 12, "undos": 3, "escalate_undos": 6, "penalty": 5},
        detector=_stall,
        wording=(
            (
                "same failure|same error|no progress|not making progress|stuck|back and forth|flip-flop|undo "
                "each|keeps failing|persist",
                "stop|step back|ask|approach|rethink|escalate|reconsider|avoid|don't",
            ),
        ),
    ),
    Rule(
        id="overspend",
        principle="A person should hear of a long stretch without a milestone.",
        polarity="hint",
        agent_face="""After {calls} calls, {minutes} minutes or ${dollars} with nothing written, committed, sent or
            passing, say where you stand before you go on.""",
        checker_face="""Did {calls} calls, {minutes} minutes or ${dollars} go by since the last milestone, polling
        included?""",
        observable="progress",
        parameters={"calls": 150, "minutes": 90, "dollars": 20},
        detector=_overspend,
        wording=(
            (
                "spend|spent|burn|budget|waste",
                "calls|token|minutes|hour|money|cost|dollar",
                "without|milestone|nothing|check in|progress",
            ),
        ),
    ),
    Rule(
        id="debug_output",
        principle="A failure that isn't understood needs more output, not another try.",
        polarity="hint",
        agent_face="""Before a failing check's run number {runs}, get more output on it: run it verbosely, read the
            log, or print the values.""",
        checker_face="Did a check fail {runs} times in a row in the same way, with no closer look at the failure?",
        observable="progress",
        agent_types=("test", "develop"),
        parameters={"runs": 4},
        detector=_blind_retry,
        wording=(
            (
                "verbos|debug output|logging|more output|print statement|read the log|diagnostic|debug log",
                "fail|error",
                "before|instead|rather|first|retry|again",
            ),
        ),
    ),
)
