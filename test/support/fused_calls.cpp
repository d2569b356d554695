#include "support/fused_calls.hpp"

#include "support/recorded.hpp"
#include "tilepose/operations.hpp"
#include "tilepose/tilepose.hpp"

namespace support {
namespace {

using tilepose::bfloat16;
using tilepose::float16;
using tilepose::float8_e4m3;

using halves = typed_calls<std::uint16_t, std::uint16_t>;
using bytes_to_f16 = typed_calls<std::uint8_t, float16>;
using bf16_to_e4m3 = typed_calls<bfloat16, float8_e4m3>;

tilepose::normalize_to<float16> to_f16(const normalization& op) { return {op.axis, op.scale, op.bias}; }

float16 f16_of_bits(std::uint16_t bits) {
  float16 value{};
  value.bits = bits;
  return value;
}

struct tag_checker {
  std::int64_t extent;
  std::int32_t* stray;

  TILEPOSE_HOST_DEVICE std::uint16_t operator()(std::uint32_t x, std::int64_t index) const {
    if ((x & 0xffff0000) != element_tag || index < 0 || index >= extent) stray[0] = 1;
    ++stray[1];
    return static_cast<std::uint16_t>(x + index_weight * index);
  }
};

}  // namespace

outcome cast_f16_to_f64(const view& in, const view& out, const indices& axes) {
  return typed_calls<float16, double>::permute(in, out, axes, tilepose::cast_to<double>{});
}

outcome scale_bf16_to_e4m3(const view& in, const view& out, const indices& axes, double factor) {
  return bf16_to_e4m3::permute(in, out, axes, tilepose::scale_to<float8_e4m3>{factor});
}

outcome scale_bf16_to_e4m3(const void* in, void* out, std::int64_t rows, std::int64_t cols, double factor) {
  return bf16_to_e4m3::batched_transpose(in, out, {1, rows, cols}, tilepose::scale_to<float8_e4m3>{factor});
}

outcome axpby_f32(const view& in, const view& out, const indices& axes, double alpha, double beta) {
  return typed_calls<float, float>::permute(in, out, axes, tilepose::axpby<float>{alpha, beta});
}

outcome normalize_u8_to_f16(const view& in, const view& out, const indices& axes, const normalization& op) {
  return bytes_to_f16::permute(in, out, axes, to_f16(op));
}

outcome normalize_u8_to_f16(const void* in, void* out, const indices& extents, std::string_view from,
                            std::string_view to, const normalization& op) {
  return bytes_to_f16::convert_layout(in, out, extents, from, to, to_f16(op));
}

outcome map_tagged(const view& in, const view& out, const indices& axes, int axis, std::int32_t* stray) {
  const std::int64_t extent = in.extents.at(axis < 0 ? axis + in.extents.size() : axis);
  return typed_calls<std::uint32_t, std::uint16_t>::permute(in, out, axes,
                                                            tilepose::along_axis(axis, tag_checker{extent, stray}));
}

outcome pad_u16(const view& in, const view& out, const indices& axes, const padding& pad) {
  return halves::permute(in, out, axes, tilepose::padded(pad.axis, pad.extent, pad.fill));
}

outcome pad_u16(const void* in, void* out, const indices& extents, std::string_view from, std::string_view to,
                const padding& pad) {
  return halves::convert_layout(in, out, extents, from, to, tilepose::padded(pad.axis, pad.extent, pad.fill));
}

outcome pad_normalized(const void* in, void* out, const indices& extents, const indices& axes, const padding& pad,
                       const normalization& op) {
  return bytes_to_f16::permute_dense(in, out, extents, axes,
                                     tilepose::padded(pad.axis, pad.extent, f16_of_bits(pad.fill), to_f16(op)));
}

outcome to_blocked_u16(const void* in, void* out, const indices& extents, std::int64_t block, std::uint16_t fill) {
  return halves::to_blocked(in, out, extents, block, fill);
}

outcome from_blocked_u16(const void* in, void* out, const indices& extents, std::int64_t block) {
  return halves::from_blocked(in, out, extents, block);
}

outcome to_blocked_normalized(const void* in, void* out, const indices& extents, std::int64_t block, std::uint16_t fill,
                              const normalization& op) {
  return bytes_to_f16::to_blocked(in, out, extents, block, f16_of_bits(fill), to_f16(op));
}

outcome from_blocked_normalized(const void* in, void* out, const indices& extents, std::int64_t block,
                                const normalization& op) {
  return bytes_to_f16::from_blocked(in, out, extents, block, to_f16(op));
}

}  // namespace support
