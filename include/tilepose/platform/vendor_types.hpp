// The vendors' own number types, where the library has to know more of them than their declarations tell.
#pragma once

#include <cstdint>

#include "tilepose/platform/gpu.hpp"

// Declared here, so that only the files that use these types have to include their headers.
#if defined(TILEPOSE_PLATFORM_CUDA)
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
#elif defined(TILEPOSE_PLATFORM_HIP)
struct __half;
struct __hip_bfloat16;
struct __hip_bfloat162;
struct __hip_fp8_e4m3;
struct __hip_fp8_e5m2;
struct __hip_fp8_e4m3_fnuz;
struct __hip_fp8_e5m2_fnuz;
#endif

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

enum class number_format : std::uint8_t { half, bfloat, e4m3, e5m2, e4m3_fnuz, e5m2_fnuz };

/// Specialised for the types whose own conversions may be missing. Flags turn off those of the 16-bit ones, as the
/// flags of PyTorch's extensions do. Those of HIP's fp8 types are host code on a GPU that has the other encoding.
template <class T>
struct vendor_float {
  static constexpr bool exists = false;
};

template <number_format Format>
struct encoded_as {
  static constexpr bool exists = true;
  static constexpr number_format format = Format;
};

/// A pair of numbers that is not trivially copyable only because its copy constructor is written out.
template <class T>
inline constexpr bool is_vendor_pair = false;

#if defined(TILEPOSE_PLATFORM_CUDA)
template <>
struct vendor_float<__half> : encoded_as<number_format::half> {};
template <>
struct vendor_float<__nv_bfloat16> : encoded_as<number_format::bfloat> {};
template <>
inline constexpr bool is_vendor_pair<__half2> = true;
template <>
inline constexpr bool is_vendor_pair<__nv_bfloat162> = true;
#elif defined(TILEPOSE_PLATFORM_HIP)
template <>
struct vendor_float<__half> : encoded_as<number_format::half> {};
template <>
struct vendor_float<__hip_bfloat16> : encoded_as<number_format::bfloat> {};
template <>
struct vendor_float<__hip_fp8_e4m3> : encoded_as<number_format::e4m3> {};
template <>
struct vendor_float<__hip_fp8_e5m2> : encoded_as<number_format::e5m2> {};
template <>
struct vendor_float<__hip_fp8_e4m3_fnuz> : encoded_as<number_format::e4m3_fnuz> {};
template <>
struct vendor_float<__hip_fp8_e5m2_fnuz> : encoded_as<number_format::e5m2_fnuz> {};
template <>
inline constexpr bool is_vendor_pair<__hip_bfloat162> = true;
#endif

}  // namespace detail
TILEPOSE_NAMESPACE_END
