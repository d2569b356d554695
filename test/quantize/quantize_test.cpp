// quantize_transpose against its reference: shapes, strides, layouts and every kind of number.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "quantize/trial.hpp"

namespace support {
namespace {

/// The size changes from row to row and from column to column, so that neighbouring blocks have different scales.
/// Few digits make ties common.
std::vector<float> varied_values(chooser& choose, const indices& extents) {
  const std::vector<float> rare{std::numeric_limits<float>::infinity(), std::numeric_limits<float>::quiet_NaN(), 0};
  const auto base = static_cast<int>(choose.one_in(3) ? choose.between(-150, 110) : -8);
  const std::int64_t one_in = choose.one_in(2) ? 3000 : 1 << 30;
  const std::int64_t digits = choose.one_in(2) ? 4 : 23;
  std::vector<float> values(product(extents));
  for (std::size_t n = 0; n < values.size(); ++n) {
    const auto power = static_cast<int>(n / extents[2] % 131 % 7 + n % extents[2] / 11 % 13 - digits);
    const float size = choose.one_in(one_in)
                           ? choose.among(rare)
                           : std::ldexp(static_cast<float>(choose.between(0, 1 << digits)), base + power);
    values[n] = choose.one_in(2) ? size : -size;
  }
  return values;
}

/// Strides put the rows side by side, as cuBLAS has them on Hopper, or turn them round.
output_choice any_output(chooser& choose, const recipe_case& recipe, std::int64_t rows, std::int64_t cols) {
  output_choice choice{true, static_cast<scale_order>(choose.between(0, 3))};
  if (recipe.block_rows > 1 && choice.order > scale_order::strided) choice.order = scale_order::row_major;  // 256 tiles
  const std::int64_t pitch = ((rows - 1) / recipe.block_rows + 4) / 4 * 4;
  const std::int64_t matrix = pitch * ((cols - 1) / recipe.block_cols + 1) + 3;
  if (choice.order == scale_order::strided) choice.strides = {matrix, choose.one_in(2) ? 1 : -1, pitch};
  return choice;
}

class Quantize : public testing::TestWithParam<recipe_case> {};
INSTANTIATE_TEST_SUITE_P(, Quantize, testing::ValuesIn(recipe_cases()),
                         [](const auto& each) { return each.param.name; });

TEST_P(Quantize, EqualsTheReferenceOnAnyShapeStrideAndLayout) {
  const recipe_case& recipe = GetParam();
  chooser choose(recipe.name.size());
  for (std::size_t turn = 0; turn < 24; ++turn) {
    conditions chosen = conditions_for_turn(turn);
    chosen.few_blocks = turn % 4 == 3;
    const scoped_conditions scope(chosen);
    const std::int64_t step = turn % 3 == 0 ? 8 : 1;  // whole vectors, or anything
    const auto extent = [&] { return step * choose.between(1, (choose.one_in(3) ? 40 : 300) / step); };
    const indices extents{choose.between(1, 2), extent(), extent()};
    quantize_trial trial{recipe, extents, varied_values(choose, extents)};
    if (turn % 2 == 1) {
      const std::int64_t pitch = (extents[2] + step * choose.between(0, 3)) * (choose.one_in(4) ? -1 : 1);
      trial.strides = {choose.one_in(4) ? 0 : std::abs(pitch) * (extents[1] + 1), pitch, 1};
    }
    trial.outputs = {any_output(choose, recipe, extents[1], extents[2]),
                     any_output(choose, recipe, extents[2], extents[1])};
    if (step == 1) trial.where = choose.place(recipe.input_bytes);
    for (output_choice& output : trial.outputs) output.where = choose.place(turn % 6 == 0 ? 8 : 1);
    if (turn % 5 < 2) trial.outputs[turn % 5].wanted = false;
    trial.constants.epsilon = choose.one_in(3) ? 0.75F : 0;
    trial.constants.rounds_down = choose.one_in(2);
    trial.floats[0] = static_cast<float>(choose.between(1, 3000)) / 7;
    ASSERT_TRUE(trial.run());
  }
}

TEST_P(Quantize, EqualsTheReferenceOnEveryBfloat16) {
  quantize_trial trial{GetParam(), {1, 256, 256}, std::vector<float>(1 << 16)};
  for (std::uint32_t n = 0; n < trial.values.size(); ++n) {
    const std::uint32_t bits = n << 16;
    std::memcpy(&trial.values[n], &bits, sizeof bits);
  }
  for (const bool rounds_down : {false, true}) {
    trial.constants.rounds_down = rounds_down;
    trial.floats = {rounds_down ? 3e38F : 1e-38F, 0, 0};
    EXPECT_TRUE(trial.run());
  }
}

// An odd pitch gives the rows every place in a sector, and the last tile has every width up to one.
TEST(QuantizeRows, EndAtAnyPlaceInASector) {
  chooser choose(5);
  for (const char* name : {"mxfp8", "nvfp4"}) {
    for (std::int64_t cols = 250; cols < 325; cols += 2) {
      const indices extents{1, 33, cols + static_cast<std::int64_t>(choose.one_in(2))};
      quantize_trial trial{recipe_named(name), extents, varied_values(choose, extents)};
      trial.outputs[0].where = choose.place(1);
      ASSERT_TRUE(trial.run());
    }
  }
}

TEST(QuantizeLayout, SquareBlocksTakeTheTiledLayoutsToo) {
  chooser choose(1);
  const indices extents{1, 131, 67};
  quantize_trial trial{recipe_named("squares_from_fp16"), extents, varied_values(choose, extents)};
  trial.outputs[0].order = scale_order::cublas_tiles;
  EXPECT_TRUE(trial.run());
}

// The input is one row again and again, so a few rows of the outputs say what all must be.
TEST(HugeQuantize, MoreThan2To32Elements) {
  if (is_emulated() && std::getenv("TILEPOSE_TEST_HUGE") == nullptr) {
    GTEST_SKIP() << "takes minutes on the emulator: set TILEPOSE_TEST_HUGE=1";
  }
  if (free_device_memory() < std::size_t{10} << 30) GTEST_SKIP() << "needs 10 GiB of memory";
  constexpr std::int64_t rows = 65568, cols = 65600, blocks = cols / 32, blocks_t = rows / 32;
  chooser choose(3);
  quantize_trial one_row{recipe_named("mxfp8"), {1, 1, cols}, varied_values(choose, {1, 1, cols})};
  ASSERT_TRUE(one_row.run());
  bytes row(2 * cols);
  for (std::int64_t c = 0; c < cols; ++c) one_row.recipe.set_input(&row[2 * c], one_row.values[c]);
  const guarded_buffer in(row, {}, guarded_buffer::role::input);
  const auto output = [](std::int64_t size) { return guarded_buffer(size, {}, guarded_buffer::role::output); };
  const guarded_buffer data = output(rows * cols), scales = output(rows * blocks);
  const guarded_buffer data_t = output(rows * cols), scales_t = output(cols * blocks_t);
  const view repeated{in.data(), {rows, cols}, {0, 1}};
  ASSERT_TRUE(one_row.recipe.call(repeated, {}, {data.data(), scales.data()}, {data_t.data(), scales_t.data()}).ok());
  EXPECT_EQ(data.read((rows - 1) * cols, cols), one_row.data[0]);
  EXPECT_EQ(scales.read((rows - 1) * blocks, blocks), one_row.scales[0]);
  EXPECT_EQ(data_t.read((cols - 1) * rows, rows), bytes(rows, one_row.data[1].back()));
  EXPECT_EQ(scales_t.read((cols - 1) * blocks_t, blocks_t), bytes(blocks_t, one_row.scales[1].back()));
}

TEST(QuantizeLaunch, IsSplitPastTheMostBlocksOfOne) {
  conditions chosen;
  chosen.few_blocks = true;
  const scoped_conditions scope(chosen);
  chooser choose(2);
  const indices extents{7, 3, 5};
  quantize_trial trial{recipe_named("mxfp8"), extents, varied_values(choose, extents)};
  EXPECT_TRUE(trial.run());
  EXPECT_EQ(trial.result.launches, 3);
}

}  // namespace
}  // namespace support
