"""Where Gemini CLI keeps its files, and which project a session belongs to: its header has only a hash of that."""

import os
from collections.abc import Iterable, Iterator

from watchbill.patterns import regex
from watchbill.readers.base import is_plain_id, is_within
from watchbill.readers.gemini_cli.rows import Row, texts_of

_WORKSPACE = regex(r"\*\*Workspace Directories:\*\*\r?\n *- ([^\r\n]+)")
_SEPARATOR = regex(r"[/\\]")


def find(project: str | None) -> Iterator[str]:
    from glob import escape, glob

    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    for folder in glob(os.path.join(escape(home), ".gemini", "tmp", "*")):
        if project is None or is_within(_owner(folder), project) or os.path.basename(folder) == _hash(project):
            paths = glob(os.path.join(escape(folder), "chats", "session-*.json*"))
            # Resuming an older session copies it into a .jsonl file, and leaves the .json behind.
            yield from {path for path in paths if path.endswith((".json", ".jsonl"))} - {path[:-1] for path in paths}


def working_folder(path: str, header: Row, opening: Iterable[Row]) -> str:
    if header.kind == "subagent" and header.directories:
        return header.directories[0]
    chats = os.path.dirname(os.path.abspath(path))
    if os.path.basename(chats) == "chats" and (owner := _owner(os.path.dirname(chats))):
        return owner
    for message in opening:
        for text in texts_of(message.content):
            if text.startswith("<session_context>") and (listed := _WORKSPACE.search(text)):
                return listed[1]
        for call in message.tool_calls or ():
            for name in ("file_path", "absolute_path", "dir_path", "path") if isinstance(call.args, dict) else ():
                if folder := _folder_with_hash(str(call.args.get(name, ""))[:1000], header.project_hash):
                    return folder
    return ""


def parent_of(path: str) -> str | None:
    """A sub-agent's file lies in a folder that is named after its parent."""
    chats, parent = os.path.split(os.path.dirname(os.path.abspath(path)))
    return parent if os.path.basename(chats) == "chats" else None


def child_file(path: str, run: str, agent: str) -> str | None:
    if not is_plain_id(agent):
        return None
    homes = [run, os.path.join("..", run)] if is_plain_id(run) else []
    for home in (*homes, "subagents", ""):
        for suffix in (".jsonl", ".jsonl.gz", ".jsonl.zst"):
            if os.path.isfile(found := os.path.normpath(os.path.join(os.path.dirname(path), home, agent + suffix))):
                return found
    return None


def _owner(folder: str) -> str:
    try:
        with open(os.path.join(folder, ".project_root"), encoding="utf-8", errors="replace") as file:
            return file.read(4096).strip()
    except OSError:
        return ""


def _folder_with_hash(path: str, wanted: str) -> str:
    folders = [path, *(path[: separator.start()] for separator in _SEPARATOR.finditer(path))]
    return next((folder for folder in folders if folder and _hash(folder) == wanted), "")


def _hash(folder: str) -> str:
    from hashlib import sha256

    return sha256(folder.encode(errors="replace")).hexdigest()
