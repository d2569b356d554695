tilepose_add_test(
  test_planner
  SOURCES planned_calls.cpp kernel_choice_test.cpp launch_limits_test.cpp tuning_row_test.cpp overlap_test.cpp
          span_memo_test.cpp span_steps_test.cpp
  EMULATOR_ONLY)
