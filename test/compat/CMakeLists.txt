# What users wrote against a release, built against today's library. The files of a release's folder are never edited:
# if one of these tests fails, the library has broken its promise.
set(release ${CMAKE_CURRENT_SOURCE_DIR}/v0.1)

# Other suites make the same calls under the sanitizers.
if(TILEPOSE_SANITIZE)
  return()
endif()

foreach(name host_calls operations tiles)
  tilepose_add_program(compat_0_1_${name} SOURCES ${release}/${name}.cpp)
  add_test(NAME compat_0_1_${name} COMMAND compat_0_1_${name})
endforeach()

add_test(NAME compat_0_1_commands COMMAND ${TILEPOSE_PYTHON} -B ${release}/commands_test.py)
set_property(TEST compat_0_1_commands PROPERTY ENVIRONMENT TILEPOSE_BUILD=${PROJECT_BINARY_DIR}
                                                           TILEPOSE_PLATFORM=${TILEPOSE_PLATFORM})

if(TILEPOSE_PLATFORM STREQUAL "emulator")
  add_test(NAME compat_0_1_headers COMMAND ${TILEPOSE_PYTHON} -B ${release}/headers_test.py)
  set_property(TEST compat_0_1_headers PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endif()
