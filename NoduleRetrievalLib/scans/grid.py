"""Where voxels lie: parallel slices at their true positions, evenly spaced or not, tilted or not."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ALIGNED_MM = 1e-3
"""A grid counts as lying along the patient's axes if it strays less than this over its whole extent."""
REGULAR_MM = 0.02
"""Slices count as evenly stacked if none is further than this from its place in an even stack."""


def corners(low: ArrayLike, high: ArrayLike) -> Floats:
    """The eight corners of a box, one to a row."""
    return np.array(list(itertools.product(*zip(np.asarray(low), np.asarray(high), strict=True))), dtype=float)


@dataclass(frozen=True, eq=False)
class Grid:
    """Indices are column, row and slice, and may be fractional or lie outside."""

    size_ijk: tuple[int, int, int]
    steps_lps: Floats
    """Two rows: from one column to the next, and from one row to the next."""
    slices_lps: Floats
    """The first voxel of each slice, in order through the stack; at least two."""

    @classmethod
    def of(cls, image: sitk.Image) -> "Grid":
        """The grid of a 3D image."""
        size = image.GetSize()
        steps = (np.array(image.GetDirection()).reshape(3, 3) * image.GetSpacing()).T
        return cls(size, steps[:2], image.GetOrigin() + np.arange(max(size[2], 2))[:, None] * steps[2])

    @cached_property
    def normal(self) -> Floats:
        """The unit normal of the slices, pointing from the first to the last."""
        (a, b, c), (d, e, f) = self.steps_lps.tolist()
        normal = np.array([b * f - c * e, c * d - a * f, a * e - b * d])
        return normal / np.copysign(np.sqrt(normal @ normal), normal @ (self.slices_lps[-1] - self.slices_lps[0]))

    @cached_property
    def depths_mm(self) -> Floats:
        """Each slice's distance along the normal, rising."""
        return self.slices_lps @ self.normal

    @cached_property
    def lowest_lps(self) -> Floats:
        """The lowest corner of the box around the voxel centres."""
        edges = self.steps_lps * (np.array(self.size_ijk[:2]) - 1)[:, None]
        return self.slices_lps[: self.size_ijk[2]].min(axis=0) + np.minimum(edges, 0).sum(axis=0)

    @cached_property
    def patient_axes(self) -> tuple[int, ...] | None:
        """For columns, rows and slices, the LPS axis that they run along; None if oblique or tilted."""
        extents = np.abs(self.steps_lps) * np.array(self.size_ijk[:2])[:, None]
        extents = np.vstack([extents, np.ptp(self.slices_lps, axis=0)])
        return tuple(extents.argmax(axis=1).tolist()) if np.count_nonzero(extents > ALIGNED_MM) == 3 else None

    @cached_property
    def slice_step_lps(self) -> Floats | None:
        """The step between slices, if they are evenly spaced and not sheared."""
        step = self.normal * (self.depths_mm[-1] - self.depths_mm[0]) / (len(self.depths_mm) - 1)
        even = self.slices_lps[0] + np.arange(len(self.depths_mm))[:, None] * step
        return step if np.abs(even - self.slices_lps).max() < REGULAR_MM else None

    @cached_property
    def _to_column_and_row(self) -> Floats:
        return np.linalg.inv(np.vstack([self.steps_lps, self.normal]))[:, :2]

    def to_lps(self, index_ijk: ArrayLike) -> Floats:
        """Indices, one or many, as positions."""
        index = np.asarray(index_ijk, dtype=float)
        below = np.clip(np.floor(index[..., 2]), 0, len(self.slices_lps) - 2).astype(int)
        first, second = self.slices_lps[below], self.slices_lps[below + 1]
        return first + (index[..., 2] - below)[..., None] * (second - first) + index[..., :2] @ self.steps_lps

    def to_index(self, point_lps: ArrayLike) -> Floats:
        """Positions, one or many, as indices."""
        points = np.asarray(point_lps, dtype=float)
        depth = points @ self.normal
        below = np.searchsorted(self.depths_mm[1:-1], depth)
        part = (depth - self.depths_mm[below]) / (self.depths_mm[below + 1] - self.depths_mm[below])
        first = self.slices_lps[below]
        index = np.empty_like(points)
        index[..., :2] = (points - first - part[..., None] * (self.slices_lps[below + 1] - first)) @ (
            self._to_column_and_row
        )
        index[..., 2] = below + part
        return index

    def inside(self, index_ijk: Floats) -> NDArray[np.bool_]:
        """For each component of the indices, whether it falls in a voxel."""
        return (index_ijk >= -0.5 - 1e-6) & (index_ijk <= np.array(self.size_ijk) - 0.5 + 1e-6)
