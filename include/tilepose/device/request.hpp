// The path that this header had in 0.1.
#pragma once

#include "tilepose/core/request.hpp"  // IWYU pragma: export
