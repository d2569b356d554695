tilepose_add_test(
  test_device
  SOURCES arithmetic_test.cpp huge_test.cpp in_place_test.cpp number_types_test.cpp plan_test.cpp stream_test.cpp
  HOST_SOURCES batched_transpose_test.cpp conversion_test.cpp grouped_test.cpp harness_test.cpp operation_test.cpp
               permute_test.cpp raw_view_test.cpp tuning_test.cpp refusal_test.cpp short_start_test.cpp
               operation_trials.cpp padding_test.cpp tile_shapes_test.cpp transpose_4bit_test.cpp view_test.cpp
  LIBRARIES test_support)

# It takes the longest, so ctest starts it first, in two halves.
add_test(NAME test_device_second_half COMMAND test_device)
set_tests_properties(test_device PROPERTIES COST 1000 ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=0")
set_tests_properties(test_device_second_half PROPERTIES COST 1000 LABELS gtest
                                                        ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=1")
