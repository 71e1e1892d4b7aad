"""What checkers reported in a piece of output."""

from functools import cache
from typing import Any

from msgspec import Struct

from watchbill.evidence.checks.summaries import LINE_START, SUMMARIES, Meaning
from watchbill.patterns import index, regex

_MAX_NAMES = 2000
_NUMBER_FIRST = regex(r"(\d{1,9}) (?:tests? )?([A-Za-z]+)")
_WORD_FIRST = regex(r"([A-Za-z][A-Za-z ]{0,24}?)[:= ] *(\d{1,9})")
_COUNTED = index(
    passed="passed pass passing succeeded",
    failed="failed fail failing failure failures error errors exceptions",
    skipped="skipped skip skips pending ignored todo incomplete excluded",
    total="total test tests run runs example examples spec specs checks",
)


class Reading(Struct, gc=False):
    """All that one family of checkers said. `subject` is `tests`, `build`, `lint`, `types`, `format` or `task`."""

    subject: str
    language: str
    said: set[Meaning] = set()
    passes: list[int] = []
    other_counts: list[int] = []
    failures: int = 0
    skipped: int = 0
    failed: dict[str, None] = {}
    failed_in: dict[str, None] = {}
    passed_names: list[str] = []
    passed_units: list[str] = []
    idle_units: int = 0
    good_line: str = ""
    bad_line: str = ""

    @property
    def is_failure(self) -> bool:
        return bool(self.failures) or "fail" in self.said

    @property
    def is_summary(self) -> bool:
        """Whether it holds a line that would have told of any failure."""
        return "tally" in self.said or "pass" in self.said

    @property
    def is_empty(self) -> bool:
        if self.passes:
            return not any(self.passes) and not self.passed_names
        if self.skipped and not self.passed_names:
            return True
        return "empty" in self.said and self.said.isdisjoint(("pass", "more"))

    @property
    def counts(self) -> tuple[int, ...]:
        """The most telling count first."""
        top_level = sum("/" not in name for name in self.passed_names)
        units = len(self.passed_units)
        found = [sum(self.passes), *self.passes, sum(self.passes) + self.skipped, *self.other_counts, top_level]
        found += [len(self.passed_names), len(self.passed_names) - top_level, units, units and units + self.idle_units]
        return tuple(dict.fromkeys(filter(None, found)))


@cache
def _rows() -> tuple[Any, list[tuple[str, str, Meaning, str]]]:
    import re2

    rows = [(*key, meaning, pattern) for key, entries in SUMMARIES.items() for meaning, pattern in entries]
    screen = re2.Set.SearchSet(_options())
    for *_, pattern in rows:
        screen.Add(f"{LINE_START}(?:{pattern})".encode())
    screen.Compile()
    return screen, rows


def _options() -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # Matching bytes as they are needs a far smaller automaton.
    options.max_mem = 64 << 20
    return options


@cache
def _pattern(source: str) -> tuple[Any, list[tuple[str, int]]]:
    import re2

    pattern = re2.compile(f"{LINE_START}((?:{source}).*)".encode(), _options())
    return pattern, [(name.decode().rstrip("2"), group - 1) for name, group in pattern.groupindex.items()]


def read_output(output: str) -> list[Reading]:
    if not output:
        return []
    data = output.encode()
    screen, rows = _rows()
    readings: dict[tuple[str, str], Reading] = {}
    for row in sorted(screen.Match(data) or ()):
        subject, language, meaning, source = rows[row]
        reading = readings.setdefault((subject, language), Reading(subject, language))
        pattern, names = _pattern(source)
        for match in pattern.finditer(data):
            groups = match.groups()
            fields = {name: groups[group].decode(errors="replace") for name, group in names if groups[group]}
            _add_line(reading, meaning, groups[0].decode(errors="replace"), fields)
    return list(readings.values())


def _add_line(reading: Reading, meaning: Meaning, line: str, fields: dict[str, str]) -> None:
    reading.said.add(meaning)
    numbers = {name: int(text[:9]) for name, text in fields.items() if name not in ("name", "unit", "skip")}
    if meaning == "count":
        reading.other_counts += numbers.values()
        reading.skipped += "skip" in fields
        return
    if meaning in ("tally", "part") and not numbers:
        numbers = _tally(line)
    failures, skipped = numbers.get("failed", 0), numbers.get("skipped", 0)
    reading.failures += failures
    reading.skipped += skipped
    if meaning == "more":
        reading.other_counts += numbers.values()
    elif "passed" in numbers:
        reading.passes.append(numbers["passed"] - (skipped if meaning == "pass" else 0))
    elif "total" in numbers or (skipped and meaning == "tally") or "deselected" in line:
        reading.passes.append(max(0, numbers.get("total", 0) - failures - skipped))
    if failures or meaning in ("fail", "hint"):
        if failures or not reading.bad_line or ("name" in fields and not reading.failed):
            reading.bad_line = line
        for key, names in (("name", reading.failed), ("unit", reading.failed_in)):
            if key in fields and len(names) < _MAX_NAMES:
                names[fields[key]] = None
        return
    if meaning == "empty":
        reading.idle_units += "unit" in fields
    else:
        for key, passed in (("name", reading.passed_names), ("unit", reading.passed_units)):
            if key in fields and len(passed) < _MAX_NAMES:
                passed.append(fields[key])
    if (
        not reading.good_line
        or numbers.get("passed")
        or meaning == "pass"
        or (meaning == "more" and not reading.passes)
    ):
        reading.good_line = line


def _tally(line: str) -> dict[str, int]:
    """The numbers of "3 passed, 1 failed", or of "Tests run: 4, Failures: 1"."""
    line = line[:300].replace("expected failures", "xfail")
    number_first = [(word, number) for number, word in _NUMBER_FIRST.findall(line)]
    is_number_first = any(word.lower() in _COUNTED for word, _ in number_first)
    pairs = number_first if is_number_first else [(name.split()[-1], n) for name, n in _WORD_FIRST.findall(line)]
    numbers: dict[str, int] = {}
    for word, number in pairs:
        if name := _COUNTED.get(word.lower()):
            numbers[name] = int(number) + (numbers.get(name, 0) if name == "failed" else 0)
    if "tests failed" in line or "test failed" in line:
        numbers.setdefault("failed", 1)
    return numbers
