"""The fields of OpenCode's sessions, messages and parts that matter here. They are the same in every kind of store."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from watchbill.readers.base import is_within
from watchbill.readers.figures import Odd


class Session(Struct, gc=False):
    id: str
    parent: str | None = field(default=None, name="parentID")
    directory: str = ""

    def belongs_to(self, project: str | None) -> bool:
        return project is None or is_within(self.directory, project)


class Stored(Struct, gc=False):
    """A message and its parts, not yet decoded."""

    info: Raw
    parts: list[Raw]


class Cache(Struct, gc=False):
    read: Any = 0
    write: Any = 0


class Tokens(Struct, gc=False):
    """No token is in two of the counts."""

    input: Any = 0
    output: Any = 0
    reasoning: Any = 0
    cache: Cache | Odd = None


class Times(Struct, gc=False):
    created: Any = None
    completed: Any = None


class _Diffs(Struct, gc=False):
    """What `summary` is in a user's message."""


class Info(Struct, gc=False):
    role: str
    time: Times | Odd = None
    model: str = field(default="", name="modelID")
    cost: Any = None
    tokens: Tokens | Odd = None
    summary: bool | _Diffs | None = None


class Details(Struct, gc=False):
    """Each tool fills this in its own way, a plug-in's too, so no type is relied on."""

    exit: Any = None
    exists: Any = None
    background: Any = None
    session: Any = field(default=None, name="sessionId")


class State(Struct, gc=False):
    status: str
    input: Any = None
    output: str | None = None
    error: str | None = None
    metadata: Details | None = None


class Part(Struct, gc=False):
    type: str
    text: str = ""
    synthetic: bool | None = None
    tool: str = ""
    call: str = field(default="", name="callID")
    state: State | None = None


class Kind(Struct, gc=False):
    type: str


SESSION = msgspec.json.Decoder(Session)
STORED = msgspec.json.Decoder(Stored)
INFO = msgspec.json.Decoder(Info)
PART = msgspec.json.Decoder(Part)
KIND = msgspec.json.Decoder(Kind)
