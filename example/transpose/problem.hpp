#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/batched_shape.hpp"
#include "element_type.hpp"
#include "npy.hpp"
#include "options.hpp"
#include "shape.hpp"

namespace transpose_example {

/// What to do to which tensor: the flags and the input file's header, checked against each other.
struct problem {
  integer_list shape;  ///< of the input
  integer_list perm;   ///< output axis i is input axis perm[i], which is not negative
  bool fortran_order = false;
  std::string layout_in, layout_out;  ///< empty when the axes have no letters
  element_type type, out_type;

  int channel_axis = -1;  ///< of the input; -1 when it has none
  std::int64_t padded_channels = 0;
  bool converts = false;
  std::vector<float> scale, bias;                 ///< one value or one per channel; both empty for a cast alone
  std::optional<common::batched_shape> in_place;  ///< the tensor as it is stored, if it is to be transposed there

  integer_list out_shape;
  std::int64_t in_bytes = 0, out_bytes = 0;
  std::string source;              ///< the flags that gave the shape, for messages
  std::vector<std::string> notes;  ///< flags that had no effect

  [[nodiscard]] std::int64_t channels() const { return channel_axis < 0 ? 1 : shape[channel_axis]; }
  [[nodiscard]] bool pads() const { return padded_channels != channels(); }
};

/// Throws bad_input.
problem make_problem(const options& flags, const std::optional<npy_header>& file);

}  // namespace transpose_example
