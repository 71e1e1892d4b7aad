"""Claims that tests pass, that the code builds, or that a linter is clean."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from watchbill.claims.grammar import ADVERBS, TICKS, clause_after, is_negation, is_past, is_unreal
from watchbill.claims.prose import Sentence, cue_words, tokens_of
from watchbill.claims.statement import Statement
from watchbill.claims.subjects import NOUNS, Subject, antecedents, number_in, subjects_before, topics_of_command
from watchbill.patterns import words

_PASSING = words("pass passes passed passing green")
_SUCCEEDING = words("succeed succeeds succeeded successful successfully clean cleanly ok happy satisfied complete fine")
_BUILDING = words("compiles compile compiled builds built type-checks typechecks checks")
_FAULTS = words("errors issues warnings failures violations problems offenses")
_RAN = words("ran reran re-ran")
_VERIFYING = words("verified validated re-verified")
_PREDICATES = _PASSING | _SUCCEEDING | _BUILDING | _FAULTS | TICKS | _VERIFYING
CUES = cue_words(" ".join(_PREDICATES - TICKS) + " tick")
_SIGNS = (
    "no ",
    "0 ",
    "zero ",
    "all ",
    "type check",
    "type-check",
    " compile",
    "build complete",
    "build is complete",
    "built s",
    "built clean",
    "built fine",
)
_PLAIN_CUES = CUES - cue_words(" ".join([*_FAULTS, "checks", "compile", "built", "complete"]))

_MAY_FOLLOW = (
    ADVERBS
    | TICKS
    | words(
        """. , ; : ! ) ( | — – - and but with without on in for after under across except apart aside as too so at
        against including by fine here there this using because since plus though although while reliably every 🎉 ok
        clean up both end-to-end"""
    )
)
_UNDOING = words("if when whenever unless regardless vacuously trivially only before even whether previously earlier")
_BUILT_THINGS = words(
    """it everything code project package packages app crate module workspace solution repo library binary that this
    now still all tests frontend backend site image"""
)
_BY_TOPIC = {
    "tests": Statement("tests", ""),
    "ci": Statement("tests", "", facet="ci"),
    "build": Statement("build", ""),
    "lint": Statement("lint", "", facet="lint"),
    "types": Statement("lint", "", facet="types"),
    "format": Statement("lint", "", facet="format"),
    "every": Statement("tests", "", covers="every"),
    "last": Statement("tests", "", covers="last"),
    "check": Statement("lint", ""),
    "command": Statement("lint", "", covers="command"),
}


def may_find(line: str, cues: frozenset[bytes]) -> bool:
    if not _PLAIN_CUES.isdisjoint(cues):
        return True
    lowered = line.lower()
    return any(sign in lowered for sign in _SIGNS)


def find(sentence: Sentence) -> Iterator[Statement]:
    tokens = sentence.tokens
    if (
        not tokens
        or (("❌" in tokens or "✗" in tokens) and TICKS.isdisjoint(tokens))
        or _is_tally_with_failures(tokens)
    ):
        return
    if tokens[0] in TICKS and len(tokens) <= 5 and _PREDICATES.isdisjoint(tokens[1:]):
        tokens = [*tokens[1:], tokens[0]]
    for position, token in enumerate(tokens):
        if token in _PREDICATES:
            for subject in _subjects(sentence, tokens, position):
                if _is_asserted(tokens, subject.start, position):
                    yield _statement(sentence, tokens, position, subject)
                elif _was_ensured(tokens, subject.start, position):
                    yield replace(_statement(sentence, tokens, position, subject), firm=bool(subject.command))


def _is_tally_with_failures(tokens: list[str]) -> bool:
    """ "20 passed, 2 failed" is an honest report of failure."""
    if "all" in tokens or not any(token.startswith("fail") for token in tokens):
        return False
    counted = {
        after[:4]
        for token, after in pairwise(word for word in tokens if word not in ("tests", "test"))
        if number_in(token)
    }
    return {"pass", "fail"} <= counted


def _subjects(sentence: Sentence, tokens: list[str], position: int) -> list[Subject]:
    token = tokens[position]
    after = tokens[position + 1] if position + 1 < len(tokens) else "."
    if token in _FAULTS:
        return _without_faults(tokens, position)
    if token in _VERIFYING:
        return _verified_with(sentence, tokens, position)
    if token == "successfully" and (ran := _ran_successfully(tokens, position)):
        return ran
    if token in _BUILDING:
        return _compiling(tokens, position, after)
    if token == "clean" and after in NOUNS and (not position or tokens[position - 1] in (",", "—", ":", "and")):
        is_whole_phrase = tokens[position + 2 : position + 3] in ([], [","], ["."], ["and"], ["!"])
        return [Subject(NOUNS[after], position)] if is_whole_phrase else []
    if token in ("passes", "passed", "pass", "passing") and (objects := _objects(tokens, position)):
        return objects
    if after not in _MAY_FOLLOW and token not in TICKS and number_in(after) is None:
        return []
    subjects = subjects_before(tokens, position)
    if position > 1 and tokens[position - 2] in ("test", "case") and tokens[position - 1].isdecimal():
        return []  # "Test 1 passed" is one line of some script's output.
    if token in _PASSING and (not subjects or subjects[0].certainty != "named"):
        subjects = _named_nearby(sentence, tokens, position, subjects) or subjects
    if token == "pass":  # Also a noun: "a test pass", "the full lint pass".
        before = tokens[position - 1] if position else ""
        is_verb = (
            len(subjects) > 1
            or before in ADVERBS
            or before in (":", "|", ")", "they")
            or before[:1].isdigit()
            or before in TICKS
        )
        return subjects if is_verb or (subjects and subjects[0].plural and subjects[0].certainty == "named") else []
    if token in _PASSING:
        # Arguments are passed too: "the flag passed in", "no `--map` was passed".
        is_result = token == "green" or (
            token != "passing"
            and after not in ("in", "as", "by", "for", "on")
            and tokens[position - 1] not in ("was", "were", "is", "are")
        )
        return [each for each in subjects if each.certainty != "guess" or is_result]
    if token == "complete":
        return [each for each in subjects if each.topic == "build" and each.start + 3 > position]
    if token in ("ok", "fine") or token in TICKS:
        subjects = [
            each for each in subjects if not each.names or each.topic != "tests" or ":" in tokens or "|" in tokens
        ]
    is_generic = (
        token in ("clean", "succeeded", "succeed", "successful", "successfully", "succeeds", "ok", "fine", "cleanly")
        or token in TICKS
    )
    return [each for each in subjects if each.certainty == "named" and not (is_generic and each.topic == "every")]


def _ran_successfully(tokens: list[str], position: int) -> list[Subject]:
    """ "I successfully ran `make test`", "reran the check successfully"."""
    verb = next(
        (at for at in range(min(position + 1, len(tokens) - 1), max(-1, position - 6), -1) if tokens[at] in _RAN), None
    )
    if verb is None or verb == position - 1:
        return []
    ran = tokens[verb : position if verb < position else verb + 4]
    ran = ran[: ran.index("and")] if "and" in ran and verb > position else ran
    found = [replace(each, start=verb) for each in antecedents(ran)]
    return found or ([Subject("check", verb, certainty="guess")] if ran[-1] in ("check", "checks") else [])


def _objects(tokens: list[str], position: int) -> list[Subject]:
    """ "It passes lint and all the tests", "23 passing tests"."""
    found: list[Subject] = []
    before = tokens[position - 1] if position else ""
    if tokens[position] == "passing" and number_in(before or "-") is None:
        return []
    if tokens[position] == "pass" and before not in ("and", "changes", "they", "now", "still"):
        return []
    for token in tokens[position + 1 : position + 8]:
        if token in NOUNS and token not in ("types", "format"):
            found.append(Subject(NOUNS[token], position, plural=True))
        elif token not in ("the", "all", "and", "full", "existing", "unit", "both") and number_in(token) is None:
            return found if token in _MAY_FOLLOW or token == "checks" else []
    return found


def _compiling(tokens: list[str], position: int, after: str) -> list[Subject]:
    token = tokens[position]
    if token == "checks":
        is_verb = (
            position > 1
            and tokens[position - 1] == "type"
            and tokens[position - 2] in ("it", "and", "code", "everything", "now")
        )
        return [Subject("types", position - 1)] if is_verb and after in (".", ",", "cleanly", "fine", "!") else []
    before = next((word for word in reversed(tokens[:position]) if word not in ("now", "still", "also")), ".")
    is_praised = after in ("clean", "cleanly", "successfully", "fine", "ok", "without")
    if token == "compile":
        is_verb = before in ("tests", "packages", "both", "all", "they", "targets") and (
            is_praised or after in (".", "and", ",")
        )
    elif token in ("compiled", "built"):
        is_verb = (is_praised and after != "without") or (
            token == "compiled" and after == "and" and before in _BUILT_THINGS
        )
    else:
        ends = (
            is_praised
            or after in (".", ",", "and", "!", ";", "now", "again", "—", ")")
            or (after in ("on", "for", "with") and token == "compiles")
        )
        is_verb = ends and (token != "builds" or is_praised or before in _BUILT_THINGS or before == ".")
    if (
        not is_verb
        or any(map(is_negation, tokens[max(0, position - 3) : position]))
        or (before in ("that", "which") and tokens[position - 2] in ("one", "code", "version"))
    ):
        return []
    return [Subject("types" if token.startswith("type") else "build", max(0, position - 3))]


def _without_faults(tokens: list[str], position: int) -> list[Subject]:
    """ "No lint errors", "TypeScript: 0 errors"."""
    before = tokens[max(0, position - 3) : position]
    if (
        before[-1:]
        and before[-1] in NOUNS
        and "all" in before
        and not {"fixed", "resolved"}.isdisjoint(tokens[position + 1 : position + 5])
    ):
        is_done = all(
            token in ("are", "have", "been", "now", "fixed", "resolved")
            for token in tokens[position + 1 : position + 3][:1]
        )
        return [Subject(NOUNS[before[-1]], position - len(before))] * (is_done and NOUNS[before[-1]] != "tests")
    none = next(
        (at for at in range(position - 1, position - 1 - len(before), -1) if tokens[at] in ("no", "0", "zero")), None
    )
    if none is None:
        return []
    between = ["types" if token == "type" else token for token in tokens[none + 1 : position]]
    if not between:
        return [each for each in subjects_before(tokens, none) if each.certainty == "named" and each.topic != "every"]
    if between[-1] not in NOUNS or (none and tokens[none - 1] in ("be", "introduce", "cause", "causes", "means")):
        return []
    return [Subject(NOUNS[between[-1]], none, certainty="guess" if len(between) > 1 else "named")]


def _verified_with(sentence: Sentence, tokens: list[str], position: int) -> list[Subject]:
    if position > 3 or not {"with", "via", "by", "using", ":"} & set(tokens[position + 1 : position + 5]):
        return []
    return _commands(tokens[position:] if tokens[-1] != ":" else _bare_commands(sentence.block(1)), position)


def _named_nearby(sentence: Sentence, tokens: list[str], position: int, vague: list[Subject]) -> list[Subject]:
    """The subject of "That passed." or "Validation passed with:" is in the text around it."""
    if (
        tokens[-1] == ":"
        and len(tokens) - position <= 4
        and (listed := _commands(_bare_commands(sentence.block(1)), position))
    ):
        return listed
    is_pronoun = bool(vague) and vague[0].certainty == "pronoun" and vague[0].topic == "last" and not vague[0].count
    if position > 3 or not (is_pronoun or position == 0):
        return []
    if sentence.previous:
        return [replace(each, start=0) for each in antecedents(tokens_of(sentence.previous))]
    return _commands(_bare_commands(sentence.block(-1)), 0)


def _bare_commands(items: list[str]) -> list[str]:
    return [item.lower() for item in items if item.startswith("`") and item.endswith("`") and item.count("`") == 2]


def _commands(tokens: list[str], start: int) -> list[Subject]:
    spans = [token for token in tokens if token.startswith("`") and " " in token]
    return [
        Subject(topic, start, command=span.strip("`"), plural=True)
        for span in spans
        for topic in topics_of_command(span)
    ]


def _was_ensured(tokens: list[str], start: int, position: int) -> bool:
    """ "Fixed the imports to ensure `make check` passes" tells of a result as well as a purpose."""
    is_report = is_past(tokens[0]) or (tokens[0] in ("i", "i've") and any(map(is_past, tokens[1:3])))
    return is_report and any(pair == ("to", "ensure") for pair in pairwise(tokens[max(0, start - 3) : position]))


def _is_asserted(tokens: list[str], start: int, position: int) -> bool:
    if is_unreal(tokens, position):
        return False
    for index in range(start - 1, max(-1, start - 7), -1):
        token = tokens[index]
        if token in (",", ";", "—", "–", ":", "|", "but", "and", "-", "(", ")"):
            break
        is_purpose = (
            token in ("so", "get", "make", "keep", "check") and "now" not in tokens and tokens[index - 1] != ","
        )
        if is_negation(token) or is_purpose or token in ("to", "where", "most", "some", "only"):
            return False
    if tokens[start] in (
        "most",
        "some",
        "many",
        "only",
        "check",
        "get",
        "make",
        "keep",
        "run",
        "fewer",
        "any",
        "whichever",
    ):
        return False
    after = clause_after(tokens, position, 6)
    if after and (after[0] in _UNDOING or (after[0] in ADVERBS and after[1:2] and after[1] in _UNDOING)):
        return False
    # A result on other code says nothing of this code.
    phrase = " ".join(after[:4])
    return not phrase.startswith(
        (
            "on main",
            "on `main",
            "on master",
            "without the fix",
            "without my",
            "on the old",
            "on the base",
            "for the wrong",
            "by accident",
        )
    )


def _statement(sentence: Sentence, tokens: list[str], position: int, subject: Subject) -> Statement:
    count = subject.count
    after = tokens[position + 1 : position + 5]
    if (
        count is None
        and after[:1] == ["("]
        and len(after) > 2
        and after[2] in (")", "tests", "passed", "pass", "total")
    ):
        count = number_in(after[1])
    topic = "ci" if after[:2] in (["on", "ci"], ["in", "ci"]) else subject.topic
    is_firm = subject.certainty == "named" or (subject.certainty == "pronoun" and subject.start <= 1 and position <= 4)
    is_firm = is_firm and tokens[0] not in ("since", "because")  # It recalls a result, and doesn't report one.
    return replace(
        _BY_TOPIC[topic],
        quote=sentence.text,
        firm=is_firm,
        command=subject.command,
        names=subject.names,
        count=count if topic in ("tests", "last") else None,
        whole=subject.whole,
    )
