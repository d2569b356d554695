#pragma once

#include <tilepose/tilepose.hpp>

#include "calls.hpp"

namespace tile_benchmark {

namespace detail = tilepose::detail;

/// A case without padded rows, with one operation or none.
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

}  // namespace tile_benchmark
