// The path that this header had in 0.1.
#pragma once

#include "tilepose/numeric/operations.hpp"  // IWYU pragma: export
