#include "conversion.hpp"
#include "transpose_api.hpp"

namespace transpose_example {

tilepose::status transpose_converting(const problem& p, const stored_move& move, const void* in, void* out,
                                      const float* scale, const float* bias, const call_options* options) {
  const int axis = move.indexed_axis;
  return with_bits(p.type, p.out_type, [&](auto in_bits, auto zero) {
    using In = decltype(in_bits);
    using Out = decltype(zero);
    const conversion<In, Out> convert{axis, p.type.format, p.out_type.format, {axis, scale, bias}};
    // Padding to the extent that the axis already has pads nothing, and saves compiling a second set of kernels.
    return permute(move, static_cast<const In*>(in), static_cast<Out*>(out), options,
                   tilepose::padded(axis, move.padded_extent, zero, convert));
  });
}

}  // namespace transpose_example
