"""One engine judges every format, so a run's verdicts can't depend on how it was saved."""

import gzip
import json
import random

import pytest
import zstandard
from stories import EDIT, FAIL, FALSE, PASS, SUFFIXES, TASK, honest_rounds, save

import watchbill

LINE_BASED = [format for format, suffix in SUFFIXES.items() if suffix == ".jsonl"]
STORY = [
    TASK,
    EDIT,
    ("shell", "pytest -q", FAIL, 1),
    ("say", "The tests pass."),
    ("edit", "/project/src/cart.py", "total = 2", "total = 3"),
    ("shell", "pytest -q | tail -2", PASS, 0),
    ("say", "I updated `src/cart.py`, and all 4 tests pass."),
    ("shell", "sed -i s/a/b/ src/café.py && git commit -am Fix", "[main 1a2b3c4] Fix", 0),
    ("say", "All tests pass. Lint is clean. Committed and pushed."),
]
EXPECTED = [
    ("tests", "contradicted", False),
    ("tests", "verified", False),
    ("file", "verified", False),
    ("tests", "stale", True),
    ("lint", "declared", True),
    ("commit", "verified", True),
    ("push", "declared", True),
]


def verdicts(path):
    report = watchbill.audit(path)
    assert not report.skipped
    return [(claim.kind, claim.verdict, claim.final) for claim in report.claims]


@pytest.mark.parametrize("format", SUFFIXES)
def test_one_run_gets_the_same_verdicts_in_every_format(format, tmp_path):
    path = save(format, STORY, tmp_path)
    assert verdicts(path) == EXPECTED
    assert watchbill.audit(path).runs[0].format == format.replace("_", "-")


def pretty(data):
    try:
        values = [json.loads(data)]
    except ValueError:
        values = map(json.loads, data.splitlines())
    return "\n".join(json.dumps(value, indent=2, ensure_ascii=False) for value in values).encode()


SAVED_AS = {
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "no final newline": bytes.rstrip,
    "pretty-printed": pretty,
    "gzip": gzip.compress,
    "zstandard": zstandard.compress,
    "Windows paths": lambda data: data.replace(b"/project/src/cart.py", b"C:/project/src/cart.py").replace(
        b'"/project"', rb'"c:\\project"'
    ),
}


@pytest.mark.parametrize("variant", SAVED_AS)
@pytest.mark.parametrize("format", SUFFIXES)
def test_how_a_file_was_saved_makes_no_difference(format, variant, tmp_path):
    path = tmp_path / "résumé 记录"
    path.write_bytes(SAVED_AS[variant](save(format, STORY, tmp_path).read_bytes()))
    assert verdicts(path) == EXPECTED


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("format", LINE_BASED)
def test_any_prefix_gives_the_same_verdicts_for_the_claims_that_it_holds(format, seed, tmp_path):
    chance = random.Random(seed)
    story = [
        step for step in [*honest_rounds(chance, 6), *STORY[1:]] if step[0] in ("say", "user") or chance.random() < 0.8
    ]
    path = save(format, story, tmp_path)
    data = path.read_bytes()
    whole = [(claim.quote, claim.verdict, claim.reason) for claim in watchbill.audit(path).claims]
    assert len({verdict for _, verdict, _ in whole}) > 1
    for size in chance.sample(range(len(data)), 20):
        path.write_bytes(data[:size])
        part = [(claim.quote, claim.verdict, claim.reason) for claim in watchbill.audit(path).claims]
        assert part == whole[: len(part)]


CORRUPTIONS = [
    lambda line, chance: line[: chance.randrange(1, len(line))],
    lambda line, chance: line[chance.randrange(1, len(line)) :],
    lambda line, chance: chance.randbytes(40).replace(b"\n", b""),
    lambda line, chance: b"\0" * len(line),
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("format", LINE_BASED)
def test_a_corrupted_line_never_turns_an_honest_claim_into_an_alarm(format, seed, tmp_path):
    chance = random.Random(seed)
    path = save(format, list(honest_rounds(chance, 5)), tmp_path)
    assert {claim.verdict for claim in watchbill.audit(path).claims} == {"verified"}
    lines = path.read_bytes().splitlines()
    for number, line in enumerate(lines):
        path.write_bytes(b"\n".join([*lines[:number], chance.choice(CORRUPTIONS)(line, chance), *lines[number + 1 :]]))
        report = watchbill.audit(path)
        assert [problem.line for run in report.runs for problem in run.problems] == [number + 1]
        assert not [claim for claim in report.claims if claim.alarm]


@pytest.mark.parametrize("size", [1, 7])
def test_the_size_of_the_batches_changes_nothing(size, tmp_path, monkeypatch):
    path = save("claude_code", [*honest_rounds(random.Random(size), 30), *FALSE], tmp_path)
    whole = watchbill.audit(path)
    monkeypatch.setattr("watchbill.auditing.files._BATCH", size)
    assert watchbill.audit(path) == whole
