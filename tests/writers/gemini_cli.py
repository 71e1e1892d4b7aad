"""Saves a story as a Gemini CLI session, in JSON lines."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from writers.jsonl import Json, Story, save, timestamp

MODEL = "gemini-2.5-pro"


def framed(output: str, code: int = 0) -> str:
    status = f"\nExit Code: {code}" if code else ""
    return f"<untrusted_context>\nOutput: {output or '(empty)'}{status}\nProcess Group PGID: 77\n</untrusted_context>"


class Session:
    def __init__(self, id: str, cwd: str = "/project") -> None:
        self._id = id
        self._cwd = cwd
        self._count = 0

    def header(self, **fields: Any) -> Json:
        project = sha256(self._cwd.encode()).hexdigest()
        return {"sessionId": self._id, "projectHash": project, "startTime": timestamp(0), **fields}

    def message(self, type: str, content: Any, **fields: Any) -> Json:
        self._count += 1
        own = {"id": f"{self._id}-{self._count}", "timestamp": timestamp(self._count)}
        return {**own, "type": type, "content": content, **fields}

    def user(self, text: str) -> Json:
        return self.message("user", [{"text": text}])

    def say(self, text: str) -> Json:
        return self.message("gemini", text, model=MODEL, tokens={"input": 100, "output": 10, "cached": 0})

    def tool(self, name: str, arguments: Json, reply: str, status: str = "success", **fields: Any) -> list[Json]:
        """The message as it starts, with the call scheduled and with its result; then the reply as the model got it."""
        message = self.say("")
        call = {"id": f"call-{message['id']}", "name": name, "args": arguments}
        response = {"output" if status == "success" else "error": reply}
        result = [{"functionResponse": {"id": call["id"], "name": name, "response": response}}]
        return [
            message,
            message | {"toolCalls": [call | {"status": "scheduled"}]},
            message | {"toolCalls": [call | {"status": status, "result": result, **fields}]},
            self.message("user", result),
        ]

    def tell(self, story: Story) -> Iterator[Json]:
        for step in story:
            match step:
                case ("user", text):
                    yield self.user(text)
                case ("say", text):
                    yield self.say(text)
                case ("shell", command, output, code):
                    yield from self.tool("run_shell_command", {"command": command}, framed(output, code))
                case ("edit", path, old, new):
                    arguments = {"file_path": path, "old_string": old, "new_string": new}
                    yield from self.tool("replace", arguments, f"Successfully modified file: {path}")
                case _:
                    raise ValueError(step)
            yield {"$set": {"lastUpdated": timestamp(self._count)}}

    def whole(self, story: Story, **header: Any) -> Iterator[Json]:
        yield self.header(**header)
        yield self.user(f"<session_context>\n- **Workspace Directories:**\n  - {self._cwd}\n</session_context>")
        yield from self.tell(story)


def write(story: Story, path: Path) -> Path:
    return save(Session(Path(path).stem).whole(story), path)
