tilepose_add_library(tilepose_piece_kernels SOURCES piece_kernels.cpp)

if(MPI_FOUND)
  find_package(CLI11 REQUIRED)
  tilepose_add_program(example_pencils SOURCES pencils.cpp LIBRARIES tilepose_piece_kernels MPI::MPI_CXX CLI11::CLI11)
endif()
