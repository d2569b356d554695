// quantize_transpose as docs/quantize.md quotes it.
#include "tilepose/quantize.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "tilepose/host/device_buffer.hpp"

namespace {

TEST(documented_quantize, mxfp8) {
  using namespace tilepose;
  constexpr int rows = 2, cols = 3;
  device_buffer<bfloat16> input(rows * cols);
  input.copy_from(std::vector<bfloat16>(input.size(), bfloat16(0.5F)).data());
  const bfloat16* in = input.data();
  stream_t stream = nullptr;

  // [snippet mxfp8]
  using mxfp8 = recipe::mx<float8_e4m3>;
  using output = quantized<mxfp8>;
  const scale_layout tiles = scale_layout::cublas_tiles();
  device_buffer<float8_e4m3> q(output::data_count(1, rows, cols)), q_t(output::data_count(1, cols, rows));
  device_buffer<std::uint8_t> e(output::scale_count(1, rows, cols, tiles));
  device_buffer<std::uint8_t> e_t(output::scale_count(1, cols, rows, tiles));

  const output out{q.data(), e.data(), tiles}, out_t{q_t.data(), e_t.data(), tiles};
  status s = quantize_transpose(in, {rows, cols}, mxfp8{}, out, out_t, stream);
  // [end]

  ASSERT_TRUE(s.ok()) << s.message();
  std::vector<float8_e4m3> codes(q_t.size());
  std::vector<std::uint8_t> scales(e_t.size()), expected(512);
  q_t.copy_to(codes.data());
  e_t.copy_to(scales.data());
  for (const float8_e4m3 code : codes) EXPECT_EQ(static_cast<float>(code), 256);
  expected[0] = expected[16] = expected[32] = 127 - 9;
  EXPECT_EQ(scales, expected);
}

static_assert(
    std::is_same_v<tilepose::quantized<const tilepose::recipe::nvfp4>, tilepose::quantized<tilepose::recipe::nvfp4>>,
    "the decltype of a const recipe names the same output");

}  // namespace
