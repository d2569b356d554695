tilepose_add_test(
  test_quantize
  SOURCES graph_test.cpp nan_sign_test.cpp recipe_cases.cpp
  HOST_SOURCES quantize_test.cpp refusal_test.cpp rules_test.cpp trial.cpp
  LIBRARIES test_support)
