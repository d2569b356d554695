cmake_minimum_required(VERSION 3.22)

# A project that pulls tilepose in gets the library's targets and nothing else.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}" tilepose_is_top_level)
option(TILEPOSE_BUILD_EXAMPLES "Build the programs in example/" ${tilepose_is_top_level})
option(TILEPOSE_BUILD_TESTS "Build the tests, and the programs that they run" ${tilepose_is_top_level})
option(TILEPOSE_INSTALL "Install the headers and the CMake package" ${tilepose_is_top_level})

if(TILEPOSE_BUILD_EXAMPLES OR TILEPOSE_BUILD_TESTS)
  include(script/toolchain/platform.cmake) # may choose the compiler, so it comes before project()
endif()

project(tilepose VERSION 0.2.0 DESCRIPTION "Tensor transposes for HIP and CUDA" LANGUAGES CXX)
include(GNUInstallDirs)

add_library(tilepose INTERFACE)
add_library(tilepose::tilepose ALIAS tilepose)
target_compile_features(tilepose INTERFACE cxx_std_17 cuda_std_17 hip_std_17)
target_include_directories(tilepose INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The same headers, for a plain C++ compiler: kernels run on the CPU emulator.
add_library(tilepose_emulator INTERFACE)
add_library(tilepose::emulator ALIAS tilepose_emulator)
set_target_properties(tilepose_emulator PROPERTIES EXPORT_NAME emulator)
target_compile_definitions(tilepose_emulator INTERFACE TILEPOSE_EMULATE)
target_link_libraries(tilepose_emulator INTERFACE tilepose -pthread)

if(TILEPOSE_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/tilepose)
  # A program written against one release works with every later one.
  write_basic_package_version_file(tilepose-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/tilepose TYPE INCLUDE)
  install(TARGETS tilepose tilepose_emulator EXPORT tilepose)
  install(EXPORT tilepose NAMESPACE tilepose:: FILE tilepose-config.cmake DESTINATION ${package_dir})
  install(FILES ${PROJECT_BINARY_DIR}/tilepose-config-version.cmake DESTINATION ${package_dir})
  install(FILES LICENSE TYPE DOC)
endif()

if(TILEPOSE_BUILD_EXAMPLES OR TILEPOSE_BUILD_TESTS)
  include(script/toolchain/programs.cmake)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX) # without it, the programs and tests that run under mpiexec are left out
  if(TILEPOSE_BUILD_TESTS)
    enable_testing()
    find_package(GTest REQUIRED)
    tilepose_find_python()
  endif()
  tilepose_add_folders(example)
  if(TILEPOSE_BUILD_TESTS)
    tilepose_add_folders(test)
  endif()
endif()
