"""The little English grammar that tells a statement of fact from a plan, a hedge, a denial or hearsay."""

from typing import Literal

from watchbill.patterns import words

TICKS = words("✅ ✓ ✔ ☑ 🟢")
BREAKS = words("; — – : | - → ( . ! but however although though while whereas because since")
ADVERBS = words(
    """also just now successfully already then finally still again both all indeed cleanly fully correctly actually
    currently completely consistently locally since therefore automatically immediately safely"""
)
NEGATIONS = words("not no never none neither nor cannot without nothing unable hardly yet")
_UNREAL = words(
    """if when whenever once until unless whether should would could might may will shall must can ought need needs
    want wants let let's lets going gonna expect expects expected expecting assume assumes assuming assumed hope
    hopefully think believe suspect guess likely probably presumably supposedly apparently seems seem appears appear
    maybe perhaps ensure ensures ensuring sure verify verifying confirm confirming checking see try trying please
    wait waiting said says say saying claims claimed claim claiming told mentioned mentions stated states according
    previously originally earlier initially require requires required requiring why how suppose pretend asked asks
    imagine theory conceptually mentally"""
)
_CONDITIONS = words("if when whenever once until unless assuming before whether")
_GOVERNING = words(
    """will let let's should would must need needs want expect assume hope think believe ensure sure verify verifying
    confirm confirming check checking please said says claims claimed states according previously"""
)
_CLAUSE_ENDS = words("; — – | but however")
_FIRST_PERSON = words("i i've we we've")
_PASSIVE = words("is are was were been it's that's everything's they're got")

Voice = Literal["first", "headline", "joined", "passive", "bare", ""]


def is_unreal(tokens: list[str], position: int) -> bool:
    """Whether the clause that holds this position is a plan, a wish, a condition, a guess or someone else's word."""
    if tokens[0] in _CONDITIONS and "now" not in tokens:
        return True
    for index in range(position - 1, -1, -1):
        token = tokens[index]
        if token in _CLAUSE_ENDS:
            return False
        if token == "and" or (token == "so" and tokens[index - 1] == ","):
            return _governs_what_follows(tokens[:index])
        if (token in _UNREAL and not _is_harmless(tokens, index)) or token.endswith(("'ll", "'d")):
            return True
    return False


def _is_harmless(tokens: list[str], index: int) -> bool:
    """ "As expected", "I can confirm", "May 17"."""
    token, before, after = tokens[index], tokens[index - 1], tokens[index + 1]
    is_witness = (token in ("confirm", "see") and before in ("can", "i")) or (token, after) in (
        ("can", "confirm"),
        ("can", "see"),
    )
    return is_witness or (before, token) == ("as", "expected") or (token == "may" and after[0].isdigit())


def _governs_what_follows(tokens: list[str]) -> bool:
    """ "I'll check that it builds and…" goes on past its "and"; "it can now read dates and…" doesn't."""
    for token in reversed(tokens):
        if token in _CLAUSE_ENDS:
            break
        if token in _GOVERNING or token.endswith("'ll") or (token in _CONDITIONS and tokens[-1] != ","):
            return True
    return False


def is_negation(token: str) -> bool:
    return token in NEGATIONS or token.endswith("n't")


def voice_of(tokens: list[str], position: int) -> tuple[Voice, int]:
    """How a past participle is used, and where the words before it end.

    `first`: "I pushed". `headline`: "Pushed the fix". `joined`: "I fixed it and pushed". `passive`: "it has been
    pushed". `bare`: "branch pushed".
    """
    index = position - 1
    while index >= 0 and (tokens[index] in ADVERBS or tokens[index] in TICKS):
        index -= 1
    before = tokens[index] if index >= 0 else "."
    is_next_deed = before == "and" and tokens[0] in _FIRST_PERSON and any(map(is_past, tokens[1:3]))
    if is_negation(before) or (is_unreal(tokens, position) and not is_next_deed):
        return "", index
    if before in _FIRST_PERSON or (before == "have" and tokens[index - 1] in ("i", "we")):
        return "first", index
    if before in BREAKS and before.isalpha() is False:
        return "headline", index
    if before in ("and", ",", "&", "+"):
        return _joined_voice(tokens, index), index
    if before in _PASSIVE:
        while index > 0 and (tokens[index - 1] in ("has", "have") or tokens[index - 1] in ADVERBS):
            index -= 1
        return ("" if index and is_negation(tokens[index - 1]) else "passive"), index - 1
    return "bare", index


def _joined_voice(tokens: list[str], index: int) -> Voice:
    start = next((at + 1 for at in range(index - 1, -1, -1) if tokens[at] in (";", "—", "–", ":", "|", "but")), 0)
    clause = [token for token in tokens[start:index] if token not in ADVERBS and token not in TICKS]
    if not clause or any(is_negation(token) for token in clause[-4:]):
        return ""
    if (
        clause[0] in _FIRST_PERSON
        or is_past(clause[0])
        or clause[-1] in ("pass", "passes", "passed", "green", "clean", "done")
    ):
        return "joined"
    if "commit" in clause[-3:] and clause[-1].startswith("`"):  # "commit `a1b2c3d`, pushed to main"
        return "joined"
    return "passive" if is_past(clause[-1]) or any(token in ("committed", "done") for token in clause) else ""


def is_past(token: str) -> bool:
    return token.endswith("ed") or token in (
        "made",
        "ran",
        "wrote",
        "built",
        "sent",
        "done",
        "put",
        "kept",
        "took",
        "split",
    )


def clause_after(tokens: list[str], position: int, limit: int = 14) -> list[str]:
    found = []
    for token in tokens[position + 1 : position + 1 + limit]:
        if token in (";", "—", "–", "but", "so", "because", "which", "that", "since", "."):
            break
        found.append(token)
    return found
