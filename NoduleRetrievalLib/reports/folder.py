"""Everything that a query writes into its output folder."""

import json
from collections.abc import Mapping
from pathlib import Path

from ..files import file_stem, write_text
from ..result import Result
from ..scans.images import write_image
from .page import write_page
from .records import json_records
from .slicer_files import write_markups, write_segmentation
from .tables import write_csv

PAGE = "report.html"
RECORDS = "results.json"


def write_folder(
    folder: Path, outcomes: Mapping[str, Result | str], dicom: bool = False, remark: str = ""
) -> Path | None:
    """Write the page, the records, the features and each outline, and return the page's path.

    An outcome is a result, or why there is none. If all failed, nothing is written, except that an
    earlier report in the folder gives way to the failure, so that it cannot be taken for this one's.
    """
    results = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Result)}
    failures = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, str)}
    if not results and not (folder / PAGE).is_file():
        return None
    for name, result in results.items():
        stem = file_stem(name)
        write_image(result.finding.mask_image(), folder / "masks" / f"{stem}.nrrd")
        write_segmentation(result.finding, folder / "slicer" / f"{stem}.seg.nrrd", name)
        write_markups(result.finding, folder / "slicer" / f"{stem}.mrk.json", name)
        if dicom:
            from .dicom import write_dicom

            write_dicom(result, folder / "dicom", stem)
    write_features(folder / "features.csv", results)
    write_text(folder / RECORDS, json.dumps(json_records(outcomes), indent=2) + "\n")
    write_page(folder / PAGE, results, failures, remark)
    return folder / PAGE


def write_features(path: Path, results: Mapping[str, Result]) -> None:
    """Write one row of features for each result; a feature that a nodule lacks is left empty."""
    keys = dict.fromkeys(key for result in results.values() for key in result.finding.features)
    rows = ([name, *map(result.finding.features.get, keys)] for name, result in results.items())
    write_csv(path, ["id", *keys], rows)
