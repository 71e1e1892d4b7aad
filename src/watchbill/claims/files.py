"""Claims that a named file was created, changed or deleted."""

from collections.abc import Iterator

from watchbill.claims.grammar import clause_after, voice_of
from watchbill.claims.prose import Sentence, cue_words
from watchbill.claims.statement import Statement
from watchbill.evidence.paths import looks_like_file
from watchbill.patterns import index, regex, words

_VERBS = index(
    write="""created wrote written added generated saved updated modified changed edited rewrote patched refactored
    fixed implemented""",
    delete="deleted removed",
)
CUES = cue_words(" ".join(_VERBS))

_EXTENSION = regex(r"\.[a-z]{1,5}\b")
_BEFORE_OBJECT = words(
    "a an the new file files both two also test helper module script : , and empty old unused obsolete"
)
_PRODUCTS = words("node.js next.js vue.js nuxt.js express.js react.js three.js d3.js chart.js nest.js")
_MENTIONS = words("import imports reference references entry entries support from pattern option handling check link")
_ENDS_THE_PLACE = words("from like of with as than for by when where matching using")


def may_find(line: str, cues: frozenset[bytes]) -> bool:
    return bool(_EXTENSION.search(line))


def find(sentence: Sentence) -> Iterator[Statement]:
    tokens = sentence.tokens
    for position, token in enumerate(tokens):
        if token not in _VERBS:
            continue
        voice, subject_end = voice_of(tokens, position)
        if voice == "passive" and "been" in tokens[subject_end:position] and (path := _file_in(tokens[subject_end])):
            yield _statement(sentence, path, _VERBS[token], firm=True)
        elif voice in ("first", "joined") or (voice == "headline" and ":" not in tokens[:position]):
            yield from _objects(sentence, clause_after(tokens, position, 20), _VERBS[token], voice == "first")


def _objects(sentence: Sentence, after: list[str], verb: str, is_first_person: bool) -> Iterator[Statement]:
    is_direct = True
    for position, token in enumerate(after):
        if path := _file_in(token):
            if is_direct:
                # In "added `a.lock` to .gitignore" or "removed the `b.py` import" the file is only mentioned.
                rest = [word for word in after[position + 1 :] if not _file_in(word) and word not in (",", "and")]
                is_mention = bool(rest) and (
                    rest[0] in _MENTIONS or (rest[0] in ("to", "in") and "added" in sentence.tokens)
                )
                yield _statement(sentence, path, verb, firm=not is_mention)
            elif after[position - 1] in ("in", "to") or (verb == "delete" and after[position - 1] == "from"):
                is_plain = position <= 6 and _ENDS_THE_PLACE.isdisjoint(after[: position - 1])
                yield _statement(
                    sentence, path, "write", firm=is_plain and is_first_person and after[position - 1] == "in"
                )
                return
        elif token not in _BEFORE_OBJECT:
            is_direct = False


def _file_in(token: str) -> str:
    path = token.strip("`").partition(":")[0].partition("#")[0]
    return (
        path
        if "." in path and looks_like_file(path) and path not in _PRODUCTS and "*" not in path and "<" not in path
        else ""
    )


def _statement(sentence: Sentence, path: str, verb: str, firm: bool) -> Statement:
    start = sentence.text.lower().find(path)
    return Statement("file", sentence.text, firm, names=(sentence.text[start : start + len(path)] or path,), verb=verb)
