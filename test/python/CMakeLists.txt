option(TILEPOSE_TEST_PYTHON "Build and test the Python package too. It downloads PyTorch if that is missing" OFF)
if(NOT TILEPOSE_TEST_PYTHON)
  return()
endif()

add_test(NAME python_package COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(python_package PROPERTIES COST 2000 TIMEOUT 3600)
set_property(TEST python_package PROPERTY ENVIRONMENT TILEPOSE_PLATFORM=${TILEPOSE_PLATFORM})
