"""Contours to masks, masks to nodules, and several masks to one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.annotations import annotation, square

from NoduleRetrievalLib.cohorts.lidc.annotations import AnnotatedScan
from NoduleRetrievalLib.cohorts.lidc.consensus import at_level, probability_map, staple
from NoduleRetrievalLib.cohorts.lidc.grouping import group_nodules
from NoduleRetrievalLib.cohorts.lidc.raster import stack_masks
from NoduleRetrievalLib.errors import AnnotationError, UsageError


def groups(annotations):
    nodules = group_nodules(AnnotatedScan("1", tuple(annotations)))
    return {"".join(sorted(mark.name for mark in nodule.annotations)) for nodule in nodules}


def test_a_contours_own_pixels_are_outside():
    stack = stack_masks([annotation(square(10, 20, 4, z=2.5), square(10, 20, 2, z=-1))])
    assert (stack.corner_ij, stack.z_mm) == ((9, 19), (-1, 2.5))
    assert stack.masks.sum(axis=(0, 2, 3)).tolist() == [4, 16]
    assert stack.masks[0, 1, 1:5, 1:5].all()


def test_an_exclusion_cuts_a_hole_even_if_it_is_listed_first():
    assert stack_masks([annotation(square(14, 14, 2, inclusion=False), square(10, 10, 10))]).masks.sum() == 100 - 16


def test_an_outline_across_the_whole_scan_is_refused_before_memory_is_taken():
    with pytest.raises(AnnotationError, match="past the limit"):
        stack_masks([annotation(*(square(1, 1, 1000, z=z) for z in range(200)))])


@given(st.permutations(range(6)))
def test_outlines_join_through_overlap_in_any_order(order):
    marks = [
        annotation(square(10, 10, 4), name="a"),
        annotation(square(13, 10, 4), name="b"),
        annotation(square(16, 10, 4), name="c"),
        annotation(square(20, 10, 4), name="d"),  # touches c without sharing a pixel
        annotation(square(10, 10, 4, z=1), name="e"),
        annotation(square(13, 10, 1), name="f"),
    ]
    assert groups(marks[index] for index in order) == {"abcf", "d", "e"}


def test_a_nodule_in_anothers_hole_is_its_own():
    ring = annotation(square(10, 10, 20), square(14, 14, 10, inclusion=False), name="a")
    assert groups([ring, annotation(square(16, 16, 3), name="b")]) == {"a", "b"}


def test_levels_run_from_union_to_intersection():
    masks = stack_masks([annotation(square(10, 10, side)) for side in (2, 3, 4, 5)]).masks
    assert np.unique(probability_map(masks)).tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert [at_level(masks, level).sum() for level in (0.01, 0.25, 0.3, 0.5, 0.75, 1)] == [25, 25, 16, 16, 9, 4]
    for level in (0, 1.5, float("nan")):
        with pytest.raises(UsageError, match="probability level"):
            at_level(masks, level)


def test_staple_trusts_the_careful_readers_where_a_vote_does_not():
    truth = np.zeros((6, 30, 30), dtype=bool)
    truth[1:5, 8:22, 8:22] = True
    noise = np.random.default_rng(0).random((5, *truth.shape))
    masks = truth ^ (noise < np.array([0.01, 0.01, 0.4, 0.4, 0.4])[:, None, None, None])
    assert ((staple(masks) >= 0.5) != truth).sum() < (at_level(masks, 0.5) != truth).sum() / 3


@pytest.mark.parametrize("readers", [1, 3])
def test_staple_of_equal_masks_is_that_mask(readers):
    masks = stack_masks([annotation(square(10, 10, 3))] * readers).masks
    assert np.array_equal(staple(masks), masks[0])
