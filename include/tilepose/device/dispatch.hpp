// The way of a host call, in plain functions:  permute -> run_permute -> run_problem -> run_plan -> launch_dependent.
#pragma once

#include "tilepose/device/element_work.hpp"
#include "tilepose/plan/describe.hpp"
#include "tilepose/plan/planner.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// What a call would launch.
struct call_description {
  int launches = 0;
  plan_description last;
  const void* function = nullptr;  // the last launch's kernel, as the runtime knows it

  void add(const plan_description& launch, const void* entry) {
    ++launches;
    last = launch;
    function = entry;
  }
};

struct call_options {
  /// Those of a public call: the best plan for the calling thread's device.
  explicit call_options(stream_t on) : planning(current_gpu()), stream(on) {
    static span_memo of_the_process;
    planning.memo = &of_the_process;
  }

  plan_options planning;
  stream_t stream;
  call_description* description = nullptr;  // if set, the call describes its launches there and makes none
};

/// Plans and runs a problem that simplify() has seen. It takes one launch, unless it is past the limits of one.
inline status run_problem(const move_problem& problem, const kernel_table& kernels, const operands& on,
                          const call_options& options) {
  const launch_plan plan = make_plan(problem, kernels, options.planning);
  if (plan.is_split()) {
    const auto [k, at] = plan.split;
    if (status first = run_problem(problem.slice(k, 0, at), kernels, on, options); !first.ok()) return first;
    return run_problem(problem.slice(k, at, problem.axes[k].extent - at), kernels, on, options);
  }
  const kernel_functions& kernel = kernels.functions[plan.kernel];
  if (options.description == nullptr) return kernel.run(plan, on, options.stream);
  options.description->add(describe(plan, kernels.specs[plan.kernel]), kernel.entry());
  return {};
}

inline status check_operation(const element_work& work) {
  return work.check == nullptr ? status() : work.check(work.hook);
}

inline status run_permute(const tensor_argument& in, const tensor_argument& out, const index_list& axes,
                          const element_work& work, const call_options& options) {
  checked_request request(in, out, axes, work.axes);
  if (!request.has_work()) return request.verdict();
  if (status operation = check_operation(work); !operation.ok()) return operation;
  simplify(request.problem, work.kernels);
  return run_problem(request.problem, work.kernels, {in.data, const_cast<void*>(out.data), work.hook}, options);
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
