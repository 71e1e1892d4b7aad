"""A prompt file as paragraphs, list items and sentences, whatever its wrapping. Code is left out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

_QUOTE_MARKS = re.compile(r"^(?: {0,3}> ?)+")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_HEADING = re.compile(r"#{1,6}\s+")
_ESCAPE = re.compile(r"\\(?=[\[\]_$])")  # Formatters add these.
_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n---\n", re.DOTALL)
_RULING = re.compile(r"[-=*_|: ]{3,}$")
_OWN_START = re.compile(r"\[[\w-]+\] |</?[\w-]+>|\*\*[^*]+(?::\*\*|\*\*:)|[❌✅🚫]")
_DATA_START = re.compile(r"""["']|[\w-]+(?::| =) """)
_SENTENCE_END = re.compile(r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\.)[.!?]["'”’)*_]*(?= |$)""")


class Passage(Struct, frozen=True):
    """`lead` is what introduces a list item, such as "Never:", and is otherwise empty."""

    lines: tuple[str, ...]
    line: int
    heading: str
    lead: str

    @property
    def text(self) -> str:
        return " ".join(self.lines)

    def sentences(self, start: int = 0) -> Iterator[tuple[int, str]]:
        """Each sentence from the character `start` on, after the number of the line that it begins in."""
        text, line_ends = self.text, list(accumulate(len(line) + 1 for line in self.lines))
        for end in [*(mark.end() for mark in _SENTENCE_END.finditer(text, start)), len(text)]:
            if sentence := text[start:end].strip():
                yield self.line + bisect_right(line_ends, end - len(text[start:end].lstrip())), sentence
            start = end


def passages_of(text: str, is_markdown: bool = True) -> Iterator[Passage]:
    heading = lead = ""
    for number, is_item, lines in _blocks(text, is_markdown):
        if mark := _HEADING.match(lines[0]):
            lines[0] = heading = lead = lines[0][mark.end() :]
        passage = Passage(tuple(lines), number, heading[:200], lead[-200:] if is_item else "")
        yield passage
        if not is_item and not mark:
            lead = passage.text if passage.text.rstrip("*_").endswith(":") or len(passage.text) < 30 else ""
        elif is_item and passage.text.rstrip("*_").endswith(":"):
            lead = ""  # It isn't known where the items under this one end.


def _blocks(text: str, is_markdown: bool) -> Iterator[tuple[int, bool, list[str]]]:
    first, is_item, is_open, in_list = 0, False, False, False
    lines: list[str] = []
    for number, raw in enumerate(_outside_fences(_lines_of(text, is_markdown)), 1):
        bullet = _BULLET.match(raw)
        line = _ESCAPE.sub("", " ".join(raw[bullet.end() if bullet else 0 :].split()))
        is_code = is_markdown and raw.startswith("    ") and not (is_open or in_list or bullet)
        if not line or is_code or _RULING.match(line):
            is_open = False
            continue
        stands_alone = line.startswith("|") or bool(_HEADING.match(line))
        starts_anew = _OWN_START.match(line) or (not is_markdown and _DATA_START.match(line))
        if bullet or stands_alone or starts_anew or not is_open:
            if lines:
                yield first, is_item, lines
            first, is_item, lines = number, bool(bullet), []
            in_list = is_item or (in_list and raw.startswith(" ")) or line.startswith("<")
        lines.append(line)
        is_open = not stands_alone
    if lines:
        yield first, is_item, lines


def _lines_of(text: str, is_markdown: bool) -> list[str]:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if is_markdown and (front := _FRONT_MATTER.match(text)):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    return text.split("\n")


def _outside_fences(lines: list[str]) -> Iterator[str]:
    """Every line, with those of code blocks and comments blanked, so that the numbering holds."""
    closing = ""
    for raw in lines:
        line = _QUOTE_MARKS.sub("", raw.expandtabs(4))
        bullet = _BULLET.match(line)
        bare = line[bullet.end() if bullet else 0 :].strip()
        if closing == "-->" or (not closing and bare.startswith("<!--")):
            _, end, line = line.partition("-->")
            closing = "" if end else "-->"
            yield line.strip()
        elif closing:
            closing = "" if bare.startswith(closing) and not bare.strip(closing[0]) else closing
            yield ""
        elif fence := _FENCE.match(bare):
            closing = fence[0]
            yield ""
        else:
            yield line
