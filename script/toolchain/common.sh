# shellcheck shell=sh
# What the scripts share: finding and installing packages, and building. The caller sets `root` to the checkout.
# Messages go to stderr, so that stdout holds only a program's own output.
: "${root:?}"
# shellcheck disable=SC2034 # for the callers
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
PATH=$PATH:${CUDA_PATH:-/usr/local/cuda}/bin

say() { echo "tilepose: $*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }
has_header() { echo "#include <$1>" | "${CXX:-c++}" -std=c++17 -E -x c++ - >/dev/null 2>&1; }

# An installed ROCm comes before a distribution's older hipcc on the PATH, as it does in platform.cmake.
hipcc_path() { (PATH=${ROCM_PATH:+$ROCM_PATH/bin:}/opt/rocm/bin:$PATH && command -v hipcc); }

# Whether the thing that a Debian package provides is there, wherever it came from.
is_present() {
  case $1 in
    g++) has "${CXX:-c++}" ;;
    hipcc) hipcc_path >/dev/null ;;
    ninja-build) has ninja ;;
    libcli11-dev) has_header CLI/Version.hpp ;;
    nlohmann-json3-dev) has_header nlohmann/json_fwd.hpp ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    python3-numpy) python3 -c 'import numpy' 2>/dev/null || /usr/bin/python3 -c 'import numpy' 2>/dev/null ;;
    python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    python3-dev) [ -f "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] ;;
    libopenmpi-dev) has mpicxx ;;
    openmpi-bin) has mpiexec ;;
    lld-22) has ld.lld-22 ;;
    llvm-22) has llvm-objdump-22 ;;
    clang-tools-22) has clang-offload-bundler-22 ;;
    *) has "$1" ;;
  esac
}

# Installs those of the given Debian packages that are missing.
install_missing() {
  missing=
  for package; do
    is_present "$package" || missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  say "installing missing packages:$missing"
  as_root=
  [ "$(id -u)" = 0 ] || as_root=sudo
  # shellcheck disable=SC2086 # a list of words
  if ! has apt-get || ! has "${as_root:-env}" || ! {
    $as_root apt-get update -qq || true # one unreachable source need not stop the install
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
  } >&2; then
    say "could not install them. As root on Debian or Ubuntu, run: apt-get install$missing"
    exit 1
  fi
}

install_for_programs() { install_missing g++ cmake make libcli11-dev nlohmann-json3-dev; }
install_for_tests() { install_for_programs && install_missing libgtest-dev python3-numpy libopenmpi-dev openmpi-bin; }
install_for_python() { install_missing python3-venv python3-dev; }
install_clang_hip() { install_missing hipcc clang-22 lld-22 clang-tools-22 llvm-22; }

# configure_extension FOLDER [CMake flags]: the Python package's extension, with what pip would fetch to build it.
configure_extension() {
  extension=$1 python=$1/../build-requires/bin/python
  shift
  install_for_python
  mkdir -p "$extension"
  if ! "$python" -c 'import nanobind' 2>/dev/null; then
    python3 -m venv "$extension/../build-requires" && "$python" -m pip install --quiet nanobind apache-tvm-ffi || return
  fi
  cmake -S "$root/python" -B "$extension" --log-level=WARNING -DPython_EXECUTABLE="$(realpath -s "$python")" "$@" >&2
}

# Whether hipcc can compile for each architecture of a list such as "gfx90a;gfx942".
hipcc_knows() {
  for one_arch in $(echo "$1" | tr ';' ' '); do
    "$(hipcc_path)" --offload-arch="$one_arch" -E -x hip /dev/null >/dev/null 2>&1 || return 1
  done
}

# The same for nvcc, which also drops old architectures. Its other failures are left for CMake to show.
nvcc_knows() {
  for one_arch in $(echo "$1" | tr ';' ' '); do
    if "${CUDACXX:-nvcc}" -arch="$one_arch" -E -x cu /dev/null 2>&1 | grep -Eq "gpu.architecture"; then return 1; fi
  done
}

# Sets `platform` and `arch` for this machine, and says which. TILEPOSE_PLATFORM=emulator passes over a GPU.
choose_platform() {
  detected=emulator
  [ "${TILEPOSE_PLATFORM:-}" = emulator ] || detected=$(sh "$root/script/toolchain/detect-gpu.sh") || exit
  platform=${detected%% *}
  arch=$(echo "$detected" | cut -s -d ' ' -f 2- | tr ' ' ';')
  if [ "${TILEPOSE_PLATFORM:-}" = emulator ]; then
    reason="TILEPOSE_PLATFORM asks for it"
  elif [ "${TILEPOSE_PLATFORM:-$platform}" != "$platform" ]; then
    say "TILEPOSE_PLATFORM=$TILEPOSE_PLATFORM: expected emulator or this machine's platform, which is $platform"
    exit 2
  elif [ "$platform" = emulator ]; then
    reason="no GPU was found"
  elif [ "$platform" = cuda ] && ! has "${CUDACXX:-nvcc}"; then
    reason="the NVIDIA GPU ($arch) needs nvcc, from the CUDA Toolkit"
  elif [ "$platform" = cuda ] && ! nvcc_knows "$arch"; then
    reason="the NVIDIA GPU ($arch) is too old or too new for this nvcc. Set CUDACXX to that of another CUDA Toolkit"
  elif [ "$platform" = hip ] && install_missing hipcc && ! hipcc_knows "$arch"; then
    reason="the AMD GPU ($arch) needs a newer hipcc than $(hipcc_path). Set ROCM_PATH to a current ROCm"
  else
    say "using the GPU: $platform $arch"
    return
  fi
  say "using the CPU emulator, because $reason"
  platform=emulator arch=
}

is_cached() { grep -qsx "$1:[A-Z]*=$2" "$build/CMakeCache.txt"; }

# Whether the folder was configured with a hipcc that is no longer the one to take.
has_other_hipcc() {
  cached=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=\(.*hipcc\)$/\1/p' "$build/CMakeCache.txt")
  [ -n "$cached" ] && [ "$(realpath -q "$cached")" != "$(realpath -q "$(hipcc_path)")" ]
}

# Sets `build` and configures that folder for this machine, unless it already is. Arguments go to CMake.
configure_for_this_machine() {
  build=${TILEPOSE_BUILD_DIR:-$root/build}
  choose_platform
  if is_cached TILEPOSE_PLATFORM "$platform" && is_cached TILEPOSE_ARCH "$arch" && ! has_other_hipcc &&
    is_cached CMAKE_HOME_DIRECTORY "$root" && { [ -f "$build/Makefile" ] || [ -f "$build/build.ninja" ]; }; then
    return
  fi
  # Another platform means another compiler, which CMake takes only with a new cache.
  rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles" "$build/Makefile" "$build/build.ninja"
  if has ninja; then set -- -G Ninja "$@"; fi
  cmake -S "$root" -B "$build" -DTILEPOSE_PLATFORM="$platform" -DTILEPOSE_ARCH="$arch" "$@" >&2
}
