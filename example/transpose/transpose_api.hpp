// The library calls of this program. Pointers are device pointers. A call is the public one, unless it is given
// options: -pipeline needs those, and so does describing the kernel.
#pragma once

#include <tilepose/tilepose.hpp>

#include "problem.hpp"
#include "stored_move.hpp"

namespace transpose_example {

using call_options = tilepose::detail::call_options;

/// With one operation or none. `options` may be null.
template <class In, class Out, class... Op>
tilepose::status permute(const stored_move& move, const In* in, Out* out, const call_options* options,
                         const Op&... op) {
  namespace detail = tilepose::detail;
  if (options == nullptr) return tilepose::permute(in, out, move.extents, move.axes, op...);
  const tilepose::index_list extents = move.extents;
  return detail::run_permute(detail::argument_of(in, &extents), detail::argument_of(out), move.axes,
                             detail::permute_work<In, Out>(op...), *options);
}

/// Moves bits, and pads if the move says so.
tilepose::status transpose(const stored_move& move, const void* in, void* out, const call_options* options);

/// For a problem that is `in_place`.
std::size_t workspace_bytes(const problem& p);
tilepose::status transpose_in_place(const problem& p, void* data, void* workspace, std::size_t bytes,
                                    const call_options* options);

/// Also converts from the problem's type to its output type. `scale` and `bias` are null for a cast alone.
tilepose::status transpose_converting(const problem& p, const stored_move& move, const void* in, void* out,
                                      const float* scale, const float* bias, const call_options* options);

}  // namespace transpose_example
