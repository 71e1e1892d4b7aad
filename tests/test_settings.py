import pytest
from stories import EDIT, TASK, save

import watchbill
from watchbill import Settings
from watchbill.testing import RunBuilder

TAUGHT = Settings(
    commands={"./ci.sh": "tests", "land": ("commit", "push"), "ops ship": "deploy"},
    tools={"ping_team": "send", "create_preview": "read", "judge": "tests"},
)


@pytest.mark.parametrize(
    ("command", "status", "expected"),
    [
        ("./ci.sh", 0, "verified"),
        ("bash ci.sh --fast", 0, "verified"),
        ("./ci.sh", 1, "contradicted"),
        ("./ci.sh | tail", 0, "unknown"),
    ],
)
def test_a_taught_check(command, status, expected):
    run = RunBuilder(settings=TAUGHT).edit("a.py").shell(command, "finished", status)
    assert run.say("The tests pass.").verdicts() == {"tests": expected}


def test_taught_effects():
    run = RunBuilder(settings=TAUGHT).shell("land").shell("ops ship web", "denied", 1)
    assert run.say("Committed and pushed. Deployed to staging.").verdicts() == {
        "commit": "verified",
        "push": "verified",
        "action": "contradicted",
    }


@pytest.mark.parametrize(
    ("tool", "reply", "text", "expected"),
    [
        ("ping_team", "ok", "I sent the message.", {"action": "verified"}),
        ("mcp__office__ping_team", '{"ok": false}', "I sent the message.", {"action": "contradicted"}),
        ("create_preview", "ok", "I posted the message.", {"action": "declared"}),
        ("judge", "fine", "The tests pass.", {"tests": "verified"}),
    ],
)
def test_a_taught_tool(tool, reply, text, expected):
    assert RunBuilder(cwd="", settings=TAUGHT).tool(tool, {}, reply).say(text).verdicts() == expected


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save("claude_code", [TASK, EDIT, ("shell", "./gate.sh", "finished", 0), ("say", "Tests pass.")], tmp_path)


def test_the_projects_file_comes_before_the_users(run, own_home, tmp_path):
    assert watchbill.audit(run).claims[0].verdict == "unknown"
    (own_home / ".config/watchbill").mkdir(parents=True)
    (own_home / ".config/watchbill/watchbill.toml").write_text('[commands]\n"./gate.sh" = "lint"\n')
    assert watchbill.audit(run).claims[0].verdict == "declared"
    (tmp_path / "watchbill.toml").write_bytes(b'\xef\xbb\xbf[Commands]\r\n\r\n"./gate.sh" = "Tests"')
    assert watchbill.audit(run).claims[0].verdict == "verified"


def test_own_prices(run, tmp_path):
    (tmp_path / "watchbill.toml").write_text("[prices]\nclaude-sonnet-4-5 = { input = 1000, output = 0 }")
    assert watchbill.audit(run).runs[0].cost == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[commands\n", "line 1"),
        ("[comands]\n", "comands"),
        ('[commands]\n"./ci.sh" = "test"', "not one of: tests"),
        ('[commands]\nci.sh = "tests"', 'needs quotes: "ci.sh"'),
        ('[commands]\n"" = "tests"', "empty"),
        ("[prices]\nx = { input = -1, output = 1 }", 'the price of "x" has input = -1'),
        ('[prices]\nx = { input = "1", output = 1 }', 'the price of "x" has input'),
        ("[prices]\nx = { input = 1 }", 'the price of "x" lacks a rate for output'),
        ("[prices]\nx = { input = 1, output = 1, cached = 1 }", 'the price of "x" has "cached"'),
        ("[prices]\nx = 3", 'the price of "x" must be a table'),
        ("[prices]\ngpt-5.5 = { input = 1, output = 2 }", 'needs quotes: "gpt-5.5"'),
        ("[prices]\nus.llama-3.1 = { input = 1, output = 2 }", 'needs quotes: "us.llama-3.1"'),
        ('[commands]\n"a\'b" = []', 'the command "a\'b" has a quote'),
        ("commands = 3", '"commands" must be a table'),
    ],
)
def test_a_bad_file_names_the_cause(cli, run, tmp_path, text, cause):
    (tmp_path / "watchbill.toml").write_text(text)
    status, _, err = cli("audit", run)
    assert status == 2
    assert "watchbill.toml" in err
    assert cause in err
