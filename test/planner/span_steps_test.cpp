// Each step of a span plan by itself, on boxes that the tests choose.
#include <gtest/gtest.h>

#include <vector>

#include "planned_calls.hpp"
#include "tilepose/plan/span/design.hpp"

namespace {

using namespace tilepose::detail;
using planner_tests::matrix;

span_box box_of(const move_problem& problem, int rows, int cols) {
  span_box box(problem);
  box.resize(problem, 0, rows);
  box.resize(problem, 1, cols);
  return box;
}

span_target target(int sector_bytes = 32, int line_bytes = 128) {
  span_target chosen{{}, {sector_bytes, line_bytes, 32}, {64, 64 << 10}, {kernel_kind::span, 2, max_span_threads}};
  chosen.aim.span_least_bytes = chosen.aim.span_tile_bytes = chosen.aim.span_whole_bytes = 8192;
  chosen.aim.span_run_bytes = 128;
  chosen.aim.span_aspect_percent = 100;
  chosen.aim.span_seam_bytes = 32;
  chosen.aim.span_lanes = 8;
  chosen.kernel.can_rotate = true;
  return chosen;
}

std::vector<int> numbers(const axis_list& axes) { return {axes.begin(), axes.end()}; }

TEST(Box, GrowsOnTheShorterSideAndTakesAShortAxisWhole) {
  const span_box square = choose_box(matrix(4096, 4096, 2), target().aim, target().memory);
  EXPECT_EQ(square.steps[0], 64);
  EXPECT_EQ(square.steps[1], 64);

  const span_box narrow = choose_box(matrix(3, 65536, 2), target().aim, target().memory);
  EXPECT_TRUE(narrow.whole[0] && narrow.is_cut(1));
  EXPECT_EQ(narrow.elements, 3 * 1024);
  EXPECT_EQ(numbers(narrow.along(narrow.output)), (std::vector<int>{0, 1}));
  EXPECT_EQ(numbers(narrow.across(narrow.along(narrow.input))), std::vector<int>{0});
}

TEST(Box, TrimmingShortensTheLongerPiecesWhileItCan) {
  const move_problem problem = matrix(4096, 4096, 2);
  span_box box = box_of(problem, 16, 64);
  ASSERT_TRUE(trim(box, problem));
  EXPECT_EQ(box.steps[0], 16);
  EXPECT_EQ(box.steps[1], 56);
  span_box tiny = box_of(problem, 4, 7);
  EXPECT_FALSE(trim(tiny, problem));
}

TEST(Seams, OnlyUnalignedSpansGetAHaloAndOnlyIfItIsSmall) {
  const move_problem aligned = matrix(4096, 4096, 2);
  const span_seams none = place_seams(aligned, box_of(aligned, 64, 64), 32);
  EXPECT_TRUE(none.halo_steps == 0 && !none.unaligned && none.bytes_per_shared_sector == INT64_MAX);

  const move_problem odd = matrix(4097, 4096, 2);
  const span_seams halo = place_seams(odd, box_of(odd, 64, 64), 32);
  EXPECT_TRUE(halo.unaligned);
  EXPECT_EQ(halo.seam_bytes, 32);
  EXPECT_EQ(halo.halo_steps, 15);
  EXPECT_EQ(halo.bytes_per_shared_sector, 4097 * 2);

  const span_seams too_dear = place_seams(odd, box_of(odd, 16, 64), 32);
  EXPECT_EQ(too_dear.seam_bytes, 1);
  EXPECT_EQ(too_dear.halo_steps, 0);
  EXPECT_EQ(too_dear.bytes_per_shared_sector, 16 * 2);
}

// The worked example at the top of span_kernel.hpp.
TEST(Staging, ThreePlanesOf37Bytes) {
  move_problem problem = matrix(3, 37, 1);
  problem.axes[0].in_stride = 101;
  const span_design design(problem, box_of(problem, 3, 37), target());
  EXPECT_EQ(design.staging.runs, 3);
  EXPECT_EQ(design.staging.strides[0], 69);
  EXPECT_EQ(design.lanes.spans, 1);
  EXPECT_EQ(design.lanes.period, 3);
  EXPECT_EQ(design.lanes.period_step, 1);
}

TEST(Staging, StridesFollowTheTargetsSectorAndAnyPitchFitsInTheWidest) {
  for (const int sector_bytes : {16, 32, 64}) {
    for (int cols = 1000; cols < 1032; ++cols) {
      move_problem problem = matrix(4096, cols, 2);
      problem.in_start = 2;
      const span_box box = box_of(problem, 64, 64);
      const span_seams seams = place_seams(problem, box, 32);
      span_target chosen = target(sector_bytes);
      const span_staging staging = stage_runs(problem, box, seams, chosen);
      EXPECT_EQ((staging.strides[0] - 2 * cols) % sector_bytes, 0);
      EXPECT_GE(staging.strides[0], 128 + 14);
      chosen.any_pitch = true;
      EXPECT_LE(staging.bytes, stage_runs(problem, box, seams, chosen).bytes);
    }
  }
}

TEST(Lanes, ALinearGatherRotatesOnlyWithAnOddStepAndAKernelThatCan) {
  const auto lanes_of = [](std::int64_t cols, bool can_rotate) {
    const move_problem problem = matrix(4096, cols, 2);
    span_target chosen = target();
    chosen.kernel.can_rotate = can_rotate;
    return span_design(problem, box_of(problem, 256, 16), chosen).lanes;
  };
  EXPECT_TRUE(lanes_of(4097, true).rotates);
  EXPECT_EQ(lanes_of(4097, true).group_lanes, 32);
  EXPECT_FALSE(lanes_of(4098, true).rotates);
  EXPECT_EQ(lanes_of(4098, true).group_lanes, 8);
  EXPECT_FALSE(lanes_of(4097, false).rotates);
}

TEST(Grid, BlocksFollowTheOutputUnlessSharedLinesWouldLeaveTheCache) {
  const move_problem problem = matrix(65536, 1024, 2);
  const span_box box = box_of(problem, 64, 64);
  const auto first_axis = [&](int line_bytes, int reuse_bytes) {
    span_target chosen = target(32, line_bytes);
    chosen.aim.span_order_bias = 4;
    chosen.aim.span_reuse_bytes = reuse_bytes;
    const span_grid grid = order_blocks(problem, box, {}, chosen);
    EXPECT_EQ(grid.blocks, 1024 * 16);
    return grid.axes[0].number;
  };
  EXPECT_EQ(first_axis(128, 1 << 30), 0);
  EXPECT_EQ(first_axis(128, 1 << 20), 1);
  EXPECT_EQ(first_axis(64, 1 << 20), 0);  // a run of two whole lines shares none
}

}  // namespace
