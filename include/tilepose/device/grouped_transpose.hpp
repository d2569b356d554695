// The host call for many matrices with different pointers and shapes.
#pragma once

#include "tilepose/core/group_overlap.hpp"
#include "tilepose/device/batched_transpose.hpp"
#include "tilepose/plan/span/group_planner.hpp"

TILEPOSE_NAMESPACE_BEGIN

/// out[c][r] = in[r][c], both dense. An empty matrix may have null pointers.
template <class T>
struct transpose_job {
  const T* in = nullptr;
  T* out = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
};

namespace detail {

/// Each job by itself, and then against the others.
template <class T>
status check_jobs(const transpose_job<T>* jobs, std::size_t count) {
  if (count > 0 && jobs == nullptr) return failure(status_code::null_pointer, "jobs is a null pointer");
  const index_list axes{1, 0};
  for (std::size_t i = 0; i < count; ++i) {
    const index_list extents{jobs[i].rows, jobs[i].cols};
    const checked_request request(argument_of(jobs[i].in, &extents), argument_of(jobs[i].out), axes);
    if (const status& own = request.verdict(); !own.ok()) return failure(own.code(), "jobs[%zu]: %s", i, own.message());
  }
  return check_jobs_are_apart(count, [=](std::size_t i) {
    const std::size_t bytes = static_cast<std::size_t>(jobs[i].rows * jobs[i].cols) * sizeof(T);
    return job_memory{{address_of(jobs[i].in), address_of(jobs[i].in) + bytes},
                      {address_of(jobs[i].out), address_of(jobs[i].out) + bytes}};
  });
}

/// Launches the matrices that the kernel has collected, if any, and empties it.
template <int Bytes>
status flush_group(grouped_kernel<Bytes>& kernel, const call_options& options) {
  matrix_group& group = kernel.group;
  const group_plan& plan = group.plan;
  const char* error = nullptr;
  if (group.count > 0 && options.description != nullptr) {
    options.description->add(describe_spans(plan.layout, Bytes, group.blocks, plan.threads),
                             entry_of<grouped_kernel<Bytes>>());
  } else if (group.count > 0) {
    const tuning& aim = options.planning.aim;
    const tensor_size size = size_of(std::int64_t{group.blocks} * plan.tile_rows * plan.tile_cols() * Bytes, aim);
    const launch_turn turn = launch_turn::of({}, plan_deal(group.blocks, plan.threads, size, aim));
    error = launch_dependent<dependent_entry<grouped_kernel<Bytes>>>(
        group.blocks, plan.threads, plan.layout.shared_bytes, options.stream, turn, kernel);
  }
  group.count = 0;
  group.blocks = 0;
  return launch_result(error);
}

template <class T>
status run_grouped(const transpose_job<T>* jobs, std::size_t count, const call_options& options) {
  if (status checked = check_jobs(jobs, count); !checked.ok()) return checked;
  constexpr std::int64_t most_shared_tiles = 1 << 14;
  constexpr int bytes = alignment_of(sizeof(T), widest_access);
  const maybe<group_plan> plan =
      is_vector_sized<T> ? plan_group(kernel_traits<span_kernel<move_bits<bytes>>>::spec(), options.planning)
                         : maybe<group_plan>();
  grouped_kernel<bytes> kernel;
  if (plan) kernel.group.plan = *plan;
  for (std::size_t i = 0; i < count; ++i) {
    const transpose_job<T>& job = jobs[i];
    if (job.rows == 0 || job.cols == 0) continue;
    status launched;
    if (plan && (address_of(job.in) | address_of(job.out)) % bytes == 0 &&
        kernel.group.most_tiles(job.rows, job.cols) <= most_shared_tiles) {
      kernel.group.add(job.in, job.out, job.rows, job.cols);
      if (kernel.group.count == matrix_group::capacity) launched = flush_group(kernel, options);
    } else {
      const index_list extents{job.rows, job.cols};
      launched =
          run_permute(argument_of(job.in, &extents), argument_of(job.out), {1, 0}, transpose_work<T, T>(), options);
    }
    if (!launched.ok()) return launched;
  }
  return flush_group(kernel, options);
}

}  // namespace detail

/// Every job is checked before anything is written. Up to 120 matrices share a launch; a very large one has its own.
template <class T>
status grouped_transpose(const transpose_job<T>* jobs, std::size_t count, stream_t stream = nullptr) {
  return detail::run_grouped(jobs, count, detail::call_options(stream));
}

/// The same for a contiguous container of transpose_job.
template <class Jobs, class = decltype(std::declval<const Jobs&>().data()->rows)>
status grouped_transpose(const Jobs& jobs, stream_t stream = nullptr) {
  return grouped_transpose(jobs.data(), jobs.size(), stream);
}

TILEPOSE_NAMESPACE_END
