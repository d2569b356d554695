#include <gtest/gtest.h>

#include "support/checks.hpp"

namespace support {
namespace {

/// The tensors are of bytes, and their last axis is the element's.
testing::AssertionResult permutes_raw(checker& check, const tensor& in, const tensor& out, const indices& axes) {
  const std::int64_t size = in.extents.back();
  const auto of_elements = [](view bytes) {
    bytes.extents.pop_back();
    bytes.strides.pop_back();
    return bytes;
  };
  indices with_bytes = axes;
  with_bytes.push_back(static_cast<std::int64_t>(axes.size()));
  return check.moves(element_of_size(1), in, out, with_bytes, [&](const view& from, const view& to) {
    return permute_raw(of_elements(from), size, of_elements(to), size, axes);
  });
}

/// Each stride is a dense one, or some bytes longer.
tensor with_pitches(chooser& choose, indices extents, std::int64_t size) {
  extents.push_back(size);
  tensor result = dense(extents, choose.place(1));
  std::int64_t stride = size;
  for (std::size_t axis = extents.size() - 1; axis-- > 0;) {
    result.strides[axis] = choose.one_in(8) ? -stride : stride;
    stride = stride * extents[axis] + (choose.one_in(3) ? choose.between(1, 9) : 0);
  }
  return result;
}

TEST(RawView, AnySizeAlignmentAndPitch) {
  chooser choose(1);
  checker check;
  for (std::size_t turn = 0; turn < 300; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    const std::int64_t size = choose.among(indices{1, 2, 3, 4, 6, 8, 12, 16, 37});
    const indices extents = choose.extents(choose.between(0, 4), 20000 / size);
    const indices axes = choose.permutation(extents.size());
    const tensor in = with_pitches(choose, extents, size);
    ASSERT_TRUE(permutes_raw(check, in, with_pitches(choose, permuted(extents, axes), size), axes)) << "turn " << turn;
  }
  EXPECT_TRUE(check.reached({"span/1", "span/2", "span/4", "direct/1", "direct/16"}));
}

TEST(RawView, PixelsOfThreeBytesInRowsOfAnyPitch) {
  checker check;
  EXPECT_TRUE(permutes_raw(check, {{67, 101, 3}, {512, 3, 1}, {}}, {{101, 67, 3}, {256, 3, 1}, {}}, {1, 0}));
}

TEST(RawView, TakesTheKernelsOfTheTypedCall) {
  const scoped_conditions scope(conditions_for_turn(1));
  checker check;
  for (const std::int64_t size : {1, 2, 4, 8, 16}) {
    for (const indices& shape : {indices{256, 128}, indices{211, 67}, indices{3, 1009}}) {
      const indices flipped{shape[1], shape[0]};
      ASSERT_TRUE(check.permutes(element_of_size(size), dense(shape), dense(flipped), {1, 0}));
      const outcome typed = check.last();
      ASSERT_TRUE(permutes_raw(check, dense({shape[0], shape[1], size}), dense({shape[1], shape[0], size}), {1, 0}));
      EXPECT_EQ(check.last().kernel, typed.kernel);
      EXPECT_EQ(check.last().unit_bytes, typed.unit_bytes);
      EXPECT_EQ(check.last().blocks, typed.blocks);
    }
  }
  EXPECT_TRUE(check.reached({"tile/1", "tile/16", "span/1", "span/16"}));
}

}  // namespace
}  // namespace support
