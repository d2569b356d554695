// The path that this header had in 0.1.
#pragma once

#include "tilepose/plan/planner.hpp"  // IWYU pragma: export
