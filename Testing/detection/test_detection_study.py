"""Training and measuring the detector, on a few real cubes and two slabs of whole scans."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

from NoduleRetrievalLib.cli.main import main
from NoduleRetrievalLib.detection.candidates import Candidate
from NoduleRetrievalLib.detection.network import BUNDLED_DETECTOR, Detector
from NoduleRetrievalLib.errors import TableError
from NoduleRetrievalLib.progress import silent
from NoduleRetrievalLib.segmentation.network import BUNDLED_NETWORK
from NoduleRetrievalLib.study.detection.evaluation import DetectionStudy, Search
from NoduleRetrievalLib.study.detection.folds import detector_path, note_patients
from NoduleRetrievalLib.study.detection.inputs import read_inputs
from NoduleRetrievalLib.study.detection.scores import AS_SCANNED, NoduleScores
from NoduleRetrievalLib.study.learning.folds import network_path


@pytest.fixture(scope="module")
def manifest(lidc, lidc_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    rows = [lidc_rows[f"LIDC-IDRI-{case}"] for case in ("0001_1", "0004_1", "0063_1", "0063_2")]
    (folder / "outlines").mkdir()
    (folder / "scans").mkdir()
    for row in rows:
        shutil.copyfile(lidc / "outlines" / f"{row['id']}.nrrd", folder / "outlines" / f"{row['id']}.nrrd")
    with (folder / "cases.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, [key for key in rows[0] if key != "seed"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    shutil.copyfile(lidc / "marks.csv", folder / "marks.csv")
    for name in ("LIDC-IDRI-0028.nrrd", "LIDC-IDRI-0063.nrrd"):
        sitk.WriteImage(sitk.ReadImage(lidc / "scans" / name)[60:160, 80:180, 70:90], folder / "scans" / name)
    return folder / "cases.csv"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NODULE_RETRIEVAL_HOME", str(tmp_path / "home"))


@pytest.fixture
def torch():
    pytest.importorskip("onnx")
    return pytest.importorskip("torch")


def stand_in_for_fold_0(seen):
    detector_path(0).parent.mkdir(parents=True)
    shutil.copyfile(BUNDLED_DETECTOR, detector_path(0))
    note_patients(0, seen)
    network_path(0).parent.mkdir()
    shutil.copyfile(BUNDLED_NETWORK, network_path(0))


def test_each_whole_scan_is_kept_from_its_own_folds_detector(manifest):
    inputs = read_inputs(manifest)
    assert inputs.unseen_patients(0) == {"LIDC-IDRI-0001", "LIDC-IDRI-0028"}
    assert inputs.unseen_patients(3) == inputs.unseen_patients(1) == {"LIDC-IDRI-0063"}
    assert not inputs.unseen_patients(None)


def test_inputs_that_would_give_wrong_figures_are_refused(manifest, lidc, tmp_path):
    with pytest.raises(TableError, match="no mark of patient '4D-Lung-113'"):
        read_inputs(manifest, scans=[lidc / "scans" / "4D-Lung-113.nrrd"])
    with pytest.raises(TableError, match="Give --marks"):
        read_inputs(manifest, tmp_path / "absent.csv")
    with pytest.raises(TableError, match="no header with the columns patient, l, p, s"):
        read_inputs(manifest, manifest)


def test_sensitivity_is_read_off_at_the_false_marks_allowed():
    def search(*scores):
        return Search(0, "", {AS_SCANNED: [Candidate((0, 0, 0), score) for score in scores]})

    nodules = [NoduleScores({AS_SCANNED: score}, 100, "isolated") for score in (0.95, 0.8, 0.5, 0.1, 0)]
    study = DetectionStudy([0], None, nodules, [search(0.9, 0.3), search(0.6)])
    assert study.found(AS_SCANNED).sum(axis=0).tolist() == [1, 1, 2, 3, 4, 4, 4]


def test_the_command_reports_only_the_folds_that_have_a_detector(manifest, tmp_path, capsys):
    assert main(["evaluate", "detection", str(manifest)]) != 0
    assert "no fold detector" in capsys.readouterr().err
    stand_in_for_fold_0(seen=["LIDC-IDRI-0063"])
    assert main(["evaluate", "detection", str(manifest), "--json", "--out", str(tmp_path / "out")]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["folds"], figures["nodules"], figures["whole_scans"]) == ([0], 1, ["LIDC-IDRI-0028"])
    assert figures["sensitivities"][-1] == 1
    assert "LUNA16" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_detector_that_saw_a_scan_is_not_tried_on_it(manifest, capsys):
    stand_in_for_fold_0(seen=["LIDC-IDRI-0028"])
    assert main(["evaluate", "detection", str(manifest)]) != 0
    assert "would be tried on" in capsys.readouterr().err


def test_an_interrupted_training_ends_in_the_same_detector(manifest, torch):
    from NoduleRetrievalLib.study.detection.export import train_fold_detector
    from NoduleRetrievalLib.study.detection.training import DetectorPlan
    from NoduleRetrievalLib.study.detection.volumes import read_volumes

    def interrupt(task, done, total):
        raise KeyboardInterrupt

    inputs = read_inputs(manifest)
    volumes = read_volumes(inputs, silent)
    plan = DetectorPlan(epochs=2, steps_per_epoch=2)
    straight = train_fold_detector(inputs, volumes, 0, plan).read_bytes()
    assert json.loads(detector_path(0).with_suffix(".json").read_text()) == ["LIDC-IDRI-0004", "LIDC-IDRI-0063"]
    shutil.rmtree(detector_path(0).parent)
    with pytest.raises(KeyboardInterrupt):
        train_fold_detector(inputs, volumes, 0, plan, interrupt)
    assert train_fold_detector(inputs, volumes, 0, plan).read_bytes() == straight
    assert train_fold_detector(inputs, volumes, 0, replace(plan, seed=1)).read_bytes() != straight


def test_a_crops_labels_lie_on_its_nodule_in_any_pose(manifest, torch):
    from NoduleRetrievalLib.study.detection.crops import cut, random_pose
    from NoduleRetrievalLib.study.detection.volumes import read_volumes

    target = read_volumes(read_inputs(manifest), silent)[2].target
    rng = np.random.default_rng(0)
    for _ in range(20):
        pose = random_pose(target.centre, 32, 4, rng)
        centroid = np.argwhere(cut(target.share, pose, 0) > 45).mean(axis=0) - 15.5
        assert np.allclose(centroid, pose.to_crop(target.centre), atol=0.5)


def test_the_exported_detector_answers_as_the_trained_one(torch, tmp_path):
    from NoduleRetrievalLib.study.detection.export import export_detector
    from NoduleRetrievalLib.study.detection.unet import DetectorNet

    torch.manual_seed(0)
    network = DetectorNet((16, 16, 16))
    export_detector(network, tmp_path / "detector.onnx")
    hu = np.random.default_rng(0).uniform(-1000, 300, (24, 24, 24)).astype(np.float32)
    expected = network(torch.from_numpy(hu)[None, None])[0].detach().numpy()
    maps = Detector(tmp_path / "detector.onnx", None).look(hu)
    assert expected.std() > 0.1
    assert np.allclose(np.stack(maps, axis=-1), expected, atol=0.03)
