"""What a worker does with a row that is a whole examination."""

from typing import Any

from ...errors import NoduleRetrievalError, PriorError, ScanError
from ...examinations.examination import Examination
from ...files import file_stem
from ...follow_up.visits import days_between
from ...reports.examination_records import examination_record, nodule_cells
from ...reports.folder import PAGE
from ...reports.outlines import MASK
from ...reports.privacy import shareable_examination
from ...reports.records import failed_record, match_records, result_record
from ...reports.review import review_png
from ...retriever import Retriever
from ...scans.masks import read_masks
from ...scans.opening import open_scan
from ...scans.scan import Scan
from ...scans.seeds import check_seed
from ...segmentation.drawn import from_mask
from ..manifests.manifest import Row
from ..provenance import Blueprint
from ..workers.scan_tasks import way_in
from .journal import RowResult
from .options import BatchOptions
from .rows import PICTURE, exported_features, files_written_by

EXAMINATION_PAGE = f"examinations/{{}}/{PAGE}"


def examine_row(blueprint: Blueprint, options: BatchOptions, stems: dict[str, str], scan: Scan, row: Row) -> RowResult:
    """Examine one row, with the arguments of `rows.compute_row`.

    Its record lists its nodules' records under `nodules`, and its features are by nodule.
    """
    from ...reports.examination_folder import write_examination_files  # It imports scipy, which a click does not need.

    retriever = blueprint.build()
    examination = shareable_examination(_examination(retriever, options, scan, row), row.inputs)
    _check_given_nodules(examination)
    page = EXAMINATION_PAGE.format(stems.get(row.id) or file_stem(row.id))
    folder = page.removesuffix(PAGE)

    files = files_written_by(lambda out: write_examination_files(out, examination, dicom=options.dicom))
    features, matches = {}, []
    for name, result in examination.results.items():
        files[PICTURE.format(file_stem(name))] = review_png(result.finding)
        features[name] = exported_features(retriever, options, scan, result.finding)
        matches += [match | {"nodule": name} for match in match_records(row.id, result)]

    results = list(examination.results.values())
    record = examination_record(row.id, examination) | {
        "page_file": page,
        "nodules": _nodule_records(row.id, examination, folder),
        "warning_count": len(examination.warnings) + sum(len(each.warnings) for each in results),
        "libraries": (results[0].settings if results else retriever.settings)["libraries"],
    }
    return RowResult(record, matches, features, {folder + name: files[name] for name in files})


def check_examination(scan: Scan, row: Row) -> None:
    """Raise what the row's seed, mask or prior would, short of searching and registering."""
    given = _given_nodules(scan, row)
    for mask in given.get("masks", {}).values():
        from_mask(scan, mask)
    for point_lps in given.get("points", {}).values():
        check_seed(scan, point_lps)
    prior = _prior(row)
    if prior and row.visit:
        days_between(scan, prior, row.visit.days)


def _examination(retriever: Retriever, options: BatchOptions, scan: Scan, row: Row) -> Examination:
    visit = row.visit
    assert visit is not None
    return retriever.examine(
        scan,
        **_given_nodules(scan, row),
        min_score=options.min_score,
        prior=_prior(row),
        days=visit.days,
        lobes=visit.lobes,
        setting=visit.patient.setting or options.setting,
        age=visit.patient.age,
        sex=visit.patient.sex,
        family_history=visit.patient.family_history,
        emphysema=visit.patient.emphysema,
        patient=row.patient,
        filters=options.filters,
    )


def _check_given_nodules(examination: Examination) -> None:
    """A row whose seed or masks all failed has failed, and so replaces no earlier result."""
    has_mass = any(nodule.may_be_mass for nodule in examination.nodules)
    if not (examination.was_searched or examination.results or has_mass):
        raise NoduleRetrievalError(" ".join(dict.fromkeys(examination.problems.values())))


def _given_nodules(scan: Scan, row: Row) -> dict[str, Any]:
    """The `masks` or `points` of `Retriever.examine`; neither if the nodules are to be found."""
    if row.mask:
        return {"masks": {mask.name: mask.image for mask in read_masks(row.mask, row.label)}}
    if row.seed_lps or row.seed_ijk:
        return {"points": {"1": way_in(scan, row)["seed_lps"]}}
    return {}


def _prior(row: Row) -> Scan | None:
    if row.visit is None or row.visit.prior is None:
        return None
    try:
        return open_scan(row.visit.prior, row.visit.prior_series, trust_geometry=row.trust_geometry)
    except ScanError as error:
        cause = str(error).replace("--series", "the column prior_series")
        raise PriorError(f"The prior cannot be used. {cause}") from error


def _nodule_records(row_id: str, examination: Examination, folder: str) -> list[dict[str, Any]]:
    """The examination's rows of `results.csv`. Its files lie in `folder`."""
    records = []
    for nodule in examination.nodules:
        record = failed_record(nodule.id, nodule.problem)
        if nodule.result:
            record = result_record(nodule.id, nodule.result)
            record["mask_file"] = folder + MASK.format(file_stem(nodule.id))
            record["picture"] = folder + PICTURE.format(file_stem(nodule.id))
        record.update(nodule_cells(nodule, examination))
        record.update(id=row_id, nodule=nodule.id)
        records.append(record)
    return records
