"""Loops: a call, or a cycle of calls, that keeps coming with the same outcome. They show in what the agent sends."""

from collections import deque

from watchbill.events import Edit, Look, Plan, Poll, Shell
from watchbill.evidence.facts import Check
from watchbill.patterns import regex
from watchbill.progress.moments import Called
from watchbill.progress.outcomes import is_same_outcome
from watchbill.progress.signals import Signal

_LONGEST_CYCLE = 8
_WAITING = regex(r"(?i)\b(?:sleep|wait|watch|poll)|_(?:wait|poll|sleep)|is_?ready|\bping\b|/(?:health|ready)|\bnc -z")
_UNDER_WAY = regex(
    r"(?i)\b(?:in.progress|pending|queued|running|waiting|processing|building|starting|deploying|provisioning|not ready"
    r"|containercreating|creating)\b"
)
_ASKS_FOR_STATUS = regex(
    r"(?i)status|health|ready|\.output\b|\b(?:tail|logs?|jobs?|ps|pgrep|squeue|sacct|qstat|bjobs|nvidia-smi"
    r"|kubectl get)\b"
)
_WONT_HEAL = regex(r"(?:Syntax|Import|ModuleNotFound|Name|Type|Attribute|Reference)Error|command not found")


class Loops:
    def __init__(self) -> None:
        self._recent: deque[Called] = deque(maxlen=_LONGEST_CYCLE)
        self._actions: deque[object] = deque(maxlen=_LONGEST_CYCLE)
        self._streaks: dict[int, tuple[int, Called]] = {}  # by a cycle's length: calls that repeated, and the first
        self._failing: tuple[Called, Called, int] | None = None

    def reset(self) -> None:
        self._recent.clear()
        self._actions.clear()
        self._streaks, self._failing = {}, None

    def take(self, called: Called, has_changed: bool) -> Signal | None:
        """`has_changed` says that the call changed the files, after which no outcome is old news."""
        action = called.call.action
        if type(action) is Plan or (type(action) is Look and action.arguments is None and not action.path):
            return None
        if has_changed:
            self.reset()
            return None
        signal = None
        if action in self._actions:
            signal = self._cycle(called)
        else:
            self._streaks.clear()
        self._recent.appendleft(called)
        self._actions.appendleft(action)
        is_idle = type(action) is Look or (type(action) is Edit and called.result.ending == "ok")
        if not is_idle and (self._failing or called.result.ending == "error"):
            signal = self._failure_between_looks(called, signal)
        return signal

    def _cycle(self, called: Called) -> Signal | None:
        streaks = {}
        for length, earlier in enumerate(self._recent, 1):
            if _is_repeat(earlier, called):
                repeats, first = self._streaks.get(length, (0, earlier))
                streaks[length] = repeats + 1, first
        self._streaks = streaks
        if not streaks:
            return None
        length = max(streaks, key=lambda length: (streaks[length][0] // length, -length))
        repeats, first = streaks[length]
        cycle = [*list(self._recent)[: length - 1][::-1], called]
        if repeats % length or any(map(_is_polling, cycle)):
            return None
        return _loop(cycle, repeats // length + 1, first)

    def _failure_between_looks(self, called: Called, signal: Signal | None) -> Signal | None:
        """Reading and taking notes change nothing, so a failing call that comes back between them is a loop too."""
        if self._failing and _is_repeat(self._failing[1], called):
            first, _, count = self._failing
            self._failing = first, called, count + 1
            is_known = signal and signal.count > count
            return signal if is_known or _is_polling(called) else _loop([called], count + 1, first)
        self._failing = (called, called, 1) if called.result.ending == "error" else None
        return signal


def _is_repeat(earlier: Called, later: Called) -> bool:
    is_same_call = earlier.call.action == later.call.action and earlier.call.tool == later.call.tool
    return is_same_call and is_same_outcome(earlier.result, later.result)


def _is_polling(called: Called) -> bool:
    action, result = called.call.action, called.result
    checks = [entry.fact for entry in called.entries if type(entry.fact) is Check]
    if type(action) is Poll or result.ending == "running" or any(check.outcome == "running" for check in checks):
        return True
    if _WAITING.search(action.command[:2000] if type(action) is Shell else called.call.tool):
        return result.ending != "error" or not _WONT_HEAL.search(result.output[-2000:])
    if result.ending != "ok" or any(check.role != "ci" for check in checks):
        return False
    is_status = bool(_ASKS_FOR_STATUS.search(called.text[:300])) and "git " not in called.text
    return is_status or (len(result.output) < 2000 and bool(_UNDER_WAY.search(result.output)))


def _loop(cycle: list[Called], count: int, first: Called) -> Signal:
    what = f"a cycle of {len(cycle)} calls, from {cycle[0].label}," if len(cycle) > 1 else cycle[0].label
    text = f"{what} came {count} times with the same outcome"
    return Signal("loop", count, text, first.place.order, (first.cite(), cycle[-1].cite()))
