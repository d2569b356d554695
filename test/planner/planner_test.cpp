// The planner alone, for every target. No memory is behind the addresses, so a tensor may have any size.
#include "tilepose/plan/planner.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include "tilepose/device/permute.hpp"
#include "tilepose/plan/span/group_planner.hpp"

namespace {

using namespace tilepose;
using namespace tilepose::detail;
using indices = std::vector<std::int64_t>;

struct call {
  int bytes;
  indices extents, axes;
  indices in_strides = {};   // dense if empty
  int offset = 0;            // of both pointers, in elements
  int out_bytes = 0;         // if not 0, an operation converts to elements of this size
  std::int64_t padding = 0;  // that the operation adds to input axis 0
};

void* address(std::uintptr_t base, int offset) {
  return reinterpret_cast<void*>(base + offset);  // NOLINT(performance-no-int-to-ptr)
}

/// The kernels that permute has for a call.
kernel_list kernels_for(const call& c, gpu target) {
  emulator::settings().target = target;
  const kernel_list plain[] = {permute_work<unit<1>, unit<1>>().kernels, permute_work<unit<2>, unit<2>>().kernels,
                               permute_work<unit<4>, unit<4>>().kernels, permute_work<unit<8>, unit<8>>().kernels,
                               permute_work<unit<16>, unit<16>>().kernels};
  static kernel_spec converting[5];
  if (c.out_bytes == 0) return plain[floor_log2(c.bytes)];
  int count = 0;
  for (const kernel_kind kind :
       {kernel_kind::span, kernel_kind::direct, kernel_kind::word, kernel_kind::channel, kernel_kind::plane}) {
    converting[count] = {kind, c.bytes, max_span_threads};
    converting[count++].needs_coordinates = true;
  }
  return {converting, std::max(c.bytes, c.out_bytes) < widest_access ? 5 : 3};
}

using launch_visitor =
    std::function<void(const move_problem& part, const launch_plan& plan, const kernel_spec& kernel)>;

void each_part(const move_problem& problem, const kernel_list& kernels, gpu target, const launch_visitor& visit) {
  const launch_plan plan = make_plan(problem, kernels, plan_options(target));
  if (!plan.is_split()) return visit(problem, plan, kernels.specs[plan.kernel]);
  const auto [k, at] = plan.split;
  each_part(problem.slice(k, 0, at), kernels, target, visit);
  each_part(problem.slice(k, at, problem.axes[k].extent - at), kernels, target, visit);
}

/// Visits each launch that a host call would make.
void each_launch(const call& c, gpu target, const launch_visitor& visit) {
  const bool plain = c.out_bytes == 0;
  const int out_bytes = plain ? c.bytes : c.out_bytes;
  const index_list extents = c.extents;
  const index_list strides = c.in_strides;
  checked_request request({address(1ULL << 52, c.offset * c.bytes), c.bytes, 1, c.bytes, &extents,
                           c.in_strides.empty() ? nullptr : &strides},
                          {address(1ULL << 62, c.offset * out_bytes), out_bytes, 1, out_bytes, nullptr, nullptr},
                          c.axes, {{!plain, -1}, {c.padding > 0, 0}, c.extents[0] + c.padding});
  ASSERT_TRUE(request.has_work()) << request.verdict().message();
  simplify(request.problem, kernels_for(c, target));
  each_part(request.problem, kernels_for(c, target), target, visit);
}

/// The kernel of a call that takes one launch.
std::optional<kernel_kind> kind_of(const call& c, gpu target) {
  std::vector<kernel_kind> kinds;
  each_launch(c, target, [&](auto&&, auto&&, const kernel_spec& kernel) { kinds.push_back(kernel.kind); });
  return kinds.size() == 1 ? std::optional(kinds[0]) : std::nullopt;
}

/// Up to about 2^36 elements, on short, round and odd axes.
call random_call(std::mt19937_64& random) {
  const auto below = [&](std::int64_t limit) { return static_cast<int>(random() % limit); };
  call c{1 << below(5), {}, {}};
  const int rank = 1 + below(below(4) == 0 ? 24 : 4);
  for (int k = 0, bits = 8 + below(28); k < rank; ++k) {
    const int own = std::min(below(2 * bits / (rank - k) + 1), std::min(bits, 29));
    c.extents.push_back((1 << own) + (below(2) == 0 ? 0 : below(1 << own) / 4));
    bits -= own;
  }
  c.axes.resize(rank);
  std::iota(c.axes.begin(), c.axes.end(), 0);
  std::shuffle(c.axes.begin(), c.axes.end(), random);
  c.in_strides.resize(below(2) * c.extents.size());
  std::int64_t stride = 1;
  for (std::size_t k = c.in_strides.size(); k-- > 0;) {
    c.in_strides[k] = below(16) == 0 ? 0 : below(4) == 0 ? -stride : stride;
    stride = stride * c.extents[k] + (below(4) == 0 ? below(17) : 0);
  }
  c.offset = below(2) * below(16);
  c.out_bytes = below(3) == 0 ? 1 << below(5) : 0;
  c.padding = c.out_bytes != 0 && below(2) == 0 ? below(9) : 0;
  return c;
}

class Planner : public testing::TestWithParam<gpu_traits> {  // NOLINT(readability-identifier-naming)
 protected:
  const gpu target = GetParam().id;
};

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

TEST_P(Planner, CopiesLongRowsTinyTensorsAndGathersTakeTheDirectKernel) {
  for (const call& c : {call{2, {8192, 4096}, {0, 1}}, call{2, {64, 128, 8192}, {1, 0, 2}}, call{4, {5, 7}, {1, 0}},
                        call{4, {8192, 4096}, {1, 0}, {8192, 2}}, call{2, {8, 197, 12, 64}, {0, 2, 1, 3}}}) {
    EXPECT_EQ(kind_of(c, target), kernel_kind::direct) << testing::PrintToString(c.extents);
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

/// A transpose of 2-byte elements, planned with one field of the target's row set to 1.
std::pair<launch_plan, plan_description> plan_with(tuning_member field, std::int64_t rows, gpu target) {
  move_problem problem(0, 2, 0, 2);
  problem.add({rows, rows, 8192, 2, 0});
  problem.add({4096, 4096, 2, 2 * rows, 0});
  plan_options options(target);
  options.aim.*field = 1;
  const kernel_list kernels = kernels_for({2, {}, {}}, target);
  const launch_plan plan = make_plan(problem, kernels, options);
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

/// Written out, so that it shares no mistake with the planner.
int waves_on_gfx942(int shared_bytes, int threads) {
  return 128 / std::max((shared_bytes + 511) / 512, 1) * ((threads + 63) / 64);
}

TEST(Gfx942, EveryLaunchKeepsSixteenWavesAndLoadsItsTileAtOnce) {
  std::mt19937_64 random(942);
  std::set<kernel_kind> reached;
  for (int turn = 0; turn < 6000 && !HasFailure(); ++turn) {
    call c = random_call(random);
    if (turn % 8 == 0) c = {c.bytes, {2 + turn / 8 % 7, 4096 + turn % 16 / 8}, {1, 0}};  // to a few channels
    SCOPED_TRACE(testing::Message() << "turn " << turn << ", " << testing::PrintToString(c.extents));
    each_launch(c, gpu::gfx942, [&](const move_problem&, const launch_plan& plan, const kernel_spec& kernel) {
      reached.insert(kernel.kind);
      EXPECT_GE(waves_on_gfx942(kernel.static_shared_bytes + plan.dynamic_shared_bytes, plan.threads), 16);
      if (kernel.kind != kernel_kind::span) return;
      const span_plan& spans = plan.spans.plan;
      EXPECT_LE(spans.counts.most_runs * spans.layout.chunks_per_run.value, chunks_in_registers * plan.threads);
    });
  }
  EXPECT_EQ(reached.size(), 6U);
}

TEST(Gfx942, TheGroupedKernelKeepsSixteenWaves) {
  for (const int bytes : {1, 2, 4, 8, 16}) {
    const auto plan = plan_group({kernel_kind::span, bytes, max_span_threads}, plan_options(gpu::gfx942));
    if (!plan) FAIL() << bytes;
    EXPECT_GE(waves_on_gfx942(plan->layout.shared_bytes, plan->threads), 16) << bytes;
  }
}

TEST(Gfx942, TheLimitsSendNoTensorFromTheSpanKernelToTheDirectOne) {
  std::mt19937_64 random(942);
  plan_options unlimited(gpu::gfx942);
  unlimited.aim.least_waves = unlimited.aim.span_thread_chunks = 0;
  for (int turn = 0; turn < 3000; ++turn) {
    const call c = random_call(random);
    const kernel_list kernels = kernels_for(c, gpu::gfx942);
    each_launch(c, gpu::gfx942, [&](const move_problem& part, const launch_plan&, const kernel_spec& kernel) {
      const launch_plan other = make_plan(part, kernels, unlimited);
      const bool had_spans = !other.is_split() && kernels.specs[other.kernel].kind == kernel_kind::span;
      EXPECT_FALSE(had_spans && kernel.kind == kernel_kind::direct) << "turn " << turn;
    });
  }
}

TEST_P(Planner, LaunchesKeepTheLimitsAndAddUpToTheOutput) {
  std::mt19937_64 random(static_cast<int>(target));
  for (int turn = 0; turn < 3000 && !HasFailure(); ++turn) {
    const call c = random_call(random);
    SCOPED_TRACE(testing::Message() << "turn " << turn << ", " << testing::PrintToString(c.extents));
    std::int64_t written = 0;
    each_launch(c, target, [&](const move_problem& part, const launch_plan& plan, const kernel_spec& kernel) {
      written += part.elements() * part.out_bytes;
      const int threads = plan.threads;
      EXPECT_TRUE(threads >= 1 && threads <= max_block_threads) << threads;
      EXPECT_TRUE(plan.blocks >= 1 && plan.blocks < 1LL << 31 && plan.blocks * threads < 1LL << 32) << plan.blocks;
      if (kernel.kind != kernel_kind::span) return;
      EXPECT_LE(threads, max_span_threads);
      EXPECT_EQ(threads % GetParam().unit.wave_size, 0);
      EXPECT_LE(plan.spans.plan.layout.shared_bytes, GetParam().shared_bytes);
    });
    const std::int64_t first = (c.extents[0] + c.padding) * (c.out_bytes == 0 ? c.bytes : c.out_bytes);
    EXPECT_EQ(written, std::accumulate(c.extents.begin() + 1, c.extents.end(), first, std::multiplies<>()));
  }
}

// UndefinedBehaviorSanitizer watches these products.
TEST_P(Planner, ALongStrideOnAFarPaddedAxisOverflowsNothing) {
  for (const int padded_bits : {3, 23, 39}) {
    const call c{1, {2, 1 << 18}, {1, 0}, {1LL << (padded_bits == 3 ? 60 : 40), 1}, 0, 1, (1LL << padded_bits) - 2};
    move_problem problem(0, 1, 0, 1);
    problem.add({c.extents[0] + c.padding, c.extents[0], c.in_strides[0], 1, 0});
    problem.add({c.extents[1], c.extents[1], 1, c.extents[0] + c.padding, 0});
    EXPECT_EQ(suits_spans(problem), padded_bits == 23) << padded_bits;
    EXPECT_GT(halve(problem).at, 0);
    const launch_plan plan = make_plan(problem, kernels_for(c, target), plan_options(target));
    EXPECT_EQ(plan.is_split(), padded_bits != 3);
  }
}

TEST_P(Planner, APlanDoesNotDependOnEarlierCalls) {
  const auto summary = [&](const call& c) {
    indices found;
    each_launch(c, target, [&](const move_problem&, const launch_plan& plan, const kernel_spec& kernel) {
      found.insert(found.end(), {static_cast<int>(kernel.kind), plan.blocks, plan.threads});
      if (kernel.kind != kernel_kind::span) return;
      const span_layout& layout = plan.spans.plan.layout;
      found.insert(found.end(),
                   {layout.shared_bytes, layout.swizzle.mask.bits, layout.lane_shift, layout.period.value});
    });
    return found;
  };
  std::mt19937_64 random(static_cast<int>(target));
  std::vector<call> calls(200);
  std::generate(calls.begin(), calls.end(), [&] { return random_call(random); });
  std::vector<indices> forwards(calls.size());
  std::transform(calls.begin(), calls.end(), forwards.begin(), summary);
  for (std::size_t i = calls.size(); i-- > 0;) EXPECT_EQ(summary(calls[i]), forwards[i]) << "call " << i;
}

INSTANTIATE_TEST_SUITE_P(EveryTarget, Planner, testing::ValuesIn(known_gpus),
                         [](const auto& instance) { return instance.param.name; });

}  // namespace
