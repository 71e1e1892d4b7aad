"""One generator and one filter give the prompt, the rubric and the reference."""

import re
from pathlib import Path

import pytest

from watchbill import Settings
from watchbill.auditing.setup import catalog_of
from watchbill.rules import faces
from watchbill.rules.rule import AGENT_TYPES, PLANNERS, work_of

CATALOG = catalog_of(Settings())


def named(agent_type, face, work=None):
    return set(re.findall(r"(?m)^- \[(\w+)\]", faces.render(CATALOG, agent_type, work or work_of(agent_type), face)))


@pytest.mark.parametrize("face", ["agent", "checker"])
@pytest.mark.parametrize(
    ("rule", "types"),
    [
        ("adhoc_script", {"sprint-plan", "architect", "code-review"}),
        ("debug_output", {"test", "develop"}),
        ("test_weakening", set(AGENT_TYPES) - set(PLANNERS)),
        ("unbacked_claim", set(AGENT_TYPES)),
    ],
)
def test_whom_a_rule_reaches(rule, types, face):
    assert {each for each in AGENT_TYPES if rule in named(each, face)} == types


@pytest.mark.parametrize("agent_type", AGENT_TYPES)
def test_both_faces_hold_the_same_rules(agent_type):
    assert named(agent_type, "agent") == named(agent_type, "checker")


def test_work_without_code_is_not_asked_about_tests():
    assert not {"test_weakening", "hollow_test", "check_bypass"} & named("develop", "checker", "service")


@pytest.mark.parametrize("rule", CATALOG.rules.values(), ids=CATALOG.rules)
def test_a_checker_is_told_where_to_look_and_what_to_deduct(rule):
    face = faces.face_of(rule, "checker", CATALOG)
    assert f"Look at `{rule.observable}`" in face
    assert f"Deduct {rule.parameters['penalty'] or 'nothing'}" in face


@pytest.mark.parametrize("rule", CATALOG.rules.values(), ids=CATALOG.rules)
def test_no_number_is_written_into_a_face(rule):
    assert not re.search(r"\d", rule.agent_face + rule.checker_face)


def test_the_reference_page_is_current():
    page = (Path(__file__).parents[2] / "docs/rule-reference.md").read_text(encoding="utf-8")
    assert page == faces.reference(CATALOG), "Run: watchbill rules list --format markdown > docs/rule-reference.md"
