"""Files as users save them give the same annotations; damaged ones give a one-line error."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.annotations import annotation, square, write_database, xml_text

from NoduleRetrievalLib.cohorts.lidc import xml_files
from NoduleRetrievalLib.cohorts.lidc.annotations import MAX_CONTOURS
from NoduleRetrievalLib.cohorts.lidc.database import MAX_DATABASE_BYTES
from NoduleRetrievalLib.cohorts.lidc.grouping import group_nodules
from NoduleRetrievalLib.cohorts.lidc.raster import stack_masks
from NoduleRetrievalLib.cohorts.lidc.reading import read_annotations
from NoduleRetrievalLib.errors import AnnotationError

MARKS = [annotation(square(10, 20, 8, z=-2.5), square(13, 23, 1, -2.5, False)), annotation(square(11, 21, 5, z=-2.5))]
TEXT = xml_text(MARKS)
DAMAGE = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4)), min_size=1, max_size=3)


def contents(path):
    return [mark.content for mark in read_annotations(path).annotations]


def read_xml(folder, data):
    path = folder / "1.xml"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_annotations(path)


def usable_or_clearly_refused(path):
    try:
        for scan in read_annotations(path).scans:
            for nodule in group_nodules(scan):
                assert len(stack_masks(nodule.annotations).masks) == len(nodule.annotations)
                assert all(grade is None or 1 <= grade <= 6 for row in nodule.ratings.values() for grade in row)
    except AnnotationError as error:
        assert path.name in str(error)
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("UTF-8", "UTF-16").encode("utf-16"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace(' xmlns="http://www.nih.gov"', ""),
        TEXT.replace("TRUE", "true").replace("FALSE", "false"),
        TEXT.replace("</", "\n  </"),
        TEXT.replace("-2.5", "-2.500001", 1),
    ],
    ids=["byte-order mark", "UTF-16", "CRLF", "no namespace", "lower case", "indented", "more digits"],
)
def test_other_ways_to_save_the_xml(tmp_path, data):
    assert [mark.content for mark in read_xml(tmp_path, data).annotations] == [mark.content for mark in MARKS]


@pytest.mark.parametrize("value", ["0", "6", "-1", "2.5", "high"])
def test_a_value_off_the_scale_is_counted_and_not_coerced(tmp_path, value):
    found = read_xml(tmp_path, TEXT.replace("<margin>4<", f"<margin>{value}<", 1))
    assert [mark.ratings["margin"] for mark in found.annotations] == [None, 4]
    assert (found.invalid_ratings("margin"), found.missing_ratings("margin")) == (1, 0)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</LidcReadMessage>", "", "not well-formed"),
        ("UTF-8", "no-such", "unknown encoding"),
        ("1.2.3", "", "no SeriesInstanceUid"),
        ("-2.5", "-2,5", "slice position '-2,5'"),
        ("-2.5", "nan", "slice position"),
        ("<xCoord>9<", "<xCoord>9.5<", "not a whole number"),
        ("<xCoord>9<", "<xCoord>99999999999<", "outside 0 to 1023"),
        ("TRUE", "perhaps", "not TRUE or FALSE"),
        ("TRUE", "FALSE", "no inclusion contour"),
        ("\n<Lidc", '<!DOCTYPE a [<!ENTITY b "c">]><Lidc', "DOCTYPE"),
        ("LidcReadMessage", "IdriReadMessage", "no LIDC reading of a CT"),
    ],
)
def test_faults_in_xml_are_named(tmp_path, old, new, cause):
    with pytest.raises(AnnotationError, match=cause):
        read_xml(tmp_path, TEXT.replace(old, new))


def test_in_a_folder_a_bad_file_fails_alone_and_copies_count_once(tmp_path):
    nested = tmp_path / "肺 é" / "LIDC-IDRI-0007"
    nested.mkdir(parents=True)
    for name, text in {"a.XML": TEXT, "b.xml": TEXT, "cut.xml": TEXT[:300], "._a.xml": "\0"}.items():
        (nested / name).write_text(text)
    found = read_annotations(tmp_path)
    assert [(scan.patient, len(scan.annotations)) for scan in found.scans] == [("LIDC-IDRI-0007", 2)]
    assert (found.notes, ["cut.xml" in failure for failure in found.failures]) == ((), [True])


def test_nothing_to_read(tmp_path):
    with pytest.raises(AnnotationError, match="no LIDC reading"):
        read_annotations(tmp_path)
    with pytest.raises(AnnotationError, match="no file or folder"):
        read_annotations(tmp_path / "absent.sqlite")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "limit"), [("a.xml", xml_files.MAX_XML_BYTES), ("a.sqlite", MAX_DATABASE_BYTES)])
def test_a_file_past_the_limit_is_refused_by_its_size_alone(tmp_path, name, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit + 1)
    with pytest.raises(AnnotationError, match=f"limit of {limit >> 20} MB"):
        read_annotations(tmp_path / name)


def test_too_many_files_or_contours(tmp_path, monkeypatch):
    with pytest.raises(AnnotationError, match="more than 10,000 contours"):
        read_xml(tmp_path, xml_text([annotation(*[square(5, 5, 2)] * (MAX_CONTOURS + 1))]))
    monkeypatch.setattr(xml_files, "MAX_XML_FILES", 0)
    with pytest.raises(AnnotationError, match="more than 0 XML files"):
        read_annotations(tmp_path)


def test_a_database_under_an_awkward_name(tmp_path):
    assert contents(write_database(tmp_path / "50% #1 é.db", MARKS)) == [mark.content for mark in MARKS]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("DROP TABLE contours", "no table 'contours'"),
        ("ALTER TABLE annotations DROP COLUMN margin", "no such column: margin"),
        ("DELETE FROM annotations WHERE id = 2", "annotation 2, which is missing"),
        ("DELETE FROM scans", "scan 1, which is missing"),
        ("DELETE FROM contours", "no inclusion contour"),
        ("UPDATE contours SET coords = '1,2,3'", "each a column and a row"),
        ("UPDATE contours SET image_z_position = NULL", "slice position"),
        ("UPDATE contours SET inclusion = NULL", "not 0 or 1"),
        ("UPDATE scans SET pixel_spacing = 0", "pixel spacing 0"),
        ("UPDATE scans SET patient_id = NULL", "patient ID"),
    ],
)
def test_faults_in_a_database_are_named(tmp_path, statement, cause):
    path = write_database(tmp_path / "a.sqlite", MARKS)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statement)
    with pytest.raises(AnnotationError, match=cause):
        read_annotations(path)


@settings(max_examples=200)
@given(st.sampled_from(["a.xml", "a.sqlite"]), DAMAGE, st.booleans())
def test_damaged_bytes(tmp_path_factory, name, damage, keep_length):
    path = tmp_path_factory.mktemp("damaged") / name
    data = bytearray(TEXT.encode() if name == "a.xml" else write_database(path, MARKS).read_bytes())
    for where, cut, insert in damage:
        start = int(where * len(data))
        data[start : start + (len(insert) if keep_length else cut)] = insert
    path.write_bytes(data)
    usable_or_clearly_refused(path)


@settings(max_examples=100)
@given(st.data(), st.text("0123456789-+.eEnaif_ ٣\n", max_size=6))
def test_any_value_in_any_element(tmp_path_factory, data, value):
    ends = [end for end in range(len(TEXT)) if TEXT.startswith("</", end)]
    end = data.draw(st.sampled_from(ends))
    path = tmp_path_factory.mktemp("values") / "a.xml"
    path.write_bytes((TEXT[: TEXT.rindex(">", 0, end) + 1] + value + TEXT[end:]).encode())
    usable_or_clearly_refused(path)
