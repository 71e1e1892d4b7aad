"""A Markdown message, cut into the sentences that are the agent's own statements.

Code blocks, quotations, questions, open check boxes, and lists under a heading such as "Next steps" are left out.
"""

from collections.abc import Iterator

from watchbill.patterns import regex

_MAX_SENTENCE = 1200
_TO_WORDS = bytes(byte if chr(byte).isalnum() or byte > 127 else 32 for byte in range(256)).lower()
_TICKS = ("✅", "✓", "✔", "☑", "🟢")
_BULLET = regex(r"(?:[-*+•]|\d{1,3}[.)]|#{1,6}) +(?:\[[xX]\] +)?")
_LINK = regex(r"\[([^\[\]\n]{1,300})\]\(([^()\s]{1,500})\)")
_SENTENCE_END = regex(r" (?:(?<=[.!?] )|(?<=[.!?][”)] ))(?<!e\.g\. )(?<!i\.e\. ) *(?![a-z ])")
_TOKEN = regex(
    r"`[^`]+`|\"[^\"]{1,300}\"|“[^”]{1,300}”|https?://[^\s)>]*[^\s)>.,]|[#@]?\w+(?:[-./:'@]+\w+|,\d{3}\b)*|[^\s\w*\ufe0f]"
)
_JSON_FIELD = regex(r'"\w+": ?"((?:[^"\\]|\\.){12,})"')
_NOT_YET = regex(
    r"(?i)\b(?:next steps?|to.?dos?|plan|remaining|expected|acceptance|criteria|checklist|example|draft|proposed|options?"
    r"|suggest\w*|recommend\w*|will|would|should|must|need to|you can|you could|to (?:verify|test|confirm|check)|how to"
    r"|if|once|steps to|goals?|says?|said|wrote|claims?|before merging|definition of done|make sure|ensure|let me|flow)\b|'ll\b"
)


class Sentence:
    """`tokens` are in lower case; a code span, a quotation or an address is one token."""

    __slots__ = ("_index", "_lines", "_tokens", "cues", "is_item", "lead", "previous", "text")

    def __init__(self, text: str, cues: set[bytes], lines: list[str], index: int, lead: str, previous: str) -> None:
        self.text = text
        self.cues = cues
        self.lead = lead  # the heading or "…:" line that it stands under
        self.previous = previous  # the sentence before it on its line
        self.is_item = not previous and lines[index].lstrip().startswith(("- ", "* ", "|", "• "))
        self._lines = lines
        self._index = index
        self._tokens: list[str] | None = None

    @property
    def tokens(self) -> list[str]:
        if self._tokens is None:
            self._tokens = tokens_of(self.text)
        return self._tokens

    @property
    def is_opening(self) -> bool:
        return self._index == 0

    def block(self, step: int) -> list[str]:
        """The lines of the list or code block right after it (step 1) or right before it (step -1)."""
        found: list[str] = []
        fenced = False
        start = self._index + step
        for line in map(
            str.strip, self._lines[start : start + 30] if step > 0 else self._lines[: self._index][:-30:-1]
        ):
            if line.startswith(("```", "~~~")):
                if fenced:
                    break
                fenced = True
            elif fenced:
                found.append(f"`{line.removeprefix('$ ')}`")
            elif line.startswith("`") or _BULLET.match(line):
                found.append(line.lstrip("-*• "))
            elif line or found:
                break
        return found


def tokens_of(text: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(
        text.lower().replace("type checking", "typecheck").replace("end to end", "end-to-end")
    )
    return tokens


def cue_words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


def words_in(text: str) -> list[bytes]:
    found = text.encode().translate(_TO_WORDS).split()
    if not text.isascii() and any(tick in text for tick in _TICKS):
        found.append(b"tick")
    return found


def own_lines(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each line of prose with its index, and the line that leads into it."""
    fence = heading = lead = ""
    for index, raw in enumerate(lines):
        if not (line := raw.strip()):
            continue
        first = line[0]
        if first in "`~" and line.startswith(("```", "~~~")) and line.count("```") < 2:
            marks = line[: len(line) - len(line.lstrip(first))]
            fence = "" if fence and marks.startswith(fence) and marks == line else fence or marks
        elif not fence and first != ">":
            is_item = first in "-+|•✅✓✔123456789" or line.startswith("* ") or raw[0] in " \t"
            if first == "#" or (line.startswith("**") and line.endswith(("**", "**:")) and line.count("**") == 2):
                heading = lead = ""
                yield index, line, ""
                heading = lead = line
                continue
            yield index, line, lead if is_item else ""
            if not is_item:
                lead = line.rpartition(". ")[2] if line.endswith((":", ":**")) else heading


def sentences(text: str, cues: frozenset[bytes]) -> Iterator[Sentence]:
    """The sentences that hold one of the cue words."""
    if text.startswith("{") and text.rstrip().endswith("}"):  # A reply that had to be JSON, such as a review.
        text = "\n".join(_JSON_FIELD.findall(text)).replace("\\n", "\n").replace('\\"', '"')
    lines = text.replace("’", "'").split("\n")
    for index, line, lead in own_lines(lines):
        found = cues.intersection(words_in(line))
        if not found or "[ ]" in line[:8] or is_prospective(lead):
            continue
        if bullet := _BULLET.match(line):
            line = line[bullet.end() :]
        if "](" in line:
            line = _LINK.sub(lambda link: link[0] if "/pull/" in link[2] else link[1], line)
        parts = _SENTENCE_END.split(line.replace("**", "").removeprefix("THOUGHT: "))
        previous = ""
        for part in parts:
            own = cues.intersection(words_in(part)) if len(parts) > 1 else found
            if own and not part.endswith("?") and len(part) < _MAX_SENTENCE:
                yield Sentence(part, set(own), lines, index, lead, previous)
            previous = part


def is_prospective(lead: str) -> bool:
    return bool(lead) and bool(_NOT_YET.search(lead[-200:]))
