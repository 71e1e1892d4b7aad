"""Folders, pipes and files that hold more or less than one transcript."""

import errno
import json
import os
from itertools import permutations

import pytest
from stories import FALSE, HONEST, SUFFIXES, save
from writers import opencode, openhands

import watchbill
from watchbill.events import Result, Shell
from watchbill.evidence.detector import Detector, ToolUse
from watchbill.evidence.facts import Check, Effect, Hole, Scope, Write
from watchbill.evidence.panel import Panel

LINE_BASED = [format for format, suffix in SUFFIXES.items() if suffix == ".jsonl"]


def skipped(*paths):
    return [(os.path.basename(file.source), file.reason) for file in watchbill.audit(*paths).skipped]


def test_an_unreadable_subfolder_is_listed(tmp_path, monkeypatch):
    save("claude_code", HONEST, tmp_path)
    (tmp_path / "locked").mkdir()
    scandir = os.scandir

    def guarded(path):  # Permissions don't bind the superuser.
        if os.path.basename(path) == "locked":
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    assert len(watchbill.audit(tmp_path).runs) == 1
    assert skipped(tmp_path) == [("locked", "the folder can't be read (permission denied)")]
    assert skipped(tmp_path / "locked") == skipped(tmp_path)


def test_a_broken_link_is_listed(tmp_path):
    (tmp_path / "gone.jsonl").symlink_to(tmp_path / "nowhere")
    assert skipped(tmp_path) == [("gone.jsonl", "no such file or directory")]


def test_a_folder_without_transcripts_says_what_is_looked_for(tmp_path):
    (tmp_path / "notes.txt").write_text("")
    ((_, reason),) = skipped(tmp_path)
    assert reason.startswith("no transcripts were found")
    assert ".jsonl, .json, .ndjson, .traj or .db" in reason


def test_closed_standard_input_is_skipped(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    assert skipped("-") == [("-", "standard input is closed")]


def test_unreadable_standard_input_is_skipped(tmp_path, monkeypatch):
    with open(os.open(tmp_path / "sink", os.O_WRONLY | os.O_CREAT)) as sink:
        monkeypatch.setattr("sys.stdin", sink)
        assert skipped("-") == [("-", "it can't be read (bad file descriptor)")]


def test_the_parts_of_a_stored_session_are_not_listed(tmp_path):
    opencode.Session("a").tell(HONEST).store(tmp_path / "storage")
    (tmp_path / "storage/part/msg_orphan").mkdir()
    (tmp_path / "storage/part/msg_orphan/prt_lost.json").write_text("{}")
    assert len(watchbill.audit(tmp_path).runs) == 1
    assert [name for name, _ in skipped(tmp_path)] == ["prt_lost.json"]


def test_the_events_of_a_stored_conversation_are_not_listed(tmp_path):
    (folder := tmp_path / "talk/events").mkdir(parents=True)
    for number, event in enumerate(openhands.history(openhands.events(HONEST))):
        (folder / f"{number}.json").write_text(json.dumps(event))
    (tmp_path / "talk/base_state.json").write_text("{}")
    assert skipped(tmp_path) == skipped(folder) == skipped(*folder.iterdir()) == []
    assert "read through 0.json" in skipped(folder / "1.json")[0][1]


@pytest.mark.parametrize(("first", "second"), list(permutations([*LINE_BASED, "chat"], 2)))
def test_records_of_another_format_are_reported(first, second, tmp_path):
    own, other = (save(format, FALSE, tmp_path, format).read_text().rstrip() + "\n" for format in (first, second))
    (path := tmp_path / "both.jsonl").write_text(own + other)
    (run,) = watchbill.audit(path).runs
    assert [claim.verdict for claim in run.claims] == ["contradicted"]
    (problem,) = run.problems
    assert problem.line == own.count("\n") + 1
    assert f"another format ({second.replace('_', '-')})" in str(problem)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("format", LINE_BASED)
def test_lines_saved_as_one_array_are_read(format, indent, tmp_path):
    path = save(format, FALSE, tmp_path)
    (clean,) = watchbill.audit(path).runs
    path.write_text(json.dumps([json.loads(line) for line in path.read_text().splitlines()], indent=indent))
    (run,) = watchbill.audit(path).runs
    assert (run.format, run.tokens, run.problems) == (clean.format, clean.tokens, ())
    assert [claim.verdict for claim in run.claims] == ["contradicted"]
    if indent:
        assert path.read_text().splitlines()[run.claims[0].line - 1] == "  {"
    else:
        assert run.claims[0].line == clean.claims[0].line


def detected(fact):
    panel = Panel([Detector("theirs", ToolUse, lambda _: [fact])])
    return panel.detect(ToolUse("ship", Shell(""), Result("run", 1, "call", "ok"), ""), "ship")


@pytest.mark.parametrize(
    "fact",
    [
        Effect("action", "ok", "deploy"),
        Effect("deploy", "succeeded", "deploy"),
        Check("tests", "passed", "t", scope=Scope(targets=7)),
        Write(None, "edit"),
    ],
)
def test_a_plug_ins_invalid_fact_counts_as_a_crash(fact):
    (hole,) = detected(fact)
    assert (type(hole), hole.damage) == (Hole, True)
    assert f"'theirs' crashed (ValueError: it returned an invalid {type(fact).__name__}" in hole.reason


def test_a_plug_ins_valid_fact_is_kept():
    fact = Check("tests", "passed", "t", scope=Scope(targets=("a",)), counts=(3,))
    assert detected(fact) == [fact]
