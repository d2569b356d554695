// The 16- and 8-bit floating-point formats, as storage types. docs/operations.md has the rules in a table.
#pragma once

#include "tilepose/numeric/small_float.hpp"

TILEPOSE_NAMESPACE_BEGIN

/// IEEE 754 binary16.
using float16 = detail::small_float<detail::number_format::half, std::uint16_t>;
/// The upper half of a float.
using bfloat16 = detail::small_float<detail::number_format::bfloat, std::uint16_t>;
/// OCP E4M3: up to 448, no infinity.
using float8_e4m3 = detail::small_float<detail::number_format::e4m3, std::uint8_t>;
/// OCP E5M2: up to 57,344. It has infinities, but a conversion to it saturates.
using float8_e5m2 = detail::small_float<detail::number_format::e5m2, std::uint8_t>;
/// The same encoding, where a conversion keeps an infinity and overflows to one. The two convert to each other.
using float8_e5m2_inf = detail::small_float<detail::number_format::e5m2, std::uint8_t, detail::overflow::to_infinity>;
/// gfx942's E4M3: up to 240, no infinity, no -0, and 0x80 is the NaN.
using float8_e4m3_fnuz = detail::small_float<detail::number_format::e4m3_fnuz, std::uint8_t>;
/// gfx942's E5M2: up to 57,344, no infinity, no -0, and 0x80 is the NaN.
using float8_e5m2_fnuz = detail::small_float<detail::number_format::e5m2_fnuz, std::uint8_t>;

TILEPOSE_NAMESPACE_END
