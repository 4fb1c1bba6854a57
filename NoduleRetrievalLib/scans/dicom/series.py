"""Finding the CT series in a folder."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import ScanError
from ..grid_scan import SINGLE_SLICE
from .files import DamagedFileError, files_below
from .headers import Slice, decoded_text, read_header, text
from .scan import DicomScan, name_damaged
from .stacks import Stack, stacks_of

_MOST_LISTED = 20


@dataclass(frozen=True)
class _Choice:
    uid: str
    number: str
    part: str
    """Empty, or a colon and a count where the series holds several stacks."""
    stack: Stack


def open_dicom(path: Path, series: str | None = None) -> DicomScan:
    """The CT series below a folder, beside a DICOMDIR, or in one multi-frame file."""
    if path.name.upper() == "DICOMDIR" and path.is_file():
        path = path.parent
    return open_dicom_files(files_below(path, ScanError), series, path)


def open_dicom_files(files: Sequence[Path], series: str | None = None, path: Path | None = None) -> DicomScan:
    """The CT series among these files. Messages name `path`, or else the first file's folder."""
    path = path or files[0].parent
    slices: dict[str, list[Slice]] = defaultdict(list)
    others, damaged = set(), []
    for file in files:
        try:
            header = read_header(file)
        except DamagedFileError:
            damaged.append(file)
            continue
        if header and header.slices:
            slices[header.series_uid] += header.slices
        elif header:
            others.add(header.kind)
    choices = [choice for uid, members in slices.items() for choice in _choices(uid, members)]
    if not choices:
        raise ScanError(_why_none(path, sum(map(len, slices.values())), others, damaged))
    return DicomScan(_chosen(path, choices, str(series or "").strip()).stack, damaged)


def _choices(uid: str, slices: list[Slice]) -> list[_Choice]:
    stacks = stacks_of(slices)
    number = text(slices[0].header, "SeriesNumber")
    return [_Choice(uid, number, f":{n}" if len(stacks) > 1 else "", stack) for n, stack in enumerate(stacks, 1)]


def _chosen(path: Path, choices: list[_Choice], series: str) -> _Choice:
    matching = [c for c in choices if series in ("", c.uid, c.number, c.uid + c.part, c.number + c.part)]
    matching = matching or [c for c in choices if series == _description(c)]
    if len(matching) == 1:
        return matching[0]
    uses = Counter(number for _, number in {(choice.uid, choice.number) for choice in choices})
    offered = sorted(matching or choices, key=lambda c: (len(c.number), c.number, c.uid))
    listing = "; ".join(_listed(c, c.number.isdecimal() and uses[c.number] == 1) for c in offered[:_MOST_LISTED])
    if len(offered) > _MOST_LISTED:
        listing += f"; and {len(offered) - _MOST_LISTED} more"
    if not matching:
        problem = f"has no CT series {series!r}"
    elif len({choice.uid for choice in matching}) == 1:
        problem = f"holds {len(matching)} acquisitions in one CT series"
    else:
        problem = f"holds {len(matching)} CT series"
    raise ScanError(f"{path} {problem}. Choose one with --series, or a manifest's series column: {listing}.")


def _description(choice: _Choice) -> str:
    return decoded_text(choice.stack.slices[0].header, "SeriesDescription")


def _listed(choice: _Choice, by_number: bool) -> str:
    facts = [f"{len(choice.stack.slices)} slices {np.median(choice.stack.steps_mm):.3g} mm apart"]
    if choice.part and (acquisition := choice.stack.slices[0].acquisition).isdecimal():
        facts.append(f"acquisition {acquisition}")
    if description := _description(choice):
        facts.append(repr(description[:64]))
    uid = "".join(filter(str.isprintable, choice.uid[:64]))
    if by_number and not choice.part:
        facts.append(f"UID {uid}")
    return f"{choice.number if by_number else uid}{choice.part} ({', '.join(facts)})"


def _why_none(path: Path, slices: int, others: set[str], damaged: list[Path]) -> str:
    if damaged == [path]:
        return f"{path} is truncated or damaged. Copy or export it again."
    if damaged:
        return f"{path} holds no CT series that can be read. {name_damaged(damaged)} Copy or export it again."
    if slices == 1:
        return SINGLE_SLICE
    if slices:
        return f"{path} holds {slices} single slices of CT that do not stack into a volume. Export one whole series."
    if others:
        return f"{path} holds no CT series, only {', '.join(sorted(others))}. Give a chest CT."
    if path.is_dir():
        return f"{path} holds no DICOM files. Give a DICOM folder, or a NRRD, NIfTI or MetaImage file itself."
    return f"{path} is not a DICOM, NRRD, NIfTI or MetaImage file. Unpack or convert it first."
