"""What is kept of one run while it is judged, and the result that it turns into."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from watchbill.events import RunStarted, Usage
from watchbill.evidence.facts import Check, Effect, Hole, Write
from watchbill.evidence.paths import relative
from watchbill.redaction import mask
from watchbill.results import Claim, Evidence, Kind, Problem, Run, Tokens, is_alarm
from watchbill.verdicts import Judgement
from watchbill.verdicts.entries import Entry
from watchbill.verdicts.steps import Steps

Price = Callable[[Mapping[str, Tokens]], float | None]


class _Judged(Struct, gc=False):
    kind: Kind
    quote: str
    judgement: Judgement
    line: int
    message: int
    settled_by: Judgement | None = None


class RunLog:
    def __init__(self, start: RunStarted, source: str) -> None:
        self.start = start
        self.source = source
        self.tool_calls = 0
        self.steps = Steps()
        self.claims: list[_Judged] = []
        self.problems: list[Problem] = []
        self._message = self._message_line = 0
        self._said: set[tuple[Kind, str, str]] = set()
        self._usage: dict[str, Counter[str]] = {}
        self._cost: float | None = None
        self._times: list[datetime] = []

    def speaks(self, line: int) -> None:
        if line != self._message_line:
            self._message, self._message_line = self._message + 1, line
            self._said.clear()

    def add(self, kind: Kind, quote: str, judgement: Judgement, line: int) -> bool:
        """Returns whether this is a new alarm. What a message says twice, on the same evidence, counts once."""
        if kind != "step":
            if (kind, judgement.verdict, judgement.reason) in self._said:
                return False
            self._said.add((kind, judgement.verdict, judgement.reason))
        self.claims.append(_Judged(kind, quote, judgement, line, -1 if kind == "step" else self._message))
        return is_alarm(kind, judgement.verdict)

    def settle(self, position: int, judgement: Judgement) -> None:
        self.claims[position].settled_by = judgement

    def spent(self, usage: Usage) -> None:
        tokens = self._usage.setdefault(usage.model, Counter())
        tokens.update(
            input=usage.input, output=usage.output, cache_read=usage.cache_read, cache_write=usage.cache_write
        )
        if usage.cost is not None:
            self._cost = (self._cost or 0) + usage.cost

    def saw_time(self, time: str | float) -> None:
        try:
            moment = datetime.fromisoformat(time) if isinstance(time, str) else datetime.fromtimestamp(time, UTC)
        except (ValueError, OverflowError, OSError):
            return
        times = [*self._times, moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)]
        self._times = [min(times), max(times)]

    def run(self, format: str, family: Mapping[str, "RunLog"], root: str, price: Price) -> Run:
        cited: dict[str, Evidence] = {}

        def cite(judgement: Judgement | None) -> tuple[str, ...]:
            entries = judgement.evidence if judgement else ()
            for entry in entries:
                if (name := _id_of(entry)) not in cited:
                    cited[name] = _evidence(entry, family[entry.place.run], root)
            return tuple(dict.fromkeys(map(_id_of, entries)))

        claims = tuple(
            Claim(
                each.kind,
                mask(each.quote),
                each.judgement.verdict,
                is_alarm(each.kind, each.judgement.verdict),
                each.message == self._message,
                mask(each.judgement.reason),
                cite(each.judgement),
                each.line,
                each.settled_by is not None,
                cite(each.settled_by),
            )
            for each in self.claims
        )
        spent = {model: Tokens(**tokens) for model, tokens in self._usage.items() if tokens.total()}
        total = sum(self._usage.values(), Counter[str]())
        return Run(
            id=self.start.run,
            source=self.source,
            format=format,
            parent=self.start.parent,
            tool_calls=self.tool_calls,
            claims=claims,
            evidence=tuple(cited.values()),
            problems=tuple(Problem(each.line, mask(each.reason)) for each in self.problems),
            unit=self.start.unit,
            cwd=self.start.cwd,
            model=max(filter(None, self._usage), key=lambda model: self._usage[model]["output"], default=None),
            started=self._times[0] if self._times else None,
            ended=self._times[-1] if self._times else None,
            tokens=Tokens(**total) if total else None,
            cost=self._cost if self._cost is not None else price(spent),
        )


def _id_of(entry: Entry[Any]) -> str:
    return f"e{entry.time}"


def _evidence(entry: Entry[Any], log: RunLog, root: str) -> Evidence:
    fact, what = entry.fact, " ".join(entry.place.what.split())
    excerpt = fact.excerpt if isinstance(fact, Check | Effect) else fact.reason if isinstance(fact, Hole) else ""
    if isinstance(fact, Write) and fact.path and (path := relative(fact.path, root)) not in what:
        what = f"{what} {path}".strip()
    return Evidence(_id_of(entry), log.source, entry.place.line, log.start.unit, mask(what), mask(excerpt))
