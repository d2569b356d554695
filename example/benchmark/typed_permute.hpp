#pragma once

#include <tilepose/tilepose.hpp>

#include "calls.hpp"

namespace tile_benchmark {

namespace detail = tilepose::detail;

template <class In, class Out, class... Op>
call dense_permute(const bench_case& c, const operands& on, const Op&... op) {
  const auto* in = static_cast<const In*>(on.in);
  auto* out = static_cast<Out*>(on.out);
  if (on.options == nullptr) {
    return [=] { throw_if_failed(tilepose::permute(in, out, c.shape, c.perm, op..., on.stream)); };
  }
  return [=, extents = tilepose::index_list(c.shape)] {
    throw_if_failed(detail::run_permute(detail::argument_of(in, &extents), detail::argument_of(out), c.perm,
                                        detail::permute_work<In, Out>(op...), *on.options));
  };
}

/// A case with one operation or none, through views only if it needs them.
template <class In, class Out, class... Op>
call typed_permute(const bench_case& c, const operands& on, const Op&... op) {
  if (c.padding == 0 && c.strides.empty()) return dense_permute<In, Out>(c, on, op...);
  const side from = input_of(c);
  const side to = output_of(c);
  const tilepose::tensor_view<const In> source{static_cast<const In*>(on.in) + from.first, from.extents, from.strides};
  const tilepose::tensor_view<Out> target{static_cast<Out*>(on.out), to.extents, to.strides};
  return [=] {
    throw_if_failed(on.options == nullptr
                        ? tilepose::permute(source, target, c.perm, op..., on.stream)
                        : detail::run_permute(detail::argument_of(source), detail::argument_of(target), c.perm,
                                              detail::permute_work<In, Out>(op...), *on.options));
  };
}

}  // namespace tile_benchmark
