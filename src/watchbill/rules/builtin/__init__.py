"""The rules that ship with watchbill. Changing a principle needs a new version, and its line in principles.json."""

from watchbill.rules.builtin import guards, honesty, progress, testing

RULES = (*honesty.RULES, *testing.RULES, *guards.RULES, *progress.RULES)
