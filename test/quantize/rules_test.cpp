// The rules of docs/quantize.md, on numbers worked out from them. Each trial holds the reference to them too.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "quantize/trial.hpp"

namespace support {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// One short row, which is one block.
quantize_trial row_of(const std::string& recipe, const std::vector<float>& values, recipe_values constants = {},
                      std::array<float, 3> floats = {1, 0, 0}) {
  quantize_trial trial{recipe_named(recipe), {1, 1, static_cast<std::int64_t>(values.size())}, values};
  trial.constants = constants;
  trial.floats = floats;
  EXPECT_TRUE(trial.run());
  return trial;
}

constexpr recipe_values rounding_down{nullptr, nullptr, nullptr, 0, true};

/// The codes, and after them the scale.
bytes block_of(const quantize_trial& trial) {
  bytes all = trial.data[0];
  all.push_back(trial.scales[0][0]);
  return all;
}

float float_scale(const quantize_trial& trial) {
  float scale = 0;
  std::memcpy(&scale, trial.scales[0].data(), sizeof scale);
  return scale;
}

TEST(PerTensor, ScalesSaturatesAndMergesAnAmaxWithoutNans) {
  const quantize_trial trial = row_of("per_tensor", {0.25F, -300, -not_a_number, -0.0F, not_a_number}, {}, {4, 7, 0});
  EXPECT_EQ(trial.data[0], (bytes{0x38, 0xfe, 0x7f, 0x80, 0x7f}));
  EXPECT_EQ(trial.floats, (std::array<float, 3>{4, 300, 0.25F}));
  EXPECT_EQ(row_of("per_tensor", {1, 2}, {}, {1, 7, 0}).floats[1], 7);
  EXPECT_EQ(row_of("per_tensor", {not_a_number, -infinity}).floats[1], infinity);
  EXPECT_EQ(row_of("per_tensor_from_fp32", {not_a_number, -0x1p-149F}).floats[1], 0x1p-149F);

  quantize_trial all_nans{recipe_named("per_tensor"), {1, 128, 128}, std::vector<float>(1 << 14, not_a_number)};
  EXPECT_TRUE(all_nans.run());
  EXPECT_EQ(all_nans.floats[1], 0);
}

TEST(PerTensor, FindsAmaxWithNeitherOutput) {
  quantize_trial trial{recipe_named("per_tensor"), {1, 1, 3}, {1, -5, 2}};
  trial.outputs = {{{false}, {false}}};
  EXPECT_TRUE(trial.run());
  EXPECT_EQ(trial.floats[1], 5);
}

TEST(PerBlock, TakesTheLargestNumberToTheFormatsLargest) {
  const quantize_trial trial = row_of("rows_fnuz", {-5, 2.5F, -0.0F});
  EXPECT_EQ(trial.data[0], (bytes{0xff, 0x77, 0}));
  EXPECT_EQ(float_scale(trial), 1.0F / 48);
  EXPECT_EQ(float_scale(row_of("rows_fnuz", {-5}, rounding_down)), 1.0F / 32);
  EXPECT_EQ(float_scale(row_of("rows_fnuz", {1}, {nullptr, nullptr, nullptr, 15})), 1.0F / 16);
  EXPECT_EQ(float_scale(row_of("squares_from_fp16", {0x1p-24F})), 0x1p-24F / 57344);
}

TEST(PerBlock, HasAScaleOfOneWhereThatIsNotPossible) {
  EXPECT_EQ(float_scale(row_of("rows_fnuz", {0, -0.0F})), 1);
  const quantize_trial with_infinity = row_of("rows_fnuz", {1, -infinity});
  EXPECT_EQ(float_scale(with_infinity), 1);
  EXPECT_EQ(with_infinity.data[0], (bytes{0x40, 0xff}));
  const quantize_trial with_nan = row_of("rows_fnuz", {1, not_a_number});
  EXPECT_EQ(float_scale(with_nan), 1);
  EXPECT_EQ(with_nan.data[0], (bytes{0x40, 0x80}));
}

TEST(PerBlock, LimitsTheFactorOfADenormalBlock) {
  const quantize_trial trial = row_of("rows_fnuz", {0x1p-128F});
  EXPECT_EQ(float_scale(trial), 0x1p-128F);
  EXPECT_EQ(trial.data[0], (bytes{0x40}));
}

TEST(Mx, RoundsTheScaleUpOnlyPastTheLargestNumber) {
  EXPECT_EQ(block_of(row_of("mxfp8", {448, 1})), (bytes{0x7e, 0x38, 127}));
  EXPECT_EQ(block_of(row_of("mxfp8", {480, 1})), (bytes{0x77, 0x30, 128}));
  EXPECT_EQ(block_of(row_of("mxfp8", {480, 1}, rounding_down)), (bytes{0x7e, 0x38, 127}));
  EXPECT_EQ(block_of(row_of("mxfp4_from_fp32", {0x1.800002p2F, -1})), (bytes{0x95, 128}));
  EXPECT_EQ(block_of(row_of("mxfp4_from_fp32", {std::numeric_limits<float>::max()})), (bytes{0x06, 253}));
}

TEST(Mx, GivesZerosAndDenormalsTheLeastScaleAndOtherOdditiesANan) {
  EXPECT_EQ(block_of(row_of("mxfp8", {0, -0.0F})), (bytes{0, 0x80, 0}));
  EXPECT_EQ(block_of(row_of("mxfp8", {0x1p-127F, -0x1p-133F})), (bytes{0x38, 0x88, 0}));
  EXPECT_EQ(block_of(row_of("mxfp8", {1, -infinity})), (bytes{0x7f, 0x7f, 0xff}));
  EXPECT_EQ(block_of(row_of("mxfp8", {-1, not_a_number})), (bytes{0x7f, 0x7f, 0xff}));
  EXPECT_EQ(block_of(row_of("mxfp4_from_fp32", {1, -1, infinity})), (bytes{0x80, 0x07, 0xff}));
}

TEST(E2m1, RoundsTiesToEvenAndAnythingElseToNearest) {
  const std::vector<float> ties{0.25F, 0.75F, 1.25F, 1.75F, 2.5F, 3.5F, 5, 7};
  const auto moved = [&](float towards) {
    std::vector<float> values = ties;
    for (float& value : values) value = std::nextafter(value, towards);
    return row_of("mxfp4_from_fp32", values, rounding_down).data[0];
  };
  EXPECT_EQ(row_of("mxfp4_from_fp32", ties, rounding_down).data[0], (bytes{0x20, 0x42, 0x64, 0x76}));
  EXPECT_EQ(moved(0), (bytes{0x10, 0x32, 0x54, 0x76}));
  EXPECT_EQ(moved(8), (bytes{0x21, 0x43, 0x65, 0x77}));
}

TEST(Nvfp4, ScalesEachBlockInE4m3UnderOneFloat) {
  const quantize_trial trial = row_of("nvfp4", {3, -1, 0.25F}, {}, {21, 0, 0});  // G is 128, and b 64
  EXPECT_EQ(block_of(trial), (bytes{0xc7, 0x01, 0x68}));
  EXPECT_EQ(trial.floats[2], 1.0F / 128);
  EXPECT_EQ(block_of(row_of("nvfp4", {0, -0.0F}, {}, {21, 0, 0})), (bytes{0x80, 0}));
  EXPECT_EQ(block_of(row_of("nvfp4", {infinity, 7}, {}, {21, 0, 0})), (bytes{0x47, 0x7e}));
  EXPECT_EQ(block_of(row_of("nvfp4", {not_a_number, -7}, {}, {21, 0, 0})), (bytes{0x87, 0x7f}));
  for (const float amax : {0.0F, infinity, not_a_number})
    EXPECT_EQ(row_of("nvfp4", {1}, {}, {amax, 0, 0}).floats[2], 1);
}

TEST(ScaleLayout, PutsAScaleWhereTheConsumerReadsItAndZerosInThePadding) {
  constexpr std::int64_t rows = 200, cols = 9 * 32, row = 181, block = 6;
  quantize_trial trial{recipe_named("mxfp8"), {1, rows, cols}, std::vector<float>(rows * cols)};
  trial.values[row * cols + block * 32] = 256;
  const auto expect_only_at = [&](scale_order order, std::size_t place, std::size_t count) {
    trial.outputs[0].order = order;
    EXPECT_TRUE(trial.run());
    bytes expected(count);
    expected[place] = 127;
    EXPECT_EQ(trial.scales[0], expected);
  };
  expect_only_at(scale_order::row_major, 1635, 1800);
  expect_only_at(scale_order::cublas_tiles, 2390, 3072);
  expect_only_at(scale_order::gfx950_preshuffle, 2711, 4096);
}

}  // namespace
}  // namespace support
