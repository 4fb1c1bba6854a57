"""Names for the points or masks of one file."""

from collections.abc import Iterable


def distinct(labels: Iterable[str]) -> list[str]:
    """The labels, with its number in place of a blank one and after a repeated one."""
    names: dict[str, None] = {}
    for number, label in enumerate(labels, 1):
        # SimpleITK and JSON can both deliver lone surrogates, which cannot be printed or saved.
        name = " ".join(label.encode(errors="replace").decode().split()) or str(number)
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
