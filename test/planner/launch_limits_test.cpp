// What holds for the launches of any call.
#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "planned_calls.hpp"
#include "tilepose/plan/span/group_planner.hpp"

namespace planner_tests {
namespace {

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
    if (turn % 16 == 1) c = {1, {9 + turn / 16, 1000003}, {1, 0}};                       // bytes to short rows
    SCOPED_TRACE(testing::Message() << "turn " << turn << ", " << testing::PrintToString(c.extents));
    each_launch(c, gpu::gfx942, [&](const move_problem&, const launch_plan& plan, const kernel_spec& kernel) {
      reached.insert(kernel.kind);
      EXPECT_GE(waves_on_gfx942(kernel.static_shared_bytes + plan.dynamic_shared_bytes, plan.threads), 16);
      if (kernel.kind != kernel_kind::span && kernel.kind != kernel_kind::byte) return;
      const span_plan& spans = plan.spans.plan;
      EXPECT_LE(spans.counts.most_runs * spans.layout.chunks_per_run.value, chunks_in_registers * plan.threads);
    });
  }
  EXPECT_EQ(reached.size(), 7U);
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
      if (kernel.kind != kernel_kind::span && kernel.kind != kernel_kind::byte) return;
      EXPECT_LE(threads, kernel.threads);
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

}  // namespace
}  // namespace planner_tests
