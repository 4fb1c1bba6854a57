"""Where the network looks: a window in a volume of interest, and a click in it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MARGIN_MM = 5
SIDE_STEP_MM = 8
"""The network halves a window three times."""
SMALLEST_SIDE_MM = 16
ROOMY_EXTENT_MM = 9
"""A longer outline shrinks to fit the smallest window, and then depends on the click."""
LARGEST_SIDE_MM = 40
"""Of the windows that it was trained on."""


class Window(NamedTuple):
    """A cube of voxels inside a volume of interest."""

    corner: tuple[int, ...]
    side: int

    @classmethod
    def at(cls, centre_zyx: NDArray[Any], side: int, shape: tuple[int, ...]) -> "Window":
        """The window nearest that centre which fits in an array of that shape."""
        corner = np.floor(centre_zyx).astype(int) + 1 - side // 2
        fitting = np.clip(corner, 0, np.array(shape) - side)
        return cls(tuple(fitting.tolist()), side)

    @property
    def box(self) -> tuple[slice, ...]:
        """Cuts the window from the volume's arrays."""
        return tuple(slice(start, start + self.side) for start in self.corner)


class View(NamedTuple):
    """A window, and a click as an index into the whole volume of interest."""

    window: Window
    click_zyx: tuple[float, ...]


def window_side(extent_mm: float, largest_side: int = LARGEST_SIDE_MM) -> int:
    """The smallest window that leaves a margin around a nodule of that extent, up to a limit."""
    steps = math.ceil((extent_mm + MARGIN_MM) / SIDE_STEP_MM)
    allowed_steps = min(steps, largest_side // SIDE_STEP_MM)
    return max(allowed_steps * SIDE_STEP_MM, SMALLEST_SIDE_MM)


def view_of(
    voxels_zyx: NDArray[np.intp],
    shape: tuple[int, ...],
    largest_side: int = LARGEST_SIDE_MM,
) -> View:
    """The view from a mask's middle. Nearly equal masks mostly get the same one."""
    low = voxels_zyx.min(axis=0)
    high = voxels_zyx.max(axis=0)
    centroid = voxels_zyx.mean(axis=0)
    extent_mm = int((high - low).max()) + 1
    side = window_side(extent_mm, largest_side)
    if side == SMALLEST_SIDE_MM and extent_mm > ROOMY_EXTENT_MM:
        side += SIDE_STEP_MM
    slack = ((side - (high - low)) / 2 - 2).clip(0)
    middle = (low + high) / 2
    centre = centroid.clip(middle - slack, middle + slack)

    click = np.floor(centroid) + 0.5
    distances = np.linalg.norm(voxels_zyx - centroid, axis=1)
    if distances.min() > 0.9:  # the centroid of a curved mask lies outside it
        click = voxels_zyx[distances.argmin()]
    return View(Window.at(centre, side, shape), tuple(click.tolist()))
