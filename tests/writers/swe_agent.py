"""Saves a story as a SWE-agent trajectory. The format has no exit status, and no prompt but the first."""

import json
import shlex
from pathlib import Path

from writers.jsonl import Json, Story, save

MODEL = "gpt-5"


def step(action: str = "", observation: str = "", thought: str = "", open_file: str = "n/a") -> Json:
    state = {"open_file": open_file, "working_dir": "/project"}
    return {"action": action, "observation": observation, "response": thought, "thought": thought, "state": state}


def trajectory(steps: list[Json], task: str = "Fix it.") -> Json:
    return {
        "trajectory": steps,
        "history": [{"role": "user", "content": task, "agent": "main", "message_type": "observation"}],
        "info": {"model_stats": {"instance_cost": 0.25, "tokens_sent": 100, "tokens_received": 10, "api_calls": 1}},
        "replay_config": json.dumps({"agent": {"model": {"name": MODEL}}}),
        "environment": "main",
    }


def write(story: Story, path: Path) -> Path:
    steps, prompts = [], []
    for each in story:
        match each:
            case ("user", text):
                prompts.append(text)
            case ("say", text):
                steps.append(step(thought=text))
            case ("shell", command, output, _):
                steps.append(step(command, output))
            case ("edit", file, old, new):
                command = shlex.join(["str_replace_editor", "str_replace", file, "--old_str", old, "--new_str", new])
                steps.append(step(command, f"The file {file} has been edited."))
            case _:
                raise ValueError(each)
    return save([trajectory(steps, "\n\n".join(prompts))], path)
