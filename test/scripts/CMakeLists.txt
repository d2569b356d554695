# The sanitizers would not reach what these run.
if(TILEPOSE_SANITIZE)
  return()
endif()

foreach(name toolchain codegen_rules)
  add_test(NAME ${name} COMMAND ${TILEPOSE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
endforeach()
