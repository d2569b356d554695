// The direct kernel: each thread reads a few elements and writes them, with no shared memory.
// It is right for any strides. It is the fastest way for copies, for long aligned rows and for small tensors.
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/kernel/element_hook.hpp"
#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int direct_threads = 256;

/// The elements of one thread. Whole vectors come from large moves, which want many bytes in flight. Narrower
/// elements come from small tensors, which want the shortest code.
constexpr int direct_items(int in_bytes) { return in_bytes == widest_access ? 2 : 1; }

struct direct_plan {
  std::uint32_t elements;
  outer_axes walk;
};

/// What only operations and padding need.
struct direct_coordinates {
  std::int64_t index_origin;
  std::int64_t index_steps[outer_axes::capacity];
  int padded_axis;
  std::uint32_t in_extent;
};

template <class Hook>
struct direct_kernel {
  using storage = void;
  static constexpr int threads = direct_threads;
  static constexpr int items = direct_items(sizeof(typename Hook::input));

  Hook hook;
  const unsigned char* in;
  unsigned char* out;
  direct_plan plan;
  std::conditional_t<Hook::needs_coordinates, direct_coordinates, no_coordinates> coordinates;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    using input = typename Hook::input;
    using output = typename Hook::output;
    const std::uint32_t first = turn.block() * (threads * items) + threadIdx.x;
    place places[items] = {};
    packet<sizeof(input)> values[items] = {};
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < items; ++i) {
      places[i] = place_of(lesser(first + i * threads, plan.elements - 1));  // no branch comes between the loads
    }
    turn.await();
    load_together(values, turn.streams(), [&](streaming how) TILEPOSE_DETAIL_INLINED {
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < items; ++i) {
        if (!places[i].is_padding) values[i] = load_element<input>(in + static_cast<std::int64_t>(places[i].in), how);
      }
    });
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < items; ++i) {
      if (first + i * threads >= plan.elements) continue;
      unsigned char* const to = out + places[i].out;
      packet<sizeof(output)> old{};
      if (hook.reads_output()) old = load_element<output>(to);
      store_element<output>(to, places[i].is_padding ? hook.fill : hook(values[i], places[i].index, old),
                            turn.streams());
    }
  }

  struct place {
    std::uint64_t in;
    std::int64_t out, index;
    bool is_padding;
  };

  [[nodiscard]] TILEPOSE_DEVICE place place_of(std::uint32_t element) const {
    place at{};
    if constexpr (Hook::indexed) at.index = coordinates.index_origin;
    plan.walk.each_digit(element, [&](int k, std::uint32_t digit) {
      at.in +=
          digit * static_cast<std::uint64_t>(plan.walk.axes[k].in_step);  // may wrap for padding, which is not read
      at.out += digit * plan.walk.axes[k].out_step;
      if constexpr (Hook::indexed) at.index += digit * coordinates.index_steps[k];
      if constexpr (Hook::padded) at.is_padding |= k == coordinates.padded_axis && digit >= coordinates.in_extent;
    });
    return at;
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
