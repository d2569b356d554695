// The element operation behind -pr_out, -scale and -bias. Sizes are template parameters and formats are run-time data,
// so that the program holds a kernel per pair of sizes, not per pair of types. A program that knows its types passes
// tilepose::normalize_to or tilepose::cast_to to the host call itself.
#pragma once

#include <cstdint>
#include <tilepose/operations.hpp>

#include "element_type.hpp"

namespace transpose_example {

template <class In, class Out>
struct conversion {
  int axis;
  number_format from, to;
  tilepose::normalize_to<float> normalize;  ///< with null pointers for a cast alone

  TILEPOSE_HOST_DEVICE Out operator()(In bits, std::int64_t index) const {
    float x = decode(bits);
    if (normalize.scale != nullptr) x = normalize(x, index);
    // The CPU and the GPUs give NaNs different bits, so all become NumPy's.
    const bool is_nan = (same_bits<std::uint32_t>(x) & 0x7fffffff) > 0x7f800000;
    return encode(is_nan ? same_bits<float>(std::uint32_t{0x7fc00000}) : x);
  }

 private:
  template <class To, class From>
  TILEPOSE_HOST_DEVICE static To same_bits(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof(To));
    return to;
  }

  template <class Number>
  TILEPOSE_HOST_DEVICE static float read_as(In bits) {
    return tilepose::cast_to<float>{}(same_bits<Number>(bits));
  }

  template <class Number>
  TILEPOSE_HOST_DEVICE static Out write_as(float x) {
    return same_bits<Out>(tilepose::cast_to<Number>{}(x));
  }

  [[nodiscard]] TILEPOSE_HOST_DEVICE float decode(In bits) const {
    if constexpr (sizeof(In) == 1) {
      if (from == number_format::fp8) return read_as<tilepose::float8_e4m3>(bits);
      if (from == number_format::fp8_e5m2) return read_as<tilepose::float8_e5m2>(bits);
      return from == number_format::int8 ? read_as<std::int8_t>(bits) : read_as<std::uint8_t>(bits);
    } else if constexpr (sizeof(In) == 2) {
      if (from == number_format::fp16) return read_as<tilepose::float16>(bits);
      if (from == number_format::bf16) return read_as<tilepose::bfloat16>(bits);
      return from == number_format::int16 ? read_as<std::int16_t>(bits) : read_as<std::uint16_t>(bits);
    } else if constexpr (sizeof(In) == 4) {
      return read_as<float>(bits);
    } else {
      // A cast alone to a narrow type rounds only once, though it passes through a float.
      const bool narrow_cast = sizeof(Out) < 4 && normalize.scale == nullptr;
      return narrow_cast ? tilepose::detail::round_to_odd(same_bits<double>(bits)) : read_as<double>(bits);
    }
  }

  [[nodiscard]] TILEPOSE_HOST_DEVICE Out encode(float x) const {
    if constexpr (sizeof(Out) == 1) {
      if (to == number_format::fp8) return write_as<tilepose::float8_e4m3>(x);
      if (to == number_format::fp8_e5m2) return write_as<tilepose::float8_e5m2>(x);
      return to == number_format::int8 ? write_as<std::int8_t>(x) : write_as<std::uint8_t>(x);
    } else if constexpr (sizeof(Out) == 2) {
      if (to == number_format::fp16) return write_as<tilepose::float16>(x);
      if (to == number_format::bf16) return write_as<tilepose::bfloat16>(x);
      return to == number_format::int16 ? write_as<std::int16_t>(x) : write_as<std::uint16_t>(x);
    } else {
      return write_as<float>(x);
    }
  }
};

/// Returns `visit(In{}, Out{})` for the unsigned integers of the two types' sizes.
template <class Visit>
auto with_bits(const element_type& from, const element_type& to, Visit visit) {
  const auto with_input = [&](auto in) {
    if (to.bytes == 1) return visit(in, std::uint8_t{});
    return to.bytes == 2 ? visit(in, std::uint16_t{}) : visit(in, std::uint32_t{});
  };
  if (from.bytes == 1) return with_input(std::uint8_t{});
  if (from.bytes == 2) return with_input(std::uint16_t{});
  return from.bytes == 4 ? with_input(std::uint32_t{}) : with_input(std::uint64_t{});
}

}  // namespace transpose_example
