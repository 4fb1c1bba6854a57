"""Calcium in a nodule, and its pattern, on a 1 mm grid.

Noise, the overshoot of a sharp kernel, contrast in a vessel and a neighbouring rib all pass 200 HU
too. So a bright piece counts only if its peak stands clear of the noise, and it ends in the nodule.
"""

import numpy as np
from numpy.typing import NDArray

from ..scans.voxels import grown, numbered_pieces, shrunk
from .density import equivalent_diameter

CALCIUM_HU = 200
PEAK_HU = 230
"""What a piece reaches after light smoothing, on a scan without noise."""
PEAK_NOISE_SDS = 3
PATTERN_PEAK_HU = 400
"""A benign pattern ends follow-up, so only unmistakable calcium gets a pattern."""
FOREIGN_PEAK_SHARE = 0.7
"""A piece that is this bright outside the nodule too is a vessel or a bone."""
SOFT_TISSUE_HU = -200
LEAST_SOLID_SHARE = 0.3
LEAST_CENTRAL_SHARE = 0.03
"""Of the volume: a tenth of the cross-section."""
LEAST_POPCORN_SHARE = 0.15
LEAST_POPCORN_PIECES = 3
OFF_CENTRE_RADII = 0.3
RING_CONTRAST = 0.7
"""By how much more of a ring is calcified than of some shell within it."""


def calcium_of(hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The mask's calcified voxels. The arrays need a margin of a few voxels around it."""
    calcium = np.zeros_like(mask)
    if hu[mask].max() <= PEAK_HU:
        return calcium
    least_peak_hu = PEAK_HU + PEAK_NOISE_SDS * _noise_sd(hu)
    peaks = mask & (_lightly_smoothed(hu) > least_peak_hu)
    pieces = numbered_pieces(hu > CALCIUM_HU)
    outside = ~grown(mask)
    peak_inside = _brightest_of_pieces(pieces, hu, mask)
    peak_outside = _brightest_of_pieces(pieces, hu, outside)
    counted = np.zeros(len(peak_inside), bool)
    counted[pieces[peaks]] = True
    counted &= peak_outside < FOREIGN_PEAK_SHARE * peak_inside
    counted[0] = False
    return counted[pieces] & mask


def pattern_of(
    hu: NDArray[np.float32],
    mask: NDArray[np.bool_],
    calcium: NDArray[np.bool_],
) -> str | None:
    """LIDC's word for the pattern of the calcium; None if there is too little to tell."""
    if not calcium.any() or hu[calcium].max() < PATTERN_PEAK_HU:
        return None
    tissue = mask & (hu > SOFT_TISSUE_HU)
    tissue_count = np.count_nonzero(tissue)
    calcium_count = np.count_nonzero(calcium)
    share = calcium_count / tissue_count
    # Blur puts a skin of middling values around any calcium. Real soft tissue is thicker.
    soft = tissue & ~calcium
    thick_soft_count = np.count_nonzero(shrunk(soft))

    centre = np.argwhere(tissue).mean(axis=0)
    radius_mm = equivalent_diameter(int(tissue_count)) / 2
    offset_mm = np.linalg.norm(np.argwhere(calcium).mean(axis=0) - centre)
    if offset_mm > OFF_CENTRE_RADII * radius_mm:
        return "non-central"
    ring_shares = _ring_shares(tissue, calcium, centre)
    fullest_further_out = np.maximum.accumulate(ring_shares[::-1])[::-1]
    if (fullest_further_out - ring_shares).max() > RING_CONTRAST:
        return "laminated"
    if share > LEAST_SOLID_SHARE and thick_soft_count < 0.02 * calcium_count:
        return "solid"
    piece_count = numbered_pieces(calcium).max()
    if piece_count >= LEAST_POPCORN_PIECES and share >= LEAST_POPCORN_SHARE:
        return "popcorn"
    if ring_shares[0] > 0.5 and share >= LEAST_CENTRAL_SHARE:
        return "central"
    return None


def _ring_shares(
    tissue: NDArray[np.bool_], calcium: NDArray[np.bool_], centre: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The calcified share of each shell around the centre that holds voxels, from the inside."""
    distances_mm = np.linalg.norm(np.argwhere(tissue) - centre, axis=1)
    rings = np.maximum(distances_mm, 1).astype(int)
    counts = np.bincount(rings)
    calcified = np.bincount(rings, weights=calcium[tissue])
    return calcified[counts > 0] / counts[counts > 0]


def _brightest_of_pieces(
    pieces: NDArray[np.uint32], hu: NDArray[np.float32], where: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """For each piece's number, its highest HU there, or 0."""
    brightest = np.zeros(pieces.max() + 1, np.float32)
    chosen = where & (pieces > 0)
    np.maximum.at(brightest, pieces[chosen], hu[chosen])
    return brightest


def _noise_sd(hu: NDArray[np.float32]) -> float:
    """From the median of the differences across each square of four pixels, which edges spare."""
    differences = np.diff(np.diff(hu, axis=1), axis=2)
    return float(np.median(np.abs(differences)) / 0.6745 / 2)


def _lightly_smoothed(hu: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each pixel with an eighth of each of its four neighbours in the slice."""
    padded = np.pad(hu, [(0, 0), (1, 1), (1, 1)], mode="edge")
    neighbours = padded[:, :-2, 1:-1] + padded[:, 2:, 1:-1]
    neighbours += padded[:, 1:-1, :-2] + padded[:, 1:-1, 2:]
    return np.asarray(hu / 2 + neighbours / 8, np.float32)
