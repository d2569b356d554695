# Each program checks its own result.
foreach(name host_call five_line_kernel symmetric_sum transposed_product normalize_frames)
  tilepose_add_program(example_${name} SOURCES ${name}.cpp)
  if(TILEPOSE_BUILD_TESTS)
    add_test(NAME example_${name} COMMAND example_${name})
  endif()
endforeach()
