#include "transpose_api.hpp"

#include <array>

namespace transpose_example {
namespace {

/// Returns visit(a value of `bytes` bytes), which are 1 to 16.
template <int Bytes = 16, class Visit>
auto with_element(std::int64_t bytes, Visit visit) {
  if constexpr (Bytes > 1) {
    if (bytes < Bytes) return with_element<Bytes - 1>(bytes, visit);
  }
  constexpr int piece = Bytes & -Bytes;
  return visit(std::array<unit<piece>, Bytes / piece>{});
}

tilepose::index_list matrices_of(const problem& p) { return {p.in_place->batch, p.in_place->rows, p.in_place->cols}; }

}  // namespace

// Moving bits takes only their size, so five unit types serve every element type.
tilepose::status transpose(const stored_move& move, const void* in, void* out, const call_options* options) {
  return with_unit(move.unit_bytes, [&](auto zero) {
    const auto* from = static_cast<const decltype(zero)*>(in);
    auto* to = static_cast<decltype(zero)*>(out);
    if (move.padded_extent == move.extents[move.indexed_axis]) return permute(move, from, to, options);
    return permute(move, from, to, options, tilepose::padded(move.indexed_axis, move.padded_extent, zero));
  });
}

std::size_t workspace_bytes(const problem& p) {
  return with_element(p.type.bytes,
                      [&](auto zero) { return tilepose::in_place_workspace_bytes<decltype(zero)>(matrices_of(p)); });
}

tilepose::status transpose_in_place(const problem& p, void* data, void* workspace, std::size_t bytes,
                                    const call_options* options) {
  namespace detail = tilepose::detail;
  return with_element(p.type.bytes, [&](auto zero) {
    using element = decltype(zero);
    if (options == nullptr)
      return tilepose::transpose_in_place(static_cast<element*>(data), matrices_of(p), workspace, bytes);
    return detail::run_in_place(data, matrices_of(p), workspace, bytes, detail::in_place_kernels_for<element>(),
                                *options);
  });
}

}  // namespace transpose_example
