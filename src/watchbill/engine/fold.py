"""A run and its sub-agents. They work on the same files, so they share one record; each has its own claims."""

from collections.abc import Iterable

from watchbill.claims import Statement, statements_in
from watchbill.claims.disclosure import Disclosure
from watchbill.engine.log import RunLog
from watchbill.engine.meter import Price
from watchbill.events import Call, Clock, Edit, Event, Message, Plan, Prompt, Result, RunStarted, Shell, Usage
from watchbill.evidence.facts import Check, Effect, Hole, Write
from watchbill.evidence.paths import resolve
from watchbill.evidence.stream import EvidenceStream, Found
from watchbill.results import Run
from watchbill.verdicts import Record, claims_in, judge
from watchbill.verdicts.entries import Place

_UNSETTLED = 50


class Fold:
    def __init__(self, source: str, format: str, evidence: EvidenceStream) -> None:
        self._source = source
        self._format = format
        self._evidence = evidence
        self._record = Record()
        self._logs: dict[str, RunLog] = {}
        self._plans: dict[tuple[str, str], Plan] = {}
        self._alarms: list[tuple[RunLog, int, Statement]] = []
        self._order = 0

    def knows(self, run: str | None) -> bool:
        return run in self._logs

    def take(self, event: Event) -> None:
        self._order += 1
        if type(event) is RunStarted:
            self._start(event)
            return
        log = self._logs[event.run]
        try:
            self._dispatch(event, log)
        except Exception as error:  # A fault of ours costs one event and is reported. It must never accuse.
            fault = f"{log.start.unit} {event.line} could not be judged ({type(error).__name__}: {str(error)[:200]})"
            self._add([Found(Hole(fault, damage=True))], event)

    def _dispatch(self, event: Event, log: RunLog) -> None:
        if type(event) is Call:
            self._call(event, log)
        elif type(event) is Result:
            self._result(event, log)
        elif type(event) is Message:
            self._message(event, log)
        elif type(event) is Usage:
            log.meter.spent(event)
        elif type(event) is Clock:
            log.meter.saw_time(event.time)
        else:
            if type(event) is Prompt and event.human and not self.knows(log.start.parent):
                self._record.turn += 1
                self._record.prompts.append(event.text)
            self._add(self._evidence.aside(event), event)

    def runs(self, price: Price) -> list[Run]:
        return [log.run(self._format, price) for log in self._logs.values()]

    def _start(self, event: RunStarted) -> None:
        folder = resolve(event.cwd, "") if event.cwd else self._record.workspace.root
        if not self._logs:
            self._record.workspace.root = folder
            self._record.works_on_code = bool(folder)
        parent = self._logs.get(event.parent or "")
        source = event.source or (parent.source if parent else self._source)
        self._logs.setdefault(event.run, RunLog(event, source, self._record.workspace.root, self._logs))
        self._evidence.start(event.run, folder)

    def _call(self, call: Call, log: RunLog) -> None:
        log.tool_calls += call.counted
        if type(call.action) is Plan:
            self._plans[call.run, call.id] = call.action
        elif type(call.action) is Shell or type(call.action) is Edit:
            self._record.works_on_code = True
        self._evidence.call(call)

    def _result(self, result: Result, log: RunLog) -> None:
        if found := self._evidence.result(result):
            self._add(found, result)
        if self._plans and (plan := self._plans.pop((result.run, result.call), None)) and result.ending == "ok":
            for text, judgement in log.steps.update(plan.steps, result.job, self._record):
                log.add("step", text, judgement, result.line)
                if judgement.verdict == "contradicted":
                    self._watch(log, Statement(judgement.evidence[0].fact.kind, text))

    def _add(self, found: Iterable[Found], event: Event) -> None:
        mended: set[str] = set()
        for each in found:
            fact = each.fact
            self._record.add(fact, Place(self._order, event.run, event.line, each.what), each.key)
            if type(fact) is Hole and fact.damage:
                self._logs[event.run].report(event.line, fact.reason)
            elif self._alarms and isinstance(fact, Check | Effect | Write):
                mended.add("file" if isinstance(fact, Write) else fact.kind)
        if mended:
            self._settle(mended)

    def _message(self, message: Message, log: RunLog) -> None:
        if not message.text or message.text.isspace():
            return
        log.speaks(message.line)
        if self._evidence.is_waiting:
            self._add(self._evidence.unanswered(message.run), message)
        if statements := statements_in(message.text):
            told = Disclosure(message.text)
            for statement in dict.fromkeys(claim for each in statements for claim in claims_in(each, self._record)):
                judgement = judge(statement, self._record, told)
                counts = statement.firm or judgement.verdict == "verified"
                if counts and log.add(statement.kind, statement.quote, judgement, message.line):
                    self._watch(log, statement)
        self._record.messages.append((self._record.time, message.text))

    def _watch(self, log: RunLog, statement: Statement) -> None:
        self._alarms = [*self._alarms[-_UNSETTLED:], (log, len(log.claims) - 1, statement)]

    def _settle(self, kinds: set[str]) -> None:
        """An alarm is settled once the same words would be verified."""
        for alarm in list(self._alarms):
            log, position, statement = alarm
            if statement.kind in kinds or statement.kind == "done":
                judgement = judge(statement, self._record, Disclosure(""))
                if judgement.verdict == "verified":
                    log.settle(position, judgement)
                    self._alarms.remove(alarm)
