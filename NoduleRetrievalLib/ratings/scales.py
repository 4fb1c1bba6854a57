"""LIDC's nine characteristics and the words for their grades."""

from collections.abc import Mapping
from dataclasses import dataclass

Ratings = Mapping[str, tuple[int | None, ...]]
"""For each characteristic that was rated, one grade for each reader; None where it is missing."""


@dataclass(frozen=True)
class Scale:
    """One characteristic. Grade n is described by `words[n - 1]`."""

    key: str
    title: str
    words: tuple[str, ...]
    ordinal: bool = True
    """False where the grades are categories, which are never averaged."""

    def word(self, grade: int | None) -> str:
        """The grade in the scale's words."""
        return "not rated" if grade is None else self.words[grade - 1]


SCALES = {
    scale.key: scale
    for scale in (
        Scale(
            "subtlety",
            "Subtlety",
            ("extremely subtle", "moderately subtle", "fairly subtle", "moderately obvious", "obvious"),
        ),
        Scale("internal_structure", "Internal structure", ("soft tissue", "fluid", "fat", "air"), ordinal=False),
        Scale(
            "calcification",
            "Calcification",
            ("popcorn", "laminated", "solid", "non-central", "central", "absent"),
            ordinal=False,
        ),
        Scale("sphericity", "Sphericity", ("linear", "ovoid/linear", "ovoid", "ovoid/round", "round")),
        Scale("margin", "Margin", ("poorly defined", "near poorly defined", "medium", "near sharp", "sharp")),
        Scale("lobulation", "Lobulation", ("none", "nearly none", "medium", "near marked", "marked")),
        Scale("spiculation", "Spiculation", ("none", "nearly none", "medium", "near marked", "marked")),
        Scale("texture", "Texture", ("non-solid", "non-solid/mixed", "part-solid", "solid/mixed", "solid")),
        Scale(
            "malignancy",
            "Malignancy",
            ("highly unlikely", "moderately unlikely", "indeterminate", "moderately suspicious", "highly suspicious"),
        ),
    )
}

ORDINAL = tuple(key for key, scale in SCALES.items() if scale.ordinal)
APPEARANCE = tuple(key for key in ORDINAL if key != "malignancy")
CALCIFICATION_ABSENT = 6
