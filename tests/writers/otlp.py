"""Saves a story as a collector's file of GenAI spans, one on each line and the agent's own span last."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from writers.jsonl import START, Json, Story, save

MODEL = "gpt-5"
ROOT = 1


def _value(value: Any) -> Json:
    if isinstance(value, int):
        return {"intValue": str(value)}
    return {"stringValue": value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}


def pairs(attributes: Json) -> list[Json]:
    return [{"key": key, "value": _value(value)} for key, value in attributes.items()]


def span(id: int, attributes: Json, parent: int = ROOT, until: int = 0, trace: str = "run", **fields: Any) -> Json:
    """The id is also the second at which the span starts."""
    return {
        "traceId": sha256(trace.encode()).hexdigest()[:32],
        "spanId": f"{id:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": attributes.get("gen_ai.operation.name", "span"),
        "startTimeUnixNano": str((START + id) * 10**9),
        "endTimeUnixNano": str((START + (until or id)) * 10**9 + 5 * 10**8),
        "attributes": pairs(attributes),
        **fields,
    }


def message(role: str, *parts: str | Json) -> Json:
    return {"role": role, "parts": [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts]}


def agent(name: str = "developer") -> Json:
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}


def chat(inputs: list[Json], *outputs: str | Json) -> Json:
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": MODEL,
        "gen_ai.usage.input_tokens": 100,
        "gen_ai.usage.output_tokens": 10,
        "gen_ai.input.messages": inputs,
        "gen_ai.output.messages": [message("assistant", *outputs)],
    }


def tool(name: str, call: str, arguments: Json | None = None, result: Any = None) -> Json:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": call,
        "gen_ai.tool.call.arguments": arguments,
        "gen_ai.tool.call.result": result,
    }
    return {key: value for key, value in attributes.items() if value is not None}


def _work(story: Story) -> Iterator[Json]:
    """A request lists only what is new to the model, or a long story would grow with its square."""
    news = [message("system", "You have tools.")]
    for number, step in enumerate(story):
        call, result = f"call_{number}", None
        match step:
            case ("user", text):
                news.append(message("user", text))
                continue
            case ("say", text):
                yield chat(news, text)
                news = [message("assistant", text)]
                continue
            case ("shell", command, output, code):
                name, arguments, result = "bash", {"command": command}, {"output": output, "exit_code": code}
            case ("edit", path, old, new):
                name, arguments, result = "edit_file", {"path": path, "old": old, "new": new}, "Edited."
            case _:
                raise ValueError(step)
        yield chat(news, {"type": "tool_call", "id": call, "name": name, "arguments": arguments})
        yield tool(name, call, arguments, result)
        news = [message("tool", {"type": "tool_call_response", "id": call, "response": result})]


def spans(story: Story, trace: str = "run") -> Iterator[Json]:
    id = ROOT
    for id, attributes in enumerate(_work(story), ROOT + 1):
        yield span(id, attributes, trace=trace)
    yield span(ROOT, agent(), parent=0, until=id + 1, trace=trace)


def export(spans: Iterable[Json]) -> Json:
    resource = {"attributes": pairs({"service.name": "developer", "process.working_directory": "/project"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def write(story: Story, path: Path) -> Path:
    return save((export([each]) for each in spans(story, Path(path).stem)), path)
