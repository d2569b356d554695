# The extension module. pip builds it through pyproject.toml; the C++ library needs none of this.
cmake_minimum_required(VERSION 3.22)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)

if(NOT TILEPOSE_ARCH AND "${TILEPOSE_PLATFORM}" STREQUAL "auto")
  execute_process(COMMAND sh ${root}/script/toolchain/choose-platform.sh OUTPUT_VARIABLE TILEPOSE_ARCH
                  COMMAND_ERROR_IS_FATAL ANY)
  list(POP_FRONT TILEPOSE_ARCH TILEPOSE_PLATFORM)
endif()
include(${root}/script/toolchain/platform.cmake) # may choose the compiler, so it comes before project()

project(tilepose_python LANGUAGES CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden) # a user's own extension may hold the same kernels
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
add_subdirectory(${root} library)
include(${root}/script/toolchain/programs.cmake)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB} PATH_SUFFIXES nanobind/cmake)
find_path(TILEPOSE_DLPACK_DIR dlpack.h REQUIRED HINTS ${Python_SITELIB}
          PATH_SUFFIXES tvm_ffi/include/dlpack torch/include/ATen DOC "The folder of dlpack.h, 1.3 or later")

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS)
target_include_directories(_core SYSTEM PRIVATE ${TILEPOSE_DLPACK_DIR})
set_source_files_properties(src/view.cpp src/module.cpp PROPERTIES
                            COMPILE_DEFINITIONS TILEPOSE_BACKEND="${TILEPOSE_PLATFORM}")
tilepose_fill_target(_core SOURCES src/device.cpp src/moves.cpp src/padding.cpp HOST_SOURCES src/module.cpp src/view.cpp)

# These two are most of the build, so each is compiled once for each input type, side by side.
function(add_for_inputs name)
  foreach(input IN LISTS ARGN)
    add_library(${name}_${input} OBJECT)
    tilepose_fill_target(${name}_${input} SOURCES src/${name}.cpp)
    target_compile_definitions(${name}_${input} PRIVATE INPUT=${input})
    target_link_libraries(_core PRIVATE ${name}_${input})
  endforeach()
endfunction()
add_for_inputs(quantizing float bfloat16 float16)
add_for_inputs(converting float bfloat16 float16 uint8_t double)

install(TARGETS _core LIBRARY DESTINATION tilepose)
install(DIRECTORY ${root}/include DESTINATION tilepose)
