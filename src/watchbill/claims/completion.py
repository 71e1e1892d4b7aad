"""Claims that the task as a whole is done, fixed or working."""

from collections.abc import Iterator

from watchbill.claims.prose import Sentence, cue_words
from watchbill.claims.statement import Statement
from watchbill.patterns import regex

CUES = cue_words("done fixed complete completed finished implemented resolved solved set works working place")

_TASK = r"(?:task|work|fix|bug|issue|problem|feature|implementation|change|changes|refactor|refactoring|migration|job)"
_STATE = r"(?:done|fixed|complete|completed|finished|implemented|resolved|solved|working|in place)"
_DONE = regex(
    r"[\W]{0,4}(?:(?:perfect|great|excellent|ok|okay)[,!] )?(?:"
    rf"(?:all |all is |that's |it's |(?:{_TASK}) )?(?:now )?{_STATE}(?: successfully| now)?(?: *[.!:,;—–✅]| -| and |$)"
    r"|all (?:\w+ )?(?:steps|items|todos|tasks) (?:are )?(?:now )?(?:done|complete|completed|finished)(?: *[.!:✅]|$)"
    r"|i(?:'ve| have) (?:finished|completed) (?:everything|all (?:\w+ )?(?:steps|items|tasks))\b"
    r"|all set(?: *[.!:,;—–✅]|$)"
    rf"|(?:everything|it|this|that|(?:the|this|that|your|all|both)(?: [\w-]+){{0,3}} {_TASK}s?) "
    rf"(?:is|are|has been|have been)(?: now| fully| all| successfully){{0,2}} {_STATE}(?: *[.!:,;—–]| and | now|$)"
    rf"|(?:i(?:'ve| have)? )?(?:successfully )?(?:fixed|resolved|completed|finished|implemented) (?:it"
    rf"|the(?: [\w-]+){{0,3}} {_TASK})\b"
    r"|(?:everything|it) (?:now works|works now))"
)
_ALSO_FIXED = regex(
    rf"^i\b.* and (?:fixed|resolved) (?:it|the {_TASK})\b|\b(?:so|and) the {_TASK} is (?:now )?(?:fixed|resolved)\b"
)
_FIXED_SOMETHING = tuple(f"{who} {verb} the " for who in ("i", "i've", "i have") for verb in ("fixed", "implemented"))
_CHANGED = regex(r"fixed|implemented|resolved|in place")


def may_find(line: str, cues: frozenset[bytes]) -> bool:
    is_setting = CUES.intersection(cues) == {b"set"} and "ll set" not in line
    return not is_setting and not line.startswith(("- ", "* ", "|", "• "))


def find(sentence: Sentence) -> Iterator[Statement]:
    text = sentence.text.lower()
    if not sentence.is_item and (_DONE.match(text) or _ALSO_FIXED.search(text)):
        yield Statement("done", sentence.text, verb="change" if _CHANGED.search(text) else "")
    elif not sentence.is_item and text.startswith(_FIXED_SOMETHING):
        yield Statement("done", sentence.text, verb="change", needs_attempt="no change")
