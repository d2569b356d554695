tilepose_add_test(test_planner SOURCES planner_test.cpp overlap_test.cpp span_memo_test.cpp span_steps_test.cpp EMULATOR_ONLY)
