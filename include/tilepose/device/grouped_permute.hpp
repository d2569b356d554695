// The host call for many strided pieces, each with its own pointers, shape and axis order.
#pragma once

#include "tilepose/core/view_overlap.hpp"
#include "tilepose/device/piece_launcher.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN

/// The arguments of one permute between views.
template <class T>
struct permute_job {
  tensor_view<const T> in;
  tensor_view<T> out;
  index_list axes;
};

/// The same for elements whose size is known only at run time. It may differ from job to job.
template <>
struct permute_job<void> {
  raw_view<const void> in;
  raw_view<void> out;
  index_list axes;
};

namespace detail {

/// What check_jobs_are_apart asks about jobs that have passed their own checks.
template <class T>
struct strided_jobs {
  const permute_job<T>* jobs;

  job_memory operator()(std::size_t i) const {
    if (is_empty(jobs[i].in.extents)) return {};
    return {range_of(argument_of(jobs[i].in)), range_of(argument_of(jobs[i].out))};
  }
  [[nodiscard]] stripes stripes_of(const used_range& side) const { return detail::stripes_of(view_of(side)); }
  [[nodiscard]] const char* clash(const used_range& a, const used_range& b) const {
    return clash_between(view_of(a), view_of(b));
  }
  [[nodiscard]] tensor_argument view_of(const used_range& side) const {
    return side.written ? argument_of(jobs[side.job].out) : argument_of(jobs[side.job].in);
  }
};

inline status survey_job(const tensor_argument& in, const tensor_argument& out, const index_list& axes,
                         piece_survey& whole) {
  if (status sizes = check_element_sizes(in.element_bytes, out.element_bytes); !sizes.ok()) return sizes;
  checked_request request(in, out, axes);
  if (!request.has_work()) return request.verdict();
  request.problem.merge_as_bytes();
  whole.add(request.problem);
  return {};
}

/// The job has passed survey_job.
inline status launch_job(const tensor_argument& in, const tensor_argument& out, const index_list& axes,
                         piece_launcher& launcher) {
  if (is_empty(*in.extents)) return {};
  const auto bytes = static_cast<int>(in.element_bytes);
  move_problem problem(start_of(in.data), bytes, start_of(out.data), bytes);
  for (std::size_t i = axes.size(); i-- > 0;) {
    const std::int64_t extent = (*out.extents)[i];
    if (extent == 1) continue;
    const std::size_t axis = axes[i] + (axes[i] < 0 ? axes.size() : 0);
    problem.add({extent, extent, (*in.strides)[axis] * in.stride_bytes, (*out.strides)[i] * out.stride_bytes, 0});
  }
  problem.merge_as_bytes();
  return launcher.add(problem, {in.data, const_cast<void*>(out.data), nullptr});
}

template <class T>
status check_and_launch(const permute_job<T>* jobs, std::size_t count, const piece_tables& tables,
                        const call_options& options, kept_launches* kept) {
  piece_survey whole;
  for (std::size_t i = 0; i < count; ++i) {
    const status own = survey_job(argument_of(jobs[i].in), argument_of(jobs[i].out), jobs[i].axes, whole);
    if (!own.ok()) return failure(own.code(), "jobs[%zu]: %s", i, own.message());
  }
  const strided_jobs<T> memory{jobs};
  if (status apart = check_jobs_are_apart(count, memory, memory); !apart.ok()) return apart;

  piece_launcher launcher(tables, whole, options, kept);
  for (std::size_t i = 0; i < count; ++i) {
    status launched = launch_job(argument_of(jobs[i].in), argument_of(jobs[i].out), jobs[i].axes, launcher);
    if (!launched.ok()) return launched;
  }
  return launcher.finish();
}

inline void add_view(piece_key& key, const tensor_argument& view) {
  key.add(address_of(view.data), view.element_bytes, view.alignment, view.stride_bytes);
  key.add(*view.extents);
  key.add(*view.strides);
}

template <class T>
status run_grouped(const permute_job<T>* jobs, std::size_t count, const call_options& options) {
  if (count > 0 && jobs == nullptr) return failure(status_code::null_pointer, "jobs is a null pointer");
  piece_key key(piece_key::caller::grouped_permute, options.planning);
  for (std::size_t i = 0; i < count; ++i) {
    add_view(key, argument_of(jobs[i].in));
    add_view(key, argument_of(jobs[i].out));
    key.add(jobs[i].axes);
  }
  const piece_tables tables = tables_for_pieces<std::conditional_t<true, void, T>>();
  return piece_memo::of_the_process().recall(
      key, tables, options, [&](kept_launches* kept) { return check_and_launch(jobs, count, tables, options, kept); });
}

}  // namespace detail

/// Every job is checked before anything is written. Jobs may interleave, but none may write a byte that another uses.
template <class T>
status grouped_permute(const permute_job<T>* jobs, std::size_t count, stream_t stream = nullptr) {
  return detail::run_grouped(jobs, count, detail::call_options(stream));
}

/// The same for a contiguous container of permute_job.
template <class Jobs, class = decltype(std::declval<const Jobs&>().data()->axes)>
status grouped_permute(const Jobs& jobs, stream_t stream = nullptr) {
  return grouped_permute(jobs.data(), jobs.size(), stream);
}

TILEPOSE_DETAIL_COMPACT_END
