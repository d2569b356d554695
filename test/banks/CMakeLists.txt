# The model listens to the emulator. Other suites run the same kernels under the sanitizers.
if(NOT TILEPOSE_PLATFORM STREQUAL "emulator" OR TILEPOSE_SANITIZE)
  return()
endif()

tilepose_add_library(bank_model SOURCES bank_model.cpp)
tilepose_add_test(banks_test SOURCES banks_test.cpp LIBRARIES bank_model)

find_package(CLI11 REQUIRED)
tilepose_add_program(tilepose_count_conflicts SOURCES count_conflicts.cpp LIBRARIES bank_model test_support CLI11::CLI11)
add_test(NAME count_conflicts COMMAND tilepose_count_conflicts --shape 256,256 --perm 1,0 --target gfx950 --pipeline 1)
# 128 KiB: a wave's transposing read takes 512 bytes in two passes, and its write 1 KiB in eight.
set_tests_properties(count_conflicts PROPERTIES PASS_REGULAR_EXPRESSION "\ngfx950,tile,1,[0-9]+,256,512,0,128,1024,0\n")
