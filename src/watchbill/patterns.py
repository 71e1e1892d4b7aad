"""Tables that cost nothing until they are used: a short audit's time is mostly start-up."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)
        return found


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern that is compiled on its first use."""
    return cast("re.Pattern[str]", _Deferred(source, flags))


NAME_WORDS = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # in snake_case, camelCase or prose


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def index(**groups: str) -> dict[str, str]:
    """Map each word to the name of its group."""
    return {word: name for name, text in groups.items() for word in text.split()}
