"""What holds for every format that saves a run as documents."""

import copy
import json
import random
from collections.abc import Iterator
from typing import Any

import pytest
from readers.reading import ASK, CLAIM, EDIT, FAIL, HONEST, PASS, runs, verdict
from writers import atif, mini_swe_agent, openhands, otlp, swe_agent
from writers.jsonl import save

import watchbill
from watchbill.settings import Settings

WRITERS = {"atif": atif, "mini-swe-agent": mini_swe_agent, "swe-agent": swe_agent, "openhands": openhands, "otlp": otlp}
ITEMS = {"atif": "steps", "mini-swe-agent": "messages", "swe-agent": "trajectory"}
JUNK = [None, 7, -1.5, True, "", "junk", "[{", [], [None], [[]], {}, {"type": []}, 10**30]

pytestmark = pytest.mark.parametrize("format", WRITERS)


def documents(format: str, story: list, path) -> list[Any]:
    return [json.loads(line) for line in WRITERS[format].write(story, path).read_bytes().splitlines()]


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        (HONEST, "verified"),
        ([ASK, PASS, EDIT, CLAIM], "stale"),
        ([ASK, EDIT, FAIL, CLAIM], "contradicted"),
        ([ASK, EDIT, CLAIM], "declared"),
        ([ASK, CLAIM], "declared"),
    ],
)
def test_verdicts(tmp_path, format, story, expected):
    assert verdict(WRITERS[format].write(story, tmp_path / "run.json")) == expected


def test_a_run_has_its_details(tmp_path, format):
    (run,) = runs(WRITERS[format].write(HONEST, tmp_path / "run.json"))
    assert (run.format, run.tool_calls, run.cwd, run.model, run.problems) == (format, 3, "/project", "gpt-5", ())
    assert run.tokens.input == 10 * run.tokens.output > 0
    assert format == "otlp" or run.cost == 0.25
    assert format == "swe-agent" or run.started.year == 2026


@pytest.mark.parametrize("indent", [None, 2])
def test_layout_makes_no_difference(tmp_path, format, indent):
    path = tmp_path / "é 行.json"
    story = [("user", "Répare le 购物车."), PASS, ("edit", "src/größe.py", "a", "b"), CLAIM]
    values = documents(format, story, path)
    clean = runs(path)
    text = "\n\n".join(json.dumps(value, indent=indent) for value in values)
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert runs(path) == clean


def test_several_runs_in_one_file(tmp_path, format):
    values = [*documents(format, HONEST, tmp_path / "a.json"), *documents(format, [ASK, CLAIM], tmp_path / "b.json")]
    found = runs(save(values, tmp_path / "both.jsonl"))
    assert [[claim.verdict for claim in run.claims] for run in found] == [["verified"], ["declared"]]
    assert found[0].id != found[1].id


def test_a_broken_item_is_reported_and_raises_no_alarm(tmp_path, format):
    def items(values: list[Any]) -> list[Any]:
        return values if format == "otlp" else values[0] if format == "openhands" else values[0][ITEMS[format]]

    whole = documents(format, HONEST, path := tmp_path / "run.json")
    for position in range(len(items(whole))):
        values = copy.deepcopy(whole)
        items(values)[position] = "junk"
        (run,) = runs(save(values, path))
        assert len(run.problems) == 1
        assert not any(claim.alarm for claim in run.claims)


def test_no_value_anywhere_crashes_a_reader(tmp_path, format):
    whole, chance = documents(format, HONEST, path := tmp_path / "run.json"), random.Random(format)
    for _ in range(300):
        values = copy.deepcopy(whole)
        holder, key = chance.choice([place for value in values for place in places(value)])
        holder[key] = chance.choice(JUNK)
        report = watchbill.audit(save(values, path), settings=Settings())
        assert not any("reading it failed" in skipped.reason for skipped in report.skipped), (key, holder)
