"""Small real cohorts for the studies."""

import csv
import shutil

import pytest


@pytest.fixture(scope="session")
def write_manifest(lidc, tmp_path_factory):
    """Write some rows as a manifest with their outlines beside it. Cubes are linked by path, so measured once."""
    folder = tmp_path_factory.mktemp("cohort")
    (folder / "outlines").mkdir()

    def write(name, rows, without=()):
        for row in rows:
            source, copy = (parent / "outlines" / f"{row['id']}.nrrd" for parent in (lidc, folder))
            if source.exists() and not copy.exists():
                shutil.copy(source, copy)
        with (folder / name).open("w", newline="") as file:
            columns = [column for column in rows[0] if column not in ("seed", *without)]
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return folder / name

    return write


@pytest.fixture(scope="session")
def clear_rows(lidc_rows):
    """Twenty nodules rated benign and twenty rated malignant, of forty patients, eight in each fold."""
    one_each = {row["patient"]: row for row in lidc_rows.values() if float(row["reader_volume_mm3"]) < 2000}.values()
    return [
        row
        for fold in "01234"
        for ranks in ("12", "45")
        for row in [row for row in one_each if row["fold"] == fold and row["composite_malignancy"] in ranks][:4]
    ]
