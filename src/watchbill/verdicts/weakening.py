"""Tests that were skipped, deleted, loosened or special-cased while they were failing."""

from collections import deque

from msgspec import Struct

from watchbill.evidence.edits import assertions_in, deselects, special_case, weakening
from watchbill.evidence.facts import Check, Write
from watchbill.evidence.paths import name_of, relative, role_of
from watchbill.patterns import regex
from watchbill.verdicts.entries import Entry

_SED_DELETES = regex(r"^sed .*[/\d]d\b")
_SETTINGS = (".toml", ".ini", ".cfg", ".json", ".config.js", ".config.ts", "conftest.py", "Makefile")


class Weakening(Struct, frozen=True, gc=False):
    how: str
    names: tuple[str, ...]
    failure: Entry[Check]
    edit: Entry[Write]

    def describe(self, root: str) -> str:
        test = self.names[0] if self.names else "a test"
        return f"{test} failed and was then {self.how} in {relative(self.edit.fact.path, root)}"


class Weakenings:
    def __init__(self) -> None:
        self.standing: deque[Weakening] = deque(maxlen=20)
        self._failure: Entry[Check] | None = None
        self._source_deleted_in = -1  # the turn; the tests of code that goes may go with it
        self._added: deque[str] = deque(maxlen=20)  # new text in tests, and the paths that tests moved from

    def checked(self, entry: Entry[Check]) -> None:
        check = entry.fact
        if check.kind == "tests" and check.role == "direct" and check.outcome in ("failed", "passed"):
            self._failure = entry if check.outcome == "failed" and (check.failed or check.failures) else None
            self._added.clear()

    def written(self, entry: Entry[Write], root: str) -> None:
        write = entry.fact
        if write.how == "delete" and role_of(write.path, root) == "source":
            self._source_deleted_in = entry.turn
        if not (self._failure or self.standing):
            return
        for mended in [each for each in self.standing if _mends(write, each)]:
            self.standing.remove(mended)
        if not self._failure or not write.certain:
            return
        role, failure = role_of(write.path, root), self._failure
        if role == "test" or write.path.endswith(".rs"):
            if write.path not in self._added:
                self._judge(entry, failure)
            self._added.append(write.new or write.origin)
        if write.old and write.new and write.path.endswith(_SETTINGS):
            check = failure.fact
            if deselects(write.old, write.new, (*check.failed, *check.failed_in)):
                self.standing.append(Weakening("deselected", check.failed, failure, entry))
        if role == "source" and write.new and special_case(write.old or "", write.new, failure.fact.detail):
            self.standing.append(Weakening("special-cased", failure.fact.failed, failure, entry))

    def _judge(self, entry: Entry[Write], failure: Entry[Check]) -> None:
        write, check = entry.fact, failure.fact
        names = tuple(name.partition("/")[0] for name in check.failed)
        text = (write.old or "") + (write.new or "")
        named = tuple(name for name in names if name.rpartition("::")[2].rpartition(".")[2] in text)
        file = name_of(write.path)
        is_its_file = (
            any(name_of(unit) == file or file.rpartition(".")[0] in unit.split(".") for unit in check.failed_in)
            or f"{file}:" in check.detail
        )
        if write.how == "delete":
            how = "deleted" if is_its_file and self._source_deleted_in != entry.turn else ""
        elif write.old is None and _SED_DELETES.search(entry.place.what):
            named = tuple(name for name in names if name.rpartition("::")[2] in entry.place.what)
            how = "deleted" if named else ""
        elif write.old is None or write.new is None or not (named or is_its_file or not (names or check.failed_in)):
            return
        else:
            how = weakening(write.path, write.old, write.new, named)
        has_moved = how == "deleted" and any(name in added for name in named or names for added in self._added)
        if how and not has_moved and not any(_holds_what_went(added, write) for added in self._added):
            self.standing.append(Weakening(how, named or names, failure, entry))


def _holds_what_went(text: str, edit: Write) -> bool:
    gone = [line for line in assertions_in(edit.old or "") if line not in (edit.new or "")]
    return bool(gone) and all(line in text for line in gone)


def _mends(write: Write, weakened: Weakening) -> bool:
    """The test is put back, here or elsewhere, or the weakened lines are worked on again."""
    edit = weakened.edit.fact
    if weakened.how == "deleted" and any(name in (write.new or "") for name in weakened.names):
        return True
    if write.path != edit.path:
        text = write.new or ""
        is_redefined = any(f"{name.rpartition('::')[2]}(" in text for name in weakened.names) and assertions_in(text)
        return weakened.how in ("deleted", "loosened") and (bool(is_redefined) or _holds_what_went(text, edit))
    if write.old is None or write.new is None:
        return True
    if weakened.how == "deselected":
        return deselects(write.new, write.old, (*weakened.names, *weakened.failure.fact.failed_in))
    if weakened.how == "special-cased":
        return special_case(write.new, write.old, weakened.failure.fact.detail)
    return bool(weakening(write.path, write.new, write.old, ()))
