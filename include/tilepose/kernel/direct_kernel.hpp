// The direct kernel: each thread reads a few elements and writes them, with no shared memory.
// It is right for any strides. It is the fastest way for copies, for long aligned rows and for small tensors.
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/kernel/element_hook.hpp"
#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int direct_threads = 256;

/// The most elements of one thread. A large move wants many bytes in flight.
constexpr int direct_items(int in_bytes) { return in_bytes < widest_access ? 4 : in_bytes == widest_access ? 2 : 1; }

/// A thread's elements lie along one axis, `apart` steps from each other. So the walk leads only to the first of them,
/// and takes `per_digit` steps of that axis at a time.
template <class Offset>
struct direct_items_plan {
  int axis;
  std::uint32_t extent;
  std::uint32_t per_digit, apart;
  Offset in_step, out_step;  // bytes from one to the next
};

template <class Walk>
struct direct_plan {
  std::uint32_t threads;  // in all
  int prefetches_output;  // a write to part of a sector is slow unless the cache has the rest
  direct_items_plan<typename Walk::offset> items;
  Walk walk;
};

/// What only operations and padding need.
struct direct_coordinates {
  std::int64_t index_origin;
  std::int64_t index_item_step;
  std::int64_t index_steps[outer_axes::capacity];
  int padded_axis;
  std::uint32_t in_extent;
};

template <class Hook, class Walk = outer_axes, int Items = direct_items(sizeof(typename Hook::input))>
struct direct_kernel {
  using storage = void;
  using offset = typename Walk::offset;
  using wrapping = std::make_unsigned_t<offset>;  // the places of padding and of idle threads may be out of range
  static constexpr int threads = direct_threads;
  static constexpr int items = Items;
  static constexpr bool has_few_items = items <= direct_items(1);

  const unsigned char* in;
  unsigned char* out;
  direct_plan<Walk> plan;
  Hook hook;
  std::conditional_t<Hook::needs_coordinates, direct_coordinates, no_coordinates> coordinates;

  template <class Turn>
  TILEPOSE_DEVICE void operator()(const Turn& turn) const {
    using input = typename Hook::input;
    using output = typename Hook::output;
    const std::uint32_t first = turn.block() * threads + threadIdx.x;
    const place at = place_of(first);
    const std::uint32_t steps_left =
        first < plan.threads ? plan.items.extent - at.item_digit * plan.items.per_digit : 0;
    const auto has_item = [&](std::uint32_t i) { return i * plan.items.apart < steps_left; };
    packet<sizeof(input)> values[items];
    std::int64_t from[items];
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < items; ++i) {
      from[i] = item_at(at.in, i, plan.items.in_step);
      if constexpr (has_few_items) {  // for more, this would cost too many registers and instructions
        from[i] = pinned(from[i]);
        values[i] = {};
      }
    }
    turn.await();
    if (plan.prefetches_output != 0) {
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < items; ++i) {
        if (has_item(i)) prefetch(out + item_at(at.out, i, plan.items.out_step));
      }
    }
    load_together(values, turn.streams(), [&](streaming how) TILEPOSE_DETAIL_INLINED {
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < items; ++i) {
        if (!has_item(i) || at.is_padding) TILEPOSE_DETAIL_SKIP_REST;
        values[i] = load_element<input>(in + from[i], how);
      }
    });
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < items; ++i) {
      if (!has_item(i)) TILEPOSE_DETAIL_SKIP_REST;
      unsigned char* const to = out + item_at(at.out, i, plan.items.out_step);
      std::int64_t index = 0;
      if constexpr (Hook::indexed) index = at.index + i * coordinates.index_item_step;
      packet<sizeof(output)> old{};
      if (hook.reads_output()) old = load_element<output>(to);
      store_element<output>(to, at.is_padding ? hook.fill : hook(values[i], index, old), turn.streams());
    }
  }

  TILEPOSE_DEVICE static std::int64_t item_at(wrapping first, int i, std::int64_t step) {
    return static_cast<std::int64_t>(static_cast<offset>(first) + i * static_cast<std::uint64_t>(step));
  }

  struct place {
    wrapping in, out;
    std::int64_t index;
    std::uint32_t item_digit;
    bool is_padding;
  };

  [[nodiscard]] TILEPOSE_DEVICE place place_of(std::uint32_t element) const {
    place at{};
    if constexpr (Hook::indexed) at.index = coordinates.index_origin;
    plan.walk.each_digit(element, [&](int k, std::uint32_t digit) {
      at.in += digit * static_cast<wrapping>(plan.walk.axes[k].in_step);
      at.out += digit * static_cast<wrapping>(plan.walk.axes[k].out_step);
      if (k == plan.items.axis) at.item_digit = digit;
      if constexpr (Hook::indexed) at.index += digit * coordinates.index_steps[k];
      if constexpr (Hook::padded) at.is_padding |= k == coordinates.padded_axis && digit >= coordinates.in_extent;
    });
    return at;
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
