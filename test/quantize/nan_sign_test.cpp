// Widening an fp16 NaN keeps its sign on some platforms only. Its E2M1 code is the same on all.
#include <gtest/gtest.h>

#include "block/tile_checks.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/host/reference_quantize.hpp"
#include "tilepose/thread/e2m1_codes.hpp"

namespace {

using namespace tilepose;

// -NaN, NaN, NaN, -NaN, -1, 1, 0 and -0, and their codes.
const std::vector<std::uint32_t> halves{0x7e00fe00, 0xffff7fff, 0x3c00bc00, 0x80000000};
constexpr std::uint32_t codes = 0x802af77f;

__global__ void encode_halves(std::uint32_t* words) {
  words[0] = detail::e2m1_codes<true>(detail::number_vector<float16>{{{words[0], words[1], words[2], words[3]}}}, 1);
}

TEST(E2m1, KeepsTheSignOfAnFp16Nan) {
  const auto run = [](std::uint32_t* words) { return launch(encode_halves, 1, 1, nullptr, words); };
  EXPECT_EQ(tile_checks::after_kernel(halves, run)[0], codes);

  host_tensor<float16> x({1, 8});
  std::memcpy(static_cast<void*>(x.data()), halves.data(), 16);
  const float scale = 1;
  float4_e2m1x2 pairs[4];
  ASSERT_TRUE(reference_quantize(x, recipe::per_tensor<float4_e2m1x2>{&scale}, {pairs}).ok());
  EXPECT_EQ(detail::reinterpret_bits<std::uint32_t>(pairs), codes);
}

}  // namespace
