// Floating-point types and instructions that are spelt differently on each platform.
#pragma once

#include <cmath>
#include <cstdint>

#include "tilepose/platform/platform.hpp"

// Declared here, so that only the files that use these types have to include their headers.
#if defined(TILEPOSE_PLATFORM_CUDA)
struct __half;
struct __nv_bfloat16;
#elif defined(TILEPOSE_PLATFORM_HIP)
struct __half;
#endif

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

// The vendors' types whose conversions a flag can turn off, as the flags of PyTorch's extensions do.
#if defined(TILEPOSE_PLATFORM_CUDA)
using vendor_half = __half;
using vendor_bfloat = __nv_bfloat16;
#elif defined(TILEPOSE_PLATFORM_HIP)
using vendor_half = __half;
struct vendor_bfloat;
#else
struct vendor_half;
struct vendor_bfloat;
#endif

enum class number_format : std::uint8_t { half, bfloat, e4m3, e5m2, e4m3_fnuz, e5m2_fnuz };

/// Rounds `x` to `Format` and returns true where an instruction does it. The bits equal the software conversion's.
template <number_format Format>
TILEPOSE_HOST_DEVICE bool narrow_in_hardware([[maybe_unused]] float x, [[maybe_unused]] std::uint16_t& bits) {
  bool done = false;  // NOLINT(misc-const-correctness): assigned on devices only
#if defined(TILEPOSE_PLATFORM_CUDA) && defined(__CUDA_ARCH__)
  // The paired forms return a plain word. After the single ones, ptxas 13.0 turns a store of the result's low byte
  // into a numeric conversion.
  [[maybe_unused]] std::uint32_t pair = 0;
  if constexpr (Format == number_format::half && __CUDA_ARCH__ >= 800) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(0.0F), "f"(x));
    bits = static_cast<std::uint16_t>(pair);
    done = true;
  } else if constexpr (Format == number_format::bfloat && __CUDA_ARCH__ >= 800) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(0.0F), "f"(x));
    bits = static_cast<std::uint16_t>(pair);
    done = true;
  } else if constexpr (Format == number_format::e4m3 && __CUDA_ARCH__ >= 890) {
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(bits) : "f"(0.0F), "f"(x));
    done = true;
  } else if constexpr (Format == number_format::e5m2 && __CUDA_ARCH__ >= 890) {
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(bits) : "f"(0.0F), "f"(x));
    done = true;
  }
#elif defined(TILEPOSE_PLATFORM_HIP) && defined(__HIP_DEVICE_COMPILE__)
  if constexpr (Format == number_format::half) {
    asm("" : "+v"(x));  // Keeps the conversion from merging with the arithmetic before it, and so its rounding.
    bits = __builtin_isnan(x) ? std::uint16_t{0x7fff} : __builtin_bit_cast(std::uint16_t, static_cast<_Float16>(x));
    done = true;
  }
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
