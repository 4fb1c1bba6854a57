"""Distances from one point to many, and the nearest among them."""

import numpy as np
from numpy.typing import NDArray

from ..choices import METRICS
from ..errors import check_choice

_BLOCK = 16384  # cases at a time, so that the differences stay in the processor's cache
_SAMPLE_STEP = 64
_SHRINKAGE = 0.05


class PointCloud:
    """Points, one to a row, laid out for repeated exact searches."""

    def __init__(self, points: NDArray[np.floating]) -> None:
        self._columns = np.ascontiguousarray(points.T, dtype=np.float32)
        self._whitened: tuple[NDArray[np.float32], NDArray[np.float32]] | None = None

    @property
    def points(self) -> NDArray[np.float32]:
        """The points, one to a row."""
        return self._columns.T

    def distances(self, query: NDArray[np.floating], metric: str) -> NDArray[np.float32]:
        """The distance from `query` to every point, by one of `choices.METRICS`."""
        check_choice("metric", metric, METRICS)
        columns, point = self._columns, query.astype(np.float32)
        if metric == "mahalanobis":
            whitening, columns = self._whiten()
            point = whitening @ point
        result = np.empty(columns.shape[1], dtype=np.float32)
        for start in range(0, len(result), _BLOCK):
            gaps = columns[:, start : start + _BLOCK] - point[:, None]
            out = result[start : start + _BLOCK]
            if metric == "manhattan":
                np.abs(gaps, out=gaps).sum(axis=0, out=out)
            elif metric == "chebyshev":
                np.abs(gaps, out=gaps).max(axis=0, out=out)
            else:
                np.sqrt(np.einsum("ij,ij->j", gaps, gaps), out=out)
        return result

    def _whiten(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The covariance is shrunk towards a sphere, so that duplicate features and tiny libraries stay finite."""
        if self._whitened is None:
            size, count = self._columns.shape
            covariance = np.atleast_2d(np.cov(self._columns)) if count > 1 else np.eye(size)
            sphere = (np.trace(covariance) / size or 1.0) * np.eye(size)
            shrunk = (1 - _SHRINKAGE) * covariance + _SHRINKAGE * sphere
            whitening = np.linalg.inv(np.linalg.cholesky(shrunk)).astype(np.float32)
            self._whitened = (whitening, whitening @ self._columns)
        return self._whitened


def nearest(distances: NDArray[np.float32], count: int, eligible: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The positions of the `count` nearest eligible points, nearest first; ties go by position."""
    sample = distances[::_SAMPLE_STEP][eligible[::_SAMPLE_STEP]]
    if len(sample) >= count:
        eligible = eligible & (distances <= np.partition(sample, count - 1)[count - 1])
    pool = np.flatnonzero(eligible)
    if len(pool) > count:
        pool = pool[distances[pool] <= np.partition(distances[pool], count - 1)[count - 1]]
    return pool[np.argsort(distances[pool], kind="stable")[:count]]
