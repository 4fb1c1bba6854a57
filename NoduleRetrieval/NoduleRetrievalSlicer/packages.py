"""What Slicer's Python lacks for the core, and how it gets it."""

import tempfile
from importlib import metadata
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import slicer
import slicer.packaging

from . import ROOT

BUNDLED = ("highdicom", "numpy", "pillow", "pydicom", "requests", "scipy", "simpleitk", "vtk")
"""Slicer brings these, and pip must never replace them."""
RADIOMICS_EXTENSION = "SlicerRadiomics"


def missing() -> list[Any]:
    """The core's requirements that are not met. pyradiomics needs a compiler, so it comes from an extension."""
    return [
        requirement
        for requirement in slicer.packaging.load_pyproject_dependencies(ROOT / "pyproject.toml")
        if requirement.name.lower() not in BUNDLED
        and not requirement.name.startswith("pyradiomics")
        and not slicer.packaging.pip_check(requirement)
    ]


def install() -> None:
    """Ask the user, and install what is missing. Raises `RuntimeError` if they decline."""
    # An extension may bring a second copy. Only the first on the path is pinned, since two pins would conflict.
    pins = [f"{name}=={found.version}\n" for name in BUNDLED for found in islice(metadata.distributions(name=name), 1)]
    with tempfile.TemporaryDirectory() as folder:
        constraints = Path(folder) / "constraints.txt"
        constraints.write_text("".join(pins), encoding="utf-8")
        slicer.packaging.pip_ensure(missing(), constraints=constraints, requester="Nodule Retrieval")


def hasPyradiomics() -> bool:
    """Whether pyradiomics can be imported."""
    return find_spec("radiomics") is not None


def installPyradiomics() -> bool:
    """Offer the extension that brings pyradiomics. Slicer asks first, and restarts afterwards."""
    manager = slicer.app.extensionsManagerModel()
    return bool(manager and manager.installExtensionFromServer(RADIOMICS_EXTENSION))
