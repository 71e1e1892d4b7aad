"""A run and its sub-agents. They work on the same files, so they share one record; each has its own claims."""

from collections.abc import Iterable

from watchbill.claims import Statement, statements_in
from watchbill.claims.disclosure import Disclosure
from watchbill.engine.log import Price, RunLog
from watchbill.events import Call, Clock, Edit, Event, Gap, Message, Plan, Prompt, Result, RunStarted, Shell, Usage
from watchbill.evidence.facts import Check, Effect, Write
from watchbill.evidence.paths import resolve
from watchbill.evidence.stream import EvidenceStream, Found
from watchbill.results import Problem, Run
from watchbill.verdicts import Record, judge
from watchbill.verdicts import resolve as claims_in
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
        if type(event) is Call:
            self._call(event, log)
        elif type(event) is Result:
            self._result(event, log)
        elif type(event) is Message:
            self._message(event, log)
        elif type(event) is Usage:
            log.spent(event)
        elif type(event) is Clock:
            log.saw_time(event.time)
        else:
            if type(event) is Prompt and event.human and log is self._root:
                self._record.turn += 1
                self._record.prompts.append(event.text)
            elif type(event) is Gap and event.damage:
                log.problems.append(Problem(event.line, event.reason))
            self._add(self._evidence.aside(event), event)

    def runs(self, price: Price) -> list[Run]:
        return [log.run(self._format, self._logs, self._record.workspace.root, price) for log in self._logs.values()]

    def _start(self, event: RunStarted) -> None:
        folder = resolve(event.cwd, "") if event.cwd else self._record.workspace.root
        log = RunLog(
            event,
            event.source
            or (self._logs[event.parent].source if event.parent in self._logs and event.parent else self._source),
        )
        if not self._logs:
            self._root = log
            self._record.workspace.root = folder
            self._record.works_on_code = bool(folder)
        self._logs.setdefault(event.run, log)
        self._evidence.start(event.run, folder)

    def _call(self, call: Call, log: RunLog) -> None:
        log.tool_calls += call.counted
        if type(call.action) is Plan:
            self._plans[call.run, call.id] = call.action
        elif type(call.action) is Shell or type(call.action) is Edit:
            self._record.works_on_code = True
        self._evidence.call(call)

    def _result(self, result: Result, log: RunLog) -> None:
        self._add(self._evidence.result(result), result)
        if self._evidence.crashes:
            log.problems += [Problem(result.line, crash) for crash in self._evidence.crashes]
            self._evidence.crashes.clear()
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
            if self._alarms and isinstance(fact, Check | Effect | Write):
                mended.add("file" if isinstance(fact, Write) else fact.kind)
        if mended:
            self._settle(mended)

    def _message(self, message: Message, log: RunLog) -> None:
        if not message.text or message.text.isspace():
            return
        log.speaks(message.line)
        self._add(self._evidence.unanswered(message.run), message)
        if statements := statements_in(message.text):
            told = Disclosure(message.text)
            for statement in dict.fromkeys(claim for each in statements for claim in claims_in(each, self._record)):
                judgement = judge(statement, self._record, told)
                if (statement.firm or judgement.verdict == "verified") and log.add(
                    statement.kind, statement.quote, judgement, message.line
                ):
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
