// Every name of 0.1's page on operations, padding and blocked layouts.
#include <cstdint>
#include <tilepose/operations.hpp>
#include <tilepose/tilepose.hpp>

#include "expect.hpp"

using namespace tilepose;
using floats = std::vector<float>;

struct add_index {
  TILEPOSE_HOST_DEVICE float operator()(float x, std::int64_t index) const { return x + 10.0F * index; }
};

struct with_every_member {
  int axis;
  bool accumulates;

  TILEPOSE_HOST_DEVICE bool reads_output() const { return accumulates; }
  status check() const { return axis == 0 ? status() : status(status_code::invalid_axes, "rows only"); }
  TILEPOSE_HOST_DEVICE float operator()(float x, std::int64_t index) const { return x * index; }
  TILEPOSE_HOST_DEVICE float operator()(float x, std::int64_t index, float old) const { return old + x + index; }
};

/// A number type of the user's own.
struct tenths {
  std::int16_t count;
  tenths() = default;
  TILEPOSE_HOST_DEVICE explicit tenths(float x) : count(static_cast<std::int16_t>(10 * x)) {}
  TILEPOSE_HOST_DEVICE explicit operator float() const { return count / 10.0F; }
};

void number_formats() {
  EXPECT(float16(1.0F).bits == 0x3c00 && bfloat16(1.0F).bits == 0x3f80);
  EXPECT(float8_e4m3(1e9F).bits == 0x7e && float8_e5m2(1e9F).bits == 0x7b);
  EXPECT(float8_e4m3_fnuz(1.0F).bits == 0x40 && float8_e5m2_fnuz(1.0F).bits == 0x40);
  EXPECT(static_cast<float>(float16(0.5F)) == 0.5F);
  EXPECT(cast_to<std::int8_t>{}(2.5F) == 2 && cast_to<std::uint8_t>{}(-1) == 0);
  EXPECT(cast_to<tenths>{}(1.5).count == 15 && scale_to<float>{2}(tenths(1.5F)) == 3);
}

int main() {
  number_formats();
  const device_buffer<float> source = upload(counting(6)), parameters = upload(floats{1, 2, 0, 100});
  const float* in = source.data();
  const stream_t stream = nullptr;
  const tensor_view<const float> view{in, {2, 3}, {3, 1}};

  EXPECT(gives(std::vector<double>{1, 4, 2, 5, 3, 6},
               [&](double* out) { return batched_transpose(in, out, {1, 2, 3}, cast_to<double>{}, stream); }));
  scale_to<float> scale;
  scale.factor = 2;
  EXPECT(gives(floats{2, 8, 4, 10, 6, 12}, [&](float* out) { return permute(in, out, {2, 3}, {1, 0}, scale); }));
  normalize_to<float> normalize{0, parameters.data(), parameters.data() + 2};
  EXPECT(normalize.axis == 0 && normalize.bias == normalize.scale + 2);
  EXPECT(gives(floats{1, 108, 2, 110, 3, 112},
               [&](float* out) { return convert_layout(in, out, {2, 3}, "CW", "WC", normalize, stream); }));
  const axpby<float> blend{3, 0.5};
  EXPECT(blend.alpha == 3 && blend.beta == 0.5);
  EXPECT(gives(floats{3, 12, 6, 15, 9, 18}, [&](float* out) {
    return permute(view, tensor_view<float>{out, {3, 2}, {2, 1}}, {1, 0}, blend, stream);
  }));

  EXPECT(gives(floats{1, 4, 12, 15, 23, 26},
               [&](float* out) { return permute(in, out, {2, 3}, {1, 0}, along_axis(-1, add_index{})); }));
  EXPECT(gives(floats{1, 5, 2, 6, 3, 7},
               [&](float* out) { return permute(in, out, {2, 3}, {1, 0}, with_every_member{0, true}); }));
  EXPECT(!gives(floats(6), [&](float* out) { return permute(in, out, {2, 3}, {1, 0}, with_every_member{1, true}); }));

  const floats with_padding{1, 4, 9, 2, 5, 9, 3, 6, 9};
  const floats doubled{2, 8, 9, 4, 10, 9, 6, 12, 9};
  EXPECT(gives(with_padding, [&](float* out) { return permute(in, out, {2, 3}, {1, 0}, padded(0, 3, 9.0F)); }));
  EXPECT(gives(doubled, [&](float* out) { return permute(in, out, {2, 3}, {1, 0}, padded(0, 3, 9, scale)); }));
  EXPECT(gives(with_padding, [&](float* out) { return convert_to_blocked(in, out, {1, 2, 3}, 3, 9.0F, stream); }));
  EXPECT(gives(doubled, [&](float* out) { return convert_to_blocked(in, out, {1, 2, 3}, 3, 9.0F, scale); }));
  EXPECT(gives(floats{1, 4, 2, 5}, [&](float* out) { return convert_from_blocked(in, out, {1, 2, 2}, 3, stream); }));
  EXPECT(gives(floats{2, 8, 4, 10}, [&](float* out) { return convert_from_blocked(in, out, {1, 2, 2}, 3, scale); }));
  return failures == 0 ? 0 : 1;
}
