tilepose_add_test(test_benchmark_parts
  SOURCES verify_test.cpp
  HOST_SOURCES case_list_test.cpp case_sets_test.cpp report_test.cpp
  LIBRARIES tile_benchmark_harness)
if(TILEPOSE_BENCHMARK_FUSED)
  tilepose_fill_target(test_benchmark_parts SOURCES packing_test.cpp LIBRARIES tile_benchmark_packing)
endif()

add_test(NAME test_benchmark_programs
  COMMAND ${TILEPOSE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/programs_test.py)
set_tests_properties(test_benchmark_programs PROPERTIES ENVIRONMENT TILE_BENCHMARK=$<TARGET_FILE:tile_benchmark>)
