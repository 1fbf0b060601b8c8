"""Numbers and lists in sentences."""

from collections.abc import Iterable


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


def distance(value: float | None) -> str:
    """A distance in a few digits, whatever the metric's scale."""
    if value is None or value == float("inf"):
        return "none"
    return f"{value:.0f}" if value >= 1000 else f"{value:.3f}"
