"""What a step of a plan asks for."""

from functools import lru_cache
from typing import Literal

from msgspec import Struct

from watchbill.claims.subjects import NOUNS
from watchbill.patterns import NAME_WORDS, index, words

_LOOKING = words(
    """look read review inspect investigate explore understand analyze analyse find search locate identify examine study
    research trace check audit assess map summarize summarise compare determine decide plan design present report list
    explain synthesize gather ask confirm"""
)
_QUESTIONS = words("how what which where why existing current for")
_RUNNING = words("run rerun re execute")
_CHECKING = _RUNNING | words("verify validate confirm ensure get make test lint build typecheck check final")
_CHANGING = words(
    "add create write implement fix update edit change remove delete rename refactor replace move migrate"
)
_OUTWARD = index(deploy="deploy publish release upload", send="send email notify", post="post reply")
_COMMON = words(
    """the and for with from into that this add adds create update implement write make use new fix change remove delete
    edit file files code function method src all not when support logic type"""
)


class Ask(Struct, frozen=True, gc=False):
    """`kinds` are the checks that it names, `verb` the outside effect, and `stems` its telling words."""

    what: Literal["look", "check", "change", "commit", "push", "pr", "action"]
    stems: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    verb: str = ""
    may_be_a_change: bool = True  # "Build the form" and "Send a header" may ask for code
    surely_changes: bool = False
    is_plain: bool = False
    expects_failure: bool = False


def stems_of(text: str) -> set[str]:
    return {word.lower()[:5] for word in NAME_WORDS.findall(text)}


@lru_cache(maxsize=256)
def ask_of(text: str) -> Ask:
    said = [word.lower() for word in NAME_WORDS.findall(text[:1000])]
    first = said[0] if said else ""
    stems = frozenset(word[:5] for word in said if len(word) > 2 and word not in _COMMON)
    whole_words = NAME_WORDS.findall(text[:1000].lower().replace("type check", "typecheck"))  # "PHPUnit" is one word.
    kinds = frozenset(_kind(word) for word in (*said, *whole_words) if word in NOUNS)
    if first in ("commit", "push"):
        return Ask("commit" if first == "commit" else "push", stems, may_be_a_change=False)
    if first in ("open", "create") and ("pr" in said or "pull" in said):
        return Ask("pr", stems, may_be_a_change=False)
    if first in _OUTWARD:
        return Ask("action", stems, verb=_OUTWARD[first], is_plain=first in ("deploy", "publish", "email"))
    if first in _LOOKING and said[1:2] and said[1] in _QUESTIONS:
        return Ask("look")
    wants_a_pass = not {"pass", "passing", "green"}.isdisjoint(said) or said[-1:] in (["passes"], ["clean"])
    if (first in _CHECKING or wants_a_pass) and (kinds or first in ("verify", "validate") or "verification" in said):
        expects_failure = not {"fail", "fails", "failing", "failure", "reproduce", "baseline", "red"}.isdisjoint(said)
        may_be_a_change = not kinds or not (
            first in _RUNNING or wants_a_pass or first in ("verify", "lint", "typecheck")
        )
        return Ask(
            "check", stems, kinds, may_be_a_change=may_be_a_change, expects_failure=expects_failure and not wants_a_pass
        )
    is_about_prose = not {"summary", "report", "plan", "findings", "review", "answer", "list"}.isdisjoint(said)
    return (
        Ask("look")
        if first in _LOOKING
        else Ask("change", stems, surely_changes=first in _CHANGING and not is_about_prose)
    )


def _kind(noun: str) -> str:
    return {"types": "lint", "format": "lint", "ci": "tests"}.get(NOUNS[noun], NOUNS[noun])
