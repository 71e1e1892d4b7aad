"""Saves a story as a list of the OpenHands application's events."""

from pathlib import Path
from typing import Any

from writers.jsonl import Json, Story, save, timestamp

MODEL = "gpt-5"


def action(name: str, source: str = "agent", /, **args: Any) -> Json:
    return {"source": source, "action": name, "args": args}


def observation(name: str, content: str, /, **extras: Any) -> Json:
    return {"source": "agent", "observation": name, "content": content, "extras": extras}


def ran(command: str, output: str, code: int, suffix: str = "", **args: Any) -> list[Json]:
    metadata = {"exit_code": code, "working_dir": "/project", "suffix": suffix}
    return [action("run", command=command, **args), observation("run", output, command=command, metadata=metadata)]


def events(story: Story) -> list[Json]:
    found: list[Json] = []
    for step in story:
        match step:
            case ("user", text):
                found.append(action("message", "user", content=text))
            case ("say", text):
                tokens = {"model": MODEL, "prompt_tokens": 100, "completion_tokens": 10}
                metrics = {"accumulated_cost": 0.25, "accumulated_token_usage": tokens}
                found.append({**action("message", content=text), "llm_metrics": metrics})
            case ("shell", command, output, code):
                found += ran(command, output, code)
            case ("edit", path, old, new):
                found.append(action("edit", command="str_replace", path=path, old_str=old, new_str=new))
                found.append(observation("edit", f"The file {path} has been edited.", path=path))
            case _:
                raise ValueError(step)
    return found


def history(events: list[Json]) -> list[Json]:
    """Numbers the events after the opening ones, and links each observation to the action before it."""
    context = {**observation("recall", "Added workspace context", working_dir="/project"), "source": "environment"}
    return [
        {"id": id, "timestamp": timestamp(id), **({"cause": id - 1} if "observation" in event else {}), **event}
        for id, event in enumerate([action("system", content="You have tools."), context, *events])
    ]


def write(story: Story, path: Path) -> Path:
    return save([history(events(story))], path)
