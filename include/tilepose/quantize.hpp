// quantize_transpose and its recipes. Apart from tilepose.hpp, so that other calls do not compile them.
#pragma once

#include "tilepose/device/quantize_transpose.hpp"  // IWYU pragma: export
