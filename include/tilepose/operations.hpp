// Number formats and ready-made element operations. Apart from tilepose.hpp, so that plain calls do not compile them.
#pragma once

#include "tilepose/numeric/number_formats.hpp"  // IWYU pragma: export
#include "tilepose/numeric/operations.hpp"      // IWYU pragma: export
