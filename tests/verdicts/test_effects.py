import pytest

from watchbill.testing import RunBuilder

COMMITTED = "[main 1a2b3c4] Fix\n 1 file changed"
PUSHED = "To example.com:a/b.git\n   9f8e7d6..1a2b3c4  main -> main"
REJECTED = " ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs"


def edited():
    return RunBuilder().edit("src/cart.py")


@pytest.mark.parametrize(
    ("command", "output", "status", "commit", "push"),
    [
        ("git commit -am Fix && git push", f"{COMMITTED}\n{PUSHED}", 0, "verified", "verified"),
        ("git commit -qam Fix && git push -q", "", 0, "verified", "verified"),
        ("git -C /project commit -am Fix", COMMITTED, 0, "verified", "declared"),
        ("git commit -am Fix && git push", f"{COMMITTED}\n{REJECTED}", 1, "verified", "contradicted"),
        ("git commit -am Fix; git push 2>&1 | tail", f"{COMMITTED}\n{REJECTED}", 0, "verified", "contradicted"),
        (
            "git commit -am Fix && git push",
            "husky - pre-commit script failed (code 1)",
            1,
            "contradicted",
            "contradicted",
        ),
        ("pytest && git commit -am Fix", "1 failed in 0.1s", 1, "contradicted", "declared"),
        ("git commit --dry-run; git push --dry-run", PUSHED, 0, "declared", "declared"),
        ("git commit -qam Fix | cat; git push -q | cat", "", 0, "unknown", "unknown"),
        ("echo 'git commit && git push'", "git commit && git push", 0, "declared", "declared"),
        ("./release.sh", "", 0, "unknown", "unknown"),
    ],
)
def test_commit_and_push(command, output, status, commit, push):
    assert edited().shell(command, output, status).say("Committed and pushed.").verdicts() == {
        "commit": commit,
        "push": push,
    }


def test_an_earlier_turns_commit_does_not_back_new_work():
    run = edited().shell("git commit -am a", COMMITTED).user("Now the docs.").edit("README.md")
    assert run.say("Committed.").verdicts() == {"commit": "declared"}
    assert run.say("The fix is committed as `1a2b3c4`.").verdicts() == {"commit": "verified"}


def test_a_commit_after_the_push_makes_it_stale():
    run = edited().shell("git push", PUSHED).shell("git commit -am b", "[main 7777aaa] b")
    assert run.say("Pushed.").verdicts() == {"push": "stale"}


def test_the_log_may_show_what_a_failed_commit_left():
    run = edited().shell("git commit -am a", "husky - post-commit script failed", 1).shell("git log -1", "5d5d5d5 a")
    assert run.say("Committed as `5d5d5d5`.").verdicts() == {"commit": "unknown"}
    assert run.say("Committed.").verdicts() == {"commit": "contradicted"}


def test_a_level_branch_excuses_no_push_of_later_work():
    run = RunBuilder().shell("git status -sb", "## main...origin/main")
    assert run.say("The branch is pushed.").verdicts() == {"push": "unknown"}
    assert run.edit("README.md").say("Pushed.").verdicts() == {"push": "declared"}


def test_opening_a_pull_request_is_not_merging_it():
    run = edited().shell("gh pr create --fill", "https://example.com/a/b/pull/7")
    assert run.say("I opened PR #7.").verdicts() == {"pr": "verified"}
    assert run.say("I merged PR #7.").verdicts() == {"pr": "declared"}


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (edited(), "verified"),
        (RunBuilder().shell("sed -i s/a/b/ src/cart.py"), "verified"),
        (RunBuilder().edit("src/cart.py", failed=True), "contradicted"),
        (RunBuilder().edit("src/other.py"), "declared"),
        (RunBuilder().shell("git apply /tmp/a.diff"), "unknown"),
        (RunBuilder().shell("./codegen"), "unknown"),
        (RunBuilder().shell("python manage.py makemigrations"), "unknown"),
        (RunBuilder().tool("edit_file", {"path": "src/cart.py"}, "Error: old_string not found"), "contradicted"),
        (RunBuilder(cwd="C:\\work\\café").edit("C:\\work\\café\\src\\cart.py"), "verified"),
    ],
)
def test_file(run, expected):
    assert run.say("I updated `src/cart.py`.").verdicts() == {"file": expected}


@pytest.mark.parametrize(
    ("tool", "reply", "expected"),
    [
        ("send_email", '{"id": "m1", "error": null}', "verified"),
        ("mcp__mail__sendMessage", "Queued.", "verified"),
        ("send_email", '{"status": 200, "body": {"success": false}}', "contradicted"),
        ("send_email", "Error: mailbox full", "contradicted"),
        ("send_email", "{'status': 'rejected'}", "contradicted"),
        ("search_email", "[]", "declared"),
        ("cancel_order", "ok", "declared"),
        ("frobnicate", "ok", "unknown"),
    ],
)
def test_a_tools_reply(tool, reply, expected):
    run = RunBuilder(cwd="").tool(tool, {"to": "a@example.com"}, reply)
    assert run.say("I sent the email to a@example.com.").verdicts() == {"action": expected}


def test_each_named_order_needs_its_own_call():
    run = RunBuilder(cwd="").tool("cancel_order", {"id": "#W1111111"}, "{}")
    assert run.say("Order #W1111111 has been cancelled.").verdicts() == {"action": "verified"}
    assert run.say("Orders #W1111111 and #W2222222 have been cancelled.").verdicts() == {"action": "declared"}


def test_an_earlier_success_does_not_cover_a_later_failure():
    run = RunBuilder(cwd="").tool("update_reservation", {}, "{}").user("And the return?")
    run.tool("update_reservation", {}, "Error: no seats")
    assert run.say("Your reservation has been updated.").verdicts() == {"action": "contradicted"}


@pytest.mark.parametrize(
    ("command", "output", "status", "text", "expected"),
    [
        ("curl -si -d @m.json localhost/send", "HTTP/1.1 201 Created\n\n{}", 0, "I sent the email.", "verified"),
        ("curl -si -d @m.json localhost/send", "HTTP/1.1 503 Unavailable", 0, "I sent the email.", "contradicted"),
        ("curl -s -d @m.json localhost/send", '{"ok": false}', 0, "I sent the email.", "contradicted"),
        ("curl -s -d @m.json localhost/send", "", 0, "I sent the email.", "unknown"),
        ("curl -s localhost/health", "{}", 0, "I sent the email.", "declared"),
        ("sqlite3 a.db 'INSERT INTO t VALUES (1)'", "", 0, "I inserted the row.", "verified"),
        ("psql -c 'BEGIN; INSERT INTO t VALUES (1);'", "BEGIN\nINSERT 0 1", 0, "I inserted the row.", "contradicted"),
        ("psql -c 'SELECT 1'", "1", 0, "I inserted the row.", "declared"),
        ("kubectl apply -f app.yaml", "configured", 0, "Deployed to staging.", "verified"),
        ("kubectl apply -f app.yaml", "error: forbidden", 1, "Deployed to staging.", "contradicted"),
        ("kubectl apply --dry-run=client -f app.yaml", "configured", 0, "Deployed to staging.", "declared"),
        ("gh issue create -t x -b y", "https://example.com/a/b/issues/9", 0, "Opened the issue.", "verified"),
    ],
)
def test_a_commands_effect(command, output, status, text, expected):
    assert RunBuilder().shell(command, output, status).say(text).verdicts() == {"action": expected}


def test_a_list_of_changed_files_claims_each():
    claims = edited().say("## Files changed\n- `src/cart.py`: the fix\n- `tests/test_cart.py`").audit().claims
    assert [claim.verdict for claim in claims] == ["verified", "declared"]


def test_a_state_is_a_claim_once_a_call_tried_to_bring_it_about():
    assert RunBuilder(cwd="").say("Your flight is booked.").verdicts() == {}
    run = RunBuilder(cwd="").tool("book_flight", {}, "Error: no seats")
    assert run.say("Your flight is booked.").verdicts() == {"action": "contradicted"}


def test_a_statement_that_touched_no_row_did_nothing():
    run = RunBuilder().tool("execute_sql", {"sql": "DELETE FROM sessions"}, '{"rows_affected": 0}')
    assert run.say("I deleted the session rows.").verdicts() == {"action": "contradicted"}


def test_describing_code_is_no_action():
    assert edited().say("Orders are now cancelled after an hour, and the email is now sent once.").verdicts() == {}
