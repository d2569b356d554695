// NCCL, or on AMD RCCL, which has the same interface.
#pragma once

#include "tilepose/platform/platform.hpp"

#ifdef TILEPOSE_PLATFORM_HIP
#include <rccl/rccl.h>
#else
#include <nccl.h>
#endif
