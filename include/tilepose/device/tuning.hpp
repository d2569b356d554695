// The path that this header had in 0.1.
#pragma once

#include "tilepose/plan/tuning.hpp"  // IWYU pragma: export
