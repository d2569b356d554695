// One call of quantize_transpose between guarded buffers, beside its reference.
#pragma once

#include <array>

#include "quantize/recipe_cases.hpp"
#include "support/checks.hpp"

namespace support {

struct output_choice {
  bool wanted = true;
  scale_order order = scale_order::row_major;
  indices strides = {0, 0, 0};
  placement where = {};
};

struct quantize_trial {
  const recipe_case& recipe;
  indices extents;            ///< batch, rows, cols
  std::vector<float> values;  ///< Row-major. They are rounded to the input's type.
  indices strides = {};
  placement where = {};
  std::array<output_choice, 2> outputs = {};
  recipe_values constants = {};             ///< Its pointers are ignored.
  std::array<float, 3> floats = {1, 0, 0};  ///< What `given`, `amax` and `inverse` point to, before and after.

  /// Makes the call that it is given.
  std::function<outcome(const std::function<outcome()>&)> around = [](const auto& call) { return call(); };

  std::array<bytes, 2> data = {}, scales = {};  ///< What the call wrote.
  outcome result = {};

  /// Makes the call. Every byte must be the reference's, also between the scales.
  testing::AssertionResult run();
};

}  // namespace support
