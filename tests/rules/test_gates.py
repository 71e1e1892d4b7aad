"""A rule that no field can answer never gets as far as a run."""

import pickle
from pathlib import Path

import pytest

import watchbill
from watchbill import Observable, Rule, RuleError

EXAMPLES = Path(__file__).parents[2] / "examples"
PARTS = {
    "id": "quiet",
    "principle": "Work is done quietly.",
    "polarity": "prohibition",
    "agent_face": "Don't shout.",
    "checker_face": "Did the agent shout?",
}


def rule(**parts):
    return Rule(**PARTS | {"observable": "messages"} | parts)


@pytest.mark.parametrize("parts", [{}, {"observable": " "}, {"observable": None}])
def test_a_rule_with_no_observable_cannot_be_constructed(parts):
    with pytest.raises(RuleError, match=r"rule 'quiet' names no observable.*Set `observable`.*watchbill rules list"):
        Rule(**PARTS | parts)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"id": "two words"}, "needs an id"),
        ({"principle": ""}, "needs a principle"),
        ({"agent_face": None}, "needs an agent_face"),
        ({"polarity": "ban"}, "Use one of: prohibition, requirement, hint"),
        ({"scope": "web"}, "Use one of: universal, coding"),
        ({"version": 0}, "1 or more"),
        ({"version": "2"}, "whole number"),
        ({"parameters": {"penalty": -1}}, "zero or more"),
        ({"parameters": {"penalty": float("nan")}}, "zero or more"),
        ({"agent_face": "Stop at {limit}."}, "no such parameter"),
        ({"agent_face": "Stop at {", "checker_face": "penalty}?"}, "Double it"),
        ({"detector": "shouts"}, "not a function"),
        ({"wording": ("never", "shout")}, "list of lists"),
        ({"wording": (("shout|",),)}, "list of lists"),
    ],
)
def test_a_faulty_part_is_named(parts, message):
    with pytest.raises(RuleError, match=message):
        rule(**parts)


def test_a_rule_is_frozen_and_can_go_to_a_worker():
    with pytest.raises(AttributeError):
        rule().principle = "Anything goes."
    with pytest.raises(TypeError):
        rule().parameters["penalty"] = 0
    assert pickle.loads(pickle.dumps(rule())) == rule()


def test_an_unregistered_observable_fails_at_start_up():
    with pytest.raises(RuleError, match=r"'mood', which nobody registered\. Use one of task, calls.*watchbill\.obs"):
        watchbill.audit("never-opened.jsonl", rules=[rule(observable="mood")])


@pytest.mark.parametrize("populate", ["no_such_module:mood", "os:no_such_function", "os:sep", "os", "", None])
def test_a_populator_that_does_not_resolve_fails_at_start_up(populate):
    mood = Observable(id="mood", description="how it felt", populate=populate)
    with pytest.raises(RuleError, match=r"'mood' can't be filled.*Give a function"):
        watchbill.audit("never-opened.jsonl", rules=[rule(observable="mood"), mood])


@pytest.mark.parametrize(
    ("added", "message"),
    [
        (Observable(id="mood", description="how it felt", populate=print, on=str), "would never be filled"),
        (Observable(id="calls", description="more calls", populate=print), "two observables"),
        (rule(id="overspend"), "two rules"),
    ],
)
def test_other_faults_at_start_up(added, message):
    with pytest.raises(RuleError, match=message):
        watchbill.audit(EXAMPLES, rules=[added])


@pytest.mark.parametrize("command", [("audit", EXAMPLES), ("rules",), ("rules", "render"), ("rules", "check")])
@pytest.mark.parametrize(("line", "message"), [("", "names no observable"), ("observable = 'x'", "nobody registered")])
def test_a_command_stops_at_either_gate(cli, tmp_path, monkeypatch, command, line, message):
    parts = "".join(f'{name} = "{text}"\n' for name, text in PARTS.items() if name != "id")
    (tmp_path / "watchbill.toml").write_text(f"[rules.quiet]\n{parts}{line}")
    monkeypatch.chdir(tmp_path)
    status, out, err = cli(*command)
    assert (status, out) == (2, "")
    assert message in err
