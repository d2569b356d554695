// Redistributing a tensor that is spread over several ranks, with any engine. distributed/mpi.hpp and
// distributed/nccl.hpp add one each.
#pragma once

#include "tilepose/distributed/redistribution.hpp"  // IWYU pragma: export
