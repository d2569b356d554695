// What the tests of operations and of padding share: references by element, and the shapes that they are tried on.
#pragma once

#include <cmath>

#include "support/checks.hpp"
#include "support/fused_calls.hpp"

namespace support {

/// Makes one output element from one input element, whose index in the input it is also given.
using element_rule = std::function<void(const void* in, void* out, const indices& index)>;

host_step each_element(std::size_t in_size, std::size_t out_size, const indices& axes, const element_rule& rule);

/// Scales and biases in memory of their exact size, so that an index past the axis shows.
class channel_values {
 public:
  channel_values(int axis, const indices& extents)
      : axis_(axis),
        position_(axis < 0 ? axis + extents.size() : axis),
        scale_(4 * extents[position_], {0, true}, input),
        bias_(4 * extents[position_], {}, input) {
    for (std::int64_t c = 0; c < extents[position_]; ++c) {
      scale_values_.push_back(1 / (57.375F + c));
      bias_values_.push_back(0.017F * c - 2.118F);
    }
    scale_.write(0, bytes_of(scale_values_));
    bias_.write(0, bytes_of(bias_values_));
  }

  normalization op() const {
    return {axis_, reinterpret_cast<const float*>(scale_.data()), reinterpret_cast<const float*>(bias_.data())};
  }

  element_rule rule() const {
    return [this](const void* in, void* out, const indices& index) {
      const float x = *static_cast<const std::uint8_t*>(in);
      store(number::f16, out, std::fma(x, scale_values_[index[position_]], bias_values_[index[position_]]));
    };
  }

 private:
  static constexpr guarded_buffer::role input = guarded_buffer::role::input;
  static bytes bytes_of(const std::vector<float>& values) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
    return {first, first + 4 * values.size()};
  }

  int axis_;
  std::size_t position_;
  guarded_buffer scale_, bias_;
  std::vector<float> scale_values_, bias_values_;
};

struct trial {
  tensor in, out;
  indices axes;
  int axis;  ///< Any axis of the input, sometimes counted from the end.
};

/// Aligned, odd and narrow transposes, then random orders, strides and views. Together they must reach every kernel,
/// except the channel kernel for an operation that cannot work `in_registers`.
void run_trials(std::size_t in_size, std::size_t out_size,
                const std::function<testing::AssertionResult(checker&, chooser&, trial)>& run,
                bool in_registers = true);

}  // namespace support
