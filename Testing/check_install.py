"""Check that the committed project installs and runs as users get it. It needs a package index, and takes minutes.

Each Python that is named gets clean environments outside the checkout: one from a built wheel, one from a git URL.
Python 3.12 gets a third with the versions that Slicer 5.12 bundles. Then pip resolves every dependency but
pyradiomics to wheels for each platform of Slicer.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SLICER_VERSIONS = (
    "numpy==2.4.*",
    "scipy==1.17.*",
    "vtk==9.6.*",
    "SimpleITK==2.5.5",
    "pydicom==3.0.*",
    "highdicom==0.27.*",
    "setuptools==82.*",
)
PLATFORMS = {
    "Windows": ("win_amd64",),
    "macOS, Intel": ("macosx_14_0_x86_64",),
    "macOS, Arm": ("macosx_14_0_arm64",),
    "Linux": ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux_2_17_x86_64", "manylinux2014_x86_64"),
}


def run(*command, folder):
    environment = {**os.environ, "NODULE_RETRIEVAL_HOME": str(folder / "home")}
    done = subprocess.run(list(map(str, command)), cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def install_and_query(python, requirements, query):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(python, "-m", "venv", "env", folder=folder)
        scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        run(scripts / "pip", "install", "--no-compile", *requirements, folder=folder)
        run(scripts / "nodule-retrieval", "demo", folder=folder)
        (record,) = json.loads(
            run(scripts / "nodule-retrieval", "query", *query, "--json", "--out", "out", "--dicom", folder=folder)
        )
        return [match["case_id"] for match in record["matches"]]


def resolve_wheels(folder):
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted = [name for name in dependencies if not name.startswith("pyradiomics")]
    for title, tags in PLATFORMS.items():
        report = run(
            *(sys.executable, "-m", "pip", "install", "--dry-run", "--quiet", "--report", "-", "--ignore-installed"),
            *("--target", "nowhere", "--python-version", "3.12", "--only-binary", ":all:"),
            *(f"--platform={tag}" for tag in tags),
            *wanted,
            *SLICER_VERSIONS,
            folder=folder,
        )
        versions = {item["metadata"]["name"]: item["metadata"]["version"] for item in json.loads(report)["install"]}
        print(f"{title}: {len(versions)} wheels, onnxruntime {versions['onnxruntime']}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series", type=Path, help="the DICOM folder of LIDC-IDRI-0001")
    parser.add_argument("pythons", nargs="*", help="interpreters, such as python3.11 python3.12")
    args = parser.parse_args()
    query = (args.series.resolve(), "--lps", 53.96, 83.93, -111.78)
    with tempfile.TemporaryDirectory() as name:
        folder, url, matches = Path(name), f"git+{ROOT.as_uri()}", set()
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", url, folder=folder)
        (wheel,) = folder.glob("*.whl")
        for python in args.pythons:
            version = run(python, "--version", folder=folder).strip()
            ways = {"wheel": (wheel,), "git URL": (url,)}
            if version.startswith("Python 3.12"):
                ways["Slicer's versions"] = (wheel, *SLICER_VERSIONS)
            for way, requirements in ways.items():
                matches.add(found := tuple(install_and_query(python, requirements, query)))
                print(f"{version}, {way}: {', '.join(found)}", flush=True)
        if len(matches) > 1:
            sys.exit("The installations disagree.")
        resolve_wheels(folder)


if __name__ == "__main__":
    main()
