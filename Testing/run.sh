#!/usr/bin/env bash
# Install what the checks need into .venv, then run them all. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

# Slicer's views are rendered off screen, and pyradiomics is compiled from source.
if command -v dpkg-query >/dev/null; then
    missing=()
    for package in build-essential cmake libosmesa6 libegl1 libgl1 libgl1-mesa-dri libxkbcommon0 libdbus-1-3 \
        libfontconfig1 fonts-dejavu-core; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    if [ ${#missing[@]} -gt 0 ]; then
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        [ "$(id -u)" -eq 0 ] || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
    fi
fi

[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
export PATH="$PWD/.venv/bin:$PATH"
unset PYTHONDONTWRITEBYTECODE  # Tests start many processes, which would each compile the packages again.
# PyTorch is large, so the tests of training run only in CI, or where it is installed already.
pip install --quiet --no-compile --editable ".[test]" ${CI:+torch==2.13.0 onnx}

ruff check .
ruff format --check .
lint-imports
mypy
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
pytest --numprocesses 2 --dist loadfile --durations 10 "$@"
