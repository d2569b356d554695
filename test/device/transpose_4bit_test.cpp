// batched_transpose_4bit.
#include <gtest/gtest.h>

#include "support/checks.hpp"

namespace support {
namespace {

testing::AssertionResult transposes(checker& check, const indices& shape, placement in = {}, placement out = {}) {
  const auto call = [&](const view& from, const view& to) { return transpose_4bit(from.data, to.data, shape); };
  return check.transposes_4bit(shape, call, in, out);
}

TEST(Transpose4Bit, PutsTheFirstElementInTheLowHalf) {
  const guarded_buffer in({0x10, 0x32, 0x54}, {}, guarded_buffer::role::input);
  const guarded_buffer out({0xff, 0xff, 0xff}, {}, guarded_buffer::role::output);
  ASSERT_TRUE(transpose_4bit(in.data(), out.data(), {1, 2, 3}).ok());
  EXPECT_EQ(out.read(), (bytes{0x30, 0x41, 0x52}));
  ASSERT_TRUE(transpose_4bit(in.data(), out.data(), {1, 5, 1}).ok());
  EXPECT_EQ(out.read(), (bytes{0x10, 0x32, 0x04})) << "the spare half is 0";
}

TEST(Transpose4Bit, TakesEveryParityOfEveryExtentAroundATile) {
  checker check;
  std::size_t turn = 0;
  for (const std::int64_t rows : {255, 256, 257, 258}) {
    for (const std::int64_t cols : {255, 256, 257, 514}) {
      const scoped_conditions scope(conditions_for_turn(turn++));
      EXPECT_TRUE(transposes(check, {3, rows, cols}, {0, turn % 2 == 0}));
      EXPECT_EQ(check.last().kernel, "nibble");
    }
  }
}

// Unaligned tiles start every 192 rows, and the last one takes 65 to 256.
TEST(Transpose4Bit, OverlappingTilesLeaveNoGap) {
  checker check;
  chooser choose(5);
  std::size_t turn = 0;
  for (const std::int64_t rows : {191, 193, 319, 321, 383, 447, 448, 449, 450, 639, 641, 1021}) {
    for (const std::int64_t cols : {131, 262}) {
      const scoped_conditions scope(conditions_for_turn(turn++));
      EXPECT_TRUE(transposes(check, {2, rows, cols}, choose.place(1), choose.place(1)));
      EXPECT_EQ(check.last().kernel, "nibble");
    }
  }
}

// Large matrices of whole sectors get tiles of 512 columns.
TEST(Transpose4Bit, WideTilesTakeAnyWholeNumberOfVectors) {
  checker check;
  for (const std::int64_t cols : {272, 496, 512, 784, 2064}) {
    const scoped_conditions scope(conditions_for_turn(1));
    EXPECT_TRUE(transposes(check, {2, 320, cols}));
    EXPECT_EQ(check.last().blocks, 2 * 2 * ((cols + 511) / 512));
  }
}

TEST(Transpose4Bit, TakesAnyShapeAndPlace) {
  checker check;
  chooser choose(4);
  for (std::size_t turn = 0; turn < 80; ++turn) {
    conditions chosen = conditions_for_turn(turn);
    chosen.few_blocks = turn % 5 == 0;
    const scoped_conditions scope(chosen);
    const std::int64_t step = choose.one_in(4) ? 16 : 1;
    const auto extent = [&] { return step * choose.between(1, (choose.one_in(4) ? 20 : 700) / step); };
    const indices shape{choose.between(1, 3), extent(), extent()};
    ASSERT_TRUE(transposes(check, shape, choose.place(step == 1 ? 1 : 8), choose.place(step == 1 ? 1 : 8)));
  }
  EXPECT_TRUE(transposes(check, {1009, 3, 5}));
  EXPECT_TRUE(transposes(check, {1009, 1, 1}));
  EXPECT_TRUE(check.reached({"nibble", "gather", "split nibble", "split gather"}));
}

TEST(Transpose4Bit, RefusesBadArgumentsAndWritesNothing) {
  const bytes before = random_bytes(64, 1);
  const guarded_buffer memory(before, {}, guarded_buffer::role::output);
  std::uint8_t* const in = memory.data();
  std::uint8_t* const out = in + 8;
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  EXPECT_TRUE(refused(transpose_4bit(in, out, {3, 5}), "shape_mismatch", {"2 values", "{batch, rows, cols}"}));
  EXPECT_TRUE(refused(transpose_4bit(in, out, {1, -3, 5}), "negative_extent", {"extents[1]"}));
  EXPECT_TRUE(refused(transpose_4bit(in, out, {1, huge, huge}), "size_overflow", {"extents[2]"}));
  EXPECT_TRUE(refused(transpose_4bit(nullptr, out, {1, 3, 5}), "null_pointer", {"in "}));
  EXPECT_TRUE(refused(transpose_4bit(in, nullptr, {1, 3, 5}), "null_pointer", {"out "}));
  EXPECT_TRUE(refused(transpose_4bit(in, out, {1, 1, 17}), "buffers_overlap"));  // by half a byte
  void* const far = reinterpret_cast<void*>(std::uintptr_t{1} << 60);            // NOLINT(performance-no-int-to-ptr)
  EXPECT_TRUE(refused(transpose_4bit(in, far, {huge, 256, 256}), "size_overflow", {"tiles", "2^31"}));
  EXPECT_TRUE(transpose_4bit(nullptr, nullptr, {4, 0, 5}).ok());
  EXPECT_EQ(memory.read(), before);
}

}  // namespace
}  // namespace support
