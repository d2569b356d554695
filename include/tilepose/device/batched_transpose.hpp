// The host calls for a batch of dense matrices.
#pragma once

#include "tilepose/device/permute.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// A transpose keeps no rows, so it can do without the kernels for wider units.
template <class In, class Out, class Op = keep_bits>
auto transpose_work(const Op& op = {}) {
  return work_for<In, Out, units::of_the_element>(op);
}

inline status run_batched_transpose(const tensor_argument& in, const tensor_argument& out, const element_work& work,
                                    const call_options& options) {
  if (in.extents->size() == 3) return run_permute(in, out, {0, 2, 1}, work, options);
  return failure(status_code::shape_mismatch, "extents has %zu values; batched_transpose takes {batch, rows, cols}",
                 in.extents->size());
}

template <class Policy, class = void>
inline constexpr bool is_policy = false;
template <class Policy>
inline constexpr bool is_policy<Policy, std::void_t<typename Policy::transposed>> = true;

}  // namespace detail

/// out[b][c][r] = op(in[b][r][c]), with `extents` {batch, rows, cols}.
template <class In, class Out, class Op, detail::if_operation<Op> = 0>
status batched_transpose(const In* in, Out* out, const index_list& extents, const Op& op, stream_t stream = nullptr) {
  return detail::run_batched_transpose(detail::argument_of(in, &extents), detail::argument_of(out),
                                       detail::transpose_work<In, Out>(op), detail::call_options(stream));
}

/// out[b][c][r] = in[b][r][c].
template <class T, std::enable_if_t<!detail::is_policy<T>, int> = 0>
status batched_transpose(const detail::same_as<T>* in, T* out, const index_list& extents, stream_t stream = nullptr) {
  return batched_transpose(in, out, extents, detail::keep_bits{}, stream);
}

/// The same through batched_transpose_kernel with this policy. It is right for any shape, and fast for rows that are
/// whole vectors.
template <class Policy, class T, std::enable_if_t<detail::is_policy<Policy>, int> = 0>
status batched_transpose(const detail::same_as<T>* in, T* out, const index_list& extents, stream_t stream = nullptr) {
  return detail::run_batched_transpose(detail::argument_of(in, &extents), detail::argument_of(out),
                                       detail::work_for_policy<T, Policy>(), detail::call_options(stream));
}

TILEPOSE_DETAIL_COMPACT_END
