"""Names for the points or masks of one file."""

from collections.abc import Iterable


def one_line(label: str) -> str:
    """The label with single spaces for line breaks, control characters and whatever else cannot be printed."""
    return " ".join("".join(c if c.isprintable() else " " for c in label).split())


def distinct(labels: Iterable[str]) -> list[str]:
    """The labels, with its number in place of a blank one and after a repeated one, in whatever letter case."""
    names: dict[str, str] = {}
    for number, label in enumerate(labels, 1):
        name = one_line(label) or str(number)
        while name.casefold() in names:
            name = f"{name} ({number})"
        names[name.casefold()] = name
    return list(names.values())
