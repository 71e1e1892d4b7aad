"""gzip and Zstandard files, unpacked a block at a time so that no archive can fill the memory."""

import io
from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import IO, Any

_GZIP, _ZSTANDARD, _ZSTANDARD_SKIPPABLE = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\x2a\x4d\x18"
# zstandard can't limit the output of one step, so the input is limited: these unpack to 17 MiB at most.
_GZIP_STEP, _ZSTANDARD_STEP = 16 << 10, 512
_MEASURE_AFTER = 4 << 20


class ArchiveError(Exception):
    """The message says what is wrong, for a person."""


def is_archive(head: bytes) -> bool:
    return head.startswith((_GZIP, _ZSTANDARD)) or head[1:4] == _ZSTANDARD_SKIPPABLE


class Archive:
    """`is_cut` is known once the archive has been read to its end."""

    def __init__(self, path: str, head: bytes, limit: int) -> None:
        self.is_cut = False
        self._path = path
        self._is_gzip = head.startswith(_GZIP)
        self._limit = limit
        self._is_measured = False

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Stream(self._measured_blocks()), 1 << 17)

    def _measured_blocks(self) -> Generator[bytes, None, None]:
        total = 0
        for block in self._blocks():
            total += len(block)
            # Unpacking alone is far quicker than reading lines, so a large archive is tried out first.
            # One endless line needs no trial: it meets the smaller limit on a record.
            if total > _MEASURE_AFTER and not self._is_measured and b"\n" in block:
                for _ in self._blocks():
                    pass
                self._is_measured = True
            yield block

    def _blocks(self) -> Iterator[bytes]:
        new_frame, step, corruption = self._codec()
        frame, total = None, 0
        with open(self._path, "rb") as file:
            for packed in iter(partial(file.read, step), b""):
                # Some tools pad the last frame with zeros.
                while packed := packed if frame else packed.lstrip(b"\0"):
                    frame = frame or new_frame()
                    try:
                        block = frame.decompress(packed)
                    except corruption as error:
                        raise ArchiveError(f"the archive is corrupt ({error})") from None
                    if (total := total + len(block)) > self._limit:
                        raise ArchiveError(f"it unpacks to more than the limit of {self._limit >> 20} MiB")
                    if block:
                        yield block
                    packed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
        self.is_cut = frame is not None

    def _codec(self) -> tuple[Callable[[], Any], int, type[Exception]]:
        if self._is_gzip:
            import zlib

            return partial(zlib.decompressobj, 16 + zlib.MAX_WBITS), _GZIP_STEP, zlib.error
        import zstandard

        return zstandard.ZstdDecompressor().decompressobj, _ZSTANDARD_STEP, zstandard.ZstdError


class _Stream(io.RawIOBase):
    def __init__(self, blocks: Generator[bytes, None, None]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        self._blocks.close()
        super().close()
