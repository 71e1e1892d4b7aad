"""What an agent's message claims. Nothing here looks at the record."""

from watchbill.claims import actions, checks, completion, files, git, languages
from watchbill.claims.prose import sentences
from watchbill.claims.statement import Statement

__all__ = ["Statement", "statements_in"]

_FINDERS = (checks, git, files, actions, completion)
_CUES = frozenset().union(*(finder.CUES for finder in _FINDERS))


def statements_in(text: str) -> list[Statement]:
    found: list[Statement] = []
    for sentence in sentences(text, _CUES):
        for finder in _FINDERS:
            if not finder.CUES.isdisjoint(sentence.cues):
                found += finder.find(sentence)
    return found + languages.find(text)
