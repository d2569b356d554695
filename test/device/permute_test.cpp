#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "support/checks.hpp"

namespace support {
namespace {

testing::AssertionResult permutes_dense(checker& check, const element_type& type, const indices& extents,
                                        const indices& axes, placement in = {}, placement out = {}) {
  return check.moves(
      type, dense(extents, in), dense(permuted(extents, axes), out), axes,
      [&](const view& from, const view& to) { return type.permute_dense(from.data, to.data, extents, axes); });
}

TEST(Permute, EveryPermutationOfRanksUpToFive) {
  const std::vector<indices> shapes{{}, {1009}, {67, 131}, {5, 37, 67}, {3, 17, 5, 32}, {3, 7, 2, 11, 5}};
  checker check;
  chooser choose(1);
  std::size_t turn = 0;
  for (const indices& extents : shapes) {
    indices axes(extents.size());
    std::iota(axes.begin(), axes.end(), 0);
    do {
      for (int repeat = 0; repeat < 4; ++repeat) {
        const scoped_conditions scope(conditions_for_turn(turn++));
        ASSERT_TRUE(permutes_dense(check, choose.among(element_types()), extents, axes));
      }
    } while (std::next_permutation(axes.begin(), axes.end()));
  }
}

void expect_every_kernel(const checker& check) {
  for (const std::string unit : {"/1", "/2", "/4", "/8", "/16"}) {
    EXPECT_TRUE(check.reached({"tile" + unit, "span" + unit, "direct" + unit}));
  }
  EXPECT_TRUE(check.reached({"many-block tile", "many-block span", "many-block direct", "split span"}));
}

TEST(Permute, RandomDenseTensorsReachEveryKernel) {
  checker check;
  chooser choose(2);
  for (std::size_t turn = 0; turn < 1200; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    if (turn % 17 == 0) {
      const indices matrices = choose.full_tiles();
      ASSERT_TRUE(permutes_dense(check, element_of_size(std::size_t{1} << turn % 5),
                                 {matrices[0], 4, matrices[1] / 4, matrices[2]}, {0, 3, 1, 2}));
      continue;
    }
    const element_type& type = choose.among(element_types());
    const indices extents = choose.extents(choose.between(2, choose.one_in(2) ? 3 : 9), 40000);
    const indices axes = choose.permutation(extents.size());
    const placement in = choose.place(type.alignment);
    ASSERT_TRUE(permutes_dense(check, type, extents, axes, in, choose.place(type.alignment))) << "turn " << turn;
  }
  expect_every_kernel(check);
}

TEST(Permute, RandomStridesReachEveryKernel) {
  checker check;
  chooser choose(3);
  for (std::size_t turn = 0; turn < 2000; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    const element_type& type = choose.among(element_types());
    if (type.size <= 16 && choose.one_in(15)) {
      const indices matrices = choose.full_tiles();
      const tensor in = choose.aligned_rows(matrices, true);
      const tensor out = choose.aligned_rows(permuted(matrices, {0, 2, 1}), false);
      ASSERT_TRUE(check.permutes(type, in, out, {0, 2, 1})) << "turn " << turn;
      continue;
    }
    const indices extents = choose.extents(choose.between(1, choose.one_in(2) ? 3 : 6), 30000);
    indices axes = choose.permutation(extents.size());
    if (choose.one_in(3)) axes[0] -= static_cast<std::int64_t>(axes.size());
    const tensor in = choose.strided(extents, type.alignment, true);
    const tensor out = choose.strided(permuted(extents, axes), type.alignment, false);
    ASSERT_TRUE(check.permutes(type, in, out, axes)) << "turn " << turn;
  }
  expect_every_kernel(check);
  EXPECT_TRUE(check.reached({"split direct"}));
}

TEST(Permute, LeadingDimensionsAndBatchStridesOnBothSides) {
  checker check;
  std::size_t turn = 0;
  for (const std::size_t size : {1, 2, 4, 8}) {
    for (const indices& extents :
         {indices{2, 128, 144}, indices{2, 131, 139}, indices{3, 3, 500}, indices{3, 500, 3}}) {
      for_each_index({3, 3}, [&](const indices& kinds) {
        const scoped_conditions scope(conditions_for_turn(2 * turn++ + 1));
        const indices gaps = permuted({0, 1, 16}, kinds);
        const std::int64_t lda = extents[2] + gaps[0];
        const std::int64_t ldb = extents[1] + gaps[1];
        const tensor in{extents, {extents[1] * lda + gaps[1], lda, 1}, {}};
        const tensor out{{extents[0], extents[2], extents[1]}, {extents[2] * ldb + gaps[0], ldb, 1}, {}};
        EXPECT_TRUE(check.permutes(element_of_size(size), in, out, {0, 2, 1}));
      });
    }
  }
  EXPECT_TRUE(check.reached({"tile", "span"}));
}

TEST(Permute, QuarterTurnsAndMirrorImages) {
  checker check;
  std::size_t turn = 0;
  for (const std::size_t size : {1, 2, 4, 8}) {
    for (const indices& extents : {indices{128, 256, 1}, indices{131, 139, 1}, indices{61, 67, 3}}) {
      for_each_index({2, 2, 2}, [&](const indices& reversed) {
        const scoped_conditions scope(conditions_for_turn(2 * turn++ + 1));
        tensor in = dense(extents);
        tensor out = dense(permuted(extents, {1, 0, 2}));
        in.strides[0] *= 1 - 2 * reversed[0];
        in.strides[1] *= 1 - 2 * reversed[1];
        out.strides[0] *= 1 - 2 * reversed[2];
        EXPECT_TRUE(check.permutes(element_of_size(size), in, out, {1, 0, 2}));
      });
    }
  }
  EXPECT_TRUE(check.reached({"tile", "span"}));
}

TEST(Permute, OutputsWhoseAxesInterleaveWithoutOverlap) {
  checker check;
  EXPECT_TRUE(check.permutes(element_of_size(4), dense({3, 2}), {{2, 3}, {3, 2}, {}}, {1, 0}));
  EXPECT_TRUE(check.permutes(element_of_size(2), dense({5, 7}), {{7, 5}, {5, -7}, {}}, {1, 0}));
}

TEST(Permute, TheStrideOfAnAxisOfOneElementIsIgnored) {
  checker check;
  const std::int64_t far = std::int64_t{1} << 62;
  EXPECT_TRUE(check.permutes(element_of_size(4), {{1, 5, 7}, {far, 7, 1}, {}}, {{7, 1, 5}, {5, 0, 1}, {}}, {2, 0, 1}));
}

TEST(Permute, EachAxisCountsFromTheEndWhenNegative) {
  checker check;
  for (const indices& axes : {indices{-1, -3, -2}, indices{0, -1, 1}, indices{-2, 2, -3}}) {
    EXPECT_TRUE(permutes_dense(check, element_of_size(2), {3, 5, 7}, axes));
  }
}

TEST(Permute, Rank64WithExtentsOfOneMixedIn) {
  checker check;
  chooser choose(4);
  for (std::size_t turn = 0; turn < 24; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    indices extents(64, 1);
    std::fill_n(extents.begin(), turn % 16, 2);
    extents.back() = 3;
    extents = permuted(extents, choose.permutation(64));
    ASSERT_TRUE(permutes_dense(check, element_of_size(turn % 3 + 1), extents, choose.permutation(64)));
  }
}

TEST(Permute, ManyAxesOfTwoThatCannotMerge) {
  indices axes(20);
  std::iota(axes.rbegin(), axes.rend(), 0);
  checker check;
  for (std::size_t turn = 0; turn < 2; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    EXPECT_TRUE(permutes_dense(check, element_of_size(2), indices(20, 2), axes));
  }
}

TEST(Permute, RealShapesWithTheShippedTuning) {
  const std::vector<std::pair<indices, indices>> cases{{{2, 509, 16, 64}, {0, 2, 1, 3}},
                                                       {{7, 3, 14, 16, 14, 16}, {0, 2, 4, 3, 5, 1}},
                                                       {{2, 3, 2, 2, 211, 223}, {0, 1, 4, 2, 5, 3}},
                                                       {{401, 503, 5}, {1, 0, 2}},
                                                       {{97, 101, 103}, {2, 1, 0}},
                                                       {{1000003}, {0}}};
  checker check;
  std::size_t turn = 0;
  for (const std::size_t size : {1, 2, 8}) {
    for (const auto& [extents, axes] : cases) {
      const scoped_conditions scope(conditions_for_turn(2 * turn++));
      EXPECT_TRUE(permutes_dense(check, element_of_size(size), extents, axes));
    }
  }
}

TEST(ConvertLayout, AnyTwoOrdersOfTheSameLettersInEitherCase) {
  struct example {
    const char *from, *to;
    indices extents, axes;
  };
  const std::vector<example> examples{{"NCHW", "NHWC", {2, 67, 5, 13}, {0, 2, 3, 1}},
                                      {"NHWC", "NCHW", {2, 5, 13, 67}, {0, 3, 1, 2}},
                                      {"nchw", "NhWc", {2, 3, 17, 19}, {0, 2, 3, 1}},
                                      {"NCHW", "NCHW", {2, 3, 5, 7}, {0, 1, 2, 3}},
                                      {"NCHW", "CHWN", {11, 3, 5, 7}, {1, 2, 3, 0}},
                                      {"NCDHW", "NDHWC", {2, 3, 5, 7, 11}, {0, 2, 3, 4, 1}},
                                      {"BSHD", "bhsd", {2, 37, 3, 16}, {0, 2, 1, 3}},
                                      {"NCHW", "NHWC", {2, 0, 5, 7}, {0, 2, 3, 1}},
                                      {"X", "x", {13}, {0}}};
  checker check;
  std::size_t turn = 0;
  for (const element_type& type : element_types()) {
    for (const example& each : examples) {
      const scoped_conditions scope(conditions_for_turn(turn++));
      const auto call = [&](const view& in, const view& out) {
        return type.convert_layout(in.data, out.data, each.extents, each.from, each.to);
      };
      EXPECT_TRUE(check.moves(type, dense(each.extents), dense(permuted(each.extents, each.axes)), each.axes, call));
    }
  }
}

}  // namespace
}  // namespace support
