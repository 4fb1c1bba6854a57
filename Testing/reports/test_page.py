import base64
import hashlib
import html
import io
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image
from scipy.ndimage import map_coordinates
from support.phantoms import CENTRE_LPS, ellipsoid, images, sphere, union

from NoduleRetrievalLib import Retriever
from NoduleRetrievalLib.reports import strips
from NoduleRetrievalLib.reports.comparison import Comparison
from NoduleRetrievalLib.reports.outlined import QUERY_COLOUR, SOLID_COLOUR, outlined_finding
from NoduleRetrievalLib.reports.page import write_page
from NoduleRetrievalLib.reports.pictures import planes_png
from NoduleRetrievalLib.reports.review import review_png

MARKUP = '</script></title><img src=x onerror="alert(1)">'


@pytest.fixture
def page_of(tmp_path):
    def written(result, **others):
        write_page(tmp_path / "page.html", {"a": result}, **others)
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    return written


@pytest.fixture(scope="module")
def lopsided():
    """A ball with a knob towards the left, the back and the head, on oblong voxels stored mirrored."""
    pair = images(union(sphere(7), sphere(4, centre=(6, 5, 5))), spacing=(0.6, 0.8, 2.0), size_mm=60)
    image, mask = (sitk.DICOMOrient(image, "RAI") for image in pair)
    return Retriever().query(image, mask=mask)


def points_mm(path):
    """The points on a path of closed curves, each curve's in an array."""
    curves = []
    for curve in path.split("z")[:-1]:
        start, _, *steps = np.array(re.findall(r"-?\d+", curve), int).reshape(-1, 2)
        curves.append(np.cumsum([start, *steps], axis=0) / strips.UNITS_PER_MM)
    return curves


def hu_at(strip, points):
    greys = np.asarray(Image.open(io.BytesIO(strip.png)), float)
    pixels = points / (strip.width_mm, strip.count * strip.height_mm) * greys.shape[::-1] - 0.5
    return strips.BLACK_HU + strips.HU_PER_GREY * map_coordinates(greys, pixels.T[::-1], order=1)


def sha256(text):
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


@pytest.mark.parametrize("plane", ["axial", "coronal", "sagittal"])
def test_outlines_lie_on_the_edge_in_every_slice(lopsided, plane):
    strip = Comparison(lopsided).query.strips[plane]
    curves = points_mm(strip.outline_path)
    hu = hu_at(strip, np.concatenate(curves))
    assert len(curves) >= (7 if plane == "axial" else 1)
    assert np.median(hu) == pytest.approx(-410, abs=120) and np.mean((hu > -800) & (hu < -20)) > 0.85


@pytest.mark.parametrize(("plane", "right", "down"), [("axial", 1, 1), ("coronal", 1, -1), ("sagittal", 1, -1)])
def test_pictures_are_turned_as_radiologists_view_them(lopsided, plane, right, down):
    through_the_knob = replace(outlined_finding(lopsided.finding), through_lps=np.add(CENTRE_LPS, 4), axes_lps=())
    picture = Image.open(io.BytesIO(planes_png(through_the_knob, [plane], 160))).convert("RGB")
    rows, columns = np.nonzero((np.asarray(picture) == QUERY_COLOUR).all(axis=-1))
    assert np.corrcoef(columns, rows)[0, 1] * right * down > 0.15


def test_the_query_has_the_scans_own_voxels_and_callipers_of_the_measured_length(lopsided):
    strip = Comparison(lopsided).query.strips["axial"]
    columns, rows = Image.open(io.BytesIO(strip.png)).size
    lines = np.array(re.findall(r"-?\d+", strip.callipers_path), int).reshape(-1, 2, 2) / strips.UNITS_PER_MM
    long_axis = lines[0]
    voxel_mm = (strip.width_mm / columns, strip.count * strip.height_mm / rows, strip.step_mm)
    assert voxel_mm == pytest.approx((0.6, 0.8, 2.0))
    assert np.hypot(*(long_axis[1] - long_axis[0])) == pytest.approx(lopsided.measurements.long_axis_mm, abs=0.1)
    assert set(long_axis[:, 1] // strip.height_mm) == {strip.shown}
    assert np.linalg.norm(np.concatenate(points_mm(strip.outline_path))[:, None] - long_axis, axis=2).min(0).max() < 0.8


def test_all_of_a_mass_is_shown(page_of):
    image, mask = images(ellipsoid((25, 45, 40)), spacing=(0.7, 0.7, 3), size_mm=130)
    result = Retriever().query(image, mask=mask)
    comparison = Comparison(result)
    strip = comparison.query.strips["sagittal"]
    (outline,) = points_mm(strip.outline_path)
    assert np.ptp(outline, axis=0) == pytest.approx((90, 80), abs=3)
    assert np.abs(outline - strip.middle_mm).max() < comparison.view.field_mm / 2 and comparison.view.reach_mm > 40
    thumbnail = Image.open(io.BytesIO(planes_png(outlined_finding(result.finding), ["sagittal"], 100))).convert("RGB")
    rim = (np.asarray(thumbnail) == QUERY_COLOUR).all(axis=-1)
    assert 85 < rim.any(axis=0).sum() < 100 and len(page_of(result)) < 1_500_000


def test_the_solid_component_is_drawn_where_the_core_is(page_of):
    image, mask = images(sphere(10), spacing=(0.7, 0.7, 1), hu=-600)
    core = images(sphere(4, centre=(3, 0, 0)), spacing=(0.7, 0.7, 1))[1]
    result = Retriever().query(image + 630 * sitk.Cast(core, sitk.sitkInt16), mask=mask)
    strip = Comparison(result).query.strips["coronal"]
    (outline,), (solid,) = points_mm(strip.outline_path), points_mm(strip.solid_path)
    assert np.ptp(solid, axis=0) == pytest.approx((8, 8), abs=1)
    assert solid.mean(axis=0) - outline.mean(axis=0) == pytest.approx((3, 0), abs=0.6)
    assert strip.solid_path in page_of(result)
    thumbnail = Image.open(io.BytesIO(review_png(result.finding))).convert("RGB")
    assert (np.asarray(thumbnail) == SOLID_COLOUR).all(axis=-1).sum() > 100


def test_each_reader_is_a_dot_and_split_readers_are_neutral(with_match, page_of):
    page = page_of(with_match(case={"ratings": {"malignancy": (1, 3, 4, None, 4)}}))
    grades = [round((float(x) + 20) / 40) for x in re.findall(r'<circle cx="(.*?)"', page)]
    assert grades == [1, 3, 4, 4]
    assert '"tag indeterminate">readers split' in page and "rated malignant" not in page


def test_the_patients_own_case_and_a_patients_diagnosis_are_marked(result, with_match, page_of):
    said = ("not counted", "primary lung cancer, by biopsy", "not necessarily of this nodule")
    marked = page_of(with_match(same_patient=True, patient_diagnosis=said[1]))
    plain = page_of(result)
    assert all(words in marked and words not in plain for words in said)


def test_text_stays_text_and_only_our_script_may_run(with_match, page_of):
    result = with_match(case={"labels": {MARKUP: MARKUP}, "notes": MARKUP}, patient_diagnosis=MARKUP)
    page = page_of(replace(result, warnings=(MARKUP,)), failures={MARKUP: MARKUP})
    (script,) = re.findall(r"<script>(.*?)</script>", page, re.DOTALL)
    policy = re.search(r'Content-Security-Policy" content="(.*?)"', page)[1]
    assert MARKUP not in page and html.unescape(page).count(MARKUP) == 7
    assert "default-src 'none'" in policy and policy.endswith(f"script-src 'sha256-{sha256(script)}'")
    assert not re.search(r'https?:|url\(|(href|src)="(?!#|data:)', page)


@pytest.mark.parametrize(("count", "tables"), [(0, 1), (1, 1), (11, 3)])
def test_every_row_of_matches_starts_with_the_query(page_of, count, tables):
    result = Retriever().query_case("LIDC-IDRI-0004_1", top=11)
    result = result.showing(result.matches[:count])
    page = page_of(result)
    assert page.count(">Query<") == tables and all(match.case_id in page for match in result.matches)
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))


DRIVER = """
const views = [...document.querySelectorAll("tr:not(.on-paper) .view.axial")];
const slider = document.querySelector(".slices input");
const seen = [];
const look = () => seen.push(views.map((view) => {
  const box = view.querySelector("svg svg").viewBox.baseVal;
  return Math.round(box.y / box.height) - view.dataset.shown;
}));
look();
slider.value = 4;
slider.dispatchEvent(new Event("input"));
look();
for (const turn of [1, 2]) views[1].dispatchEvent(new WheelEvent("wheel", { deltaY: 100 }));
look();
document.title = JSON.stringify(seen);
"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_scrolls_all_columns_by_the_same_millimetres(lopsided, page_of, tmp_path):
    page = page_of(lopsided.showing(lopsided.matches[:1]))
    page = page.replace("script-src ", f"script-src 'sha256-{sha256(DRIVER)}' ")
    (tmp_path / "driven.html").write_text(f"{page}<script>{DRIVER}</script>", encoding="utf-8")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    command = ["chromium", "--headless", "--disable-gpu", *quiet, f"--user-data-dir={tmp_path / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    command += ["--dump-dom", (tmp_path / "driven.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    assert json.loads(re.search("<title>(.*?)</title>", dom)[1]) == [[0, 0], [2, 4], [1, 2]]
