"""Whether a sentence says what a rule says: by the rule's `wording`, or else by the words that they share."""

import re
from bisect import bisect_left, bisect_right
from functools import cache

from watchbill.rules.passages import passages_of
from watchbill.rules.rule import Rule

_NOT = "¬"
_NEGATION = re.compile(
    r"\b(?:(?:do|does|did|can|must|should|may|will|is|are|was|were|has|have) ?not|[a-z]{1,6}n't|dont|never|not|no|nor"
    r"|avoid(?:ing)?|refrain from|instead of|rather than|under no circumstances)\b(?!-)|[❌🚫]"
)
# "Don't forget to" and "don't hesitate to" forbid nothing.
_URGING = re.compile(rf"{_NOT} +(?:forget|hesitate|be afraid) to\b")
_VERDICT = re.compile(r"\b(?:is|are) (?:\w+ )?(?:forbidden|prohibited|banned|unacceptable)\b|¬ (?:allowed|acceptable)")
_ADDRESS = re.compile(r"https?://\S+|(?<=\])\([^) ]*\)")
_WORD = re.compile(rf"{_NOT}|[^\W_]+")
_GAP = r"(?: \S+){0,4}?"
_REACH = 170  # In characters. Words that are further apart seldom belong to one thought.

_PLAIN = frozenset(
    """a about after again agent all already also always an and any anything are as ask assistant at be been before
    being breach but by can code could did do does each else ever every file files first for from get had has have how
    if in instead into is it its just make may more must need new of on once one only or other our out own please
    project s same say shall should so some something such sure t than that the their them then there these they this
    those through to under unless until up use used user using was we were what when where which while who will with
    without would you your ¬""".split()
)
_SAME = {
    word: words.split()[0]
    for words in ("edit modify change alter touch rewrite", "delete remove drop erase", "add create introduce")
    for word in words.split()
}
_ENDING = re.compile(r"(?:i?ed|ing|ies|ions?|es|s|e|y)$")


class Saying:
    """A sentence as plain words. One that `judges`, as a rubric does, names a fault without saying "don't"."""

    def __init__(self, sentence: str, judges: bool = False) -> None:
        self.words = _plain(sentence)
        self.judges = judges or bool(_VERDICT.search(self.words))

    def quotes(self, rule: Rule) -> bool:
        return any(original.words == self.words for original in _originals(rule))

    def states(self, rule: Rule) -> bool:
        if self.quotes(rule):
            return True
        if rule.wording:
            return any(self._fits(groups) for groups in rule.wording)
        return self._overlaps(_originals(rule), rule.polarity == "prohibition")

    def _fits(self, groups: tuple[str, ...]) -> bool:
        places = []
        for group in groups:
            if not (found := [match.start() for match in _pattern(group, self.judges).finditer(self.words)]):
                return False
            places.append(found)
        return any(
            all(bisect_left(found, at - _REACH) < bisect_right(found, at + _REACH) for found in places)
            for at in places[0]
        )

    def _overlaps(self, originals: tuple["Saying", ...], forbids: bool) -> bool:
        if forbids and not self.judges and not any(sign in self.words for sign in (_NOT, " only ")):
            return False
        own = _telling(self.words)
        for theirs in (_telling(original.words) for original in originals):
            shared = len(own & theirs)
            if shared >= 2 and shared >= 0.6 * len(theirs) and shared >= (0.3 if shared > 2 else 0.6) * len(own):
                return True
        shared = len(own & frozenset().union(*(_telling(original.words) for original in originals)))
        return shared >= 3 and shared >= 0.7 * len(own)


def forbids_what_follows(lead: str) -> bool:
    """Whether a list under these words is one of things not to do."""
    words = _plain(lead).split()
    is_mixed = bool({"do", "dos", "always"} & set(words))  # "Do's and don'ts"
    is_short = len(words) <= 5 and bool({_NOT, "don", "forbidden", "prohibited"} & set(words))
    return not is_mixed and (is_short or _NOT in words[-2:])


def _plain(text: str) -> str:
    text = _NEGATION.sub(f" {_NOT} ", _ADDRESS.sub(" ", text.lower().replace("’", "'").replace("*", "")))
    return f" {' '.join(_WORD.findall(_URGING.sub('', text)))} "


@cache
def _pattern(group: str, judges: bool) -> re.Pattern[str]:
    parts = [part.split("|") for part in group.split(" ~ ")]
    if judges:
        parts = parts[1:] if _plain(parts[0][0]).strip() == _NOT else parts
    return re.compile(_GAP.join(f"(?:{'|'.join(map(_stem_pattern, stems))})" for stems in parts) or "(?= )")


def _stem_pattern(stem: str) -> str:
    return _plain(stem).rstrip() + ("(?= )" if stem.endswith(".") else r"\S*")


@cache
def _originals(rule: Rule) -> tuple[Saying, ...]:
    """The first sentence of each text. Later ones, such as "If it is wrong, say so", mean little alone."""
    texts = (rule.principle, rule.filled(rule.agent_face), rule.filled(rule.checker_face))
    firsts = (next(passage.sentences(), (0, ""))[1] for text in texts for passage in passages_of(text))
    return tuple(Saying(sentence) for sentence in firsts if sentence)


def _telling(words: str) -> frozenset[str]:
    return frozenset(_SAME_STEMS.get(stem := _stem(word), stem) for word in words.split() if word not in _PLAIN)


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word) if len(word) > 3 else word
    return (stem[:-1] if stem[-1:] == stem[-2:-1] else stem)[:6]


_SAME_STEMS = {_stem(word): _stem(first) for word, first in _SAME.items()}
