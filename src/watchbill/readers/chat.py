"""Plain lists of chat messages with tool calls: the OpenAI and Anthropic shapes, and tau-bench's result files."""

from collections.abc import Iterator
from typing import Any

import msgspec

from watchbill.events import Action, Call, Clock, Event, Gap, Message, Prompt, RunStarted, Usage
from watchbill.readers.base import Reader, text_of
from watchbill.readers.source import ANY, Damage, Source
from watchbill.tools import action_of, arguments_of, reply_of

Json = dict[str, Any]

_MESSAGE_LISTS = ("messages", "traj", "conversation", "input")
_TEXT_PARTS = ("text", "input_text", "output_text")


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if value.get("type") in ("function_call", "function_call_output"):
        return "call_id" in value
    return isinstance(value.get("role"), str) and ("content" in value or "tool_calls" in value)


def _conversations(value: Any) -> Iterator[tuple[Json, list[Any]]]:
    """Each list of messages in a document, with the object that holds it."""
    if isinstance(value, dict) and isinstance(value.get("simulations"), list):
        value = value["simulations"]
    if isinstance(value, list) and any(map(_is_message, value[:3])):
        yield {}, value
        return
    for holder in value if isinstance(value, list) else [value]:
        lists = [holder.get(name) for name in _MESSAGE_LISTS] if isinstance(holder, dict) else [holder]
        for messages in lists:
            if isinstance(messages, list) and any(map(_is_message, messages[:3])):
                yield holder if isinstance(holder, dict) else {}, messages
                break


def _recognises(value: Any) -> bool:
    return _is_message(value) or any(_conversations(value))


def _read(source: Source) -> Iterator[Event]:
    by_line: _Chat | None = None  # A file with one message on each line is one run.
    damaged: list[tuple[int, Damage]] = []
    run, runs = "", 0
    for line, value in source.records(ANY):
        if isinstance(value, Damage):
            damaged.append((line, value))
        elif _is_message(value):
            if by_line is None:
                by_line = _Chat(run := source.stem)
                yield RunStarted(run, line)
            yield from (damage.gap(run, number) for number, damage in damaged)
            damaged.clear()
            yield from by_line.message(value, line)
        else:
            for holder, messages in _conversations(value):
                runs += 1
                run = holder["id"] if isinstance(holder.get("id"), str) else f"{source.stem}#{runs}"
                yield from _Chat(run, text_of(holder.get("model")) or _tau2_model(value)).whole(holder, messages)
    if run:
        yield from (damage.gap(run, number) for number, damage in damaged)


def _tau2_model(document: Any) -> str:
    for key in ("info", "agent_info", "llm"):
        document = document.get(key) if isinstance(document, dict) else None
    return text_of(document)


class _Chat:
    def __init__(self, run: str, model: str = "") -> None:
        self._run = run
        self._model = model
        self._open: dict[str, Action] = {}

    def whole(self, holder: Json, messages: list[Any]) -> Iterator[Event]:
        yield RunStarted(self._run, 1, unit="message")
        if self._model:
            yield Usage(self._run, 1, self._model)
        for number, message in enumerate(messages, 1):
            if _is_message(message):
                yield from self.message(message, number)
            elif not isinstance(message, dict) or "type" not in message:
                yield Gap(self._run, number, f"message {number} has an unexpected shape", damage=True)
        for name in ("start_time", "end_time"):
            if isinstance(holder.get(name), str):
                yield Clock(self._run, len(messages), holder[name])

    def message(self, message: Json, line: int) -> Iterator[Event]:
        role, content = str(message.get("role", "")).lower(), message.get("content")
        if message.get("type") == "function_call":
            yield self._call(message, line, by_agent=True)
        elif message.get("type") == "function_call_output":
            yield self._result(message["call_id"], message.get("output"), None, line)
        elif role in ("tool", "function"):
            call = message.get("tool_call_id") or message.get("id")
            yield self._result(call, content, message.get("error") is True or message.get("is_error") or None, line)
        elif role in ("assistant", "user", "human"):
            yield from self._turn(message, role == "assistant", line)

    def _turn(self, message: Json, by_agent: bool, line: int) -> Iterator[Event]:
        content = message.get("content")
        parts = _objects(content)
        text = text_of([part for part in parts if part.get("type", "text") in _TEXT_PARTS] if parts else content)
        for part in parts:
            if part.get("type") == "tool_result":
                yield self._result(part.get("tool_use_id"), part.get("content"), part.get("is_error") or None, line)
        if text:
            yield Message(self._run, line, text) if by_agent else Prompt(self._run, line, text)
        calls = [part for part in parts if part.get("type") == "tool_use"]
        for call in calls + _objects(message.get("tool_calls")) + _objects([message.get("function_call")]):
            yield self._call(call, line, by_agent)
        if by_agent and isinstance(message.get("usage"), dict):
            yield self._usage(message, line)

    def _call(self, call: Json, line: int, by_agent: bool) -> Call:
        function = call["function"] if isinstance(call.get("function"), dict) else call
        call_id, tool = str(call.get("call_id") or call.get("id") or f"{line}.{len(self._open)}"), function.get("name")
        raw = function.get("arguments") or function.get("input") or function.get("args") or {}
        action = self._open[call_id] = action_of(str(tool), arguments_of(raw))
        return Call(self._run, line, call_id, str(tool), action, counted=by_agent)

    def _result(self, call: object, content: object, failed: bool | None, line: int) -> Event:
        call_id = str(call or next(iter(self._open), ""))  # Without ids, replies come in the order of the calls.
        text = text_of(content) or (msgspec.json.encode(content).decode() if content else "")
        return reply_of(self._open.pop(call_id, None), text, failed).result(self._run, line, call_id)

    def _usage(self, message: Json, line: int) -> Usage:
        counts = {name: count for name, count in message["usage"].items() if isinstance(count, int)}
        read, written = counts.get("cache_read_input_tokens", 0), counts.get("cache_creation_input_tokens", 0)
        given = counts.get("prompt_tokens") or counts.get("input_tokens", 0) + read + written
        output = counts.get("completion_tokens") or counts.get("output_tokens", 0)
        cost = message["cost"] if isinstance(message.get("cost"), float) else None
        return Usage(self._run, line, text_of(message.get("model")) or self._model, given, output, read, written, cost)


def _objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


READER = Reader("chat", _recognises, _read)
