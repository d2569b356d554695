find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

tilepose_add_library(tilepose_npy HOST_SOURCES npy.cpp python_literal.cpp type_code.cpp)

tilepose_add_program(tile_example_transpose
  SOURCES transpose_converting_api.cpp transpose_api.cpp measure.cpp reference.cpp
  HOST_SOURCES transpose_example.cpp element_type.cpp input.cpp options.cpp problem.cpp report.cpp staged_file.cpp
               stored_move.cpp temporary_name.cpp
  LIBRARIES tilepose_npy CLI11::CLI11 nlohmann_json::nlohmann_json)

# These two run once, and optimising their libraries would triple their compile time.
set_source_files_properties(options.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)
