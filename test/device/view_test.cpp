// Slices, flips and broadcasts on the innermost axes, and outputs with gaps.
#include <gtest/gtest.h>

#include <algorithm>

#include "support/checks.hpp"

namespace support {
namespace {

TEST(View, RandomSlicesFlipsAndBroadcastsMoveInWholeVectors) {
  checker check;
  chooser choose(1);
  for (std::size_t turn = 0; turn < 900; ++turn) {
    const scoped_conditions scope(conditions_for_turn(2 * turn + 1));
    const element_type& type = element_of_size(std::size_t{1} << choose.among(indices{0, 0, 1, 1, 2, 3, 4}));
    const indices extents = choose.image_extents(20000);
    indices axes = choose.permutation(extents.size());
    if (choose.one_in(2)) std::sort(axes.begin(), axes.end());
    const tensor in = choose.sliced(extents, type.alignment);
    ASSERT_TRUE(check.permutes(type, in, dense(permuted(extents, axes), choose.place(type.alignment)), axes))
        << "turn " << turn;
  }
  EXPECT_TRUE(check.reached({"span/1", "span/2", "span/4", "span/8", "span/16", "many-block span", "split span"}));
}

TEST(View, LongBroadcastsAreGatheredOnceAndWrittenTwice) {
  checker check;
  chooser choose(3);
  for (std::size_t turn = 0; turn < 240; ++turn) {
    const scoped_conditions scope(conditions_for_turn(2 * turn + 1));
    const element_type& type = element_of_size(std::size_t{1} << choose.among(indices{0, 0, 1, 2, 3}));
    tensor in = choose.sliced(choose.image_extents(400), type.alignment);
    const std::int64_t repeated = choose.between(0, static_cast<std::int64_t>(in.extents.size()));
    in.extents.insert(in.extents.begin() + repeated, choose.among(indices{2, 32, 64, 129, 131, 257}));
    in.strides.insert(in.strides.begin() + repeated, 0);
    indices axes = choose.permutation(in.extents.size());
    if (choose.one_in(2)) std::sort(axes.begin(), axes.end());
    ASSERT_TRUE(check.permutes(type, in, dense(permuted(in.extents, axes), choose.place(type.alignment)), axes))
        << "turn " << turn;
  }
  EXPECT_TRUE(check.reached({"echoed span"}));
}

TEST(View, RowsOfBytesRunForwardsBackwardsOrRepeatOneByte) {
  const element_type& type = element_of_size(1);
  chooser choose(4);
  for (const std::int64_t step : {1, -1, 0}) {
    checker check;
    for (std::size_t turn = 0; turn < 120; ++turn) {
      const scoped_conditions scope(conditions_for_turn(2 * turn + 1));
      const indices extents{choose.between(1, 23), choose.between(2, 23), choose.between(15, 70)};
      const std::int64_t pitch = (step == 0 ? 1 : extents[2]) + choose.between(0, 5);
      const std::int64_t row_stride = choose.one_in(3) ? -pitch : pitch;
      const tensor in{extents, {extents[1] * pitch + choose.between(0, 3), row_stride, step}, choose.place(1)};
      const indices axes = choose.one_in(2) ? indices{0, 1, 2} : indices{1, 0, 2};
      ASSERT_TRUE(check.permutes(type, in, dense(permuted(extents, axes), choose.place(1)), axes))
          << "step " << step << ", turn " << turn;
    }
    EXPECT_TRUE(check.reached({"row-wise span"})) << "step " << step;
  }
}

// Each view ends where a page that faults begins, and then starts where one ends.
TEST(View, TheCommonOnesOfAnImage) {
  const indices extents{37, 101, 3};
  const std::vector<indices> all_strides{{303, 3, -1}, {303, -3, 1}, {404, 4, 1}, {-404, -4, -1}, {1212, 6, 1},
                                         {101, 1, 0},  {3, 0, 1},    {0, 3, 1},   {909, 9, 3},    {101, 1, 1}};
  checker check;
  std::size_t turn = 0;
  for (const std::size_t size : {1, 2, 4}) {
    for (const indices& strides : all_strides) {
      for (const indices& axes : {indices{0, 1, 2}, indices{2, 0, 1}, indices{1, 0, 2}}) {
        for (const bool at_end : {true, false}) {
          const scoped_conditions scope(conditions_for_turn(2 * turn++ + 1));
          const tensor in{extents, strides, {0, at_end}};
          ASSERT_TRUE(check.permutes(element_of_size(size), in, dense(permuted(extents, axes)), axes));
          EXPECT_NE(check.last().kernel, "direct") << size << " bytes, " << testing::PrintToString(strides);
        }
      }
    }
  }
}

TEST(View, GapsInTheOutputStayUnwritten) {
  checker check;
  chooser choose(2);
  for (std::size_t turn = 0; turn < 300; ++turn) {
    const scoped_conditions scope(conditions_for_turn(2 * turn + 1));
    const element_type& type = element_of_size(std::size_t{1} << turn % 3);
    const indices extents{choose.between(1, 9), choose.between(2, 200), choose.between(1, turn % 2 == 0 ? 4 : 40)};
    const std::int64_t pitch = extents[2] + choose.between(1, choose.one_in(4) ? 90 : 3);
    const tensor out{extents, {extents[1] * pitch, pitch, 1}, choose.place(type.alignment)};
    const indices axes = choose.permutation(3);
    indices in_extents(3);
    for (std::size_t k = 0; k < 3; ++k) in_extents[axes[k]] = extents[k];
    ASSERT_TRUE(check.permutes(type, dense(in_extents, choose.place(type.alignment)), out, axes)) << "turn " << turn;
  }
  EXPECT_TRUE(check.reached({"many-block direct", "many-block span"}));
}

}  // namespace
}  // namespace support
