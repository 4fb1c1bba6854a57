"""What the detector is shown: real nodules, look-alikes, and lesions put into other lung."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ...detection.network import CELL
from ...scans.voi import AIR_HU
from ...scans.voxels import grown_square
from ..learning.acquisition import add_noise, enhance, haze, random_acquisition
from ..learning.lesions import Lesion, paint_cavity, paint_ground_glass, paint_part_solid, paint_solid
from .crops import Crop, Pose, cut, offsets_of, plain_crop, random_pose, with_lesion
from .volumes import Volume

Painter = Callable[[np.ndarray, np.ndarray, float, np.random.Generator], Lesion]

CONTEXT = 10
"""A crop is this much wider than its lesion, where it can be."""
LUNG_HU = -600
WALL_HU = -150
PAINTERS = (paint_ground_glass, paint_part_solid, paint_solid, paint_cavity)
PAINTER_SHARES = (0.45, 0.2, 0.25, 0.1)
LEAST_MASS = 9
"""In the voxels of a coarse volume."""


@dataclass(frozen=True)
class CropSize:
    """The side of a crop, and the extents of the lesions that it is for."""

    side: int
    least_extent: int
    most_extent: int
    bulky_share: float
    """Of its nodules and its look-alikes alike, so that a crop's size says nothing of its class."""


SMALL = CropSize(24, 0, 14, bulky_share=0.1)
LARGE = CropSize(36, 15, 30, bulky_share=0.55)


@dataclass(frozen=True, eq=False)
class Sites:
    """Places in volumes, to be drawn at random."""

    volumes: Sequence[Volume]
    points: np.ndarray
    cumulative_weights: np.ndarray

    def draw(self, rng: np.random.Generator) -> tuple[Volume, np.ndarray]:
        """One place, by its weight."""
        index = np.searchsorted(self.cumulative_weights, rng.random() * self.cumulative_weights[-1])
        return self.volumes[index], self.points[index]


@dataclass(frozen=True, eq=False)
class Sampler:
    """Each method draws one crop of its kind, all of one size."""

    size: CropSize
    nodules: Sites
    look_alikes: Sites
    anywhere: Sites
    coarse_look_alikes: Sites
    coarse_anywhere: Sites
    rng: np.random.Generator

    def nodule(self) -> Crop:
        """A real nodule where it grew."""
        volume, centre = self.nodules.draw(self.rng)
        assert volume.target is not None
        pose = self._pose_for(centre, volume.target.extent)
        crop = plain_crop(volume, pose)
        share = cut(volume.target.share, pose, 0) / 100
        radius = volume.target.radius / pose.scale
        return self._acquired(with_lesion(crop, crop.hu, share, pose.to_crop(centre), radius))

    def background(self) -> Crop:
        """Mostly something that the network has taken for a nodule."""
        sites = self.look_alikes if self.rng.random() < 0.85 else self.anywhere
        volume, point = sites.draw(self.rng)
        return self._acquired(plain_crop(volume, self._pose_for(point, self._extent(4))))

    def added_lesion(self) -> Crop:
        """A painted lesion, or a real one moved, often against a vessel or the pleura."""
        if self.rng.random() < 0.35:
            donor, _ = self.nodules.draw(self.rng)
            assert donor.target is not None
            crop, centre = self._site(self.look_alikes, donor.target.extent)
            return self._acquired(self._transplanted(crop, centre, donor, donor.target.extent))
        painter = PAINTERS[self.rng.choice(len(PAINTERS), p=PAINTER_SHARES)]
        diameter = self._extent({paint_solid: 4.5, paint_ground_glass: 6}.get(painter, 9))
        sites = self.look_alikes if self.rng.random() < 0.3 else self.anywhere
        crop, centre = self._site(sites, diameter)
        return self._acquired(self._painted(crop, centre, painter, diameter))

    def coarse_background(self) -> Crop:
        """The heart, aorta, hila and diaphragm, which are the look-alikes of a mass."""
        sites = self.coarse_look_alikes if self.rng.random() < 0.6 else self.coarse_anywhere
        volume, point = sites.draw(self.rng)
        pose = self._pose_for(point, self._extent(LEAST_MASS))
        return self._coarsely_acquired(plain_crop(volume, pose))

    def mass(self) -> Crop:
        """In a coarse volume, where a mass has the size of a nodule."""
        extent = self._extent(LEAST_MASS)
        crop, centre = self._site(self.coarse_anywhere, extent)
        donor, _ = self.nodules.draw(self.rng)
        assert donor.target is not None
        if donor.target.extent >= 0.7 * extent and not donor.target.subsolid:
            return self._coarsely_acquired(self._transplanted(crop, centre, donor, extent))
        painter = paint_cavity if self.rng.random() < 0.1 else paint_solid
        return self._coarsely_acquired(self._painted(crop, centre, painter, extent))

    def _extent(self, least: float) -> float:
        least = max(least, self.size.least_extent)
        return least + (self.size.most_extent - least) * self.rng.random() ** 1.3

    def _pose_for(self, point: np.ndarray, extent: float) -> Pose:
        play = np.clip((self.size.side - extent - CONTEXT) / 2 + 1, 2, 5)
        return random_pose(point, self.size.side, play, self.rng)

    def _site(self, sites: Sites, extent: float) -> tuple[Crop, np.ndarray]:
        """A crop, and the offset of a point of lung near its middle."""
        for _ in range(50):
            volume, point = sites.draw(self.rng)
            point = np.rint(point + self.rng.normal(0, extent / 3, 3)).astype(int)
            point = point.clip(1, np.array(volume.hu.shape) - 2)
            around = volume.hu[tuple(map(slice, point - 1, point + 2))]
            gaps = np.linalg.norm(volume.marks - point, axis=1) - volume.mark_radii
            if AIR_HU + 40 < around.mean() < LUNG_HU and (gaps > extent / 2).all():
                break
        pose = self._pose_for(point, extent)
        return plain_crop(volume, pose), pose.to_crop(point)

    def _painted(self, crop: Crop, centre: np.ndarray, painter: Painter, diameter: float) -> Crop:
        lesion = painter(crop.hu, centre + (len(crop.hu) - 1) / 2, diameter, self.rng)
        share = (lesion.depth_mm + 0.5).clip(0, 1).astype(np.float32)
        hu = lesion.hu.astype(np.float32)
        if painter is not paint_cavity:
            # A lesion displaces lung, and leaves the chest wall as it is.
            is_wall = ~grown_square(crop.hu < WALL_HU, 1)
            hu = np.where(is_wall, crop.hu, hu)
        return with_lesion(crop, hu, share, centre, _radius_of(share))

    def _transplanted(self, crop: Crop, centre: np.ndarray, donor: Volume, extent: float) -> Crop:
        assert donor.target is not None
        turned = random_pose(donor.target.centre, len(crop.hu), 0, self.rng)
        matrix = turned.matrix * donor.target.extent / extent
        pose = Pose(donor.target.centre - matrix @ centre, matrix, turned.side)
        share = cut(donor.target.share, pose, 0) / 100
        weight = (3 * ndimage.uniform_filter(share, 3)).clip(0, 1)
        hu = crop.hu + weight * (cut(donor.hu, pose) - crop.hu).clip(0)
        return with_lesion(crop, hu, share, centre, _radius_of(share))

    def _acquired(self, crop: Crop) -> Crop:
        hu = crop.hu
        if self.rng.random() < 0.1:
            hu = haze(hu, self.rng)
        crop = replace(crop, hu=random_acquisition(hu, self.rng))
        # Look-alikes often lie at the end of their cube already.
        if self.rng.random() < (0.3 if crop.core.any() else 0.05):
            return self._cut_off(crop)
        return crop

    def _coarsely_acquired(self, crop: Crop) -> Crop:
        hu = enhance(crop.hu, self.rng.uniform(-30, 60))
        if self.rng.random() < 0.25:
            hu = haze(hu, self.rng)
        if self.rng.random() < 0.3:
            hu = add_noise(hu, self.rng.uniform(5, 80), self.rng)
        crop = replace(crop, hu=hu)
        if self.rng.random() < 0.25:
            return self._cut_off(crop)
        return crop

    def _cut_off(self, crop: Crop) -> Crop:
        """As at the end of a scan, which may pass just beside the lesion's middle."""
        side = len(crop.hu)
        axis = self.rng.choice(3, p=(0.5, 0.25, 0.25))
        direction = self.rng.choice((-1, 1))
        cell_depths = direction * offsets_of(side, CELL)[..., axis]
        end = cell_depths[crop.core].max(initial=0) + self.rng.uniform(1, 11)
        beyond = direction * offsets_of(side, 1)[..., axis] > end
        kept = cell_depths < end
        return Crop(np.where(beyond, np.float32(AIR_HU), crop.hu), crop.clear & kept, crop.core, crop.body * kept)


def _radius_of(share: np.ndarray) -> float:
    return float(np.cbrt(share.sum() * 3 / (4 * np.pi)))
