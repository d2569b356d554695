// MPI, and whether it takes this platform's device pointers.
#pragma once

#include <mpi.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "tilepose/platform/gpu.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Only Open MPI is asked. Call it after MPI_Init.
inline bool mpi_takes_device_pointers() {
#if defined(TILEPOSE_PLATFORM_EMULATOR)
  return true;
#elif defined(TILEPOSE_PLATFORM_CUDA) && defined(OMPI_HAVE_MPI_EXT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#elif defined(TILEPOSE_PLATFORM_HIP) && defined(OMPI_HAVE_MPI_EXT_ROCM)
  return MPIX_Query_rocm_support() == 1;
#else
  return false;
#endif
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
