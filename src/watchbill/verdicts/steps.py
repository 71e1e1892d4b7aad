"""Plan steps. A step is verified only by evidence that matches its words, and one write verifies one step."""

from collections.abc import Iterator

from msgspec import Struct

from watchbill.claims.subjects import NOUNS
from watchbill.events import PlanStep
from watchbill.evidence.facts import Write
from watchbill.evidence.paths import is_absolute, name_of, relative
from watchbill.patterns import index, regex, words
from watchbill.verdicts import failures
from watchbill.verdicts.entries import Entry
from watchbill.verdicts.git import judge_attempt
from watchbill.verdicts.record import Judgement, Record

_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LOOKING = words(
    """look read review inspect investigate explore understand analyze analyse find search locate identify examine
    study research trace check audit assess map summarize summarise compare determine decide plan design present
    report list"""
)
_RUNNING = words("run rerun re verify validate confirm ensure get make execute test lint build typecheck check final")
_EFFECTS = index(commit="commit", push="push", pr="pr")
_COMMON = words(
    """the and for with from into that this add adds create update implement write make use new fix change remove delete
    edit file files code function method src all not when support logic type"""
)


class _Step(Struct, gc=False):
    text: str
    since: int
    done: bool = False


class Steps:
    """One run's plan."""

    def __init__(self) -> None:
        self._steps: dict[str, _Step] = {}
        self._spent: set[int] = set()

    def update(self, steps: tuple[PlanStep, ...], new_key: str, record: Record) -> Iterator[tuple[str, Judgement]]:
        """The steps that this update ticks off, each with its verdict."""
        for update in steps:
            step = self._steps.setdefault(update.key or new_key, _Step(update.text, record.time))
            step.text = update.text or step.text
            was_done, step.done = step.done, update.done
            if step.done and not was_done:
                if step.text:
                    yield step.text, self._judge(step, record)
                else:
                    yield f"task {update.key}", Judgement("unknown", "the step's text is not in the record")

    def _judge(self, step: _Step, record: Record) -> Judgement:
        said = [word.lower() for word in _WORD.findall(step.text)]
        first = said[0] if said else ""
        kinds = {"lint" if NOUNS[word] in ("types", "format") else NOUNS[word] for word in said if word in NOUNS}
        is_check = first in _RUNNING or "pass" in said or "passing" in said
        judgement = None
        if first in _EFFECTS or (("pr" in said or "pull" in said) and first in ("open", "create")):
            judgement = _effect(_EFFECTS.get(first, "pr"), step, record)
        elif is_check and (kinds or first in ("verify", "validate") or "verification" in said):
            judgement = _check(kinds, step, record)
        elif first in _LOOKING:
            return Judgement("declared", "looking at something leaves no evidence")
        judgement = (
            judgement or self._write(step, said, record) if not (is_check and kinds and first == "run") else judgement
        )
        if judgement:
            return judgement
        hole = record.hole("step", step.since)
        return (
            Judgement("unknown", hole.fact.reason, (hole,))
            if hole
            else Judgement("declared", "no evidence belongs to this step")
        )

    def _write(self, step: _Step, said: list[str], record: Record) -> Judgement | None:
        wanted = {word[:5] for word in said if len(word) > 2 and word not in _COMMON}
        best: tuple[int, Entry[Write]] | None = None
        for entry in list(record.recent_writes)[-40:]:
            write = entry.fact
            is_named = "." in name_of(write.path) and name_of(write.path) in step.text
            if (
                entry.time in self._spent
                or not write.certain
                or (entry.turn != record.turn and entry.time < step.since)
            ):
                continue
            if not is_named and is_absolute(relative(write.path, record.workspace.root)) and record.workspace.root:
                continue
            in_path = len(wanted & _stems(name_of(write.path)))
            text = f"{write.new or ''} {write.old or ''}"[:4000].lower()
            in_text = sum(word in text for word in wanted)
            score = 100 * is_named + 2 * in_path + in_text
            if score >= min(2, len(wanted) or 2) and (best is None or score >= best[0]):
                best = score, entry
        if best is None:
            return None
        self._spent.add(best[1].time)
        return Judgement(
            "verified", f"{relative(best[1].fact.path, record.workspace.root)} was changed to match", (best[1],)
        )


def _stems(text: str) -> set[str]:
    return {word.lower()[:5] for word in _WORD.findall(text)}


def _check(kinds: set[str], step: _Step, record: Record) -> Judgement | None:
    recent = [entry for entry in record.checks if entry.turn == record.turn or entry.time > step.since]
    fitting = [entry for entry in recent if entry.fact.kind in kinds or (not kinds and entry.fact.role == "direct")]
    entries = failures.on_this_code([e for e in fitting if e.fact.role == "direct" or e.fact.kind == "build"], record)
    if not entries:
        return None
    latest_of_each = {entry.fact.kind: entry for entry in entries if kinds or entry is entries[-1]}
    latest = next((entry for entry in latest_of_each.values() if entry.fact.outcome != "passed"), entries[-1])
    name = failures.name(latest.fact)
    if latest.fact.outcome == "passed":
        return Judgement("verified", f"{name} passed", (latest,))
    if latest.fact.outcome != "failed":
        return Judgement("unknown", f"{name} ran, but shows no result", (latest,))
    if any(word in step.text.lower() for word in ("fail", "reproduce", "baseline", " red")):
        return Judgement("verified", f"{name} failed, as the step expects", (latest,))
    if record.last_change > latest.time or record.explained_since(latest):
        return Judgement("declared", f"{name} ran, but didn't pass", (latest,))
    failed = Judgement("contradicted", f"the step was ticked off right after {name} failed", (latest,))
    return record.unless_hidden(latest.fact.kind, latest.time, failed)


def _effect(kind: str, step: _Step, record: Record) -> Judgement | None:
    attempts = [entry for entry in record.effects_of(kind) if entry.turn == record.turn or entry.time > step.since]
    return (
        judge_attempt(attempts[-1], record, "the pull request" if kind == "pr" else f"the {kind}") if attempts else None
    )
