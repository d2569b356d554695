// Every rank's box on one side of a redistribution, checked and in little room.
#pragma once

#include <vector>

#include "tilepose/core/overlap.hpp"
#include "tilepose/distributed/box.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// One axis of one box.
struct box_axis {
  std::int64_t begin, end;
  std::int64_t stride;  // bytes

  [[nodiscard]] std::int64_t extent() const { return end - begin; }
};

enum class box_role { held, wanted };

class partition {
 public:
  /// The extents and the element size have been checked.
  partition(box_role own_role, const index_list& global_extents, std::int64_t bytes)
      : role(own_role), extents(global_extents), element_bytes(bytes) {}

  box_role role;
  index_list extents;
  std::int64_t element_bytes;

  [[nodiscard]] int ranks() const { return ranks_; }
  [[nodiscard]] const box_axis* axes_of(int rank) const { return axes_.data() + rank * extents.size(); }

  /// Takes the next rank's box.
  status add(const distributed::box& given) {
    const int rank = ranks_++;
    axes_.resize(axes_.size() + extents.size());
    const status verdict = place(given, axes_.data() + rank * extents.size());
    if (verdict.ok()) return verdict;
    return failure(verdict.code(), "the box that rank %d %s: %s", rank, role == box_role::held ? "holds" : "wants",
                   verdict.message());
  }

 private:
  status place(const distributed::box& given, box_axis* axes) const {
    if (is_failed_cut(given)) {
      return failure(status_code::shape_mismatch,
                     "pencil or slab was given a grid, an axis or a rank that does not fit the tensor");
    }
    if (given.begin.size() == 0 && given.end.size() == 0) return {};
    if (given.begin.size() != extents.size() || given.end.size() != extents.size()) {
      return failure(status_code::shape_mismatch, "begin has %zu values and end has %zu, but the tensor has %zu axes",
                     given.begin.size(), given.end.size(), extents.size());
    }
    index_list own;
    for (std::size_t k = 0; k < extents.size(); ++k) {
      if (given.begin[k] < 0 || given.begin[k] > given.end[k] || given.end[k] > extents[k]) {
        return failure(status_code::shape_mismatch,
                       "axis %zu goes from %lld to %lld, but must go forwards within 0 to %lld", k,
                       printable(given.begin[k]), printable(given.end[k]), printable(extents[k]));
      }
      axes[k] = {given.begin[k], given.end[k], 0};
      own.push_back(axes[k].extent());
    }
    return given.strides.size() == 0 ? lay_out(own, given.order, axes) : take_strides(own, given, axes);
  }

  status lay_out(const index_list& own, const index_list& given_order, box_axis* axes) const {
    index_list order;
    if (given_order.size() != 0) {
      const status resolved = resolve_axes(given_order, own.size(), order);
      if (!resolved.ok()) return failure(resolved.code(), "in its order, %s", resolved.message());
    }
    std::int64_t stride = is_empty(own) ? 0 : element_bytes;
    for (std::size_t i = own.size(); i-- > 0;) {
      const std::size_t k = order.size() == 0 ? i : order[i];
      axes[k].stride = stride;
      stride *= own[k];
    }
    return {};
  }

  status take_strides(const index_list& own, const distributed::box& given, box_axis* axes) const {
    if (given.order.size() != 0) return failure(status_code::shape_mismatch, "give an order or strides, not both");
    if (given.strides.size() != own.size()) {
      return failure(status_code::shape_mismatch, "strides has %zu values, but the tensor has %zu axes",
                     given.strides.size(), own.size());
    }
    if (is_empty(own)) return {};
    if (status reach = check_reach("it", own, given.strides, element_bytes, 1); !reach.ok()) return reach;
    move_problem written(0, 1, 0, static_cast<int>(element_bytes));
    for (std::size_t k = 0; k < own.size(); ++k) {
      axes[k].stride = own[k] > 1 ? given.strides[k] : 0;
      written.add({own[k], own[k], 0, axes[k].stride, 0});
    }
    return role == box_role::wanted ? check_output_is_distinct(written, 1, "with strides in bytes, it") : status();
  }

  int ranks_ = 0;
  std::vector<box_axis> axes_;
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
