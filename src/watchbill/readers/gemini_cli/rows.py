"""The fields of Gemini CLI's rows that matter here."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from watchbill.readers.figures import Odd

TYPES = frozenset({"user", "gemini"})


class Response(Struct, gc=False):
    id: str | None = None
    response: Any = None


class Part(Struct, gc=False, rename="camel"):
    text: str | None = None
    thought: Any = None
    function_response: Response | None = None


Content = str | Part | list[Part | str] | None


class ToolCall(Struct, gc=False, rename="camel"):
    name: str
    id: str = ""
    args: Any = None
    status: str = ""
    result: Content = None
    agent_id: str | None = None


class Tokens(Struct, gc=False):
    input: Any = 0
    output: Any = 0
    cached: Any = 0
    thoughts: Any = 0
    tool: Any = 0


class Update(Struct, gc=False):
    messages: list[Raw] | None = None


class Row(Struct, gc=False, rename="camel"):
    """A header, a message or an update. An older file is one header with all the `messages`."""

    session_id: str = ""
    project_hash: str = ""
    start_time: Any = None
    kind: str | None = None
    directories: list[str] | None = None
    messages: list[Raw] | None = None
    id: str = ""
    type: str = ""
    timestamp: Any = None
    content: Content = None
    tool_calls: list[ToolCall] | None = None
    tokens: Tokens | Odd = None
    model: str | None = None
    update: Update | None = field(default=None, name="$set")
    patch: Update | None = field(default=None, name="$patch")
    rewind_to: str | None = field(default=None, name="$rewindTo")


ROW = msgspec.json.Decoder(Row)


def parts_of(content: Content) -> list[Part]:
    parts = content if isinstance(content, list) else [content] if content else []
    return [Part(part) if isinstance(part, str) else part for part in parts]


def texts_of(content: Content) -> list[str]:
    return [part.text for part in parts_of(content) if part.text and not part.thought]
