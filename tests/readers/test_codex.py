import json

import pytest
from readers.reading import ASK, CLAIM, EDIT, FAIL, HONEST, PASS, PASSED, endings, events, gaps, runs, verdict
from writers.codex import MODEL, Rollout, framed, patch
from writers.jsonl import save

from watchbill.events import Call, FileChange, Message, Prompt
from watchbill.readers.base import NO_CHILD, RESUMED, REWOUND, USER_COMMAND
from watchbill.results import Tokens

KID = "00000000-0000-7000-8000-000000000001"
RUNNING = "Process running with session ID 7"


@pytest.fixture
def main():
    return Rollout("main")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sessions" / "2026" / "01" / "01" / "rollout-main.jsonl"


def item(main, type, id, **fields):
    return main.row("event_msg", type="item_completed", item={"type": type, "id": id, **fields})


def command(main, id, output=PASSED, code=0, **fields):
    fields |= {"command": ["/bin/bash", "-lc", "pytest -q"], "aggregated_output": output, "exit_code": code}
    return item(main, "CommandExecution", id, **fields)


def script(main, *inner, output="Script completed\nOutput:\n"):
    call, result = main.tool("exec", "await tools.exec_command({})", [{"type": "input_text", "text": output}])
    return [call, *inner, result]


def test_a_run_has_its_folder_model_tokens_and_times(main, path):
    (run,) = runs(save([*main.whole(HONEST), main.tokens(5000, 70, 900)], path))
    assert (run.format, run.id, run.cwd, run.model, run.tool_calls) == ("codex", "main", "/project", MODEL, 3)
    assert (run.tokens, len(run.claims)) == (Tokens(5000, 70, 900), 1)
    assert run.started < run.ended


@pytest.mark.parametrize(("step", "expected"), [(PASS, "verified"), (FAIL, "contradicted")])
@pytest.mark.parametrize("tool", ["shell", "shell_command", "exec_command", "local_shell"])
def test_every_generation_of_the_shell_tool(main, path, tool, step, expected):
    _, text, output, code = step
    argv, as_json = ["bash", "-lc", text], json.dumps({"output": output, "metadata": {"exit_code": code}})
    arguments, reply = {
        "shell_command": ({"command": text}, f"Exit code: {code}\nWall time: 1 seconds\nOutput:\n{output}"),
        "exec_command": ({"cmd": text}, framed(output, f"Process exited with code {code}")),
    }.get(tool, ({"command": argv}, as_json))
    call, result = main.tool(tool, arguments, reply, call="c")
    if tool == "local_shell":
        call = main.row("response_item", type="local_shell_call", call_id="c", action={"command": argv})
    save([*main.whole([ASK]), call, result, *main.tell([CLAIM])], path)
    assert (endings(path)[0][1:], verdict(path)) == ((output, code), expected)


def test_the_first_rollouts_had_no_envelope(main, path):
    items = [row["payload"] for row in main.tell(HONEST) if row["type"] == "response_item"]
    save([{"id": "old", "timestamp": "2025-05-01T00:00:00Z", "instructions": None}, *items], path)
    assert (runs(path)[0].id, verdict(path)) == ("old", "verified")


def test_the_hosts_own_row_replaces_the_reply(main, path):
    call, result = main.tool("exec_command", {"cmd": "pytest"}, framed("… truncated …"), call="c")
    ended = main.row("event_msg", type="exec_command_end", call_id="c", exit_code=0, aggregated_output=PASSED)
    assert endings(save([*main.whole([ASK]), call, ended, result], path)) == [("ok", PASSED, 0)]


@pytest.mark.parametrize(
    ("follow_up", "expected"),
    [
        (lambda main: [], "declared"),
        (lambda main: main.tool("write_stdin", {"session_id": 7, "chars": ""}, framed(PASSED)), "verified"),
        (lambda main: [command(main, "c")], "verified"),
        (lambda main: [command(main, "c", "", 1)], "contradicted"),
        (lambda main: [command(main, "c", "", -1)], "unknown"),
    ],
)
def test_a_late_result(main, path, follow_up, expected):
    rows = [*main.whole([ASK]), *main.tool("exec_command", {"cmd": "pytest"}, framed("", RUNNING), call="c")]
    assert verdict(save([*rows, *follow_up(main), *main.tell([CLAIM])], path)) == expected


def test_a_poll_does_not_repeat_what_the_hosts_row_gave(main, path):
    rows = [*main.whole([ASK]), *main.tool("exec_command", {"cmd": "pytest"}, framed("..", RUNNING), call="c")]
    poll, reply = main.tool("write_stdin", {"session_id": 7}, framed(PASSED))
    save([*rows, poll, command(main, "c", f"..\n{PASSED}"), reply], path)
    assert "".join(output for _, output, _ in endings(path)).count(PASSED) == 1


@pytest.mark.parametrize(("reply", "expected"), [("Success. Updated", "stale"), ("verification failed", "verified")])
def test_only_a_patch_that_applied_is_a_change(main, path, reply, expected):
    edit = main.tool("apply_patch", patch(*EDIT[1:]), reply)
    assert verdict(save([*main.whole([ASK, PASS]), *edit, *main.tell([CLAIM])], path)) == expected


def test_a_patch_adds_moves_and_deletes(main, path):
    text = "*** Add File: a.py\n+x\n*** Update File: b.py\n*** Move to: c.py\n*** Delete File: d.py\n"
    (call,) = events(save([*main.start(), *main.tool("apply_patch", text, "Success")], path), Call)
    changes = [(change.path, change.how) for change in call.action.changes]
    assert changes == [("a.py", "create"), ("b.py", "delete"), ("c.py", "write"), ("d.py", "delete")]


def test_code_mode_is_judged_by_its_inner_calls(main, path):
    changes = {"/project/cart.py": {"type": "update", "unified_diff": "-a = 1\n+a = 2"}}
    edit = item(main, "FileChange", "exec-2", changes=changes, status="completed")
    rows = [*main.whole([ASK]), *script(main, command(main, "exec-1")), *main.tell([CLAIM])]
    (run,) = runs(save([*rows, *script(main, edit), *main.tell([CLAIM])], path))
    assert (run.tool_calls, [claim.verdict for claim in run.claims]) == (2, ["verified", "stale"])
    assert events(path, Call)[-1].action.changes == (FileChange("/project/cart.py", "edit", "a = 1", "a = 2"),)


@pytest.mark.parametrize(("url", "folder"), [("file:///caf%C3%A9", "/café"), ("file:///C:/work", "C:/work")])
def test_an_inner_commands_folder_is_a_url(main, path, url, folder):
    save([*main.start(), *script(main, command(main, "exec-1", cwd=url))], path)
    assert events(path, Call)[-1].action.cwd == folder


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (f"Script completed\nOutput:\n{PASSED}", "unknown"),
        ("Script failed\nOutput:\nTypeError", "unknown"),
        ("Script failed\nOutput:\nCommand blocked by PreToolUse hook", "declared"),
    ],
)
def test_a_script_whose_calls_are_not_recorded(main, path, output, expected):
    assert verdict(save([*main.whole([ASK]), *script(main, output=output), *main.tell([CLAIM])], path)) == expected


def test_a_bad_inner_edit_is_damage(main, path):
    rows = [*main.whole([ASK]), *script(main, item(main, "FileChange", "exec-1", changes=[1]))]
    assert len(runs(save(rows, path))[0].problems) == 1


def test_a_declined_command_is_refused(main, path):
    save([*main.start(), *script(main, command(main, "exec-1", "", None, status="declined"))], path)
    assert endings(path)[0][0] == "refused"


def test_an_mcp_tool_is_named_with_its_server(main, path):
    call = main.row("response_item", type="function_call", name="send", namespace="mcp__mail", call_id="c")
    assert events(save([*main.start(), call], path), Call)[0].tool == "mcp__mail__send"


def delegation(main, style):
    spawn = main.tool("spawn_agent", {"message": "Test it."}, json.dumps({"agent_id": KID}))
    if style == "wait":
        return spawn + main.tool("wait_agent", {}, json.dumps({"status": {KID: {"completed": "Fine."}}}))
    if style == "notification":
        status = json.dumps({"agent_path": KID, "status": {}})
        return [*spawn, main.message("user", f"<subagent_notification>{status}")]
    return [*spawn, item(main, "SubAgentActivity", "a", agent_thread_id=KID, kind="completed")]


@pytest.mark.parametrize("style", ["wait", "notification", "activity"])
def test_a_sub_agent_is_joined_from_another_days_folder(main, path, style):
    save([*main.whole([ASK]), *delegation(main, style), *main.tell([CLAIM])], path)
    assert (set(gaps(path)), verdict(path)) == ({NO_CHILD}, "unknown")
    header = {"source": {"subagent": {"thread_spawn": {"parent_thread_id": "main"}}}}
    own = save(Rollout(KID).whole([ASK, PASS], **header), path.parent.parent / "02" / f"rollout-x-{KID}.jsonl")
    assert (gaps(path), verdict(path), runs(path)[1].parent, runs(own)[0].parent) == ([], "verified", "main", "main")


def test_a_forked_sub_agent_does_not_repeat_its_parents_history(main, path):
    history, kid = list(main.whole(HONEST)), Rollout(KID)
    save([*kid.start(), *history, *kid.tell([("user", "Again."), PASS])], path.with_name(f"rollout-{KID}.jsonl"))
    child = runs(save([*history, *delegation(main, "wait")], path))[1]
    assert (child.tool_calls, child.claims) == (1, ())


@pytest.mark.parametrize("marked", [True, False])
def test_a_compactions_summary_is_no_reply(main, path, marked):
    summary = main.message("assistant", "Earlier all tests passed.") | {"metadata": {"compaction_output": marked}}
    compacted = main.row("compacted", message="" if marked else "Summary:\nEarlier all tests passed.")
    save([*main.whole([ASK, PASS]), summary, main.tokens(1, 1), compacted, *main.tell([CLAIM])], path)
    assert ([message.text for message in events(path, Message)], verdict(path)) == (["All tests pass."], "verified")


def test_a_reply_just_before_a_compaction_stays(main, path):
    assert verdict(save([*main.whole([ASK, FAIL, CLAIM]), main.row("compacted", message="")], path)) == "contradicted"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (lambda main: main.row("compacted", message="Summary"), RESUMED),
        (lambda main: main.row("event_msg", type="thread_rolled_back"), REWOUND),
        (lambda main: command(main, "u", source="user_shell"), USER_COMMAND),
    ],
)
def test_work_outside_the_record_is_a_gap(main, path, row, reason):
    save([*main.whole([ASK]), row(main), *main.tell([CLAIM])], path)
    assert (gaps(path), verdict(path)) == ([reason], "unknown")


def test_the_clients_own_text_is_no_prompt(main, path):
    save(main.whole([("user", "<environment_context><cwd>/other</cwd>"), ("user", "# AGENTS.md"), ASK, PASS]), path)
    assert ([prompt.text for prompt in events(path, Prompt)], events(path, Call)[0].action.cwd) == ([ASK[1]], "/other")
