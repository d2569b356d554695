#include "planned_calls.hpp"

#include <algorithm>

#include "tilepose/device/permute.hpp"

namespace planner_tests {
namespace {

void* address(std::uintptr_t base, int offset) {
  return reinterpret_cast<void*>(base + offset);  // NOLINT(performance-no-int-to-ptr)
}

void each_part(const move_problem& problem, const kernel_list& kernels, gpu target, const launch_visitor& visit) {
  const launch_plan plan = make_plan(problem, kernels, plan_options(target));
  if (!plan.is_split()) return visit(problem, plan, kernels.specs[plan.kernel]);
  const auto [k, at] = plan.split;
  each_part(problem.slice(k, 0, at), kernels, target, visit);
  each_part(problem.slice(k, at, problem.axes[k].extent - at), kernels, target, visit);
}

}  // namespace

move_problem matrix(std::int64_t rows, std::int64_t cols, int bytes) {
  move_problem problem(0, bytes, 0, bytes);
  problem.add({rows, rows, cols * bytes, bytes, 0});
  problem.add({cols, cols, bytes, rows * bytes, 0});
  return problem;
}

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
    converting[count].items = direct_items(c.bytes);
    converting[count++].needs_coordinates = true;
  }
  return {converting, std::max(c.bytes, c.out_bytes) < widest_access ? 5 : 3};
}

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

INSTANTIATE_TEST_SUITE_P(EveryTarget, Planner, testing::ValuesIn(known_gpus),
                         [](const auto& instance) { return instance.param.name; });

}  // namespace planner_tests
