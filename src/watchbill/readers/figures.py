"""Token counts, costs and times. They back no claim, so an odd one costs only itself and never its record."""

from datetime import UTC, datetime
from typing import Any

# What may stand where an object of figures belongs.
Odd = str | float | bool | list[Any] | None

_LARGEST = 1 << 64
_MILLISECONDS_FROM = 1e11  # As seconds this is in the year 5138, and as milliseconds in 1973.


def number_of(value: object) -> float | None:
    """100, 100.0 and "100" are one number. None for whatever is no amount."""
    if isinstance(value, str):
        try:
            value = int(value) if value.isdecimal() else float(value)
        except ValueError:
            return None
    return value if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _LARGEST else None


def count_of(value: object, otherwise: int = 0) -> int:
    if type(value) is int and 0 <= value < _LARGEST:
        return value
    return otherwise if (number := number_of(value)) is None else round(number)


def cost_of(value: object) -> float | None:
    """Clients write 0 when they know no price, as under a subscription."""
    return float(cost) if (cost := number_of(value)) and cost < 1e9 else None


def time_of(value: object) -> str:
    """ISO 8601 text, from that or from Unix seconds or milliseconds. Empty for anything else."""
    if type(value) is str and (value[4:5] == "-" or value[8:9] == "T"):
        return value
    if not (number := number_of(value)):
        return ""
    try:
        return datetime.fromtimestamp(number if number < _MILLISECONDS_FROM else number / 1000, UTC).isoformat()
    except (ValueError, OverflowError, OSError):
        return ""
