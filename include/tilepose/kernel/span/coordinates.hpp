// How the span kernel knows an element's index for an operation, and whether the element is padding.
#pragma once

#include "tilepose/kernel/launch_turn.hpp"
#include "tilepose/kernel/span/gathers.hpp"
#include "tilepose/kernel/span/span_plan.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// An element's position along one axis of the call. Like a staged offset it is a sum of steps, and it has the same
/// tables, with 32-bit entries: one for each span, then one for each phase.
struct span_coordinate {
  std::uint32_t tile_steps[span_plan::max_box_axes];  // of the tile axes that number the spans or lie along them
  std::uint32_t period_step;
  std::uint32_t table;  // its place in shared memory
  bool varies_in_span;

  TILEPOSE_HOST_DEVICE static std::uint32_t table_entries(const span_layout& layout) {
    return layout.spans.value + layout.offset_count();
  }
  static std::uint32_t table_bytes(const span_layout& layout) { return table_entries(layout) * sizeof(std::uint32_t); }
};

struct span_coordinates {
  std::int64_t index_origin;
  std::int64_t index_grid_steps[outer_axes::capacity];
  span_coordinate index;
  span_coordinate padded;  // a tile always has the whole of the padded axis
  std::int32_t in_extent;
};

/// Builds and reads the coordinates' tables. For a hook that needs none, it is made from `{}` and does nothing.
template <class Hook>
class coordinate_tables {
 public:
  coordinate_tables() = default;

  TILEPOSE_DEVICE coordinate_tables(const span_plan& plan, const span_coordinates& coordinates, const launch_turn& turn)
      : plan_(&plan), coordinates_(&coordinates), index_origin_(coordinates.index_origin) {
    if constexpr (Hook::indexed) {
      plan.grid.each_digit(plan.grid.braided<span_plan::strands>(turn.block()), [&](int k, std::uint32_t digit) {
        index_origin_ += digit * coordinates.index_grid_steps[k];
      });
      build(coordinates.index, turn.threads());
    }
    if constexpr (Hook::padded) build(coordinates.padded, turn.threads());
  }

  [[nodiscard]] TILEPOSE_DEVICE bool index_varies_in_span() const {
    return Hook::indexed && coordinates_->index.varies_in_span;
  }

  // These two are of the element that comes `i` after `place`.
  [[nodiscard]] TILEPOSE_DEVICE std::int64_t index(span_place place, int i) const {
    return Hook::indexed ? index_origin_ + value(coordinates_->index, place, i) : 0;
  }
  [[nodiscard]] TILEPOSE_DEVICE bool is_padding(span_place place, int i) const {
    return Hook::padded && value(coordinates_->padded, place, i) >= coordinates_->in_extent;
  }

 private:
  TILEPOSE_DEVICE void build(const span_coordinate& coordinate, std::uint32_t threads) const {
    const std::uint32_t spans = plan_->layout.spans.value;
    const auto step_of = [&](int k) { return coordinate.tile_steps[k - plan_->span_axes().first]; };
    for (std::uint32_t i = threadIdx.x; i < span_coordinate::table_entries(plan_->layout); i += threads) {
      const std::uint32_t sum = i < spans ? plan_->sum_of_steps(plan_->span_axes(), i, step_of)
                                          : plan_->sum_of_steps(plan_->along_axes(), i - spans, step_of);
      store_shared<4>(span_tables::table(coordinate.table + 4 * i), {{sum}});
    }
  }

  [[nodiscard]] TILEPOSE_DEVICE std::int32_t value(const span_coordinate& coordinate, span_place place, int i) const {
    const unsigned char* table = span_tables::table(coordinate.table);
    const unsigned char* phases = table + 4 * std::size_t{plan_->layout.spans.value + place.phase};
    return static_cast<std::int32_t>(load_shared<4>(table + 4 * std::size_t{place.span}).words[0] +
                                     place.cycle * coordinate.period_step + load_shared<4>(phases + 4 * i).words[0]);
  }

  const span_plan* plan_ = nullptr;
  const span_coordinates* coordinates_ = nullptr;
  std::int64_t index_origin_ = 0;
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
