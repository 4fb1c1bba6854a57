import json
import re
import subprocess
import sys

import pytest
import SimpleITK as sitk
from support.cohorts import contents
from support.libraries import ball
from support.phantoms import CENTRE_LPS, images, sphere
from support.series import save, slices

from NoduleRetrievalLib import Retriever
from NoduleRetrievalLib.cli.main import build_parser, main
from NoduleRetrievalLib.cohorts.curation.new_cases import add_finding
from NoduleRetrievalLib.library.installed_ct import HOW_TO_GET_IMAGES
from NoduleRetrievalLib.reports.records import RESULT_COLUMNS


@pytest.fixture
def run(capsys):
    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def scan(tmp_path):
    sitk.WriteImage(ball(6)[0], tmp_path / "ball.nrrd")
    return tmp_path / "ball.nrrd"


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "NoduleRetrievalLib", *map(str, arguments)],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_the_real_series_gives_a_table_a_page_and_an_outline(run, dicom_folder, dicom_seed, tmp_path):
    status, out, _ = run("query", dicom_folder, "--lps", *dicom_seed, "--out", tmp_path, "--dicom", "--full")
    (record,) = json.loads((tmp_path / "results.json").read_text())
    page = (tmp_path / "report.html").read_text()
    assert status == 0 and record["bundled_case"] == "LIDC-IDRI-0001_1" and record["predicted_spiculation"] > 2.3
    for match in record["matches"]:
        assert all(match[key] in text for key in ("case_id", "margin_words") for text in (out, page))
    assert page.count("data:image/png") == 3 and page.count('<path class="outline') == 18
    mask = sitk.ReadImage(tmp_path / "masks" / "nodule.nrrd")
    assert mask.GetSpacing() == pytest.approx((0.703125, 0.703125, 2.5))
    assert sitk.GetArrayFromImage(mask).sum() * 0.703125**2 * 2.5 == pytest.approx(record["volume_mm3"], rel=0.05)
    assert len(list((tmp_path / "dicom").iterdir())) == 2


def test_every_frame_gives_the_same_result_as_python(run, scan):
    left, back, up = CENTRE_LPS
    seeds = [("--lps", left, back, up), ("--ras", -left, -back, up), ("--ijk", 21.8, 21.9, 21.7)]
    records = [json.loads(run("query", scan, *seed, "--json")[1]) for seed in seeds]
    assert records[0] == records[1] == records[2]
    assert set(RESULT_COLUMNS) < set(records[0][0])
    expected = Retriever().query(scan, CENTRE_LPS).matches
    assert [match["case_id"] for match in records[0][0]["matches"]] == [match.case_id for match in expected]


def test_one_bad_point_fails_only_itself(run, scan, tmp_path):
    points = [{"label": "a", "position": p} for p in (CENTRE_LPS, (900, 0, 0), CENTRE_LPS)]
    markups = {"markups": [{"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": points}]}
    (tmp_path / "points.mrk.json").write_text(json.dumps(markups))
    status, out, err = run("query", scan, "--points", tmp_path / "points.mrk.json", "--json")
    assert status == 1 and "outside the scan" in err
    assert [record["status"] for record in json.loads(out)] == ["ok", "failed", "ok"]


@pytest.mark.parametrize(
    ("name", "seed", "cause"),
    [
        ("absent.nrrd", (1, 1, 1), "no file"),
        ("broken.nrrd", (1, 1, 1), "broken.nrrd"),
        ("ball.nrrd", (99, 1, 1), "outside the scan"),
        ("lung.nrrd", (20, 20, 20), "no nodule"),
    ],
)
def test_a_failure_is_one_line_and_leaves_the_earlier_result(run, scan, name, seed, cause):
    scan.with_name("broken.nrrd").write_bytes(scan.read_bytes()[:900])
    sitk.WriteImage(images(sphere(0))[0], scan.with_name("lung.nrrd"))
    folder = scan.parent / "out"
    assert run("query", scan, "--lps", *CENTRE_LPS, "--out", folder)[0] == 0
    before = contents(folder)
    status, out, err = run("query", scan.with_name(name), "--ijk", *seed, "--out", folder)
    assert (status, out, err.count("\n")) == (1, "", 1) and cause in err.lower()
    assert contents(folder) == before


@pytest.mark.parametrize(
    "arguments",
    [
        ("--lps", 1, 2, 3),
        ("x", "--case", "y"),
        ("--case", "y", "--descriptor", "z"),
        ("--case", "y", "--rating", "size=1"),
    ],
)
def test_wrong_usage_is_status_2(run, arguments):
    assert run("query", *arguments)[0] == 2


def test_contrast_and_filters(run):
    (record,) = json.loads(
        run("query", "--case", "LIDC-IDRI-0004_1", "--contrast", "--top", 2, "--type", "solid", "--json")[1]
    )
    assert [match["rated"] for match in record["matches"]] == ["benign", "benign", "malignant", "malignant"]
    assert {match["nodule_type"] for match in record["matches"]} == {"solid"}


def test_the_demo_says_that_it_is_synthetic_and_how_to_get_ct(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NODULE_RETRIEVAL_HOME", str(tmp_path / "home"))
    status, out, _ = run("demo")
    page = (tmp_path / "nodule-demo" / "report.html").read_text()
    assert status == 0 and "synthetic" in out and "is synthetic" in page and "Warning" not in out
    assert HOW_TO_GET_IMAGES.split(",")[1] in page
    examination = json.loads((tmp_path / "nodule-demo" / "results.json").read_text())
    assert [nodule["change"] for nodule in examination["nodules"]] == ["grown", "stable", "new"]
    assert len(examination["resolved"]) == 1 and "category 4B" in out
    (record,) = json.loads(run("query", "nodule-demo/phantom.nrrd", "--lps", 62, 22, 0, "--json")[1])
    assert record["nodule_type"] == "solid" and 14 < record["mean_diameter_mm"] < 24


def test_users_text_stays_text(run, scan, tmp_path):
    markup, retriever = "<img src=x>\x1b[2J", Retriever()
    finding = retriever.measure(scan, CENTRE_LPS)
    add_finding(tmp_path / "own", retriever, finding, markup, labels={markup: markup}, notes=markup)
    _, out, _ = run("query", scan, "--lps", *CENTRE_LPS, "--library", tmp_path / "own", "--out", tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text()
    assert "<img src=x>" not in page and page.count("&lt;img src=x&gt;") == 4
    assert "<img src=x>" in out and "\x1b" not in out


def test_library_info(run):
    status, out, _ = run("library", "info", "--cases")
    assert status == 0 and re.search(r"Cases +906\nPatients +479", out)
    assert out.count("LIDC-IDRI-") == 906


def test_a_querys_process_ends_with_its_output_and_its_status():
    def process(case_id):
        command = [sys.executable, "-m", "NoduleRetrievalLib", "query", "--case", case_id, "--json"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    found, missing = process("LIDC-IDRI-0001_1"), process("nobody")
    assert (found.returncode, len(json.loads(found.stdout))) == (0, 1)
    assert missing.returncode == 1
    assert "has no case 'nobody'" in missing.stderr


def test_help_imports_no_dependency():
    assert not imported_by("--help") & {"numpy", "SimpleITK", "radiomics", "onnxruntime", "vtkmodules"}


def test_a_query_imports_only_what_it_needs(scan):
    imported = imported_by("query", scan, "--lps", *CENTRE_LPS, "--descriptor", "semantic-lite")
    assert "onnxruntime" in imported
    unwanted = {
        "radiomics",
        "torch",
        "sklearn",
        "requests",
        "vtk",
        "vtkmodules.vtkRenderingOpenGL2",
        "NoduleRetrievalLib.study",
    }
    assert not imported & unwanted


def test_an_edited_outline_in_the_output_folder_is_never_lost(run, scan, tmp_path):
    run("query", scan, "--lps", *CENTRE_LPS, "--out", tmp_path)
    outline = tmp_path / "slicer" / "nodule.seg.nrrd"
    assert run("query", scan, "--mask", outline, "--out", tmp_path)[0] == 2
    outline.write_bytes(b"edited")
    status, _, err = run("query", scan, "--lps", *CENTRE_LPS, "--out", tmp_path)
    assert status == 1 and "would be lost" in err and outline.read_bytes() == b"edited"


@pytest.mark.parametrize("name", ["features.csv", "masks/nodule.nrrd"])
def test_the_users_own_file_is_never_overwritten(run, scan, tmp_path, name):
    (tmp_path / "masks").mkdir()
    (tmp_path / name).write_text("mine")
    status, _, err = run("query", scan, "--lps", *CENTRE_LPS, "--out", tmp_path)
    assert status == 1 and "would be lost" in err and (tmp_path / name).read_text() == "mine"
    assert not (tmp_path / "report.html").exists()


def test_a_failed_export_leaves_the_earlier_result_and_a_usable_folder(run, scan, tmp_path):
    series, folder = save(slices(FrameOfReferenceUID=None), tmp_path / "series"), tmp_path / "out"
    assert run("query", scan, "--lps", *CENTRE_LPS, "--out", folder)[0] == 0
    before = contents(folder)
    assert run("query", series, "--lps", *CENTRE_LPS, "--out", folder, "--dicom")[0] == 1
    assert contents(folder) == before
    assert run("query", series, "--lps", *CENTRE_LPS, "--out", folder)[0] == 0


@pytest.mark.parametrize("index", [(500, 1, 1), (1, 1, "inf")])
def test_a_voxel_outside_the_scan_is_named_as_a_voxel(run, scan, index):
    status, _, err = run("query", scan, "--ijk", *index)
    assert status == 1 and err.count("\n") == 1 and "voxel ({}, {}, {})".format(*index) in err


def test_a_negative_coordinate_may_have_an_exponent():
    assert build_parser().parse_args(["query", "x", "--lps", "1", "-1e-05", "-2."]).lps == [1, -1e-5, -2]


def test_dicom_options_on_an_image_file_are_not_passed_over_in_silence(run, scan, tmp_path):
    status, _, err = run("query", scan, "--lps", *CENTRE_LPS, "--dicom", "--out", tmp_path / "out")
    assert status == 0 and "not DICOM" in err


def test_a_query_starts_no_telemetry(scan, tmp_path, monkeypatch):
    """onnxruntime's uploader, where it runs, leaves a device id and a queue in the user's cache."""
    (home := tmp_path / "user").mkdir()
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(home))
    assert "onnxruntime" in imported_by("query", scan, "--lps", *CENTRE_LPS)
    assert list(home.iterdir()) == []
