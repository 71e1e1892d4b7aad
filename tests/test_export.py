import json
import random

import pytest
from stories import EDIT, FALSE, PASS, SUFFIXES, TASK, honest_rounds, save


def exported(cli, *paths):
    status, out, _ = cli("export", *paths)
    assert status == 0
    records = [json.loads(line) for line in out.splitlines()]
    return lambda kind: [record for record in records if record["type"] == kind]


def chat(tmp_path, *calls):
    messages = [{"role": "user", "content": "Go."}]
    for number, (name, arguments, reply) in enumerate(calls):
        call = {"id": str(number), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages += [{"role": "assistant", "tool_calls": [call]}]
        messages += [{"role": "tool", "tool_call_id": str(number), "content": reply}]
    (path := tmp_path / "chat.json").write_text(json.dumps(messages))
    return path


@pytest.mark.parametrize("format", SUFFIXES)
def test_verdicts_are_the_audits_and_cite_exported_events(format, cli, tmp_path):
    path = save(format, FALSE, tmp_path)
    of_type, (run,) = exported(cli, path), json.loads(cli("audit", path, "--json")[1])["runs"]
    assert [{name: each[name] for name in run["claims"][0]} for each in of_type("verdict")] == run["claims"]
    events = {event["id"]: event for event in of_type("event")}
    assert "1 failed" in events[of_type("verdict")[0]["evidence"][0].partition(".")[0]]["data"]["output"]
    assert [each["rule"] for each in of_type("finding")] == ["unbacked_claim"]


@pytest.mark.parametrize("seed", range(5))
def test_segments_hold_each_event_once(seed, cli, tmp_path):
    of_type = exported(cli, save("claude_code", list(honest_rounds(random.Random(seed), 8)), tmp_path))
    held = [f"e{n}" for each in of_type("segment") for n in range(int(each["first"][1:]), int(each["last"][1:]) + 1)]
    assert held == [event["id"] for event in of_type("event")]


def test_only_what_is_irreversible_or_passed_ends_a_segment(cli, tmp_path):
    story = [
        TASK,
        ("shell", "cat a.py", "x", 0),
        EDIT,
        ("shell", "pytest", "1 failed in 1s", 1),
        ("shell", "pytest", PASS, 0),
    ]
    segments = exported(cli, save("codex", story, tmp_path))("segment")
    closed = [(each["calls"], [one["kind"] for one in each["milestones"]]) for each in segments if each["closed"]]
    assert closed == [(2, ["write"]), (2, ["tests"])]


def test_under_a_plan_a_segment_is_a_step(cli, tmp_path):
    def plan(done):
        todos = [{"content": f"Write {name}", "status": "completed" if name in done else "pending"} for name in names]
        return "TodoWrite", {"todos": todos}, "ok"

    names = ("a.py", "c.py")
    a, b, c = (("Write", {"file_path": f"{name}.py", "content": "x = 1"}, "ok") for name in "abc")
    segments = exported(cli, chat(tmp_path, plan(()), a, b, plan(names[:1]), c, plan(names)))("segment")
    assert [(each["steps"], len(each["milestones"])) for each in segments] == [
        ([{"step": "Write a.py", "verdict": "verified"}], 2),
        ([{"step": "Write c.py", "verdict": "verified"}], 1),
    ]


def test_secrets_are_masked_in_every_field(cli, tmp_path):
    token = "ghp_" + "a1" * 18
    path = chat(tmp_path, ("login", {"user": "ops", "password": "correct horse", "args": [token]}, f"got {token}"))
    out = cli("export", path)[1]
    assert '"user":"ops"' in out
    assert "horse" not in out
    assert token not in out


def test_a_bad_file_is_named_and_the_rest_exported(cli, tmp_path):
    status, out, err = cli("export", "nowhere.jsonl", save("chat", FALSE, tmp_path))
    assert (status, bool(out), "nowhere.jsonl" in err) == (0, True, True)
    assert cli("export", "nowhere.jsonl")[0] == 2
