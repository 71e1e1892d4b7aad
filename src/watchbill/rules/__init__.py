"""The one catalog. A rule is written once, and the prompt, the rubric and the detector come from it."""

from watchbill.rules.observables import Observable, Observation
from watchbill.rules.rule import Breach, Rule, RuleError

__all__ = ["Breach", "Observable", "Observation", "Rule", "RuleError"]
