"""Saves a story as a trajectory of mini-swe-agent 2. Its only tool is the shell, so an edit is a patch."""

import json
from pathlib import Path

from writers.jsonl import START, Json, Story, save

MODEL = "gpt-5"


def observation(output: str, code: int = 0) -> str:
    return f"<returncode>{code}</returncode>\n<output>\n{output}</output>"


def command(call: str, text: str, output: str, code: int, exception: str = "") -> list[Json]:
    asked = {"id": call, "type": "function", "function": {"name": "bash", "arguments": json.dumps({"command": text})}}
    actions = [{"command": text, "tool_call_id": call}]
    ended = {"raw_output": output, "returncode": code, "exception_info": exception}
    return [
        {"role": "assistant", "content": None, "tool_calls": [asked], "extra": {"actions": actions}},
        {"role": "tool", "tool_call_id": call, "content": observation(output, code), "extra": ended},
    ]


def patch(path: str, old: str, new: str) -> str:
    removed, added = [f"-{line}" for line in old.splitlines()], [f"+{line}" for line in new.splitlines()]
    diff = [f"--- {path}", f"+++ {path}", f"@@ -1,{len(removed)} +1,{len(added)} @@", *removed, *added]
    return "\n".join(["patch -p0 <<'END_OF_PATCH'", *diff, "END_OF_PATCH"])


def messages(story: Story, id: str = "run") -> list[Json]:
    found: list[Json] = [{"role": "system", "content": "You have a shell."}]
    for number, step in enumerate(story):
        call = f"call_{id}_{number}"
        match step:
            case ("user", text):
                found.append({"role": "user", "content": f"The user added a new task: {text}" if number else text})
            case ("say", text):
                response = {"model": MODEL, "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
                extra = {"actions": [], "response": response, "timestamp": START + number}
                found.append({"role": "assistant", "content": text, "extra": extra})
            case ("shell", text, output, code):
                found += command(call, text, output, code)
            case ("edit", path, old, new):
                found += command(call, patch(path, old, new), f"patching file {path}\n", 0)
            case _:
                raise ValueError(step)
    return found


def trajectory(messages: list[Json], id: str = "run") -> Json:
    config = {"model": {"model_name": MODEL}, "environment": {"cwd": "/project"}}
    info = {"model_stats": {"instance_cost": 0.25, "api_calls": 1}, "config": config}
    return {"info": info, "messages": messages, "trajectory_format": "mini-swe-agent-1.1", "instance_id": id}


def write(story: Story, path: Path) -> Path:
    id = Path(path).stem
    return save([trajectory(messages(story, id), id)], path)
