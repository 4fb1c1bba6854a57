"""Dividing a cohort by nodule type, size and slice thickness."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..choices import NODULE_TYPES
from ..ratings.combine import type_from_texture
from .cohort import Cohort
from .intervals import Floats

Stratum = tuple[str, NDArray[np.bool_]]

DIAMETER_EDGES_MM = (5, 10, 20)
THIN_SLICES_MM = 1.25


def types_of(cohort: Cohort) -> list[str | None]:
    """Each nodule's type by its readers' texture ratings."""
    return [type_from_texture(subject.ratings.get("texture", ())) for subject in cohort.subjects]


def strata_of(cohort: Cohort, volumes_mm3: Floats) -> Iterator[Stratum]:
    """Named parts of the cohort. Size is the equivalent diameter. Empty parts are left out."""
    small, middle, large = DIAMETER_EDGES_MM
    sizes = (f"under {small} mm", f"{small} to {middle} mm", f"{middle} to {large} mm", f"{large} mm and over")
    bins = np.digitize(np.cbrt(6 * volumes_mm3 / np.pi), DIAMETER_EDGES_MM)
    slices = (f"slices to {THIN_SLICES_MM} mm", f"slices over {THIN_SLICES_MM} mm")
    thicknesses = (subject.thickness_mm for subject in cohort.subjects)
    yield from by_label(NODULE_TYPES, types_of(cohort))
    yield from by_label(
        sizes, [sizes[at] if volume > 0 else None for at, volume in zip(bins, volumes_mm3, strict=True)]
    )
    yield from by_label(slices, [slices[mm > THIN_SLICES_MM] if mm else None for mm in thicknesses])


def by_label(names: Sequence[str], labels: Sequence[str | None]) -> Iterator[Stratum]:
    """The cases that bear each name, if any do."""
    return ((name, np.array([label == name for label in labels])) for name in names if name in labels)
