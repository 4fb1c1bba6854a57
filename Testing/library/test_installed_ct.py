"""The download, against a local server."""

import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import SimpleITK as sitk
from support.libraries import ball

from NoduleRetrievalLib import Retriever
from NoduleRetrievalLib.cohorts.curation.new_cases import new_case
from NoduleRetrievalLib.errors import OutputError, ScanError
from NoduleRetrievalLib.library import installed_ct
from NoduleRetrievalLib.library.library import Library
from NoduleRetrievalLib.library.updates import add_cases, create_library


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A library of three cases without CT, and their cubes by file name."""
    folder, retriever = tmp_path_factory.mktemp("published"), Retriever()
    library, cubes = create_library(folder, bundled=True), {}
    for radius in (3, 4, 5):
        image, mask = ball(radius)
        sitk.WriteImage(image, folder / (name := f"{radius}.mha"))
        cubes[name] = (folder / name).read_bytes()
        case = new_case(retriever, retriever.measure(image, mask=mask), name)
        add_cases(library, [replace(case, published=(name, hashlib.sha256(cubes[name]).hexdigest()))])
    return library, cubes


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("NODULE_RETRIEVAL_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def serve():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = server.answer
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

    def answer(body, status=200, length=None):
        server.answer = (status, body, length or len(body))
        return f"http://127.0.0.1:{server.server_port}/archive.zip"

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield answer
        server.shutdown()


def archive(cubes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for name, content in {**cubes, "../../stray.txt": b"not a cube"}.items():
            file.writestr(f"repository/nodule_patches/{name}", content)
    return buffer.getvalue()


def files_in(home):
    return [path for path in home.rglob("*") if path.is_file()]


def test_a_download_installs_each_cube_once_and_mends_a_damaged_one(published, home, serve):
    library, cubes = published
    url, steps = serve(archive(cubes)), []
    assert library.cube("3.mha") is None
    assert installed_ct.install_images(url, lambda *step: steps.append(step), library) == 3
    assert installed_ct.images_installed(library) and library.cube("3.mha").GetSize() == (44, 44, 44)
    assert len(files_in(home)) == 3 and steps[-1][1:] == (3, 3)
    assert installed_ct.install_images(url, library=library) == 0
    files_in(home)[0].write_bytes(b"damaged")
    assert installed_ct.install_images(url, library=library) == 1


def test_a_cube_with_one_changed_voxel_is_not_shown(published, home, serve):
    library, cubes = published
    installed_ct.install_images(serve(archive(cubes)), library=library)
    for path in files_in(home):
        content = bytearray(path.read_bytes())
        content[-1] ^= 1
        path.write_bytes(content)
    with pytest.raises(ScanError, match=r"CT of 3\.mha is damaged.*library images"):
        library.cube("3.mha")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda cubes: (b"gone", 404), "404"),
        (lambda cubes: (archive(cubes)[:5000], 200, 10**6), "Cannot download"),
        (lambda cubes: (b"<html>Sign in</html>",), "not a whole ZIP"),
        (lambda cubes: (archive(cubes | {"5.mha": b"other"}),), "5.mha .* wrong checksum"),
        (lambda cubes: (archive({"3.mha": cubes["3.mha"]}),), "lacks 2"),
        (lambda cubes: (b"x", 200, 10**12), "over the limit"),
    ],
)
def test_a_failed_download_installs_nothing(published, home, serve, answer, cause):
    library, cubes = published
    with pytest.raises(OutputError, match=cause):
        installed_ct.install_images(serve(*answer(cubes)), library=library)
    assert not files_in(home)
    assert installed_ct.install_images(serve(archive(cubes)), library=library) == 3


def test_an_interrupted_download_installs_nothing(published, home, serve):
    def interrupt(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        installed_ct.install_images(serve(archive(published[1])), interrupt, published[0])
    assert not files_in(home)


def test_a_full_disk_installs_nothing(published, home, serve):
    resource = pytest.importorskip("resource")
    url, limits = serve(archive(published[1])), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(OutputError, match="Nothing was installed"):
            installed_ct.install_images(url, library=published[0])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not files_in(home)


def test_the_bundled_cases_cubes_install_from_a_folder(lidc, lidc_rows, home):
    assert installed_ct.install_images(Path(lidc)) == 906
    cube = sitk.ReadImage(lidc_rows["LIDC-IDRI-0001_1"]["scan"])
    assert sitk.Hash(Library.open().cube("LIDC-IDRI-0001_1")) == sitk.Hash(cube)
