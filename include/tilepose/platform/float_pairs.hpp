// Instructions that work on two 16-bit floats in one word.
#pragma once

#include <cstdint>

#include "tilepose/platform/platform.hpp"
#include "tilepose/platform/vendor_types.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Defined only where `has_float_pairs`.
template <number_format Format>
struct float_pairs;

#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
inline constexpr bool has_float_pairs = true;

template <number_format Format>
struct float_pairs {
  /// The larger magnitude in each half, with any sign. A NaN wins, or with `IgnoresNans` loses.
  template <bool IgnoresNans>
  TILEPOSE_DEVICE static std::uint32_t larger_magnitudes(std::uint32_t a, std::uint32_t b) {
    if constexpr (Format == number_format::half && IgnoresNans) {
      asm("max.xorsign.abs.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else if constexpr (Format == number_format::half) {
      asm("max.NaN.xorsign.abs.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else if constexpr (IgnoresNans) {
      asm("max.xorsign.abs.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else {
      asm("max.NaN.xorsign.abs.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    }
    return a;
  }

  /// The lesser of |a| and `most` in each half. A NaN loses.
  TILEPOSE_DEVICE static std::uint32_t magnitudes_up_to(std::uint32_t a, std::uint32_t most) {
    static_assert(Format == number_format::bfloat);
    asm("abs.bf16x2 %0, %0;" : "+r"(a));
    asm("min.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(most));
    return a;
  }

  /// A byte for each half, all ones if it is negative: first the low halves, then the high ones.
  TILEPOSE_DEVICE static std::uint32_t sign_masks(std::uint32_t a, std::uint32_t b) {
    asm("prmt.b32 %0, %0, %1, 0xfbd9;" : "+r"(a) : "r"(b));
    return a;
  }

  TILEPOSE_DEVICE static std::uint32_t multiply_add(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    static_assert(Format == number_format::bfloat);
    asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    return a;
  }

  /// In each half, taken as an unsigned integer.
  TILEPOSE_DEVICE static std::uint32_t lesser_bits(std::uint32_t a, std::uint32_t b) {
    asm("min.u16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
  }
};
#else
inline constexpr bool has_float_pairs = false;
#endif

}  // namespace detail
TILEPOSE_NAMESPACE_END
