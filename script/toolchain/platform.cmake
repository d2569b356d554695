# Settles the platform and the architectures that this project's own programs and tests are built for.

set(TILEPOSE_PLATFORM auto CACHE STRING "hip, cuda, emulator, or auto: by TILEPOSE_ARCH, else by this machine's GPU")
set(TILEPOSE_ARCH "" CACHE STRING "GPU architectures, such as gfx90a;gfx942 or sm_90. Empty: those of this machine")

if(TILEPOSE_PLATFORM STREQUAL "auto" AND TILEPOSE_ARCH MATCHES "^gfx")
  set(TILEPOSE_PLATFORM hip)
elseif(TILEPOSE_PLATFORM STREQUAL "auto" AND TILEPOSE_ARCH)
  set(TILEPOSE_PLATFORM cuda)
elseif(NOT TILEPOSE_ARCH AND NOT TILEPOSE_PLATFORM STREQUAL "emulator")
  execute_process(COMMAND sh ${CMAKE_CURRENT_LIST_DIR}/detect-gpu.sh OUTPUT_VARIABLE detected COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(detected UNIX_COMMAND "${detected}")
  list(POP_FRONT detected detected_platform)
  if(TILEPOSE_PLATFORM STREQUAL "auto" OR TILEPOSE_PLATFORM STREQUAL detected_platform)
    set(TILEPOSE_PLATFORM ${detected_platform})
    set(TILEPOSE_ARCH ${detected})
  endif()
endif()

if(NOT TILEPOSE_PLATFORM MATCHES "^(hip|cuda|emulator)$")
  message(FATAL_ERROR "TILEPOSE_PLATFORM is '${TILEPOSE_PLATFORM}': expected hip, cuda, emulator or auto")
elseif(NOT TILEPOSE_ARCH AND NOT TILEPOSE_PLATFORM STREQUAL "emulator")
  message(FATAL_ERROR "This machine has no ${TILEPOSE_PLATFORM} GPU: set TILEPOSE_ARCH, for example to gfx90a or sm_90")
endif()
message(STATUS "tilepose: building for ${TILEPOSE_PLATFORM} ${TILEPOSE_ARCH}")

# Runs the compiler with the arguments after it, the last of them joined to each architecture, and stops if it says
# `refusal`. CMake itself would only call the compiler broken.
function(tilepose_check_architectures language architectures refusal advice compiler)
  foreach(arch IN LISTS architectures)
    execute_process(COMMAND ${compiler} ${ARGN}${arch} OUTPUT_QUIET ERROR_VARIABLE said)
    if(said MATCHES "${refusal}")
      unset(CMAKE_${language}_COMPILER CACHE) # so that the next run looks again
      message(FATAL_ERROR "${compiler} cannot compile for ${arch}. ${advice}, or pass -DTILEPOSE_PLATFORM=emulator.")
    endif()
  endforeach()
endfunction()

if(TILEPOSE_PLATFORM STREQUAL "hip" AND NOT CMAKE_CXX_COMPILER)
  # hipcc serves as the C++ compiler: that works on every ROCm, while CMake's HIP language fails on Debian 12.
  find_program(CMAKE_CXX_COMPILER hipcc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin REQUIRED
               NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
  tilepose_check_architectures(CXX "${TILEPOSE_ARCH}" "invalid target ID" "Set ROCM_PATH to a ROCm that has it"
                               ${CMAKE_CXX_COMPILER} -E -x hip /dev/null --offload-arch=)
  # Keeps hipcc from asking for this machine's GPU while CMake probes it.
  list(JOIN TILEPOSE_ARCH "," comma_separated_arch)
  set(ENV{HCC_AMDGPU_TARGET} ${comma_separated_arch})
elseif(TILEPOSE_PLATFORM STREQUAL "cuda")
  if(NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin REQUIRED)
  endif()
  set(nvcc ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX})
  list(GET nvcc 0 nvcc)
  list(TRANSFORM TILEPOSE_ARCH REPLACE "^(sm_)?(.+)$" "sm_\\2" OUTPUT_VARIABLE sm_names)
  tilepose_check_architectures(CUDA "${sm_names}" "gpu.architecture" "Set CUDACXX to an nvcc that has it"
                               ${nvcc} -E -x cu /dev/null -arch=)
  list(TRANSFORM TILEPOSE_ARCH REPLACE "^(sm_)?(.+)$" "\\2-real" OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
endif()

if(NOT PROJECT_NAME) # a project that pulls tilepose in makes these choices itself
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug, RelWithDebInfo or MinSizeRel")
  if(TILEPOSE_PLATFORM STREQUAL "emulator")
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG" CACHE STRING "More would double the build's time, and gain no speed")
  endif()
endif()
