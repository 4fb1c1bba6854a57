"""Reading a library's cases."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..choices import BUNDLED_LIBRARY
from ..errors import LibraryError, ScanError
from ..folders import BUNDLED_DATA, user_data
from ..measurements.measure import Measurements
from ..ratings.prediction import Prediction
from ..scans.image_scan import ImageScan
from ..scans.images import read_verified_mha
from ..scans.voi import Point
from . import database, encoding
from .case import Case, Outlines
from .connections import FILE_NAME, why_read_only
from .damage import damaged, decoding
from .patients import hashed_patient

BUNDLED_NAME = "LIDC-IDRI"

LISTED = "(SELECT value FROM json_each(?))"
"""The right side of an IN, whose values come as one JSON list."""
_CASE_COLUMNS = ", ".join(encoding.CASE_COLUMNS)


def published_cube_path(sha256: str) -> Path:
    """Where `library images` keeps the published cube with that checksum."""
    return user_data() / "lidc-cubes" / f"{bytes.fromhex(sha256).hex()}.mha"


class Library:
    """A folder of cases. It keeps no file open, and every read sees the latest complete update.

    A case has an id, which users see, and a row: a number that is never used for another case.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with self.reading():
            self.bundled = self._meta("kind") == "bundled"
            self.salt = self._meta("salt")
        self.name = BUNDLED_NAME if self.bundled else path.name

    @classmethod
    def open(cls, path: "str | os.PathLike[str] | Library" = BUNDLED_LIBRARY) -> "Library":
        """Open a library, migrating it if an earlier release wrote it.

        Args:
            path: The library's folder, or `"lidc"` for the bundled one.

        Raises:
            LibraryError: The folder holds no library, a damaged one, or one of a later release.
        """
        if isinstance(path, Library):
            return path
        if path == BUNDLED_LIBRARY:
            return cls(BUNDLED_DATA / BUNDLED_LIBRARY)
        folder = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises for a name such as ~copy.
        if folder.name == FILE_NAME and folder.is_file():
            folder = folder.parent
        return cls(folder.resolve())

    def __repr__(self) -> str:
        return f"Library({str(self.path)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Library) and other.path == self.path

    def __hash__(self) -> int:
        return hash(self.path)

    def __len__(self) -> int:
        return int(self.fetch("SELECT count(*) FROM cases")[0][0])

    def __bool__(self) -> bool:
        return True

    def __contains__(self, case_id: str) -> bool:
        return bool(self.fetch("SELECT 1 FROM cases WHERE id = ?", case_id))

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Within this block, all reads of this thread see one state of the library."""
        return database.reading(self.path)

    def fetch(self, statement: str, *parameters: object) -> list[Any]:
        """The result of one SQL query, for the modules of this package."""
        with self.reading() as connection:
            return connection.execute(statement, parameters).fetchall()

    @property
    def revision(self) -> str:
        """Changes whenever cases are added or removed."""
        return self._meta("revision")

    @property
    def writable(self) -> bool:
        """Whether this user may change it."""
        return not self.bundled and why_read_only(self.path) is None

    def patient_key(self, patient: str) -> str:
        """What is stored in place of a patient's id: a salted hash, except for LIDC's public ids."""
        patient = str(patient).strip()
        return patient if self.bundled else hashed_patient(self.salt, patient)

    def ids(self) -> list[str]:
        """Every case's id, in the order of adding."""
        return [case_id for (case_id,) in self.fetch("SELECT id FROM cases ORDER BY row")]

    def row(self, case_id: str) -> int:
        """The row of the case with that id."""
        return int(self._of_case("row", case_id)[0])

    def case(self, case_id: str) -> Case:
        """The case with that id."""
        with decoding(self.path):
            return encoding.decode_case(self._of_case(_CASE_COLUMNS, case_id))

    def cases(self) -> list[Case]:
        """Every case, in the order of adding."""
        found = self.fetch(f"SELECT {_CASE_COLUMNS} FROM cases ORDER BY row")
        with decoding(self.path):
            return [encoding.decode_case(values) for values in found]

    def cases_by_row(self, rows: Sequence[int]) -> dict[int, Case]:
        """The cases in these rows that the library still has."""
        statement = f"SELECT row, {_CASE_COLUMNS} FROM cases WHERE row IN {LISTED}"
        found = self.fetch(statement, json.dumps(list(rows)))
        with decoding(self.path):
            return {values[0]: encoding.decode_case(values[1:]) for values in found}

    def measurements(self, case_id: str) -> Measurements:
        """Size, density and setting of the case's stored outline."""
        (text,) = self._of_case("measurements", case_id)
        with decoding(self.path):
            return encoding.decode_measurements(text)

    def predictions(self, case_id: str) -> dict[str, Prediction]:
        """Ratings from models that never saw the case's patient. Only bundled cases have them."""
        (text,) = self._of_case("predictions", case_id)
        with decoding(self.path):
            return encoding.decode_predictions(text)

    def outlines(self, case_id: str) -> Outlines:
        """Each reader's outline, or the one outline that the case was added with."""
        masks, origin_lps = self._image(case_id, "outlines", np.dtype(np.uint8), dimensions=4)
        outlines = Outlines(masks > 0, origin_lps)
        if not outlines.consensus.any():
            raise damaged(self.path, f"case {case_id!r} has an empty outline")
        return outlines

    def cube(self, case_id: str) -> sitk.Image | None:
        """The CT around the case, in HU at 1 mm; None for a bundled case without its CT."""
        if self.bundled:
            return self._published_cube(case_id)
        hu, origin_lps = self._image(case_id, "cube", encoding.CUBE, dimensions=3)
        cube = sitk.GetImageFromArray(hu)
        cube.SetOrigin(origin_lps)
        return cube

    def scan(self, case_id: str) -> ImageScan | None:
        """The case's cube as a scan."""
        cube = self.cube(case_id)
        return None if cube is None else ImageScan(cube)

    def _published_cube(self, case_id: str) -> sitk.Image | None:
        (sha256,) = self._of_case("published_sha256", case_id)
        with decoding(self.path):
            path = published_cube_path(sha256)
        if not path.is_file():
            return None
        try:
            if hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
                return read_verified_mha(path)
        except OSError as error:
            raise ScanError(f"Cannot read {path}: {error.strerror}.") from error
        raise ScanError(f"The CT of {case_id} is damaged. `nodule-retrieval library images` installs it again.")

    def _meta(self, key: str) -> str:
        found = self.fetch("SELECT value FROM meta WHERE key = ?", key)
        with decoding(self.path):
            return str(found[0][0])

    def _of_case(self, columns: str, case_id: str) -> Any:
        statement = f"SELECT {columns} FROM cases LEFT JOIN details USING (row) WHERE id = ?"
        found = self.fetch(statement, case_id)
        if not found:
            raise LibraryError(f"The library {self.name} has no case {case_id!r}. `library info --cases` lists them.")
        return found[0]

    def _image(self, case_id: str, kind: str, dtype: np.dtype[Any], dimensions: int) -> tuple[NDArray[Any], Point]:
        statement = "SELECT geometry, voxels FROM images WHERE row = ? AND kind = ?"
        with self.reading():
            found = self.fetch(statement, self.row(case_id), kind)
        if not found:
            raise damaged(self.path, f"case {case_id!r} has no {kind}")
        geometry, packed = found[0]
        with decoding(self.path):
            return encoding.decode_image(geometry, packed, dtype, dimensions)
