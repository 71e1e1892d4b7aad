"""What holds for the files of every coding client, however they were saved or damaged."""

import gzip
import json
import random

import pytest
from readers.reading import ASK, CLAIM, EDIT, HONEST, PASS, runs, verdict
from writers import chat, claude_code, codex, copilot_cli, gemini_cli, opencode

import watchbill
from watchbill.settings import Settings

LINE_BASED = [claude_code, codex, gemini_cli, copilot_cli, chat]
every_writer = pytest.mark.parametrize("writer", [*LINE_BASED, opencode])


def indented(data):
    values = [json.loads(data)] if data.startswith(b"{\n") else map(json.loads, data.splitlines())
    return "\n".join(json.dumps(value, indent=4) for value in values).encode()


def outline(path):
    (run,) = runs(path)
    return run.format, run.tool_calls, run.problems, [(claim.quote, claim.verdict) for claim in run.claims]


@every_writer
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
        lambda data: data.replace(b"Fix the", rb"Fix \ud83d the").replace(b"FAILED", rb"\ud83d FAILED"),
        bytes.rstrip,
        indented,
        gzip.compress,
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(tmp_path, writer, resave):
    path = writer.write(HONEST, tmp_path / "run.json")
    clean = outline(path)
    path.write_bytes(resave(path.read_bytes()))
    assert outline(path) == clean


@every_writer
@pytest.mark.parametrize("file", ["/project/買い物/café.py", "src\\shop\\cart.py"])
def test_any_path_can_make_a_pass_stale(tmp_path, writer, file):
    assert verdict(writer.write([ASK, PASS, ("edit", file, *EDIT[2:]), CLAIM], tmp_path / "é.json")) == "stale"


@pytest.mark.parametrize("writer", LINE_BASED)
def test_a_cut_line_is_reported_and_raises_no_alarm(tmp_path, writer):
    path, chance = writer.write(HONEST, tmp_path / "run.jsonl"), random.Random(1)
    lines = path.read_bytes().splitlines()
    for position, line in enumerate(lines):
        cut = line[: chance.randrange(1, len(line))]
        path.write_bytes(b"\n".join([*lines[:position], cut, *lines[position + 1 :]]))
        (run,) = runs(path)
        assert [problem.line for problem in run.problems] == [position + 1]
        assert run.tool_calls >= 2
        assert not any(claim.alarm for claim in run.claims)


def fields_of(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from fields_of(inner)


@every_writer
def test_a_field_of_the_wrong_type_crashes_no_reader(tmp_path, writer):
    path, chance = writer.write(HONEST, tmp_path / "run.json"), random.Random(2)
    text = path.read_text()
    rows = [json.loads(text)] if writer is opencode else [json.loads(line) for line in text.splitlines()]
    for holder, key in list(fields_of(rows)):
        original, holder[key] = holder[key], chance.choice([None, 7, "x", [[]], {"x": {}}])
        path.write_text("\n".join(map(json.dumps, rows)))
        assert not any("failed" in file.reason for file in watchbill.audit(path, settings=Settings()).skipped), key
        holder[key] = original


@pytest.mark.parametrize("writer", LINE_BASED)
def test_a_record_of_an_unknown_type_is_passed_over(tmp_path, writer):
    path = writer.write(HONEST, tmp_path / "run.jsonl")
    clean, lines = outline(path), path.read_text().splitlines()
    new = {"type": "hologram", "id": "new", "content": 7, "message": 7, "data": {"content": 7}, "payload": 7}
    path.write_text("\n".join([*lines[:-3], json.dumps(new), *lines[-3:]]))
    assert outline(path) == clean
