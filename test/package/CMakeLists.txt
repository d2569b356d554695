# The sanitizers would not reach the consumer's own build. For HIP, that project is written for hipcc.
if(TILEPOSE_SANITIZE OR (TILEPOSE_PLATFORM STREQUAL "hip" AND NOT CMAKE_CXX_COMPILER MATCHES "hipcc$"))
  return()
endif()

# Each way of getting the library is tried on the emulator, and one of them with a GPU's compiler.
set(ways find_package)
find_package(Git QUIET)
if(TILEPOSE_PLATFORM STREQUAL "emulator")
  list(APPEND ways later_release add_subdirectory)
  if(GIT_FOUND)
    list(APPEND ways fetch_content)
  endif()
endif()

foreach(way IN LISTS ways)
  add_test(NAME package_${way}
           COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way} ${CMAKE_CURRENT_BINARY_DIR}/${way}
                   -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}
                   -DPLATFORM=${TILEPOSE_PLATFORM} "-DARCH=${TILEPOSE_ARCH}")
endforeach()
