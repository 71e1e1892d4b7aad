"""A transcript's bytes, cut into JSON records. Line-based files stream; only a single document is held whole."""

import gc
import os
from collections.abc import Container, Iterator
from functools import cached_property, partial
from itertools import chain, islice
from typing import IO, Any, TypeVar

import msgspec
from msgspec import Struct

from watchbill.events import Gap
from watchbill.patterns import regex
from watchbill.readers.archives import Archive, ArchiveError, is_archive

T = TypeVar("T")

MAX_RECORD_BYTES = 256 << 20
MAX_UNPACKED_BYTES = 2 << 30
MAX_NESTING = 500

ANY: msgspec.json.Decoder[Any] = msgspec.json.Decoder()
_RAW = msgspec.json.Decoder(msgspec.Raw)
_BOM = b"\xef\xbb\xbf"
_SAMPLE_RECORDS = 200
_BLOCK = 1 << 20
_CUT_ARCHIVE = "the archive is cut short"
# Between pretty-printed values, an unindented opening bracket follows an unindented closing one.
_NEXT_VALUE: Any = regex(rb"\n[}\]][ \t\r]*+\n(?:[ \t\r]*+\n)*+(?=[{\[])")  # type: ignore[arg-type]


class UnreadableError(Exception):
    """The file can't be audited. The message says why, for a person."""


class Damage(Struct, frozen=True):
    """Stands in for a record that can't be decoded."""

    problem: str

    def gap(self, run: str, line: int, unit: str = "line") -> Gap:
        return Gap(run, line, f"{unit} {line} {self.problem}", damage=True)


_TOO_DEEP = Damage(f"is nested deeper than the limit of {MAX_NESTING}")


class Source:
    """One file. `name` is the path as the user gave it; `path` is where the bytes are."""

    def __init__(self, path: str, name: str | None = None) -> None:
        self.path = path
        self.name = name or path
        self._file: IO[bytes] | None = None
        self._document: tuple[int, Any] | None = None  # The only value of the file, once it has been sampled.

    @property
    def stem(self) -> str:
        return os.path.basename(self.name).removesuffix(".gz").removesuffix(".zst").rsplit(".", 1)[0]

    @property
    def bytes_read(self) -> int:
        """How far the reading of a plain file has come."""
        return self._file.tell() if self._file and not self._file.closed and not self._archive else 0

    @cached_property
    def head(self) -> bytes:
        """The first bytes as stored."""
        with open(self.path, "rb", buffering=0) as file:
            return file.read(512)

    def sample(self) -> Iterator[Any]:
        """The first JSON values, by which a reader knows its format."""
        chunks = self._chunks()
        opening = list(islice(chunks, 2))
        for number, value in islice(self._decoded(chain(opening, chunks), ANY, None), _SAMPLE_RECORDS):
            if isinstance(value, dict | list):
                if len(opening) == 1:
                    self._document = number, value
                yield value
            elif len(opening) == 1 and self._is_cut:
                raise UnreadableError(_CUT_ARCHIVE)
            elif len(opening) == 1 and opening[0][1].lstrip().startswith((b"{", b"[")):
                raise UnreadableError(f"the JSON document {_syntax_error(*opening[0])}")

    def records(
        self, decoder: msgspec.json.Decoder[T], known_types: Container[str] | None = None
    ) -> Iterator[tuple[int, T | Damage]]:
        """Each top-level JSON value with its line number.

        A value that doesn't fit the decoder is passed over when its "type" is not among `known_types`.
        """
        if self._document and decoder is ANY:
            return iter([self._document])
        return self._decoded(self._chunks(), decoder, known_types)

    def _decoded(
        self, chunks: Iterator[tuple[int, bytes]], decoder: msgspec.json.Decoder[T], known_types: Container[str] | None
    ) -> Iterator[tuple[int, T | Damage]]:
        decode, is_generic = decoder.decode, decoder is ANY
        value: T | Damage | None = None
        number = 0
        for number, data in chunks:
            if len(data) > MAX_RECORD_BYTES:
                raise _too_long(number)
            try:
                try:
                    value = decode(data)
                    # A typed decoder builds no deep values. It fails only at the interpreter's own, higher limit.
                    if is_generic and len(data) > 2 * MAX_NESTING:
                        _check_nesting(value)
                except (ValueError, msgspec.DecodeError):
                    if data.isspace() or (value := mend(data, decoder, known_types)) is None:
                        continue
            except RecursionError:
                value = _TOO_DEEP
            if value is _TOO_DEEP:
                raise UnreadableError(f"line {number} {_TOO_DEEP.problem}")
            yield number, value
        if self._is_cut and not isinstance(value, Damage):
            yield number + 1, Damage(f"is missing: {_CUT_ARCHIVE}")

    @cached_property
    def _archive(self) -> Archive | None:
        return Archive(self.path, self.head, MAX_UNPACKED_BYTES) if is_archive(self.head) else None

    @property
    def _is_cut(self) -> bool:
        return self._archive is not None and self._archive.is_cut

    def _chunks(self) -> Iterator[tuple[int, bytes]]:
        try:
            with self._archive.open() if self._archive else open(self.path, "rb", buffering=1 << 17) as file:
                self._file, lines = file, _lines(file)
                opening = list(islice(_filled(lines), 2))
                if not opening:
                    raise UnreadableError(_CUT_ARCHIVE if self._is_cut else "the file is empty")
                if all(b"\0" in line[:1024] for _, line in opening):
                    raise UnreadableError("the file is binary, or is text in another encoding than UTF-8")
                if len(opening) == 2 and _spans_lines(opening[0][1], opening[1][1]):
                    (start, first), (second_start, second) = opening
                    yield from _indented_values(start, first + b"\n" * (second_start - start - 1) + second, file)
                else:
                    yield from chain(opening, lines)
        except ArchiveError as error:
            raise UnreadableError(str(error)) from None


def _lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    return enumerate(iter(partial(file.readline, MAX_RECORD_BYTES + 1), b""), 1)


def _too_long(number: int) -> UnreadableError:
    return UnreadableError(f"line {number} is over the limit of {MAX_RECORD_BYTES >> 20} MiB")


def _filled(lines: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    for number, line in lines:
        if len(line) > MAX_RECORD_BYTES:
            raise _too_long(number)
        if (text := line.removeprefix(_BOM)) and not text.isspace():
            yield number, text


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


def _indented_values(number: int, opening: bytes, file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    held, searched = bytearray(opening), 0
    while True:
        held += (block := file.read(_BLOCK))
        while (boundary := _NEXT_VALUE.search(held, searched)) and (end := boundary.end()) <= MAX_RECORD_BYTES:
            yield number, bytes(held[:end])
            number, searched = number + held.count(b"\n", 0, end), 0
            del held[:end]
        if len(held) > MAX_RECORD_BYTES:
            raise UnreadableError(f"the JSON document is over the limit of {MAX_RECORD_BYTES >> 20} MiB")
        if not block:
            break
        searched = max(0, len(held) - 64)  # A boundary may lie across two blocks.
    yield number, bytes(held)


def _check_nesting(value: object) -> None:
    """Walks one level at a time. The garbage collector lists the contents of containers at the speed of C."""
    level = [value]
    for _ in range(MAX_NESTING):
        if not (level := gc.get_referents(*level)):
            return
    if any(isinstance(each, dict | list) for each in level):
        raise RecursionError


def _lenient(data: bytes) -> Any:
    """Read what clients really write and strict JSON forbids: NaN, half a surrogate pair, a cut-off character."""
    import json

    return json.loads(data.decode("utf-8-sig", "replace"), parse_constant=lambda _: None, strict=False)


def mend(data: bytes, decoder: msgspec.json.Decoder[T], known_types: Container[str] | None) -> T | Damage | None:
    import json

    try:
        _check_nesting(value := _lenient(data))
        return decoder.decode(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except msgspec.ValidationError as error:
        kind = value.get("type") if isinstance(value, dict) else None
        if known_types is not None and isinstance(kind, str) and kind not in known_types:
            return None
        return Damage(f"has an unexpected shape ({error})")
    except (ValueError, msgspec.DecodeError):
        return Damage("is not valid JSON")
    except RecursionError:
        return _TOO_DEEP


def _syntax_error(start: int, data: bytes) -> str:
    import json

    try:
        _lenient(data)
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos :].strip()
        is_unfinished = error.msg.startswith("Unterminated") or (len(rest) < 6 and not {*rest} & {*"]},"})
        if is_unfinished and error.msg != "Extra data":
            last = start + data.rstrip().count(b"\n")
            return f"is cut short: it ends on line {last}, in the middle of a value"
        return f"has a syntax error on line {start + error.lineno - 1}, column {error.colno} ({error.msg})"
    except ValueError:
        pass
    return "holds a number that is out of range"
