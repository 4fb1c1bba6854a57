"""Everything that a query writes into its output folder."""

import json
from collections.abc import Mapping
from pathlib import Path

from ..errors import OutputError
from ..files import write_text
from ..result import Result
from .outlines import outline_paths, write_outlines
from .page import write_page
from .records import json_records
from .tables import write_csv

PAGE = "report.html"
RECORDS = "results.json"


def write_folder(
    folder: Path, outcomes: Mapping[str, Result | str], dicom: bool = False, remark: str = ""
) -> Path | None:
    """Write the page, the records, the features and each outline, and return the page's path.

    An outcome is a result, or why there is none. The files of an earlier query into the folder are replaced,
    so that they cannot be taken for this one's. If all failed and there was none, nothing is written.
    """
    results = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Result)}
    failures = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, str)}
    if not results and not (folder / RECORDS).is_file():
        return None
    _remove_earlier(folder)
    for name, result in results.items():
        write_outlines(folder, name, result, slicer_files=True, dicom=dicom)
    write_features(folder / "features.csv", results)
    write_text(folder / RECORDS, json.dumps(json_records(outcomes), indent=2) + "\n")
    write_page(folder / PAGE, results, failures, remark)
    return folder / PAGE


def _remove_earlier(folder: Path) -> None:
    """Remove the outlines that the folder's records list, and no other file."""
    if (folder / "results.csv").exists():
        raise OutputError(f"{folder} holds the results of a batch. Choose another folder.")
    if not (folder / RECORDS).exists():
        return
    try:
        names = [record["id"] for record in json.loads((folder / RECORDS).read_bytes())]
        paths = [path for name in names for path in outline_paths(folder, name) if path.exists()]
        for path in paths:
            if path.stat().st_mtime > (folder / RECORDS).stat().st_mtime:
                raise OutputError(f"{path} was changed after the last query and would be lost. Choose another folder.")
        for path in paths:
            path.unlink()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise OutputError(f"Cannot replace {folder / RECORDS} ({error}). Choose another folder.") from error


def write_features(path: Path, results: Mapping[str, Result]) -> None:
    """Write one row of features for each result; a feature that a nodule lacks is left empty."""
    keys = dict.fromkeys(key for result in results.values() for key in result.finding.features)
    rows = ([name, *map(result.finding.features.get, keys)] for name, result in results.items())
    write_csv(path, ["id", *keys], rows)
