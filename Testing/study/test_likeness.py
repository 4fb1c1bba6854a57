"""The bundled descriptors on real CT: matches share the query's setting, whatever the scanner."""

import numpy as np
import pytest
from support.phantoms import CENTRE_LPS, images, nodule_from, offsets, sphere

from NoduleRetrievalLib import Retriever
from NoduleRetrievalLib.errors import MassError
from NoduleRetrievalLib.features.setting import setting_features
from NoduleRetrievalLib.library.library import Library
from NoduleRetrievalLib.scans.opening import open_scan
from NoduleRetrievalLib.study.alterations import ALTERATIONS, altered

CYST_RATED_NON_SOLID = "LIDC-IDRI-0681_1"


@pytest.fixture(scope="module", params=["semantic", "semantic-lite"])
def retriever(request):
    return Retriever(descriptor=request.param)


def shell(radius, wall):
    return lambda points: sphere(radius)(points) & ~sphere(radius - wall)(points)


def test_a_dark_middle_is_hollow_unless_it_lies_in_a_bend():
    ball, ring = sphere(6)(offsets()), shell(6, 2)(offsets())
    bend = ring & (offsets()[..., 0] > -1)
    assert setting_features(nodule_from(ball, np.where(ring, -300.0, -750.0)))["hollowness_hu"] > 200
    assert setting_features(nodule_from(ball, np.where(ball, -600.0, -850.0)))["hollowness_hu"] < 1
    assert setting_features(nodule_from(bend, np.where(bend, 30.0, -850.0)))["hollowness_hu"] == 0


@pytest.mark.parametrize(("radius", "wall"), [(5, 1), (8, 1), (10, 2)])
def test_a_cyst_is_no_match_for_ground_glass(retriever, radius, wall):
    ct, _ = images(shell(radius, wall), hu=-100)
    _, mask = images(sphere(radius))
    matches = retriever.query(ct, mask=mask).matches
    non_solid = {match.case_id for match in matches if np.mean(match.case.ratings["texture"]) < 3}
    assert non_solid <= {CYST_RATED_NON_SOLID}
    assert sum(match.measurements.cavitary for match in matches) >= 2


@pytest.mark.parametrize("pleural", [False, True])
def test_matches_share_the_querys_pleural_contact(retriever, pleural):
    wall_at = 3 if pleural else 15
    ct, _ = images(lambda points: sphere(5)(points) | (points[..., 0] > wall_at))
    matches = retriever.query(ct, seed_lps=CENTRE_LPS).matches
    assert sum(match.measurements.pleural_contact == pleural for match in matches) >= 4


def top_twenty(retriever, scan, row):
    """Empty if the lesion is taken for a mass, which counts as a miss."""
    try:
        result = retriever.query(scan, row["seed"], patient=row["patient"], top=20)
    except MassError:
        return set()
    return {match.case_id for match in result.matches}


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_matches_do_not_follow_the_scanner(retriever, lidc_rows, alteration):
    stayed = []
    for case_id in Library.open().ids()[::15]:
        row = lidc_rows[case_id]
        scan = open_scan(row["scan"])
        before = retriever.query(scan, row["seed"], patient=row["patient"])
        kept = top_twenty(retriever, altered(scan, row["seed"], alteration), row)
        stayed += [match.case_id in kept for match in before.matches]
    assert np.mean(stayed) >= 0.9
