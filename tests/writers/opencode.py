"""Saves a story as an OpenCode export, and exports in OpenCode's other stores."""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from writers.jsonl import START, Json, Story

MODEL = "claude-sonnet-4-5"

_SCHEMA = """
CREATE TABLE IF NOT EXISTS session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, time_created INTEGER);
CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT);
CREATE TABLE IF NOT EXISTS part (
    id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_created INTEGER, data TEXT
);
CREATE INDEX IF NOT EXISTS messages ON message (session_id, time_created, id);
CREATE INDEX IF NOT EXISTS parts ON part (message_id, id);
"""


class Session:
    """Each method adds a message, and returns the session."""

    def __init__(self, name: str, cwd: str = "/project", parent: str | None = None) -> None:
        self.id = f"ses_{name}"
        self.info = {"id": self.id, "parentID": parent, "directory": cwd, "time": {"created": START * 1000}}
        self.messages: list[Json] = []

    def message(self, role: str, *parts: Json, **fields: Any) -> Self:
        number = len(self.messages) + 1
        key = f"{self.id}_{number:07}"
        info = {"id": f"msg_{key}", "role": role, "time": {"created": (START + number) * 1000}}
        if role == "assistant":
            tokens = {"input": 100, "output": 10, "reasoning": 0, "cache": {"read": 0, "write": 0}}
            info |= {"modelID": MODEL, "cost": 0, "tokens": tokens}
            parts = ({"type": "step-start"}, *parts, {"type": "step-finish"})
        named = [{"id": f"prt_{key}_{position:03}", **part} for position, part in enumerate(parts)]
        self.messages.append({"info": info | fields, "parts": named})
        return self

    def tool(self, name: str, arguments: Json, output: str = "", status: str = "completed", **metadata: Any) -> Self:
        state = {"status": status, "input": arguments, "error" if status == "error" else "output": output}
        call = {"type": "tool", "tool": name, "callID": f"call_{len(self.messages)}"}
        return self.message("assistant", call | {"state": state | {"metadata": metadata}})

    def tell(self, story: Story) -> Self:
        for step in story:
            match step:
                case ("user", text):
                    self.message("user", {"type": "text", "text": text})
                case ("say", text):
                    self.message("assistant", {"type": "text", "text": text})
                case ("shell", command, output, code):
                    self.tool("bash", {"command": command}, output or "(no output)", exit=code)
                case ("edit", path, old, new):
                    self.tool("edit", {"filePath": path, "oldString": old, "newString": new}, "Edit applied.")
                case _:
                    raise ValueError(step)
        return self

    def export(self, path: Path) -> Path:
        return _save({"info": self.info, "messages": self.messages}, Path(path))

    def store(self, storage: Path) -> Path:
        """In the folder of JSON files that older versions kept. Returns the session's own file."""
        for message in self.messages:
            _save(message["info"], storage / "message" / self.id / f"{message['info']['id']}.json")
            for part in message["parts"]:
                _save(part, storage / "part" / message["info"]["id"] / f"{part['id']}.json")
        return _save(self.info, storage / "session" / "project" / f"{self.id}.json")


def dump(*sessions: Session) -> list[Json]:
    """The rows of the database, table by table."""
    rows = [{"table": table, "row": row} for session in sessions for table, row in _rows(session)]
    return sorted(rows, key=lambda line: ("session", "message", "part").index(line["table"]))


def open_database(path: Path, *sessions: Session) -> sqlite3.Connection:
    """The sessions stay in the write-ahead log until the connection is closed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode = WAL;" + _SCHEMA)
    for line in dump(*sessions):
        values = [json.dumps(value) if isinstance(value, dict) else value for value in line["row"].values()]
        database.execute(f"INSERT INTO {line['table']} VALUES ({', '.join('?' * len(values))})", values)
    database.commit()
    return database


def write(story: Story, path: Path) -> Path:
    return Session(Path(path).stem).tell(story).export(path)


def _rows(session: Session) -> Iterator[tuple[str, Json]]:
    place = {"parent_id": session.info["parentID"], "directory": session.info["directory"]}
    yield "session", {"id": session.id, **place, "time_created": START * 1000}
    for message in session.messages:
        info = message["info"]
        common = {"session_id": session.id, "time_created": info["time"]["created"]}
        yield "message", {"id": info["id"], **common, "data": info}
        for part in message["parts"]:
            yield "part", {"id": part["id"], "message_id": info["id"], **common, "data": part}


def _save(value: Json, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, indent=2), encoding="utf-8")
    return path
