"""A changed principle is a breaking change, so each is compared with the one on record for its version."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from watchbill.causes import reason_of
from watchbill.rules.rule import Rule, RuleError

LOCK_NAME = "watchbill.lock"
SHIPPED = os.path.join(os.path.dirname(__file__), "builtin", "principles.json")


class Recorded(Struct, frozen=True):
    version: int
    principle: str


class Change(Struct, frozen=True):
    rule: str
    version: int
    was: str
    now: str
    advice: str


def compare(rules: Iterable[Rule], lock: str) -> tuple[list[Change], list[str]]:
    """The principles that changed without a new version, and the ids of the rules newly written to `lock`."""
    shipped, locked = read(SHIPPED), read(lock) if os.path.exists(lock) else {}
    changes, fresh = [], {}
    for rule in rules:
        now = recorded(rule)
        if rule.id in shipped and shipped[rule.id].principle == now.principle:
            continue
        last = max(
            (record[rule.id] for record in (shipped, locked) if rule.id in record),
            key=lambda each: each.version,
            default=None,
        )
        if last is None or now.version > last.version:
            fresh[rule.id] = now
        elif now.principle != last.principle:
            advice = f"Put the principle back, or give the rule `version = {last.version + 1}`."
            changes.append(Change(rule.id, now.version, last.principle, now.principle, advice))
    if fresh:  # The entries of absent rules stay, or switching a rule off and on would hide a change.
        write(lock, locked | fresh)
    return changes, list(fresh)


def recorded(rule: Rule) -> Recorded:
    return Recorded(rule.version, " ".join(rule.principle.split()))


def read(path: str) -> dict[str, Recorded]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return msgspec.json.decode(file.read(), type=dict[str, Recorded])
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise RuleError(
            f"{path} can't be read ({getattr(error, 'strerror', None) or error}). "
            "Restore it, or delete it to record the principles as they are now"
        ) from None


def write(path: str, principles: Mapping[str, Recorded]) -> None:
    draft = f"{path}.{os.getpid()}"
    try:
        with open(draft, "wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(dict(sorted(principles.items())))) + b"\n")
        os.replace(draft, path)
    except OSError as error:
        with suppress(OSError):
            os.remove(draft)
        raise RuleError(f"{path} can't be written: {reason_of(error)}") from None
