tilepose_add_library(tile_checks SOURCES tile_checks.cpp LIBRARIES test_support)
tilepose_add_test(block_test SOURCES tile_maths_test.cpp tile_test.cpp unaligned_test.cpp LIBRARIES tile_checks)
