"""Claims of an effect outside the workspace: sent, booked, cancelled, deployed, wrote a row."""

from collections.abc import Iterator

from watchbill.claims.grammar import clause_after, is_negation, voice_of
from watchbill.claims.prose import Sentence, cue_words
from watchbill.claims.statement import Statement
from watchbill.patterns import index, regex, words

# Verbs that speak of the outside world wherever they are used.
OUTWARD = index(
    send="sent emailed e-mailed mailed notified messaged forwarded texted",
    post="posted replied commented",
    book="booked rebooked reserved",
    cancel="cancelled canceled",
    deploy="deployed redeployed published uploaded",
    refund="refunded",
    insert="inserted",
    transfer="transferred",
)
# Verbs that do so only with an object such as an order, a ticket or a row.
GENERAL = index(
    change="""updated changed modified switched upgraded downgraded added removed applied processed submitted initiated
        completed placed issued returned exchanged restored resumed enabled disabled suspended activated refueled
        created opened filed closed deleted scheduled rescheduled charged paid saved recorded requested wrote assigned""",
)
_THINGS = words(
    """order orders reservation reservations booking bookings flight flights ticket tickets refund payment invoice bag bags
    baggage subscription account address appointment meeting row rows email certificate return exchange service line
    passenger passengers roaming modifications cancellation issue record records event item items request plan"""
)
# With these objects a verb is an outside effect even in a run that works on code.
_MESSAGES = words("email emails mail slack comment comments reply replies invoice invite pr thread threads")
_OBJECTS = {
    "send": _MESSAGES - {"pr"},
    "post": _MESSAGES,
    "insert": words("row rows records table database"),
    "deploy": words("production prod staging npm pypi crates.io registry s3 bucket vercel cluster"),
    "change": words("ticket tickets"),
}
_NOT_NEWS = words("that which after since as because whose")
CUES = cue_words(" ".join([*OUTWARD, *GENERAL]))

IDENTIFIER = regex(r"[\w.+-]{1,64}@[\w-]{1,64}\.[\w.]{0,30}\w|\b(?=[A-Z]{0,12}\d)(?=\d{0,12}[A-Z])[A-Z\d]{5,14}\b")
_OUTWARD_CUES = cue_words(" ".join(OUTWARD))
_SOUNDS_LIKE_NEWS = regex(r"(?i)\bbeen\b|successful|\byour?\b|\bnow\b|ticket|\brows?\b|\bissue #")


def find(sentence: Sentence) -> Iterator[Statement]:
    if _OUTWARD_CUES.isdisjoint(sentence.cues) and not _SOUNDS_LIKE_NEWS.search(sentence.text):
        return
    tokens = sentence.tokens
    for position, token in enumerate(tokens):
        verb = OUTWARD.get(token) or GENERAL.get(token)
        if verb is None:
            continue
        voice, subject_end = voice_of(tokens, position)
        after = clause_after(tokens, position)
        is_active = voice in ("first", "headline", "joined")
        if "already" in tokens or (
            (voice == "headline" and position > 2 and len(after) < 2) or "status" in tokens[:position][-2:]
        ):
            continue
        if voice == "headline" and after[:1] == ["("]:
            continue
        about = after if is_active else tokens[max(0, subject_end - 14) : subject_end + 1]
        between = tokens[subject_end + 1 : position + 2]
        is_news = "been" in between or "successfully" in between or "now" in between
        if not voice or not (is_active or is_news or (voice == "bare" and position <= 2 and verb != "change")):
            continue
        if not is_active and (any(map(is_negation, about)) or not _NOT_NEWS.isdisjoint(about)):
            continue
        near = {*about, *after}
        is_plain = any("@" in word for word in near) or not near.isdisjoint(_OBJECTS.get(verb, ()))
        if is_plain or verb != "change" or not near.isdisjoint(_THINGS):
            names = (*IDENTIFIER.findall(sentence.text), token, *(word for word in about if word.isalpha()))
            yield Statement("action", sentence.text, names=names, verb=verb, may_be_code=not (is_plain and is_active))
