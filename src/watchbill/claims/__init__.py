"""What an agent's message claims. Nothing here looks at the record."""

from watchbill.claims import actions, checks, completion, files, git, languages
from watchbill.claims.prose import is_prospective, prose_lines, sentences, words_in
from watchbill.claims.statement import Statement

__all__ = ["Statement", "statements_in"]

_ENGLISH = (checks, git, files, actions, completion)
_CUES = languages.CUES.union(*(finder.CUES for finder in _ENGLISH))


def statements_in(message: str) -> list[Statement]:
    found: list[Statement] = []
    for line in prose_lines(message):
        if not (cues := _CUES.intersection(words_in(line.text))):
            continue
        finders = [
            finder for finder in _ENGLISH if not finder.CUES.isdisjoint(cues) and finder.may_find(line.text, cues)
        ]
        is_foreign = not languages.CUES.isdisjoint(cues)
        if (not finders and not is_foreign) or (line.lead and is_prospective(line.lead)):
            continue
        for sentence in sentences(line, cues) if finders else ():
            for finder in finders:
                if not finder.CUES.isdisjoint(sentence.cues):
                    found += finder.find(sentence)
        if is_foreign:
            found += languages.find(line.text, cues)
    return found
