// The kernels with next to no set-up: those for odd matrices and for a few channels.
#include <gtest/gtest.h>

#include <algorithm>

#include "support/checks.hpp"

namespace support {
namespace {

TEST(ShortStart, RandomMatricesReachEveryKernel) {
  checker check;
  chooser choose(1);
  for (std::size_t turn = 0; turn < 600; ++turn) {
    const scoped_conditions scope(medium_conditions_for_turn(turn));
    const element_type& type = element_of_size(std::size_t{1} << turn % 5);
    const layout_change change = choose.odd_or_narrow_matrices(type.alignment, type.alignment);
    ASSERT_TRUE(check.permutes(type, change.in, change.out, change.axes)) << "turn " << turn;
  }
  for (const std::string unit : {"/1", "/2", "/4", "/8"}) {
    EXPECT_TRUE(check.reached({"word" + unit, "channel" + unit, "plane" + unit}));
  }
  EXPECT_TRUE(check.reached({"word/16", "many-block word", "many-block channel", "many-block plane", "split word",
                             "split channel", "split plane"}));
}

TEST(ShortStart, EveryNumberOfChannelsInBothDirections) {
  checker check;
  std::size_t turn = 0;
  for (const std::size_t size : {1, 2, 4, 8}) {
    for (std::int64_t channels = 2; channels <= 15; ++channels) {
      for (const std::int64_t pixels : {2096, 1013}) {
        const scoped_conditions scope(medium_conditions_for_turn(turn++));
        current_conditions().few_blocks = false;
        const std::string kernel = channels <= 8 && pixels % 16 == 0 ? "channel" : "plane";
        for (const indices& shape : {indices{2, channels, pixels}, indices{2, pixels, channels}}) {
          const placement where{0, turn % 4 < 2};
          ASSERT_TRUE(check.transposes(element_of_size(size), shape, where, where));
          // Some wide elements fill the tile kernel's tiles.
          if (check.last().kernel != "tile") {
            EXPECT_EQ(check.last().kernel, kernel) << size << " bytes, " << channels << " channels";
          }
        }
      }
    }
  }
}

TEST(ShortStart, WordsAtEveryAlignmentOfBothEnds) {
  checker check;
  std::size_t turn = 0;
  for (const std::size_t size : {1, 2}) {
    for_each_index({4, 4, 4}, [&](const indices& past) {
      const scoped_conditions scope(medium_conditions_for_turn(turn++));
      current_conditions().few_blocks = false;
      const indices shape{1, 107 + past[0], 57 + past[1]};
      const placement in{past[2] * size, past[2] == 0};
      EXPECT_TRUE(check.transposes(element_of_size(size), shape, in, {turn % 16 * size}));
      EXPECT_EQ(check.last().kernel, "word");
    });
  }
}

// Each matrix fills whole pages, so on the emulator its halo and the columns past its last would fault.
TEST(ShortStart, WordsOfABatchWhoseMatricesLieInDifferentAllocations) {
  const std::int64_t rows = 1024;
  const std::int64_t cols = 50;
  const bytes contents = random_bytes(rows * cols * 2, 1);
  const guarded_buffer one(contents, {}, guarded_buffer::role::input);
  const guarded_buffer other(contents, {}, guarded_buffer::role::input);
  const auto [first, second] = std::minmax({one.data(), other.data()});
  const view in{first, {2, rows, cols}, {(second - first) / 2, cols, 1}};
  if (in.strides[0] > 1 << 28) GTEST_SKIP() << "the allocations are too far apart for the word kernel";

  const scoped_conditions scope(medium_conditions_for_turn(0));
  const element_type& type = element_of_size(2);
  const tensor out = dense({2, cols, rows}, {2});
  const auto reference = [&](const view&, const view& to) {
    type.reference_permute({const_cast<std::uint8_t*>(contents.data()), in.extents, {0, cols, 1}}, to, {0, 2, 1});
  };
  checker check;
  EXPECT_TRUE(check.compare(
      dense({1}), 2, out, 2, [&](const view&, const view& to) { return type.permute(in, to, {0, 2, 1}); }, reference));
  EXPECT_EQ(check.last().kernel, "word");
}

TEST(ShortStart, ShortRowsThatStayRowsInAnyOrder) {
  checker check;
  chooser choose(2);
  for (std::size_t turn = 0; turn < 100; ++turn) {
    const scoped_conditions scope(medium_conditions_for_turn(turn));
    indices extents = choose.extents(choose.between(2, 5), 1000);
    indices axes = choose.permutation(extents.size());
    axes.push_back(static_cast<std::int64_t>(extents.size()));
    extents.push_back(8 * choose.between(2, 4));
    ASSERT_TRUE(check.permutes(element_of_size(2), dense(extents), dense(permuted(extents, axes)), axes));
    EXPECT_EQ(check.last().kernel, "direct");
  }
}

}  // namespace
}  // namespace support
