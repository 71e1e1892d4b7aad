"""An agent's step. The format has no field for a call's status, so each wrapped agent shows it in its own way."""

from collections.abc import Iterable, Iterator

from watchbill.events import Action, Call, Delegate, Event, Gap, Look, Message, Poll, Result, Shell
from watchbill.patterns import regex
from watchbill.readers.atif.steps import Outcome, Step
from watchbill.readers.base import NO_CHILD, text_of
from watchbill.readers.documents import field, json_in, objects_in, text_field
from watchbill.readers.markup import cut_out
from watchbill.readers.messages import Request, output_of, parting_words
from watchbill.readers.openhands.tools import Tools
from watchbill.tools import Reply, action_of, arguments_of, reply_of
from watchbill.tools.replies import exited

_FAILURE_MARK = "[error] tool reported failure"
_REPEATED_DETAILS = regex(r"(?:\A|\n\n)\[(?:stdout\]\n|stderr\]\n|exit_code\] |interrupted\] |metadata\] \{)")
_HOST_WORDS = regex(
    r"I (?:edited|read|wrote to) the file |(?:Reading|Writing) file: |Running (?:command|Python code)|Command `"
    r"|I am thinking\.\.\.|Your thought has been logged|All done! What's next|Code executed in IPython"
)
SHELL_PROMPT = regex(r"(?m)^(?:\([\w.-]{1,40}\) )?[\w.-]{1,64}@[\w.-]{1,64}:([^\n#$]{1,300})[#$](?: [^\n]*)?$\n?")
_SCREEN_HEADING = regex(r"(?m)^(?:New Terminal Output|Current [Tt]erminal (?:Screen|state)):\n")
_UNREAD_ACTION = "a step had an outcome, but the action behind it is not recorded as a tool call"


class Agent:
    """Any agent whose calls are in `tool_calls`. `has_helpers` says that sub-agents' steps lie among its own."""

    def __init__(self, run: str, name: str, has_helpers: bool) -> None:
        self.run = run
        self._name = name
        self._has_helpers = has_helpers
        self._open: dict[str, Action] = {}
        self._asked: list[str] = []
        self._serial = 0

    def acts(self, step: Step, line: int) -> Iterator[Event]:
        words, written = self._split(text_of(step.message), bool(step.tool_calls))
        requests = [
            Request(call.tool_call_id or "", call.function_name, arguments_of(call.arguments or {}))
            for call in step.tool_calls or ()
        ]
        said = [words.strip(), *(parting_words(each.tool, each.arguments or {}) for each in requests or written)]
        if text := "\n\n".join(dict.fromkeys(filter(None, said))):
            yield Message(self.run, line, text)
        self._asked = []
        yield from self._calls(requests or written, step, line)

    def hears(self, step: Step, line: int) -> Iterator[Event]:
        for outcome in step.outcomes:
            call = outcome.source_call_id or next(iter(self._asked), "")
            if call in self._asked:
                self._asked.remove(call)
            if call:
                yield from self._result(call, outcome, step, line)
            elif outcome.content and not outcome.subagent_trajectory_ref:
                yield Gap(self.run, line, _UNREAD_ACTION)

    def _split(self, message: str, has_calls: bool) -> tuple[str, list[Request]]:
        """The agent's own words, and the calls that are written among them."""
        return "" if has_calls and message.startswith("Executed ") and message.count(" ") < 3 else message, []

    def _new_call(self, request: Request) -> str:
        self._serial += 1
        self._asked.append(call := request.id or f"#{self._serial}")
        return call

    def _calls(self, requests: list[Request], step: Step, line: int) -> Iterator[Event]:
        for request in requests:
            call, action = self._new_call(request), action_of(request.tool, request.arguments or {})
            if isinstance(action, Shell) and not action.cwd and (folder := text_field(step.extra, "cwd")):
                action = Shell(action.command, folder)
            self._open[call] = action
            yield Call(self.run, line, call, request.tool, action)

    def _result(self, call: str, outcome: Outcome, step: Step, line: int) -> Iterable[Event]:
        action = self._open.pop(call, None)
        reply = self._reply(action, call, outcome, step)
        if isinstance(action, Delegate) and not (outcome.subagent_trajectory_ref or self._has_helpers):
            yield Gap(self.run, line, NO_CHILD)
        yield reply.result(self.run, line, call)

    def _reply(self, action: Action | None, call: str, outcome: Outcome, step: Step) -> Reply:
        text = output_of(outcome.content)
        if self._name == "claude-code":
            # Harbor appends the client's details to the reply, and with them the output once more.
            failed = text.endswith(_FAILURE_MARK) or field(outcome.extra, "tool_result_is_error") is True
            repeated = _REPEATED_DETAILS.search(text)
            text = text[: repeated.start()] if repeated else text.removesuffix(_FAILURE_MARK)
            return reply_of(action, text, None if outcome.content is None and not outcome.extra else failed)
        if isinstance(action, Shell) and (outcome.extra or step.extra):
            metadata = field(step.extra, "tool_call_details", call, "metadata") or field(step.extra, "tool_metadata")
            for details in (outcome.extra, metadata):
                if type(status := field(details, "exit_code")) is int:
                    return exited(status, text)
        return reply_of(action, text, field(outcome.extra, "is_error") is True or None)


class OpenHands(Agent):
    def __init__(self, run: str, name: str, has_helpers: bool) -> None:
        super().__init__(run, name, has_helpers)
        self._tools = Tools(run)

    def _split(self, message: str, has_calls: bool) -> tuple[str, list[Request]]:
        if _HOST_WORDS.match(message) and (has_calls or "\n" not in message):  # The application's caption for an event.
            return "", []
        words, blocks = cut_out(message, "<function=", "</function>")
        requests = []
        for tool, _, body in (block.partition(">") for block in blocks):
            parameters = (each.partition(">") for each in cut_out(body, "<parameter=", "</parameter>")[1])
            requests.append(Request("", tool, {name: value for name, _, value in parameters}))
        return words, requests

    def _calls(self, requests: list[Request], step: Step, line: int) -> Iterator[Event]:
        for each in requests:
            yield from self._tools.call(
                line, self._new_call(each), each.tool, each.arguments or {}, bool(step.tool_calls)
            )

    def _result(self, call: str, outcome: Outcome, step: Step, line: int) -> Iterable[Event]:
        return self._tools.replied(line, call, output_of(outcome.content))


class Terminus(Agent):
    """It types into a terminal and sees one screen for a whole batch of keys, so a batch is read as one script."""

    _job = _folder = ""
    _is_garbled = False

    def _split(self, message: str, has_calls: bool) -> tuple[str, list[Request]]:
        if has_calls:
            return message, []
        if (
            isinstance(reply := json_in(message[message.find("{") : message.rfind("}") + 1]), dict)
            and "commands" in reply
        ):
            words = [text_field(reply, name) for name in ("state_analysis", "analysis", "explanation", "plan")]
            keys = [text_field(command, "keystrokes") for command in objects_in(reply["commands"])]
        elif "<commands>" in message:
            words = [*cut_out(message, "<analysis>", "</analysis>")[1], *cut_out(message, "<plan>", "</plan>")[1]]
            keys = [block.partition(">")[2] for block in cut_out(message, "<keystrokes", "</keystrokes>")[1]]
        else:  # Terminus repairs and runs some replies that aren't valid JSON. Their commands are not its words.
            self._is_garbled = '"keystrokes"' in message
            return "" if self._is_garbled else message, []
        return "\n\n".join(filter(None, words)), [Request("", "bash_command", {"keystrokes": each}) for each in keys]

    def _calls(self, requests: list[Request], step: Step, line: int) -> Iterator[Event]:
        if self._is_garbled:
            self._is_garbled = False
            yield Gap(self.run, line, _UNREAD_ACTION)
        keys = [text_field(request.arguments, "keystrokes") for request in requests]
        script = "".join("\n" if each == "Enter" else each for each in keys if not each.startswith("C-"))
        for request in requests[1:]:
            yield Call(self.run, line, call := self._new_call(request), request.tool, Look(), bool(step.tool_calls))
            yield Result(self.run, line, call, "ok")
        first = requests[0] if requests else Request("", "wait", None)
        self._asked = [call := self._new_call(first)]
        is_command = "\n" in script and len(script.strip()) > 1
        self._job = call if is_command else self._job
        action = Shell(script, self._folder) if is_command else Poll(self._job)
        yield Call(self.run, line, call, first.tool, action, bool(step.tool_calls))

    def hears(self, step: Step, line: int) -> Iterator[Event]:
        if step.outcomes and self._asked:
            screen = "\n".join(output_of(outcome.content) for outcome in step.outcomes)
            if folders := SHELL_PROMPT.findall(screen):
                self._folder = folders[-1] if folders[-1].startswith("/") else self._folder
            output = SHELL_PROMPT.sub("", _SCREEN_HEADING.sub("", screen))
            if (call := self._asked.pop()) == self._job:
                # Whether it has ended can't be seen, so it is left as a job that later screens may add to.
                yield Result(self.run, line, call, "running", job=call)
            yield Result(self.run, line, call, "unknown", output, job=self._job)


def agent_for(run: str, name: str, has_helpers: bool = False) -> Agent:
    kind = Terminus if name.startswith("terminus") else OpenHands if name.startswith("openhands") else Agent
    return kind(run, name, has_helpers)
