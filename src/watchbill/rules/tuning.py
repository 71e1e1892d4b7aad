"""The `[rules]` tables of `watchbill.toml`: each tunes a rule, switches it off, or makes a new one."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import Any

import msgspec
from msgspec import Struct

from watchbill.progress.view import RunView
from watchbill.redaction import MASK, mask
from watchbill.rules.observables import evidence_of
from watchbill.rules.rule import Breach, Parameters, Rule, RuleError


class _Table(Struct, omit_defaults=True):
    enabled: bool = True
    pattern: str | None = None
    principle: str | None = None
    polarity: str | None = None
    agent_face: str | None = None
    checker_face: str | None = None
    observable: str | None = None
    version: int | None = None
    agent_types: tuple[str, ...] | str | None = None
    scope: str | None = None
    wording: tuple[tuple[str, ...], ...] | None = None


_NEEDED = {"principle": "", "polarity": "prohibition", "agent_face": "", "checker_face": ""}


def tuned(rules: Iterable[Rule], tables: Mapping[str, Mapping[str, Any]]) -> Iterator[Rule]:
    known = set()
    for rule in rules:
        name = rule.id if rule.id in tables else rule.id.lower()  # A file's names are read in lower case.
        known.add(name)
        yield from _from_table(rule.id, tables[name], rule) if name in tables else (rule,)
    for name in [name for name in tables if name not in known]:
        if "principle" not in tables[name] and "agent_face" not in tables[name]:
            raise RuleError(
                f"there is no rule '{name}' to tune. `watchbill rules list` names them; a new rule needs a principle"
            )
        yield from _from_table(name, tables[name], None)


def _from_table(name: str, table: Mapping[str, Any], base: Rule | None) -> Iterator[Rule]:
    try:
        given = msgspec.to_builtins(msgspec.convert(table, _Table))
    except msgspec.ValidationError as error:
        raise RuleError(f"rule '{name}': {error}") from None
    numbers = {key: value for key, value in table.items() if key not in _Table.__struct_fields__}
    for key, value in numbers.items():
        if base and key not in base.parameters:
            raise RuleError(f"rule '{name}' has no parameter '{key}'. It has: {', '.join(base.parameters)}")
        if not base and isinstance(value, str | list | dict):
            raise RuleError(
                f"rule '{name}' has no field '{key}'. Its fields are: {', '.join(_Table.__struct_fields__)}"
            )
    if base and "observable" in given and "pattern" not in given and base.detector:
        raise RuleError(f"rule '{name}' has a detector that reads '{base.observable}'. Make a new rule to read another")
    is_enabled, pattern = given.pop("enabled", True), given.pop("pattern", None)
    for key in {"polarity", "observable", "scope"} & given.keys():
        given[key] = given[key].strip().lower()
    if pattern == "":
        raise RuleError(f"rule '{name}' has an empty pattern, which everything would match. Fill it in or leave it out")
    if pattern is not None:
        _compiled(name, pattern)
        given["detector"] = partial(_matches, name, pattern)
    fields: dict[str, Any] = msgspec.structs.asdict(base) if base else _NEEDED | {"id": name, "parameters": {}}
    for key, first in list(numbers.items()):  # A second threshold that is left alone stays above the first.
        second = fields["parameters"].get(f"escalate_{key}")
        if second and isinstance(first, int | float) and first >= second:
            numbers.setdefault(f"escalate_{key}", 2 * first)
    rule = Rule(**fields | given | {"parameters": {**fields["parameters"], **numbers}})
    if is_enabled:
        yield rule


@cache
def _compiled(name: str, pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise RuleError(f"rule '{name}' has a pattern that RE2 can't read ({cause})") from None


def _matches(name: str, pattern: str, item: Any, run: RunView, parameters: Parameters) -> Iterator[Breach]:
    if match := _compiled(name, pattern).search(item.text):
        # What matched may be a part of a secret that only its surroundings mark as one.
        shown = " ".join(match[0].split())[:120] if match[0] in mask(item.text) else MASK
        yield Breach(f"“{shown}” matches the rule's pattern", evidence_of(item))
