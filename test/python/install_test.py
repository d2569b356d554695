"""The wheel that run.sh built from the source distribution, in an environment that has nothing else."""
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import tilepose

ROOT = Path(__file__).resolve().parents[2]
FIRST_USE = """
import importlib.metadata, importlib.util, tilepose
assert not any(importlib.util.find_spec(name) for name in ("numpy", "torch"))
print(tilepose.backend, importlib.metadata.version("tilepose"), tilepose.get_include(), sep="\\n")
"""
USERS_OWN = """
#include <tilepose/core/version.hpp>
#include <tilepose/quantize.hpp>
#include <tilepose/tilepose.hpp>
TILEPOSE_VERSION_MAJOR TILEPOSE_VERSION_MINOR TILEPOSE_VERSION_PATCH
"""


def output_of(*command, **options):
    alone = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=alone, **options).stdout


@pytest.mark.skipif("TILEPOSE_WHEEL_DIR" not in os.environ, reason="script/test.sh builds the wheel")
def test_the_wheel_needs_nothing_else_and_has_the_headers(tmp_path):
    wheel, = Path(os.environ["TILEPOSE_WHEEL_DIR"]).glob("*.whl")
    venv.create(tmp_path, symlinks=True)
    python = tmp_path / "bin" / "python"
    output_of(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", wheel)
    backend, version, include = output_of(python, "-c", FIRST_USE, cwd=tmp_path).splitlines()
    assert backend == tilepose.backend and Path(include).is_relative_to(tmp_path)
    compiled = output_of(os.environ.get("CXX", "c++"), "-std=c++17", "-DTILEPOSE_EMULATE", "-I", include, "-E", "-P",
                         "-x", "c++", "-", input=USERS_OWN)
    assert compiled.split()[-3:] == version.split(".")


def test_the_package_has_its_types_and_docstrings():
    assert {"py.typed", "_core.pyi"} <= {path.name for path in Path(tilepose.__file__).parent.iterdir()}
    for module in (tilepose, tilepose.torch):
        assert all(getattr(module, name).__doc__ for name in module.__all__)
