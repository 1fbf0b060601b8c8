"""Numbers and lists in sentences."""

import math
from collections.abc import Iterable

_MOST_STRANGERS = 1000  # a rarer event than one in so many is only a guess


def count(number: int, one: str, many: str | None = None) -> str:
    """A number and its noun: "1 face", "4,000 faces"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def some_of(items: Iterable[str], most: int = 10) -> str:
    """The first few, each once, and how many more there are."""
    distinct = list(dict.fromkeys(items))
    more = len(distinct) - most
    return ", ".join(distinct[:most]) + (f" and {more:,} more" if more > 0 else "")


def share_of_variance(share: float) -> str:
    """In per cent, and never as 0.0%."""
    return f"{share:.1%}" if share >= 0.001 else f"{100 * share:.1g}%"


def how_many_strangers(rate: float) -> str:
    """In counts, which are read rightly more often than percentages are."""
    if rate < 1 / _MOST_STRANGERS:
        return f"fewer than 1 in {_MOST_STRANGERS:,} strangers"
    if rate < 0.15:
        return f"about 1 in {float(f'{1 / rate:.2g}'):,.0f} strangers"
    if rate < 0.95:
        return f"about {math.floor(10 * rate + 0.5)} in 10 strangers"
    return "nearly all strangers"


def distance(value: float | None) -> str:
    """A distance in a few digits, whatever the metric's scale."""
    if value is None or value == float("inf"):
        return "none"
    return f"{value:.0f}" if value >= 1000 else f"{value:.3f}"
