"""Saves a story as a Claude Code session."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from writers.jsonl import Json, Story, save, timestamp

MODEL = "claude-sonnet-4-5"


class Session:
    """Makes rows, each linked to the one before. With `agent` they are a sub-agent's."""

    def __init__(self, id: str, cwd: str = "/project", agent: str | None = None) -> None:
        self._common = {"sessionId": id, "cwd": cwd, "isSidechain": bool(agent), "agentId": agent}
        self._prefix = agent or id
        self._count = 0

    def row(self, type: str, **fields: Any) -> Json:
        parent = f"{self._prefix}-{self._count}" if self._count else None
        self._count += 1
        own = {"uuid": f"{self._prefix}-{self._count}", "timestamp": timestamp(self._count)}
        return {"parentUuid": parent, "type": type, **self._common, **own, **fields}

    def user(self, content: Any, **fields: Any) -> Json:
        return self.row("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, block: Json) -> Json:
        reply = {"id": f"msg_{self._prefix}_{self._count}", "role": "assistant", "model": MODEL, "content": [block]}
        return self.row("assistant", message=reply | {"usage": {"input_tokens": 100, "output_tokens": 10}})

    def say(self, text: str) -> Json:
        return self.assistant({"type": "text", "text": text})

    def tool(self, name: str, arguments: Json, reply: str, failed: bool = False, **details: Any) -> list[Json]:
        call = f"toolu_{self._prefix}_{self._count}"
        result = {"type": "tool_result", "tool_use_id": call, "content": reply, "is_error": failed}
        asked = self.assistant({"type": "tool_use", "id": call, "name": name, "input": arguments})
        return [asked, self.user([result], toolUseResult=details or reply)]

    def tell(self, story: Story) -> Iterator[Json]:
        for step in story:
            match step:
                case ("user", text):
                    yield self.user(text)
                case ("say", text):
                    yield self.say(text)
                case ("shell", command, output, 0):
                    yield from self.tool("Bash", {"command": command}, output, stdout=output, interrupted=False)
                case ("shell", command, output, code):
                    yield from self.tool("Bash", {"command": command}, f"Exit code {code}\n{output}", failed=True)
                case ("edit", path, old, new):
                    arguments = {"file_path": path, "old_string": old, "new_string": new}
                    yield from self.tool("Edit", arguments, f"The file {path} has been updated.", filePath=path)
                case _:
                    raise ValueError(step)


def write(story: Story, path: Path) -> Path:
    return save(Session(Path(path).stem).tell(story), path)
