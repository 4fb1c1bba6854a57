"""Stands in for `slicer.packaging`. It records what would be installed and installs nothing."""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

absent = set()
"""Distributions to report as missing until `pip_ensure` is asked for them."""
requests = []
"""The requirements and the constraints' text of each `pip_ensure`."""
declined = False


def load_pyproject_dependencies(path):
    return [Requirement(line) for line in tomllib.loads(Path(path).read_text())["project"]["dependencies"]]


def pip_check(req):
    try:
        return req.name not in absent and metadata.version(req.name) in req.specifier
    except metadata.PackageNotFoundError:
        return False


def pip_ensure(requirements, constraints=None, *, requester=None):
    if declined:
        raise RuntimeError("User declined package installation")
    requests.append((requirements, Path(constraints).read_text()))
    absent.difference_update(requirement.name for requirement in requirements)
