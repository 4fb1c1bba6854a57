"""Random training windows of real CT: a click, the CT around it, and the right answer."""

from dataclasses import dataclass, replace

import numpy as np

from ...segmentation.views import window_side
from .acquisition import add_noise, blur, haze, random_acquisition, shift
from .decoys import paint_airway, paint_body, paint_dependent_lung, paint_vessel
from .examples import Example
from .windows import Cut, cut_window, random_turn, sharpen_label

MIRRORED_SHARE = 0.85
HAZY_SHARE = 0.1
"""Of solid nodules, those that are shown in dense lung, which is not to be taken for a halo."""


@dataclass(frozen=True, eq=False)
class Sample:
    """A cubic window."""

    hu: np.ndarray
    click: np.ndarray
    label: np.ndarray
    ratings: np.ndarray
    is_nodule: bool
    rated: bool
    """Whether the ratings apply: the nodule is as its readers saw it, and fits in the window."""


def nodule_sample(example: Example, interpolated_share: float, rng: np.random.Generator) -> Sample:
    """Imitate any pass of the segmenter: centred on a careless click, or on the nodule."""
    turn = random_turn(rng, interpolated=rng.random() < interpolated_share)
    extent = example.extent_mm / abs(np.linalg.det(turn)) ** (1 / 3)
    side = window_side(extent + rng.normal(0, 0.15 * extent))
    # Neither the click nor the window may give the outline away, or two clicks would disagree.
    click = rng.choice(example.inside) + rng.normal(0, 0.5, 3)
    centre = example.centre + rng.normal(0, 0.8 + extent / 25, 3)
    if rng.random() < 0.25:
        centre = click
        side = 24 if side > 16 or rng.random() < 0.3 else 16
    elif rng.random() < 0.5:
        inner_half = example.inside[: len(example.inside) // 2 + 1]
        click = rng.choice(inner_half) + rng.normal(0, 0.6, 3)
    cut = Cut(centre, side, turn)
    hu, label = cut_window(example, cut, mirrored=rng.random() < MIRRORED_SHARE)
    if not example.subsolid and rng.random() < HAZY_SHARE:
        thicken = haze if rng.random() < 0.5 else paint_dependent_lung
        hu = thicken(hu, rng)
    return Sample(
        hu=random_acquisition(hu, rng),
        click=cut.to_window(click),
        label=label,
        ratings=example.ratings,
        is_nodule=True,
        rated=extent < side + 2,
    )


def empty_sample(example: Example, rng: np.random.Generator) -> Sample:
    """A click on lung, vessel, airway or chest wall."""
    points = example.elsewhere[rng.integers(len(example.elsewhere))]
    point = rng.choice(points) + rng.uniform(-0.5, 0.5, 3)
    side = int(rng.choice((16, 24, 32, 40), p=(0.58, 0.35, 0.055, 0.015)))
    turn = random_turn(rng, interpolated=rng.random() < 0.3)
    cut = Cut(point + rng.uniform(-1, 1, 3), side, turn)
    hu, label = cut_window(example, cut, mirrored=rng.random() < MIRRORED_SHARE)
    click = cut.to_window(point)
    if rng.random() < (0.14 if side == 16 else 0.4):
        painters = (paint_vessel, paint_body, paint_airway)
        hu = painters[rng.choice(3, p=(0.42, 0.38, 0.2))](hu, click, rng)
    hu = random_acquisition(hu, rng)
    return Sample(hu, click, label, example.ratings, is_nodule=False, rated=False)


def rescanned(sample: Sample, rng: np.random.Generator) -> Sample:
    """The same window with other noise, a softer kernel, or on a lattice between its voxels."""
    hu, label, click = sample.hu, sample.label, sample.click
    if rng.random() < 0.55:
        offset = rng.uniform(-0.5, 0.5, 3)
        hu = shift(hu, offset)
        label = sharpen_label(shift(label, offset))
        click = click + offset
    if rng.random() < 0.45:
        hu = blur(hu, rng.uniform(0.4, 0.8))
    if hu is sample.hu or rng.random() < 0.6:
        hu = add_noise(hu, rng.uniform(10, 40), rng)
    return replace(sample, hu=hu, label=label, click=click)
