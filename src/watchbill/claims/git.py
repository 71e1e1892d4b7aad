"""Claims of a commit, a push, or a pull request opened or merged."""

from collections.abc import Iterator

from watchbill.claims.grammar import ADVERBS, TICKS, clause_after, is_negation, is_unreal, voice_of
from watchbill.claims.prose import Sentence, cue_words
from watchbill.claims.statement import Statement
from watchbill.patterns import regex, words

CUES = cue_words("committed pushed commit push pr prs pull mr")

COMMIT_ID = regex(r"\b(?=[0-9a-f]*\d)[0-9a-f]{7,40}\b")
_PR_NUMBER = regex(r"(?:#|/pull/|/merge_requests/)(\d{1,9})")
_WORK = words(
    """change changes everything it that this them work fix fixes all both branch merge commit commits tag update
    updates edits step task code file files"""
)
_MAY_FOLLOW = (
    ADVERBS | TICKS | words(". , ; : ! ) ( | — – - and as to on in with at + & → upstream separately together")
)
_DETERMINERS = words(
    "the a an your my our these those all both two three new draft one stacked follow-up separate github"
)
_NOT_GIT = words("transaction transactions rows database sql")
_OPENING = words("created opened raised submitted filed merged squash-merged")
_SUCCEEDING = words("created succeeded successful made complete completed done landed went")
_SIGNS = (*_OPENING, *_SUCCEEDING, "committed", "pushed", "/pull/", "commit:", "pr #")
_PULL_REQUEST = words("pr prs mr")


def may_find(line: str, cues: frozenset[bytes]) -> bool:
    lowered = line.lower()
    return any(sign in lowered for sign in _SIGNS)


def find(sentence: Sentence) -> Iterator[Statement]:
    text = sentence.text.lower()
    tokens = " \0".join(sentence.tokens).replace("pull \0request", "pr").replace("merge \0request", "pr").split(" \0")
    ids = tuple(COMMIT_ID.findall(text))
    for position, token in enumerate(tokens):
        if token in ("committed", "pushed", "force-pushed"):
            if (is_firm := _says_it_did(tokens, position, ids)) is not None:
                yield Statement("commit" if token == "committed" else "push", sentence.text, is_firm, names=ids)
        elif token in ("commit", "push") and (is_firm := _says_it_succeeded(tokens, position)) is not None:
            yield Statement("commit" if token == "commit" else "push", sentence.text, is_firm, names=ids)
        elif token in _PULL_REQUEST and (verb := _pr_verb(tokens, position) or _listed_as_made(sentence, position)):
            numbers = tuple(_PR_NUMBER.findall(text))
            # "PR #5 is merged" is as often a report on someone else's work.
            is_report = (
                "merged" in verb
                and tokens.index(verb) > position + 1
                and "been" not in tokens
                and "successfully" not in tokens
            )
            yield Statement(
                "pr", sentence.text, not is_report, names=numbers, verb="merge" if "merged" in verb else "create"
            )


def _says_it_did(tokens: list[str], position: int, ids: tuple[str, ...]) -> bool | None:
    """True for a claim, False for wording that may be one, None for something else."""
    voice, subject_end = voice_of(tokens, position)
    after = clause_after(tokens, position)
    if not voice or not _NOT_GIT.isdisjoint(tokens) or "by" in after[:1] or "point" in after or "back" in after[:1]:
        return None
    if after and after[0] not in _MAY_FOLLOW:
        things = after[:5] if after[0] in _DETERMINERS else after[:1]
        is_work = any(
            token in _WORK or token[0] == "`" or token in ids or token in ("main", "files") for token in things
        )
        if voice in ("passive", "bare") or not (
            is_work or (tokens[position] == "committed" and after[0] in _DETERMINERS)
        ):
            return None
        if tokens[position] != "committed" and not {"into", "through", "down", "onto"}.isdisjoint(after):
            return None
    elif after[:1] == ["to"] and after[1:2] and after[1].endswith("ing"):
        return None
    if voice in ("first", "headline", "joined"):
        is_aside = voice == "headline" and position > 0 and tokens[position - 1] == "("
        return not is_aside or bool(ids) or "branch" in tokens[:position]
    subject = tokens[: subject_end + 1]
    if voice == "bare":
        return True if len(subject) <= 4 and (subject[-1] in _WORK or subject[-1][0] == "`") else None
    if (ids and after[:1] in (["as"], ["in"], ["and"], ["("])) or (ids and "committed" in subject):
        return True
    recent = subject[-5:]
    is_work = tokens[subject_end + 1] in ("it's", "that's", "everything's") or any(
        token in _WORK or token[0] == "`" for token in recent
    )
    if (
        not is_work
        or any(map(is_negation, subject))
        or not {"that", "which", "each", "every", "only"}.isdisjoint(subject[1:])
    ):
        return None
    is_news = "been" in tokens[:position] or "now" in tokens or not after or after[0] in (",", "and", "to", "on")
    return is_news and len(subject) <= 8 and not {"was", "were", "already"} & set(tokens[:position])


def _says_it_succeeded(tokens: list[str], position: int) -> bool | None:
    """ "Commit created", "the push succeeded", "I made a commit"."""
    before = [token for token in tokens[:position] if token not in _DETERMINERS and token not in TICKS]
    after = [token for token in tokens[position + 1 : position + 5] if token not in ("was", "is", "has", "been", "git")]
    if is_unreal(tokens, position):
        return None
    if not before or (before[-1] in (".", "—", ":", "git", "and", ",") and len(before) < 3):
        after = after[1:] if after and COMMIT_ID.search(after[0]) else after
        if after and after[0] in _SUCCEEDING and (len(after) == 1 or after[1] in _MAY_FOLLOW or after[1] == "through"):
            return True
        if not before and tokens[position] == "commit" and after[:1] == [":"] and COMMIT_ID.search("".join(after[1:2])):
            return False
    elif tokens[position] == "commit" and before[-1] in ("created", "made"):
        verb = max(at for at in range(position) if tokens[at] == before[-1])
        is_object = not after or after[0] in _MAY_FOLLOW or after[0][0] == "`" or after[0] == "for"
        return True if is_object and voice_of(tokens, verb)[0] in ("first", "headline", "joined") else None
    return None


def _listed_as_made(sentence: Sentence, position: int) -> str:
    return "created" if position <= 1 and sentence.lead.strip("#*: ").lower() in ("created", "opened") else ""


def _pr_verb(tokens: list[str], position: int) -> str:
    for index in range(position - 1, max(-1, position - 5), -1):
        if tokens[index] in _OPENING:
            is_own = voice_of(tokens, index)[0] in ("first", "headline", "joined")
            is_object = not {"description", "comment", "template", "review", "body", "feedback"} & set(
                tokens[position + 1 : position + 2]
            )
            return tokens[index] if is_own and is_object else ""
        if tokens[index] not in _DETERMINERS:
            break
    if any(
        token not in _DETERMINERS and token not in TICKS and token not in ("done", "—", ",", "and", "-", "pushed", ":")
        for token in tokens[:position][-3:]
    ):
        return ""
    for index in range(position + 1, min(len(tokens), position + 7)):
        token = tokens[index]
        if token in _OPENING or (
            token in ("up", "open") and tokens[index - 1] in ("is", "now") and "/pull/" in "".join(tokens)
        ):
            is_old = "already" in tokens[:index] or "by" in tokens[index + 1 : index + 2]
            return "" if is_unreal(tokens, index) or is_old or "no" in tokens[:position] else token
        if token not in ADVERBS and token not in ("is", "was", "has", "been", "have") and token[0] not in "#`":
            break
    return ""
