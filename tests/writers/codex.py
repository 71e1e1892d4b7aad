"""Saves a story as a Codex rollout."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from writers.jsonl import Json, Story, save, timestamp

MODEL = "gpt-5"


def framed(output: str, state: str = "Process exited with code 0") -> str:
    return f"Chunk ID: 1a2b3c\nWall time: 0.5 seconds\n{state}\nOutput:\n{output}"


def patch(path: str, old: str, new: str) -> str:
    lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
    return "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch"])


class Rollout:
    def __init__(self, id: str, cwd: str = "/project") -> None:
        self._id = id
        self._cwd = cwd
        self._count = 0

    def row(self, kind: str, /, **payload: Any) -> Json:
        self._count += 1
        return {"timestamp": timestamp(self._count), "type": kind, "payload": payload}

    def start(self, **header: Any) -> list[Json]:
        return [
            self.row("session_meta", id=self._id, cwd=self._cwd, **header),
            self.row("turn_context", cwd=self._cwd, model=MODEL),
        ]

    def message(self, role: str, text: str) -> Json:
        part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        return self.row("response_item", type="message", role=role, content=[part])

    def tool(self, name: str, arguments: Json | str, output: Any, call: str = "") -> list[Json]:
        """Text in place of arguments makes a free-form call."""
        call = call or f"call_{self._id}_{self._count}"
        kind = "custom_tool_call" if isinstance(arguments, str) else "function_call"
        given = {"input": arguments} if isinstance(arguments, str) else {"arguments": json.dumps(arguments)}
        return [
            self.row("response_item", type=kind, name=name, call_id=call, **given),
            self.row("response_item", type=f"{kind}_output", call_id=call, output=output),
        ]

    def tokens(self, given: int, output: int, cached: int = 0) -> Json:
        total = {"input_tokens": given, "output_tokens": output, "cached_input_tokens": cached}
        return self.row("event_msg", type="token_count", info={"total_token_usage": total})

    def tell(self, story: Story) -> Iterator[Json]:
        for step in story:
            match step:
                case ("user", text):
                    yield self.message("user", text)
                case ("say", text):
                    yield self.row("event_msg", type="agent_message", message=text)
                    yield self.message("assistant", text)
                    yield self.tokens(100 * self._count, 10 * self._count)
                case ("shell", command, output, code):
                    reply = framed(output, f"Process exited with code {code}")
                    yield from self.tool("exec_command", {"cmd": command}, reply)
                case ("edit", path, old, new):
                    reply = f"Success. Updated the following files:\nM {path}\n"
                    yield from self.tool("apply_patch", patch(path, old, new), reply)
                case _:
                    raise ValueError(step)

    def whole(self, story: Story, **header: Any) -> Iterator[Json]:
        yield from self.start(**header)
        yield from self.tell(story)


def write(story: Story, path: Path) -> Path:
    return save(Rollout(Path(path).stem).whole(story), path)
