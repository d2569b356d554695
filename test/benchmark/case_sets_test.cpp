#include "benchmark/case_sets.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace tile_benchmark {
namespace {

constexpr double bytes = 200e6;

void expect_valid_and_large(const std::vector<bench_case>& cases) {
  for (const bench_case& c : cases) {
    EXPECT_NO_THROW(validate(c)) << c.name;
    EXPECT_GE(bytes_moved(c) / 2, 190e6) << c.name;
    EXPECT_LE(bytes_moved(c) / 2, 340e6) << c.name;
  }
}

TEST(case_sets, matrices_in_place_are_prime_narrow_wide_and_tall) {
  const std::vector<bench_case> cases = random_in_place_cases(bytes, 60, 1);
  expect_valid_and_large(cases);
  std::set<std::pair<bool, bool>> kinds;
  for (const bench_case& c : cases) kinds.emplace(c.shape[0] < c.shape[1], std::min(c.shape[0], c.shape[1]) < 16);
  EXPECT_EQ(kinds.size(), 4U);
  for (std::size_t i = 0; i < cases.size(); i += 3) {
    for (const std::int64_t extent : cases[i].shape) {
      for (std::int64_t factor = 2; factor * factor <= extent; ++factor) ASSERT_NE(extent % factor, 0) << extent;
    }
  }
}

TEST(case_sets, a_thinned_sweep_keeps_every_kind_of_point) {
  expect_valid_and_large(sweep_cases(bytes, 1));
  std::set<std::vector<std::int64_t>> kinds;
  const std::vector<bench_case> thinned = sweep_cases(bytes, 8);
  for (const bench_case& c : thinned) {
    kinds.insert({element_bytes(c.dtype), c.shape[0] < c.shape[1], std::max(c.shape[0], c.shape[1]) % 2, c.offset});
  }
  EXPECT_EQ(kinds.size(), 3U * 2 * 2 * 2);
  EXPECT_EQ(thinned.size(), sweep_cases(bytes, 1).size() / 8);
}

TEST(case_sets, each_class_of_the_size_sweep_doubles_from_64_kilobytes) {
  const std::vector<bench_case> cases = size_cases();
  ASSERT_EQ(cases.size() % 13, 0U);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const bench_case& c = cases[i];
    EXPECT_NO_THROW(validate(c)) << c.name;
    EXPECT_EQ(c.family, cases[i - i % 13].family);
    const double times_the_aim = static_cast<double>(input_of(c).span * input_of(c).element_bytes) / (65536 << i % 13);
    EXPECT_TRUE(times_the_aim >= 1 && times_the_aim < 1.6) << c.name << ": " << times_the_aim;
  }
}

TEST(case_sets, the_random_set_follows_its_seed) {
  const std::vector<bench_case> cases = random_cases(bytes, 200, 5);
  expect_valid_and_large(cases);
  std::set<std::size_t> ranks;
  for (const bench_case& c : cases) {
    ranks.insert(c.shape.size());
    EXPECT_FALSE(std::is_sorted(c.perm.begin(), c.perm.end())) << c.name;
  }
  EXPECT_EQ(ranks, (std::set<std::size_t>{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}));
  EXPECT_EQ(random_cases(bytes, 3, 5)[2].shape, cases[2].shape);
  EXPECT_NE(random_cases(bytes, 3, 6)[2].shape, cases[2].shape);
}

TEST(case_sets, random_views_follow_their_seed_and_are_of_every_kind) {
  const std::vector<bench_case> cases = random_view_cases(bytes, 200, 5);
  std::set<std::int64_t> last_strides;
  int permuted = 0;
  for (const bench_case& c : cases) {
    EXPECT_NO_THROW(validate(c)) << c.name;
    EXPECT_NE(c.strides, input_of({"", "", c.shape, c.perm, c.dtype}).strides) << c.name;
    EXPECT_GE(bytes_moved(c), 190e6) << c.name;
    EXPECT_LE(input_of(c).span * element_bytes(c.dtype), 32 * bytes) << c.name;
    last_strides.insert(c.strides.back());
    permuted += std::is_sorted(c.perm.begin(), c.perm.end()) ? 0 : 1;
  }
  EXPECT_EQ(last_strides, (std::set<std::int64_t>{-1, 0, 1, 2, 3, 4}));
  EXPECT_TRUE(permuted > 70 && permuted < 130) << permuted;
  EXPECT_EQ(random_view_cases(bytes, 3, 5)[2].strides, cases[2].strides);
  EXPECT_NE(random_view_cases(bytes, 3, 6)[2].shape, cases[2].shape);
}

bench_case view(const indices& shape, const indices& strides) {
  bench_case c{"", "", shape, {0, 1}, "fp16"};
  c.strides = strides;
  return c;
}

TEST(bench_case, a_view_is_read_once_and_with_its_short_gaps) {
  const auto read = [](const indices& strides) { return bytes_moved(view({5, 8}, strides)) - (5 * 8 * 2); };
  EXPECT_EQ(read({-8, -1}), 80);
  EXPECT_EQ(read({16, 2}), 158);
  EXPECT_EQ(read({23, 1}), 80 + (4 * 30));
  EXPECT_EQ(read({24, 1}), 80);
  EXPECT_EQ(read({1, 20}), 10 + (7 * 40));
  EXPECT_EQ(read({1000, 17}), 80);
  EXPECT_EQ(read({0, 1}), 16);
  EXPECT_EQ(read({2, 1}), 32);  // overlapping windows
}

TEST(case_sets, scaling_keeps_the_class_of_shape) {
  EXPECT_EQ(scaled({"", "", {40, 1080, 1920, 3}, {0, 3, 1, 2}, "int8"}, 10).shape, (indices{400, 1080, 1920, 3}));
  EXPECT_EQ(scaled({"", "", {3, 8193}, {1, 0}, "fp32"}, 10).shape, (indices{3, 81921}));
  EXPECT_EQ(scaled(view({700, 3}, {1, -700}), 10).shape, (indices{700, 30}));
}

TEST(bench_case, counts_the_bytes_of_both_sides) {
  const std::vector<bench_case> cases = fused_cases();
  EXPECT_EQ(bytes_moved(cases[0]), 40LL * 1080 * 1920 * 3 * (1 + 2));
  EXPECT_EQ(bytes_moved(cases[1]), 16384LL * 16384 * (2 + 1));
  EXPECT_EQ(bytes_moved(cases[2]), 1024LL * 224 * 224 * (3 + 8) * 2);
  EXPECT_EQ(group_rows({"", "", {5, 100, 8}, {0, 2, 1}, "bf16"}), (indices{0, 100, 25, 75, 50}));
  EXPECT_EQ(bytes_moved({"", "", {5, 7}, {1, 0}, "fp32", 1, 9}), 5 * 7 * 4 * 2);
}

TEST(bench_case, recognises_batched_transposes) {
  const auto shape = as_batched_transpose({"", "", {2, 3, 5, 7}, {0, 3, 1, 2}, "fp16"});
  ASSERT_TRUE(shape);
  EXPECT_EQ((indices{shape->batch, shape->rows, shape->cols}), (indices{2, 15, 7}));
  EXPECT_FALSE(as_batched_transpose({"", "", {2, 3, 5, 7}, {0, 2, 1, 3}, "fp16"}));
  EXPECT_FALSE(as_batched_transpose({"", "", {2, 3}, {0, 1}, "fp16"}));
}

}  // namespace
}  // namespace tile_benchmark
