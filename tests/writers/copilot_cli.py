"""Saves a story as a Copilot CLI event log."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from writers.jsonl import Json, Story, save, timestamp

MODEL = "gpt-5"


class Log:
    def __init__(self, id: str, cwd: str = "/project") -> None:
        self._id = id
        self._cwd = cwd
        self._count = 0

    def event(self, type: str, /, **data: Any) -> Json:
        parent = f"{self._id}-{self._count}" if self._count else None
        self._count += 1
        own = {"id": f"{self._id}-{self._count}", "timestamp": timestamp(self._count)}
        return {"type": type, "data": data, **own, "parentId": parent}

    def tool(self, name: str, arguments: Any, reply: str, call: str = "", **ending: Any) -> list[Json]:
        call = call or f"call_{self._id}_{self._count}"
        ending = ending or {"success": True, "result": {"content": reply}}
        return [
            self.event("tool.execution_start", toolCallId=call, toolName=name, arguments=arguments),
            self.event("tool.execution_complete", toolCallId=call, **ending),
        ]

    def shutdown(self, given: int, output: int, cached: int = 0) -> Json:
        usage = {"inputTokens": given, "outputTokens": output, "cacheReadTokens": cached, "cacheWriteTokens": 0}
        return self.event("session.shutdown", modelMetrics={MODEL: {"usage": usage}})

    def tell(self, story: Story) -> Iterator[Json]:
        for step in story:
            match step:
                case ("user", text):
                    yield self.event("user.message", content=text)
                case ("say", text):
                    yield self.event("assistant.message", content=text, toolRequests=[], outputTokens=10)
                case ("shell", command, output, code):
                    yield from self.tool("bash", {"command": command}, f"{output}\n<exited with exit code {code}>")
                case ("edit", path, old, new):
                    yield from self.tool("edit", {"path": path, "old_str": old, "new_str": new}, "File updated.")
                case _:
                    raise ValueError(step)

    def whole(self, story: Story) -> Iterator[Json]:
        yield self.event("session.start", sessionId=self._id, selectedModel=MODEL, context={"cwd": self._cwd})
        yield from self.tell(story)


def write(story: Story, path: Path) -> Path:
    return save(Log(Path(path).stem).whole(story), path)
