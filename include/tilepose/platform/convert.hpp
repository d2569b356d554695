// Floating-point instructions that are spelt differently on each platform.
#pragma once

#include <cmath>
#include <cstdint>

#include "tilepose/platform/platform.hpp"
#include "tilepose/platform/vendor_types.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// `x`, as a conversion to 16 bits should get it. For AMD, clang would merge that conversion with the product before
/// it into a multiply-add, which turns -0 into +0.
TILEPOSE_HOST_DEVICE float kept_apart(float x) {
#if defined(TILEPOSE_PLATFORM_HIP) && defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(x));
#endif
  return x;
}

// AMD's two pairs of fp8 instructions have the same names on every GPU, but each GPU has its own encoding.
#if defined(TILEPOSE_PLATFORM_HIP) && (defined(__gfx942__) || defined(__gfx950__))
#define TILEPOSE_DETAIL_AMD_FP8
#if defined(__gfx942__)
inline constexpr number_format native_e4m3 = number_format::e4m3_fnuz, native_e5m2 = number_format::e5m2_fnuz;
inline constexpr float largest_native_e4m3 = 240;
inline constexpr std::uint16_t native_fp8_nan = 0x80;
#else
inline constexpr number_format native_e4m3 = number_format::e4m3, native_e5m2 = number_format::e5m2;
inline constexpr float largest_native_e4m3 = 448;
inline constexpr std::uint16_t native_fp8_nan = 0x7f;
#endif
#endif

/// Rounds two floats to `Format` and returns true where one instruction does it. `low` gives the low bits of `pair`.
template <number_format Format>
TILEPOSE_HOST_DEVICE bool narrow_pair_in_hardware([[maybe_unused]] float low, [[maybe_unused]] float high,
                                                  [[maybe_unused]] std::uint32_t& pair) {
  bool done = false;  // NOLINT(misc-const-correctness): assigned on devices only
#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__)
  [[maybe_unused]] std::uint16_t bytes = 0;
  if constexpr (Format == number_format::half && __CUDA_ARCH__ >= 800) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    done = true;
  } else if constexpr (Format == number_format::bfloat && __CUDA_ARCH__ >= 800) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    done = true;
  } else if constexpr (Format == number_format::e4m3 && __CUDA_ARCH__ >= 890) {
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(bytes) : "f"(high), "f"(low));
    pair = bytes;
    done = true;
  } else if constexpr (Format == number_format::e5m2 && __CUDA_ARCH__ >= 890) {
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(bytes) : "f"(high), "f"(low));
    pair = bytes;
    done = true;
  }
#endif
  return done;
}

/// Rounds `x` to `Format` and returns true where an instruction does it. The bits equal the software conversion's.
template <number_format Format>
TILEPOSE_HOST_DEVICE bool narrow_in_hardware([[maybe_unused]] float x, [[maybe_unused]] std::uint16_t& bits) {
  bool done = false;  // NOLINT(misc-const-correctness): assigned on devices only
#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__)
  // The paired forms return a plain word. After the single ones, ptxas 13.0 turns a store of the result's low byte
  // into a numeric conversion.
  std::uint32_t pair = 0;
  done = narrow_pair_in_hardware<Format>(x, 0, pair);
  bits = static_cast<std::uint16_t>(pair);
#elif defined(TILEPOSE_PLATFORM_HIP) && defined(__HIP_DEVICE_COMPILE__)
  if constexpr (Format == number_format::half) {
    x = kept_apart(x);
    bits = __builtin_isnan(x) ? std::uint16_t{0x7fff} : __builtin_bit_cast(std::uint16_t, static_cast<_Float16>(x));
    done = true;
  }
#if defined(__gfx950__)
  if constexpr (Format == number_format::bfloat) {
    bits = __builtin_isnan(x) ? std::uint16_t{0x7fff} : __builtin_bit_cast(std::uint16_t, static_cast<__bf16>(x));
    done = true;
  }
#endif
#if defined(TILEPOSE_DETAIL_AMD_FP8)
  if constexpr (Format == native_e4m3 || Format == native_e5m2) {
    // The instruction only rounds. What it makes of a NaN, or of a value that is too large, is not used.
    constexpr float largest = Format == native_e4m3 ? largest_native_e4m3 : 57344;
    const float clamped = __builtin_amdgcn_fmed3f(x, -largest, largest);
    const int pair = Format == native_e4m3 ? __builtin_amdgcn_cvt_pk_fp8_f32(clamped, clamped, 0, false)
                                           : __builtin_amdgcn_cvt_pk_bf8_f32(clamped, clamped, 0, false);
    bits = __builtin_isnan(x) ? native_fp8_nan : static_cast<std::uint8_t>(pair);
    done = true;
  }
#endif
#endif
  return done;
}

/// Sets `x` to the value of `bits` and returns true where an instruction does it.
template <number_format Format>
TILEPOSE_HOST_DEVICE bool widen_in_hardware([[maybe_unused]] std::uint16_t bits, [[maybe_unused]] float& x) {
  bool done = false;  // NOLINT(misc-const-correctness): assigned on devices only
#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__)
  if constexpr (Format == number_format::half) {
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    done = true;
  } else if constexpr ((Format == number_format::e4m3 || Format == number_format::e5m2) && __CUDA_ARCH__ >= 890) {
    std::uint32_t halves = 0;
    if constexpr (Format == number_format::e4m3) {
      asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(bits));
    } else {
      asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(halves) : "h"(bits));
    }
    done = widen_in_hardware<number_format::half>(static_cast<std::uint16_t>(halves), x);
  }
#elif defined(TILEPOSE_PLATFORM_HIP) && defined(__HIP_DEVICE_COMPILE__)
  if constexpr (Format == number_format::half) {
    x = static_cast<float>(__builtin_bit_cast(_Float16, bits));
    done = true;
  }
#if defined(TILEPOSE_DETAIL_AMD_FP8)
  if constexpr (Format == native_e4m3 || Format == native_e5m2) {
    x = Format == native_e4m3 ? __builtin_amdgcn_cvt_f32_fp8(bits, 0) : __builtin_amdgcn_cvt_f32_bf8(bits, 0);
    done = true;
  }
#endif
#endif
  return done;
}

// a * b + c with one rounding, and the nearest whole number with ties to even. The builtins need no device library.
#ifdef TILEPOSE_PLATFORM_HIP
TILEPOSE_HOST_DEVICE float fused_multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
TILEPOSE_HOST_DEVICE double fused_multiply_add(double a, double b, double c) { return __builtin_fma(a, b, c); }
TILEPOSE_HOST_DEVICE float nearest_whole(float x) { return __builtin_rintf(x); }
TILEPOSE_HOST_DEVICE double nearest_whole(double x) { return __builtin_rint(x); }
#else
TILEPOSE_HOST_DEVICE float fused_multiply_add(float a, float b, float c) { return ::fmaf(a, b, c); }
TILEPOSE_HOST_DEVICE double fused_multiply_add(double a, double b, double c) { return ::fma(a, b, c); }
TILEPOSE_HOST_DEVICE float nearest_whole(float x) { return ::rintf(x); }
TILEPOSE_HOST_DEVICE double nearest_whole(double x) { return ::rint(x); }
#endif

/// Rounded as IEEE 754 says, also under nvcc's --use_fast_math.
TILEPOSE_HOST_DEVICE float divided(float a, float b) {
#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__)
  return __fdiv_rn(a, b);
#else
  return a / b;
#endif
}
TILEPOSE_HOST_DEVICE float reciprocal(float x) {
#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__)
  return __frcp_rn(x);
#else
  return 1 / x;
#endif
}

/// Exact, for an integer of up to 16 bits. Told of that width, nvcc would pick an instruction with a quarter of the
/// rate.
TILEPOSE_HOST_DEVICE float float_of_small_integer(int x) {
#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__)
  float value = 0;
  asm("cvt.rn.f32.s32 %0, %1;" : "=f"(value) : "r"(x));
  return value;
#else
  return static_cast<float>(x);
#endif
}

/// Reads a value that does not change during the kernel, so that repeated reads can be merged across stores. It is no
/// read-only load, which ptxas could move ahead of the wait for the kernel that writes the value.
TILEPOSE_HOST_DEVICE float load_parameter(const float* address) {
#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__)
  float value = 0;
  asm("ld.global.f32 %0, [%1];" : "=f"(value) : "l"(address));
  return value;
#else
  return *address;
#endif
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
