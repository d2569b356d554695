#include <gtest/gtest.h>

#include "support/checks.hpp"

namespace support {
namespace {

/// Transposes matrices of those {rows, cols} in one call, each between guarded buffers of its own.
testing::AssertionResult transposes_group(const element_type& type, const std::vector<indices>& shapes,
                                          const std::function<placement()>& place, int* launches = nullptr) {
  std::vector<guarded_buffer> inputs;
  std::vector<guarded_buffer> outputs;
  std::vector<bytes> expected;
  std::vector<job> jobs;
  for (const indices& shape : shapes) {
    const indices flipped{shape[1], shape[0]};
    bytes input = random_bytes(product(shape) * type.size, 2 * jobs.size());
    bytes& output = expected.emplace_back(random_bytes(input.size(), 2 * jobs.size() + 1));
    inputs.emplace_back(input, place(), guarded_buffer::role::input);
    outputs.emplace_back(output, place(), guarded_buffer::role::output);
    type.reference_permute({input.data(), shape, {shape[1], 1}}, {output.data(), flipped, {shape[0], 1}}, {1, 0});
    jobs.push_back({inputs.back().data(), outputs.back().data(), shape[0], shape[1]});
  }
  const outcome result = type.grouped_transpose(jobs);
  if (!result.ok()) return testing::AssertionFailure() << result.message;
  if (launches != nullptr) *launches = result.launches;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    testing::AssertionResult right = same_bytes(outputs[i].read(), expected[i]);
    if (!outputs[i].guards_intact()) right = testing::AssertionFailure() << "wrote outside the output";
    if (right) continue;
    return right << " in matrix " << i << " of " << testing::PrintToString(shapes) << ", " << type << ", "
                 << current_conditions();
  }
  return testing::AssertionSuccess();
}

TEST(GroupedTranspose, RandomGroupsWithEmptyMatrices) {
  chooser choose(1);
  for (std::size_t turn = 0; turn < 80; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    if (turn % 4 == 2) current_conditions().tuning_seed = choose.between(1, 1 << 30);
    const element_type& type = choose.among(element_types());
    std::vector<indices> shapes(choose.between(1, 7));
    for (indices& shape : shapes) {
      shape = choose.extents(2, 20000);
      if (choose.one_in(5)) shape[choose.between(0, 1)] = 0;
    }
    ASSERT_TRUE(transposes_group(type, shapes, [&] { return choose.place(type.alignment); })) << "turn " << turn;
  }
}

TEST(GroupedTranspose, SixtyFourExpertsShareOneLaunch) {
  chooser choose(2);
  for (const std::int64_t row_multiple : {1, 8}) {
    std::vector<indices> shapes(64);
    for (indices& shape : shapes) shape = {choose.between(0, 150) / row_multiple * row_multiple, 256};
    int launches = 0;
    EXPECT_TRUE(transposes_group(element_of_size(2), shapes, [] { return placement{}; }, &launches));
    EXPECT_EQ(launches, 1);
  }
}

TEST(GroupedTranspose, MoreMatricesThanOneLaunchsArgumentsHold) {
  chooser choose(3);
  std::vector<indices> shapes(601);
  for (indices& shape : shapes) shape = {choose.between(0, 9), choose.between(1, 23)};
  int launches = 0;
  EXPECT_TRUE(transposes_group(element_of_size(4), shapes, [&] { return choose.place(4); }, &launches));
  EXPECT_GT(launches, 1);
  EXPECT_LT(launches, 30);
}

TEST(GroupedTranspose, TheTileFollowsTheTuningRow) {
  const element_type& type = element_of_size(2);
  const auto blocks_with = [&](bool small_tiles) {
    const scoped_conditions scope({});
    current_conditions().small_tiles = small_tiles;
    checker check;
    EXPECT_TRUE(check.moves(type, dense({211, 307}), dense({307, 211}), {1, 0}, [&](const view& in, const view& out) {
      return type.grouped_transpose({{in.data, out.data, 211, 307}});
    }));
    return check.last().blocks;
  };
  EXPECT_GT(blocks_with(true), 2 * blocks_with(false));
}

TEST(GroupedTranspose, MatricesMayShareAnInput) {
  const element_type& type = element_of_size(2);
  const auto call = [&](const view& in, const view& out) {
    void* second = static_cast<std::uint16_t*>(out.data) + 37 * 41;
    return type.grouped_transpose({{in.data, second, 37, 41}, {in.data, out.data, 37, 41}});
  };
  EXPECT_TRUE(checker().moves(type, {{2, 37, 41}, {0, 41, 1}, {}}, dense({2, 41, 37}), {0, 2, 1}, call));
}

}  // namespace
}  // namespace support
