// Host calls with element operations, with their types erased. Each is instantiated once.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/calls.hpp"
#include "support/numbers.hpp"

namespace support {

struct normalization {
  int axis;
  const float* scale;
  const float* bias;
};

struct padding {
  int axis;
  std::int64_t extent;
  std::uint16_t fill;
};

outcome cast_f16_to_f64(const view& in, const view& out, const indices& axes);
outcome scale_bf16_to_e4m3(const view& in, const view& out, const indices& axes, double factor);
outcome scale_bf16_to_e4m3(const void* in, void* out, std::int64_t rows, std::int64_t cols, double factor);
outcome axpby_f32(const view& in, const view& out, const indices& axes, double alpha, double beta);
outcome normalize_u8_to_f16(const view& in, const view& out, const indices& axes, const normalization& op);
outcome normalize_u8_to_f16(const void* in, void* out, const indices& extents, std::string_view from,
                            std::string_view to, const normalization& op);

/// A user's functor from uint32 to uint16: x + index_weight * index. It sets stray[0] (on the device) when given an
/// x without `element_tag` in its top 16 bits, or an index outside the axis. On the emulator, stray[1] counts its
/// calls.
inline constexpr std::uint32_t element_tag = 0x51c30000;
inline constexpr std::int64_t index_weight = 7919;
outcome map_tagged(const view& in, const view& out, const indices& axes, int axis, std::int32_t* stray);

outcome pad_u16(const view& in, const view& out, const indices& axes, const padding& pad);
outcome pad_u16(const void* in, void* out, const indices& extents, std::string_view from, std::string_view to,
                const padding& pad);
outcome pad_normalized(const void* in, void* out, const indices& extents, const indices& axes, const padding& pad,
                       const normalization& op);

outcome to_blocked_u16(const void* in, void* out, const indices& extents, std::int64_t block, std::uint16_t fill);
outcome from_blocked_u16(const void* in, void* out, const indices& extents, std::int64_t block);
outcome to_blocked_normalized(const void* in, void* out, const indices& extents, std::int64_t block, std::uint16_t fill,
                              const normalization& op);
outcome from_blocked_normalized(const void* in, void* out, const indices& extents, std::int64_t block,
                                const normalization& op);

/// cast_to on each of `values`, which hold the types' bits, in host code or in a kernel.
std::vector<std::uint64_t> cast_each(number from, number to, const std::vector<std::uint64_t>& values, bool on_device);

}  // namespace support
