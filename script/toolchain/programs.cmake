# How this project's own programs and tests are built. None of it reaches a project that uses the library.

option(TILEPOSE_WERROR "Treat warnings as errors" OFF)
option(TILEPOSE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer (emulator only)" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(TILEPOSE_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(TILEPOSE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(tilepose_platform INTERFACE)
target_link_libraries(tilepose_platform INTERFACE tilepose::tilepose -pthread)
target_include_directories(tilepose_platform INTERFACE ${PROJECT_SOURCE_DIR}/example)
if(TILEPOSE_PLATFORM STREQUAL "emulator")
  target_link_libraries(tilepose_platform INTERFACE tilepose::emulator)
elseif(TILEPOSE_PLATFORM STREQUAL "cuda")
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 17)
else()
  list(TRANSFORM TILEPOSE_ARCH PREPEND --offload-arch= OUTPUT_VARIABLE offload_flags)
  add_compile_options(${offload_flags} -Wno-unused-command-line-argument)
  add_link_options(${offload_flags} --hip-link) # hipcc implies it, but clang++ does not
endif()

# Gives `target` its SOURCES (compiled for the platform), HOST_SOURCES (plain C++, which compiles faster and must not
# include the platform layer) and LIBRARIES.
function(tilepose_fill_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;HOST_SOURCES;LIBRARIES")
  target_sources(${target} PRIVATE ${arg_SOURCES} ${arg_HOST_SOURCES})
  target_link_libraries(${target} PUBLIC tilepose_platform ${arg_LIBRARIES})
  list(FILTER arg_SOURCES INCLUDE REGEX "\\.cpp$")
  if(TILEPOSE_PLATFORM STREQUAL "cuda")
    set_source_files_properties(${arg_SOURCES} PROPERTIES LANGUAGE CUDA)
  elseif(TILEPOSE_PLATFORM STREQUAL "hip")
    set_source_files_properties(${arg_SOURCES} PROPERTIES COMPILE_FLAGS "-x hip")
    set_source_files_properties(${arg_HOST_SOURCES} PROPERTIES COMPILE_FLAGS "-x c++")
  endif()
endfunction()

# tilepose_add_library(name [SOURCES ...] [HOST_SOURCES ...] [LIBRARIES ...]): code that programs and tests share.
function(tilepose_add_library name)
  add_library(${name} STATIC)
  tilepose_fill_target(${name} ${ARGN})
endfunction()

# tilepose_add_program(name [SOURCES ...] [HOST_SOURCES ...] [LIBRARIES ...]): a program in bin/.
function(tilepose_add_program name)
  add_executable(${name})
  tilepose_fill_target(${name} ${ARGN})
endfunction()

# tilepose_add_test(name [SOURCES ...] [HOST_SOURCES ...] [LIBRARIES ...] [EMULATOR_ONLY]): a GoogleTest program.
# ctest runs it whole, because each new process pays for a GPU context. EMULATOR_ONLY makes no target on a GPU.
function(tilepose_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMULATOR_ONLY" "" "")
  if(arg_EMULATOR_ONLY AND NOT TILEPOSE_PLATFORM STREQUAL "emulator")
    return()
  endif()
  tilepose_add_program(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS gtest)
endfunction()

# Adds each folder of `parent` that has a CMakeLists.txt.
function(tilepose_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list_file IN LISTS lists)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Sets TILEPOSE_PYTHON to an interpreter that has NumPy. The first on the PATH may not be the system's.
function(tilepose_find_python)
  if(TILEPOSE_PYTHON)
    return()
  endif()
  foreach(candidate python3 /usr/bin/python3)
    execute_process(COMMAND ${candidate} -c "import numpy, sys; print(sys.executable, end='')"
                    RESULT_VARIABLE failed OUTPUT_VARIABLE python ERROR_QUIET)
    if(NOT failed)
      set(TILEPOSE_PYTHON ${python} CACHE FILEPATH "A Python 3 with NumPy, for the tests" FORCE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "The tests need Python 3 with NumPy: install it, or set TILEPOSE_BUILD_TESTS=OFF")
endfunction()
