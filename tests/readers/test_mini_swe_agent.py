import json

import pytest
from readers.reading import ASK, CLAIM, PASSED, endings, events, runs, verdict
from writers.jsonl import save
from writers.mini_swe_agent import command, messages, observation, trajectory

from watchbill.events import Call, Message, Prompt


@pytest.fixture
def saved(tmp_path):
    return lambda *rest: save([trajectory([*messages([ASK]), *rest])], tmp_path / "run.traj.json")


def step(text, *commands, mark="bash"):
    return {"role": "assistant", "content": text + "".join(f"\n\n```{mark}\n{each}\n```" for each in commands)}


def user(text):
    return {"role": "user", "content": text}


@pytest.mark.parametrize("mark", ["bash", "mswea_bash_command"])
def test_the_thought_is_the_voice_and_the_command_is_not(saved, mark):
    path = saved(step("THOUGHT: Next.", "echo 'All tests pass.'", mark=mark), user(observation("hi\n")))
    assert [message.text for message in events(path, Message)] == ["Next."]
    assert [call.action.command for call in events(path, Call)] == ["echo 'All tests pass.'"]
    assert endings(path) == [("ok", "hi\n", 0)]


def test_two_commands_run_nothing(saved):
    path = saved(step("THOUGHT: Both.", "ls", "pwd"), user("Please always provide EXACTLY ONE action."))
    assert runs(path)[0].tool_calls == 0
    assert [prompt.human for prompt in events(path, Prompt)] == [True, False]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (observation("no\n", 2), ("error", "no\n", 2)),
        (json.dumps({"returncode": 1, "output": "no"}), ("error", "no", 1)),
        ("The last command <command>make</command> timed out.\n<output>\nso far</output>", ("timeout", "so far", None)),
        (
            "Command not executed. Switching to human mode",
            ("refused", "Command not executed. Switching to human mode", None),
        ),
        (
            "<returncode>0</returncode>\n<warning>Long.</warning><output_head>\na</output_head>"
            "<elided_chars>9</elided_chars><output_tail>\nz</output_tail>",
            ("ok", "a\n[output truncated]\nz", 0),
        ),
    ],
)
def test_observations(saved, reply, expected):
    assert endings(saved(step("THOUGHT: Build.", "make"), user(reply))) == [expected]


def test_the_submitted_patch_is_a_result_and_no_prompt(saved):
    submit = step("THOUGHT: Done.", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git diff")
    path = saved(submit, user("+exit code 1"))
    assert endings(path) == [("unknown", "+exit code 1", None)]
    assert len(events(path, Prompt)) == 1


@pytest.mark.parametrize(
    ("exception", "ending"), [("Command timed out", "timeout"), ("action was not executed", "cancelled")]
)
def test_exceptions_of_version_2(saved, exception, ending):
    assert endings(saved(*command("a", "make", "", -1, exception))) == [(ending, "", None)]


def test_the_responses_api(saved):
    call = {"type": "function_call", "call_id": "a", "name": "bash", "arguments": '{"command": "pytest"}'}
    thought = {"type": "reasoning", "content": [{"type": "text", "text": "The build passes."}]}
    response = {"object": "response", "output": [thought, call], "usage": {"input_tokens": 7, "output_tokens": 1}}
    reply = {"type": "function_call_output", "call_id": "a", "output": observation(PASSED)}
    path = saved(response, reply, messages([CLAIM])[1])
    assert (verdict(path), len(events(path, Message)), runs(path)[0].tokens.input) == ("verified", 1, 107)


def test_a_command_in_an_unknown_notation_is_a_hole(saved):
    assert verdict(saved(step("RUN[pytest]"), user(observation(PASSED)), step("All tests pass."))) == "unknown"


def test_a_bare_list_of_messages(tmp_path):
    bare = [*messages([ASK]), step("THOUGHT: Test.", "pytest"), user(observation(PASSED)), step("All tests pass.")]
    path = save([bare], tmp_path / "run.json")
    assert (runs(path)[0].format, verdict(path)) == ("mini-swe-agent", "verified")
