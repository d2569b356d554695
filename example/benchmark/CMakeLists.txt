option(TILEPOSE_BENCHMARK_FUSED "Build the benchmark's fused cases. OFF makes a rebuild quicker while tuning" ON)
find_package(CLI11 REQUIRED)

# Plain C++: cases, flags and reports.
tilepose_add_library(tile_benchmark_cases
  HOST_SOURCES bench_case.cpp case_list.cpp case_sets.cpp csv.cpp report.cpp)
# The device code that does not depend on the library's kernels.
tilepose_add_library(tile_benchmark_harness
  SOURCES baselines.cpp stopwatch.cpp verify.cpp
  LIBRARIES tile_benchmark_cases)

if(TILEPOSE_BENCHMARK_FUSED)
  set(fused_sources fused_moves.cpp)
  set(fused_libraries tile_benchmark_packing)
  tilepose_add_library(tile_benchmark_packing SOURCES packing_moves.cpp LIBRARIES tile_benchmark_cases)
  set_source_files_properties(runner.cpp PROPERTIES COMPILE_DEFINITIONS TILEPOSE_BENCHMARK_FUSED)
endif()
tilepose_add_program(tile_benchmark
  SOURCES plain_moves.cpp ${fused_sources} main.cpp runner.cpp variant.cpp
  HOST_SOURCES options.cpp
  LIBRARIES tile_benchmark_harness ${fused_libraries} CLI11::CLI11)

if(TILEPOSE_SANITIZE) # the suites make the same calls
  return()
endif()

# On the emulator these take small tensors, and serve as tests.
tilepose_add_program(example_fill_the_device SOURCES fill_the_device.cpp LIBRARIES tile_benchmark_harness)
tilepose_add_program(example_time_five_line_kernel SOURCES time_five_line_kernel.cpp)
tilepose_add_program(example_time_pieces SOURCES time_pieces.cpp LIBRARIES tile_benchmark_harness tilepose_piece_kernels)
if(TILEPOSE_BUILD_TESTS AND TILEPOSE_PLATFORM STREQUAL "emulator")
  foreach(program example_fill_the_device example_time_five_line_kernel example_time_pieces)
    add_test(NAME ${program} COMMAND ${program})
  endforeach()
endif()
