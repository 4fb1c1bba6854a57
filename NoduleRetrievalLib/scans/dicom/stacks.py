"""Sorting one series' slices into stacks that each make a volume."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .headers import Slice

SAME_POSITION_MM = 0.02


@dataclass(frozen=True, eq=False)
class Stack:
    """Parallel slices of one size, one at each position, in order."""

    slices: tuple[Slice, ...]
    dropped: int
    """How many further slices lay at these positions."""

    @cached_property
    def steps_mm(self) -> NDArray[np.float64]:
        """The distances between neighbouring slices."""
        return np.diff(_depths(list(self.slices)))


def stacks_of(slices: list[Slice]) -> list[Stack]:
    """The series' volumes. Usually there is one; lone pictures of another size or plane are left out."""
    stacks = [_one_at_each_position(part) for group in _parallel(slices) for part in _acquisitions(group)]
    return [stack for stack in stacks if len(stack.slices) > 1]


def _parallel(slices: list[Slice]) -> list[list[Slice]]:
    exact = defaultdict(list)
    for piece in slices:
        exact[(*piece.shape, *piece.spacing_mm, *piece.orientation)].append(piece)
    groups: list[list[Slice]] = []
    keys = np.empty((len(exact), 10))
    for key, members in exact.items():
        near = np.flatnonzero(np.abs(keys[: len(groups)] - key).max(axis=1) < 1e-3)
        if near.size:
            groups[near[0]] += members
        else:
            keys[len(groups)] = key
            groups.append(members)
    return groups


def _acquisitions(slices: list[Slice]) -> list[list[Slice]]:
    """Split slices that cover the same ground more than once."""
    numbered = defaultdict(list)
    for piece in slices:
        numbered[piece.acquisition].append(piece)
    # Many scanners count up the acquisition number within one sweep, so the number alone splits nothing.
    extents = sorted(np.ptp(_depths(members)) for members in numbered.values())
    if sum(extents) > 1.5 * np.ptp(_depths(slices)):
        return [part for key in sorted(numbered, key=lambda k: (len(k), k)) for part in _acquisitions(numbered[key])]
    places = _places(slices)
    distinct = {(place, piece.uid, piece.instance) for place, piece in zip(places, slices, strict=True)}
    if len(distinct) <= 1.5 * (max(places) + 1):
        return [slices]
    passes = defaultdict(list)
    visits: Counter[int] = Counter()
    for place, piece in sorted(zip(places, slices, strict=True), key=lambda pair: _preference(pair[1])):
        passes[visits[place]].append(piece)
        visits[place] += 1
    return list(passes.values())


def _one_at_each_position(slices: list[Slice]) -> Stack:
    slices = sorted(slices, key=_preference)
    kept: dict[int, Slice] = {}
    for place, piece in zip(_places(slices), slices, strict=True):
        kept.setdefault(place, piece)
    return Stack(tuple(kept[place] for place in sorted(kept)), len(slices) - len(kept))


def _preference(piece: Slice) -> tuple[int, str, float, str]:
    return (len(piece.acquisition), piece.acquisition, piece.instance, piece.uid)


def _depths(slices: list[Slice]) -> NDArray[np.float64]:
    normal = np.cross(slices[0].orientation[:3], slices[0].orientation[3:])
    return np.array([piece.position_lps for piece in slices]) @ normal


def _places(slices: list[Slice]) -> list[int]:
    """Each slice's rank along the normal; slices at one position share theirs."""
    depths = _depths(slices)
    order = np.argsort(depths)
    places = np.zeros(len(slices), dtype=int)
    places[order[1:]] = np.cumsum(np.diff(depths[order]) > SAME_POSITION_MM)
    return places.tolist()
