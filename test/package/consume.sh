#!/bin/sh
# Usage: consume.sh find_package|later_release|add_subdirectory|fetch_content SCRATCH_FOLDER [CMake flags]
#
# Builds and runs a project written for 0.1, as on a machine without the packages of tilepose's own programs.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
way=$1 scratch=$2
shift 2
set -- --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON \
  -DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON "$@"

library=$scratch/library
rm -rf "$scratch"
mkdir -p "$library"
(cd "$here/../.." && cp -R CMakeLists.txt LICENSE include script example test "$library")

# The project's find_package(tilepose 0.1) must take any later version too.
if [ "$way" = later_release ]; then
  sed -i -E 's/^(project.tilepose VERSION) [0-9.]+/\1 7.7.7/' "$library/CMakeLists.txt"
  sed -i -E 's/^(#define TILEPOSE_VERSION_[A-Z]+) .*/\1 7/' "$library/include/tilepose/core/version.hpp"
  way=find_package
fi

case $way in
  find_package)
    cmake -S "$library" -B "$scratch/install" -DTILEPOSE_BUILD_EXAMPLES=OFF -DTILEPOSE_BUILD_TESTS=OFF "$@"
    cmake --install "$scratch/install" --prefix "$scratch/first prefix"
    # The installed package must depend neither on the sources nor on where it was put.
    rm -rf "$library"
    mv "$scratch/first prefix" "$scratch/moved prefix"
    set -- -DCMAKE_PREFIX_PATH="$scratch/moved prefix" "$@"
    ;;
  fetch_content)
    # A git hook that runs the tests sets these, which would aim the commands below at the real repository.
    unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
    git -C "$library" init --quiet --initial-branch=main
    git -C "$library" add .
    git -C "$library" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -q -m copy
    ;;
esac

cmake -S "$here/../compat/v0.1/consumer" -B "$scratch/build" -DWAY="$way" -DLIBRARY="$library" "$@"
cmake --build "$scratch/build"
"$scratch/build/consumer"
