tilepose_add_test(test_usage SOURCES usage_test.cpp EMULATOR_ONLY)
tilepose_add_test(test_own_names SOURCES own_names_test.cpp EMULATOR_ONLY)

if(TILEPOSE_PLATFORM STREQUAL "emulator" AND NOT TILEPOSE_SANITIZE)
  add_test(
    NAME strict_warnings
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -DTILEPOSE_EMULATE -I${PROJECT_SOURCE_DIR}/include -Werror -Wall
            -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wcast-qual -Wundef -Wformat=2
            -Wdouble-promotion -Wfloat-equal ${CMAKE_CURRENT_SOURCE_DIR}/strict_warnings.cpp)
endif()
