"""Readers turn a transcript into events, and know nothing else. A file's format is told by its content."""

from collections.abc import Iterator, Sequence
from importlib import import_module

from watchbill.readers.base import Reader
from watchbill.readers.source import Damage, Source, UnreadableError

__all__ = ["Damage", "Reader", "Source", "UnreadableError", "all_readers", "reader_for"]

# In the order in which they are asked: a plain message list fits inside several other formats, so it comes last.
_BUILT_IN = (
    "claude_code",
    "codex",
    "gemini_cli",
    "opencode",
    "copilot_cli",
    "atif",
    "mini_swe_agent",
    "swe_agent",
    "openhands",
    "otlp",
    "chat",
)


def all_readers(extra: Sequence[Reader] = ()) -> Iterator[Reader]:
    yield from extra
    for name in _BUILT_IN:
        yield import_module(f"{__name__}.{name}").READER


def reader_for(source: Source, extra: Sequence[Reader] = ()) -> Reader:
    if b"\0" in source.head:
        for reader in all_readers(extra):
            if reader.recognises_binary and reader.recognises_binary(source):
                return reader
    is_json = False
    for value in source.sample():
        is_json = True
        for reader in all_readers(extra):
            if reader.recognises(value):
                return reader
    if is_json:
        raise UnreadableError("it is JSON, but not a transcript in a known format")
    raise UnreadableError("it is not a transcript: it holds no complete JSON record")
