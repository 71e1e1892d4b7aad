"""Saves a story as OpenAI chat messages, one on each line."""

import json
from collections.abc import Iterator
from pathlib import Path

from writers.jsonl import Json, Story, save


def tool(call: str, name: str, arguments: Json, reply: str) -> list[Json]:
    asked = {"id": call, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": call, "content": reply},
    ]


def messages(story: Story, id: str = "chat") -> Iterator[Json]:
    for number, step in enumerate(story):
        call = f"call_{id}_{number}"
        match step:
            case ("user", text):
                yield {"role": "user", "content": text}
            case ("say", text):
                yield {"role": "assistant", "content": text}
            case ("shell", command, output, code):
                reply = json.dumps({"output": output, "exit_code": code})
                yield from tool(call, "bash", {"command": command, "cwd": "/project"}, reply)
            case ("edit", path, old, new):
                yield from tool(call, "edit_file", {"path": path, "old": old, "new": new}, "Edited.")
            case _:
                raise ValueError(step)


def write(story: Story, path: Path) -> Path:
    return save(messages(story, Path(path).stem), path)
