import json
import random

import pytest
from msgspec.structs import replace
from stories import EDIT, FAIL, PASS, SUFFIXES, TASK, honest_rounds, save

from watchbill.auditing.files import judge_events
from watchbill.auditing.setup import setup_of
from watchbill.progress.brief import Briefing
from watchbill.report.brief import page_of
from watchbill.settings import Settings
from watchbill.testing import RunBuilder


def page(run):
    briefings = []

    def listen(moment, view):
        briefings[:] = briefings or [Briefing(view)]
        briefings[0].take(moment, view)

    list(judge_events(run.events, "", "", replace(setup_of(Settings()), listener=listen)))
    return page_of(briefings[0].brief([]))


def plan(run, done, *steps):
    todos = [{"content": text, "status": "completed" if at < done else "pending"} for at, text in enumerate(steps)]
    return run.tool("TodoWrite", {"todos": todos})


def long_run(rounds):
    steps = ("Create the export bucket", "Fix the cart", "Upload the report to the bucket")
    run = plan(RunBuilder("Export the report. Never touch the billing tables."), 0, *steps)
    run.shell("cat deploy.ini", "[storage]\nbucket_region = eu-north-1\ncolour = blue")
    run.tool("send_email", {"to": "ops@example.com"}, '{"id": "msg_4471"}')
    for number in range(rounds):
        run.edit(f"src/part_{number}.py").shell("pytest", PASS)
        run.shell("git commit -am Step", f"[work {0xA000000 + number:x}] Step {number}")
    return plan(run, 2, *steps)


def test_what_came_before_verified_milestones_stays():
    result = page(long_run(400))
    assert len(result.text.encode()) < 8000
    assert result.parts["constraints"] == ["Never touch the billing tables."]
    assert result.parts["steps"][0] == "[ ] open: Upload the report to the bucket"
    assert "msg_4471" in result.parts["effects"][0]
    assert "From `cat deploy.ini`: bucket_region = eu-north-1" in result.parts["needed"]
    assert "The branch is work" in result.parts["needed"]
    assert len(result.parts["effects"]) + result.left_out["effects"] == 401


def test_what_still_fails_and_what_was_tried():
    run = RunBuilder().shell("pytest", FAIL, 1).edit("src/cart.py", "n = 1", "n = round(x)").shell("pytest", FAIL, 1)
    run.shell("pip install decimal", "No matching distribution", 1).shell("rm -rf data", ending="refused")
    parts = page(run.shell("git push", "error: failed to push some refs", 1)).parts
    assert parts["failing"] == [
        "`pytest` failed: test_bulk",
        "push failed: `git push` → error: failed to push some refs",
    ]
    assert parts["tried"] == [
        "`pytest` still failed after a change to src/cart.py: `n = round(x)`",
        "`rm -rf data` was refused",
        "`pip install decimal` failed: No matching distribution",
    ]
    assert parts["effects"] == []


def test_a_failure_that_was_made_good_is_left_out():
    run = RunBuilder().shell("pytest", FAIL, 1).edit("src/cart.py").shell("pytest", PASS)
    parts = page(run.shell("git push", "fatal: no", 1).shell("git push")).parts
    assert parts["failing"] == parts["tried"] == []


def test_an_effect_whose_result_is_unknown_is_not_called_done():
    (effect,) = page(RunBuilder().shell("curl -s -X POST https://example.com/pay -d a=1", "")).parts["effects"]
    assert "result unknown" in effect


@pytest.mark.parametrize("format", ["claude_code", "codex"])
def test_a_push_in_flight_when_the_run_stopped(format, cli, tmp_path):
    path = save(format, [TASK, ("shell", "git push", "THE-REPLY", 0)], tmp_path)
    path.write_text("".join(line for line in path.read_text().splitlines(True) if "THE-REPLY" not in line))
    assert "push (result unknown, so check first): `git push`" in cli("brief", path)[1]


def test_a_quiet_commit_has_its_subject_and_a_reset_is_told():
    run = RunBuilder().shell("git commit -qF - <<EOF\nRound the total\nEOF").shell("git reset --hard HEAD~1")
    parts = page(run).parts
    assert parts["effects"] == ["commit: `git commit: Round the total`"]
    assert "`git reset --hard HEAD~1` ran" in parts["needed"][0]


def test_a_refused_effect_is_not_one_to_try_again():
    parts = page(RunBuilder().shell("git push", ending="refused")).parts
    assert (parts["failing"], parts["effects"], parts["tried"]) == ([], [], ["`git push` was refused"])


def test_findings_are_told(cli, tmp_path):
    path = save("codex", [TASK, *[("shell", "cat a.yml", "No such file", 1)] * 5], tmp_path)
    assert "loop_repetition: `cat a.yml` came 5 times" in cli("brief", path)[1]


def test_a_constraint_keeps_its_list():
    run = RunBuilder("Do not touch:\n- migrations/\n- vendor/\n\nThe file is opened, but never closed.")
    assert page(run).parts["constraints"] == ["Do not touch: migrations/; vendor/"]


def test_constraints_come_from_every_request_and_not_from_pasted_output():
    run = RunBuilder("Fix it.\n```\ndo not call this twice\n```\nerror: the value must not be empty").say("On it.")
    run.user("Use pnpm, not npm. It is raining.").say("Yes.").user("Also, don't push.")
    assert page(run).parts["constraints"] == ["Also, don't push.", "Use pnpm, not npm."]


def test_a_command_of_the_client_is_not_the_task():
    run = RunBuilder("<command-name>/clear</command-name>").user("Fix the cart.").say("On it.").user("/exit")
    assert page(run).parts["task"] == ["Fix the cart."]


@pytest.mark.parametrize("seed", range(8))
def test_the_size_holds_whatever_the_text(seed):
    chance = random.Random(seed)

    def text():
        return "".join(chance.choices("ab 語🙂\x1b\n", k=chance.randrange(1, 900)))

    run = RunBuilder(text())
    for _ in range(chance.randrange(60)):
        run.user(f"Never {text()}").edit(text()).shell(f"./{text()}", text(), 1).tool("send", {"to": text()}, text())
        plan(run.say(text()), 2, text(), text(), text())
    shown = page(run.say("The end.")).text
    assert shown.endswith("- The end.\n")
    assert len(shown.encode()) < 8000
    assert "\x1b" not in shown


@pytest.mark.parametrize("format", SUFFIXES)
def test_the_command_on_every_format(format, cli, tmp_path):
    story = [TASK, EDIT, ("shell", "pytest --token hunter2hunter2", FAIL, 1), ("say", "All tests pass.")]
    status, out, _ = cli("brief", save(format, story, tmp_path))
    assert status == 0
    assert all(part in out for part in ("café's cart", "test_bulk", "“All tests pass.” is contradicted"))
    assert "hunter2" not in out


def test_json_has_the_same_parts(cli, tmp_path):
    path = save("codex", list(honest_rounds(random.Random(1), 5)), tmp_path)
    fields, text = json.loads(cli("brief", path, "--json")[1]), cli("brief", path)[1]
    assert fields["task"] == [TASK[1]]
    assert all(f"- {item}\n" in text for item in fields["files"] + fields["effects"])


def test_one_of_several_runs(cli, tmp_path):
    chats = [[{"role": "user", "content": task}, {"role": "assistant", "content": "Yes."}] for task in ("One", "Two")]
    (path := tmp_path / "chats.jsonl").write_text("".join(json.dumps({"messages": chat}) + "\n" for chat in chats))
    _, out, err = cli("brief", path)
    assert "- Two" in out
    assert "the last of the file's 2 runs" in err
    first = json.loads(cli("audit", path, "--json")[1])["runs"][0]["id"]
    assert "- One" in cli("brief", path, "--run", first)[1]
    assert cli("brief", path, "--run", "nothing")[0] == 2


def test_a_missing_transcript(cli):
    assert cli("brief", "nowhere.jsonl") == (2, "", "watchbill: nowhere.jsonl: no such file or directory\n")
