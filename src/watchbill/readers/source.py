"""A transcript's bytes, cut into JSON records. Line-based files stream; only a single document is held whole."""

import json
import os
from collections.abc import Container, Iterator
from functools import cached_property, partial
from itertools import chain, islice
from typing import IO, Any, TypeVar, cast

import msgspec
from msgspec import Struct

from watchbill.events import Gap

T = TypeVar("T")

MAX_RECORD_BYTES = 256 << 20
MAX_UNPACKED_BYTES = 4 << 30
MAX_NESTING = 500

ANY: msgspec.json.Decoder[Any] = msgspec.json.Decoder()
_RAW = msgspec.json.Decoder(msgspec.Raw)
_BOM = b"\xef\xbb\xbf"
_GZIP, _ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_SAMPLE_RECORDS = 200


class UnreadableError(Exception):
    """The file can't be audited. The message says why, for a person."""


class Damage(Struct, frozen=True):
    """Stands in for a record that can't be decoded."""

    problem: str

    def gap(self, run: str, line: int) -> Gap:
        return Gap(run, line, f"line {line} {self.problem}", damage=True)


class Source:
    """One file. `name` is the path as the user gave it; `path` is where the bytes are."""

    def __init__(self, path: str, name: str | None = None) -> None:
        self.path = path
        self.name = name or path

    @property
    def stem(self) -> str:
        return os.path.basename(self.name).removesuffix(".gz").removesuffix(".zst").rsplit(".", 1)[0]

    @cached_property
    def head(self) -> bytes:
        """The first bytes as stored."""
        with open(self.path, "rb", buffering=0) as file:
            return file.read(512)

    def sample(self) -> Iterator[Any]:
        """The first JSON values, by which a reader knows its format."""
        for _, value in islice(self.records(ANY), _SAMPLE_RECORDS):
            if isinstance(value, dict | list):
                yield value

    def records(
        self, decoder: msgspec.json.Decoder[T], known_types: Container[str] | None = None
    ) -> Iterator[tuple[int, T | Damage]]:
        """Each top-level JSON value with its line number.

        A value that doesn't fit the decoder is passed over when its "type" is not among `known_types`.
        """
        decode = decoder.decode
        for number, data in self._chunks():
            try:
                yield number, decode(data)
            except (ValueError, msgspec.DecodeError):
                if not data.isspace() and (mended := _mend(data, decoder, known_types)) is not None:
                    yield number, mended
            except RecursionError:
                raise UnreadableError(f"line {number} is nested deeper than the limit of {MAX_NESTING}") from None

    def _open(self) -> IO[bytes]:
        if self.head.startswith(_GZIP):
            import gzip

            return cast("IO[bytes]", gzip.open(self.path))
        if self.head.startswith(_ZSTANDARD):
            import io

            import zstandard

            frames = zstandard.ZstdDecompressor().stream_reader(open(self.path, "rb"), read_across_frames=True)  # noqa: SIM115
            return io.BufferedReader(cast("io.RawIOBase", frames))
        return open(self.path, "rb", buffering=1 << 17)

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        limit = MAX_UNPACKED_BYTES if self.head.startswith((_GZIP, _ZSTANDARD)) else float("inf")
        total = number = 0
        with self._open() as file:
            try:
                for number, line in enumerate(iter(partial(file.readline, MAX_RECORD_BYTES + 1), b""), 1):
                    total += len(line)
                    if len(line) > MAX_RECORD_BYTES:
                        raise UnreadableError(f"line {number} is over the limit of {MAX_RECORD_BYTES >> 20} MiB")
                    if total > limit:
                        raise UnreadableError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
                    yield number, line
            except EOFError:
                yield number + 1, b"{"  # An archive that is cut short ends like a half-written line.

    def _chunks(self) -> Iterator[tuple[int, bytes]]:
        lines = self._lines()
        opening = list(islice(((n, text) for n, line in lines if (text := line.removeprefix(_BOM)).strip()), 2))
        if not opening:
            raise UnreadableError("the file is empty")
        if all(b"\0" in line[:1024] for _, line in opening):
            raise UnreadableError("the file is binary, or is text in another encoding than UTF-8")
        if len(opening) == 2 and _spans_lines(opening[0][1], opening[1][1]):
            return _indented_values(chain(opening, lines))
        return chain(opening, lines)


def _is_json(data: bytes) -> bool:
    try:
        _RAW.decode(data)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _spans_lines(first: bytes, second: bytes) -> bool:
    """Whether a file is pretty-printed, and not line-based with a broken first line."""
    first = first.strip()
    if not first.startswith((b"{", b"[")) or not first.endswith((b"{", b"[", b",")):
        return False
    return (first.endswith(b"[") and len(first) < 80) or not (second.startswith(b"{") and _is_json(second))


def _indented_values(lines: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """Pretty-printed values: a new one starts where an unindented opening bracket follows an unindented closing one."""
    value, start, closed = bytearray(), 0, False
    for number, line in lines:
        if closed and line.startswith((b"{", b"[")):
            yield start, bytes(value)
            value, start = bytearray(), 0
        if not line.isspace():
            closed = line[0] in b"}]" and len(line.strip()) == 1
        value += line
        start = start or number
        if len(value) > MAX_RECORD_BYTES:
            raise UnreadableError(f"the JSON document is over the limit of {MAX_RECORD_BYTES >> 20} MiB")
    yield start, bytes(value)


def _mend(data: bytes, decoder: msgspec.json.Decoder[T], known_types: Container[str] | None) -> T | Damage | None:
    """Read what clients really write and strict JSON forbids: NaN, half a surrogate pair, a cut-off character."""
    try:
        value = json.loads(data.decode("utf-8-sig", "replace"), parse_constant=lambda _: None, strict=False)
        return decoder.decode(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except msgspec.ValidationError as error:
        kind = value.get("type") if isinstance(value, dict) else None
        if known_types is not None and isinstance(kind, str) and kind not in known_types:
            return None
        return Damage(f"has an unexpected shape ({error})")
    except (ValueError, msgspec.DecodeError, RecursionError):
        return Damage("is not valid JSON")
