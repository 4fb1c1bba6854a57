"""The lungs of a scan, coarsely: where to search for nodules, and what to place them in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from ..errors import ScanError
from ..scans.boxes import bounding_box
from ..scans.ct_box import CtBox
from ..scans.scan import Scan
from ..scans.voxels import grown, grown_square, shrunk
from .sides import BODY_MM, TISSUE_HU, is_crop, split_sides

Mask = NDArray[np.bool_]

SPACING_MM = 3
MAX_EXTENT_MM = (800, 800, 2100)
"""Towards left, posterior and superior: the widest scanner, and a whole body."""
MAX_LUNG_LITRES = 15

AERATED_HU = -400
VOID_HU = -975
"""The air around a patient is darker than this, once its noise is averaged."""
GAS_HU = -910
"""Bowel gas is darker than this on average. So is emphysema, but vessels run through that."""
LEAST_VESSELS_PER_LITRE = 40
"""Counted slice by slice."""
GAS_IN_CROP_HU = -990
"""A small crop may show no vessel."""
LEAST_CORE_MM3 = 50_000
LEAST_CORE_SHARE = 0.005
"""Of the scan, where that is less than `LEAST_CORE_MM3`."""
MOST_OUTSIDE_SHARE = 0.3
"""Of what surrounds a piece of lung."""
LEAST_WALL_MM = 12
LEAST_WALLED_SHARE = 0.3
"""Of a section of lung, which has that much tissue both in front of it and behind it."""
BAY_MM = 36
"""The radius of the widest bay in a lung's outline that is filled, as a mass may have made it."""

NO_LUNGS = "No lungs were found in this scan. Give a CT of the chest, in Hounsfield units."

_WITHIN_SLICES = np.zeros((3, 3, 3), dtype=bool)
_WITHIN_SLICES[1] = ndimage.generate_binary_structure(2, 1)


@dataclass(frozen=True, eq=False)
class Lungs:
    """Masks on a coarse copy of the whole scan."""

    ct: CtBox
    """The scan at `SPACING_MM`."""
    aerated: Mask
    """The lungs' air, with the airways and without vessels or lesions."""
    parts: dict[str | None, Mask]
    """The `left` and `right` lung with all that lies in it; under None if a crop cannot tell."""

    @cached_property
    def mask(self) -> Mask:
        """Both lungs, with their vessels, hila, nodules and masses."""
        return np.logical_or.reduce(list(self.parts.values()))

    def values_at(self, voxels: NDArray, points_lps: ArrayLike) -> NDArray:
        """The nearest values of an array on this grid, for points that are one to a row."""
        index = np.rint(self.ct.to_index(points_lps)).astype(int)
        index = index.clip(0, np.array(voxels.shape) - 1)
        return voxels[tuple(index.T)]


def find_lungs(scan: Scan) -> Lungs:
    """Find the lungs in a whole chest, a slab or a crop.

    Args:
        scan: From `open_scan`.

    Returns:
        The lungs, with the lesions in them and against their walls.

    Raises:
        ScanError: The scan holds no lung, or is larger than any patient.
    """
    _check_extent(scan)
    ct = scan.whole_volume(SPACING_MM)
    aerated = _aerated_lung(ct)
    litres = np.count_nonzero(aerated) * SPACING_MM**3 / 1e6
    if litres > MAX_LUNG_LITRES:
        raise ScanError(
            f"The scan holds {litres:.0f} litres of lung, over the limit of {MAX_LUNG_LITRES}. "
            "Check the voxel size in its header."
        )
    parts = {}
    for side, part in split_sides(ct, aerated).items():
        parts[side] = _filled(part) & ct.covered
    return Lungs(ct, aerated, parts)


def _check_extent(scan: Scan) -> None:
    low, high = scan.bounds_lps
    extent_mm = np.subtract(high, low)
    if (extent_mm > MAX_EXTENT_MM).any():
        extent = " x ".join(f"{side:.0f}" for side in extent_mm)
        limit = " x ".join(map(str, MAX_EXTENT_MM))
        raise ScanError(
            f"The scan spans {extent} mm, over the limit of {limit} mm for finding the lungs. "
            "If its header is right, crop it to the chest."
        )


def _aerated_lung(ct: CtBox) -> Mask:
    air = (ct.hu < AERATED_HU) & ct.covered
    outside = np.zeros_like(air)
    gas_hu = GAS_IN_CROP_HU
    if not is_crop(ct):
        outside = _air_outside(ct)
        gas_hu = GAS_HU
    air &= ~outside
    walled = air & _between_walls(ct)
    pieces, count = ndimage.label(walled)

    # A piece's core is clear of its walls' partial volume.
    cores = shrunk(walled)
    core_sizes = np.bincount(pieces[cores], minlength=count + 1)
    core_sums = np.bincount(pieces[cores], ct.hu[cores], minlength=count + 1)
    least_size = min(LEAST_CORE_MM3 / SPACING_MM**3, LEAST_CORE_SHARE * air.size)

    lung = np.zeros_like(air)
    largest_size = 0
    for number in np.argsort(-core_sizes):
        size = core_sizes[number]
        if size < max(largest_size / 50, 1) or (size < least_size and not largest_size):
            break
        piece = _whole_sections(pieces == number, air)
        is_gas = core_sums[number] / size < gas_hu and not _has_vessels(piece)
        if piece.any() and not is_gas and _is_in_body(piece, outside):
            lung |= piece
            largest_size = max(largest_size, size)
    if not largest_size:
        raise ScanError(NO_LUNGS)
    return lung


def _air_outside(ct: CtBox) -> Mask:
    """The air that reaches the edge of its slice. Lung that does so is too dense to be taken."""
    void = ndimage.uniform_filter(ct.hu, (1, 3, 3)) < VOID_HU
    pieces, count = ndimage.label(void, _WITHIN_SLICES)
    at_edge = np.zeros(count + 1, dtype=bool)
    at_edge[pieces[:, [0, -1]]] = True
    at_edge[pieces[:, :, [0, -1]]] = True
    at_edge[0] = False
    return grown(at_edge[pieces], 2) & (ct.hu < AERATED_HU)


def _has_vessels(piece: Mask) -> bool:
    others = np.pad(~piece, ((0, 0), (1, 1), (1, 1)), constant_values=True)
    _, count = ndimage.label(others, _WITHIN_SLICES)
    holes = count - len(piece)
    litres = np.count_nonzero(piece) * SPACING_MM**3 / 1e6
    return holes >= max(LEAST_VESSELS_PER_LITRE * litres, 10)


def _between_walls(ct: CtBox) -> Mask:
    """What has body in front of it and behind it; in a narrow scan, everything.

    This leaves out the foam of a table, which is as dense as lung, and parts the airways from the
    air around the patient at the mouth.
    """
    if min(ct.hu.shape[1:]) * SPACING_MM < BODY_MM:
        return ct.covered
    in_front = np.cumsum(ct.hu > TISSUE_HU, axis=1, dtype=np.int16)
    behind = in_front[:, -1:] - in_front
    return np.asarray(np.minimum(in_front, behind) * SPACING_MM >= LEAST_WALL_MM)


def _whole_sections(piece: Mask, air: Mask) -> Mask:
    """In each slice, the air that the piece is a fair part of: the field of view may cut a wall off."""
    sections, count = ndimage.label(air, _WITHIN_SLICES)
    sizes = np.bincount(sections[air], minlength=count + 1)
    sizes_in_piece = np.bincount(sections[piece], minlength=count + 1)
    return np.asarray((sizes_in_piece > LEAST_WALLED_SHARE * sizes)[sections])


def _is_in_body(piece: Mask, outside: Mask) -> bool:
    around = grown(piece, 3) & ~piece
    return bool(np.count_nonzero(around & outside) <= MOST_OUTSIDE_SHARE * np.count_nonzero(around))


def _filled(lung: Mask) -> Mask:
    """One lung with its holes and bays, by closing it with a rounded cube."""
    box = bounding_box(lung)
    assert box is not None
    steps = BAY_MM // SPACING_MM
    square_steps = steps // 3
    padded = np.pad(lung[box], steps + 1)
    wide = grown_square(grown(padded, steps - square_steps), square_steps)
    pieces, _ = ndimage.label(~wide)
    around = pieces == pieces[0, 0, 0]
    around = grown_square(grown(around, steps - square_steps), square_steps)
    filled = np.zeros_like(lung)
    filled[box] = ~around[(slice(steps + 1, -steps - 1),) * 3]
    return filled
