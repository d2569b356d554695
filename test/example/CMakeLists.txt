tilepose_add_test(npy_test HOST_SOURCES npy_test.cpp LIBRARIES tilepose_npy)
tilepose_add_test(progress_test HOST_SOURCES progress_test.cpp)

set(environment
    TILEPOSE_EXAMPLE=$<TARGET_FILE:tile_example_transpose> TILE_BENCHMARK=$<TARGET_FILE:tile_benchmark>
    TILEPOSE_DRAW_POLICY=$<TARGET_FILE:tilepose_draw_policy> TILEPOSE_PLATFORM=${TILEPOSE_PLATFORM})
set(suites flags files conversions in_place streams signals)

# AddressSanitizer has memory needs of its own, and must be the first library to load.
if(NOT TILEPOSE_SANITIZE)
  list(APPEND suites memory)
  if(TILEPOSE_PLATFORM STREQUAL "emulator")
    add_library(fast_clock MODULE fast_clock.cpp)
    list(APPEND suites long_runs)
    list(APPEND environment TILEPOSE_FAST_CLOCK=$<TARGET_FILE:fast_clock>)
  endif()
endif()

foreach(suite IN LISTS suites)
  add_test(NAME command_line_${suite} COMMAND ${TILEPOSE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
  set_property(TEST command_line_${suite} PROPERTY ENVIRONMENT ${environment})
endforeach()
