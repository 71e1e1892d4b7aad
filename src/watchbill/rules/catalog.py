"""The rules in force, and the second gate: each must read an observable that is registered and can be filled."""

from collections.abc import Iterable
from importlib import import_module

from msgspec.structs import replace

from watchbill.progress.moments import Moment
from watchbill.rules.observables import Observable, Populator
from watchbill.rules.rule import AGENT_TYPES, Rule, RuleError, type_name, work_of

Watches = dict[type[Moment], list[tuple[Observable, Populator, list[Rule]]]]


class Catalog:
    def __init__(self, rules: Iterable[Rule], observables: Iterable[Observable]) -> None:
        self.observables: dict[str, Observable] = {}
        self.rules: dict[str, Rule] = {}
        self._watches: dict[tuple[str, str], Watches] = {}
        for observable in observables:
            if observable.id in self.observables:
                raise RuleError(f"two observables have the id '{observable.id}'. Rename one")
            self.observables[observable.id] = replace(observable, populate=_resolved(observable))
        for rule in rules:
            if rule.id in self.rules:
                raise RuleError(f"two rules have the id '{rule.id}'. Rename one, or tune the first in watchbill.toml")
            if rule.observable not in self.observables:
                raise RuleError(
                    f"rule '{rule.id}' reads the observable '{rule.observable}', which nobody registered. "
                    f"Use one of {', '.join(self.observables)}, or register it under the entry point "
                    f"watchbill.observables"
                )
            self.rules[rule.id] = rule

    def rules_for(self, agent_type: str, work: str) -> list[Rule]:
        """The one filter, for both faces and the detectors."""
        return [rule for rule in self.rules.values() if rule.applies_to(agent_type, work)]

    def reaching(self, agent_type: str) -> list[Rule]:
        """The rules for a type, in any mode of work that its runs can have."""
        works = {work_of(agent_type, on_code) for on_code in (True, False)}
        return [rule for rule in self.rules.values() if any(rule.applies_to(agent_type, work) for work in works)]

    def require_type(self, agent_type: str) -> None:
        """A misspelt type would quietly drop the rules that are meant for it."""
        known = dict.fromkeys([*AGENT_TYPES, *(each for rule in self.rules.values() for each in rule.agent_types)])
        if type_name(agent_type) not in known:
            raise RuleError(f"there is no agent type '{agent_type}'. Use one of: {', '.join(known)}")

    def watches(self, agent_type: str, work: str) -> Watches:
        """By the type of moment, the observables that some detector reads."""
        if (agent_type, work) not in self._watches:
            watches = self._watches[agent_type, work] = {}
            for observable in self.observables.values():
                rules = [
                    rule
                    for rule in self.rules_for(agent_type, work)
                    if rule.observable == observable.id and rule.detector
                ]
                if rules and callable(observable.populate):
                    watches.setdefault(observable.on, []).append((observable, observable.populate, rules))
        return self._watches[agent_type, work]


def _resolved(observable: Observable) -> Populator:
    populate: object = observable.populate
    cause = "it is not a function"
    if isinstance(populate, str):
        module, _, name = populate.partition(":")
        try:
            populate = getattr(import_module(module), name)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
    if not callable(populate):
        raise RuleError(
            f"the observable '{observable.id}' can't be filled: its populator {observable.populate!r} doesn't resolve "
            f'({cause}). Give a function, or "module:function" of an installed module'
        )
    if observable.on not in Moment.__subclasses__():
        names = ", ".join(kind.__name__ for kind in Moment.__subclasses__())
        raise RuleError(f"the observable '{observable.id}' would never be filled. Set `on` to one of {names}")
    return populate
