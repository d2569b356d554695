// The overlap checks against a list of every byte that a call would touch.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "tilepose/core/group_overlap.hpp"
#include "tilepose/core/request.hpp"

namespace {

using namespace tilepose;
using indices = std::vector<std::int64_t>;

std::multiset<std::int64_t> bytes_of(std::int64_t origin, int element_bytes, int stride_bytes, indices extents,
                                     indices strides) {
  extents.push_back(element_bytes);
  for (std::int64_t& stride : strides) stride *= stride_bytes;
  strides.push_back(1);
  indices places{origin};
  for (std::size_t k = 0; k < extents.size(); ++k) {
    const indices before = places;
    for (std::int64_t i = 1; i < extents[k]; ++i) {
      for (const std::int64_t place : before) places.push_back(place + i * strides[k]);
    }
  }
  return {places.begin(), places.end()};
}

status_code expected_code(const std::multiset<std::int64_t>& read, const std::multiset<std::int64_t>& written) {
  status_code code = status_code::success;
  for (const std::int64_t byte : written) {
    if (written.count(byte) > 1) return status_code::output_overlaps_itself;
    if (read.count(byte) > 0) code = status_code::buffers_overlap;
  }
  return code;
}

TEST(Overlap, RefusesExactlyTheViewsThatShareAByte) {
  static unsigned char memory[8192];
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  std::map<status_code, int> seen;
  for (int turn = 0; turn < 10000; ++turn) {
    indices extents;
    indices in_strides;
    indices out_strides;
    index_list axes;
    for (int k = 0, rank = between(0, 4); k < rank; ++k) {
      extents.push_back(between(1, 4));
      in_strides.push_back(between(-20, 20));
      out_strides.push_back(between(-20, 20));
      axes.push_back(k);
    }
    const int in_bytes = between(1, 4);
    const int out_bytes = between(1, 4);
    const int in = 4096 + between(-40, 40);
    const int out = 4096;
    const index_list lists[] = {extents, in_strides, out_strides};
    const bool raw = turn % 3 == 0;
    const int in_unit = raw ? 1 : in_bytes;
    const int out_unit = raw ? 1 : out_bytes;
    const detail::checked_request request({memory + in, in_bytes, 1, in_unit, lists, lists + 1},
                                          {memory + out, out_bytes, 1, out_unit, lists, lists + 2}, axes);
    const status& found = request.verdict();
    ASSERT_EQ(found.code(), expected_code(bytes_of(in, in_bytes, in_unit, extents, in_strides),
                                          bytes_of(out, out_bytes, out_unit, extents, out_strides)))
        << "turn " << turn << ": " << found.message();
    ++seen[found.code()];
  }
  EXPECT_EQ(seen.size(), 3U);
}

/// Elements `first`, `first` + `step`, ... of one axis.
struct slice {
  std::int64_t first, step;
};

/// Between two slices, with `counts` elements an axis, of one dense tensor of bytes.
status check_slices(const indices& tensor, const indices& counts, const std::vector<slice>& in,
                    const std::vector<slice>& out) {
  index_list strides[2], axes;
  std::uintptr_t starts[2] = {1ULL << 40, 1ULL << 40};
  for (std::size_t k = 0; k < tensor.size(); ++k) {
    const std::int64_t stride =
        std::accumulate(tensor.begin() + k + 1, tensor.end(), std::int64_t{1}, std::multiplies<>());
    for (const int side : {0, 1}) {
      const slice& taken = (side == 0 ? in : out)[k];
      starts[side] += taken.first * stride;
      strides[side].push_back(taken.step * stride);
    }
    axes.push_back(static_cast<std::int64_t>(k));
  }
  const index_list extents = counts;
  return detail::checked_request({reinterpret_cast<void*>(starts[0]), 1, 1, 1, &extents, &strides[0]},
                                 {reinterpret_cast<void*>(starts[1]), 1, 1, 1, &extents, &strides[1]}, axes)
      .verdict();
}

TEST(Overlap, ColumnRangesOfSteppedRowsAreApart) {
  EXPECT_TRUE(check_slices({1080, 1920, 6}, {540, 960, 3}, {{0, 2}, {0, 2}, {0, 1}}, {{0, 1}, {0, 1}, {3, 1}}).ok());
  EXPECT_TRUE(check_slices({500000, 8}, {250000, 4}, {{0, 2}, {0, 1}}, {{0, 1}, {4, 1}}).ok());
}

// Two slices share an element exactly if they share an index on every axis. Running out of budget would be "may
// overlap".
TEST(Overlap, SteppedSlicesOfOneTensorAreDecidedExactly) {
  std::mt19937_64 random(2);
  const auto between = [&](std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random() % (high - low + 1));
  };
  int overlapping = 0;
  constexpr int turns = 3000;
  for (int turn = 0; turn < turns; ++turn) {
    const auto rank = static_cast<int>(between(1, turn % 4 == 0 ? 28 : 4));
    const std::int64_t longest = std::min<std::int64_t>(std::int64_t{1} << (56 / rank), 1 << between(2, 20));
    indices tensor, counts;
    std::vector<slice> sides[2];
    bool share = true;
    for (int k = 0; k < rank; ++k) {
      const std::int64_t extent = tensor.emplace_back(between(2, longest));
      const std::int64_t count = counts.emplace_back(between(1, std::min<std::int64_t>(extent, 5000)));
      for (std::vector<slice>& side : sides) {
        const std::int64_t step = between(1, count == 1 ? 1 : (extent - 1) / (count - 1));
        const std::int64_t first = k + 1 < rank && between(0, 7) > 0 ? 0 : between(0, extent - 1 - (count - 1) * step);
        side.push_back(between(0, 3) == 0 ? slice{first + (count - 1) * step, -step} : slice{first, step});
      }
      bool share_an_index = false;
      for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t distance = sides[0][k].first + i * sides[0][k].step - sides[1][k].first;
        const std::int64_t j = distance / sides[1][k].step;
        share_an_index |= distance % sides[1][k].step == 0 && j >= 0 && j < count;
      }
      share &= share_an_index;
    }
    const status found = check_slices(tensor, counts, sides[0], sides[1]);
    ASSERT_EQ(std::string(found.message()).substr(0, 11), share ? "in overlaps" : "success") << "turn " << turn;
    overlapping += share ? 1 : 0;
  }
  EXPECT_TRUE(overlapping > turns / 10 && overlapping < turns / 10 * 9) << overlapping;
}

TEST(Overlap, JobsOfAGroupClashExactlyIfSomePairDoes) {
  std::mt19937_64 random(3);
  std::map<bool, int> seen;
  for (int turn = 0; turn < 600; ++turn) {
    // Each job has a slot of its own for each side, in no order, until a few are moved.
    std::vector<std::uintptr_t> slots(2 * (1 + random() % (turn % 2 == 0 ? 8 : 300)));
    for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = 1000 + 10 * i;
    std::shuffle(slots.begin(), slots.end(), random);
    for (auto moves = random() % 3; moves > 0; --moves)
      slots[random() % slots.size()] = 1000 + random() % (10 * slots.size());
    std::vector<detail::job_memory> jobs;
    for (std::size_t i = 0; i < slots.size(); i += 2) {
      const std::size_t bytes =
          std::min<std::size_t>(random() % 11, std::max(slots[i], slots[i + 1]) - std::min(slots[i], slots[i + 1]));
      jobs.push_back({{slots[i], slots[i] + bytes}, {slots[i + 1], slots[i + 1] + bytes}});
    }
    bool clash = false;
    for (const detail::job_memory& a : jobs) {
      for (const detail::job_memory& b : jobs) clash |= &a != &b && (a.out.meets(b.in) || a.out.meets(b.out));
    }
    ASSERT_EQ(detail::check_jobs_are_apart(jobs.size(), [&](std::size_t i) { return jobs[i]; }).ok(), !clash) << turn;
    ++seen[clash];
  }
  EXPECT_GT(std::min(seen[false], seen[true]), 100);
}

TEST(Overlap, AShuffledGroupIsLookedAtAFewTimesAndNotOnceForEachPair) {
  constexpr std::size_t count = 50000;
  std::size_t looks = 0;
  const status found = detail::check_jobs_are_apart(count, [&](std::size_t i) {
    ++looks;
    const std::uintptr_t place = 16 * (i * 7919 % count);
    return detail::job_memory{{place, place + 8}, {place + 8, place + 16}};
  });
  EXPECT_TRUE(found.ok()) << found.message();
  EXPECT_LE(looks, 3 * count);
}

}  // namespace
