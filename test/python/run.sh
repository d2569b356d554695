#!/bin/sh
# Usage: test/python/run.sh FOLDER [flags of pytest]
#
# Builds a source distribution and from that a wheel, and tests it. FOLDER keeps the wheel until a source changes. It
# also gets a virtual environment, unless python3 has all that is needed.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/script/toolchain/common.sh"
mkdir -p "$1" && cd "$1" && shift

python=python3
isolation="--no-isolation --skip-dependency-check"
if ! python3 -c 'import build, ml_dtypes, nanobind, numpy, pytest, scikit_build_core, torch
assert torch.__version__ >= (2, 11) and numpy.lib.NumpyVersion(numpy.__version__) >= "2.1.0"' 2>/dev/null; then
  python=$PWD/venv/bin/python isolation=
  if ! cmp -s "$root/test/python/requirements.txt" venv/requirements.txt; then
    say "installing PyTorch and the other packages of the Python tests in $PWD/venv"
    install_for_python
    python3 -m venv --clear venv
    "$python" -m pip install --quiet --no-compile -r "$root/test/python/requirements.txt"
    cp "$root/test/python/requirements.txt" venv
  fi
fi

export TILEPOSE_PLATFORM="${TILEPOSE_PLATFORM:-auto}"
if [ "$TILEPOSE_PLATFORM" != emulator ] && ! "$python" -c 'import torch; exit(not torch.cuda.is_available())'; then
  say "testing the Python package on the emulator, because this PyTorch has no GPU"
  TILEPOSE_PLATFORM=emulator
fi

built=$PWD/$TILEPOSE_PLATFORM
if [ ! -d "$built/site" ] ||
  [ -n "$(cd "$root" && find pyproject.toml CMakeLists.txt include python script/toolchain -newer "$built/site")" ]; then
  rm -rf "$built"
  # The tests are small, so on the emulator optimising would take longer than it saves.
  flags=-Ccmake.define.TILEPOSE_WERROR=ON
  [ "$TILEPOSE_PLATFORM" != emulator ] || flags="$flags -Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0"
  # shellcheck disable=SC2086 # lists of words
  "$python" -m build $isolation $flags --outdir "$built" "$root"
  "$python" -m pip install --quiet --no-index --target "$built/site" "$built"/*.whl
fi
PYTHONPATH=$built/site TILEPOSE_WHEEL_DIR=$built exec "$python" -B -m pytest -p no:cacheprovider "$root/test/python" "$@"
