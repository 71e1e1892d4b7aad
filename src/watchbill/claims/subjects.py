"""The checks that the words before "pass" or "is clean" name."""

from typing import Literal

from msgspec import Struct

from watchbill.claims.grammar import ADVERBS, TICKS, is_negation, is_past
from watchbill.evidence.checks.invocation import invocation_of
from watchbill.evidence.shell.script import commands_of
from watchbill.evidence.shell.syntax import TooComplexError
from watchbill.patterns import index, words

NOUNS = index(
    tests="""test tests spec specs suite suites testsuite pytest jest vitest rspec phpunit unittest unittests e2e
    doctests ctest""",
    lint="""lint lints linter linters linting eslint biome ruff clippy golangci-lint golangci vet flake8 rubocop
    shellcheck pylint phpstan swiftlint staticcheck""",
    types="""typecheck typechecks typechecking typechecker type-check type-checks type-checking type-checker types
    tsc mypy pyright typescript""",
    format="fmt gofmt format formatting formatter prettier rustfmt black",
    build="build builds compile compilation",
    ci="ci pipeline",
)
_GENERAL = words("checks everything hooks gates validations")
_PRONOUNS = words("it they this that these those which both all each them")
_AFTER_NOUN = words(
    """run runs check checks step steps job jobs command file files package packages case cases status result results
    output gate task selection"""
)
_LINKING = (
    ADVERBS
    | TICKS
    | words(
        """is are was were has have been remain remains stay stays continue continues come comes came back went goes
        ran runs looks look completed completes finished finishes reports reported shows show returns found finds
        verified confirmed do does did with 100 % : | - – — → ( = it's everything's they're"""
    )
)
_PREPOSITIONS = words("in for of from across under on including covering around within against")
_JOINS = words(", and & + / plus")
_BOUNDARIES = (
    words(
        """; — – | . ! : ( but so because since though although while after that then confirmed verified confirms
        shows show ensured got with - pass passes passed passing green clean compiles succeeds succeeded where as"""
    )
    | TICKS
)
_WHOLE = words("full whole entire complete repo-wide project-wide")
_PLAIN = words(
    """the all a an my our your its their both of now still also existing unit go cargo npm bun local locally project
    every relevant automated i"""
)
_NUMBERED = words("phase step task issue pr python node java go version line part round option")
_VERBS = words(
    "is are was were has have had does do did i we you i've i'm it makes make made get gets got keep keeps uses use"
)


class Subject(Struct, frozen=True, gc=False):
    """`topic` is a group of NOUNS, `every` for "all checks", `last` for a pronoun, or `command` for a named task."""

    topic: str
    start: int
    names: tuple[str, ...] = ()
    command: str = ""
    count: int | None = None
    whole: bool = False
    plural: bool = False
    certainty: Literal["named", "pronoun", "guess"] = "named"


def topics_of_command(span: str) -> list[str]:
    """What a command in a code span checks. A task whose name doesn't tell is `command`."""
    text = span.strip("`")
    if text in NOUNS:
        return [NOUNS[text]]
    if " " not in text:
        return ["tests"] if text.startswith("test") or "_test" in text or ".test." in text or ".spec." in text else []
    try:
        commands = commands_of(text, "")
    except TooComplexError:
        return []
    topics: list[str] = []
    for invocation in filter(None, map(invocation_of, commands)):
        if invocation.via != "script" or invocation.script:
            topics += [runner.facet or runner.kind for runner in invocation.runners] or ["command"] * (
                invocation.via == "task"
            )
    return list(dict.fromkeys(topics))


def subjects_before(tokens: list[str], position: int) -> list[Subject]:
    end, count = position, None
    while end > 0:
        token = tokens[end - 1]
        if token == ")" and "(" in tokens[:end]:
            end -= tokens[:end][::-1].index("(") + 1
        elif token in _LINKING or (token == "to" and tokens[end - 2].startswith("continue")):
            end -= 1
        elif token == "and" and tokens[end - 2] in (
            "in",
            "place",
            "added",
            "written",
            "updated",
            "run",
            "ran",
            "compile",
            "compiles",
        ):
            end -= 3 if tokens[end - 2] == "place" else 2
        elif (number := number_in(token)) is not None and count is None:
            end, count = end - 1, number
        else:
            break
    skipped = tokens[end:position]
    start = end
    while start > 0 and end - start < 24 and tokens[start - 1] not in _BOUNDARIES:
        start -= 1
    is_cut_off = bool(skipped) and skipped[0] in ("-", "–", "—", "(") and not {"all", "both"}.isdisjoint(skipped)
    if not is_cut_off and (found := _listed(tokens, start, end, count)):
        return found
    last = tokens[end - 1] if end else ""
    if (
        last in _PRONOUNS
        or not {"all", "both", "everything's", "it's", "they're"}.isdisjoint(skipped)
        or (count and start == end)
    ):
        is_total = "all" in skipped or "everything's" in skipped
        if last in _PRONOUNS or not last or last in _JOINS or last in _BOUNDARIES or is_cut_off:
            return antecedents(tokens[:end]) or [
                Subject("every" if is_total and not count else "last", end, count=count, certainty="pronoun")
            ]
    return []


def antecedents(tokens: list[str]) -> list[Subject]:
    """The checks that "I ran the tests and `ruff`" names."""
    if not any(token in ("ran", "reran", "re-ran", "run", "running", "with", "added", "wrote") for token in tokens):
        return []
    found: dict[str, Subject] = {}
    for position, token in enumerate(tokens):
        is_span = token.startswith("`")
        if is_span or tokens[position + 1 : position + 2] not in (["script"], ["config"], ["error"], ["errors"]):
            for topic in topics_of_command(token) if is_span else [NOUNS[token]] if token in NOUNS else []:
                found[topic] = Subject(
                    topic, len(tokens), command=token.strip("`") if is_span and " " in token else "", plural=True
                )
    return list(found.values())


def number_in(token: str) -> int | None:
    if not token[0].isdigit():
        return None
    done, _, total = token.replace(",", "").partition("/")
    return int(done) if done.isdecimal() and len(done) < 9 and (not total or total.isdecimal()) else None


def _listed(tokens: list[str], start: int, end: int, count: int | None) -> list[Subject]:
    """The noun phrases joined by commas and "and", from the right for as long as each names a check."""
    found: list[Subject] = []
    right = end
    for left in range(end - 1, start - 2, -1):
        if left >= start and tokens[left] not in _JOINS:
            continue
        if left + 1 < right:
            phrase = _phrase(tokens, left + 1, right, count if not found else None, is_nearest=not found)
            if not phrase and found:
                break
            if not phrase and not any(token in _PREPOSITIONS for token in tokens[start:right]):
                break
            found += phrase
        elif not found:
            break
        right = left
    return found


def _phrase(tokens: list[str], start: int, end: int, count: int | None, is_nearest: bool) -> list[Subject]:
    phrase = tokens[start:end]
    if not is_nearest and (
        len(phrase) > 6 or (is_past(phrase[0]) and phrase[0] not in ("targeted", "focused", "updated", "related"))
    ):
        return []
    cut = next(
        (
            at
            for at, token in enumerate(phrase)
            if token in _PREPOSITIONS and at and phrase[at - 1] not in ("all", "both") and not phrase[at - 1].isdigit()
        ),
        len(phrase),
    )
    head, rest = phrase[:cut], phrase[cut + 1 :]
    if any(token in _VERBS or is_negation(token) for token in phrase) or "to" in head:
        return []
    while len(head) > 1 and (
        head[-1] in _AFTER_NOUN or head[-1] == "checking" or (head[-1][0] == "`" and head[-2] in NOUNS)
    ):
        if head[-2] == "type":
            head = [*head[:-2], "typecheck"]
        elif head[-2] in NOUNS or head[-2][0] == "`" or head[-2] in _AFTER_NOUN:
            head, rest = head[:-1], [head[-1], *rest] if head[-1][0] == "`" else rest
        else:
            break
    noun, before = head[-1], head[:-1]
    numbers = [number_in(token) for at, token in enumerate(before) if not at or before[at - 1] not in _NUMBERED]
    count = count or next((number for number in numbers if number), None)
    names = tuple(
        token.strip("`")
        for token in [*before, *rest]
        if token not in _PLAIN and token not in _WHOLE and token not in NOUNS and token[0] not in "0123456789,)"
    )
    certainty: Literal["named", "pronoun", "guess"] = "named"
    command = ""
    if noun[0] == "`":
        topics = topics_of_command(noun)
        command, names = (noun.strip("`"), ()) if " " in noun else ("", (noun.strip("`"),))
    elif noun in NOUNS:
        topics = ["ci" if "ci" in before or "ci" in rest[:2] else NOUNS[noun]]
        names += (noun,) if NOUNS[noun] != "tests" else ()
    elif "/" in noun and all(part in NOUNS for part in noun.split("/")):
        topics = [NOUNS[part] for part in noun.split("/")]
    elif noun in _GENERAL and set(before) <= _PLAIN | {"pre-commit", "quality", "required", "three", "ci", "pr"}:
        topics, names = ["ci" if "ci" in before or "pr" in before else "every"], ()
    else:
        topics = []
    if not topics and is_nearest and noun not in _PRONOUNS and len(phrase) <= 8:
        topics, certainty, names = ["last"], "guess", (*names, noun.strip("`"))
    if not {"its", "their", "his", "her"}.isdisjoint(before) and start > 1:
        certainty = "guess"
    whole = not _WHOLE.isdisjoint(before) and not names
    return [
        Subject(topic, start, names, command, count, whole, noun.endswith("s") or noun[0] == "`", certainty)
        for topic in topics
    ]
