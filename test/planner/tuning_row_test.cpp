// What the fields of a tuning row do to a launch.
#include <algorithm>
#include <utility>

#include "planned_calls.hpp"
#include "tilepose/plan/describe.hpp"

namespace planner_tests {
namespace {

TEST(TilePlanner, UnusedSharedMemoryLeavesRoomForTheTunedBytesOfLargeTiles) {
  const int resident = tuning_for(gpu::sm_90).resident_tile_bytes;
  for (const int bytes : {2, 4}) {
    each_launch(
        {bytes, {8192, 8192}, {1, 0}}, gpu::sm_90, [&](auto&&, const launch_plan& plan, const kernel_spec& kernel) {
          const int tile_bytes = kernel.static_shared_bytes;
          const int blocks =
              traits_of(gpu::sm_90).unit.shared_bytes / (tile_bytes + static_cast<int>(plan.dynamic_shared_bytes));
          EXPECT_EQ(blocks, resident / tile_bytes) << bytes;
        });
  }
}

TEST_P(Planner, OnlyAnInputWhoseLinesAreMostlyReadIsPrefetched) {
  const auto prefetched = [&](const call& c) {
    std::int64_t bytes = 0;
    each_launch(c, target, [&](auto&&, const launch_plan& plan, auto&&) {
      bytes += std::int64_t{plan.overlap.early_lines} * early_start::line_bytes;
    });
    return bytes;
  };
  const std::int64_t most = tuning_for(target).early_bytes;
  EXPECT_EQ(prefetched({2, {8192, 4096}, {1, 0}}), most);
  EXPECT_EQ(prefetched({2, {128, 256}, {1, 0}}), std::min<std::int64_t>(most, 65536));
  EXPECT_EQ(prefetched({2, {128, 256}, {1, 0}, {4096, 1}}), 0);
}

TEST(Sm90, OnlyRowsThatKeepToTheSlowPitchGetABraidedGrid) {
  const auto is_braided = [](const call& c) {
    bool braided = false;
    each_launch(c, gpu::sm_90, [&](auto&&, const launch_plan& plan, const kernel_spec& kernel) {
      braided = (kernel.kind == kernel_kind::tile ? plan.tiles.grid : plan.spans.plan.grid).strand_steps != 0;
    });
    return braided;
  };
  const std::int64_t slow = tuning_for(gpu::sm_90).slow_pitch_bytes / 4;
  for (const std::int64_t cols : {slow, 3 * slow, slow + 1, 2 * slow - 1})
    EXPECT_TRUE(is_braided({4, {4096, cols}, {1, 0}})) << cols;
  for (const std::int64_t cols : {slow / 2, slow + 64, slow - 101, std::int64_t{4096}})
    EXPECT_FALSE(is_braided({4, {8192, cols}, {1, 0}})) << cols;
}

/// A transpose of 2-byte elements, planned with one field of the target's row set to 1.
std::pair<launch_plan, plan_description> plan_with(tuning_member field, std::int64_t rows, gpu target) {
  plan_options options(target);
  options.aim.*field = 1;
  const kernel_list kernels = kernels_for({2, {}, {}}, target);
  const launch_plan plan = make_plan(matrix(rows, 4096, 2), kernels, options);
  return {plan, describe(plan, kernels.specs[plan.kernel])};
}

TEST_P(Planner, TransposingReadsNeedBothTheTargetAndItsRow) {
  EXPECT_EQ(plan_with(&tuning::transposing_reads, 8192, target).second.transposing_reads, GetParam().transposing_reads);
  EXPECT_FALSE(plan_with(&tuning::chiplets, 8192, target).second.transposing_reads);
}

TEST_P(Planner, OnlyLargeTensorsStreamAndOnlyAsTheRowSays) {
  const auto streams = [&](tuning_member field, std::int64_t rows) {
    const streaming found = plan_with(field, rows, target).first.deal.streams;
    return std::pair(found.loads, found.stores);
  };
  EXPECT_EQ(streams(&tuning::streaming_loads, 8192), std::pair(true, false));
  EXPECT_EQ(streams(&tuning::streaming_stores, 8192), std::pair(false, true));
  EXPECT_EQ(streams(&tuning::streaming_loads, 256), std::pair(false, false));
  EXPECT_EQ(streams(&tuning::chiplets, 8192), std::pair(false, false));
}

}  // namespace
}  // namespace planner_tests
