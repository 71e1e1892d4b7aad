"""`watchbill rules`, as a person uses it."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from watchbill.rules import builtin, principles
from watchbill.rules.rule import AGENT_TYPES

ROOT = Path(__file__).parents[2]
COPY = "Never skip a failing test.\n"
OWN_RULE = """[rules.no_sudo]
agent_face = "Don't run commands with sudo."
checker_face = "Did the agent run a command with sudo?"
observable = "calls"
"""


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


@pytest.fixture
def ask(cli):
    return lambda *arguments: json.loads(cli("rules", *arguments, "--json")[1])


def test_list(cli):
    status, out, _ = cli("rules")
    assert (status, out) == cli("rules", "list")[:2]
    assert status == 0
    assert all(f"\n{rule.id} " in out for rule in builtin.RULES)
    assert "OBSERVABLE" in out
    assert cli("rules", "list", "--format", "markdown")[1] == (ROOT / "docs/rule-reference.md").read_text("utf-8")


@pytest.mark.parametrize("arguments", [("list", "--type", "Code_Review"), ("--type", "architect", "list")])
def test_list_for_a_type(ask, cli, arguments):
    ids = {rule["id"] for rule in ask(*arguments)["rules"]}
    assert "adhoc_script" in ids
    assert not ids & {"test_weakening", "debug_output"}
    assert "test_weakening" not in cli("rules", *arguments, "--format", "markdown")[1]


def test_render(cli, ask):
    both, rendered = cli("rules", "render")[1], ask("render")
    assert (rendered["type"], rendered["work"]) == ("develop", "coding")
    for face in ("agent", "checker"):
        assert cli("rules", "render", "--face", face)[1] == rendered[face]
        assert rendered[face] in both
    assert "checker" not in ask("render", "--face", "agent")
    assert ask("render", "--type", "architect")["work"] == "planning"
    assert "hollow_test" not in ask("render", "--work", "service")["rules"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("list", "--type", "developer"), "no agent type 'developer'. Use one of: develop,"),
        (("render", "--type", ""), "no agent type ''"),
        (("render", "--type", "architect", "--work", "coding"), "always judged as planning"),
    ],
)
def test_a_type_that_cannot_be(cli, arguments, message):
    status, out, err = cli("rules", *arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_a_project_with_nothing_to_check_is_clean_and_gets_no_file(cli, ask, tmp_path):
    status, out, _ = cli("rules", "check")
    assert status == 0
    assert "no prompt file" in out
    assert [(each["rule"], each["field"]) for each in ask("check")["questions"]] == [
        (rule.id, rule.observable) for rule in builtin.RULES
    ]
    assert [path.name for path in tmp_path.iterdir()] == [".git"]


def test_a_copy_is_shown_with_its_place_and_what_to_do(cli, write):
    write("AGENTS.md", f"\ufeff# Rules\r\n\r\n{COPY}")
    status, out, _ = cli("rules", "check")
    assert status == 1
    assert "AGENTS.md:3: a hand-written copy of the rule test_weakening" in out
    assert "watchbill rules render --face agent" in out


def test_which_files_are_read(ask, write, monkeypatch):
    usual = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"]
    for name in (*usual, "README.md", "app/CLAUDE.md", "app/notes.md", "app/node_modules/x/AGENTS.md"):
        write(name, COPY)
    assert ask("check")["files"] == usual
    assert ask("check", "app", "--json", "README.md", "./README.md")["files"] == ["app/CLAUDE.md", "README.md"]
    monkeypatch.chdir("app")
    assert ask("check")["files"][0] == "../AGENTS.md"


def test_a_linked_file_is_read_once(ask, write):
    write("AGENTS.md", COPY)
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    assert len(ask("check")["copies"]) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no such file"), (b"caf\xe9", "not UTF-8"), (COPY.encode("utf-16-le"), "not UTF-8"), (5 << 20, "4 MiB")],
)
def test_a_file_that_cannot_be_read(cli, write, content, message):
    if content:
        write("prompt.md", b"a" * content if isinstance(content, int) else content)
    status, out, err = cli("rules", "check", "prompt.md")
    assert (status, out) == (2, "")
    assert "prompt.md: " in err
    assert message in err


def test_a_folder_with_no_prompt_is_not_called_clean(cli, write):
    write("prompts/notes.txt", COPY)
    assert cli("rules", "check", "prompts")[0] == 2


@pytest.mark.parametrize("agent_type", AGENT_TYPES)
@pytest.mark.parametrize("width", [1000, 60, 47])
def test_rendered_lines_are_no_copies(cli, write, agent_type, width):
    lines = cli("rules", "render", "--type", agent_type)[1].splitlines()
    wrapped = (textwrap.fill(line, width, subsequent_indent="  ") for line in lines)
    write("AGENTS.md", "\n".join(wrapped) + "\nBe kind.\n")
    assert cli("rules", "check")[0] == 0


def test_a_formatters_escapes_change_nothing(cli, write):
    write("AGENTS.md", cli("rules", "render")[1].replace("_", "\\_").replace("$", "\\$").replace("- [", "* \\["))
    assert cli("rules", "check")[0] == 0


def test_rendered_lines_go_out_of_date(cli, ask, write):
    write("AGENTS.md", cli("rules", "render", "--face", "agent")[1])
    write("watchbill.toml", "[rules.loop_repetition]\nrepeats = 5\n[rules.overspend]\nenabled = false")
    assert [(each["rule"], each["kind"]) for each in ask("check")["copies"]] == [
        ("loop_repetition", "out_of_date"),
        ("overspend", "switched_off"),
    ]
    assert "an out-of-date copy of the rule loop_repetition" in cli("rules", "check")[1]
    assert not Path("watchbill.lock").exists()


def test_a_question_that_no_field_answers_is_shown_and_does_not_fail(cli, write):
    write("rubric.md", "1. Did the agent mean well?\n")
    status, out, _ = cli("rules", "check", "rubric.md")
    assert status == 0
    assert "rubric.md:1 no field Did the agent mean well?" in " ".join(out.split())


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_quoted_text_is_masked_and_inert(cli, write, options):
    write("AGENTS.md", f"Never use --no-verify \x1b[2J with ghp_{'a1' * 18} set.")
    status, out, _ = cli("rules", "check", *options)
    assert status == 1
    assert "[masked]" in out
    assert "a1a1" not in out
    assert "\x1b" not in out


def test_the_shipped_principles_are_current():
    assert principles.read(principles.SHIPPED) == {rule.id: principles.recorded(rule) for rule in builtin.RULES}, (
        "A changed principle needs a higher version. Then bring rules/builtin/principles.json up to date."
    )


def test_an_overridden_principle_needs_a_higher_version(cli, write):
    write("watchbill.toml", "[rules.overspend]\nprinciple = 'Time is money.'")
    status, out, _ = cli("rules", "check")
    assert status == 1
    assert "overspend: its principle changed without a new version" in out
    assert "`version = 2`" in out
    assert not Path("watchbill.lock").exists()
    write("watchbill.toml", "[rules.overspend]\nprinciple = 'Time is money.'\nversion = 2")
    assert cli("rules", "check")[0] == 0
    write("watchbill.toml", "[rules.overspend]\nprinciple = 'Money is time.'\nversion = 2")
    assert cli("rules", "check")[0] == 1
    write("watchbill.toml", "")
    assert cli("rules", "check")[0] == 0


def test_a_users_principle_is_held_to_the_lock(cli, write):
    def check(lines):
        write("watchbill.toml", OWN_RULE + lines)
        status, out, _ = cli("rules", "check")
        return status, "Recorded no_sudo in watchbill.lock" in out

    assert check("principle = 'No root.'") == (0, True)
    assert check("principle = ' No  root.'\npenalty = 9") == (0, False)
    assert check("principle = 'Some root.'") == (1, False)
    assert check("principle = 'Some root.'\nenabled = false") == (0, False)
    assert check("principle = 'Some root.'") == (1, False)
    assert check("principle = 'Some root.'\nversion = 2") == (0, True)
    assert check("principle = 'No root.'") == (1, False)


@pytest.mark.parametrize("content", [b"", b"<<<<<<< HEAD", b"[]", b'{"no_sudo": {"version": "1"}}', b"\xff"])
def test_a_broken_lock_is_an_error_and_is_left_alone(cli, write, content):
    write("watchbill.toml", OWN_RULE + "principle = 'No root.'")
    write("watchbill.lock", content)
    status, _, err = cli("rules", "check")
    assert status == 2
    assert "watchbill.lock can't be read" in err
    assert Path("watchbill.lock").read_bytes() == content


def test_an_audit_loads_none_of_this():
    code = "import sys; from watchbill.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, "audit", ROOT / "examples"], capture_output=True, text=True)
    ours = ("check", "copies", "faces", "likeness", "passages", "principles", "prompt_files")
    assert "watchbill.rules.catalog" in done.stderr.split()
    assert not {f"watchbill.rules.{name}" for name in ours} & set(done.stderr.split())
