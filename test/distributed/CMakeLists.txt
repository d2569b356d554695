tilepose_add_library(distributed_support SOURCES scenario.cpp LIBRARIES test_support tilepose_piece_kernels)
tilepose_add_test(test_pieces SOURCES grouped_permute_test.cpp redistribution_test.cpp repeated_calls_test.cpp
                  LIBRARIES distributed_support)
if(NOT MPI_FOUND)
  return()
endif()

# The NCCL engine runs on the real library where there is one. The emulator has a stand-in that sends through MPI, and
# on a GPU without the library the engine is only compiled, against that stand-in.
if(TILEPOSE_PLATFORM STREQUAL "hip")
  find_path(TILEPOSE_NCCL_INCLUDE_DIR rccl/rccl.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
  find_library(TILEPOSE_NCCL_LIBRARY rccl HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib)
elseif(TILEPOSE_PLATFORM STREQUAL "cuda")
  find_path(TILEPOSE_NCCL_INCLUDE_DIR nccl.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  find_library(TILEPOSE_NCCL_LIBRARY nccl HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
endif()
add_library(nccl_engine OBJECT)
tilepose_fill_target(nccl_engine SOURCES nccl_engine.cpp LIBRARIES distributed_support MPI::MPI_CXX)
if(TILEPOSE_NCCL_INCLUDE_DIR AND TILEPOSE_NCCL_LIBRARY)
  target_include_directories(nccl_engine SYSTEM PRIVATE ${TILEPOSE_NCCL_INCLUDE_DIR})
  target_link_libraries(nccl_engine PUBLIC ${TILEPOSE_NCCL_LIBRARY})
else()
  target_include_directories(nccl_engine PRIVATE stand_in)
endif()

tilepose_add_program(test_engines SOURCES engines_test.cpp mpi_engine.cpp LIBRARIES distributed_support MPI::MPI_CXX)
if(TILEPOSE_NCCL_LIBRARY OR TILEPOSE_PLATFORM STREQUAL "emulator")
  target_link_libraries(test_engines PRIVATE nccl_engine)
endif()

# Open MPI on loopback alone, with more ranks than cores, and also as root, as in a container. It leaks on purpose.
set(environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp
    OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe ASAN_OPTIONS=detect_leaks=0)
function(add_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endfunction()

foreach(ranks 1 2 3 4 6)
  add_mpi_test(mpi_on_${ranks}_ranks ${ranks} test_engines --gtest_filter=-*Huge*)
endforeach()
if(NOT TILEPOSE_SANITIZE)
  add_mpi_test(mpi_huge_message 2 test_engines --gtest_filter=*Huge*)
endif()
add_mpi_test(mpi_example_pencils 6 example_pencils --extents 19 5 23 --repeats 1)
add_mpi_test(mpi_example_pencils_with_empty_boxes 4 example_pencils --extents 1 3 1 --repeats 1)
