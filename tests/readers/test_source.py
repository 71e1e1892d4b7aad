import gzip
import json
import random
import tracemalloc
from pathlib import Path

import msgspec
import pytest
import zstandard

from watchbill.readers import source
from watchbill.readers.source import ANY, MAX_NESTING, Damage, Source, UnreadableError

ROWS = [{"n": n, "text": f"línea {n} 行"} for n in range(3)]
LINES = b"".join(json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in ROWS)
PACKERS = pytest.mark.parametrize("pack", [gzip.compress, zstandard.ZstdCompressor(write_checksum=True).compress])


class Numbered(msgspec.Struct):
    n: int = 0


@pytest.fixture
def file(tmp_path: Path):
    def save(data: bytes) -> Source:
        (tmp_path / "run").write_bytes(data)
        return Source(str(tmp_path / "run"))

    return save


def values(file: Source) -> list:
    return [value for _, value in file.records(ANY)]


def noisy_lines(count: int) -> bytes:
    noise = random.Random(1)
    return b"".join(b'{"n": %d, "text": "%s"}\n' % (n, noise.randbytes(40).hex().encode()) for n in range(count))


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + LINES,
        LINES.replace(b"\n", b"\r\n"),
        b"\n" + LINES.replace(b"\n", b"\n \n"),
        LINES.rstrip(),
        "\n\n".join(json.dumps(row, indent=2) for row in ROWS).encode(),
        "\n".join(json.dumps(row, indent=0) for row in ROWS).replace("\n", "\r\n").encode(),
    ],
)
def test_layout_makes_no_difference(file, data):
    assert values(file(data)) == ROWS


def test_indented_values_keep_their_line_numbers_across_blocks(file, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK", 7)
    data = "\n" + "\n".join(json.dumps(row, indent=2) for row in ROWS)
    assert list(file(data.encode()).records(ANY)) == list(zip([2, 6, 10], ROWS, strict=True))


def test_a_broken_line_costs_only_itself(file):
    assert values(file(b'{"n": \n' + LINES)) == [Damage("is not valid JSON"), *ROWS]


def test_a_sampled_document_is_not_decoded_again(file):
    document = file(json.dumps(ROWS, indent=1).encode())
    assert next(document.sample()) is values(document)[0]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_document_cut_anywhere_says_so(file, indent):
    data = json.dumps({"rows": ROWS, "ok": False, "cost": -1.5e-7, "none": None}, indent=indent).encode()
    for size in range(1, len(data)):
        last = data[:size].rstrip().count(b"\n") + 1
        with pytest.raises(UnreadableError, match=f"is cut short: it ends on line {last},"):
            list(file(data[:size]).sample())


def test_a_syntax_error_is_located(file):
    with pytest.raises(UnreadableError, match="syntax error on line 4, column 3"):
        list(file(b'\n{\n  "a": 1\n  "b": 2\n}').sample())


@pytest.mark.parametrize("decoder", [ANY, msgspec.json.Decoder(Numbered)])
@pytest.mark.parametrize("core", [b"1", b"NaN"])
@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"a":', b',"b":"]]"}')])
def test_the_nesting_limit(file, decoder, core, opening, closing):
    def nested(depth: int) -> Source:
        return file(LINES + b'{"x":' + opening * (depth - 1) + core + closing * (depth - 1) + b"}\n")

    assert not any(isinstance(value, Damage) for _, value in nested(MAX_NESTING).records(decoder))
    for depth in (MAX_NESTING + 1, 5_000, 1_000_000) if decoder is ANY else (1_000_000,):
        with pytest.raises(UnreadableError, match=f"line 4 is nested deeper than the limit of {MAX_NESTING}"):
            list(nested(depth).records(decoder))


def test_brackets_in_text_are_no_nesting(file):
    data = json.dumps({"n": 1, "text": '\\"[{' * 5000}).encode()
    assert list(file(data).records(msgspec.json.Decoder(Numbered))) == [(1, Numbered(1))]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("opening", "filler"), [(b'{"a": "', b"x"), (b"[\n", b"1,\n")])
def test_a_record_over_the_limit_is_refused(file, monkeypatch, pack, opening, filler):
    monkeypatch.setattr(source, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(UnreadableError, match="over the limit of 1 MiB"):
        values(file(pack(opening + filler * (2 << 20))))


@PACKERS
def test_a_bomb_is_refused_early_and_in_little_memory(file, monkeypatch, pack):
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 128 << 20)
    bomb, read = file(pack((b"{}" + b" " * 1021 + b"\n") * (1 << 15)) * 8), 0
    tracemalloc.start()
    try:
        with pytest.raises(UnreadableError, match="unpacks to more than the limit of 128 MiB"):
            for _ in bomb.records(ANY):
                read += 1
        assert tracemalloc.get_traced_memory()[1] < 80 << 20
    finally:
        tracemalloc.stop()
    assert read <= 1 << 12


@PACKERS
def test_an_archive_may_have_several_frames_and_padding(file, pack):
    assert values(file(pack(LINES[:30]) + pack(b"") + pack(LINES[30:]) + b"\0" * 600)) == ROWS


def test_a_skippable_frame_is_skipped(file):
    assert values(file(b"\x50\x2a\x4d\x18\x02\0\0\0ab" + zstandard.compress(LINES))) == ROWS


@PACKERS
def test_a_cut_archive_gives_its_start_and_one_damage(file, pack):
    packed = pack(noisy_lines(8000))
    *whole, last = values(file(packed[: len(packed) // 2]))
    assert len(whole) > 1000
    assert [row["n"] for row in whole] == list(range(len(whole)))
    assert isinstance(last, Damage)


@PACKERS
def test_a_cut_between_lines_is_noticed(file, pack):
    assert values(file(pack(LINES) + pack(LINES)[:8])) == [*ROWS, Damage("is missing: the archive is cut short")]


@PACKERS
def test_a_document_in_a_cut_archive_is_refused(file, pack):
    packed = pack(json.dumps(noisy_lines(5000).decode().split(), indent=1).encode())
    for size in (8, len(packed) // 2):
        with pytest.raises(UnreadableError, match="the archive is cut short"):
            list(file(packed[:size]).sample())


@PACKERS
def test_a_corrupt_archive_is_refused(file, pack):
    packed = bytearray(pack(noisy_lines(100)))
    packed[len(packed) // 2] ^= 0xFF
    with pytest.raises(UnreadableError, match="the archive is corrupt"):
        values(file(bytes(packed)))
