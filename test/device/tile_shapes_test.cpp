// Tiles that random shapes seldom get: those of the byte kernel, folded ones, and ones on a braided grid.
#include <gtest/gtest.h>

#include <algorithm>

#include "support/checks.hpp"

namespace support {
namespace {

conditions with_variant(std::size_t turn, int variant) {
  conditions chosen = conditions_for_turn(2 * turn + 1);
  chosen.variant = variant;
  return chosen;
}

TEST(ByteKernel, EveryNumberOfPlanesAtAnyAlignment) {
  checker check;
  chooser choose(1);
  int by_words = 0;
  for (std::int64_t planes = 9; planes <= 140; ++planes) {
    const scoped_conditions scope(with_variant(planes, 2));
    const indices shape{choose.between(1, 2), planes, choose.between(130, 700)};
    const placement in = choose.place(1);
    ASSERT_TRUE(check.transposes(element_of_size(1), shape, in, choose.place(1)));
    by_words += check.last().kernel == "byte" ? 1 : 0;
  }
  EXPECT_GT(by_words, 60);
  EXPECT_TRUE(check.reached({"many-block byte", "split byte"}));
}

TEST(ByteKernel, RowsAndColumnsOfSeveralAxesWithAnyStrides) {
  checker check;
  chooser choose(2);
  int by_words = 0;
  for (std::size_t turn = 0; turn < 400; ++turn) {
    const scoped_conditions scope(with_variant(turn, turn % 4 == 0 ? 0 : 2));
    const indices extents{choose.between(1, 3), choose.between(1, 7), choose.between(2, 9), choose.between(20, 300),
                          choose.between(1, 4)};
    const indices axes = choose.among(std::vector<indices>{{0, 3, 4, 2, 1}, {4, 0, 3, 2, 1}, {1, 4, 3, 0, 2}});
    const tensor in = choose.one_in(2) ? dense(extents, choose.place(1)) : choose.strided(extents, 1, true);
    ASSERT_TRUE(check.permutes(element_of_size(1), in, dense(permuted(extents, axes), choose.place(1)), axes))
        << "turn " << turn;
    by_words += check.last().kernel == "byte" ? 1 : 0;
  }
  EXPECT_GT(by_words, 100);
}

// The two innermost axes are whole vectors, and up to three more continue each.
TEST(FoldedTiles, ShortAxesInAnyOrderFillTilesTogether) {
  checker check;
  chooser choose(3);
  for (std::size_t turn = 0; turn < 300; ++turn) {
    const scoped_conditions scope(turn % 2 == 0 ? medium_conditions_for_turn(turn) : conditions_for_turn(turn));
    const std::int64_t size = std::int64_t{1} << turn / 2 % 4;
    const auto whole_vectors = [&] { return 16 / size * choose.among(indices{1, 2, 3, 4, 6}); };
    indices extents{whole_vectors()};
    const std::int64_t last = whole_vectors();
    for (std::int64_t left = choose.between(1, 6); left > 0 && product(extents) * last * size < 40000; --left)
      extents.push_back(choose.between(2, 7));
    extents.push_back(last);
    indices axes = choose.permutation(extents.size() - 1);
    if (choose.one_in(2)) std::sort(axes.rbegin(), axes.rend());
    for (std::int64_t& axis : axes) ++axis;
    axes.push_back(0);
    tensor in = dense(extents, {0, choose.one_in(2)});
    if (choose.one_in(4)) in.strides[0] *= -1;
    ASSERT_TRUE(check.permutes(element_of_size(size), in, dense(permuted(extents, axes), {0, choose.one_in(2)}), axes))
        << "turn " << turn;
  }
  EXPECT_TRUE(check.reached({"folded tile", "tile/1", "tile/2", "tile/4", "tile/8", "split tile"}));
}

TEST(BraidedGrid, ReachesEveryTileOnce) {
  checker check;
  for (std::size_t turn = 0; turn < 14; ++turn) {
    const scoped_conditions scope(with_variant(turn, 1));
    const auto more = static_cast<std::int64_t>(turn);
    const indices shape = turn % 2 == 0 ? indices{1 + more % 3, 600 + 160 * more, 232 + 8 * more}
                                        : indices{1 + more % 3, 301 + 80 * more, 251 + 2 * more};
    ASSERT_TRUE(check.transposes(element_of_size(8), shape));
  }
  EXPECT_TRUE(check.reached({"braided tile", "braided span"}));
}

}  // namespace
}  // namespace support
