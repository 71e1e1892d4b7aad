"""Saves a story as the ATIF trajectory of a Codex run."""

from pathlib import Path
from typing import Any

from writers.jsonl import Json, Story, save, timestamp

MODEL = "gpt-5"


def tool(call: str, name: str, arguments: Json, reply: str, **outcome: Any) -> Json:
    return {
        "source": "agent",
        "message": "",
        "tool_calls": [{"tool_call_id": call, "function_name": name, "arguments": arguments}],
        "observation": {"results": [{"source_call_id": call, "content": reply, **outcome}]},
    }


def steps(story: Story, id: str = "run") -> list[Json]:
    found: list[Json] = []
    for number, step in enumerate(story):
        call = f"call_{id}_{number}"
        match step:
            case ("user", text):
                found.append({"source": "user", "message": text})
            case ("say", text):
                metrics = {"prompt_tokens": 100, "completion_tokens": 10, "cached_tokens": 40, "cost_usd": 0.25}
                found.append({"source": "agent", "message": text, "metrics": metrics})
            case ("shell", command, output, code):
                reply = f"Exit code: {code}\nWall time: 0.5 seconds\nOutput:\n{output}"
                found.append(tool(call, "shell_command", {"command": command}, reply))
            case ("edit", path, old, new):
                found.append(tool(call, "edit_file", {"path": path, "old_string": old, "new_string": new}, "Edited."))
            case _:
                raise ValueError(step)
    return found


def trajectory(steps: list[Json], id: str = "run", agent: str = "codex", **fields: Any) -> Json:
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": id,
        "agent": {"name": agent, "version": "1.0", "model_name": MODEL, "extra": {"cwd": "/project"}},
        "steps": [{"step_id": n, "timestamp": timestamp(n), **step} for n, step in enumerate(steps, 1)],
        **fields,
    }


def write(story: Story, path: Path) -> Path:
    id = Path(path).stem
    return save([trajectory(steps(story, id), id)], path)
