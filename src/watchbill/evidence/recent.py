from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(dict[K, V]):
    """A mapping that forgets its oldest entries, so that a long run takes no more memory than a short one."""

    LIMIT = 200

    def __setitem__(self, key: K, value: V) -> None:
        self.pop(key, None)
        super().__setitem__(key, value)
        if len(self) > self.LIMIT:
            del self[next(iter(self))]
