"""What a span says was said and done, under the GenAI conventions old and new, OpenInference, and their dialects."""

from typing import Any

from watchbill.events import Usage
from watchbill.readers.documents import Json, field, json_in, objects_in
from watchbill.readers.figures import cost_of, count_of
from watchbill.readers.messages import Answer, Request, output_of
from watchbill.readers.otlp.spans import Attributes, Span
from watchbill.tools import arguments_of

_DETAILS = ("gen_ai.client.inference.operation.details", "gen_ai.content.prompt", "gen_ai.content.completion")
_ROLE_OF_EVENT = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_CHOICE = "gen_ai.choice"
_WRAPPERS = ("message", "message_content", "tool_call")  # OpenInference's names for the items of its lists
_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "tool_arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "traceloop.entity.input",
    "input.value",
)
_RESULTS = (
    "gen_ai.tool.call.result",
    "tool_response",
    "gcp.vertex.agent.tool_response",
    "ai.toolCall.result",
    "traceloop.entity.output",
    "output.value",
)
_HIDDEN = ("__REDACTED__", "<not specified>", "<not serializable>")


def inputs_of(span: Span) -> list[Json] | None:
    """The messages that a model was given. None if they are recorded but can't be read, as when a limit cut them."""
    attributes = _with_details(span)
    if (listed := _first(attributes, "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages")) is not None:
        return _messages(listed, "user")
    if (request := attributes.get("gcp.vertex.agent.llm_request")) is not None:
        return objects_in(request.get("contents")) if isinstance(request := json_in(request), dict) else None
    return _indexed(attributes, ("llm.input_messages.", "gen_ai.prompt.")) or _logged(span, wants_choices=False)


def outputs_of(span: Span) -> list[Json] | None:
    attributes = _with_details(span)
    if (listed := _first(attributes, "gen_ai.output.messages", "gen_ai.completion", "ai.response.text")) is not None:
        return _messages(listed, "assistant")
    if (response := attributes.get("gcp.vertex.agent.llm_response")) is not None:
        return objects_in([response.get("content")]) if isinstance(response := json_in(response), dict) else None
    return _indexed(attributes, ("llm.output_messages.", "gen_ai.completion.")) or _logged(span, wants_choices=True)


def plain_value(span: Span, name: str, role: str) -> list[Json]:
    """An agent span's `input.value` or `output.value`, unless it is a dump of the framework's state."""
    text = span.text(name)
    return [{"role": role, "content": text}] if text and isinstance(json_in(text), str) else []


def request_in(span: Span) -> Request:
    tool = span.text("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
    call = span.text("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
    raw = span.first(*_ARGUMENTS)
    if raw is None and span.events:
        raw = _event_field(span, "gen_ai.tool.message", "content")
    arguments = None if raw is None or raw in _HIDDEN else arguments_of(raw)
    if arguments and isinstance(arguments.get("kwargs"), dict):  # The call of a Python function, as it was traced.
        positional = arguments.get("args")
        arguments = arguments["kwargs"] or arguments_of(
            positional[0] if isinstance(positional, list) and positional else {}
        )
    return Request(call, tool or span.name.removeprefix("execute_tool").strip(), arguments)


def answer_in(span: Span) -> Answer:
    """A span that ended well says that the tool returned, not that a command in it exited with 0."""
    failed = span.error is not None or "error.type" in span.attributes
    raw = span.first(*_RESULTS)
    if raw is None and span.events:
        raw = json_in(_event_field(span, _CHOICE, "message")) or _event_field(span, "exception", "exception.message")
    if raw is None or raw in _HIDDEN:
        return Answer("", (span.error or "") if failed else None, failed or None)
    value = json_in(raw)
    if isinstance(value, dict):
        value = value["data"] if value.get("type") == "tool" and isinstance(value.get("data"), dict) else value
        if "content" in value and not {"isError", "is_error", "tool_call_id"}.isdisjoint(value):  # MCP, LangChain
            failed = failed or bool(value.get("isError") or value.get("is_error")) or value.get("status") == "error"
            raw = value["content"]
        elif len(value) == 1 and "result" in value:  # ADK wraps whatever is not an object.
            raw = value["result"]
    return Answer("", output_of(raw), failed or None)


def usage_in(span: Span, run: str) -> Usage:
    usage, details = "gen_ai.usage.", "llm.token_count.prompt_details."
    return Usage(
        run,
        span.number,
        span.text("gen_ai.response.model", "llm.model_name", "gen_ai.request.model"),
        count_of(span.first(f"{usage}input_tokens", f"{usage}prompt_tokens", "llm.token_count.prompt")),
        count_of(span.first(f"{usage}output_tokens", f"{usage}completion_tokens", "llm.token_count.completion")),
        count_of(
            span.first(f"{usage}cache_read.input_tokens", f"{usage}cache_read_input_tokens", f"{details}cache_read")
        ),
        count_of(
            span.first(
                f"{usage}cache_creation.input_tokens", f"{usage}cache_creation_input_tokens", f"{details}cache_write"
            )
        ),
        cost_of(span.first("operation.cost", f"{usage}cost", "llm.cost.total")),
    )


def _first(attributes: Attributes, *names: str) -> Any:
    return next((attributes[name] for name in names if name in attributes), None)


def _with_details(span: Span) -> Attributes:
    attributes = span.attributes
    for name, fields in span.events:
        if name in _DETAILS:
            attributes = attributes | fields
    return attributes


def _event_field(span: Span, event: str, name: str) -> Any:
    return next((fields.get(name) for each, fields in span.events if each == event), None)


def _messages(listed: object, role: str) -> list[Json] | None:
    value = json_in(listed)
    if isinstance(value, str):
        return None if value.startswith(("[", "{")) or value in _HIDDEN else [{"role": role, "content": value}]
    value = value.get("messages", [value]) if isinstance(value, dict) else value
    return value if isinstance(value, list) and all(isinstance(each, dict) for each in value) else None


def _indexed(attributes: Attributes, prefixes: tuple[str, ...]) -> list[Json]:
    """Messages that are spread over keys such as `gen_ai.prompt.0.tool_calls.1.name`."""
    tree: Json = {}
    for key, value in attributes.items():
        if key.startswith(prefixes) and value not in _HIDDEN:
            *path, leaf = [name for name in key.split(".", 10)[2:] if name not in _WRAPPERS] or [""]
            node = tree
            for name in path:
                if not isinstance(node.get(name), dict):
                    node[name] = {}
                node = node[name]
            node[leaf] = value
    messages = _in_order(tree)
    for message in messages:
        message["tool_calls"] = _in_order(message.get("tool_calls"))
        message["content"] = _in_order(message.get("contents")) or _parts(message.get("content"))
    return messages


def _in_order(numbered: object) -> list[Json]:
    keys = [key for key in numbered if key.isdecimal()] if isinstance(numbered, dict) else []
    return objects_in([field(numbered, key) for key in sorted(keys, key=lambda key: (len(key), key))])


def _parts(content: object) -> object:
    """Content blocks are often recorded as JSON text, but so is a tool's own reply."""
    blocks = objects_in(json_in(content)) if isinstance(content, str) and content.startswith("[") else []
    marks = {"text", "toolUse", "toolResult", "tool_use_id", "input"}
    return blocks if any(not marks.isdisjoint(block) for block in blocks) else content


def _logged(span: Span, wants_choices: bool) -> list[Json]:
    """Before version 1.37 of the conventions each message was an event. pydantic-ai kept those in an attribute."""
    inlined = [(str(each.get("event.name")), each) for each in objects_in(json_in(span.attributes.get("events")))]
    messages = []
    for name, fields in (*span.events, *inlined):
        if name == _CHOICE if wants_choices else name in _ROLE_OF_EVENT:
            body = body if isinstance(body := json_in(fields.get("gen_ai.event.content")), dict) else fields
            if wants_choices and "message" in body:
                body = said if isinstance(said := json_in(body["message"]), dict) else {"content": body["message"]}
            content, calls = _parts(body.get("content")), json_in(body.get("tool_calls"))
            messages.append(
                {**body, "role": _ROLE_OF_EVENT.get(name, "assistant"), "content": content, "tool_calls": calls}
            )
    return messages
