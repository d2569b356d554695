#include "transpose_api.hpp"

namespace transpose_example {

// Moving bits takes only their size, so five unit types serve every element type.
tilepose::status transpose(const stored_move& move, const void* in, void* out, const call_options* options) {
  return with_unit(move.unit_bytes, [&](auto zero) {
    const auto* from = static_cast<const decltype(zero)*>(in);
    auto* to = static_cast<decltype(zero)*>(out);
    if (move.padded_extent == move.extents[move.indexed_axis]) return permute(move, from, to, options);
    return permute(move, from, to, options, tilepose::padded(move.indexed_axis, move.padded_extent, zero));
  });
}

}  // namespace transpose_example
