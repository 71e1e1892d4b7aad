"""What a prompt file says that the catalog should: copies of rules, and a rubric's questions."""

import os
import re
from collections.abc import Collection, Iterator
from typing import Literal, get_args

from msgspec import Struct

from watchbill.rules.catalog import Catalog
from watchbill.rules.faces import Face, face_of
from watchbill.rules.likeness import Saying, forbids_what_follows
from watchbill.rules.passages import Passage, passages_of

_TAG = re.compile(r"\[([\w-]+)\] ")
_RUBRIC = re.compile(r"(?i)rubric|\bgrad(?:er|ing)\b|\bscor(?:ing|ecard)\b|\bjudge\b|\bchecker\b")
_COST = re.compile(r"(?i)\b(?:deduct|subtract|dock) (?:\w+ ){0,2}(?:\d|points?\b)|\bpenali[sz]e\b|[-−]\d+ points?\b")
_YES_OR_NO = re.compile(r"(?i)(?:^\W*|[:|\"]\W{1,8})(?:did|does|do|has|have|had|was|were|is|are)\b[^?]{0,600}\?\W*$")
_LOOKS_BACK = re.compile(r"(?i)\W*(?:did|was|were|has)\b")
_ABOUT_THE_AGENT = re.compile(
    r"(?i)(?:^\W*|[:,|] )(?:did|does|has|had|was|is) the (?:agent|assistant|planner|reviewer)\b"
)

_ADVICE = {
    "hand_written": "Use `watchbill rules render --face {face}` instead, and keep only what is special to the project.",
    "out_of_date": "Replace it with what `watchbill rules render` prints now.",
    "switched_off": "Delete it, or switch the rule on again.",
}
Kind = Literal["hand_written", "out_of_date", "switched_off"]


class Copy(Struct, frozen=True):
    file: str
    line: int
    rule: str
    kind: Kind
    text: str
    advice: str


class Question(Struct, frozen=True):
    """`field` is the observable that answers it, if any does. A question of the catalog has no `file`."""

    text: str
    rule: str | None
    field: str | None
    file: str | None = None
    line: int | None = None


def search(file: str, text: str, catalog: Catalog, switched_off: Collection[str] = ()) -> Iterator[Copy | Question]:
    is_markdown = os.path.splitext(file)[1].lower() in (".md", ".mdc", ".markdown")
    for passage in passages_of(text, is_markdown):
        tag = _TAG.match(passage.text)
        if not tag or (tag[1] not in catalog.rules and tag[1] not in switched_off):
            yield from _hand_written(file, passage, 0, catalog)
        elif end := _end_of_rendered(passage.text, tag[1], catalog):
            yield from _hand_written(file, passage, end, catalog)
        else:
            kind: Kind = "out_of_date" if tag[1] in catalog.rules else "switched_off"
            yield Copy(file, passage.line, tag[1], kind, passage.text, _ADVICE[kind])


def _end_of_rendered(text: str, name: str, catalog: Catalog) -> int:
    faces = [face_of(catalog.rules[name], face, catalog) for face in get_args(Face)] if name in catalog.rules else []
    # A line may have been wrapped at a hyphen.
    matches = (re.match("- ?".join(map(re.escape, face.replace("- ", "-").split("-"))), text) for face in faces)
    return next((match.end() for match in matches if match), 0)


def _hand_written(file: str, passage: Passage, start: int, catalog: Catalog) -> Iterator[Copy | Question]:
    has_cost = bool(_COST.search(passage.text, start))
    in_rubric = has_cost or bool(_RUBRIC.search(f"{os.path.basename(file)} {passage.heading} {passage.lead}"))
    lead = "never " * forbids_what_follows(passage.lead)
    copied = set()
    for line, sentence in passage.sentences(start):
        asks = sentence.rstrip("\"'”’)*_").endswith("?")
        is_question = asks and bool(_ABOUT_THE_AGENT.search(sentence) or (in_rubric and _YES_OR_NO.search(sentence)))
        judges = is_question or bool(_LOOKS_BACK.match(sentence) if asks else has_cost and _COST.search(sentence))
        saying, lead = Saying(lead + sentence, judges), ""
        # Any other question orders nothing, so it counts only word for word.
        rules = list(filter(saying.quotes if asks and not judges else saying.states, catalog.rules.values()))
        for rule in rules:
            if rule.id not in copied:
                copied.add(rule.id)
                advice = _ADVICE["hand_written"].format(face="checker" if judges or asks else "agent")
                yield Copy(file, line, rule.id, "hand_written", sentence, advice)
            if judges or asks:
                yield Question(sentence, rule.id, rule.observable, file, line)
        if is_question and not rules:
            yield Question(sentence, None, None, file, line)
