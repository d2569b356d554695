tilepose_add_test(test_emulator SOURCES emulator_test.cpp waves_test.cpp EMULATOR_ONLY)
tilepose_add_test(test_kernel_language SOURCES kernel_language_test.cpp LIBRARIES tile_checks)
if(NOT TILEPOSE_PLATFORM STREQUAL "emulator")
  tilepose_add_test(test_vendor SOURCES vendor_test.cpp)
  # With the flags that every PyTorch extension is built with.
  tilepose_add_test(test_vendor_without_conversions SOURCES vendor_test.cpp)
  target_compile_definitions(test_vendor_without_conversions PRIVATE
    __CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF2_OPERATORS__ __CUDA_NO_HALF_CONVERSIONS__ __CUDA_NO_BFLOAT16_CONVERSIONS__
    __HIP_NO_HALF_OPERATORS__=1 __HIP_NO_HALF_CONVERSIONS__=1)
endif()

if(TILEPOSE_PLATFORM STREQUAL "cuda")
  tilepose_add_library(slow_kernel SOURCES slow_kernel.cpp)
  tilepose_add_test(test_dependent_launch SOURCES dependent_launch_test.cpp LIBRARIES slow_kernel)
  # The driver compiles this one's code again for the GPU that it finds.
  tilepose_add_test(test_dependent_launch_older_target SOURCES dependent_launch_test.cpp LIBRARIES slow_kernel)
  set_target_properties(test_dependent_launch_older_target PROPERTIES CUDA_ARCHITECTURES 75-virtual)
endif()

# Flags that add code to every function must leave the fibers' stack switch alone.
if(TILEPOSE_PLATFORM STREQUAL "emulator" AND NOT TILEPOSE_SANITIZE)
  tilepose_add_program(test_instrumented SOURCES ${PROJECT_SOURCE_DIR}/example/teaching/five_line_kernel.cpp)
  target_compile_options(test_instrumented PRIVATE -O0 -finstrument-functions -fstack-protector-all)
  add_test(NAME test_instrumented COMMAND test_instrumented)
endif()
