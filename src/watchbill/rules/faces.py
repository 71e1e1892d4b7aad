"""The one generator of every text that states a rule: the prompt, the rubric and the reference page."""

from collections.abc import Iterable
from typing import Literal

from watchbill.rules.catalog import Catalog
from watchbill.rules.observables import Observable
from watchbill.rules.rule import Rule

Face = Literal["agent", "checker"]

_HEADINGS = {"prohibition": "What you must not do", "requirement": "What you must do", "hint": "When you are stuck"}


def face_of(rule: Rule, face: Face, catalog: Catalog) -> str:
    if face == "agent":
        return f"[{rule.id}] {rule.filled(rule.agent_face)}"
    where = f"Look at `{rule.observable}`: {_described(catalog.observables[rule.observable])}."
    cost = rule.filled("Deduct {penalty} for each breach.") if rule.parameters["penalty"] else "Deduct nothing."
    return f"[{rule.id}] {rule.filled(rule.checker_face)} {where} {cost}"


def _described(observable: Observable) -> str:
    return " ".join(observable.description.split()).rstrip(".")


def render(catalog: Catalog, agent_type: str, work: str, face: Face) -> str:
    rules = catalog.rules_for(agent_type, work)
    if face == "checker":
        return "".join(f"- {face_of(rule, face, catalog)}\n" for rule in rules)
    sections = []
    for polarity, heading in _HEADINGS.items():
        if lines := [f"- {face_of(rule, face, catalog)}\n" for rule in rules if rule.polarity == polarity]:
            sections.append(f"{heading}:\n{''.join(lines)}")
    return "\n".join(sections)


def audience_of(rule: Rule) -> str:
    types = ", ".join(rule.agent_types) or "all types"
    return types if rule.scope == "universal" else f"{types}, when the work is {rule.scope}"


def reference(catalog: Catalog, rules: Iterable[Rule] | None = None) -> str:
    lines = ["# Rule reference", "", "This page is the output of `watchbill rules list --format markdown`.", ""]
    lines += ["| Observable | What it holds |", "|---|---|"]
    lines += [f"| `{each.id}` | {_described(each).replace('|', '&#124;')} |" for each in catalog.observables.values()]
    for rule in catalog.rules.values() if rules is None else rules:
        parameters = ", ".join(f"`{name} = {value:.12g}`" for name, value in rule.parameters.items())
        judge = "a detector" if rule.detector else "a model only, so an audit never raises it"
        lines += ["", f"## {rule.id}", "", rule.principle, ""]
        lines += [f"- A {rule.polarity}, version {rule.version}, for {audience_of(rule)}. Judged by {judge}."]
        lines += [f"- Parameters: {parameters}"]
        lines += [f"- Agent: {face_of(rule, 'agent', catalog)}", f"- Checker: {face_of(rule, 'checker', catalog)}"]
    return "\n".join(lines) + "\n"
