"""A library's SQLite file: its schema, and connections whose errors are ours."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from ..errors import LibraryError
from ..folders import BUNDLED_DATA
from ..ratings.scales import SCALES

FILE_NAME = "library.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = 0x4E4F4452  # "NODR"
WAIT_SECONDS = 120

SUMMARY_COLUMNS = tuple(f"{key}_{part}" for key in SCALES for part in ("grade", "spread"))
_OF_CASE = "row INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE"

SCHEMA = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE cases (row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, patient TEXT NOT NULL,"
    " composite_rank INTEGER, diagnosis TEXT, volume_mm3 REAL NOT NULL, diameter_mm REAL NOT NULL,"
    f" nodule_type TEXT NOT NULL, mean_hu REAL, {', '.join(f'{column} REAL' for column in SUMMARY_COLUMNS)},"
    " seed_lps TEXT NOT NULL, ratings TEXT NOT NULL, labels TEXT NOT NULL, notes TEXT NOT NULL)",
    "CREATE INDEX cases_by_patient ON cases (patient)",
    "CREATE INDEX cases_by_class ON cases (composite_rank, diagnosis)",
    f"CREATE TABLE details ({_OF_CASE} PRIMARY KEY, measurements TEXT NOT NULL, predictions TEXT NOT NULL,"
    " signature BLOB NOT NULL, published_name TEXT, published_sha256 TEXT)",
    f"CREATE TABLE images ({_OF_CASE}, kind TEXT NOT NULL, geometry TEXT NOT NULL, voxels BLOB NOT NULL,"
    " PRIMARY KEY (row, kind))",
    "CREATE TABLE feature_sets (id INTEGER PRIMARY KEY, recipe TEXT NOT NULL, keys TEXT NOT NULL)",
    f"CREATE TABLE features (feature_set INTEGER NOT NULL REFERENCES feature_sets ON DELETE CASCADE, {_OF_CASE},"
    " vector BLOB NOT NULL, PRIMARY KEY (row, feature_set))",
    "CREATE TABLE spaces (id INTEGER PRIMARY KEY, recipe TEXT NOT NULL, descriptor TEXT NOT NULL,"
    " UNIQUE (recipe, descriptor))",
    f"CREATE TABLE points (space INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE, {_OF_CASE},"
    " vector BLOB NOT NULL, PRIMARY KEY (space, row)) WITHOUT ROWID",
    "CREATE INDEX points_by_row ON points (row)",
    "CREATE TABLE descriptors (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
)

_CANNOT_WRITE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")


def damaged(folder: Path, detail: object) -> LibraryError:
    """The error for a library whose content cannot be right."""
    return LibraryError(f"The library {folder} is damaged ({detail}). Restore it from a copy, or build it again.")


@contextmanager
def decoding(folder: Path) -> Iterator[None]:
    """Report stored values that do not decode as damage."""
    try:
        yield
    except (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError, zlib.error) as error:
        raise damaged(folder, error) from error


@contextmanager
def transaction(folder: Path, write: bool = False, create: bool = False) -> Iterator[sqlite3.Connection]:
    """One consistent view of the library. What is written is kept only if the block succeeds."""
    file = folder / FILE_NAME
    try:
        linked, present = file.is_symlink(), file.is_file()
    except OSError as error:
        raise LibraryError(f"Cannot read the library {folder}: {error.strerror}.") from error
    # Some installers link each of a package's files from their cache.
    if linked and folder.parent != BUNDLED_DATA:
        raise LibraryError(f"{file} is a link. A library must hold its own file: copy it into the folder.")
    if not (create or present):
        raise LibraryError(f"{folder} is not a library: it has no {FILE_NAME}. Make one with `library build`.")
    # Readers open it for writing too where they may, so that they can roll back a killed writer's journal.
    uri = f"file:{quote(os.fsencode(file.absolute()), safe='')}?mode={'rwc' if create else 'rw'}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            if write:
                connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
            else:
                connection.execute("BEGIN")
            if not create:
                _check_format(folder, connection)
            yield connection
            connection.execute("COMMIT")
    except UnicodeDecodeError as error:
        raise damaged(folder, error) from error
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            raise LibraryError(f"The library {folder} is busy with another update. Try again later.") from error
        if name.startswith(_CANNOT_WRITE):
            action = "write" if write else "read"
            raise LibraryError(f"Cannot {action} the library {folder}: {error}. It is unchanged.") from error
        raise damaged(folder, error) from error


def _check_format(folder: Path, connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise LibraryError(f"{folder} is not a NoduleRetrieval library. Make one with `library build`.")
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise LibraryError(
            f"The library {folder} has format {version}, newer than this release's {FORMAT_VERSION}."
            " Upgrade NoduleRetrieval."
        )
    # An exact match rules out views and triggers, the only code that a database can carry.
    found = connection.execute("SELECT sql FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE sqlite!_%' ESCAPE '!'")
    if version != FORMAT_VERSION or {sql for (sql,) in found} != set(SCHEMA):
        raise damaged(folder, f"its tables are not those of format {FORMAT_VERSION}")
