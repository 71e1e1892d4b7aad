"""What the work that is left depends on, however long ago it was learnt and whatever was verified since."""

from collections import deque
from collections.abc import Iterator

from watchbill.claims.steps import ask_of
from watchbill.events import Edit, Plan
from watchbill.patterns import regex
from watchbill.progress.brief.excerpts import excerpt
from watchbill.progress.moments import Called

_VALUE = regex(r"https?://\S|\b[A-Za-z_-]*+\d[\w-]{2}|[\w-]/[\w.-]|\w ?= ?\S|\w: \S")
_NAME = regex(r"`([^`\n]{3,60})`|\b(\w+(?:[_./]\w+)+|[a-z]+[A-Z]\w+)")
_KEPT_CHARACTERS = 2000
_KEPT_TEXTS = 20_000
_STEPS = 12


class Dependencies:
    def __init__(self) -> None:
        self._texts: deque[tuple[str, str]] = deque(maxlen=_KEPT_TEXTS)  # each with where it came from

    def called(self, called: Called) -> None:
        if called.result.ending in ("ok", "unknown") and not isinstance(called.call.action, Plan | Edit):
            self._texts.append((f"`{excerpt(called.text, 60)}`", called.result.output[:_KEPT_CHARACTERS]))

    def said(self, who: str, text: str) -> None:
        self._texts.append((who, text[:_KEPT_CHARACTERS]))

    def of(self, steps: list[str], is_plan: bool) -> list[str]:
        """For each step, the lines that share most of its words and hold a value, such as an id, a path or a port."""
        lowered = [(origin, text, f"{origin}\n{text}".lower()) for origin, text in self._texts]
        best = [sorted(_bearing_on(step, lowered), reverse=True)[: 2 if is_plan else 4] for step in steps[:_STEPS]]
        found = {lines[rank][2]: lines[rank][3] for rank in range(4) for lines in best if rank < len(lines)}
        return [f"From {origin}: {excerpt(line, 200)}" for line, origin in found.items()]


def _bearing_on(step: str, texts: list[tuple[str, str, str]]) -> Iterator[tuple[float, int, str, str]]:
    """Each line with its score and its age. A word that few texts hold counts for more."""
    names = {"".join(groups).lower() for groups in _NAME.findall(step[:1000])}
    terms = sorted(names)[:10] + sorted(ask_of(step).stems)[:30]
    holders = {term: sum(term in lowered for _, _, lowered in texts) for term in terms}
    weights = {term: (1 + (term in names)) / count**0.5 for term, count in holders.items() if count}
    seen = set()
    for position, (origin, text, lowered) in reversed(list(enumerate(texts))):
        if not (present := [term for term in weights if term in lowered]):
            continue
        about = origin.lower() if text.count("\n") < 3 else ""  # A short reply answers its command.
        for line in map(str.strip, text.split("\n")):
            shared = [term for term in present if term in line.lower() or term in about]
            is_close = len(shared) > 1 or not names.isdisjoint(shared) or (shared and holders[shared[0]] <= 2)
            if is_close and line not in seen and line not in step and step not in line and _VALUE.search(line[:300]):
                seen.add(line)
                yield sum(weights[term] for term in shared), position, line, origin
