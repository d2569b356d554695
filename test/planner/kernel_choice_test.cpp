// Which kernel each class of shape gets.
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "planned_calls.hpp"

namespace planner_tests {
namespace {

/// The kernel of a call that takes one launch.
std::optional<kernel_kind> kind_of(const call& c, gpu target) {
  std::vector<kernel_kind> kinds;
  each_launch(c, target, [&](auto&&, auto&&, const kernel_spec& kernel) { kinds.push_back(kernel.kind); });
  return kinds.size() == 1 ? std::optional(kinds[0]) : std::nullopt;
}

TEST_P(Planner, LargeAlignedMatricesTakeTheTileKernel) {
  for (const int bytes : {1, 2, 4, 8, 16}) {
    EXPECT_EQ(kind_of({bytes, {8192, 4096}, {1, 0}}, target), kernel_kind::tile) << bytes;
    EXPECT_EQ(kind_of({bytes, {32, 256, 64, 64}, {0, 2, 3, 1}}, target), kernel_kind::tile) << bytes;
    EXPECT_EQ(kind_of({bytes, {8192, 4096}, {1, 0}, {4352, 1}}, target), kernel_kind::tile) << bytes;
  }
}

void expect_kind(kernel_kind kind, gpu target, const std::vector<call>& calls) {
  for (const call& c : calls) {
    EXPECT_EQ(kind_of(c, target), kind) << c.bytes << " bytes, " << testing::PrintToString(c.extents);
  }
}

TEST_P(Planner, LargeOddOffsetAndConvertedTensorsTakeTheSpanKernel) {
  for (const int bytes : {1, 2, 4}) {
    expect_kind(kernel_kind::span, target,
                {{bytes, {16383, 8193}, {1, 0}},
                 {bytes, {512, 3, 227, 227}, {0, 2, 3, 1}},
                 {bytes, {7000000, 3, 3}, {0, 2, 1}},
                 {bytes, {16384, 8192}, {1, 0}, {}, 1},
                 {bytes, {16384, 8192}, {1, 0}, {}, 0, 2}});
  }
}

TEST_P(Planner, SmallerOnesTakeTheWordKernel) {
  for (const int bytes : {1, 2, 4}) {
    expect_kind(kernel_kind::word, target,
                {{bytes, {509, 521}, {1, 0}},
                 {bytes, {4, 1024, 7, 7}, {0, 2, 3, 1}},
                 {bytes, {4, 197, 6, 64}, {0, 2, 3, 1}},
                 {bytes, {1024, 1024}, {1, 0}, {}, 1},
                 {bytes, {1024, 1024}, {1, 0}, {}, 0, 2}});
  }
}

TEST_P(Planner, AFewChannelsTakeTheChannelKernelIfAlignedAndElseThePlaneKernel) {
  for (const int bytes : {1, 2, 4}) {
    expect_kind(kernel_kind::channel, target,
                {{bytes, {512, 3, 224, 224}, {0, 2, 3, 1}},
                 {bytes, {1, 720, 1280, 4}, {0, 3, 1, 2}},
                 {bytes, {1, 720, 1280, 3}, {0, 3, 1, 2}, {}, 0, 2},
                 {bytes, {16, 2, 2, 64, 64}, {0, 3, 1, 4, 2}}});
    expect_kind(kernel_kind::plane, target,
                {{bytes, {2, 3, 299, 299}, {0, 2, 3, 1}},
                 {bytes, {1, 720, 1280, 4}, {0, 3, 1, 2}, {}, 1},
                 {bytes, {1, 719, 1281, 3}, {0, 3, 1, 2}, {}, 0, 2}});
  }
}

TEST_P(Planner, ShapesThatTheWordAndChannelKernelsMoveBadlyTakeTheSpanKernel) {
  const call short_output_rows{2, {32, 7, 7, 2048}, {0, 3, 1, 2}};
  const call half_empty_tiles{1, {219179, 73}, {1, 0}};
  const call tall_strips{2, {238096, 105}, {1, 0}};
  const call short_planes{2, {1001, 1003, 8, 7}, {1, 0, 3, 2}};
  const call long_pixels{2, {1 << 23, 8}, {1, 0}};
  expect_kind(kernel_kind::span, target, {short_output_rows, half_empty_tiles, tall_strips, short_planes, long_pixels});
}

TEST_P(Planner, TooFewBlocksKeepATensorFromTheSpanKernel) {
  expect_kind(kernel_kind::word, target, {{2, {4, 7, 7, 3000}, {0, 3, 1, 2}}});
  expect_kind(kernel_kind::direct, target, {{2, {2, 847, 335}, {1, 0, 2}}});
}

TEST_P(Planner, PlacesPast31BitsNeverReachAKernelWithShortOnes) {
  const std::int64_t far = std::int64_t{1} << 31;
  expect_kind(kernel_kind::span, target,
              {{1, {3, far / 2}, {1, 0}},
               {1, {2, 3, 1 << 20}, {0, 2, 1}, {far, 1 << 20, 1}},
               {1, {1021, 2039}, {1, 0}, {far / 1021, 1}}});
}

TEST_P(Planner, CopiesLongRowsTinyTensorsAndGathersTakeTheDirectKernel) {
  for (const call& c : {call{2, {8192, 4096}, {0, 1}}, call{2, {64, 128, 8192}, {1, 0, 2}}, call{4, {5, 7}, {1, 0}},
                        call{4, {8192, 4096}, {1, 0}, {65536, 16}}, call{2, {8, 197, 12, 64}, {0, 2, 1, 3}}}) {
    EXPECT_EQ(kind_of(c, target), kernel_kind::direct) << testing::PrintToString(c.extents);
  }
}

TEST_P(Planner, SmallNegativeAndZeroStridesTakeTheSpanKernel) {
  for (const int bytes : {1, 2, 4}) {
    expect_kind(kernel_kind::span, target,
                {{bytes, {8191, 4099}, {0, 1}, {8198, 2}},
                 {bytes, {8191, 4099}, {1, 0}, {8198, 2}},
                 {bytes, {8191, 4099}, {0, 1}, {4099, -1}},
                 {bytes, {10000019, 3}, {0, 1}, {4, -1}},
                 {bytes, {16411, 1031, 2, 2}, {0, 2, 1, 3}, {1031, 1, 0, 0}},
                 {bytes, {1081, 1921, 3}, {2, 0, 1}, {7684, -4, -1}, 0, 2}});
  }
}

TEST_P(Planner, WideElementsOfASparseInputTakeTheDirectKernelIfTheyKeepTheirOrder) {
  expect_kind(kernel_kind::direct, target,
              {{8, {4099, 4093}, {0, 1}, {8187, 2}},
               {8, {5000011, 3}, {0, 1}, {9, 1}},
               {8, {211, 223, 227}, {1, 0, 2}, {202484, 908, 4}}});
  expect_kind(kernel_kind::span, target,
              {{8, {4099, 4093}, {1, 0}, {8187, 2}},
               {8, {2003, 2011, 3}, {1, 0, 2}, {12066, 6, 1}},
               {8, {4099, 4093}, {0, 1}, {4095, 1}}});
}

TEST_P(Planner, AlignedOrdersOfHighRankTakeTheTileKernel) {
  for (const int bytes : {2, 4, 8}) {
    expect_kind(
        kernel_kind::tile, target,
        {{bytes, {128, 7, 5, 11, 13, 128}, {5, 2, 4, 1, 3, 0}}, {bytes, {32, 13, 17, 11, 19, 32}, {5, 4, 3, 2, 1, 0}}});
  }
}

TEST(Sm90, BytesWhoseGatherWouldMeetInTheBanksTakeTheByteKernel) {
  expect_kind(kernel_kind::byte, gpu::sm_90, {{1, {107, 1869161}, {1, 0}}, {1, {4, 197, 250007}, {0, 2, 1}}});
  expect_kind(kernel_kind::span, gpu::sm_90, {{1, {1869161, 107}, {1, 0}}, {1, {1001, 199803}, {1, 0}}});
}

TEST_P(Planner, ManyAxesOfTwoTakeOneLaunch) {
  for (const auto& [bytes, rank] : {std::pair(8, 28), std::pair(16, 30), std::pair(1, 32)}) {
    call reversal{bytes, indices(rank, 2), indices(rank)};
    std::iota(reversal.axes.rbegin(), reversal.axes.rend(), 0);
    call mixed = reversal;
    for (int k = 0; k < rank; ++k) mixed.axes[k] = 11 * k % rank;
    EXPECT_TRUE(kind_of(reversal, target)) << rank;
    EXPECT_TRUE(kind_of(mixed, target)) << rank;
  }
}

TEST_P(Planner, AQuarterTurnEitherWayGoesThroughSharedMemory) {
  for (const int bytes : {1, 2, 4, 8}) {
    for (const indices& strides : {indices{-4096, 1}, indices{4096, -1}}) {
      const auto kind = kind_of({bytes, {8192, 4096}, {1, 0}, strides}, target);
      EXPECT_TRUE(kind && kind != kernel_kind::direct) << bytes << " bytes, " << strides[1];
    }
  }
}

TEST_P(Planner, AQuarterTurnOfPixelsReadsRunsLongerThanOnePixel) {
  each_launch({1, {4096, 4096, 3}, {1, 0, 2}, {12288, -3, 1}}, target,
              [](const move_problem&, const launch_plan& plan, const kernel_spec& kernel) {
                ASSERT_EQ(kernel.kind, kernel_kind::span);
                EXPECT_GT(plan.spans.plan.layout.chunks_per_run.value, 2U);
              });
}

}  // namespace
}  // namespace planner_tests
