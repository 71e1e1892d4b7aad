"""One chat message, in the shape of any provider: OpenAI, Anthropic, Gemini, Bedrock or OpenTelemetry."""

from typing import Any

import msgspec
from msgspec import Struct

from watchbill.events import Usage
from watchbill.readers.base import text_of
from watchbill.readers.documents import Json, field, first_of, objects_in
from watchbill.readers.figures import count_of
from watchbill.tools import arguments_of, report_in

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool", "tool-response": "tool"}
_TEXT_PARTS = ("text", "input_text", "output_text")
_CALL_PARTS = ("tool_use", "tool_call", "tool-call", "function_call")
_ANSWER_PARTS = ("tool_result", "tool_call_response", "tool-result", "function_call_output")
# Gemini and Bedrock give a part no type: its one key says what it is.
_CALL_KEYS = ("function_call", "functionCall", "toolUse")
_ANSWER_KEYS = ("function_response", "functionResponse", "toolResult")
_CALL_IDS = ("call_id", "tool_call_id", "tool_use_id", "toolUseId", "toolCallId", "id")
_FINISHING_TOOLS = ("finish", "final_answer", "attempt_completion")


class Request(Struct, frozen=True, gc=False):
    """A tool call. `id` is empty and `arguments` None where they aren't recorded."""

    id: str
    tool: str
    arguments: Json | None


class Answer(Struct, frozen=True, gc=False):
    """A tool's reply. `call` is empty, and the others None, where they aren't recorded."""

    call: str
    text: str | None
    failed: bool | None


class Turn(Struct, gc=False):
    """`text` leaves private reasoning out."""

    role: str
    text: str = ""
    requests: tuple[Request, ...] = ()
    answers: tuple[Answer, ...] = ()


def turn_of(message: Json) -> Turn:
    kind, role = message.get("type"), str(message.get("role", "")).lower()
    if kind == "function_call":
        return Turn("assistant", requests=(request_of(message),))
    turn = Turn(_ROLES.get(role, role))
    content = message.get("content") or message.get("parts")
    if isinstance(content, list) and kind != "function_call_output":
        _take_parts(turn, content)
    elif content:
        turn.text = text_of(content)
    if kind == "function_call_output" or (turn.role == "tool" and not turn.answers):
        return Turn("tool", answers=(_answer_of(message),))
    if calls := message.get("tool_calls") or message.get("function_call"):
        turn.requests += tuple(map(request_of, objects_in(calls if isinstance(calls, list) else [calls])))
    return turn


def _take_parts(turn: Turn, parts: list[Any]) -> None:
    texts = []
    for part in parts:
        if not isinstance(part, dict):
            texts.append(part)
        elif (kind := part.get("type")) in _CALL_PARTS:
            turn.requests += (request_of(part),)
        elif kind in _ANSWER_PARTS:
            turn.answers += (_answer_of(part),)
        elif kind is None or kind in _TEXT_PARTS:
            if not part.get("thought"):
                texts.append(part.get("text") or part.get("content"))
            if kind is None:
                turn.requests += tuple(map(request_of, objects_in([part.get(key) for key in _CALL_KEYS])))
                turn.answers += tuple(map(_answer_of, objects_in([part.get(key) for key in _ANSWER_KEYS])))
    turn.text = text_of(texts) if texts else ""


def request_of(call: Json) -> Request:
    function = call["function"] if isinstance(call.get("function"), dict) else call
    raw = first_of(function, ("arguments", "input", "args"))
    tool = str(function.get("name") or function.get("toolName") or "")
    return Request(str(first_of(call, _CALL_IDS) or ""), tool, None if raw is None else arguments_of(raw or {}))


def _answer_of(reply: Json) -> Answer:
    content = first_of(reply, ("content", "output", "response", "result", "parts"))
    failed = reply.get("error") is True or reply.get("is_error") is True or reply.get("status") == "error"
    return Answer(
        str(first_of(reply, _CALL_IDS) or ""), None if content is None else output_of(content), failed or None
    )


def output_of(content: object) -> str:
    """What a tool returned: its text, or else its value as JSON."""
    if isinstance(content, str):
        return content
    return text_of(content) or (msgspec.json.encode(content).decode() if content else "")


def parting_words(tool: str, arguments: Json) -> str:
    """Some agents give their last message to a tool."""
    if tool in _FINISHING_TOOLS:
        return text_of(first_of(arguments, ("message", "answer", "result")))
    return report_in(tool, arguments)


def usage_of(run: str, line: int, model: str, usage: Json, cost: float | None = None) -> Usage:
    """Anthropic counts cached tokens beside the input, and OpenAI within it."""
    read, written = count_of(usage.get("cache_read_input_tokens")), count_of(usage.get("cache_creation_input_tokens"))
    given = count_of(usage.get("prompt_tokens")) or count_of(usage.get("input_tokens")) + read + written
    output = count_of(usage.get("completion_tokens") or usage.get("output_tokens"))
    if not read and (details := usage.get("prompt_tokens_details") or usage.get("input_tokens_details")):
        read = count_of(field(details, "cached_tokens"))
    return Usage(run, line, model, given, output, read, written, cost)
