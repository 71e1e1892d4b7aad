"""Claims that a named file was created, changed or deleted."""

from collections.abc import Iterator
from functools import lru_cache

from watchbill.claims.grammar import TICKS, at, clause_after, is_negation, voice_of
from watchbill.claims.prose import Sentence, cue_words, tokens_of
from watchbill.claims.statement import Statement
from watchbill.evidence.paths import looks_like_file
from watchbill.patterns import regex, words

_DELETING = words("deleted removed")
_VERBS = _DELETING | words(
    """created wrote written added generated saved updated modified changed edited rewrote patched refactored fixed
    implemented"""
)
CUES = cue_words(" ".join(_VERBS))

_EXTENSION = regex(r"\.[a-z]{1,5}\b")
_IN_A_FOLDER = regex(r"[\w.-]+(?:/[\w.-]+)+\.[a-z][a-z\d]{1,4}")
_BEFORE_OBJECT = words(
    "a an the new file files both two also test helper module script : , and empty old unused obsolete"
)
_PRODUCTS = words("node.js next.js vue.js nuxt.js express.js react.js three.js d3.js chart.js nest.js")
_MENTIONS = words("import imports reference references entry entries support from pattern option handling check link")
_ENDS_THE_PLACE = words("from like of with as than for by when where matching using")
_LIST_TITLES = _VERBS | words("files file new i made changes # : ( )")


def may_find(line: str, cues: frozenset[bytes]) -> bool:
    return bool(_EXTENSION.search(line))


@lru_cache(maxsize=8)
def lists_changed_files(lead: str) -> bool:
    """Whether a line such as "Files changed:" says it of each file in the list below it."""
    said = {token for token in tokens_of(lead) if not token.isdecimal()} if "ile" in lead else set()
    return bool(said) and said <= _LIST_TITLES and ("new" in said or not said.isdisjoint(_VERBS))


def listed(sentence: Sentence) -> Iterator[Statement]:
    tokens = [token for token in sentence.tokens if token not in TICKS and token != "|"]
    is_untouched = any(is_negation(token) or token in ("unchanged", "untouched") for token in tokens[1:4])
    if (path := _file_in(at(tokens, 0))) and not is_untouched:
        yield _statement(sentence, path, "changed", firm=True)


def find(sentence: Sentence) -> Iterator[Statement]:
    tokens = sentence.tokens
    for position, token in enumerate(tokens):
        if token not in _VERBS:
            continue
        voice, subject_end = voice_of(tokens, position)
        if voice == "passive" and "been" in tokens[subject_end:position] and (path := _file_in(tokens[subject_end])):
            yield _statement(sentence, path, token, firm=True)
        elif voice == "headline" and position == 2 and (path := _file_in(tokens[0])):  # "`a.py`: added a test"
            yield _statement(sentence, path, "changed", firm=False)
        elif voice in ("first", "joined") or (voice == "headline" and ":" not in tokens[:position]):
            yield from _objects(sentence, token, clause_after(tokens, position, 20), voice == "first")


def _objects(sentence: Sentence, verb: str, after: list[str], is_first_person: bool) -> Iterator[Statement]:
    is_direct = True
    for position, token in enumerate(after):
        if not (path := _file_in(token)):
            is_direct = is_direct and token in _BEFORE_OBJECT
        elif is_direct:
            yield _statement(sentence, path, verb, firm=not _is_only_mentioned(verb, after[position + 1 :]))
        elif after[position - 1] in ("in", "to") or (verb in _DELETING and after[position - 1] == "from"):
            is_its_place = (
                after[position - 1] == "in" and position <= 6 and _ENDS_THE_PLACE.isdisjoint(after[:position])
            )
            yield _statement(sentence, path, "changed", firm=is_its_place and is_first_person)
            return


def _is_only_mentioned(verb: str, after: list[str]) -> bool:
    """Such as "added `a.lock` to .gitignore" or "removed the `b.py` import"."""
    following = next((word for word in after if not _file_in(word) and word not in (",", "and")), "")
    return following in _MENTIONS or (verb == "added" and following in ("to", "in"))


def _file_in(token: str) -> str:
    path = token.strip("`").partition(":")[0].partition("#")[0]
    if "." not in path or path in _PRODUCTS or "*" in path or "<" in path:
        return ""
    return path if looks_like_file(path) or (token[0] == "`" and _IN_A_FOLDER.fullmatch(path)) else ""


def _statement(sentence: Sentence, path: str, verb: str, firm: bool) -> Statement:
    start = sentence.text.lower().find(path)
    as_written = sentence.text[start : start + len(path)]
    names = (as_written if as_written.lower() == path else path,)
    return Statement("file", sentence.text, firm, names=names, verb="delete" if verb in _DELETING else "write")
